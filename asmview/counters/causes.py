"""The likely causes of a change in counters, with what to run next."""

from collections.abc import Iterator

from msgspec import Struct

from asmview.causes.facts import Facts, Words
from asmview.causes.finding import Finding
from asmview.compare.sides import Both, Side
from asmview.counters.change import EXPLAINS, CounterChange, Term
from asmview.counters.signs import cite_counts
from asmview.model.counters import CounterBlock
from asmview.units import listed


class _Advice(Struct, frozen=True):
    cause: str
    next_step: str
    commands: tuple[str, ...] = ()


_HUGE_PAGES = "cat /sys/kernel/mm/transparent_hugepage/enabled"
_ADVICE = {
    "more-work": _Advice(
        "the amount of work",
        "Next, see which code does it, with -prof perfasm or:",
        ("perf record -e instructions COMMAND",),
    ),
    "memory": _Advice(
        "the memory subsystem",
        "Next, count the cache and dTLB events on both sides, and compare their transparent huge pages:",
        (
            "perf stat -e cache-references,cache-misses,L1-dcache-load-misses,dTLB-load-misses COMMAND",
            _HUGE_PAGES,
        ),
    ),
    "execution": _Advice(
        "the execution units",
        "Instructions wait for each other's results, or for a slow unit such as the divider. "
        "Next, see which, with -prof perfasm.",
    ),
    "frontend": _Advice(
        "the front end, which fetches and decodes",
        "Next, count its misses on both sides:",
        ("perf stat -e L1-icache-load-misses,iTLB-load-misses,branch-misses COMMAND",),
    ),
    "branches": _Advice(
        "branch prediction",
        "Next, see which branches, with -prof perfasm:events=branch-misses or:",
        ("perf record -e branch-misses COMMAND",),
    ),
    "paging": _Advice(
        "paging",
        "Small pages also miss the TLB more. "
        "Next, count that on both sides, and compare their transparent huge pages:",
        ("perf stat -e dTLB-load-misses,minor-faults,major-faults COMMAND", _HUGE_PAGES),
    ),
    "off-cpu": _Advice(
        "waiting",
        "A profile of cycles cannot see it, and the subtraction holds for one thread only. "
        "It may be sleeps, I/O or locks, which a wall-clock profiler shows, "
        "or a wait for a CPU on a busy machine.",
    ),
}
_FROM_DISK = _Advice(
    "paging from disk",
    "The pages were not in memory: a file was not yet cached, or memory had been swapped out. "
    "Next, compare the free memory, and run both sides with the cache in the same state:",
    ("free -h",),
)
_BACK_END = _Advice(
    "the back end, which waits for memory or for its execution units",
    "Next, tell the two apart on both sides:",
    ("perf stat -M TopdownL2 COMMAND",),
)
_BY_EVENT = {"major-faults": _FROM_DISK, "back-end bound": _BACK_END}
COUNTER_KINDS = tuple(_ADVICE)
_MAIN_CAUSE = 50.0  # percent of the change, which no other cause can then outweigh


class Blamed(Facts, frozen=True):
    term: Term
    leads: bool
    rivals: list[Term]
    blocks: Both[CounterBlock]

    def words(self) -> Words:
        cause, part = self.term.cause, self.term.part or 0
        advice = _BY_EVENT.get(cause.events[0], _ADVICE[cause.kind])
        opening = (
            "The cause is most likely"
            if self.leads and part >= _MAIN_CAUSE
            else "Part of the cause is likely"
        )
        rivals = (
            f" By contrast, {listed(list(map(_in_words, self.rivals)))}."
            if self.leads and self.rivals
            else ""
        )
        evidence = [x for side, own in self.blocks.items() for x in cite_counts(side, own, cause.events)]
        remark = f"In B, {_in_words(self.term)}: {part:,.0f}% of the change.{rivals} {advice.next_step}"
        return Words(f"{opening} {advice.cause}", evidence, reason=remark, commands=advice.commands)


def causes_of(change: CounterChange) -> Iterator[Finding]:
    rivals = [term for term in change.ranked if 0 < (term.part or 0) < EXPLAINS]
    sources, blocks = tuple(x.trial.source for x in change.sides), change.sides.map(lambda side: side.block)
    for place, term in enumerate(term for term in change.ranked if (term.part or 0) >= EXPLAINS):
        facts = Blamed(
            Side.B if term.cause.amount > 0 else Side.A, None, term, place == 0, rivals, blocks, likely=True
        )
        yield Finding(term.cause.kind, facts, sources, part=term.part)


def _in_words(term: Term) -> str:
    cause, basis, _ = term
    amount = basis.words(cause.amount) + (" cycles" if basis.unit == "cycles" else "")
    verb = "grew" if cause.amount > 0 else "fell"
    if cause.estimate:
        return f"{cause.name} {verb} by an estimated {amount} ({cause.arithmetic})"
    return f"{cause.name} {verb} by {amount}"
