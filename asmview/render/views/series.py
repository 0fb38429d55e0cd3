"""The document of `diff` for three runs or more: one table of scores, the findings, then the routines."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from asmview.answers.comparison import Comparison
from asmview.answers.series import Series, SeriesRow, complete_rows, mean_speedups
from asmview.compare.labels import Run
from asmview.compare.routines import Standing
from asmview.compare.scores import FACTOR_FROM, Scores, what_would_tell
from asmview.profile.costs import time_of
from asmview.profile.measurement import Measurement
from asmview.profile.passes import compiler_of
from asmview.profile.statistics import CONFIDENCE
from asmview.render.document import (
    Block,
    Cell,
    Column,
    Document,
    Elastic,
    Heading,
    Paragraph,
    Rank,
    ScoreChart,
    Section,
    Table,
)
from asmview.render.screen import detail, growing
from asmview.render.views.claims import claims_of, forms_of
from asmview.render.views.common import (
    MOST_NAMES,
    ViewOptions,
    aside,
    cost_cell,
    jvm_of,
    name_cell,
    params_cell,
    share_cell,
    shared_class,
    suite_title,
    unread_blocks,
    varying_params,
    warning,
)
from asmview.render.views.counters import count_cell
from asmview.render.views.diff import counter_pair_section, pair_section
from asmview.units import NANOSECONDS, counted, figure, listed, sentences, time_unit

_LONGEST_TITLE = 12  # characters; with longer labels, five columns do not fit, so they are numbered
_MARKS = {
    "(": "What stands in parentheses is not established.",
    "?": "? means that a score has no error.",
    "–": "– marks a benchmark that a run lacks.",
}
_MOST_CHARTS = 12  # on a page; more would bury the findings


def series_document(series: Series, options: ViewOptions) -> Document:
    rows = series.rows
    options = options.in_syntax_of(
        [*series.baseline, *(x for row in rows for x in row.measurements.values())]
    )
    holder = shared_class(row.first.trial.benchmark for row in rows)
    title = rows[0].first.title if len(rows) == 1 else suite_title(len(rows), holder) if rows else "Counters"
    is_one = len(rows) == 1
    blocks = [_runs_table(series), *_scores(series, holder), *_counts(series)]
    if options.page:
        blocks += [
            _chart(series, row)
            for row in rows[:_MOST_CHARTS]
            if any(x.time for x in row.measurements.values())
        ]
    if is_one:
        blocks += [*_findings(series, rows[0], options), _routines_table(series, rows[0])]
    sections = [Section(title, _verdict(series), blocks=blocks)]
    if not is_one:
        sections += _row_sections(series, options)
    sections[0].blocks += _problems(series)
    for diff in series.diffs:
        pairs = diff.comparisons if options.asm or options.page or options.by else ()
        own_sections = [
            pair_section(
                x, _anchor(diff.runs.b.position, x), options.of_runs(run.position for run in diff.runs)
            )
            for x in pairs
        ]
        for section in [
            *own_sections,
            *map(counter_pair_section, diff.counters if not own_sections else diff.counters_alone),
        ]:
            section.title = f"{section.title}, with {diff.runs.b.label} as B"
            sections.append(section)
    names = {name for row in rows for each in row.measurements.values() for name in each.routines}
    return Document(title, sections, names | {row.first.trial.benchmark or "" for row in rows})


def _row_sections(series: Series, options: ViewOptions) -> Iterator[Section]:
    for place, row in enumerate(series.rows):
        blocks: list[Block] = []
        blocks += _findings(series, row, options, terse=True)
        if options.selected or options.page:
            blocks.append(_routines_table(series, row))
        if blocks:
            yield Section(row.first.title, anchor=f"row{place}", blocks=blocks)


def _verdict(series: Series) -> str:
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


def _anchor(position: int, comparison: Comparison) -> str:
    return f"run{position}-{comparison.row}"


def _titles(series: Series) -> dict[int, str]:
    fit = all(len(run.label) <= _LONGEST_TITLE for run in series.runs)
    return {run.position: run.label if fit else f"#{run.position}" for run in series.runs}


def _columns(series: Series, first: str) -> list[Column]:
    return [Column(first, "name"), *(Column(title, "number") for title in _titles(series).values())]


def _runs_table(series: Series) -> Table:
    def cells(run: Run) -> list[Cell]:
        own = [row.measurements[run.position] for row in series.rows if run.position in row.measurements]
        facts = [jvm_of(own[0].trial), compiler_of(*(each.clearest for each in own))] if own else ["", ""]
        title = _titles(series)[run.position]
        return [
            Cell(title, "strong"),
            *map(Cell, ["" if title == run.label else run.label, run.source, *facts]),
        ]

    columns = [Column(), Column(), Column(kind="name"), Column(optional=True), Column(optional=True)]
    return Table(columns, list(map(cells, series.runs)))


def _scores(series: Series, holder: str) -> Iterator[Block]:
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
    yield Table(_columns(series, "Benchmark"), lines, repeated=1)
    texts = {cell.text[:1] for line in lines for cell in line[1:]}
    legend = [meaning for mark, meaning in _MARKS.items() if mark in texts]
    if 0 < complete < len(series.rows):
        legend.append(f"The geometric mean is over the {counted(complete, 'benchmark')} that all runs have.")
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
            f"against {_titles(series)[ranking.reference]}", ratios(ranking.against, ranking.reference, word)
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


def _chart(series: Series, row: SeriesRow) -> ScoreChart:
    runs = sorted(
        (run for run in series.runs if run.position in row.measurements), key=lambda run: run != series.base
    )
    times = ((run.label, time_of(row.measurements[run.position].trial)) for run in runs)
    return ScoreChart([(label, *time) for label, time in times if time], row.first.title)


def _counts(series: Series) -> Iterator[Block]:
    pairs = ((diff.runs, each.sides) for diff in series.diffs for each in diff.counters_alone[:1])
    blocks = {
        run.position: side.block for runs, sides in pairs for run, side in zip(runs, sides, strict=True)
    }
    counts = {at: block.events | block.clocks for at, block in blocks.items()}
    names = dict.fromkeys(name for own in counts.values() for name, x in own.items() if x.value is not None)
    lines = [
        [Cell(name), *(count_cell(counts.get(x.position, {}).get(name)) for x in series.runs)]
        for name in names
    ]
    if lines:
        yield Table(_columns(series, "Counter"), lines, repeated=1)


def _routines_table(series: Series, row: SeriesRow) -> Block:
    return growing("routines", partial(_routines, series, row), _routines(series, row))


def _routines(series: Series, row: SeriesRow, most: int | None = None) -> Iterator[Block]:
    unit = time_unit(max(each.time or 0 for each in row.measurements.values()))
    table = row.routines(series.base.position, most)

    lines = []
    for name, own in table.items():
        profiled = (run.position for run in series.runs)
        standings = [own.get(at, Standing()) if _has_routines(row, at) else None for at in profiled]
        lines.append(
            [
                name_cell(name),
                *(Cell(x.state if x else "", "dim" if x == Standing() else "") for x in standings),
            ]
        )
        lines.append([Cell(f"{unit}/op", "dim", indent=1), *(_amount(each, unit) for each in standings)])
    if lines:
        yield Table(_columns(series, "Routine"), lines, repeated=1)


def _has_routines(row: SeriesRow, position: int) -> bool:
    return position in row.measurements and bool(row.measurements[position].routines)


def _amount(standing: Standing | None, unit: str) -> Cell:
    if standing and standing.cost is None:
        return share_cell(standing.share)
    return cost_cell(standing.cost if standing else None, unit)


def _findings(series: Series, row: SeriesRow, options: ViewOptions, terse: bool = False) -> Iterator[Block]:
    labels = {run.position: run.label for run in series.runs}
    for number, group in enumerate(row.shared_findings, 1):
        first, *others = group
        names = listed([labels[at] for at in group], MOST_NAMES, "or")
        heading, comparison = (
            Heading(f"With {series.base.label} as A, and {names} as B"),
            row.comparisons[first],
        )
        (claim,) = claims_of([group[first]], comparison.sides, options.syntax, number)
        claim = replace(claim, anchor=_anchor(first, comparison))
        parts = [f"{x.part:.0f}% of the gap for {labels[at]}" for at in others if (x := group[at]).part]
        more = f"It is {listed(parts, MOST_NAMES)}." if parts else ""
        remark = list(aside([f"The figures and lines are those of {labels[first]}.", more] if others else []))
        forms: list[tuple[Rank, list[Block]]] = [
            (
                rank,
                [replace(x, summary=f"{heading.text}: {x.summary}")] if x.summary else [heading, x, *remark],
            )
            for rank, x in forms_of(claim)
        ]
        yield Elastic("findings in full", forms[-1][1], forms)
    open_ends: dict[str, list[str]] = {}
    for at, each in row.comparisons.items():
        if each.score.significant and each.explanation and not terse:
            open_ends.setdefault(sentences(each.location, each.explanation), []).append(labels[at])
    for text, own in open_ends.items():
        yield detail("what is left open", [Paragraph(text, listed(own, MOST_NAMES))], Rank.ROWS)


def _problems(series: Series) -> Iterator[Block]:
    labels = {run.position: run.label for run in series.runs}
    warnings: dict[str, dict[str, None]] = {}
    codes: dict[str, dict[str, None]] = {}
    for row in series.rows:
        for at, comparison in row.comparisons.items():
            for text in comparison.warnings:
                warnings.setdefault(text, {})[labels[at]] = None
        for at, each in row.measurements.items():
            for problem in (problem for problem in each.problems if problem.code != "fragment"):
                codes.setdefault(problem.code, {})[labels[at]] = None
    for text, own in warnings.items():
        yield warning(text, f"not comparable, with {listed(list(own), MOST_NAMES, 'or')} as B")
    if codes:
        found = "; ".join(f"{code} in {listed(list(own), MOST_NAMES)}" for code, own in codes.items())
        yield Paragraph(f"{found}. asmview show explains those of a run.", "problems", "warning")
    yield from unread_blocks(each for row in series.rows for each in row.measurements.values())
