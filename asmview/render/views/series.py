"""The document of `diff` for three runs or more: one table of scores, the findings, then the routines."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from asmview.answers.comparison import Comparison
from asmview.answers.series import Series, SeriesRow
from asmview.compare.labels import Run
from asmview.compare.routines import Standing
from asmview.profile.costs import time_of
from asmview.profile.passes import compiler_of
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
    share_cell,
    shared_class,
    suite_title,
    unread_blocks,
    warning,
)
from asmview.render.views.counters import count_cell
from asmview.render.views.diff import counter_pair_section, pair_section
from asmview.render.views.series_scores import run_columns, run_titles, score_blocks, series_verdict
from asmview.units import listed, sentences, time_unit

_MOST_CHARTS = 12  # on a page; more would bury the findings


def series_document(series: Series, options: ViewOptions) -> Document:
    rows = series.rows
    options = options.in_syntax_of(
        [*series.baseline, *(x for row in rows for x in row.measurements.values())]
    )
    holder = shared_class(row.first.trial.benchmark for row in rows)
    title = rows[0].first.title if len(rows) == 1 else suite_title(len(rows), holder) if rows else "Counters"
    is_one = len(rows) == 1
    blocks = [_runs_table(series), *score_blocks(series, holder), *_counts(series)]
    if options.page:
        blocks += [
            _chart(series, row)
            for row in rows[:_MOST_CHARTS]
            if any(x.time for x in row.measurements.values())
        ]
    if is_one:
        blocks += [*_findings(series, rows[0], options), _routines_table(series, rows[0])]
    sections = [Section(title, series_verdict(series), blocks=blocks)]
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


def _anchor(position: int, comparison: Comparison) -> str:
    return f"run{position}-{comparison.row}"


def _runs_table(series: Series) -> Table:
    def cells(run: Run) -> list[Cell]:
        own = [row.measurements[run.position] for row in series.rows if run.position in row.measurements]
        facts = [jvm_of(own[0].trial), compiler_of(*(each.clearest for each in own))] if own else ["", ""]
        title = run_titles(series)[run.position]
        return [
            Cell(title, "strong"),
            *map(Cell, ["" if title == run.label else run.label, run.source, *facts]),
        ]

    columns = [Column(), Column(), Column(kind="name"), Column(optional=True), Column(optional=True)]
    return Table(columns, list(map(cells, series.runs)))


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
        yield Table(run_columns(series, "Counter"), lines, repeated=1)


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
        yield Table(run_columns(series, "Routine"), lines, repeated=1)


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
