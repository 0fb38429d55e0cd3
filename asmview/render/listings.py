"""Listings as lines of text, for the terminal and for Markdown."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rich.cells import cell_len, set_cell_size

from asmview.compare.sides import Both
from asmview.render.document import Code, CodeLine, SideBySide
from asmview.render.names import Names
from asmview.render.tables import Span

_NARROWEST_HALF = 45  # characters; with less for an instruction and its remark, the sides take turns
_PLACE_BESIDE = 72  # characters; in a narrower half, the method and line go above their instruction
_WIDEST_CODE = 40  # characters; a rare longer instruction does not push every remark aside
_NARROWEST_PLACE = 10  # characters; a shorter piece of a name tells nothing
_SHARE_WIDTH = 6  # characters, as in 12.34%
_HEAT_STEPS = (0.5, 3, 10)  # percent of the samples from which a line is plain, warm and hot
_ROW_TONES = {" ": "", "~": "dim", "|": "changed", "<": "removed", ">": "added"}


def heat_level(share: float | None) -> int:
    return sum((share or 0) >= bound for bound in _HEAT_STEPS)


def code_lines(code: Code, width: int, names: Names) -> Iterator[list[Span]]:
    margin = _Margin(code.lines)
    events = max(len(line.others) for line in code.lines)
    arrows, address = (max(len(getattr(line, part)) for line in code.lines) for part in ("arrows", "address"))
    start = margin.width + (_SHARE_WIDTH + 1) * events + arrows + address + 3
    room = width - start
    column = _code_column(code.lines, room)
    for line in code.lines:
        if line.source:
            through = "".join("│" if char in "│╰↘" else " " for char in line.arrows)
            before = " " * (start - arrows - address - 3)
            yield [(before, ""), (f"{through:{arrows + address + 3}}", "arrow"), *_above(line, room, names)]
        spans = [*margin(line), *map(_heat, (*line.others, *[None] * (events - len(line.others))))]
        spans += [(f"{line.arrows:{arrows}} ", "arrow"), (f"{line.address:{address}}  ", "dim")]
        yield spans + _annotated(line, column, room, names)


def side_by_side_lines(block: SideBySide, width: int, names: Names) -> Iterator[list[Span]]:
    sides = Both([row.a for row in block.rows if row.a], [row.b for row in block.rows if row.b])
    margins = sides.map(_Margin)
    half = (width - 3) // 2
    rooms = [half - margin.width for margin in margins]
    if min(rooms) < _NARROWEST_HALF:
        yield from _unified(block, margins, width, names)
        return
    columns = [_code_column(lines, room) for lines, room in zip(sides, rooms, strict=True)]
    yield [(f"{'A':>{_SHARE_WIDTH}}".ljust(half + 3) + f"{'B':>{_SHARE_WIDTH}}", "title")]
    for row in block.rows:
        tone = _ROW_TONES[row.mark]
        above, halves = [], []
        for line, margin, room, column in zip((row.a, row.b), margins, rooms, columns, strict=False):
            is_above = line and (line.source or (line.place and half < _PLACE_BESIDE))
            above.append([(" " * margin.width, ""), *_above(line, room, names)] if line and is_above else [])
            own = line and (replace(line, place="") if is_above else line)
            halves.append([*margin(own), *_annotated(own, column, room, names, tone)] if own else [])
        (above_a, above_b), (a, b) = above, halves
        if above_a or above_b:
            yield [*_padded(above_a, half + 3), *above_b]
        yield [*_padded(a, half), (f" {row.mark} ", tone), *b]


class _Margin:
    """The share, and where a listing has any, the number of copies and the mark of evidence."""

    def __init__(self, lines: Sequence[CodeLine]) -> None:
        self._copies = max((len(f"×{line.copies} ") for line in lines if line.copies > 1), default=0)
        self._cited = max((len(f"{line.cited}▶ ") for line in lines if line.cited), default=0)
        self.width = _SHARE_WIDTH + 1 + self._copies + self._cited

    def __call__(self, line: CodeLine | None) -> list[Span]:
        copies = f"×{line.copies}" if line and line.copies > 1 else ""
        cited = f"{line.cited}▶" if line and line.cited else ""
        padding = " " * (self._cited - len(cited))
        return [
            _heat(line.share if line else None),
            (copies.ljust(self._copies), "dim"),
            (cited, "cited"),
            (padding, ""),
        ]


def _unified(block: SideBySide, margins: Both[_Margin], width: int, names: Names) -> Iterator[list[Span]]:
    """A's heat, B's heat, then the code: once where it is the same, and as - and + where it is not."""
    start = margins.a.width + margins.b.width + 2
    room = width - start
    column = _code_column([line for row in block.rows for line in (row.a, row.b) if line], room)
    yield [(f"{'A':>{_SHARE_WIDTH}}".ljust(margins.a.width) + f"{'B':>{_SHARE_WIDTH}}", "title")]
    for row in block.rows:
        entries = [(row.a, None, "-", "removed"), (None, row.b, "+", "added")]
        if row.a and row.b and row.a.is_gap:
            text = f"{row.a.text} in A, and {row.b.text.split()[1]} in B"
            entries = [(replace(row.a, text=text), row.b, " ", "")]
        elif row.mark in " ~" and (not row.a or not row.b or row.a.remark == row.b.remark):
            entries = [(row.a, row.b, row.mark, _ROW_TONES[row.mark])]
        sources = {line.source: line for line in (row.a, row.b) if line and line.source}
        indent = min(start, margins.a.width)
        yield from ([(" " * indent, ""), *_above(line, width - indent, names)] for line in sources.values())
        for a, b, mark, tone in entries:
            if line := a or b:
                yield [
                    *margins.a(a),
                    *margins.b(b),
                    (f"{mark} ", tone),
                    *_annotated(line, column, room, names, tone),
                ]


def _code_column(lines: Sequence[CodeLine], room: int) -> int:
    widest = max((len(line.text) for line in lines if not line.is_gap), default=0)
    return min(widest, _WIDEST_CODE, room * 3 // 5)


def _above(line: CodeLine, room: int, names: Names) -> list[Span]:
    """The Java line with its place, or the place alone."""
    if not line.source:
        return [(f"; {_place(line, room - 2, names)}", "place")]
    number = f":{line.place.rpartition(':')[2]}"
    place = _place(line, room - cell_len(line.source) - 5, names)
    place = place if place.endswith(number) else number
    return [(_clipped(f"// {line.source}", room - len(place) - 2), "source"), (f"  {place}", "place")]


def _padded(spans: list[Span], width: int) -> list[Span]:
    return [*spans, (" " * (width - sum(cell_len(text) for text, _ in spans)), "")]


def _annotated(line: CodeLine, column: int, room: int, names: Names, tone: str = "") -> list[Span]:
    if line.is_gap:
        return [(_clipped(line.text, room), "dim")]
    remark = names.bare(line.remark)
    text = _clipped(_terse(line.text, room - _width_after_gap(remark)), room)
    if len(text) + 2 + len(remark) > room:  # Of a callee, the method is enough.
        remark = f"→ {remark.rpartition('::')[2]}" if remark.startswith("→") and "::" in remark else remark
        remark = _clipped(remark, room - len(text) - 2) if room - len(text) >= _NARROWEST_PLACE else ""
    start = max(len(text), min(column, room - len(remark) - 2)) + 2
    place = "" if line.source else _place(line, room - start - _width_after_gap(remark), names)
    padding = " " * (start - len(text)) if remark or place else ""
    between = "  " if remark and place else ""
    return [(text, tone), (padding, ""), (remark, "remark"), (between, ""), (place, "place")]


def _width_after_gap(remark: str) -> int:
    return len(remark) + 2 if remark else 0


def _place(line: CodeLine, room: int, names: Names) -> str:
    """The method and line, without the class if it has to be."""
    forms = names.bare(line.place), line.place.rpartition("::")[2]
    return next(
        (form for form in forms if len(form) <= room),
        _clipped(forms[1], room) if room >= _NARROWEST_PLACE else "",
    )


def _terse(text: str, room: int) -> str:
    return text if len(text) <= room else text.replace(" PTR ", " ").replace(" ptr ", " ")


def _clipped(text: str, room: int) -> str:
    return text if cell_len(text) <= room else f"{set_cell_size(text, max(room, 8) - 1)}…"


def _heat(share: float | None) -> Span:
    if share is None:
        return " " * (_SHARE_WIDTH + 1), ""
    return f"{share:5.2f}% "[-_SHARE_WIDTH - 1 :] if share < 100 else "  100% ", f"heat{heat_level(share)}"
