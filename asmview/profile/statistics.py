"""What chance can explain."""

import math

from msgspec import Struct

_Z_95 = 1.96
MATTERS = 1.0  # percent of the samples
_TIMES_THE_ERROR = 2  # A share has to be this many times its error to stand on its own.


class Amount(Struct, frozen=True):
    """A share of the samples with its cost."""

    share: float | None = None
    cost: float | None = None
    noise: float = 0.0  # the sampling error of the cost


def sampling_error(share: float, samples: int | None) -> float | None:
    """Half the width of a share's 95% interval, in points."""
    fraction = min(share / 100, 1)
    return 100 * _Z_95 * math.sqrt(fraction * (1 - fraction) / samples) if samples else None


def within_sampling_error(a: Amount, b: Amount) -> bool:
    return abs((b.cost or 0) - (a.cost or 0)) <= math.hypot(a.noise, b.noise)


def matters(share: float, samples: int | None) -> bool:
    return share >= MATTERS and share > _TIMES_THE_ERROR * (sampling_error(share, samples) or 0)
