"""The table of both sides' routines, with their states, shares and costs."""

from collections.abc import Iterator

from asmview.answers.comparison import Comparison
from asmview.code.names import is_jmh_stub, method_part
from asmview.compare.routines import RoutinePair, Standing, class_pairs
from asmview.compare.sides import Side
from asmview.profile.breakdown import background_shares
from asmview.profile.results import WAITING
from asmview.profile.statistics import Amount
from asmview.render.document import Block, Cell, Column, Table
from asmview.render.views.common import (
    NOISE,
    SMALLEST_SHOWN,
    aside,
    bar_cell,
    cost_cell,
    delta_cell,
    error_cell,
    share_cell,
)
from asmview.units import counted


def routines_table(
    comparison: Comparison, most: int | None = None, by_classes: bool = False
) -> Iterator[Block]:
    unit, routines = comparison.unit, comparison.routines
    if by_classes:
        routines = class_pairs(routines, *comparison.sides, apart={x.routine for x in comparison.leading})
    shown = comparison.notable_among(routines, most or len(routines))

    def word(routine: RoutinePair, side: Side) -> str:
        own = comparison.sides.of(side).routines
        seen = sum(1 for name in routine.members if name in own and own[name].share)
        return counted(seen, "method") if seen else "no samples" if routine.name == WAITING else ""

    rows = [
        [
            routine_cell(each),
            *_standing(each.a, unit, word(each, Side.A)),
            *_standing(each.b, unit, word(each, Side.B)),
            delta_cell(each.delta, each.within_noise, unit),
        ]
        for each in shown
    ]
    for name, (a, b) in comparison.remainders(shown).items():
        if max(a.share or 0, b.share or 0) >= SMALLEST_SHOWN:
            delta = None if a.cost is None or b.cost is None else b.cost - a.cost
            rows.append([Cell(name, "dim"), *_left(a, unit), *_left(b, unit), cost_cell(delta, unit, True)])
    background = comparison.sides.map(lambda side: background_shares(side.routines.values()))
    for kind in background.a | background.b:
        standings = (Standing(state="called", share=side.get(kind)) for side in background)
        cells = [cell for each in standings for cell in _standing(each, unit, "background")]
        rows.append([Cell(kind, "dim"), *cells, Cell("")])
    columns = [Column("Class or routine" if by_classes else "Routine", "name")]
    for side in Side:
        columns += [
            Column(side.upper(), side=side, meaning="state"),
            Column("", "number", side=side, meaning="share"),
            Column("", "text", optional=True),
            Column(kind="bar", optional=True),
            Column(f"{unit}/op", "number", optional=True, side=side),
        ]
    columns.append(Column(f"Δ {unit}/op", "number"))
    yield Table(columns, rows, row_keys=[[("row", name) for name in x.members or [x.name]] for x in shown])
    noisy = any(each.within_noise and each.delta for each in shown)
    yield from aside([NOISE if noisy else "", *comparison.undivided])


def routine_cell(routine: RoutinePair) -> Cell:
    name, other = routine.name, routine.counterpart
    if other and is_jmh_stub(name):
        name = "JMH's stubs"
    elif other:
        name += (
            f" vs {method_part(other) if name.rpartition('::')[0] == other.rpartition('::')[0] else other}"
        )
    return Cell(name, selects=[("own", each) for each in routine.members or (routine.name, other) if each])


def _left(amount: Amount, unit: str) -> list[Cell]:
    if (amount.share or 0) < SMALLEST_SHOWN:
        return [Cell("")] * 5
    return [Cell(""), share_cell(amount.share), Cell(""), Cell(""), cost_cell(amount.cost, unit)]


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
