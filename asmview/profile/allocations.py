"""The lines that allocate most."""

from collections import Counter, defaultdict

from asmview.code.packages import OwnCode
from asmview.model.code import Frame
from asmview.model.log import ALLOCATED, Trial
from asmview.profile.calls import last_own, paths_of
from asmview.profile.costs import time_of
from asmview.profile.results import Allocation, CallPath, Traces

_FEWEST_BYTES = 1.0  # for each operation. Less is JMH's own, and comes from a handful of samples.


def allocations_of(trial: Trial, traces: Traces | None, own: OwnCode) -> list[Allocation]:
    """By the last line of own code above each, largest first."""
    size = _bytes_per_operation(trial, traces) if traces else None
    if not traces or (size is not None and size < _FEWEST_BYTES):
        return []
    lines: dict[Frame, list[CallPath]] = defaultdict(list)
    for path in paths_of(traces.allocations, trial.benchmark):
        place = last_own(path.frames, own)
        lines[path.frames[max(len(path.frames) - 2, 0) if place is None else place]].append(path)
    found = []
    for frame, paths in lines.items():
        classes: Counter[str] = Counter()
        for path in paths:
            classes.update({path.sample.owner.name: path.sample.share})
        share, hottest = classes.total(), max(paths, key=lambda path: path.sample.share)
        names = tuple(name for name, _ in classes.most_common())
        found.append(Allocation(frame.method, frame.line, share, size and size * share / 100, names, hottest))
    return sorted(found, key=lambda each: -each.share)


def _bytes_per_operation(trial: Trial, traces: Traces) -> float | None:
    """As -prof gc has counted them, or else as the samples estimate them."""
    if counted := trial.secondary.get(ALLOCATED):
        return counted.value
    time, setup = time_of(trial), trial.setup
    if not traces.allocated or not time or not setup.seconds or not traces.price:
        return None
    return traces.allocated * time.value / (1e9 * setup.seconds * (setup.threads or 1))
