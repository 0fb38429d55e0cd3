"""A flat profile: many small routines, whose callers no sampler has recorded."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from asmview.code.names import is_java_method
from asmview.profile.results import Routine

_LARGE = 10.0  # percent of the samples. Such a routine is worth a row of its own.
_SCATTERED = 50.0  # percent of the samples, in smaller ones
_MANY = 15  # routines. Of fewer, a table shows nearly all.


def is_flat(routines: Collection[Routine]) -> bool:
    small = [x.share for x in routines if x.share and x.share < _LARGE and not x.background]
    return len(small) >= _MANY and sum(small) >= _SCATTERED


def by_class(shares: Mapping[str, float]) -> dict[str, list[str]]:
    """The names in each row, hottest first. The small methods of a class and its nested ones share a row."""
    classes: dict[str, list[str]] = defaultdict(list)
    for name in sorted(shares, key=lambda name: -shares[name]):
        is_small = 0 < shares[name] < _LARGE and is_java_method(name)
        classes[f"{name.partition('::')[0].partition('$')[0]}::*" if is_small else name].append(name)
    return {row if names[1:] else names[0]: names for row, names in classes.items()}
