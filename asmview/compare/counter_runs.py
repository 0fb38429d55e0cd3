"""Makes the counters of JMH runs comparable: forks are averaged, and totals become counts per operation."""

import math
from itertools import groupby
from statistics import fmean, stdev

from asmview.analysis.costs import time_of
from asmview.analysis.counters import counters_of
from asmview.analysis.results import Counters
from asmview.analysis.tally import Tally
from asmview.model.counters import Count, CounterBlock


def averaged(blocks: tuple[Counters, ...]) -> list[Counters]:
    """One block for all the forks of a trial."""
    merged = []
    for _, group in groupby(blocks, key=lambda each: (id(each.trial or each), each.origin)):
        first, *others = forks = list(group)
        if others:
            update = {
                name: _means([getattr(each.block, name) for each in forks]) for name in ("events", "clocks")
            }
            first = counters_of(first.block.model_copy(update=update), first.source, first.run, first.trial)
        merged.append(first)
    return merged


def per_operation(counters: Counters) -> CounterBlock | None:
    """JMH runs for a fixed time, so under -prof perf the faster side does more operations instead."""
    block, trial = counters.block, counters.trial
    time, elapsed = trial and time_of(trial), Tally(block)["elapsed"]
    if not trial or not time or not elapsed:
        return None
    operations = elapsed * 1e9 / time.value * (trial.setup.threads or 1)
    events = {
        name: count.model_copy(update={"value": count.value and count.value / operations})
        for name, count in block.events.items()
    }
    return block.model_copy(update={"events": events, "clocks": {}})


def _means(forks: list[dict[str, Count]]) -> dict[str, Count]:
    means = {}
    for name, count in forks[0].items():
        values = [value for fork in forks if name in fork and (value := fork[name].value) is not None]
        mean = fmean(values) if values else None
        noise = 100 * stdev(values) / math.sqrt(len(values)) / mean if mean and len(values) > 1 else None
        means[name] = count.model_copy(update={"value": mean, "noise": noise})
    return means
