"""One operand, through operands.lark."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from lark import Transformer, v_args
from msgspec.structs import replace

from asmview.model.code import Operand
from asmview.parse.grammar import Grammar
from asmview.parse.numbers import integer

_HEX = re.compile(r"\b0x([0-9a-f]++)(?![\w.])")
_WIDTHS = {"byte": 8, "word": 16, "dword": 32, "qword": 64, "mmword": 64}


@v_args(inline=True)
class _Operands(Transformer[Any, Operand]):
    def NUMBER(self, text: str) -> int:
        return _signed(integer(text))

    def ATT_REGISTER(self, text: str) -> str:
        return text[1:]

    def register(self, name: str, *_others: str) -> Operand:
        return Operand("register", str(name))

    def immediate(self, value: int) -> Operand:
        return Operand("immediate", value=value)

    def ATT_SEGMENT(self, text: str) -> str:
        return text.strip("%:")

    SEGMENT = ATT_SEGMENT

    def masked(self, operand: Operand, *masks: str) -> Operand:
        return replace(operand, masks=tuple(mask.strip("{%}") for mask in masks))

    def att_absolute(self, segment: str, address: int) -> Operand:
        return Operand("memory", value=address, segment=segment)

    att_register = register
    att_immediate = immediate

    def att_memory(
        self, segment: str | None, offset: int | None, base: str | None, index: str | None, scale: int | None
    ) -> Operand:
        return _memory(base or "", offset or 0, index or "", scale or 1, 0, segment)

    def absolute(self, width: str | None, segment: str, address: int) -> Operand:
        return Operand("memory", value=address, bits=_bits(width), segment=segment)

    def scaled(self, register: str, scale: int) -> Operand:
        return Operand("memory", index_register=str(register), scale=scale)

    def shift(self, kind: str, amount: int | None) -> Operand:
        return Operand("shift", str(kind), amount or 0)

    def symbol(self, name: str) -> Operand:
        return Operand("symbol", str(name))

    def stub_offset(self, name: str, _offset: int, address: int | None) -> Operand:
        return self.symbol(name) if address is None else self.immediate(address)

    def memory(self, width: str | None, segment: str | None, *terms: Operand) -> Operand:
        base, index, scale, offset = "", "", 1, 0
        for term in terms:
            if term.kind == "register" and not base:
                base = term.name
            elif term.kind in ("register", "memory"):
                index, scale = term.name or term.index_register, term.scale
            elif term.kind == "shift":
                scale = 1 << term.value % 8
            else:
                offset += term.value
        return _memory(base, offset, index, scale, _bits(width), segment)


def _memory(base: str, offset: int, index: str, scale: int, bits: int, segment: str | None) -> Operand:
    if not base and scale == 1:  # Graal's [rax*1+0xc] is [rax+0xc].
        base, index = index, ""
    return Operand("memory", base, offset, index, scale, bits, segment or "")


def _signed(value: int) -> int:
    """Intel syntax and fcml print -1 as 0xffffffffffffffff."""
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def _bits(width: str | None) -> int:
    return _WIDTHS.get(width.split()[0].lower(), 0) if width else 0


_parse: Callable[[str], Operand | None] = Grammar("operands", ["operand"], _Operands()).parser("operand")


@lru_cache(maxsize=1 << 14)
def parse_operand(text: str) -> Operand:
    """Most operands differ only in one hex number, so the grammar reads each shape once."""
    before, *numbers = _HEX.split(text)
    if len(numbers) == 2 and (shape := _parse(f"{before}0x1{numbers[1]}")) and abs(shape.value) == 1:
        return replace(shape, value=_signed(shape.value * int(numbers[0], 16)))
    return _parse(text) or Operand("unreadable", text)
