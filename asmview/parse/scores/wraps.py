"""Puts a wrapped row together again."""

import re
from contextlib import suppress
from itertools import pairwise

from asmview.parse.scores.headings import TableHeading
from asmview.parse.scores.rows import AMBIGUOUS, ScoreRow, Unreadable, row_of

LINES_PER_ROW = 3  # at most: a wide row that is wrapped at 80 columns
# A name and a mode open a row, and so continue no other.
_OPENING = re.compile(r"(?<!\S)[A-Za-z_$][\w$]*+\.[A-Za-z_$].*?\s(?:thrpt|avgt|sample|ss)(?!\S)")


def unwrapped(lines: list[str], heading: TableHeading | None) -> tuple[ScoreRow, int]:
    """The row that starts on the first line, and how many lines it takes."""
    row, taken = _first_row(lines, heading)
    # Without its start, a row may pass a parameter off as its name. Then it is one parameter short.
    # In a sheet, though, an empty cell is a parameter that the benchmark does not have.
    if heading and not heading.delimiter and "." not in row.cell("name") and not _has_every_param(row):
        raise Unreadable("it seems to be the rest of a wrapped row")
    return row, taken


def _first_row(lines: list[str], heading: TableHeading | None) -> tuple[ScoreRow, int]:
    try:
        return row_of(lines[0], heading), 1
    except Unreadable:
        for taken in range(2, len(lines) + 1):
            if _OPENING.search(lines[taken - 1]) or _is_whole(lines[taken - 1], heading):
                break
            if len(rows := _joined(lines[:taken], heading)) > 1:
                raise Unreadable(AMBIGUOUS) from None
            if rows:
                return rows[0], taken
        raise


def is_finished_by(lines: list[str], last: str, heading: TableHeading | None) -> bool:
    return not any(_is_whole(line, heading) for line in lines) and bool(_joined([*lines, last], heading))


def _is_whole(line: str, heading: TableHeading | None) -> bool:
    with suppress(Unreadable):
        row = row_of(line, heading)
        fits = not heading or row.columns == heading.columns
        return "." in row.cell("name") or (fits and _has_every_param(row))
    return False


def _has_every_param(row: ScoreRow) -> bool:
    return all(x for column, x in zip(row.columns, row.cells, strict=True) if column.role == "param")


def _joined(lines: list[str], heading: TableHeading | None) -> list[ScoreRow]:
    """A mail program wraps between words, and a terminal anywhere. Each may give a row of its own."""
    texts, rows = lines[:1], []
    for above, line in pairwise(lines):
        # A terminal breaks only a line that is full.
        gaps = ("  ", "") if len(above) >= len(line) else ("  ",)
        texts = [text + gap + line for text in texts for gap in gaps]
    for text in texts:
        with suppress(Unreadable):
            rows.append(row_of(text, heading))
    # The likelier reading fills the heading, has a count as JMH's rows do, and leaves nothing over.
    ranks = [
        (
            bool(heading and x.columns == heading.columns),
            _has_every_param(x),
            bool(x.cell("count")),
            not x.tag.strip(),
        )
        for x in rows
    ]
    best = (row for row, rank in zip(rows, ranks, strict=True) if rank == max(ranks))
    return list({tuple(re.sub("± ++", "±", x) for x in row.cells): row for row in best}.values())
