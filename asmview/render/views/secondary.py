"""Secondary results: a profiler's figures, the percentiles of sample mode, and the members of a group."""

from collections.abc import Callable, Mapping

from asmview.compare.scores import Scores
from asmview.model.log import ALLOCATED, Score, Trial
from asmview.render.document import Block, Cell, Column, Elastic, Paragraph, Rank, Table
from asmview.render.views.common import with_error
from asmview.units import figure, percent

# In an overview, these get a column.
HEADLINES = {ALLOCATED: "Allocates", "p0.99": "p0.99"}

_AS_A_FACTOR = 10  # times. Nobody reads a percentage of four digits.


def secondary_table(trial: Trial, is_alone: bool) -> Elastic:
    rows = [[Cell(name), secondary_cell(x)] for name, x in trial.secondary.items() if _is_own(trial, name)]
    table = Table([Column("Secondary result"), Column("Score", "number")], rows)
    return _elastic(table, is_alone, lambda row: row[1].text)


def secondary_pairs_table(a: Trial, b: Trial, pairs: Mapping[str, Scores], is_alone: bool) -> Elastic:
    rows = [
        [Cell(name), secondary_cell(each.a), secondary_cell(each.b), change_cell(each)]
        for name, each in pairs.items()
        if _is_own(a, name) and _is_own(b, name)
        if any(score and score.value and not score.approximate for score in (each.a, each.b))
    ]
    columns = [Column("Secondary result"), *(Column(title, "number") for title in ("A", "B", "Change"))]

    def words(row: list[Cell]) -> str:
        _, first, second, change = (cell.text for cell in row)
        return f"{first or 'unknown'} in A, {second or 'unknown'} in B" + (f" ({change})" if change else "")

    return _elastic(Table(columns, rows), is_alone, words)


def _elastic(table: Table, is_alone: bool, words: Callable[[list[Cell]], str]) -> Elastic:
    """Beside a profile, a screen has a line for each headline in place of the table."""
    rows = table.rows
    lines: list[Block] = [
        Paragraph(words(x), HEADLINES[x[0].text].lower()) for x in rows if x[0].text in HEADLINES
    ]
    forms = [(Rank.GIST, lines)]
    if is_alone and rows:
        forms.append((Rank.ROWS, [table]))
    return Elastic("secondary results", [table] if rows else [], forms)


def secondary_cell(score: Score | None) -> Cell:
    if not score:
        return Cell("")
    # JMH's own few bytes, divided by millions of operations, are an error that tells nothing.
    error = score.error if score.error and score.error >= score.value / 1e4 else None
    figures = f"≈ {score.value:g}" if score.approximate else with_error(score.value, error)
    return Cell(f"{figures} {score.unit.replace('us', 'µs')}", value=score.value)


def change_cell(scores: Scores | None) -> Cell:
    if not scores or not scores.a or not scores.b or scores.a.unit != scores.b.unit:
        return Cell("")
    a, b = (0 if each.approximate else each.value for each in (scores.a, scores.b))
    if a == b or scores.significant is False:
        return Cell("same" if a == b else "inconclusive", "dim")
    if not a:
        return Cell("from 0")
    is_far = b / a >= _AS_A_FACTOR
    return Cell(
        f"{figure(b / a)}× as much" if is_far else percent(100 * (b / a - 1), signed=True), value=b / a
    )


def _is_own(trial: Trial, name: str) -> bool:
    """The events of perfnorm have a table of their own."""
    return not any(name in block.events for block in trial.counters if block.origin == "perfnorm")
