"""Secondary results: a profiler's figures, the percentiles of sample mode, and the members of a group."""

from collections.abc import Iterator, Mapping

from asmview.compare.scores import Scores
from asmview.model.log import ALLOCATED, Score, Trial
from asmview.render.document import Block, Cell, Column, Table
from asmview.render.views.common import with_error
from asmview.units import percent

# In an overview, these get a column.
HEADLINES = {ALLOCATED: "Allocates", "p0.99": "p0.99"}


def secondary_table(trial: Trial) -> Iterator[Block]:
    rows = [[Cell(name), secondary_cell(x)] for name, x in trial.secondary.items() if _is_own(trial, name)]
    if rows:
        yield Table([Column("Secondary result"), Column("Score", "number")], rows)


def secondary_pairs_table(a: Trial, b: Trial, pairs: Mapping[str, Scores]) -> Iterator[Block]:
    rows = [
        [Cell(name), secondary_cell(each.a), secondary_cell(each.b), change_cell(each)]
        for name, each in pairs.items()
        if _is_own(a, name) and _is_own(b, name)
    ]
    columns = [Column("Secondary result"), *(Column(title, "number") for title in ("A", "B", "Change"))]
    if rows:
        yield Table(columns, rows)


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
    return Cell(percent(100 * (b / a - 1), signed=True) if a else "from 0", value=b / a if a else None)


def _is_own(trial: Trial, name: str) -> bool:
    """The events of perfnorm have a table of their own."""
    return not any(name in block.events for block in trial.counters if block.origin == "perfnorm")
