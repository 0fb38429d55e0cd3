"""Figures and lists, and how people read them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")

NANOSECONDS = {
    "ns": 1.0,
    "us": 1e3,
    "µs": 1e3,
    "ms": 1e6,
    "s": 1e9,
    "min": 6e10,
    "hr": 3.6e12,
    "day": 8.64e13,
}


def figure(value: float, signed: bool = False) -> str:
    """Three significant digits, and every digit before the point."""
    size = abs(value)
    if size == 0:
        return "0"
    digits = f"{size:,.0f}" if size >= 99.95 else f"{size:#.3g}"
    return ("−" if value < 0 else "+" if signed else "") + digits


def time_unit(nanoseconds: float) -> str:
    """The unit in which a time has at most four digits before the point."""
    return next((unit for unit in ("ns", "µs", "ms") if abs(nanoseconds) < 1e4 * NANOSECONDS[unit]), "s")


def duration(nanoseconds: float, unit: str | None = None, signed: bool = False) -> str:
    unit = unit or time_unit(nanoseconds)
    return f"{figure(nanoseconds / NANOSECONDS[unit], signed)} {unit}"


def quantity(value: float, signed: bool = False) -> str:
    """A count with a metric prefix, such as 298 G."""
    for prefix, size in (("G", 1e9), ("M", 1e6)):
        if abs(value) >= size:
            return f"{figure(value / size, signed)} {prefix}"
    return (
        f"{value:{'+' if signed and value else ''},.0f}".replace("-", "−")
        if value % 1 == 0
        else figure(value, signed)
    )


def percent(share: float, signed: bool = False) -> str:
    if 0 < share < 0.05 and not signed:
        return "<0.1%"
    # Sums of JMH's shares often lie halfway, where their last bit would decide. That differs between Pythons.
    return f"{round(share, 9):{'+' if signed else ''}.1f}%".replace("-", "−")


def titled(benchmark: str | None, params: Mapping[str, str], otherwise: str = "") -> str:
    """A benchmark with its parameters."""
    values = ", ".join(f"{name}={value}" for name, value in params.items())
    return (benchmark or otherwise) + (f" ({values})" if values else "")


def counted(count: float, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("ss") else "s"
    return f"{count:{',.0f' if count % 1 == 0 else '.3g'}} {noun}{ending}"


def listed(words: Sequence[str], most: int = 4, joint: str = "and") -> str:
    """a, b and c; past `most`, the number of the others."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f" {joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def commonest(values: Iterable[T]) -> T:
    return Counter(values).most_common(1)[0][0]


def totals(amounts: Iterable[tuple[T, float]]) -> defaultdict[T, float]:
    """The sum for each key, in the order in which they first come. Any other key has 0."""
    sums: defaultdict[T, float] = defaultdict(float)
    for key, amount in amounts:
        sums[key] += amount
    return sums


def largest_first(amounts: Mapping[T, float]) -> dict[T, float]:
    return dict(sorted(amounts.items(), key=lambda item: -item[1]))


def sentences(*texts: str | None) -> str:
    """Those that are there, as one text."""
    return " ".join(filter(None, texts))
