"""Each kind is the module of its name, with a function `find` from a case to answers."""

from importlib import import_module
from types import ModuleType

# In the order in which they claim samples: a cause comes before its symptoms. True marks those that can
# be told from one run too, with a function `find_alone`.
_ALONE = {
    "tier": True,
    "same-code": False,
    "exceptions": True,
    "work-removed": True,
    "inlining": True,
    "intrinsic": False,
    "implementation": False,
    "allocation": True,
    "locks": True,
    "slow-instruction": True,
    "vectors": False,
    "branching": False,
    "dependency": False,
    "spills": False,
    "extra-work": False,
    "barriers": False,
    "bounds-checks": False,
    "null-checks": False,
    "type-checks": False,
    "safepoints": False,
    "loop-shape": False,
}
KINDS = tuple(_ALONE)
KINDS_OF_ONE_RUN = tuple(kind for kind in KINDS if _ALONE[kind])


def rule_of(kind: str) -> ModuleType:
    return import_module(f"{__name__}.{kind.replace('-', '_')}")
