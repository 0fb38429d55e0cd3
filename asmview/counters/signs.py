"""What stands out in one block of counters."""

from collections.abc import Iterable, Iterator

from asmview.causes.facts import ALONE, Evidence, Facts, Words
from asmview.causes.finding import Finding
from asmview.compare.sides import Side
from asmview.counters.steps import NextStep, next_step
from asmview.counters.tally import BRANCH_MISS_CYCLES, LEVEL_KINDS, Tally, deepest, waits_for_disk
from asmview.model.counters import CounterBlock
from asmview.model.log import Trial
from asmview.units import figure, quantity, sentences

_NOTABLE_WAIT = 0.2  # of the elapsed time
_NOTABLE_STALLS = 0.4  # of the cycles
_NOTABLE_MISSES = 0.15  # of the cycles
_START_UP = 0.01  # seconds of starting a process, which its counters do not see
_STALLS = {"memory": "stalled-cycles-backend", "frontend": "stalled-cycles-frontend"}
# A headline, and what it means.
_WORDS = {
    "off-cpu": (
        "{waited} s of the {elapsed} s were spent off CPU ({0:.0%})",
        "A profile of cycles cannot see that waiting. It may be sleeps, I/O or locks, which a "
        "wall-clock profiler shows, or a wait for a CPU on a busy machine. "
        "The subtraction holds for one thread only.",
    ),
    "paging": (
        "{waited} s of the {elapsed} s were spent off CPU ({0:.0%}), most likely in major faults",
        "A major fault is a read from disk: a file was not yet cached, or memory had been swapped out.",
    ),
    "memory": (
        "The back end stalled in {0:.0%} of the cycles",
        "That is most often memory, but slow arithmetic counts too.",
    ),
    "frontend": (
        "The front end stalled in {0:.0%} of the cycles",
        "",
    ),
    "branches": (
        "Branch misses take an estimated {0:.0%} of the cycles",
        f"That assumes {BRANCH_MISS_CYCLES} cycles each.",
    ),
}
_LEVEL_WORDS = {
    "back-end bound": (
        "{0:.0%} of the pipeline's slots wait for the back end",
        "That is most often memory, but slow arithmetic counts too.",
    ),
    "memory bound": ("{0:.0%} of the pipeline's slots wait for memory", ""),
    "core bound": (
        "{0:.0%} of the pipeline's slots wait for the execution units",
        "That is most often a division, or a long chain of dependent instructions.",
    ),
    "front-end bound": ("{0:.0%} of the pipeline's slots wait for the front end", ""),
    "bad speculation": (
        "{0:.0%} of the pipeline's slots are lost to bad speculation",
        "That is most often mispredicted jumps.",
    ),
}


class Sign(Facts, frozen=True):
    kind: str
    block: CounterBlock
    fraction: float  # of the time or of the cycles
    events: tuple[str, ...]
    step: NextStep

    def words(self) -> Words:
        headline, meaning = _LEVEL_WORDS.get(self.events[0]) or _WORDS[self.kind]
        elapsed = Tally(self.block)["elapsed"] or 0
        headline = headline.format(
            self.fraction, waited=figure(self.fraction * elapsed), elapsed=figure(elapsed)
        )
        return Words(
            headline,
            cite_counts(None, self.block, self.events),
            reason=sentences(meaning, self.step.text),
            commands=self.step.commands,
        )


def signs_in(block: CounterBlock, trial: Trial) -> Iterator[Finding]:
    def sign(kind: str, fraction: float, *events: str) -> Finding:
        step = next_step(kind, events[0], [trial])
        facts = Sign(ALONE, None, kind, block, fraction, events, step, likely=kind in ("branches", "paging"))
        return Finding(kind, facts, (trial.source,))

    tally = Tally(block)
    waited, elapsed = tally.off_cpu, tally["elapsed"]
    if waited and elapsed and waited >= max(_NOTABLE_WAIT * elapsed, _START_UP):
        if waits_for_disk(waited, tally["major-faults"] or 0):
            yield sign("paging", waited / elapsed, "major-faults", "task-clock", "elapsed")
        else:
            yield sign("off-cpu", waited / elapsed, "task-clock", "elapsed", "user", "sys")
    levels = {x: (tally[x] or 0) / 100 for x in deepest(tally.levels.keys()) if x in _LEVEL_WORDS}
    for level, fraction in levels.items():
        if fraction >= (_NOTABLE_MISSES if level == "bad speculation" else _NOTABLE_STALLS):
            yield sign(LEVEL_KINDS[level], fraction, level)
    if levels:  # They measure what the rules below only estimate.
        return
    for kind, event in _STALLS.items():
        if _NOTABLE_STALLS <= (stalls := tally.ratio(event, "cycles") or 0) <= 1:
            yield sign(kind, stalls, event, "cycles")
    if (lost := (tally.ratio("branch-misses", "cycles") or 0) * BRANCH_MISS_CYCLES) >= _NOTABLE_MISSES:
        yield sign("branches", min(lost, 1), "branch-misses", "cycles")


def cite_counts(side: Side | None, block: CounterBlock, events: Iterable[str]) -> list[Evidence]:
    counts = Tally(block).counts
    return [
        Evidence(side, count.line, " ".join(filter(None, [quantity(count.value or 0), count.unit, name])))
        for name in events
        if (count := counts.get(name))
    ]
