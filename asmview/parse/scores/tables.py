"""Finds the tables of scores among the lines of a text. A line that looks like a result is never lost."""

import re
from collections.abc import Callable

from asmview.model.log import Unread
from asmview.parse.scores.headings import TableHeading, heading_of
from asmview.parse.scores.results import TableRun, runs_of
from asmview.parse.scores.rows import ScoreRow, Unreadable
from asmview.parse.scores.words import cells_of, without_marks
from asmview.parse.scores.wraps import LINES_PER_ROW, is_finished_by, unwrapped

_TIME = r"(?:[numµμ]?s|min|hr|day)"
_UNIT = rf"(?:{_TIME}/op|ops/{_TIME})\b"
_MODE = r"(?<![^\s|,;\"])(?:thrpt|avgt|sample|ss)"
_RESULT = re.compile(
    rf"{_MODE}[\s|,;\"]++(?:[0-9]++[\s|,;\"]++)*+(?:[0-9]++[.,][0-9]|NaN|[^\s\w]{{1,3}} ?[01]|{_UNIT})"
    rf"|(?<![^\s|,;\"])(?:thrpt|avgt)\"?(?:[\s|,;\"]++[0-9]|[\s|,;]*+$)"
    rf"|^\W*+(?:[\w$]++\.[\w$.]++|[0-9][0-9,kKMG]*+)(?:[\s|]++\S++){{0,8}}?"
    rf"[\s|]*+(?:±|\+/?-) *+[0-9.,]++ ?[kKMG]?[\s|]*+{_UNIT}"
)
_CLUE = re.compile(r"thrpt|avgt|sample|ss[\s|,;\"]|±|\+/?-")  # _RESULT is slow to fail.
_MAY_BE_HEADING = re.compile(
    r"[\s\"*]*+(?:\||\(|mode|bench|test|name|method|case|scenario|operation)|.*[,;\t][ \"]*+benchmark", re.I
)
_RULE = re.compile(r'[\s|:+=_─,;"-]*+')
_FIGURES = re.compile(rf"(?:\s\s|\t)[0-9]|[0-9][.,][0-9]++[%xkKMG]?(?!\S)|{_UNIT}|±")
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Za-z]++ (?=[A-Za-z])")
_LABEL = re.compile(r"\S++ [0-9.]++:?")
_NAMED = re.compile(r"\s*+(?:[a-z]\w*+\.)*+[A-Z][\w$]*+\.[a-z_$]\S*+(?:\s\s.*+|(?: [\w.]++)?)$")
_LONGEST_ROW_CHARS = 2000  # No table is wider, and this bounds the work on other lines.


class Tables:
    def __init__(self, take: Callable[[list[TableRun], int, bool], None], unread: list[Unread]) -> None:
        """`take` gets the runs of a table, its first line, and whether it has a heading of its own."""
        self._take, self._unread = take, unread
        self._heading: TableHeading | None = None  # It also serves the rows after a remark.
        self._heading_text: str | None = None  # None once such a remark has come
        self._lines: list[tuple[int, str]] = []
        self._above = ""

    @property
    def is_open(self) -> bool:
        return bool(self._lines) or self._heading_text is not None

    def read(self, number: int, line: str, above: str) -> bool:
        """Whether the line is part of a table. `above` is the last line that was part of nothing."""
        text = without_marks(line[:_LONGEST_ROW_CHARS])
        if self.is_open and (_RULE.fullmatch(text) or self._extends_heading(text)):
            return True
        if above.startswith("Benchmark  ") and (whole := heading_of(above + text)) and whole.has("mode"):
            text, above = above + text, ""  # A terminal has broken the heading inside a title.
        is_result = _CLUE.search(text) and _RESULT.search(text)
        if not is_result and _MAY_BE_HEADING.match(text) and (heading := heading_of(text)):
            if heading.is_sure or not self._lines:
                above = above if self._lines or self._heading_text is None else self._heading_text
                self.pause()
                self._heading, self._heading_text, self._above = heading, text, above
            return True
        if not is_result and not (self.is_open and self._may_be_row(text.rstrip())):
            return False
        self._above = self._above if self.is_open else above
        self._lines.append((number, text))
        return True

    def pause(self) -> None:
        lines, self._lines = self._lines, []
        is_headed, self._heading_text = self._heading_text is not None, None
        if not lines:
            return
        unread: list[Unread] = []
        runs = runs_of(self._rows(lines, unread), self._above, unread)
        if runs or not self._heading or self._heading.is_sure or any(_RESULT.search(x) for _, x in lines):
            self._unread += unread
        self._take(runs, lines[0][0], is_headed)

    def close(self) -> None:
        if self._lines or self._heading:
            self.pause()
            self._heading = None

    def _extends_heading(self, text: str) -> bool:
        """A wrapped heading goes on between two words or inside one."""
        heading, start = self._heading, self._heading_text
        if not heading or not start or self._lines or heading.has("unit") or re.search("[0-9:|]", text):
            return False
        longer = [each for gap in ("  ", "") if (each := heading_of(start + gap + text)) and each.has("unit")]
        self._heading = min(longer, key=lambda each: each.has("open"), default=heading)
        return bool(longer)

    def _may_be_row(self, text: str) -> bool:
        """A row of a hand-made table, or a piece of a wrapped one. "JDK 21" is a label, and neither."""
        if self._heading and (delimiter := self._heading.delimiter) and delimiter in text:
            cells = cells_of(text, delimiter)
            name = cells[self._heading.name_at :][:1]
            is_named = bool(name) and not name[0][:1].isdecimal()
            is_sheet = delimiter in "|\t" or len(cells) > 2 or text.startswith('"')
            return is_named and is_sheet and (self._heading.is_sure or any(x[:1].isdecimal() for x in cells))
        last = [line for _, line in self._lines[1 - LINES_PER_ROW :]]
        if any(is_finished_by(last[start:], text, self._heading) for start in range(len(last))):
            return True
        is_prose = len(_PLAIN_WORD.findall(text)) > 1 or _LABEL.fullmatch(text.strip())
        return bool(_NAMED.match(text) or (_FIGURES.search(text) and not is_prose))

    def _rows(self, lines: list[tuple[int, str]], unread: list[Unread]) -> dict[int, ScoreRow]:
        rows, at = {}, 0
        while at < len(lines):
            number = lines[at][0]
            try:
                rows[number], taken = unwrapped(
                    [text for _, text in lines[at : at + LINES_PER_ROW]], self._heading
                )
            except Unreadable as reason:
                unread.append(Unread(number, str(reason)))
                taken = 1
            at += taken
        return rows
