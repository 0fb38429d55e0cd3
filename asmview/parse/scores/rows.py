"""Sets the words of a row under the columns of its heading, or under those that the row itself implies."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import get_args

from msgspec import Struct
from msgspec.structs import replace

from asmview.model.log import JMH_DECIMALS, UNNAMED, Mode
from asmview.parse.jmh.names import split_label
from asmview.parse.scores.headings import Role, ScoreColumn, TableHeading
from asmview.parse.scores.words import Figure, cells_of, figures_of, is_unit

CUT_SHORT = "it is cut short"
NO_UNIT = "it has no unit of JMH's, such as ns/op or ops/s"
AMBIGUOUS = "it is not clear which number is which"
_MOST_COLUMNS = 40  # The ways to fit a row multiply with its columns.
_SHEET: tuple[Role, ...] = ("name", "mode", "threads", "count", "score", "error", "unit")
_NAME = re.compile(
    r"(?:(?<!\S)|(?<=^[+-]))(?!(?:INFO|WARN|DEBUG|ERROR|thrpt|avgt)\b)[^\W0-9][^\s\[\]]*+(?<!:)(?!\S)"
)
_PIECE = re.compile(r"\S++(?: \S++)*+")
_COUNT_WEIGHT = 1.5  # in cells: enough to break a tie, and less than one more filled cell


class Unreadable(Exception):
    """Its text is the reason."""


class ScoreRow(Struct, frozen=True):
    columns: tuple[ScoreColumn, ...]
    cells: tuple[str, ...]
    tag: str = ""  # its prefix or its remark, which may tell its run

    def cell(self, role: Role) -> str:
        return next(
            (x for column, x in zip(self.columns, self.cells, strict=True) if column.role == role), ""
        )


def row_of(text: str, heading: TableHeading | None) -> ScoreRow:
    for delimiter in ",;\t":
        cells = cells_of(text, delimiter) if delimiter in text else []
        is_headed = heading and heading.delimiter == delimiter and heading.has("mode")
        if (
            not is_headed
            and len(cells) >= len(_SHEET)
            and cells[1] in get_args(Mode)
            and cells[3].isdecimal()
        ):
            return ScoreRow((*map(ScoreColumn, _SHEET), *_unnamed(len(cells) - len(_SHEET))), tuple(cells))
    if heading and heading.delimiter:
        cells, count = cells_of(text, heading.delimiter), len(heading.columns)
        if len(cells) == count or (
            len(cells) > count and heading.delimiter != "|" and not any(cells[count:])
        ):
            return ScoreRow(heading.columns, tuple(cells[:count]))
        if heading.delimiter in ",;" and len(cells) > 2:
            raise Unreadable(CUT_SHORT if len(cells) < count else AMBIGUOUS)
    text = text.replace("|", "  ").strip()
    figures = figures_of(text)
    modes = (at for at in range(1, len(figures) - 1) if figures[at].word.kind == "MODE")
    mode = next((at for at in modes if _is_value(figures[at + 1])), None)
    if heading and heading.has("mode") == (mode is not None) and len(heading.columns) <= _MOST_COLUMNS:
        row = _under(heading, text, figures, mode)
    else:
        row = _alone(text, figures, mode)
    unit, (_, secondary) = row.cell("unit"), split_label(row.cell("name"))
    if unit and not (re.match(r"(?![0-9])[\w#-]", unit) if secondary else is_unit(unit)):
        raise Unreadable(NO_UNIT)
    return row


def _is_value(figure: Figure) -> bool:
    return figure.is_number or figure.word.kind == "NO_VALUE"


def _unnamed(count: int) -> list[ScoreColumn]:
    return [ScoreColumn("param", f"{UNNAMED}{place}") for place in range(1, count + 1)]


def _name_in(label: str) -> re.Match[str]:
    if not (name := _NAME.search(label)) or ("/" in name[0] and is_unit(name[0])):
        raise Unreadable("it names no benchmark")
    return name


def _under(heading: TableHeading, text: str, figures: list[Figure], mode: int | None) -> ScoreRow:
    name = _name_in(text if mode is None else text[: figures[mode].word.start])
    columns = heading.columns[heading.name_at :]
    if any(column.role not in ("other", "tag") for column in heading.columns[: heading.name_at]):
        raise Unreadable(AMBIGUOUS)
    if mode is None:
        own, cells = [columns[0]], [name[0]]
        columns, figures = columns[1:], [x for x in figures if x.word.start >= name.end()]
    else:
        at, word = next(at for at, x in enumerate(columns) if x.role == "mode"), figures[mode].word
        params, values = _params(
            columns[1:at], text[name.end() : word.start], columns[at].end - word.end + name.end()
        )
        own, cells = [columns[0], *params, columns[at]], [name[0], *values, word.text]
        columns, figures = columns[at + 1 :], figures[mode + 1 :]
    figures = [x for x in figures if x.word.kind != "FILLER"]
    fits = sorted(_fits(columns, figures[:_MOST_COLUMNS], ()), key=lambda fit: -_filled(columns, fit[0]))
    if not fits:
        if mode is not None and sum(bool(x.error) for x in figures) > 1:
            return _alone(text, figures_of(text), mode)
        raise Unreadable(AMBIGUOUS if any(x.unit for x in figures) or not heading.has("unit") else CUT_SHORT)
    (best, rest), *others = fits
    if any(
        _filled(columns, x) == _filled(columns, best) and _meaning(columns, x) != _meaning(columns, best)
        for x, _ in others
    ):
        raise Unreadable(AMBIGUOUS)
    remark = text[rest[0].word.start :] if rest else ""
    return ScoreRow(
        (*own, *columns), (*cells, *(x.text if x else "" for x in best)), text[: name.start()] + remark
    )


def _params(columns: Sequence[ScoreColumn], text: str, shift: int) -> tuple[list[ScoreColumn], list[str]]:
    """An empty value leaves a gap. Then the others are known by their ends, since JMH aligns them right."""
    params = [replace(column, role="param") for column in columns]
    pieces = {piece.end() + shift: piece[0] for piece in _PIECE.finditer(text)}
    # JMH leaves two spaces before the mode. Where they are collapsed, any row would seem aligned.
    is_padded = text.endswith("  ") or not pieces
    if is_padded and pieces.keys() <= {column.end for column in columns}:
        return params, [pieces.get(column.end, "") for column in columns]
    for values in (list(pieces.values()), text.split()):
        if len(values) == len(columns):
            return params, values
    if not columns:
        return _unnamed(len(pieces)), list(pieces.values())
    # Which value is whose cannot be told, so they stay together under all the names.
    return [ScoreColumn("param", " ".join(column.title for column in columns))], [" ".join(text.split())]


Fit = tuple[Figure | None, ...]


def _fits(
    columns: Sequence[ScoreColumn], figures: list[Figure], done: Fit
) -> Iterator[tuple[Fit, list[Figure]]]:
    """Each way to set the figures under the columns, with what is left over as a remark."""
    if len(done) == len(columns):
        if (
            not figures
            or not (figures[0].is_number or figures[0].word.kind == "ERROR")
            or _is_closed(done, figures)
        ):
            yield done, figures
        return
    role, last = columns[len(done)].role, done[-1] if done else None
    if role == "unit" and (has_unit := next((x for x in done[:-3:-1] if x), None)) and has_unit.unit:
        yield from _fits(columns, figures, (*done, Figure(replace(has_unit.word, text=has_unit.unit))))
        return
    takes = bool(figures) and _takes(role, figures[0], last)
    if takes:
        yield from _fits(columns, figures[1:], (*done, figures[0]))
    # Blanks are tried only while figures are scarce, which keeps a wide table quick.
    if role in ("count", "error", "other", "mode") and (not takes or len(figures) < len(columns) - len(done)):
        yield from _fits(columns, figures, (*done, None))


def _is_closed(done: Fit, rest: list[Figure]) -> bool:
    """After a unit, a bare number is a remark, such as a ratio."""
    return rest[0].is_bare and any(each and (each.unit or each.word.kind == "UNIT") for each in done[-2:])


def _takes(role: Role, figure: Figure, last: Figure | None) -> bool:
    kind = figure.word.kind
    match role:
        case "count" | "threads":
            return figure.is_bare and figure.word.text.isdecimal()
        case "score":
            return _is_value(figure)
        case "error":  # whose ± is lost
            is_free = last is not None and last.is_bare and not figure.error
            return is_free and (
                kind == "NO_VALUE"
                or (kind == "NUMBER" and bool(last and bool(last.decimals) == bool(figure.decimals)))
            )
        case "unit":
            return kind in ("UNIT", "WORD", "NO_VALUE")
        case "mode":
            return kind == "MODE"
    return kind != "ERROR" and (role == "open" or not figure.error)


def _filled(columns: Sequence[ScoreColumn], fit: Fit) -> float:
    """A whole number that can be the count is the count."""
    return sum(
        _COUNT_WEIGHT if column.role == "count" else 1 for column, x in zip(columns, fit, strict=True) if x
    )


def _meaning(columns: Sequence[ScoreColumn], fit: Fit) -> list[Figure | None]:
    return [x for column, x in zip(columns, fit, strict=True) if column.role != "other"]


def _alone(text: str, figures: list[Figure], mode: int | None) -> ScoreRow:
    first = next((at for at, x in enumerate(figures) if x.error and x.unit), 0) if mode is None else mode
    if not first:
        raise Unreadable("it has no heading, and no mode")
    name = _name_in(text[: figures[first].word.start])
    between = text[name.end() : figures[first].word.start]
    values = _PIECE.findall(between) if "  " in text else between.split()
    start = first if mode is None else mode + 1
    after = [x for x in figures[start:] if x.word.kind != "FILLER"]
    count = ""
    if mode is not None and after[0].is_bare and not after[0].decimals and after[1:2] and _is_value(after[1]):
        count = after.pop(0).word.text
    scores = list(takewhile(_is_value, after))
    while len(scores) > 1 and scores[-2].unit and not scores[-1].unit:
        scores.pop()
    rest = after[len(scores) :]
    if len(scores) == 2 and scores[0].is_bare and not scores[1].error:
        # Without a heading, only JMH's own three decimals show that a ± is lost, and no second run is meant.
        if {each.decimals for each in scores} != {JMH_DECIMALS}:
            raise Unreadable(AMBIGUOUS)
        scores = [Figure(scores[0].word, f"± {scores[1].word.text}", scores[1].unit)]
    elif len(scores) > 1 and not all(each.error or each.unit for each in scores):
        raise Unreadable(AMBIGUOUS)
    unit = scores[-1].unit or (rest.pop(0).word.text if rest else "")
    if not unit:
        raise Unreadable(CUT_SHORT)
    columns = (
        ScoreColumn("name"),
        *_unnamed(len(values)),
        ScoreColumn("mode"),
        ScoreColumn("count"),
        *[ScoreColumn("score")] * len(scores),
        ScoreColumn("unit"),
    )
    mode_cell = "" if mode is None else figures[mode].word.text
    cells = (name[0], *values, mode_cell, count, *(x.text for x in scores), unit)
    return ScoreRow(columns, cells, text[: name.start()] + (text[rest[0].word.start :] if rest else ""))
