"""The table of both sides' routines, with their states, shares and costs."""

from collections.abc import Iterator

from asmview.compare.results import SIDES, Comparison, RoutinePair, Standing
from asmview.render.document import (
    Block,
    Cell,
    Column,
    Paragraph,
    Table,
)
from asmview.render.views.common import (
    bar_cell,
    cost_cell,
    error_cell,
    name_cell,
    share_cell,
)
from asmview.render.views.profile import background_shares
from asmview.units import listed, time_unit

_ROUTINES = 10
_WORTH_A_ROW = 1.0  # percent of the samples


def unit_of(comparison: Comparison) -> str:
    return time_unit(max(side.first.time or 0 for side in comparison.sides))


def shown_routines(comparison: Comparison) -> list[RoutinePair]:
    named = {finding.routine for finding in comparison.findings}
    own = [each for each in comparison.routines if not each.background]
    notable = [
        each
        for each in own
        if max(each.a.share or 0, each.b.share or 0) >= _WORTH_A_ROW or each.name in named
    ]
    return [each for place, each in enumerate(notable) if place < _ROUTINES or each.name in named] or own[
        :_ROUTINES
    ]


def routines_table(comparison: Comparison, shown: list[RoutinePair]) -> Iterator[Block]:
    unit = unit_of(comparison)
    priced = all(side.price for side in comparison.sides)
    rows = [
        [name_cell(each.name), *_standing(each.a, unit), *_standing(each.b, unit), _delta(each, unit)]
        for each in shown
    ]
    blank = [Cell("")] * 4
    if priced:
        rest = [
            (side.first.time or 0) - sum(getattr(each, name).cost or 0 for each in shown)
            for name, side in zip(SIDES, comparison.sides, strict=True)
        ]
        rows.append(
            [
                Cell("rest", "dim"),
                *blank,
                cost_cell(rest[0], unit),
                *blank,
                cost_cell(rest[1], unit),
                cost_cell(rest[1] - rest[0], unit, True),
            ]
        )
    background = [background_shares(list(side.routines.values())) for side in comparison.sides]
    for kind in background[0] | background[1]:
        if max(side.get(kind, 0) for side in background) >= 3 * _WORTH_A_ROW:
            cells = [
                cell
                for side in background
                for cell in _standing(Standing(state="called", share=side.get(kind)), unit, "background")
            ]
            rows.append([Cell(kind, "dim"), *cells, Cell("")])
    per_side = [
        Column("", "number"),
        Column("", "text", optional=True),
        Column(kind="bar", optional=True),
        Column(f"{unit}/op", "number", optional=True),
    ]
    columns = [
        Column("Routine", "name"),
        Column("A"),
        *per_side,
        Column("B"),
        *per_side,
        Column(f"Δ {unit}/op", "number"),
    ]
    yield Table(columns, rows, row_keys=[[("row", each.name)] for each in shown])
    if asides := " ".join(_asides(comparison, shown)):
        yield Paragraph(asides, tone="dim")


def _asides(comparison: Comparison, shown: list[RoutinePair]) -> Iterator[str]:
    if any(each.within_noise and each.delta for each in shown):
        yield "A difference in parentheses is inside the sampling error."
    if side := comparison.undivided:
        yield (
            f"In {side.upper()}, a method without sampled instructions includes what is inlined into it, "
            "so Java rows do not compare one by one."
        )
    named = [each for each in shown if not each.name.startswith(("<", "["))]
    alone = {
        "A": [each.name for each in named if (each.a.state, each.b.state) == ("called", "unseen")],
        "B": [each.name for each in named if (each.a.state, each.b.state) == ("unseen", "called")],
    }
    if any(alone.values()) and all(side.first.parts for side in comparison.sides):
        yield from (f"Only seen in {letter}: {listed(names)}." for letter, names in alone.items() if names)
        yield "Unseen code may be inlined without a trace, removed, or too cold to print."


def _standing(standing: Standing, unit: str, word: str = "") -> list[Cell]:
    state = Cell(
        (word if standing.share else "") if word else standing.state,
        "dim" if word or standing.state == "unseen" else "",
    )
    return [
        state,
        share_cell(standing.share),
        error_cell(standing.error),
        bar_cell(standing.share),
        cost_cell(standing.cost, unit),
    ]


def _delta(routine: RoutinePair, unit: str) -> Cell:
    cell = cost_cell(routine.delta, unit, signed=True)
    if not routine.delta:
        return cell
    return (
        cell._replace(text=f"({cell.text})", tone="dim")
        if routine.within_noise
        else cell._replace(tone="good" if routine.delta < 0 else "bad")
    )
