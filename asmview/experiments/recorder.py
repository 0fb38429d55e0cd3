"""Records a plan, and then the experiments that test its findings."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import NamedTuple

import msgspec

from asmview.answers.analysis import Analysis
from asmview.answers.diff import Diff
from asmview.answers.series import Series
from asmview.compare.sides import Both
from asmview.errors import AsmviewError, RecordError
from asmview.experiments.plan import Job, Plan
from asmview.experiments.progress import Listener
from asmview.experiments.proof import experiments_in, tested, why_untestable
from asmview.experiments.runner import Runner
from asmview.experiments.schedule import Scheduler
from asmview.model.edits import Edits
from asmview.profile.measurement import Measurement
from asmview.profile.merging import identity_of
from asmview.record.edits import edits_between
from asmview.record.logs import append, new_names
from asmview.sources.edits import edits_name
from asmview.sources.folders import saved_folder
from asmview.units import listed

_NAMED = 3  # benchmarks, in a message
_STOPPED = "the recording was stopped"


class Recording(NamedTuple):
    logs: dict[str, Job]  # empty unless every side has one
    failures: list[str]
    unmeasured: list[str]  # the benchmarks that got no fork
    is_interrupted: bool


def record(plan: Plan, listener: Listener) -> Recording:
    """An interruption ends it with what has been measured so far."""
    is_interrupted = False
    with ExitStack() as stack:
        sides = zip(plan.jobs, new_names(len(plan.jobs)), strict=True)
        runners = [stack.enter_context(closing(Runner(plan, job, name, listener))) for job, name in sides]
        scheduler = Scheduler(plan, runners, listener)
        try:
            scheduler.measure()
            scheduler.profile()
            _save_edits(runners, listener)
        except KeyboardInterrupt:
            is_interrupted = True
    failures = [
        f"{listed(list(dict.fromkeys(each.failed)), _NAMED)} failed on {each.job.variant.jvm.name}. The "
        f"log is {each.log}"
        for each in runners
        if each.failed
    ]
    if failures and not is_interrupted and not any(runner.has_scores for runner in runners):
        raise RecordError(f"JMH gave no result: {'; '.join(failures)}")
    logs = {str(runner.log): runner.job for runner in runners if not runner.is_empty}
    for log in logs:
        listener.say(f"Saved {log}")
    return Recording(
        logs if len(logs) == len(runners) else {}, failures, scheduler.unmeasured, is_interrupted
    )


def _save_edits(runners: list[Runner], listener: Listener) -> None:
    """A revision's jar is gone afterwards, so this cannot wait for the findings."""
    if len({runner.job.variant.class_path.entries for runner in runners}) == 1:
        return
    sides = Both(*runners)
    if not (sampled := sides.a.sampled | sides.b.sampled):
        return
    listener.doing("Comparing the bytecode")
    try:
        if not (javap := sides.b.job.variant.jvm.tool("javap")):
            raise RecordError("this JDK has no javap.")
        edits = edits_between(sides.map(lambda side: side.job.variant.class_path), sampled, javap)
        for side, own in sides.items():
            path = saved_folder(own.log) / edits_name(own.name)
            path.parent.mkdir(exist_ok=True)
            append(path, msgspec.json.encode(Edits(sides.of(side.other).name, tuple(edits.of(side)))))
    except (RecordError, OSError) as error:
        listener.say(f"note: The methods that differ between the jars are not named: {error}")


class Prover:
    """Runs each experiment once, in turns with the benchmark as it was."""

    def __init__(
        self, plan: Plan, logs: dict[str, Job], listener: Listener, load: Callable[[list[str]], Analysis]
    ) -> None:
        self.is_interrupted = False
        self._plan, self._logs, self._listener, self._load = plan, logs, listener, load
        self._done: dict[object, Both[Measurement] | str] = {}
        self._planned = 0

    def prove(self, result: Analysis | Diff | Series) -> Analysis | Diff | Series:
        self._planned = len({_key(own, each.flags) for own, each in experiments_in(result)})
        if not self._planned:
            self._listener.say(f"There is nothing to prove: {why_untestable(result)}.")
            return result
        return tested(result, self._rerun)

    def _rerun(self, before: Measurement, flags: tuple[str, ...]) -> Both[Measurement] | str:
        key = _key(before, flags)
        if key not in self._done:
            try:
                self._done[key] = _STOPPED if self.is_interrupted else self._try(before, flags)
            except KeyboardInterrupt:
                self._done[key], self.is_interrupted = _STOPPED, True
            except AsmviewError as error:
                self._done[key] = str(error).rstrip(".")
        return self._done[key]

    def _try(self, before: Measurement, flags: tuple[str, ...]) -> Both[Measurement] | str:
        trial, place = before.trial, f"{len(self._done) + 1} of {self._planned}"
        self._listener.say(f"Experiment {place}: {before.title} with {' '.join(flags)}")
        recording = record(self._plan.experiment(self._logs[trial.source], trial, flags), self._listener)
        if recording.is_interrupted:
            raise KeyboardInterrupt
        if recording.failures:
            return recording.failures[0]
        measured = self._load(list(recording.logs)).measurements if recording.logs else []
        sides = [each for each in measured if identity_of(each.trial) == identity_of(trial)]
        return Both(*sides) if len(sides) == len(Both._fields) else "the benchmark did not run on both sides"


def _key(measurement: Measurement, flags: tuple[str, ...]) -> object:
    return measurement.trial.source, measurement.trial.line, flags
