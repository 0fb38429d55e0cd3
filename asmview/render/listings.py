"""Listings as lines of text, for the terminal and for Markdown."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from asmview.render.document import Code, CodeLine, CodePair, SideBySide
from asmview.render.names import Names
from asmview.render.tables import Span

# Below this, two instructions with their heat do not fit side by side.
SIDE_BY_SIDE_WIDTH = 100
_WIDEST_CODE = 46
_NARROWEST_PLACE = 10
_HEAT = 6
_ROW_TONES = {" ": "", "~": "dim", "|": "changed", "<": "removed", ">": "added"}


def heat_level(share: float | None) -> int:
    return sum((share or 0) >= bound for bound in (0.5, 3, 10))


def code_lines(code: Code, width: int, names: Names) -> Iterator[list[Span]]:
    events = max(len(line.others) for line in code.lines)
    arrows, address = (max(len(getattr(line, part)) for line in code.lines) for part in ("arrows", "address"))
    start = (_HEAT + 1) * (1 + events) + arrows + address + 3
    widest = max((len(line.text) for line in code.lines if not line.is_gap), default=0)
    column = min(widest, _WIDEST_CODE, (width - start) * 3 // 5)
    for line in code.lines:
        spans = [_heat(share) for share in (line.share, *line.others, *[None] * (events - len(line.others)))]
        spans += [(f"{line.arrows:{arrows}} ", "arrow"), (f"{line.address:{address}}  ", "dim")]
        yield spans + (
            [(_clipped(line.text, width - start), "dim")]
            if line.is_gap
            else _annotated(line, column, width - start, names)
        )


def side_by_side_lines(block: SideBySide, width: int, names: Names) -> Iterator[list[Span]]:
    half = (width - 3) // 2
    for row in block.rows:
        places = [_place(line, half - _HEAT - 3, names) if line else "" for line in row[:2]]
        if width < SIDE_BY_SIDE_WIDTH:
            yield from _unified(row, width, names)
            continue
        if any(places):
            margin = " " * (_HEAT + 1)
            left, right = (f"{margin}; {place}" if place else "" for place in places)
            yield [(set_cell_size(left, half + 3), "place"), (right, "place")]
        tone = _ROW_TONES[row.mark]
        yield [*_half(row.a, half, tone), (f" {row.mark} ", tone), *_half(row.b, half, tone)]


def _unified(row: CodePair, width: int, names: Names) -> Iterator[list[Span]]:
    """A's heat, B's heat, then the code: once where it is the same, and as - and + where it is not."""
    room = width - 2 * (_HEAT + 1) - 2
    shares = [line.share if line else None for line in row[:2]]
    entries: list[tuple[CodeLine | None, list[float | None], str, str]]
    if row.mark in " ~":
        entries = [(row.a or row.b, shares, row.mark, _ROW_TONES[row.mark])]
    else:
        entries = [(row.a, [shares[0], None], "-", "removed"), (row.b, [None, shares[1]], "+", "added")]
    for line, heats, mark, tone in entries:
        if line:
            code = (
                [(_clipped(line.text, room), "dim")]
                if line.is_gap
                else _annotated(line, room * 3 // 5, room, names, tone)
            )
            yield [*map(_heat, heats), (f"{mark} ", tone), *code]


def _half(line: CodeLine | None, width: int, tone: str) -> list[Span]:
    if not line:
        return [(" " * width, "")]
    room = width - _HEAT - 1
    text = _clipped(_terse(line.text, room), room)
    remark = (
        f"; {line.remark}".rjust(room - len(text))
        if line.remark and len(text) + len(line.remark) + 3 <= room
        else ""
    )
    return [
        _heat(line.share),
        (text, "dim" if line.is_gap else tone),
        (set_cell_size(remark, room - cell_len(text)), "remark"),
    ]


def _annotated(line: CodeLine, column: int, room: int, names: Names, tone: str = "") -> list[Span]:
    text = _clipped(_terse(line.text, room), room)
    left = room - max(column, len(text)) - 2
    remark = line.remark if len(line.remark) <= left else ""
    left -= len(remark) + 2 if remark else 0
    place = _place(line, left, names)
    return [
        (text, tone),
        (" " * (max(0, column - len(text)) + 2), ""),
        (place, "place"),
        ("  " if place else "", ""),
        (remark, "remark"),
    ]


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
    return text if len(text) <= room else f"{text[: max(room, 8) - 1]}…"


def _heat(share: float | None) -> Span:
    return (
        (" " * (_HEAT + 1), "")
        if share is None
        else (f"{share:5.2f}% "[-_HEAT - 1 :] if share < 100 else "  100% ", f"heat{heat_level(share)}")
    )
