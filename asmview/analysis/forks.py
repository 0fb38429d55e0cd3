"""The forks of one trial, averaged."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from statistics import fmean

from asmview.analysis.costs import sampling_error
from asmview.analysis.results import Problem, Profile, Routine, State


class Forks:
    def __init__(self, profiles: Iterable[Profile]) -> None:
        self.all = list(profiles)
        # A fork in which the profiler took nothing would only dilute the others.
        self.sampled = [profile for profile in self.all if profile.parts] or self.all
        self.first = self.sampled[0]
        self.trial = self.first.trial

    @property
    def samples(self) -> int | None:
        return sum(profile.samples or 0 for profile in self.sampled) or None

    @property
    def price(self) -> float | None:
        prices = [profile.price for profile in self.sampled]
        return None if None in prices else fmean(filter(None, prices))

    @property
    def vector_bits(self) -> int | None:
        widths = {profile.vector_bits for profile in self.sampled} - {None}
        return widths.pop() if len(widths) == 1 else None

    @property
    def undivided(self) -> float:
        """The share of Java code that no listing divides among the methods inlined there."""
        shares = (
            sample.share
            for profile in self.sampled
            for sample in profile.parts
            if sample.owner.kind == "java" and not sample.op
        )
        return sum(shares) / len(self.sampled)

    @property
    def problems(self) -> tuple[Problem, ...]:
        by_code = {problem.code: problem for profile in reversed(self.all) for problem in profile.problems}
        return tuple(by_code.values())

    @cached_property
    def routines(self) -> dict[str, Routine]:
        """By name, hottest first. The proofs are those of the first fork that has them."""
        if len(self.sampled) == 1:
            return {routine.name: routine for routine in self.first.routines}
        versions: dict[str, list[Routine]] = defaultdict(list)
        for profile in self.sampled:
            for routine in profile.routines:
                versions[routine.name].append(routine)
        merged = sorted(map(self._merged, versions.values()), key=lambda routine: -(routine.share or 0))
        return {routine.name: routine for routine in merged}

    def _merged(self, versions: list[Routine]) -> Routine:
        def mean(values: list[float | None]) -> float | None:
            known = [value for value in values if value is not None]
            return sum(known) / len(self.sampled) if known else None

        states = {each.state for each in versions}
        state: State = states.pop() if len(states) == 1 else "both"
        share = mean([each.share for each in versions])
        proofs = {
            name: next(filter(None, (getattr(each, name) for each in versions)), None)
            for name in ("row", "call", "inline")
        }
        averages = {
            "share": share,
            "cost": mean([each.cost for each in versions]),
            "called_share": mean([each.called_share for each in versions]),
            "error": None if share is None else sampling_error(share, self.samples),
        }
        return versions[0].model_copy(update={"state": state, **averages, **proofs})


def by_trial(profiles: Iterable[Profile]) -> list[Forks]:
    return [
        Forks(group) for _, group in groupby(profiles, key=lambda profile: (id(profile.trial), profile.run))
    ]
