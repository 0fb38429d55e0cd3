"""Makes the runs of a plan, and then the experiments that test their findings."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path

from asmview.answers.analysis import Analysis
from asmview.answers.diff import Diff
from asmview.answers.series import Series
from asmview.errors import AsmviewError, RecordError
from asmview.experiments.plan import Job, narrowed
from asmview.experiments.proof import experiments_in, tested, why_untestable
from asmview.profile.measurement import Measurement
from asmview.record.audit import departures, failures
from asmview.record.jmh import Ending, Status, run_jmh
from asmview.record.launch import Launch
from asmview.record.logs import add_title, new_log, saving
from asmview.record.tools import quoted
from asmview.units import counted, listed

ProgressBar = Callable[[str], AbstractContextManager[Callable[[Status], None]]]


class Recorder:
    def __init__(
        self, out: Path, say: Callable[[str], None], bar: ProgressBar, load: Callable[[list[str]], Analysis]
    ) -> None:
        self.is_interrupted = False
        self.failures: list[str] = []  # of the runs that also have results
        self._out, self._say, self._bar, self._load = out, say, bar, load
        self._jobs: dict[str, tuple[Job, float]] = {}  # by log, with the seconds for one benchmark
        self._done: dict[object, Measurement | str] = {}
        self._planned = 0

    def record(self, job: Job) -> Path:
        """The log of a run that is what was asked for, and has a result."""
        log, start = new_log(self._out, job.stem), time.monotonic()
        try:
            with saving(log) as folder:
                endings = [self._launch(job, launch, log, folder) for launch in job.launches]
        except KeyboardInterrupt:
            self._say(f"Stopped. The partial log is {log}")
            raise
        if not any(ending.rows for ending in endings):
            raise RecordError(
                f"JMH gave no result on {job.variant.jvm.name}; its error is above. The log is {log}"
            )
        if failed := [name for ending in endings for name in failures(ending)]:
            self.failures.append(f"{listed(failed, 3)} failed on {job.variant.jvm.name}. The log is {log}")
        self._say(f"Saved {log}")
        trials = sum(len(ending.headers) for ending in endings)
        self._jobs[str(log)] = job, (time.monotonic() - start) / trials
        return log

    def prove(self, result: Analysis | Diff | Series) -> Analysis | Diff | Series:
        planned = {_key(own, each.flags): own for own, each in experiments_in(result)}
        self._planned = len(planned)
        if not planned:
            self._say(f"There is nothing to prove: {why_untestable(result)}.")
            return result
        seconds = round(sum(self._jobs[own.trial.source][1] for own in planned.values()))
        self._say(
            f"Running {counted(len(planned), 'experiment')}, which will take about "
            f"{timedelta(seconds=seconds)}."
        )
        return tested(result, self._rerun)

    def _rerun(self, before: Measurement, flags: tuple[str, ...]) -> Measurement | str:
        key = _key(before, flags)
        if key not in self._done:
            self._done[key] = "the recording was stopped" if self.is_interrupted else self._try(before, flags)
        return self._done[key]

    def _try(self, before: Measurement, flags: tuple[str, ...]) -> Measurement | str:
        trial = before.trial
        self._say(
            f"Experiment {len(self._done) + 1} of {self._planned}: {before.title} with {' '.join(flags)}"
        )
        try:
            job = narrowed(
                self._jobs[trial.source][0], trial.benchmark or "", trial.params, trial.mode, flags
            )
            measured = self._load([str(self.record(job))]).measurements
        except KeyboardInterrupt:
            self.is_interrupted = True
            return "the recording was stopped"
        except AsmviewError as error:
            return str(error).replace("; its error is above", "").rstrip(".")
        own = (x for x in measured if (x.trial.benchmark, x.trial.params) == (trial.benchmark, trial.params))
        return next(own, "JMH ran another benchmark")

    def _launch(self, job: Job, launch: Launch, log: Path, saved: Path) -> Ending:
        command = [*job.variant.command, *job.sampler.words(saved), *launch.args.words]
        jvm = job.variant.jvm.name
        self._say(f"$ {quoted(command)}")
        if len(job.launches) > 1:
            add_title(log)
        with self._bar(jvm) as on_fork:
            ending = run_jmh(command, log, on_fork, job.sampler.uses_sudo)
        for line in ending.error:
            self._say(f"  {line}")
        if departure := next(departures(launch, ending), None):
            raise RecordError(f"{departure}, so the run on {jvm} is of no use. The log is {log}")
        return ending


def _key(measurement: Measurement, flags: tuple[str, ...]) -> object:
    return measurement.trial.source, measurement.trial.line, flags
