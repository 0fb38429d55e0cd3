"""Waiting as a cause. Without stacks it is one only where the benchmark's threads have next to no samples."""

from asmview.causes.facts import ALONE, Evidence, Facts, Words
from asmview.causes.finding import PricedFinding, RunFinding
from asmview.compare.location import LEAST_PART
from asmview.compare.pair import Pair
from asmview.compare.sides import Both, Side
from asmview.profile.results import WAITING, Profile
from asmview.profile.statistics import Amount
from asmview.units import counted


class Idle(Facts, frozen=True):
    profiles: dict[Side, Profile]

    def words(self) -> Words:
        evidence = [
            Evidence(
                side,
                each.first_line,
                f"a report of {counted(each.sample_count or 0, 'sample')}, "
                f"for {each.trial.setup.seconds:g} s of measurement",
            )
            for side, each in self.profiles.items()
            if each.waiting
        ]
        who = self.side.letter if len(self.profiles) > 1 else "The benchmark"
        reason = "Its threads have next to no samples, so they sleep, wait for a lock, or wait for I/O."
        traces = self.profiles[self.side].traces
        if traces and not traces.shows_stubs:
            reason += (
                " Flight Recorder misses short waits, and also time in the JVM's stubs, "
                "which would look the same."
            )
        return Words(f"{who} waits nearly all the time", evidence, "Waiting", reason)


def waiting_in(profile: Profile) -> RunFinding:
    return RunFinding(
        WAITING, Idle(ALONE, WAITING, {ALONE: profile}), (profile.trial.source,), time=profile.waiting
    )


def waiting_between(pair: Pair) -> list[PricedFinding]:
    a, b = pair.sides
    cost, gap = b.waiting - a.waiting, pair.gap
    if (
        not gap
        or not pair.score.significant
        or not pair.sides.of(pair.slower).is_idle
        or cost / gap < LEAST_PART
    ):
        return []
    if any(side.clearest.sample_count is None for side in pair.sides):
        return []
    return [
        PricedFinding(
            WAITING,
            Idle(pair.slower, WAITING, {Side.A: a.clearest, Side.B: b.clearest}),
            (a.trial.source, b.trial.source),
            cost,
            100 * cost / gap,
            amounts=Both(Amount(0, a.waiting), Amount(0, b.waiting)),
            unpriced=None,
            widened=False,
            unit=pair.unit,
            forks={},
        )
    ]
