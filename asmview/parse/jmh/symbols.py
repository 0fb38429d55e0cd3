"""The title of a region or a row of a table, through symbols.lark."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from lark import Token, Transformer, v_args
from msgspec import Struct
from msgspec.structs import replace

from asmview.model.code import Tier
from asmview.parse.grammar import Grammar

Parsed = TypeVar("Parsed")
_COUNT = re.compile("[0-9]++")
_VERSION = re.compile(r", version (?:[0-9]++, compile id )?([0-9]{1,9})$")
_ZING_TIERS = {"[Falcon]": "falcon", "[C1]": "c1", "[C2]": "c2"}


class Owner(Struct, frozen=True):
    symbol: str = ""
    source: str = ""
    tier: Tier | None = None
    compile_id: int | None = None


class Total(Struct, frozen=True):
    kind: str  # REGION_TOTAL, TABLE_TOTAL or OTHERS


@v_args(inline=True)
class _Owners(Transformer[Any, Any]):
    def compiled(self, compiler: str, level: str | None) -> Owner:
        source = f"{compiler}, level {level}" if level else str(compiler)
        tier = Tier(compiler=compiler.lower(), level=int(level) if level else None)
        return Owner(source=source, tier=None if compiler == "Unknown" else tier)

    def uncompiled(self, source: str) -> Owner:
        return Owner(source=str(source))

    def symbol(self, name: str, version: str | None, library: str | None) -> Owner:
        name = name.strip()
        compiler = next((tier for suffix, tier in _ZING_TIERS.items() if name.endswith(suffix)), None)
        tier = Tier(compiler=compiler, level=None) if compiler else None
        return Owner(name, (library or "")[1:-1], tier, int(version.split()[-1]) if version else None)

    def owned(self, source: Owner | str | None, symbol: Owner) -> Owner:
        if isinstance(source, Owner):
            return replace(source, symbol=symbol.symbol, compile_id=symbol.compile_id)
        return replace(symbol, source=str(source or symbol.source))

    def unowned(self, symbol: Owner) -> Owner:
        return symbol

    source_alone = unowned

    def unowned_name(self, name: str, _version: str | None) -> Owner:
        return Owner(str(name))

    def total(self, token: Token) -> Total:
        return Total(token.type)


_GRAMMAR = Grammar("symbols", ["title", "row", "bare_row"], _Owners())
_title: Callable[[str], Owner | None] = _GRAMMAR.parser("title")
_row: Callable[[str], Owner | Total | None] = _GRAMMAR.parser("row")
parse_bare_row: Callable[[str], Owner | Total | None] = _GRAMMAR.parser("bare_row")


def parse_title(text: str) -> Owner | None:
    return _by_shape(_title, text)


@lru_cache(maxsize=1 << 12)
def parse_row(text: str) -> Owner | Total | None:
    return (
        _row(_COUNT.sub("0", text)) if text.startswith(("<total ", "<...other ")) else _by_shape(_row, text)
    )


def _by_shape(parse: Callable[[str], Parsed], text: str) -> Parsed | Owner:
    """Most rows differ only in the number of their compilation, so the grammar reads each shape once."""
    if (version := _VERSION.search(text)) and isinstance(
        owner := parse(f"{text[: version.start()]}, version 0"), Owner
    ):
        return owner if owner.compile_id is None else replace(owner, compile_id=int(version[1]))
    return parse(text)
