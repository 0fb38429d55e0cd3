"""The geometry of a page's pictures. Positions are in percent of the plot, and the templates draw them."""

import math
from itertools import accumulate

from msgspec import Struct

from asmview.render.document import Cell, ScoreChart, SweepChart, Waterfall
from asmview.render.names import cut_apart
from asmview.units import duration, time_unit

# Past this ratio between its largest and smallest time, a sweep gets a logarithmic axis.
_LOGARITHMIC_RATIO = 20
_MOST_LABELS = 16  # lines of text that fit an axis on a phone, when they stand upright
_LABEL_LINES = 2  # one for each parameter
_LONGEST_LABEL = 24  # characters; upright, a longer one would be taller than its plot


class Bar(Struct, frozen=True):
    label: Cell
    text: str
    start: float
    width: float
    style: str
    whisker: tuple[float, float] | None = None


class Point(Struct, frozen=True):
    x: float
    y: float
    text: str


class Plot(Struct, frozen=True):
    series: dict[str, list[Point]]
    columns: list[list[str]]
    characters: int  # that those labels need across the plot
    levels: list[tuple[float, str]]
    logarithmic: bool


def score_bars(chart: ScoreChart) -> list[Bar]:
    longest = max(time for _, time, _, _ in chart.bars)
    top = max(longest, *(min(high, 2 * longest) for *_, high in chart.bars if high), 0)
    unit = time_unit(longest)
    return [
        Bar(
            Cell(label),
            f"{duration(time, unit)}/op",
            0,
            100 * time / top,
            "b" if place else "a",
            (100 * max(low, 0) / top, 100 * min(high / top, 1)) if low is not None and high else None,
        )
        for place, (label, time, low, high) in enumerate(chart.bars)
    ]


def waterfall_bars(chart: Waterfall) -> list[Bar]:
    levels = list(accumulate((delta for _, delta in chart.steps), initial=chart.start))
    top, unit = max(*levels, chart.end), time_unit(max(chart.start, chart.end))
    steps = [
        Bar(
            routine,
            duration(delta, unit, signed=True),
            100 * max(0, min(level, level + delta)) / top,
            100 * abs(delta) / top,
            "less" if delta < 0 else "more",
        )
        for (routine, delta), level in zip(chart.steps, levels, strict=False)
    ]
    first, last = (
        Bar(Cell(label), duration(time, unit), 0, 100 * time / top, label.lower())
        for label, time in (("A", chart.start), ("B", chart.end))
    )
    return [first, *steps, last]


def _column_labels(labels: list[str]) -> tuple[list[list[str]], int]:
    """The lines of each column's label, and the characters that they need side by side."""
    every = math.ceil(len(labels) / _MOST_LABELS)
    words = [label.split()[:_LABEL_LINES] for label in labels]
    if len(labels) > _MOST_LABELS / _LABEL_LINES:
        words = [[label] for label in labels]
    cut = cut_apart([word for own in words for word in own], _LONGEST_LABEL)
    columns = [[] if place % every else [cut[word] for word in own] for place, own in enumerate(words)]
    return columns, len(labels) * (max(map(len, cut.values()), default=0) + 1)


def plot(chart: SweepChart) -> Plot | None:
    times = [time for series in chart.series.values() for time in series if time]
    if not times:
        return None
    top, logarithmic = max(times), max(times) > _LOGARITHMIC_RATIO * min(times)
    bottom = max(min(times), top / 1e6)

    def height(time: float) -> float:
        return (
            max(0, 100 * math.log(time / bottom) / math.log(top / bottom))
            if logarithmic
            else 100 * time / top
        )

    places = [100 * (index + 0.5) / len(chart.labels) for index in range(len(chart.labels))]
    marks = (bottom, math.sqrt(bottom * top), top) if logarithmic else (0, top / 2, top)
    return Plot(
        {
            name: [
                Point(x, 100 - height(time), f"{name}, {label}: {duration(time)}/op")
                for x, label, time in zip(places, chart.labels, series, strict=True)
                if time
            ]
            for name, series in chart.series.items()
        },
        *_column_labels(chart.labels),
        [(100 - height(mark), duration(mark) if mark else "0") for mark in marks],
        logarithmic,
    )
