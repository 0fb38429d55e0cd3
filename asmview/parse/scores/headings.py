"""What the columns of a table hold, going by their titles."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from asmview.parse.scores.words import cells_of, figures_of, is_unit

# An open column has a title of the author's own, so its cells have to tell what it is.
# A tag is a column that someone added, and which may tell the runs apart.
Role = Literal["name", "param", "mode", "count", "threads", "score", "error", "unit", "other", "open", "tag"]

_NAME = re.compile(r"(?:bench(?:mark)?|test|name|method|case|scenario|operation)s?\b", re.I)
_RUN = (
    r"before|after|old|new|base(?:line)?|patch(?:ed)?|master|main(?:line)?|trunk|head|pr"
    r"|orig(?:inal)?|(?:open)?jdk|java"
)
_CHANGE = (
    r"change|diff\w*|delta|Δ|speed-? ?up|gain|ratio|uplift|improve\w*|regress\w*|factor|faster|slower|vs"
    r"|notes?|comments?|remarks?|std\.? ?dev|p-value|alloc\w*|B/op|min|max|median|cv"
)
# The first that fits decides.
_TITLES: dict[str, Role] = {
    r"\([\w$]+\)|param(?:: |\.\.).*": "param",
    "mode": "mode",
    "cnt|samples|iterations": "count",
    "thr|threads": "threads",
    "units?": "unit",
    r".+ ?(?:±|\+/-) ?err.*": "score",
    r".*\berr(?:or)?\b.*|(?:±|\+/-).*": "error",
    rf"(?:{_RUN})(?![a-z])(?:(?!\bvs\b|%|/(?!op|.?s)).)*": "score",
    rf".*(?:\b(?:{_CHANGE})\b|%|\w/(?:{_RUN})\b).*|[x×]": "other",
    r".*\b(?:score|mean)\b.*": "score",
}
_NOT_A_LABEL = re.compile(r"(?:±|\+/-) ?err\w*|\b(?:score|mean|time|throughput)\b", re.I)
_BRACKETED = re.compile(r"[(\[,] ?([^\s()\[\],]++)[)\]]?|(\S+/\S+)")
# Beside "Score", this heads numbers of versions, and not the scores of another run.
_VERSION = re.compile(r"(?:(?:open)?jdk|java)(?:[ _.]?version)?", re.I)
_INDEX = re.compile(r"|index|Unnamed: .*|X|#", re.I)  # the numbers of the rows, as pandas and R title them
_PIECE = re.compile(r"\S++(?: \S++)*+")
_WORD = re.compile(r"(?:(?:Score|Mean) error|Score Error \(99.9%\)|\S++)")


class ScoreColumn(Struct, frozen=True):
    role: Role
    title: str = ""  # a parameter's name, or the label of a score's run
    unit: str = ""
    end: int = 0  # where its title ends on the line


class TableHeading(Struct, frozen=True):
    columns: tuple[ScoreColumn, ...]
    delimiter: str | None = None  # None where spaces part the columns
    # Any Markdown table has a heading. Only under one that speaks of benchmarks is each row a result.
    is_sure: bool = True

    @property
    def name_at(self) -> int:
        return next(at for at, column in enumerate(self.columns) if column.role == "name")

    def has(self, role: Role) -> bool:
        return any(column.role == role for column in self.columns)


@lru_cache(maxsize=256)
def heading_of(text: str) -> TableHeading | None:
    if sheet := _sheet(text):
        return sheet
    named = _NAME.match(text.lstrip(' \t|"'))
    delimiter = next((each for each in "|;,\t" if len(cells_of(text, each)) > 1 and named), None)
    if text.lstrip().startswith("|"):
        delimiter = "|"
    if delimiter and (delimiter != "\t" or "  " not in text):
        titles = [(title, 0) for title in cells_of(text, delimiter)]
    elif named or re.match(r"\s*(?:\([\w$]+\)\s+)*Mode\s", text):
        delimiter, titles = None, _titles(text)
        if not named:
            titles.insert(0, ("Benchmark", 0))
    else:
        return None
    if len(titles) < 2 or any(_is_figure(title) for title, _ in titles):
        return None
    first = next((at for at, (title, _) in enumerate(titles[:2]) if _NAME.match(title)), 0)
    name = ScoreColumn("name", unit=unit_in(titles[first][0]))
    columns = (*[ScoreColumn("tag")] * first, name, *_columns(titles[first + 1 :]))
    known = [column.role for column in columns[1:] if column.role not in ("open", "other", "name")]
    if delimiter == "|":
        is_sure = {"mode", "error", "unit"}.intersection(known) or titles[first][0].lower().startswith(
            "bench"
        )
        return TableHeading(columns, delimiter, bool(is_sure))
    # "Benchmark results before the change:" is a sentence.
    is_long = len(titles) > 2 or known == ["param"]  # The latter is wrapped.
    is_spaced = not delimiter and is_long and re.search(r"\S\s\s+\S", text)
    is_all_known = len(columns) > 2 and all(column.role != "open" for column in columns) and known
    fits = is_spaced or len(known) > 2 or is_all_known or (delimiter == "\t" and len(columns) > 2)
    return TableHeading(columns, delimiter) if fits and not text.rstrip().endswith((":", ".")) else None


def _sheet(text: str) -> TableHeading | None:
    """One with JMH's own titles, whose columns a tool may have reordered or added to."""
    for delimiter in "|;,\t":
        titles = cells_of(text, delimiter)
        names = [title.lower() for title in titles]
        if {"benchmark", "score"} <= set(names) and (delimiter != "\t" or "  " not in text):
            name_at = names.index("benchmark")
            columns = [_sheet_column(title, at < name_at) for at, title in enumerate(titles)]
            columns[name_at] = ScoreColumn("name")
            return TableHeading(tuple(columns), delimiter)
    return None


