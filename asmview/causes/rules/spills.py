"""Values that are kept on the stack for want of registers."""

from asmview.causes.case import Case
from asmview.causes.excess import Thing
from asmview.causes.facts import Answers
from asmview.causes.overhead import Overhead, find_overhead
from asmview.code.description import FEATURES

# A call saves a few values whatever the pressure, and one or two more are no sign of any.
_FEWEST = 4


_SPILLS = Overhead(
    "spills",
    Thing(FEATURES["stack access"], lambda _: False, times=2, least=_FEWEST, provable=False),
    "keeps values on the stack",
    "keeps more values on the stack",
    "Values that do not fit into registers, or have to outlive a call, are stored and loaded again.",
    "Keep fewer values in use at once: split the loop, or move calls out of it.",
)


def find(case: Case) -> Answers:
    return find_overhead(case, _SPILLS)
