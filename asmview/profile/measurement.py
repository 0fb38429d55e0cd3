"""One benchmark with its parameters in one run, and all that belongs to it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from asmview.model.log import Trial
from asmview.profile.costs import cost_of, time_of
from asmview.profile.merging import merged
from asmview.profile.passes import profiles_of
from asmview.profile.results import Problem, Profile, Routine
from asmview.profile.statistics import Amount, sampling_error
from asmview.units import titled

_IDLE = 0.97  # of the time. Going to sleep and waking up take a few samples.


class Measurement(Struct, frozen=True, dict=True):
    trial: Trial  # the score, secondary results, VM options and counters
    forks: tuple[Profile, ...]  # none where there are only counters

    @cached_property
    def sampled(self) -> list[Profile]:
        """The clearest first, whatever their order in the log. An empty fork would dilute the others."""
        return sorted([fork for fork in self.forks if fork.samples] or self.forks, key=_by_clarity)

    @property
    def clearest(self) -> Profile:
        return self.sampled[0]

    @property
    def traced(self) -> Profile | None:
        """The clearest of those with call stacks."""
        return next((fork for fork in self.sampled if fork.paths), None)

    @property
    def title(self) -> str:
        titles = (each.title.symbol for fork in self.sampled for each in fork.listings if each.title)
        trial = self.trial
        otherwise = "Inlining decisions" if trial.decisions and not trial.reports else "Part of a report"
        return titled(trial.benchmark, trial.params, trial.label or next(titles, "") or otherwise)

    @property
    def time(self) -> float | None:
        time = time_of(self.trial)
        return time.value if time else None

    @property
    def sample_count(self) -> int | None:
        return sum(fork.sample_count or 0 for fork in self.sampled) or None

    @property
    def price(self) -> float | None:
        prices = [fork.price for fork in self.sampled]
        return None if None in prices else fmean(filter(None, prices))

    def amount(self, share: float | None) -> Amount:
        error = sampling_error(share or 0, self.sample_count)
        return Amount(share, cost_of(share, self.price), cost_of(error, self.price) or 0)

    @property
    def waiting(self) -> float:
        """Nanoseconds per operation without samples."""
        return fmean(fork.waiting for fork in self.sampled)

    @property
    def is_idle(self) -> bool:
        """Whether its threads have next to no samples, which a busy machine would not explain."""
        return self.time is not None and self.waiting >= _IDLE * self.time

    @property
    def vector_bits(self) -> int | None:
        widths = {fork.vector_bits for fork in self.sampled} - {None}
        return widths.pop() if len(widths) == 1 else None

    @property
    def shown(self) -> Profile:
        """The one to show: the first, unless another has the saved files."""
        return min(self.sampled, key=lambda fork: (not fork.has_saved_files, not fork.paths, fork.fork or 0))

    @property
    def problems(self) -> list[Problem]:
        forks = sorted(self.forks, key=_by_clarity)[::-1]
        return list({problem.code: problem for fork in forks for problem in fork.problems}.values())

    @cached_property
    def routines(self) -> dict[str, Routine]:
        """By name, hottest first, and averaged over the forks."""
        if len(self.sampled) == 1:
            return self.clearest.by_name
        versions: dict[str, list[Routine]] = defaultdict(list)
        for routine in (routine for fork in self.sampled for routine in fork.routines):
            versions[routine.name].append(routine)
        merged = sorted(map(self._merged, versions.values()), key=lambda routine: -(routine.share or 0))
        return {routine.name: routine for routine in merged}

    def _merged(self, versions: list[Routine]) -> Routine:
        def average(values: Iterable[float | None]) -> float | None:
            known = [value for value in values if value is not None]
            return sum(known) / len(self.sampled) if known else None

        share, cost = average(each.share for each in versions), average(each.cost for each in versions)
        state = versions[0].state if len({each.state for each in versions}) == 1 else "both"
        error = None if share is None else sampling_error(share, self.sample_count)
        return replace(versions[0], state=state, share=share, cost=cost, error=error)


def measure(logs: Iterable[list[Trial]], progress: Callable[[str], None]) -> Iterator[Measurement]:
    """Runs are numbered anew, through all the logs and in the order of their lines."""
    runs = 0
    for trials in map(merged, logs):
        order = dict.fromkeys(trial.run for trial in sorted(trials, key=lambda trial: trial.line))
        numbers, runs = {run: number for number, run in enumerate(order, runs + 1)}, runs + len(order)
        for place, trial in enumerate((replace(each, run=numbers[each.run]) for each in trials), 1):
            progress(f"Analysing benchmark {place} of {len(trials)}")
            yield Measurement(trial, tuple(profiles_of(trial)))


def _by_clarity(fork: Profile) -> tuple[object, ...]:
    shares = [(routine.name, routine.share or 0) for routine in fork.routines]
    return -sum(body.share for body in fork.bodies), -(fork.sample_count or 0), shares