def _sheet_column(title: str, is_before_name: bool) -> ScoreColumn:
    (column,) = _columns([(title, 0)])
    if is_before_name and _INDEX.fullmatch(title):
        return ScoreColumn("other")
    is_added = column.role in ("open", "score") and "score" not in title.lower()
    return ScoreColumn("tag") if is_added and (is_before_name or _VERSION.fullmatch(title)) else column


def _titles(text: str) -> list[tuple[str, int]]:
    """Two spaces part titles. So does one, between JMH's own words or where the paste collapsed them."""
    titles: list[tuple[str, int]] = []
    pieces = list(_PIECE.finditer(text))
    for piece in pieces:
        words = [(word[0], piece.start() + word.end()) for word in _WORD.finditer(piece[0])]
        roles = [_role(word) for word, _ in words]
        is_own = not {"open", "other"}.intersection(roles if titles else roles[1:])
        has_suffix = roles[0] in ("score", "error") and "param" in roles
        is_one = len(words) == 2 and "score" in roles and not re.fullmatch("Score Error|Cnt Score", piece[0])
        apart = len(pieces) == 1 or (is_own and not has_suffix and not is_one)
        titles += words if apart else [(piece[0], piece.end())]
    return titles


def _columns(titles: list[tuple[str, int]]) -> list[ScoreColumn]:
    columns = []
    for title, end in titles:
        role, unit = _role(title), unit_in(title)
        if role == "param":
            title, unit = re.split(r": |\.\.", title)[-1].strip("()"), ""
        elif role == "score" or unit:
            title = _NOT_A_LABEL.sub("", title.replace(unit, "") if unit else title)
            title = re.sub(r"[(\[] *[)\]]", "", title).strip(" ,:-_")
            title = title[1:-1].strip(" ,") if re.fullmatch(r"\([^()]*\)", title) else title
        columns.append(ScoreColumn(role, title, unit, end))
    return columns


@lru_cache(maxsize=256)
def unit_in(text: str) -> str:
    """Such as that of "Before (ns/op)"."""
    return next(filter(is_unit, (x[1] or x[2].strip("()[]:.,") for x in _BRACKETED.finditer(text))), "")


def _role(title: str) -> Role:
    return next((role for pattern, role in _TITLES.items() if re.fullmatch(pattern, title, re.I)), "open")


def _is_figure(title: str) -> bool:
    return any(each.is_number or each.word.kind == "MODE" for each in figures_of(title)[:1])
