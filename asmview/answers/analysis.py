"""The answer of `show`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import asdict, replace

from asmview.causes.alone import findings_in
from asmview.causes.experiment import Experiment
from asmview.causes.finding import Finding, RunFinding
from asmview.counters.metrics import Counted, counted_in
from asmview.counters.signs import signs_in
from asmview.profile.measurement import Measurement
from asmview.profile.results import Profile
from asmview.profile.sweeps import Sweep, sweeps_of


class Counters(Counted, frozen=True):
    findings: list[Finding]


class Examined(Measurement, frozen=True, dict=True):
    counters: list[Counters]
    tried: tuple[Experiment, ...] = ()

    @cached_property
    def findings(self) -> dict[int | None, list[RunFinding]]:
        """By the number of the fork. A diff does not need them."""
        return findings_in(self, self.tried)


class Analysis(Struct, frozen=True):
    measurements: list[Examined]

    @property
    def profiles(self) -> list[Profile]:
        return [fork for each in self.measurements for fork in each.forks]

    @property
    def counters(self) -> list[Counters]:
        return [counters for each in self.measurements for counters in each.counters]

    @property
    def sweeps(self) -> list[Sweep]:
        return sweeps_of(self.measurements)

    @property
    def runs(self) -> list[int]:
        return sorted({each.trial.run for each in self.measurements})

    def part(self, wanted: Callable[[Examined], bool]) -> "Analysis":
        return Analysis(list(filter(wanted, self.measurements)))

    def apart(self) -> list["Analysis"]:
        """One for each run."""
        runs: dict[int, list[Examined]] = defaultdict(list)
        for each in self.measurements:
            runs[each.trial.run].append(each)
        return [Analysis(runs[number]) for number in sorted(runs)]


def joined(parts: Sequence[Analysis]) -> Analysis:
    """The runs are numbered anew, through all the parts."""
    measurements, before = [], 0
    for part in parts:
        for each in part.measurements:
            trial = replace(each.trial, run=each.trial.run + before)
            forks = tuple(replace(fork, trial=trial) for fork in each.forks)
            measurements.append(Examined(trial, forks, [replace(x, trial=trial) for x in each.counters]))
        before += max(part.runs)
    return Analysis(measurements)


def examine(measurements: Iterable[Measurement]) -> Analysis:
    examined = []
    for each in measurements:
        blocks = (counted_in(each.trial, block) for block in each.trial.counters)
        counters = [Counters(**asdict(x), findings=list(signs_in(x.block, x.trial))) for x in blocks]
        examined.append(Examined(each.trial, each.forks, counters))
    return Analysis(examined)
