"""Lets the forks of all sides take turns until each benchmark is settled, and then profiles what differs."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from asmview.experiments.pace import (
    FIRST_WARMUPS,
    MOST_WARMUPS,
    Pace,
    forks_set,
    heap_flags,
    is_free,
    is_speeding_up,
)
from asmview.experiments.plan import Plan
from asmview.experiments.progress import Listener, standing_words
from asmview.experiments.runner import ForkOutput, Runner
from asmview.experiments.stopping import LOOKS, is_settled
from asmview.experiments.workloads import Workload
from asmview.model.log import Trial
from asmview.profile.merging import Identity, identity_of, joined
from asmview.profile.statistics import Gap, gap_between

# Without --budget. Four benchmarks then leave enough of 400 seconds for their profiles.
_SECONDS_FOR_EACH, _LEAST_SECONDS = 50, 200


class Tally:
    """The forks that one workload has had, on the sides that have it."""

    def __init__(self, workload: Workload, runners: Sequence[Runner], plan: Plan) -> None:
        self.workload, self._baseline = workload, runners[plan.goal.baseline]
        self.runners = [runner for runner in runners if workload in runner.job.workloads]
        variants = [runner.job.variant for runner in self.runners]
        self.wanted = forks_set(plan.args, variants, workload)
        self.is_compared = len(self.runners) > 1 and self._baseline in self.runners
        self.forks, self.pace = 0, Pace(FIRST_WARMUPS, heap_flags(plan.args, variants, workload))
        self.has_failed = self.is_done = False
        self._trials: dict[Runner, dict[Identity, list[Trial]]] = defaultdict(lambda: defaultdict(list))

    def add(self, outputs: dict[Runner, ForkOutput]) -> None:
        self.forks += 1
        for runner, output in outputs.items():
            for trial in output.trials:
                self._trials[runner][identity_of(trial)].append(trial)
        # The gate judges by the forks that the baseline has left, so it needs all that it can get.
        failed = {runner for runner, output in outputs.items() if output.failed}
        self.has_failed = bool(failed - {self._baseline}) or not self.has_scores

    def measured(self, runner: Runner) -> list[Trial]:
        return [joined(forks) for forks in self._trials[runner].values()]

    @property
    def gaps(self) -> list[Gap | None]:
        """Those of each other side against the baseline."""
        base = self._trials[self._baseline]
        others = (self._trials[runner] for runner in self.runners if runner is not self._baseline)
        return [gap_between(joined(base[x]), joined(own[x])) for own in others for x in own if x in base]

    @property
    def has_scores(self) -> bool:
        """On every side."""
        sides = (self._trials[runner].values() for runner in self.runners)
        return all(any(trial.score for forks in side for trial in forks) for side in sides)


class Scheduler:
    def __init__(
        self,
        plan: Plan,
        runners: Sequence[Runner],
        listener: Listener,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._plan, self._listener, self._clock = plan, listener, clock
        self._is_alone = len(runners) == 1
        workloads = dict.fromkeys(each for runner in runners for each in runner.job.workloads)
        tallies = [Tally(workload, runners, plan) for workload in workloads]
        self._tallies = sorted(tallies, key=lambda tally: not tally.is_compared)
        self._start = clock()

    @property
    def unmeasured(self) -> list[str]:
        return [tally.workload.title for tally in self._tallies if not tally.forks]

    def measure(self) -> None:
        """Every workload gets a turn before any gets the next, so that an early end treats them alike."""
        while waiting := [x for x in self._tallies if not x.is_done and self._has_time_for(x)]:
            for tally in filter(self._has_time_for, waiting):
                self._turn(tally)
        if unsettled := sum(not tally.is_done for tally in self._tallies):
            self._listener.say(
                f"The time is spent, with {unsettled} of {len(self._tallies)} benchmarks not settled. "
                "A larger --budget gives them more forks."
            )

    def profile(self) -> None:
        # A lone side has no other to be compared with, but its forks can be compared with each other.
        forks = int(given[0]) if self._is_alone and (given := self._plan.args.values("-f")) else 1
        for tally in filter(self._needs_profile, self._tallies):
            for runner in tally.runners:
                self._listener.doing(f"Profiling {tally.workload.title} for {runner.log.name}")
                runner.profile(tally.workload, tally.pace, forks, tally.measured(runner))

    def _turn(self, tally: Tally) -> None:
        """One fork on each side, in the order A B B A. The logs get all of a turn or none of it."""
        workload, outputs = tally.workload, {}
        for runner in reversed(tally.runners) if tally.forks % 2 else tally.runners:
            self._listener.doing(f"Fork {tally.forks + 1} of {workload.title} for {runner.log.name}")
            outputs[runner] = runner.fork(workload, tally.pace, is_first=not tally.forks)
        if self._needs_more_warmup(tally, outputs):
            tally.pace = tally.pace._replace(warmups=2 * tally.pace.warmups)
            self._listener.standing(
                workload.title, f"still speeding up, so {tally.pace.warmups} warm-up iterations"
            )
            return
        for runner, output in outputs.items():
            runner.keep(output)
        tally.add(outputs)
        tally.is_done = self._is_done(tally)
        words = "failed" if tally.has_failed else standing_words(tally.forks, tally.gaps, tally.is_done)
        self._listener.standing(workload.title, words)

    def _needs_more_warmup(self, tally: Tally, outputs: dict[Runner, ForkOutput]) -> bool:
        """Only the first turn is repeated, and on all sides, so that no fork is dropped for its score."""
        if tally.forks or tally.pace.warmups >= MOST_WARMUPS or not self._has_time_for(tally):
            return False
        return any(
            is_free("-wi", self._plan.args, runner.job.variant, tally.workload) and is_speeding_up(trial)
            for runner, output in outputs.items()
            for trial in output.trials
        )

    def _is_done(self, tally: Tally) -> bool:
        if tally.has_failed or not (tally.is_compared or self._is_alone):
            return True
        if tally.wanted:
            return tally.forks >= tally.wanted
        return is_settled(tally.gaps, tally.forks, self._plan.goal.limit)

    def _has_time_for(self, tally: Tally) -> bool:
        """Only the user's own budget cuts short the forks that were asked for, or those of the first look."""
        spent, budget = self._clock() - self._start, self._plan.goal.budget
        if budget is not None:
            return spent < budget
        usual = max(_LEAST_SECONDS, _SECONDS_FOR_EACH * len(self._tallies))
        return spent < usual or tally.forks < (tally.wanted or LOOKS[0])

    def _needs_profile(self, tally: Tally) -> bool:
        if not self._plan.samplers.exist or not tally.has_scores or not (tally.is_compared or self._is_alone):
            return False
        is_always = self._is_alone or len(self._tallies) == 1 or self._plan.goal.needs_profiles
        return is_always or any(gap.is_established for gap in tally.gaps if gap)
