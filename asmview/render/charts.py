"""The geometry of a page's pictures. Positions are in percent of the plot, and the templates draw them."""

import math
from itertools import accumulate

from msgspec import Struct

from asmview.render.document import DEEPEST_FRAME, FlameGraph, ScoreChart, SweepChart, Waterfall
from asmview.render.names import cut_apart
from asmview.units import duration, percent, time_unit

_THINNEST_FRAME = 0.05  # percent of the samples; a thinner frame is under a pixel wide
# Past this ratio between its largest and smallest time, a sweep gets a logarithmic axis.
_LOGARITHMIC_RATIO = 20
_MOST_LABELS = 8  # on an axis; more would overlap on a phone
_LABEL_CHARACTERS = 58  # across a plot


class Bar(Struct, frozen=True):
    label: str
    text: str
    start: float
    width: float
    style: str
    whisker: tuple[float, float] | None = None


class Flame(Struct, frozen=True):
    path: tuple[str, ...]  # the methods from the root to it
    own: str
    total: str
    share: float
    start: float
    width: float


class Point(Struct, frozen=True):
    x: float
    y: float
    text: str


class Plot(Struct, frozen=True):
    series: dict[str, list[Point]]
    columns: list[tuple[float, list[str]]]
    levels: list[tuple[float, str]]
    logarithmic: bool


def score_bars(chart: ScoreChart) -> list[Bar]:
    longest = max(time for _, time, _, _ in chart.bars)
    top = max(longest, *(min(high, 2 * longest) for *_, high in chart.bars if high), 0)
    unit = time_unit(longest)
    return [
        Bar(
            label,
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
            name,
            duration(delta, unit, signed=True),
            100 * max(0, min(level, level + delta)) / top,
            100 * abs(delta) / top,
            "less" if delta < 0 else "more",
        )
        for (name, delta), level in zip(chart.steps, levels, strict=False)
    ]
    first, last = (
        Bar(label, duration(time, unit), 0, 100 * time / top, label.lower())
        for label, time in (("A", chart.start), ("B", chart.end))
    )
    return [first, *steps, last]


def flames(graph: FlameGraph) -> list[Flame]:
    """Widths are relative to all the roots."""

    def amount(share: float) -> str:
        return percent(share) + (f", {duration(share * graph.price)}/op" if graph.price and share else "")

    scale = 100 / (sum(method.total for method in graph.methods if not method.depth) or 100)
    starts, path, found = [0.0], [""], []
    for method in graph.methods:
        del starts[method.depth + 1 :]
        start = starts[-1]
        starts[-1:] = [start + method.total, start]
        path[method.depth :] = [method.name]
        if method.total >= _THINNEST_FRAME and method.depth < DEEPEST_FRAME:
            total = method.total
            found.append(
                Flame(tuple(path), amount(method.own), amount(total), total, start * scale, total * scale)
            )
    return found


def _column_labels(places: list[float], labels: list[str]) -> list[tuple[float, list[str]]]:
    """Two parameters to a column, one above the other. Crowded single ones take turns on those two lines."""
    every = math.ceil(len(labels) / _MOST_LABELS)
    words = [label.split()[:2] for label in labels]
    cut = cut_apart([word for own in words for word in own], _LABEL_CHARACTERS * every // len(labels))
    columns = [(place, [cut[word] for word in own]) for place, own in zip(places, words, strict=True)]
    if every > 1 and max(map(len, words)) == 1:
        return columns[::every] + [(place, ["", *own]) for place, own in columns[every // 2 :: every]]
    return columns[::every]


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
        _column_labels(places, chart.labels),
        [(100 - height(mark), duration(mark) if mark else "0") for mark in marks],
        logarithmic,
    )
