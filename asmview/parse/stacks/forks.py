"""Puts the stacks of a benchmark into the reports of its forks."""

from collections.abc import Sequence

from msgspec.structs import replace

from asmview.model.log import Report
from asmview.model.stacks import Stacks

_RICHEST_FIRST = ("async", "collapsed", "jfr", "summary", "stack")
_PARTS = ("cpu", "wall", "allocations")


def with_fork_stacks(
    reports: Sequence[Report], taken: Sequence[Stacks], troubles: Sequence[str], line: int
) -> tuple[Report, ...]:
    """Each fork overwrites the files of the one before, so the last report gets what there is one of."""
    if not taken and not troubles:
        return tuple(reports)
    forks, unused = _by_fork(taken)
    troubles = [
        *troubles,
        *(
            f"The {x.event or 'other'} stacks of {x.source} are not used; pass that file alone."
            for x in unused
        ),
    ]
    joined = [Report(line)] * (max(len(forks), 1) - len(reports)) + list(reports)
    for place, stacks in enumerate(forks, len(joined) - len(forks)):
        joined[place] = replace(joined[place], stacks=stacks)
    saved = joined[-1].saved
    joined[-1] = replace(joined[-1], saved=replace(saved, troubles=(*saved.troubles, *troubles)))
    return tuple(joined)


def _by_fork(taken: Sequence[Stacks]) -> tuple[list[Stacks], list[Stacks]]:
    """The richest stacks of each fork, and the files of events that have no place beside those."""
    ranked = sorted(taken, key=lambda x: (not x.is_time, _RICHEST_FIRST.index(x.sampler), not x.cpu))
    if not ranked:
        return [], []
    best = ranked[0]
    forks = [each for each in ranked if (each.sampler, each.event) == (best.sampler, best.event)]
    unused = []
    for other in ranked:
        last = forks[-1]
        if other.event in (best.event, None):  # Collapsed stacks lack the interval that their summary has.
            if last.sampler == "collapsed" and other.sampler == "summary":
                forks[-1] = replace(last, interval=other.interval, wall_interval=other.wall_interval)
        elif other.sampler == best.sampler == "collapsed" and not other.counts:
            forks[-1] = replace(last, **{x: getattr(last, x) or getattr(other, x) for x in _PARTS})
        elif other.sampler not in ("summary", "stack"):
            unused.append(other)
    return forks, unused
