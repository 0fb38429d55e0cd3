"""Turns the rows of one table into results, and sorts those into runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import cast, get_args

from msgspec import Struct
from msgspec.structs import replace

from asmview.model.log import Mode, Score, Unread
from asmview.parse.jmh.lines import Value, tiny_value
from asmview.parse.jmh.names import split_label
from asmview.parse.jmh.trials import score_of
from asmview.parse.paste.labels import label_of, short_label_of
from asmview.parse.scores.headings import ScoreColumn, unit_in
from asmview.parse.scores.rows import AMBIGUOUS, NO_UNIT, ScoreRow, Unreadable
from asmview.parse.scores.words import Figure, decimal_mark, digits_of, figure_in, is_unit, value_of

_WORD_AFTER = re.compile(r"[0-9][0-9.,]*+ ++[A-Za-z]")  # It may change the number, as in "1.2 million".


class Result(Struct, frozen=True):
    benchmark: str
    secondary: str | None  # its label, if it is not the primary result
    params: dict[str, str]
    score: Score
    threads: int | None

    @property
    def key(self) -> tuple[object, ...]:
        return self.benchmark, self.score.mode, *self.params.items()


class TableRun(Struct, frozen=True):
    label: str | None
    results: list[Result]


def runs_of(rows: dict[int, ScoreRow], above: str, unread: list[Unread]) -> list[TableRun]:
    """`above` is the line above the table. What cannot be read is added to `unread`."""
    shapes: dict[tuple[ScoreColumn, ...], list[ScoreRow]] = defaultdict(list)
    for row in rows.values():
        shapes[row.columns].append(row)
    resolved = {columns: _resolved(columns, alike) for columns, alike in shapes.items()}
    rows = {line: replace(row, columns=resolved[row.columns]) for line, row in rows.items()}
    numbers = [number for row in rows.values() for number in _numbers(row)]
    mark = decimal_mark(numbers) or ("." if any("." in number for number in numbers) else None)
    sides: dict[int, list[tuple[Result, str]]] = defaultdict(list)
    titles: dict[int, str] = {}
    name, previous, lost = "", 0, {each.line for each in unread}
    for line, row in rows.items():
        # A blank name repeats the one above, which is unknown if that row could not be read.
        name = row.cell("name") or (name if lost.isdisjoint(range(previous or line, line)) else "")
        previous = line
        places = [at for at, column in enumerate(row.columns) if column.role == "score"]
        if not places:
            unread.append(Unread(line, AMBIGUOUS))
        for side, at in enumerate(places):
            try:
                if result := _result(name, row, at, line, mark, unit_in(above)):
                    sides[side].append((result, row.tag or row.cell("tag")))
                    titles[side] = row.columns[at].title
            except Unreadable as reason:
                unread.append(Unread(line, str(reason)))
    if len(sides) < 2:
        label = short_label_of(above) or titles.get(0) or None
        return [run for side in sides.values() for run in _apart(side, label)]
    over = re.split(r"\s*\|[\s|]*|\s\s+|\t", above.strip(" |\t"))
    over = next((each for each in (over, above.split()) if len(each) == len(sides)), [""] * len(sides))
    return [
        run
        for side, text in zip(sorted(sides), over, strict=True)
        for run in _apart(sides[side], titles[side] or label_of(text))
    ]


def _resolved(columns: tuple[ScoreColumn, ...], rows: Sequence[ScoreRow]) -> tuple[ScoreColumn, ...]:
    """Gives each open column a role. Where that takes a guess, no column is a score."""
    if all(column.role != "open" for column in columns):
        return columns
    cells = [[figure_in(row.cells[at]) for row in rows if row.cells[at]] for at in range(len(columns))]
    numbers = [[x for x in each if x and x.is_number] for each in cells]
    marked = [any(x.error or x.unit for x in each) for each in numbers]
    roles = [column.role for column in columns]
    for at, column in enumerate(columns):
        if (
            column.role == "open"
            and numbers[at]
            and (marked[at] or column.unit or roles[at + 1 : at + 2] == ["error"])
        ):
            roles[at] = "score"
    sure = [at for at, role in enumerate(roles) if role == "score"]
    # Beside JMH's own "Score", or scores that all have their ± or unit, a plain number is something else.
    is_complete = any(not columns[at].title or marked[at] for at in sure)
    for at in (at for at, role in enumerate(roles) if role == "open"):
        is_early, is_whole = "score" not in roles[:at], not any(x.decimals for x in numbers[at])
        if 2 * len(numbers[at]) <= len(cells[at]) or is_complete or (is_early and is_whole):
            roles[at] = "param" if is_early else "tag" if is_whole else "other"
        elif is_early and sure:
            return tuple(replace(column, role="other") for column in columns)
        else:
            roles[at] = "score"
    return tuple(replace(column, role=role) for column, role in zip(columns, roles, strict=True))


def _numbers(row: ScoreRow) -> Iterator[str]:
    for column, cell in zip(row.columns, row.cells, strict=True):
        if column.role in ("score", "error") and (figure := figure_in(cell)):
            yield from (digits_of(figure.word.text), digits_of(figure.error))


def _result(name: str, row: ScoreRow, at: int, line: int, mark: str | None, unit_above: str) -> Result | None:
    (benchmark, secondary), figure = split_label(name), figure_in(row.cells[at])
    is_blank = not row.cells[at] or (figure and figure.word.kind == "NO_VALUE")
    is_alone = sum(column.role == "score" for column in row.columns) == 1
    if is_blank and (secondary or not is_alone):
        return None
    if not figure or not figure.is_number:
        raise Unreadable("its score is no number")
    if not secondary and _WORD_AFTER.match(row.cells[at]) and figure.is_bare:
        raise Unreadable("the word after its score is no unit of JMH's")
    if not benchmark or benchmark in get_args(Mode):
        raise Unreadable("it names no benchmark")
    after = list(zip((column.role for column in row.columns), row.cells, strict=True))[at + 1 :]
    own = [*takewhile(lambda each: each[0] != "score", after)]
    if is_alone:
        own.append(("error", row.cell("error")))
    beside = next((figure_in(cell) for role, cell in own if role == "error"), None)
    error = figure.error or (beside.word.text if beside and beside.word.kind != "WORD" else "")
    units = [cell for role, cell in after if role == "unit"]
    unit = (
        figure.unit or (beside and beside.unit) or row.columns[at].unit or next(iter(units), row.cell("unit"))
    )
    if not secondary:
        unit = primary_unit(unit or next(x.unit for x in row.columns if x.role == "name") or unit_above)
    mode = row.cell("mode").lower()
    if mode and mode not in get_args(Mode):
        raise Unreadable("its mode is none of JMH's")
    # JMH itself never groups thousands.
    mark = decimal_mark(_numbers(row)) or mark or ("," if mode else None)
    value, margin = values_of(figure, error, mark)
    params = {x.title: cell for x, cell in zip(row.columns, row.cells, strict=True) if x.role == "param"}
    score = score_of(line, value, margin, unit, cast(Mode, mode) or None, _count(row, at))
    assert score  # Its value is a number.
    return Result(
        benchmark,
        secondary,
        {name: value for name, value in params.items() if value not in ("N/A", "")},
        score,
        _whole(row.cell("threads")),
    )


def _count(row: ScoreRow, score_at: int) -> int | None:
    """Runs that stand side by side may each have their own, to the left of their score."""
    counts = [row.cells[at] for at in range(score_at) if row.columns[at].role == "count"]
    return _whole(counts[-1] if counts else row.cell("count"))


def _whole(cell: str) -> int | None:
    """A spreadsheet may have added decimals."""
    found = re.fullmatch("([1-9][0-9]{0,11})(?:[.,]0++)?", cell)
    return int(found[1]) if found else None


def values_of(figure: Figure, error: str, mark: str | None) -> tuple[Value, float | None]:
    if figure.word.kind == "TINY":
        return tiny_value(figure.word.text), None
    if not mark and "," in figure.word.text + error:
        raise Unreadable("its comma may be a decimal mark or may group thousands")
    try:
        value = value_of(figure.word.text, mark or ".")
        margin = value_of(error, mark or ".") if digits_of(error) else None
    except ValueError:
        raise Unreadable("its score is no number") from None
    return Value(value), margin * value / 100 if margin and error.rstrip(")").endswith("%") else margin


def primary_unit(unit: str) -> str:
    """In JMH's spelling. A bare time is one for each operation."""
    if not is_unit(unit):
        raise Unreadable(NO_UNIT)
    unit = re.sub("[µμ]", "u", unit).replace("sec", "s").replace("op/", "ops/")
    return unit if "/" in unit else f"{unit}/op"


def _apart(tagged: list[tuple[Result, str]], label: str | None) -> list[TableRun]:
    """Rows of two runs may alternate. Then a prefix or a remark tells their runs, or else their order."""
    keys = [(result.key, result.secondary) for result, _ in tagged]
    if len(set(keys)) == len(keys):
        return [TableRun(label, [result for result, _ in tagged])]
    tags = [tag.strip() for _, tag in tagged]
    by_tag = len(set(zip(keys, tags, strict=True))) == len(keys) and len(set(tags)) == max(
        Counter(keys).values()
    )
    seen: Counter[object] = Counter()
    runs: dict[object, TableRun] = {}
    for key, tag, (result, _) in zip(keys, tags, tagged, strict=True):
        seen[key] += 1
        own = (label_of(tag.strip("()<")) or tag or None) if by_tag else None if runs else label
        runs.setdefault(tag if by_tag else seen[key], TableRun(own, [])).results.append(result)
    return list(runs.values())
