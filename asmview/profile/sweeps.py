"""One benchmark over its parameter values: time, the top routines' costs, and growth."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from asmview.model.log import Mode
from asmview.profile.measurement import Measurement

_ROUTINES = 3  # that are followed through a sweep. More would crowd its chart.
_NOTABLE_SHARE = 5.0  # percent of the samples, at one step at least


class SweepStep(Struct, frozen=True):
    params: dict[str, str]
    time: float | None
    growth: float | None
    exponent: float | None
    costs: dict[str, float | None]


class Sweep(Struct, frozen=True):
    benchmark: str
    mode: Mode | None
    steps: list[SweepStep]


def sweeps_of(measurements: Sequence[Measurement]) -> list[Sweep]:
    groups: dict[tuple[object, ...], list[Measurement]] = defaultdict(list)
    for each in measurements:
        if each.forks and each.trial.benchmark and each.trial.params:
            groups[each.trial.run, each.trial.benchmark, each.trial.mode].append(each)
    return [_sweep(group) for group in groups.values() if len(group) > 1]


def _sweep(group: list[Measurement]) -> Sweep:
    peaks: dict[str, float] = defaultdict(float)
    for each in group:
        for routine in each.routines.values():
            if routine.cost is not None and (routine.share or 0) >= _NOTABLE_SHARE:
                peaks[routine.name] += routine.share or 0
    top = sorted(peaks, key=lambda name: -peaks[name])[:_ROUTINES]
    size = _size_parameter(group)
    smaller = _next_smaller(group, size) if size else {}
    steps = []
    for place, each in enumerate(group):
        growth = exponent = None
        before = smaller.get(place)
        if size and before and each.time and before.time:
            growth = each.time / before.time
            exponent = math.log(growth) / math.log(_size(each, size) / _size(before, size))
        costs = {name: each.routines[name].cost if name in each.routines else None for name in top}
        steps.append(SweepStep(each.trial.params, each.time, growth, exponent, costs))
    return Sweep(group[0].trial.benchmark or "", group[0].trial.mode, steps)


def size_of(value: str) -> float:
    """That of a parameter, or 0 if it is no plain number."""
    text = value.replace("_", "")
    return float(text) if re.fullmatch(r"[0-9]{1,15}(?:\.[0-9]{1,15})?", text) else 0.0


def _size(each: Measurement, name: str) -> float:
    return size_of(each.trial.params.get(name, ""))


def _size_parameter(group: list[Measurement]) -> str | None:
    """The numeric parameter that spans the widest range."""
    sizes = {name: {_size(each, name) for each in group} for name in group[0].trial.params}
    spans = {
        name: max(values) / min(values)
        for name, values in sizes.items()
        if min(values) > 0 and len(values) > 1
    }
    return max(spans, key=spans.__getitem__, default=None)


def _next_smaller(group: list[Measurement], size: str) -> dict[int, Measurement]:
    """For each place in the group, the next smaller size with all other parameters the same."""
    last: dict[tuple[tuple[str, str], ...], Measurement] = {}
    smaller = {}
    for place, each in sorted(enumerate(group), key=lambda each: _size(each[1], size)):
        others = tuple(item for item in each.trial.params.items() if item[0] != size)
        if others in last and _size(last[others], size) < _size(each, size):
            smaller[place] = last[others]
        last[others] = each
    return smaller
