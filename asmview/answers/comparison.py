"""The answer for one benchmark: its findings, and what they leave open."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from asmview.causes.edits import edited_above_all
from asmview.causes.finding import Finding, PricedFinding
from asmview.compare.align import Passage, align
from asmview.compare.pair import Pair
from asmview.compare.routines import RoutinePair, Standing, rest_of
from asmview.compare.scores import what_would_tell
from asmview.compare.sides import Both
from asmview.counters.change import CounterChange
from asmview.profile.advice import MISSES, Step, step_from
from asmview.profile.breakdown import background_shares
from asmview.profile.loops.places import is_printed
from asmview.profile.measurement import Measurement
from asmview.profile.results import WAITING
from asmview.profile.statistics import Amount
from asmview.units import listed, sentences

_EXPLAINED = 50.0  # percent of the gap
_ROUTINES = 10  # rows, which fit a screen below the findings
_WORTH_A_ROW = 1.0  # percent of the samples
GateResult = Literal["passed", "failed", "unjudged"]


class CounterComparison(CounterChange, frozen=True):
    findings: list[Finding]


class Comparison(Pair, frozen=True, dict=True):
    findings: list[PricedFinding]
    unknown: dict[str, str]  # the kinds that cannot be told, and why
    counters: list[CounterComparison]
    aligned: bool  # whether the alignment was asked for
    gate: GateResult | None = None

    @cached_property
    def passages(self) -> list[Passage] | None:
        cited = [each.op for finding in self.leading for each in finding.evidence if each.op]
        return align(self.sides.a.clearest, self.sides.b.clearest, cited) if self.aligned else None

    @cached_property
    def notable(self) -> list[RoutinePair]:
        return self.notable_among(self.routines)

    def notable_among(self, routines: list[RoutinePair], most: int = _ROUTINES) -> list[RoutinePair]:
        """The first that are large, and any that a finding names."""
        named = {WAITING, *(finding.routine for finding in self.findings)}
        own, most = [each for each in routines if not each.background], min(most, _ROUTINES)
        large = [x for x in own if max(x.a.share or 0, x.b.share or 0) >= _WORTH_A_ROW or x.name in named]
        return [x for place, x in enumerate(large) if place < most or x.name in named] or own[:most]

    def remainders(self, shown: list[RoutinePair]) -> dict[str, Both[Amount]]:
        """With these rows and the notable background, they add up to each side's time and samples."""
        names = {name for each in shown for name in each.members or [each.name]}
        others = [each for each in self.routines if each.name not in names and not each.background]
        is_priced = all(side.price for side in self.sides)

        def other(standings: list[Standing]) -> Amount:
            cost = sum(each.cost or 0 for each in standings)
            return Amount(sum(each.share or 0 for each in standings), cost if is_priced else None)

        def rest(side: Measurement) -> Amount:
            own = sum(each.share or 0 for each in side.routines.values() if not each.background)
            apart = sum(background_shares(side.routines.values()).values())
            return Amount(100 - own - apart if own else 0, rest_of(side) if is_priced else None)

        return {
            "other routines": Both(other([x.a for x in others]), other([x.b for x in others])),
            "rest": self.sides.map(rest),
        }

    @property
    def notes(self) -> list[str]:
        return [*self.undivided, *self.unseen_words]

    @property
    def unseen_words(self) -> Iterator[str]:
        named = [each for each in self.notable if not each.name.startswith(("<", "["))]
        states = ("called", "unseen"), ("unseen", "called")
        alone = Both(*([x.name for x in named if (x.a.state, x.b.state) == both] for both in states))
        if any(alone) and all(side.clearest.samples for side in self.sides):
            yield from (
                f"Only seen in {side.letter}: {listed(names)}." for side, names in alone.items() if names
            )
            yield "Unseen code may be inlined without a trace, removed, or too cold to print."

    @property
    def leading(self) -> list[PricedFinding]:
        return [finding for finding in self.findings if not finding.minor]

    @property
    def explanation(self) -> str | None:
        leading = self.leading
        profiled = all(side.clearest.samples or side.clearest.bodies for side in self.sides)
        if not self.score.significant:
            differs = "The code differs all the same:" if leading else "The code differs only in details."
            code = differs if self.findings else "The code gives no finding."
            return sentences(self._doubt(), code if profiled else None) or None
        explained = sum(finding.part or 0 for finding in leading)
        if self.predicted or explained >= _EXPLAINED or any(each.certainty == "proved" for each in leading):
            return self.predicted
        if not profiled:
            return "To see why, run both sides with asmview record, or with -prof perfasm."
        if not leading and (evenly := self._even_slowdown()):
            return evenly
        opening = "The cause of the gap is not known."
        if explained:
            opening = (
                f"The findings explain {explained:.0f}% of {self.gap_words}. The cause of the rest is "
                "not known."
            )
        elif leading:
            opening = "The findings' part of the gap is not established."
        return sentences(opening, self._next_step())

    @cached_property
    def location(self) -> str | None:
        """A finding with a path says it better."""
        return None if any(each.path for each in self.leading) else super().location

    def _even_slowdown(self) -> str | None:
        """Where both sides have call stacks, and no call stands out."""
        a, b = self.sides
        if not a.traced or not b.traced or a.waiting or b.waiting:
            return None
        took_turns = a.trial.took_turns_with(b.trial)
        machine = "" if took_turns else ", or a busier machine. asmview record --against rules out the last"
        return sentences(
            "No call stands out: the time is divided much alike on both sides. That fits the same work done "
            f"more often, or compiled less well{machine}.",
            edited_above_all(self).words,
        )

    def _doubt(self) -> str | None:
        """Why no gap is established. Where the scores do not compare, a warning says why."""
        if self.score.significant is False:
            return what_would_tell(self.score)
        if self.score.speedup:
            return "A score has no error, so the gap may be noise; three iterations or more give one."
        if not all(side.time for side in self.sides):
            return "Without both scores there are no costs, and shares alone cannot say which side is faster."
        return None

    def _next_step(self) -> str | None:
        waits = self.gap and (self.sides.b.waiting - self.sides.a.waiting) / self.gap > 1 - _EXPLAINED / 100
        hidden = {side.letter: x.clearest for side, x in self.sides.items() if not is_printed(x.clearest)}
        steps = [
            Step(
                "Next, run both again on a quiet machine. If the waiting stays, it is the code's own.",
                bool(waits),
            ),
            Step(
                "Next, see all the calls that differ with --details.",
                bool(hidden) and all(x.traced for x in self.sides),
            ),
            Step(
                f"The hot code of {listed(list(hidden))} is not all printed with its samples. "
                "Next, get that with asmview record, or with hsdis and "
                "-prof 'perfasm:hotThreshold=0.02;tooBigThreshold=5000'.",
                any(not each.has_saved_files and not each.calls for each in hidden.values()),
            ),
            Step(
                "Next, count missed jumps and cache misses with -prof perfnorm, and compare with diff --asm.",
                counts=MISSES,
            ),
            Step("Next, compare the code with diff --asm.", not self.aligned and not hidden),
        ]
        return step_from(steps, *(side.trial for side in self.sides))
