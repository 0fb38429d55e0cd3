"""The likely causes of a change in counters, with what to run next."""

from collections.abc import Iterator

from msgspec import Struct

from asmview.causes.facts import Facts, Words
from asmview.causes.finding import Finding
from asmview.compare.sides import Both, Side
from asmview.counters.change import EXPLAINS, CounterChange, Term
from asmview.counters.signs import cite_counts
from asmview.counters.steps import NextStep, next_step
from asmview.model.counters import CounterBlock
from asmview.units import listed, sentences


class _Cause(Struct, frozen=True):
    name: str
    meaning: str = ""


_CAUSES = {
    "more-work": _Cause("the amount of work"),
    "memory": _Cause("the memory subsystem"),
    "execution": _Cause(
        "the execution units",
        "Instructions wait for each other's results, or for a slow unit such as the divider.",
    ),
    "frontend": _Cause("the front end, which fetches and decodes"),
    "branches": _Cause("branch prediction"),
    "paging": _Cause("paging", "Small pages also miss the TLB more."),
    "off-cpu": _Cause(
        "waiting",
        "A profile of cycles cannot see it, and the subtraction holds for one thread only. "
        "It may be sleeps, I/O or locks, which a wall-clock profiler shows, "
        "or a wait for a CPU on a busy machine.",
    ),
}
_BY_EVENT = {
    "major-faults": _Cause(
        "paging from disk",
        "The pages were not in memory: a file was not yet cached, or memory had been swapped out.",
    ),
    "back-end bound": _Cause("the back end, which waits for memory or for its execution units"),
}
COUNTER_KINDS = tuple(_CAUSES)
_MAIN_CAUSE = 50.0  # percent of the change, which no other cause can then outweigh


class Blamed(Facts, frozen=True):
    term: Term
    leads: bool
    rivals: list[Term]
    blocks: Both[CounterBlock]
    step: NextStep

    def words(self) -> Words:
        cause, part = self.term.cause, self.term.part or 0
        known = _BY_EVENT.get(cause.events[0], _CAUSES[cause.kind])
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
        remark = f"In B, {_in_words(self.term)}: {part:,.0f}% of the change.{rivals}"
        return Words(
            f"{opening} {known.name}",
            evidence,
            reason=sentences(remark, known.meaning, self.step.text),
            commands=self.step.commands,
        )


def causes_of(change: CounterChange) -> Iterator[Finding]:
    rivals = [term for term in change.ranked if 0 < (term.part or 0) < EXPLAINS]
    sources, blocks = tuple(x.trial.source for x in change.sides), change.sides.map(lambda side: side.block)
    for place, term in enumerate(term for term in change.ranked if (term.part or 0) >= EXPLAINS):
        step = next_step(term.cause.kind, term.cause.events[0], [side.trial for side in change.sides])
        facts = Blamed(
            Side.B if term.cause.amount > 0 else Side.A,
            None,
            term,
            place == 0,
            rivals,
            blocks,
            step,
            likely=True,
        )
        yield Finding(term.cause.kind, facts, sources, part=term.part)


def _in_words(term: Term) -> str:
    cause, basis, _ = term
    amount = basis.words(cause.amount) + (" cycles" if basis.unit == "cycles" else "")
    verb = "grew" if cause.amount > 0 else "fell"
    if cause.estimate:
        return f"{cause.name} {verb} by an estimated {amount} ({cause.arithmetic})"
    return f"{cause.name} {verb} by {amount}"
