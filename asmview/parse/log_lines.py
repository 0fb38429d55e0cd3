"""One line of a JMH log, through log.lark."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lark import Transformer, Tree, v_args

from asmview.parse.grammar import Grammar
from asmview.parse.numbers import decimal

_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


class Value(NamedTuple):
    number: float | None
    approximate: bool = False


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
        _, ten, exponent = text.translate(_SUPERSCRIPTS).partition("10-")
        # A wrong encoding loses the exponent, and all that is left is "about nothing".
        return Value(float(f"1e-{exponent}") if ten and exponent.isdecimal() else 0.0, approximate=True)

    def no_value(self) -> Value:
        return Value(None)

    def parameter(self, name: str, value: str | None) -> tuple[str, str]:
        return str(name), str(value or "")


parse_log_line: Callable[[str], Tree[Any] | None] = Grammar("log", ["line"], _Values()).parser("line")
