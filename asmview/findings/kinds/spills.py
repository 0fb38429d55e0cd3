"""Values that are kept on the stack for want of registers."""

from asmview.code.description import FEATURES
from asmview.findings.case import Case
from asmview.findings.excess import Thing
from asmview.findings.facts import Answers
from asmview.findings.overhead import Overhead, find_overhead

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
