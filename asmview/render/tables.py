"""Fits a table into the width of a terminal: first the extras go, then packages, and then cells wrap."""

import textwrap
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from asmview.render.document import Cell, Column, Table, Tone
from asmview.render.names import Names, wrapped_name

Span = tuple[str, Tone | str]
_GAP = 2  # spaces between columns
_BAR_WIDTH = 6  # characters for 100%
_EIGHTHS = " ▏▎▍▌▋▊▉"
# Characters of a name that are worth more than an optional column of each kind. 28 hold most methods with
# their class, and 48 nearly all.
_NAME_BEFORE = {"bar": 48, "text": 48, "number": 28}
_LONGEST_PARAMETER = 24  # characters that stay on one line
_NARROWEST_COLUMN = {"name": 18, "text": 14, "prose": 30}  # characters that are still readable
_NARROWEST_REPEATED = 14  # characters, for a name that each part of a cut table repeats
_DEEPEST_INDENT = 24  # spaces; more would leave no room for the name


def used_columns(table: Table) -> list[int]:
    """A column with nothing in it is left out."""
    return [
        index
        for index, column in enumerate(table.columns)
        if any(row[index].text or (column.kind == "bar" and row[index].value) for row in table.rows)
    ]


def bar(share: float | None) -> str:
    eighths = round(min(share or 0, 100) / 100 * _BAR_WIDTH * 8)
    return ("█" * (eighths // 8) + _EIGHTHS[eighths % 8]).rstrip()


def table_lines(table: Table, width: int, names: Names) -> Iterator[list[Span]]:
    if table.columns[-1].kind == "code":
        yield from _with_code(table, width, names)
        return
    lines, first = [line for row in _fitted(table, width, names) for line in row], table.repeated
    others = len(table.columns) - first
    if not first or others < 2 or max(sum(cell_len(text) for text, _ in line) for line in lines) <= width:
        yield from lines
        return
    middle = first + (others + 1) // 2
    for part in (slice(first, middle), slice(middle, None)):
        columns, rows = table.columns[:first] + table.columns[part], [x[:first] + x[part] for x in table.rows]
        if part.start == middle:
            yield []
        yield from table_lines(Table(columns, rows, repeated=first), width, names)


def _with_code(table: Table, width: int, names: Names) -> Iterator[list[Span]]:
    """A line of the source goes beside its row if all of them fit there, and otherwise below it."""
    *columns, last = table.columns
    (*above, heading), *rows = _fitted(Table(columns, [row[:-1] for row in table.rows]), width, names)
    texts = [row[-1].text for row in table.rows]
    used = sum(cell_len(text) for text, _ in heading) + _GAP
    beside = used + max(map(cell_len, texts)) <= width
    yield from above
    yield [*heading, (" " * _GAP, ""), (last.title, "title")] if beside and any(texts) else heading
    for (line, *more), text in zip(rows, texts, strict=True):
        yield [*line, (" " * _GAP, ""), (text, "source")] if beside else line
        yield from more
        if not beside:
            for part in textwrap.wrap(text, width - 2 * _GAP):
                yield [(" " * 2 * _GAP, ""), (part, "source")]


class _Strip(NamedTuple):
    """A column as it is drawn, with those that are stacked below it."""

    column: Column
    titles: list[str]
    layers: list[list[Cell]]


def _fitted(table: Table, width: int, names: Names) -> Iterator[list[list[Span]]]:
    """The lines of the heading, if there is one, and of each row."""
    strips = _strips(table, width, names)
    columns = [strip.column for strip in strips]
    widths = [_natural_width(strip, names.in_prose) for strip in strips]
    floors = [_floor(strip, each) for strip, each in zip(strips, widths, strict=True)]
    floors[: table.repeated] = [min(each, _NARROWEST_REPEATED) for each in floors[: table.repeated]]
    _shrink(columns, widths, floors, width)
    rows = list(zip(*(_drawn(x, each, names) for x, each in zip(strips, widths, strict=True)), strict=True))
    widths = [max(cell_len(text) for cell in own for text, _ in cell) for own in zip(*rows, strict=True)]
    for row in rows[0 if any(column.title for column in columns) else 1 :]:
        yield [_line(list(line), columns, widths) for line in zip_longest(*row, fillvalue=("", ""))]


def _strips(table: Table, width: int, names: Names) -> list[_Strip]:
    """The columns that there is room for."""
    strips = []
    for index in used_columns(table):
        column = table.columns[index]
        titles = wrapped_name(names.bare(column.title), max(width // 4, _NARROWEST_COLUMN["name"]))
        strips.append(_Strip(column, titles, [[row[index] for row in table.rows]]))

    def is_too_wide(longest_name: int) -> bool:
        widths = [_natural_width(strip, names.bare) for strip in strips]
        wanted = [
            min(each, longest_name) if strip.column.kind == "name" else each
            for strip, each in zip(strips, widths, strict=True)
        ]
        return _total([strip.column for strip in strips], wanted) > width

    for kind, longest_name in _NAME_BEFORE.items():
        if is_too_wide(longest_name):
            strips = [x for x in strips if not (x.column.optional and x.column.kind == kind)]
    for at in reversed(range(1, len(strips))):
        if strips[at].column.stacks and is_too_wide(_NAME_BEFORE["number"]):
            above, below = strips[at - 1 : at + 1]
            strips[at - 1 : at + 1] = [
                _Strip(above.column, above.titles + below.titles, above.layers + below.layers)
            ]
    floors = [_floor(strip, _natural_width(strip, names.bare)) for strip in strips]
    if _total([strip.column for strip in strips], floors) > width:  # The last resort.
        strips = [strip for strip in strips if not strip.column.optional]
    return strips


def _indent(cell: Cell) -> str:
    return " " * min(2 * cell.indent, _DEEPEST_INDENT + cell.indent % 2)


def _natural_width(strip: _Strip, shorten: Callable[[str], str]) -> int:
    cells = [cell for layer in strip.layers for cell in layer]
    if strip.column.kind == "bar":
        return max(len(bar(cell.value)) for cell in cells)
    is_name = strip.column.kind == "name"
    texts = (_indent(cell) + (shorten(cell.text) if is_name else cell.text) for cell in cells)
    return max(map(cell_len, [*strip.titles, *texts]))


def _gaps(columns: list[Column]) -> list[int]:
    """The space before each column. An untitled one, such as an error, belongs to the one before it."""
    if not any(column.title for column in columns):
        return [_GAP] * len(columns)
    return [0, *(_GAP if column.title else 1 for column in columns[1:])]


def _total(columns: list[Column], widths: list[int]) -> int:
    return sum(widths) + sum(_gaps(columns))


def _floor(strip: _Strip, width: int) -> int:
    """A parameter stays whole, since size=1000 broken in two would read as size=100."""
    params = [word for layer in strip.layers for cell in layer for word in cell.text.split() if "=" in word]
    longest = min(max(map(cell_len, params), default=0), _LONGEST_PARAMETER)
    narrowest = _NARROWEST_COLUMN.get(strip.column.kind, width)
    return min(width, max(narrowest, *map(cell_len, strip.titles), longest))


def _shrink(columns: list[Column], widths: list[int], floors: list[int], room: int) -> None:
    widths[:] = [min(each, max(room, floor)) for each, floor in zip(widths, floors, strict=True)]
    while _total(columns, widths) > room:
        widest = max(range(len(widths)), key=lambda index: widths[index] - floors[index])
        if widths[widest] <= floors[widest]:
            return
        widths[widest] -= 1


def _drawn(strip: _Strip, width: int, names: Names) -> list[list[Span]]:
    """The lines of its title, and of each of its cells."""
    kind, cells = strip.column.kind, strip.layers[0]
    drawn: list[list[Span]] = [[] for _ in cells]
    for layer in strip.layers:
        texts = [bar(cell.value) if kind == "bar" else _indent(cell) + cell.text for cell in layer]
        is_name = kind == "name" and layer is cells
        for lines, cell, text in zip(
            drawn, layer, names.fitted(texts, width) if is_name else texts, strict=True
        ):
            if text or layer is cells:
                parts = wrapped_name(text, width) if is_name else _wrapped(text, width)
                lines += [(part, "bar" if kind == "bar" else cell.tone) for part in parts]
    return [[(title, "title") for title in strip.titles], *drawn]


def _wrapped(text: str, width: int) -> list[str]:
    return [text] if cell_len(text) <= width else textwrap.wrap(text, width, break_on_hyphens=False) or [""]


def _line(spans: list[Span], columns: list[Column], widths: list[int]) -> list[Span]:
    line: list[Span] = []
    for (text, tone), column, width, spaces in zip(spans, columns, widths, _gaps(columns), strict=True):
        gap, padding = " " * spaces, " " * (width - cell_len(text))
        line += (
            [(gap + padding, ""), (text, tone)]
            if column.kind == "number"
            else [(gap, ""), (text, tone), (padding, "")]
        )
    return line
