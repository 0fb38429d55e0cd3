"""The scores of three runs or more: which is fastest, and each against the baseline."""

from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from asmview.answers.series import Series, SeriesRow, complete_rows, mean_speedups
from asmview.compare.scores import FACTOR_FROM, Scores, what_would_tell
from asmview.profile.measurement import Measurement
from asmview.profile.statistics import CONFIDENCE
from asmview.render.document import Block, Cell, Column, Paragraph, Table
from asmview.render.views.common import aside, params_cell, varying_params
from asmview.units import NANOSECONDS, counted, figure, listed, sentences, time_unit

_LONGEST_TITLE = 12  # characters; with longer labels, five columns do not fit, so they are numbered
_MARKS = {
    "(": "What stands in parentheses is not established.",
    "?": "? means that a score has no error.",
    "–": "– marks a benchmark that a run lacks.",
}


def series_verdict(series: Series) -> str:
    labels = {run.position: run.label for run in series.runs}
    rankings = [row.ranking for row in series.rows if row.ranking]
    if not rankings:
        return f"{len(series.runs)} runs against {series.base.label}"
    if len(series.rows) == 1:
        fastest = labels[rankings[0].fastest]
        return (
            f"{fastest} is fastest"
            if rankings[0].is_established
            else f"inconclusive: {fastest} seems fastest"
        )
    wins = Counter(labels[each.fastest] for each in rankings if each.is_established)
    if not wins:
        return "inconclusive: no run is established as fastest"
    tally = [f"{label} in {count}" for label, count in wins.most_common()]
    open_ones = len(series.rows) - wins.total()
    return f"fastest: {', '.join(tally)}" + (f"; not established in {open_ones}" if open_ones else "")


def run_titles(series: Series) -> dict[int, str]:
    fit = all(len(run.label) <= _LONGEST_TITLE for run in series.runs)
    return {run.position: run.label if fit else f"#{run.position}" for run in series.runs}


def run_columns(series: Series, first: str) -> list[Column]:
    return [Column(first, "name"), *(Column(title, "number") for title in run_titles(series).values())]


def score_blocks(series: Series, holder: str) -> Iterator[Block]:
    params = varying_params([row.first.trial for row in series.rows])
    lines: list[list[Cell]] = []
    for place, row in enumerate(series.rows):
        name = (row.first.trial.benchmark or row.first.title).removeprefix(holder)
        name = sentences(name, params_cell(row.first.trial.params, params).text)
        link = f"row{place}" if len(series.rows) > 1 and row.comparisons else None
        lines += _score_lines(series, row, Cell(name, link=link))
    complete, means = len(complete_rows(series.diffs)), mean_speedups(series.diffs)
    if len(series.rows) > 1 and means:
        cells = (
            Cell(_ratio_words(means[x.position]) if x.position in means else "baseline") for x in series.runs
        )
        lines.append([Cell("geomean", "strong"), *cells])
    if not lines:
        return
    yield Table(run_columns(series, "Benchmark"), lines, repeated=1)
    texts = {cell.text[:1] for line in lines for cell in line[1:]}
    legend = [meaning for mark, meaning in _MARKS.items() if mark in texts]
    if len(series.rows) > 1 and means:
        legend.append(
            f"The geomean, of the {counted(complete, 'benchmark')} that all runs have, is not tested."
        )
    yield from aside(legend)
    yield from _doubts(series)


