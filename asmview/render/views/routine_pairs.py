"""The table of both sides' routines, with their states, shares and costs."""

from collections.abc import Iterator

from asmview.answers.comparison import Comparison
from asmview.code.names import is_jmh_stub, method_part
from asmview.compare.routines import RoutinePair, Standing
from asmview.compare.sides import Side
from asmview.profile.breakdown import background_shares
from asmview.profile.costs import NOTABLE_BACKGROUND
from asmview.profile.results import WAITING
from asmview.render.document import Block, Cell, Column, Table
from asmview.render.views.common import NOISE, aside, bar_cell, cost_cell, delta_cell, error_cell, share_cell


def routines_table(comparison: Comparison) -> Iterator[Block]:
    unit, shown = comparison.unit, comparison.notable
    rows = [
        [
            routine_cell(each),
            *_standing(each.a, unit, "no samples" if each.name == WAITING else ""),
            *_standing(each.b, unit, "no samples" if each.name == WAITING else ""),
            delta_cell(each.delta, each.within_noise, unit),
        ]
        for each in shown
    ]
    blank = [Cell("")] * 4
    for name, (a, b) in comparison.remainders.items():
        costs = [*blank, cost_cell(a, unit), *blank, cost_cell(b, unit), cost_cell(b - a, unit, True)]
        rows.append([Cell(name, "dim"), *costs])
    background = comparison.sides.map(lambda side: background_shares(side.routines.values()))
    for kind in background.a | background.b:
        if max(side.get(kind, 0) for side in background) >= NOTABLE_BACKGROUND:
            cells = [
                cell
                for side in background
                for cell in _standing(Standing(state="called", share=side.get(kind)), unit, "background")
            ]
            rows.append([Cell(kind, "dim"), *cells, Cell("")])
    columns = [Column("Routine", "name")]
    for side in Side:
        columns += [
            Column(side.upper(), side=side, meaning="state"),
            Column("", "number", side=side, meaning="share"),
            Column("", "text", optional=True),
            Column(kind="bar", optional=True),
            Column(f"{unit}/op", "number", optional=True, side=side),
        ]
    columns.append(Column(f"Δ {unit}/op", "number"))
    yield Table(columns, rows, row_keys=[[("row", each.name)] for each in shown])
    noisy = any(each.within_noise and each.delta for each in shown)
    yield from aside([NOISE if noisy else "", *comparison.notes])


def routine_cell(routine: RoutinePair) -> Cell:
    name, other = routine.name, routine.counterpart
    if other and is_jmh_stub(name):
        name = "JMH's stubs"
    elif other:
        name += (
            f" vs {method_part(other) if name.rpartition('::')[0] == other.rpartition('::')[0] else other}"
        )
    return Cell(name, selects=[("own", each) for each in (routine.name, other) if each])


def _standing(standing: Standing, unit: str, word: str = "") -> list[Cell]:
    state = Cell(
        (word if standing.share or standing.cost else "") if word else standing.state,
        "dim" if word or standing.state == "unseen" else "",
    )
    return [
        state,
        share_cell(standing.share),
        error_cell(standing.error),
        bar_cell(standing.share),
        cost_cell(standing.cost, unit),
    ]
