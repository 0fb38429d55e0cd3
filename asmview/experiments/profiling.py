"""Profiles one workload on one side, so that the profile is of the code that was measured."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from asmview.errors import AsmviewError, RecordError
from asmview.experiments.pace import MEASURED_TIME, PROFILED_TIME, Pace, paced
from asmview.experiments.plan import Job, Plan
from asmview.experiments.progress import Listener
from asmview.experiments.workloads import Workload
from asmview.model.log import Trial
from asmview.profile.forks import FAR_FROM_FORKS, beyond_forks
from asmview.profile.merging import identity_of
from asmview.profile.problems import TROUBLING
from asmview.record.audit import departures, failures
from asmview.record.captures import Capture, captured
from asmview.record.jmh import run_jmh
from asmview.record.launch import Launch, launches_of
from asmview.record.printing import methods_in
from asmview.record.sampler import AsyncProfiler, Sampler, Sampling
from asmview.record.tools import quoted, scratch_folder

_ATTEMPTS = 2  # of one fork. A score that is far off twice is the sampler's doing, or the machine's.


class _Times(NamedTuple):
    """Of one iteration."""

    warmup: str
    measurement: str


class _Likeness(NamedTuple):
    """That of a profiled fork to the measured ones."""

    ratio: float  # of its time to that of the nearest
    is_compiling: bool

    @property
    def fault(self) -> str | None:
        if _distance(self.ratio) >= FAR_FROM_FORKS:
            change = f"{_distance(self.ratio):.2f}× {'slower' if self.ratio > 1 else 'faster'}"
            return f"it was {change} under the sampler than in any measured fork"
        return "the compiler was still at work" if self.is_compiling else None

    @property
    def badness(self) -> tuple[bool, bool, float]:
        return bool(self.fault), self.is_compiling, _distance(self.ratio)


class Profiler:
    """Its captures last until `folders` is closed."""

    def __init__(
        self,
        plan: Plan,
        job: Job,
        workload: Workload,
        measured: Sequence[Trial],
        listener: Listener,
        folders: ExitStack,
    ) -> None:
        self._plan, self._job, self._workload, self._listener = plan, job, workload, listener
        self._measured, self._folders = {identity_of(trial): trial for trial in measured}, folders

    def captures(self, pace: Pace, forks: int) -> list[Capture]:
        """A sampler that fails costs its part of the causes, but not the verdict."""
        callers, code = self._plan.samplers.callers, self._plan.samplers.code
        is_replaced, first = isinstance(code, AsyncProfiler), None
        if callers:
            times = _Times(MEASURED_TIME, MEASURED_TIME if is_replaced else PROFILED_TIME)
            first = self._closest(callers, None, pace, times, 1, 1 if is_replaced else _ATTEMPTS)
        # Every fork of async-profiler writes to the same log, so only one benchmark can have it.
        if not code or (is_replaced and not (first and len(first.trials) == 1)):
            return [first] if first else []
        hot = methods_in(first.stacks) if first else None
        times = _Times(PROFILED_TIME, PROFILED_TIME)
        second = self._closest(code, hot, pace, times, 1 if is_replaced else forks, _ATTEMPTS)
        return [second] if second and is_replaced else list(filter(None, [first, second]))

    def _closest(
        self,
        sampler: Sampler,
        hot: Sequence[str] | None,
        pace: Pace,
        times: _Times,
        forks: int,
        attempts: int,
    ) -> Capture | None:
        """The first that is like the measured forks, or else the most alike."""
        taken: list[tuple[_Likeness, Capture]] = []
        while True:
            try:
                capture = self._run(sampler, hot, pace, times, forks)
            except AsmviewError as error:
                what = "no better profile" if taken else "no profile"
                self._listener.say(f"note: {self._workload.title} has {what} from {sampler.name}: {error}")
                break
            likeness = self._likeness(capture)
            taken.append((likeness, capture))
            if not likeness.fault or len(taken) == attempts:
                break
            self._listener.say(f"{self._workload.title} is profiled again, because {likeness.fault}.")
            if likeness.ratio > 1 or likeness.is_compiling:
                pace = pace._replace(warmups=2 * pace.warmups)
        return min(taken, key=lambda each: each[0].badness)[1] if taken else None

    def _likeness(self, capture: Capture) -> _Likeness:
        pairs = ((trial, self._measured.get(identity_of(trial))) for trial in capture.trials)
        ratios = [beyond_forks(trial.score, measured) for trial, measured in pairs if measured]
        # A single shot is meant to run cold.
        is_compiling = self._workload.mode != "ss" and capture.compiling >= TROUBLING
        return _Likeness(max(ratios, key=_distance, default=1), is_compiling)

    def _run(
        self, sampler: Sampler, hot: Sequence[str] | None, pace: Pace, times: _Times, forks: int
    ) -> Capture:
        folder = Path(self._folders.enter_context(scratch_folder()))
        launch = self._launch(sampler.sampling(folder, hot), pace, times, forks)
        self._listener.say(f"$ {quoted(launch.command)}")
        uses_sudo = "dtraceasm" in " ".join(launch.args.values("-prof")).lower()  # JMH starts it as root.
        ending = run_jmh(launch.command, folder / "output", uses_sudo)
        for line in ending.error:
            self._listener.say(f"  {line}")
        if complaint := next(departures(launch, ending), None) or (failures(ending) and "the fork failed"):
            raise RecordError(f"{complaint}.")
        return captured((folder / "output").read_bytes(), folder, self._plan.samplers.reader)

    def _launch(self, sampling: Sampling, pace: Pace, times: _Times, forks: int) -> Launch:
        variant, workload = self._job.variant.with_flags(pace.heap), self._workload
        args = paced(workload.chosen_in(self._plan.args), variant, workload, pace.warmups, *times)
        args = args.replaced("-prof", *sampling.profilers).replaced("-f", str(forks)).replaced("-wf", "0")
        try:
            return launches_of(variant.with_flags(sampling.flags), args, workload.benchmarks)[0]
        except RecordError:  # These benchmarks can take no flags. Every sampler still gives something.
            return launches_of(variant, args, workload.benchmarks)[0]


def _distance(ratio: float) -> float:
    return max(ratio, 1 / ratio)
