"""The code that tells the garbage collector of a stored or loaded reference."""

from asmview.causes.case import Case
from asmview.causes.excess import Thing
from asmview.causes.facts import Answers
from asmview.causes.overhead import Overhead, find_overhead
from asmview.code.body import WORK, Op
from asmview.code.sequences import finds_card, is_tagged_barrier


def _may_be_barrier(op: Op) -> bool:
    """Every collector has a barrier for a store into an array of objects, and most ask the thread."""
    asks_thread = op.effect.area == "thread" and op.effect.kind == "compare" and op.category in WORK
    return op.tag == "aastore" or is_tagged_barrier(op) or finds_card(op) or asks_thread


_BARRIERS = Overhead(
    "GC barriers",
    Thing(lambda op: op.category == "GC barriers", _may_be_barrier, ("gc-barrier",)),
    "runs GC barriers",
    "runs longer or more GC barriers",
    "Each collector adds its own code, called a barrier, to stores or loads of references.",
    "Store and load fewer references in hot code, or choose the collector with the cheaper barriers.",
)


def find(case: Case) -> Answers:
    return find_overhead(case, _BARRIERS)
