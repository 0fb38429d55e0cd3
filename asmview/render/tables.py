"""Fits a table into the width of a terminal: first the extras go, then names shrink, then text wraps."""

import textwrap
from collections.abc import Iterator
from itertools import compress, zip_longest

from msgspec.structs import replace
from rich.cells import cell_len

from asmview.render.document import Cell, Column, Table, Tone
from asmview.render.names import Names, cut_middle

Span = tuple[str, Tone | str]
_GAP = 2  # spaces between columns
_BAR_WIDTH = 6  # characters for 100%
_EIGHTHS = " ▏▎▍▌▋▊▉"
_COMFORTABLE_NAME = 24  # characters, enough for most classes with a method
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
    (heading,), *rows = _fitted(Table(columns, [row[:-1] for row in table.rows]), width, names)
    texts = [row[-1].text for row in table.rows]
    used = sum(cell_len(text) for text, _ in heading) + _GAP
    beside = used + max(map(cell_len, texts)) <= width
    yield [*heading, (" " * _GAP, ""), (last.title, "title")] if beside and any(texts) else heading
    for (line, *more), text in zip(rows, texts, strict=True):
        yield [*line, (" " * _GAP, ""), (text, "source")] if beside else line
        yield from more
        if not beside:
            for part in textwrap.wrap(text, width - 2 * _GAP):
                yield [(" " * 2 * _GAP, ""), (part, "source")]


def _fitted(table: Table, width: int, names: Names) -> Iterator[list[list[Span]]]:
    """The lines of the heading, if there is one, and of each row."""
    kept = used_columns(table)
    columns = [
        replace(table.columns[index], title=cut_middle(names.bare(table.columns[index].title), width // 5))
        for index in kept
    ]
    cells = [[row[index] for row in table.rows] for index in kept]
    widths = [_natural_width(column, own, names) for column, own in zip(columns, cells, strict=True)]
    for kind in ("bar", "text", "number", "name"):
        wanted = [
            min(each, _COMFORTABLE_NAME) if column.kind == "name" else each
            for column, each in zip(columns, widths, strict=True)
        ]
        if kind == "name":  # The last resort.
            wanted = _floors(columns, cells, widths)
        if _total(columns, wanted) > width:
            stay = [not (column.optional and column.kind == kind) for column in columns]
            columns, cells = list(compress(columns, stay)), list(compress(cells, stay))
            widths = list(compress(widths, stay))
    floors = _floors(columns, cells, widths)
    floors[: table.repeated] = [min(each, _NARROWEST_REPEATED) for each in floors[: table.repeated]]
    _shrink(columns, widths, floors, width)
    texts = [
        _texts(column, own, each, names) for column, own, each in zip(columns, cells, widths, strict=True)
    ]
    widths = [
        max(cell_len(column.title), *(cell_len(part) for text in own for part in text))
        for column, own in zip(columns, texts, strict=True)
    ]
    if any(column.title for column in columns):
        yield [_line([(column.title, "title") for column in columns], columns, widths)]
    for row, parts in zip(zip(*cells, strict=True), zip(*texts, strict=True), strict=True):
        tones = [
            "bar" if column.kind == "bar" else cell.tone for cell, column in zip(row, columns, strict=True)
        ]
        lines = zip_longest(*parts, fillvalue="")
        yield [_line(list(zip(line, tones, strict=True)), columns, widths) for line in lines]


def _indent(cell: Cell) -> str:
    return " " * min(2 * cell.indent, _DEEPEST_INDENT + cell.indent % 2)


def _natural_width(column: Column, cells: list[Cell], names: Names) -> int:
    if column.kind == "bar":
        return max(len(bar(cell.value)) for cell in cells)
    return max(
        cell_len(column.title), *(cell_len(_indent(cell) + names.in_prose(cell.text)) for cell in cells)
    )


def _gaps(columns: list[Column]) -> list[int]:
    """The space before each column. An untitled one, such as an error, belongs to the one before it."""
    if not any(column.title for column in columns):
        return [_GAP] * len(columns)
    return [0, *(_GAP if column.title else 1 for column in columns[1:])]


def _total(columns: list[Column], widths: list[int]) -> int:
    return sum(widths) + sum(_gaps(columns))


def _floors(columns: list[Column], cells: list[list[Cell]], widths: list[int]) -> list[int]:
    """A parameter stays whole, since size=1000 broken in two would read as size=100."""
    floors = []
    for column, own, width in zip(columns, cells, widths, strict=True):
        params = [word for cell in own for word in cell.text.split() if column.kind == "text" and "=" in word]
        longest = min(max(map(cell_len, params), default=0), _COMFORTABLE_NAME)
        floors.append(
            min(width, max(_NARROWEST_COLUMN.get(column.kind, width), cell_len(column.title), longest))
        )
    return floors


def _shrink(columns: list[Column], widths: list[int], floors: list[int], room: int) -> None:
    widths[:] = [min(each, max(room, floor)) for each, floor in zip(widths, floors, strict=True)]
    while _total(columns, widths) > room:
        widest = max(range(len(widths)), key=lambda index: widths[index] - floors[index])
        if widths[widest] <= floors[widest]:
            return
        widths[widest] -= 1


def _texts(column: Column, cells: list[Cell], width: int, names: Names) -> list[list[str]]:
    """The lines of each cell."""
    if column.kind == "bar":
        return [[bar(cell.value)] for cell in cells]
    texts = [_indent(cell) + cell.text for cell in cells]
    if column.kind == "name":
        texts = names.fitted(texts, width)
    return [
        [text] if cell_len(text) <= width else textwrap.wrap(text, width, break_on_hyphens=False) or [""]
        for text in texts
    ]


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
