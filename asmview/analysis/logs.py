"""Logs to one analysis, and an analysis to parts of it."""

from collections.abc import Callable, Iterable

from asmview.analysis.counters import counters_of
from asmview.analysis.profile import profiles_of
from asmview.analysis.results import Analysis, Counters, Profile
from asmview.analysis.sweeps import sweeps_of
from asmview.model.log import Log


def analyse(logs: Iterable[Log], progress: Callable[[str], None]) -> Analysis:
    profiles: list[Profile] = []
    counters: list[Counters] = []
    runs = 0
    for log in logs:
        starts = sorted(
            [(each.line, each.run) for each in log.trials] + [(each.line, each.run) for each in log.counters]
        )
        numbers = {
            run: number for number, run in enumerate(dict.fromkeys(run for _, run in starts), runs + 1)
        }
        runs += len(numbers)
        for place, trial in enumerate(log.trials, 1):
            progress(f"Analysing benchmark {place} of {len(log.trials)}")
            profiles += profiles_of(trial, numbers[trial.run])
            counters += [
                counters_of(block, log.source, numbers[trial.run], trial) for block in trial.counters
            ]
        counters += [counters_of(block, log.source, numbers[block.run], None) for block in log.counters]
    return _analysis(profiles, counters)


def part_of(analysis: Analysis, wanted: Callable[[Profile | Counters], bool]) -> Analysis:
    return _analysis(list(filter(wanted, analysis.profiles)), list(filter(wanted, analysis.counters)))


def _analysis(profiles: list[Profile], counters: list[Counters]) -> Analysis:
    return Analysis(profiles=tuple(profiles), counters=tuple(counters), sweeps=tuple(sweeps_of(profiles)))
