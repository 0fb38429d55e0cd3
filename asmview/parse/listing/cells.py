"""Cells to shares. Columns are positional, and a blank cell means no samples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from asmview.parse.listing.lines import patterns
from asmview.parse.numbers import decimal

Cells = tuple[float | None, ...]

# A percent cell is 9 or 10 wide. So the first ends by column 8, and the second at column 16 or later.
_CELL_WIDTH = 9
_BETWEEN_COLUMNS = 12
_NARROWEST_CELL = 8  # characters. Cells that are closer have lost their padding.
# Past the cells a gutter holds only arrows, and can be thousands of characters long.
_CELLS_END_COLUMN = 200
_LONGEST_CELL_CHARS = 20  # No share or count has more digits.


class GutterCell(NamedTuple):
    end: int
    value: float
    percent: bool


def cells_of(gutter: str) -> tuple[GutterCell, ...]:
    return _cells_of(gutter[:_CELLS_END_COLUMN])


@lru_cache(maxsize=1 << 12)
def _cells_of(gutter: str) -> tuple[GutterCell, ...]:
    found = patterns().cell.finditer(gutter.expandtabs())
    return tuple(
        GutterCell(cell.end(), decimal(cell[0]), cell[0].endswith("%"))
        for cell in found
        if len(cell[0]) < _LONGEST_CELL_CHARS
    )


@lru_cache(maxsize=1 << 13)
def _percentages(gutter: str) -> Cells | None:
    """None where a cell is a count."""
    cells = _cells_of(gutter)
    return tuple(cell.value for cell in cells) if all(cell.percent for cell in cells) else None


def first_cell(gutter: str) -> float:
    return next((cell.value for cell in cells_of(gutter)), 0.0)


class Layout:
    """Where the columns of one region or table end, as its fullest lines show."""

    def __init__(
        self, gutters: Iterable[str], indent: int | None, events: int, totals: Sequence[float | None]
    ) -> None:
        """`totals` turn raw and normalised counts into percent."""
        self._totals = totals
        self._ends: tuple[int, ...] = ()
        self.collapsed = False
        if events == 1:
            return
        full = Counter(
            tuple(cell.end for cell in cells) for cells in map(cells_of, gutters) if len(cells) > 1
        )
        if full:
            ends = max(full, key=lambda ends: (len(ends), full[ends]))
            self.collapsed = ends[1] - ends[0] < _NARROWEST_CELL and not any(totals)
            self._ends = () if self.collapsed else ends
        elif events > 1 and indent is not None:
            first = indent + _BETWEEN_COLUMNS - _CELL_WIDTH // 2
            self._ends = tuple(first + _CELL_WIDTH * column for column in range(events))

    def _place(self, gutter: str) -> list[GutterCell | None]:
        cells, ends = cells_of(gutter), self._ends
        if len(cells) >= len(ends):
            return list(cells)
        placed: list[GutterCell | None] = [None] * len(ends)
        for cell in cells:
            placed[min(range(len(ends)), key=lambda column: abs(ends[column] - cell.end))] = cell
        return placed

    def shares(self, gutter: str) -> Cells:
        # Without their arrows, most gutters repeat.
        if not (gutter := gutter.rstrip(" │╭╰↘↗╵")):
            return ()
        if (known := _percentages(gutter[:_CELLS_END_COLUMN])) is not None and (
            not known or len(known) >= len(self._ends)
        ):
            return known
        return tuple(self._share(column, cell) for column, cell in enumerate(self._place(gutter)))

    def _share(self, column: int, cell: GutterCell | None) -> float | None:
        if cell is None or cell.percent:
            return cell and cell.value
        total = self._totals[column] if column < len(self._totals) else None
        return 100 * cell.value / total if total else None
