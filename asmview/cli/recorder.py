"""Runs JMH for `record`, and says on standard error what is going on."""

import os
import shlex
import subprocess
import time
from datetime import timedelta
from pathlib import Path

from asmview import api
from asmview.cli.output import say
from asmview.cli.progress_bar import progress_bar
from asmview.errors import AsmviewError, RecordError
from asmview.findings.analysis import Analysis
from asmview.findings.diff import Diff
from asmview.findings.experiment import selection_of
from asmview.findings.proof import experiments_in, tested, why_untestable
from asmview.findings.series import Series
from asmview.profile.measurement import Measurement
from asmview.record.jmh import new_log, run_jmh, saving
from asmview.record.plan import Run, narrowed
from asmview.units import counted

_LOCKED = "Unable to acquire the JMH lock"


class Recorder:
    def __init__(self, out: Path) -> None:
        self.is_interrupted = False
        self._out = out
        self._runs: dict[str, tuple[Run, float]] = {}  # by log, with the seconds for one benchmark
        self._done: dict[object, Measurement | str] = {}
        self._planned = 0

    def record(self, run: Run) -> Path:
        log, start = new_log(self._out, run.stem), time.monotonic()
        try:
            with saving(log) as folder:
                command = run.command(folder)
                say(f"$ {subprocess.list2cmdline(command) if os.name == 'nt' else shlex.join(command)}")
                with progress_bar(run.jvm.name) as on_fork:
                    ending = run_jmh(command, log, on_fork)
        except KeyboardInterrupt:
            say(f"Stopped. The partial log is {log}")
            raise
        if any(_LOCKED in line for line in ending.error):
            raise RecordError(
                "another JMH is running and holds its lock. Two at once would spoil both scores, "
                "so wait for it."
            )
        for line in ending.error:
            say(f"  {line}")
        if not ending.results:
            raise RecordError(f"JMH gave no result on {run.jvm.name}; its error is above. The log is {log}")
        say(f"Saved {log}")
        for departure in api.departures_of(run.jvm, log):
            say(f"warning: {departure}")
        self._runs[str(log)] = run, (time.monotonic() - start) / ending.results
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
        run = narrowed(
            self._runs[trial.source][0], trial.benchmark or "", selection_of(trial) or [], trial.mode, flags
        )
        try:
            measured = api.load([str(self.record(run))]).measurements
        except KeyboardInterrupt:
            self.is_interrupted = True
            return "the recording was stopped"
        except AsmviewError as error:
            return str(error).replace("; its error is above", "").rstrip(".")
        own = (x for x in measured if (x.trial.benchmark, x.trial.params) == (trial.benchmark, trial.params))
        return next(own, "JMH ran another benchmark")


def _key(measurement: Measurement, flags: tuple[str, ...]) -> object:
    return measurement.trial.source, measurement.trial.line, flags
