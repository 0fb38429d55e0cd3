"""The tables of diff --by."""

from collections.abc import Iterator

from msgspec.structs import replace

from asmview.compare.breakdown import Part, breakdown, remainder
from asmview.compare.pair import Pair
from asmview.compare.sides import Both, Side
from asmview.profile.breakdown import By
from asmview.render.document import Block, Cell, Column, Paragraph, Table
from asmview.render.views.common import (
    MOST_SOURCE_LINES,
    NO_SOURCE,
    NOISE,
    WORTH_A_ROW,
    ViewOptions,
    aside,
    cost_cell,
    delta_cell,
    line_cell,
    share_cell,
)
from asmview.units import listed

_NESTED = "A method includes those that are inlined into it, which are indented below it."
_WHOLE = "A routine that one side does not list is a row of its own, on both sides."


def breakdown_table(pair: Pair, by: By, options: ViewOptions) -> Iterator[Block]:
    unit, parts = pair.unit, breakdown(pair.sides, by)
    if not parts:
        own = {"method": "methods", "line": "lines", "category": "categories"}[by]
        lacking = [side.letter for side, each in pair.sides.items() if not getattr(each.clearest, own)]
        cause = (
            "no profile"
            if by == "method"
            else "no listing with the samples of single instructions and their lines"
        )
        yield Paragraph(
            f"There is nothing to compare by {by}: there is {cause} in {listed(lacking) or 'a side'}.",
            tone="dim",
        )
        return
    shown = [x for x in parts if max(x.a.share or 0, x.b.share or 0) >= WORTH_A_ROW]
    shown = shown[:MOST_SOURCE_LINES] if by == "line" else shown
    routines = {x.name for x in pair.routines}
    whole = [] if by == "method" else [x.name for x in parts if x.name in routines and not x.line]
    rows = [
        [_name(x, whole), *_amounts(x, unit), Cell(_source(x, options) if by == "line" else "")]
        for x in shown
    ]
    rest = remainder(pair.sides, shown)
    if rest.delta is not None:
        rows.append(
            [Cell(rest.name, "dim"), *(replace(x, tone="dim") for x in _amounts(rest, unit)), Cell("")]
        )
    columns = [Column(by.capitalize(), "name")]
    for side in Side:
        columns += [
            Column(side.upper(), "number", side=side, meaning="share"),
            Column(f"{unit}/op", "number", side=side),
        ]
    yield Table(
        [*columns, Column(f"Δ {unit}/op", "number"), Column("Source", "code")], rows, caption=f"By {by}"
    )
    noisy = any(x.within_noise and x.delta for x in shown)
    has_whole = any(x.name in whole and not x.line for x in shown)
    rows_mean = _NESTED if by == "method" else _WHOLE if has_whole else ""
    yield from aside([rows_mean, NOISE if noisy else ""])
    if by == "line" and options.sources and not any(row[-1].text for row in rows):
        yield Paragraph(NO_SOURCE, "note", "dim")


def _name(part: Part, whole: list[str]) -> Cell:
    """The routines of `whole` have a row each, and their samples are in no other."""
    if part.line:
        return replace(line_cell(part.name, part.line), excludes=[("method", name) for name in whole])
    return Cell(part.name, selects=[("method", part.name)], indent=part.depth)


def _amounts(part: Part, unit: str) -> list[Cell]:
    sides = (cell for x in (part.a, part.b) for cell in (share_cell(x.share), cost_cell(x.cost, unit)))
    return [*sides, delta_cell(part.delta, part.within_noise, unit)]


def _source(part: Part, options: ViewOptions) -> str:
    """An edit between the runs can put other text on a line."""
    texts = {
        side.letter: source(part.name, part.line) or ""
        for side, amount in Both(part.a, part.b).items()
        if amount.share and (source := options.source_on(side))
    }
    if len(set(texts.values())) > 1:
        return "  ".join(f"{side}: {text}" for side, text in texts.items())
    return next(iter(texts.values()), "")
