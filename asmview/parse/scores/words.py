"""The words of a row, through scores.lark, and the figures among them."""

import csv
import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from asmview.parse.grammar import Grammar
from asmview.parse.numbers import decimal

_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__|`)(?=[^\s*_`])([^|*`]{1,200}?)(?<=\S)\1(?![\w*])")
_TAG = re.compile(r"</?(?:b|i|em|strong|code|tt|sub|sup|br|summary|details|h[1-6]|p) ?/?>|\\(?=_)")
_MARK = re.compile(r"[*`<\\]|__")
_NUMBER = re.compile(r"(?:\(99[.,]9%\))|([0-9][0-9.,'_eE+-]*+)")
_SPACED_THOUSANDS = re.compile(r"(?<![0-9.,])[0-9]{1,3}(?: [0-9]{3})+(?![0-9])")
_EITHER_MARK = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_SCALES = {"k": "e3", "K": "e3", "M": "e6", "G": "e9"}


class Word(Struct, frozen=True):
    kind: str  # a terminal of the grammar
    text: str
    start: int
    end: int


class Figure(Struct, frozen=True):
    """A word, with the error and the unit that follow it if it is a number."""

    word: Word
    error: str = ""
    unit: str = ""

    @property
    def is_number(self) -> bool:
        return self.word.kind in ("NUMBER", "TINY")

    @property
    def is_bare(self) -> bool:
        return self.word.kind == "NUMBER" and not self.error and not self.unit

    @property
    def decimals(self) -> int:
        fraction = re.search(r"[.,]([0-9]++)(?: ?[kKMG])?$", self.word.text)
        return len(fraction[1]) if fraction else 0

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.word.text, self.error, self.unit]))


_GRAMMAR = Grammar("scores", ["row"])


@lru_cache(maxsize=1 << 12)
def _words(text: str) -> list[Word]:
    found = _GRAMMAR.tokens.finditer(text)
    return [Word(str(x.lastgroup), x[0], *x.span()) for x in found if x.lastgroup != "SPACE"]


def figures_of(text: str) -> list[Figure]:
    figures: list[Figure] = []
    for word in _words(text.strip()):
        last = figures[-1] if figures and figures[-1].is_number and not figures[-1].unit else None
        if last and word.kind == "ERROR" and not last.error:
            figures[-1] = replace(last, error=word.text)
        elif last and word.kind == "UNIT":
            figures[-1] = replace(last, unit=word.text)
        else:
            figures.append(Figure(word))
    return figures


@lru_cache(maxsize=1 << 12)
def figure_in(cell: str) -> Figure | None:
    """The one that a cell opens with. Only within a cell is a space sure to group thousands."""
    figures = figures_of(_SPACED_THOUSANDS.sub(lambda number: number[0].replace(" ", ""), cell))
    return figures[0] if figures and not any(each.is_number for each in figures[1:2]) else None


@lru_cache(maxsize=1 << 8)
def is_unit(text: str) -> bool:
    return [each.word.kind for each in figures_of(text)] == ["UNIT"]


def without_marks(text: str) -> str:
    return _EMPHASIS.sub(r"\2", _TAG.sub("", text)) if _MARK.search(text) else text


def cells_of(text: str, delimiter: str) -> list[str]:
    text = text.strip(" ")
    if delimiter == "|":  # Jira doubles the bars of a heading.
        text = text.replace("||", "|") if text.startswith("||") and text.endswith("||") else text
        text = text.removeprefix("|").removesuffix("|") if text.startswith("|") else text
    try:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def digits_of(text: str) -> str:
    return next(filter(None, _NUMBER.findall(text)), "")


def decimal_mark(numbers: Iterable[str]) -> str | None:
    """What these numbers prove. 1,234 proves nothing, but 0,234 and 1.234,5 and 1.234.567 do."""
    for number in numbers:
        marks = re.findall("[.,]", number)
        if marks and not _EITHER_MARK.fullmatch(number):
            groups_only = len(marks) > 1 and len(set(marks)) == 1
            return {".": ",", ",": "."}[marks[0]] if groups_only else str(marks[-1])
    return None


def value_of(text: str, mark: str) -> float:
    """Of a number or an error, with the K or M that may follow it."""
    number = digits_of(text)
    whole, _, fraction = number.partition(mark)
    if not re.fullmatch(r"[0-9]++(?:[eE].*)?|[0-9]{1,3}(?:[.,'_][0-9]{3})++", whole):
        raise ValueError(number)
    scale = _SCALES.get(text.rstrip(")")[-1], "")
    return decimal(re.sub("[.,'_]", "", whole) + (f".{fraction}" if fraction else "") + scale)