def _score_lines(series: Series, row: SeriesRow, name: Cell) -> Iterator[list[Cell]]:
    """The scores, and below them the ratios with their intervals."""

    def line(label: str, cell: Callable[[int], Cell]) -> list[Cell]:
        return [Cell(label, "dim", indent=1), *(cell(run.position) for run in series.runs)]

    def ratios(scores: dict[int, Scores], own: int, word: str) -> Callable[[int], Cell]:
        return lambda at: (
            Cell(word, "dim") if at == own and at in row.measurements else _ratio(scores.get(at))
        )

    unit, base, ranking = _unit(row), series.base.position, row.ranking
    scores = {at: each.score for at, each in row.comparisons.items()}
    times = [_score(row.measurements.get(run.position), unit) for run in series.runs]
    yield [replace(name, text=", ".join(filter(None, [name.text, unit.replace("us", "µs")]))), *times]
    if any(each.speedup for each in scores.values()):
        yield line("against baseline", ratios(scores, base, "baseline"))
    if any(each.gap for each in scores.values()):
        yield line(f"{CONFIDENCE:.0%} interval", lambda at: _interval(scores.get(at)))
    if ranking and ranking.reference != base:
        word = "fastest" if ranking.reference == ranking.fastest else ""
        word = f"({word})" if word and not ranking.is_established else word
        yield line(
            f"against {run_titles(series)[ranking.reference]}",
            ratios(ranking.against, ranking.reference, word),
        )


def _doubts(series: Series) -> Iterator[Block]:
    """Why nothing is established against the baseline."""
    open_rows = [row for row in series.rows if row.comparisons and not row.has_gap]
    noisy = [row for row in open_rows if row.ranking and series.base.position in row.ranking.noisy]
    scores = [x.score for row in open_rows for x in row.comparisons.values() if x.score.significant is False]
    if noisy:
        where = f" in {listed([row.first.title for row in noisy])}" if series.rows[1:] else ""
        yield Paragraph(
            f"The baseline, {series.base.label}, is too noisy to establish anything{where}. "
            "So the runs are also set against the fastest of the steadier ones."
        )
    elif scores and len(series.rows) == 1:
        yield Paragraph(what_would_tell(scores[0]))


def _unit(row: SeriesRow) -> str:
    """That of the first score. Another run's is converted to it."""
    scores = [each.trial.score for each in row.measurements.values() if each.trial.score]
    times = [each.time for each in row.measurements.values() if each.time]
    is_time = times and not all(
        score.unit == scores[0].unit and score.unit.startswith("ops/") for score in scores
    )
    return f"{time_unit(max(times))}/op" if is_time else scores[0].unit if scores else ""


def _score(measurement: Measurement | None, unit: str) -> Cell:
    score = measurement.trial.score if measurement else None
    if not measurement or not score:
        return Cell("–" if not measurement else "failed" if measurement.trial.failure else "no score", "dim")
    if not measurement.time:
        return Cell(f"≈ {score.value:g}", "dim")
    value = measurement.time / NANOSECONDS[unit[:-3]] if unit.endswith("/op") else score.value
    error = "" if score.error is None else f" ±{100 * score.error / score.value:.0f}%"
    return Cell(figure(value) + error, value=measurement.time)


def _ratio(scores: Scores | None) -> Cell:
    if not scores or not (speedup := scores.speedup):
        return Cell("")
    words = _ratio_words(speedup)
    if scores.significant:
        return Cell(words, "good" if speedup > 1 else "bad", speedup)
    return Cell(f"?{words}" if scores.significant is None else f"({words})", "dim", speedup)


def _interval(scores: Scores | None) -> Cell:
    """That of the ratio above it, in the same direction."""
    if not scores or not scores.low or not scores.high or not scores.speedup:
        return Cell("")
    low, high = (scores.low, scores.high) if scores.speedup >= 1 else (1 / scores.high, 1 / scores.low)
    return Cell(f"{figure(low)}–{figure(high)}×", "dim")


def _ratio_words(speedup: float) -> str:
    """As short as can be, for a column."""
    factor, word = (speedup, "faster") if speedup >= 1 else (1 / speedup, "slower")
    if factor < FACTOR_FROM:
        return f"{100 * abs(1 / speedup - 1):.0f}% {word}"
    decimals = 1 if round(factor, 1) < 10 else 0
    return f"{factor:,.{decimals}f}× {word}"
