"""Waiting as a cause. Without stacks it is one only where the benchmark's threads have next to no samples."""

from asmview.causes.facts import Evidence, Facts, Words
from asmview.causes.finding import PricedFinding, RunFinding
from asmview.causes.search import LEAST_PART
from asmview.compare.ledger import Charge
from asmview.compare.pair import Pair
from asmview.compare.sides import SIDES, letter
from asmview.profile.results import WAITING, Profile
from asmview.units import counted


class Waits(Facts, frozen=True):
    profiles: list[Profile]

    def words(self) -> Words:
        evidence = [
            Evidence(
                SIDES[side],
                each.report.line,
                f"a report of {counted(each.report.samples or 0, 'sample')}, "
                f"for {each.trial.setup.seconds:g} s of measurement",
            )
            for side, each in enumerate(self.profiles)
            if each.waiting
        ]
        who = letter(self.side) if len(self.profiles) > 1 else "The benchmark"
        reason = "Its threads have next to no samples, so they sleep, wait for a lock, or wait for I/O."
        return Words(f"{who} waits nearly all the time", evidence, "Waiting", reason)


def waiting_in(profile: Profile) -> RunFinding:
    return RunFinding(WAITING, Waits(0, WAITING, [profile]), (profile.trial.source,), time=profile.waiting)


def waiting_between(pair: Pair) -> list[PricedFinding]:
    a, b = pair.sides
    cost, gap = b.waiting - a.waiting, pair.gap
    if not gap or not pair.score.significant or not pair.sides[gap > 0].is_idle or cost / gap < LEAST_PART:
        return []
    if not all(side.sample_count for side in pair.sides):
        return []
    return [
        PricedFinding(
            WAITING,
            Waits(int(gap > 0), WAITING, [a.clearest, b.clearest]),
            (a.trial.source, b.trial.source),
            cost,
            100 * cost / gap,
            charges=(Charge(0, a.waiting), Charge(0, b.waiting)),
            unpriced=None,
            widened=False,
            unit=pair.unit,
            forks=[(1, 1), (1, 1)],
        )
    ]
