"""One benchmark over its parameter values: time, the top routines' costs, and growth."""

import math
from collections import defaultdict

from asmview.analysis.forks import Forks, by_trial
from asmview.analysis.results import Profile, Step, Sweep

_ROUTINES = 3
_NOTABLE_SHARE = 5.0


def sweeps_of(profiles: list[Profile]) -> list[Sweep]:
    groups: dict[tuple[object, ...], list[Forks]] = defaultdict(list)
    for forks in by_trial(profiles):
        if forks.trial.benchmark and forks.trial.params:
            groups[forks.first.run, forks.trial.benchmark, forks.trial.mode].append(forks)
    return [_sweep(group) for group in groups.values() if len(group) > 1]


def _sweep(group: list[Forks]) -> Sweep:
    peaks: dict[str, float] = defaultdict(float)
    for forks in group:
        for routine in forks.routines.values():
            if routine.cost is not None and (routine.share or 0) >= _NOTABLE_SHARE:
                peaks[routine.name] += routine.share or 0
    top = sorted(peaks, key=lambda name: -peaks[name])[:_ROUTINES]
    size = _size_parameter(group)
    smaller = _next_smaller(group, size) if size else {}
    steps = []
    for forks in group:
        growth = exponent = None
        before = smaller.get(id(forks))
        if size and before and forks.first.time and before.first.time:
            growth = forks.first.time / before.first.time
            exponent = math.log(growth) / math.log(_size(forks, size) / _size(before, size))
        costs = {name: forks.routines[name].cost if name in forks.routines else None for name in top}
        steps.append(
            Step(
                params=forks.trial.params,
                time=forks.first.time,
                growth=growth,
                exponent=exponent,
                costs=costs,
            )
        )
    return Sweep(benchmark=group[0].trial.benchmark or "", mode=group[0].trial.mode, steps=tuple(steps))


def _size(forks: Forks, name: str) -> float:
    text = forks.trial.params.get(name, "").replace("_", "")
    return float(text) if len(text) < 16 and text.isascii() and text.replace(".", "", 1).isdigit() else 0.0


def _size_parameter(group: list[Forks]) -> str | None:
    """The numeric parameter that spans the widest range."""
    sizes = {name: {_size(forks, name) for forks in group} for name in group[0].trial.params}
    spans = {
        name: max(values) / min(values)
        for name, values in sizes.items()
        if min(values) > 0 and len(values) > 1
    }
    return max(spans, key=spans.__getitem__, default=None)


def _next_smaller(group: list[Forks], size: str) -> dict[int, Forks]:
    """For each trial, the one of the next smaller size with all other parameters the same."""
    last: dict[tuple[tuple[str, str], ...], Forks] = {}
    smaller = {}
    for forks in sorted(group, key=lambda forks: _size(forks, size)):
        others = tuple(item for item in forks.trial.params.items() if item[0] != size)
        if others in last and _size(last[others], size) < _size(forks, size):
            smaller[id(forks)] = last[others]
        last[others] = forks
    return smaller
