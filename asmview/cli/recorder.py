"""Runs JMH for `record`, and says on standard error what is going on."""

import os
import shlex
import subprocess
import time
from datetime import timedelta
from pathlib import Path

from asmview import api
from asmview.answers.analysis import Analysis
from asmview.answers.diff import Diff
from asmview.answers.series import Series
from asmview.cli.output import say
from asmview.errors import AsmviewError, RecordError
from asmview.experiments.proof import experiments_in, tested, why_untestable
from asmview.profile.measurement import Measurement
from asmview.record.audit import departures, failures
from asmview.record.jmh import Ending, add_title, new_log, run_jmh, saving
from asmview.record.plan import Launch, Run, narrowed
from asmview.units import counted, listed

_LOCKED = "Unable to acquire the JMH lock"


class Recorder:
    def __init__(self, out: Path) -> None:
        self.is_interrupted = False
        self.failures: list[str] = []  # of the runs that also have results
        self._out = out
        self._runs: dict[str, tuple[Run, float]] = {}  # by log, with the seconds for one benchmark
        self._done: dict[object, Measurement | str] = {}
        self._planned = 0

    def record(self, run: Run) -> Path:
        """The log of a run that is what was asked for, and has a result."""
        log, start = new_log(self._out, run.stem), time.monotonic()
        try:
            with saving(log) as folder:
                endings = [_launch(run, launch, log, folder) for launch in run.launches]
        except KeyboardInterrupt:
            say(f"Stopped. The partial log is {log}")
            raise
        if not any(ending.rows for ending in endings):
            raise RecordError(f"JMH gave no result on {run.jvm.name}; its error is above. The log is {log}")
        if failed := [name for ending in endings for name in failures(ending)]:
            self.failures.append(f"{listed(failed, 3)} failed on {run.jvm.name}. The log is {log}")
        say(f"Saved {log}")
        trials = sum(len(ending.headers) for ending in endings)
        self._runs[str(log)] = run, (time.monotonic() - start) / trials
        return log

    def prove(self, result: Analysis | Diff | Series) -> Analysis | Diff | Series:
        planned = {_key(own, each.flags): own for own, each in experiments_in(result)}
        self._planned = len(planned)
        if not planned:
            say(f"There is nothing to prove: {why_untestable(result)}.")
            return result
        seconds = round(sum(self._runs[own.trial.source][1] for own in planned.values()))
        say(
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
        say(f"Experiment {len(self._done) + 1} of {self._planned}: {before.title} with {' '.join(flags)}")
        try:
            run = narrowed(
                self._runs[trial.source][0], trial.benchmark or "", trial.params, trial.mode, flags
            )
            measured = api.load([str(self.record(run))]).measurements
        except KeyboardInterrupt:
            self.is_interrupted = True
            return "the recording was stopped"
        except AsmviewError as error:
            return str(error).replace("; its error is above", "").rstrip(".")
        own = (x for x in measured if (x.trial.benchmark, x.trial.params) == (trial.benchmark, trial.params))
        return next(own, "JMH ran another benchmark")


def _launch(run: Run, launch: Launch, log: Path, saved: Path) -> Ending:
    from asmview.cli.progress_bar import progress_bar  # rich's console is slow to import.

    command = run.command(launch, saved)
    say(f"$ {subprocess.list2cmdline(command) if os.name == 'nt' else shlex.join(command)}")
    if len(run.launches) > 1:
        add_title(log)
    with progress_bar(run.jvm.name) as on_fork:
        ending = run_jmh(command, log, on_fork, run.uses_sudo)
    if any(_LOCKED in line for line in ending.error):
        raise RecordError(
            "another JMH is running and holds its lock. Two at once would spoil both scores, so wait for it."
        )
    for line in ending.error:
        say(f"  {line}")
    if departure := next(departures(run.jvm, launch, ending), None):
        raise RecordError(f"{departure}, so the run on {run.jvm.name} is of no use. The log is {log}")
    return ending


def _key(measurement: Measurement, flags: tuple[str, ...]) -> object:
    return measurement.trial.source, measurement.trial.line, flags
