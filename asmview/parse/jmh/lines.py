"""One line of a JMH log, through log.lark."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from lark import Transformer, Tree, v_args
from msgspec import Struct

from asmview.parse.grammar import Grammar
from asmview.parse.numbers import decimal

_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


class Value(Struct, frozen=True):
    number: float | None
    approximate: bool = False


def tiny_value(text: str) -> Value:
    _, ten, exponent = text.translate(_SUPERSCRIPTS).partition("10-")
    # A wrong encoding loses the exponent, and all that is left is "about nothing".
    return Value(float(f"1e-{exponent}") if ten and exponent.isdecimal() else 0.0, approximate=True)


@v_args(inline=True)
class _Values(Transformer[Any, Any]):
    def DECIMAL(self, text: str) -> float:
        return decimal(text)

    def INT(self, text: str) -> int:
        return int(decimal(text))

    def QUOTED(self, text: str) -> str:
        return text[1:-1]

    def exact(self, number: float) -> Value:
        return Value(number)

    def tiny(self, text: str) -> Value:
        return tiny_value(text)

    def no_value(self) -> Value:
        return Value(None)

    def parameter(self, name: str, value: str | None) -> tuple[str, str]:
        return str(name), str(value or "")


GRAMMAR = Grammar("log", ["line"], _Values())
_parse: Callable[[str], Tree[Any] | None] = GRAMMAR.parser("line")


def parse_log_line(text: str) -> Tree[Any] | None:
    found = _single_terminals().fullmatch(text)
    return Tree(str(found.lastgroup), [text]) if found else _parse(text)


@cache
def _single_terminals() -> re.Pattern[str]:
    """Rules of one terminal whose lines never repeat."""
    rules = ("progress", "iteration", "statistics", "assembly_read")
    return re.compile("|".join(f"(?P<{rule}>{GRAMMAR.pattern(rule.upper())})" for rule in rules))
