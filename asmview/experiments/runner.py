"""Runs the JMH processes of one side, and keeps their output in its log."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.experiments.pace import MEASURED_TIME, Pace, paced
from asmview.experiments.plan import Job, Plan
from asmview.experiments.profiling import Profiler
from asmview.experiments.progress import Listener
from asmview.experiments.workloads import Workload
from asmview.model.log import Trial
from asmview.parse.document import open_document
from asmview.record.audit import departures, failures
from asmview.record.jmh import Ending, run_jmh
from asmview.record.launch import Launch, launches_of
from asmview.record.logs import append, heading_of, new_log
from asmview.record.result_file import Json
from asmview.record.tools import quoted, scratch_folder
from asmview.sources.folders import saved_folder


class ForkOutput(NamedTuple):
    text: bytes
    trials: list[Trial]
    results: list[Json]  # for the result file
    failed: list[str]  # benchmarks


class Runner:
    def __init__(self, plan: Plan, job: Job, name: str, listener: Listener) -> None:
        self.job, self.name, self.log = job, name, new_log(plan.out, job.stem)
        self.failed: list[str] = []
        self.has_scores = False
        self.sampled: set[str] = set()  # the methods on its call stacks
        self._plan, self._listener, self._heading = plan, listener, heading_of(name)
        self._results: list[Json] = []

    def fork(self, workload: Workload, pace: Pace, is_first: bool) -> ForkOutput:
        """Measure one fork, without a sampler. It is in the log only once it is kept."""
        variant, args = self.job.variant.with_flags(pace.heap), workload.chosen_in(self._plan.args)
        args = paced(args, variant, workload, pace.warmups, MEASURED_TIME, MEASURED_TIME).replaced("-f", "1")
        if not any(name.partition(":")[0].endswith(("gc", ".GCProfiler")) for name in args.values("-prof")):
            args = args.replaced("-prof", *args.values("-prof"), "gc")
        if not is_first:  # Forks for warming up the machine come once, before all the others.
            args = args.replaced("-wf", "0")
        (launch,) = launches_of(variant, args, workload.benchmarks)
        with scratch_folder() as folder:
            output, results = Path(folder, "output"), Path(folder, "results.json")
            command = launch.command
            if is_first:
                self._listener.say(f"$ {quoted(command)}")
            if self.job.result_file:
                command += ["-rf", "json", "-rff", str(results)]
            append(output, self._heading)
            ending = run_jmh(command, output, uses_sudo=False)
            if complaint := self._complaint(launch, ending):
                append(self.log, output.read_bytes())
                raise RecordError(
                    f"{complaint}, so the run on {variant.jvm.name} is of no use. The log is {self.log}"
                )
            text, entries = output.read_bytes(), json.loads(results.read_bytes()) if results.exists() else []
        trials = open_document(str(self.log), text.decode(errors="replace")).read()
        return ForkOutput(text, trials, entries, failures(ending))

    def keep(self, fork: ForkOutput) -> None:
        append(self.log, fork.text)
        self._results += fork.results
        self.failed += fork.failed
        self.has_scores = self.has_scores or any(trial.score for trial in fork.trials)

    def profile(self, workload: Workload, pace: Pace, forks: int, measured: Sequence[Trial]) -> None:
        with ExitStack() as folders:
            profiler = Profiler(self._plan, self.job, workload, measured, self._listener, folders)
            for capture in profiler.captures(pace, forks):
                capture.save(saved_folder(self.log))
                append(self.log, self._heading + capture.text)
                self.sampled |= {
                    x.method for each in capture.stacks for stack in each.every_stack for x in stack.frames
                }

    @property
    def is_empty(self) -> bool:
        return not self.log.exists() or not self.log.stat().st_size

    def close(self) -> None:
        if self.is_empty:
            with suppress(OSError):
                self.log.unlink()
        elif self.job.result_file:
            self.job.result_file.write(self._results)

    def _complaint(self, launch: Launch, ending: Ending) -> str | None:
        for line in ending.error:
            self._listener.say(f"  {line}")
        return next(departures(launch, ending), None)
