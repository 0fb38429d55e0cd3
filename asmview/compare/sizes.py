"""Whether a gap between two values of a parameter is what their sizes predict."""

import math

from asmview.compare.sides import Side
from asmview.profile.sweeps import size_of

_LAWS = {1: "in step with it", 2: "with its square", 3: "with its cube"}
# The time may be off by this factor, for caches and for fixed costs, and by this much of the exponent.
_MOST_FACTOR, _MOST_EXPONENT = 2.0, 0.25


def predicted_by_size(a: dict[str, str], b: dict[str, str], ratio: float) -> str | None:
    """A sentence that says so. `ratio` is B's time ÷ A's."""
    names = [name for name in a if a[name] != b.get(name, a[name])]
    sizes = [(size_of(a[name]), size_of(b[name])) for name in names]
    if not names or not all(first and second for first, second in sizes):
        return None
    growth = math.prod(second / first for first, second in sizes)
    for exponent, law in _LAWS.items():
        miss = abs(math.log(ratio) - exponent * math.log(growth))
        if miss <= min(math.log(_MOST_FACTOR), _MOST_EXPONENT * abs(math.log(growth))):
            larger, factor = (Side.B, growth) if growth > 1 else (Side.A, 1 / growth)
            return (
                f"The gap is about what the sizes predict: {' × '.join(names)} is "
                f"{round(factor, 1):,g} times "
                "as large "
                f"in {larger.letter}, and the time grows {law}."
            )
    return None
