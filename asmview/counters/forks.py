"""Makes the counters of JMH runs comparable: forks are averaged, and totals become counts per operation."""

from collections import ChainMap
from statistics import fmean
from typing import TypeVar

from msgspec.structs import replace

from asmview.counters.metrics import Counted, counted_in
from asmview.counters.tally import Tally
from asmview.model.counters import Count, CounterBlock
from asmview.model.log import Trial
from asmview.profile.costs import time_of
from asmview.profile.statistics import standard_error

Key = TypeVar("Key")


def averaged(trial: Trial) -> dict[str, Counted]:
    """For each origin, one block for all the forks."""
    merged = {}
    for origin in dict.fromkeys(block.origin for block in trial.counters):
        block, *others = forks = [block for block in trial.counters if block.origin == origin]
        if others:
            events, clocks = _means([each.events for each in forks]), _means([each.clocks for each in forks])
            block = replace(
                block, events=events, clocks=clocks, levels=_means([each.levels for each in forks])
            )
        merged[str(origin)] = counted_in(trial, block)
    return merged


def per_operation(trial: Trial, block: CounterBlock) -> CounterBlock | None:
    """JMH runs for a fixed time, so under -prof perf the faster side does more operations instead."""
    time, elapsed = time_of(trial), Tally(block)["elapsed"]
    if not time or not elapsed:
        return None
    operations = elapsed * 1e9 / time.value * (trial.setup.threads or 1)
    events = {
        name: replace(count, value=count.value and count.value / operations)
        for name, count in block.events.items()
    }
    return replace(block, events=events, clocks={})


def _means(forks: list[dict[Key, Count]]) -> dict[Key, Count]:
    means = {}
    for name, count in ChainMap(*forks).items():
        values = [value for fork in forks if name in fork and (value := fork[name].value) is not None]
        means[name] = replace(count, value=fmean(values) if values else None, noise=standard_error(values))
    return means
