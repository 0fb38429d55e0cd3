"""Cuts a line of a listing into fragments, and parses those through listing.lark."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from lark import Transformer, Tree, v_args
from msgspec import Struct

from asmview.model.code import Bytecode, Frame, Operand, Relocation
from asmview.parse.grammar import Grammar
from asmview.parse.listing.operands import parse_operand
from asmview.parse.numbers import integer

_FRAME_NUMBERS = re.compile(r"@(-?[0-9]{1,9}) \(line ([0-9]{1,9})\)$")
# This matches twice as fast as the grammar's GUTTER, which takes whatever is left.
_USUAL_GUTTER = r" *+(?:[0-9]++\.[0-9]++% ++|)│*+ *+"
_NULL_CHECK = "; implicit exception"  # An address follows, which nothing needs.
_WITHOUT_OPERANDS = re.compile(r"(?:ret|nop|leave|hlt|vzeroupper|fprem|c[dlq][qtd][eo]?|pause|[lms]fence)q?")


class Resolved(Struct, frozen=True):
    address: int
    name: str | None


Remark = Bytecode | Frame | Relocation | Resolved | Tree[Any] | None


class Patterns(Struct, frozen=True):
    opening: re.Pattern[str]  # the gutter, and an address or the start of a comment
    code: re.Pattern[str]  # what follows the address
    operand: re.Pattern[str]
    cell: re.Pattern[str]


class CodeText(Struct, frozen=True):
    """What a line holds after its gutter and address."""

    dump: str
    mnemonic: str
    operands: str
    args: tuple[Operand, ...]
    relative: bool  # Zing's layout, whose jump operands are offsets
    note: str
    comment: str | None

    @property
    def unmistakable(self) -> bool:
        """Whether this is an instruction even without an address, where it might be prose."""
        if not self.args:
            return bool(self.mnemonic and _WITHOUT_OPERANDS.fullmatch(self.mnemonic))
        readable = all(arg.kind != "unreadable" for arg in self.args)
        names_place = any(arg.kind in ("register", "memory") for arg in self.args)
        return readable and (names_place or self.operands.startswith(("0x", "<", "..", "Stub::", "L0")))


@v_args(inline=True)
class _Remarks(Transformer[Any, Any]):
    def HEX(self, text: str) -> int:
        return integer(text)

    def bytecode(self, opcode: str, detail: str | None) -> Bytecode:
        return Bytecode(str(opcode), (detail or "").strip())

    def frame(self, method: str, bci: str, line: str | None) -> Frame:
        return Frame(str(method), int(bci), int(line) if line and int(line) >= 0 else None)

    def relocation(self, kind: str, detail: str | None) -> Relocation:
        return Relocation(str(kind), str(detail or ""))

    def constant(self, name: str) -> Relocation:
        return Relocation("constant", name.strip())

    def extent(self, start: int, end: int) -> range:
        return range(start, end)

    def resolved(self, address: int, name: str | None) -> Resolved:
        return Resolved(address, name and str(name))


GRAMMAR = Grammar("listing", ["line", "gutter", "comment", "vm_line"], _Remarks())
_parse_comment: Callable[[str], Remark] = GRAMMAR.parser("comment")
parse_vm_line: Callable[[str], Tree[Any] | None] = GRAMMAR.parser("vm_line")


@lru_cache(maxsize=1 << 15)
def parse_comment(text: str) -> Remark:
    """Most frames differ only in their numbers, so the grammar reads each method once."""
    if (
        (numbers := _FRAME_NUMBERS.search(text))
        and isinstance(frame := _parse_comment(f"{text[: numbers.start()]}@0"), Frame)
        and text.count("@") == 1
    ):
        return Frame(frame.method, int(numbers[1]), int(numbers[2]))
    return _parse_comment(_NULL_CHECK if text.startswith(_NULL_CHECK) else text)


def _terminal(name: str) -> str:
    return f"(?>{GRAMMAR.pattern(name)})"


@cache
def patterns() -> Patterns:
    """The rule `line` as patterns, which match 50 times faster than Lark parses."""
    gutter, address, label, cell = map(_terminal, ("GUTTER", "ADDRESS", "LABEL", "CELL"))
    dump, opcodes, note, comment = map(_terminal, ("DUMP", "OPCODE_BYTES", "NOTE", "COMMENT"))
    mnemonic, operand = _terminal("MNEMONIC"), _terminal("OPERAND")
    operands = rf"{operand}(?:,\s*+{operand})*+"
    instruction = rf"(?P<opcodes>{opcodes})?\s*+(?P<mnemonic>{mnemonic})\s*+(?P<operands>{operands})?"
    return Patterns(
        opening=re.compile(
            rf"(?P<gutter>{_USUAL_GUTTER}(?:(?=0x|[;A-Za-z])|{gutter}|))"
            rf"(?:(?P<address>{address}):\s*+|(?=(?P<comment>;))|{label}|)"
        ),
        code=re.compile(rf"(?:(?P<dump>{dump})|{instruction})?\s*+(?P<note>{note})?(?P<comment>{comment})?"),
        operand=re.compile(rf"\s*+({operand})"),
        cell=re.compile(cell),
    )


@lru_cache(maxsize=1 << 14)
def cut_code(text: str) -> CodeText:
    parts = patterns().code.match(text)
    assert parts  # Every part of the pattern is optional.
    dump, opcodes, mnemonic, operands, note, comment = parts.groups("")
    mnemonic = " ".join(mnemonic.split())
    return CodeText(
        dump, mnemonic, operands, _arguments(operands), bool(opcodes), note.strip(), comment or None
    )


@lru_cache(maxsize=1 << 14)
def _arguments(operands: str) -> tuple[Operand, ...]:
    args = tuple(map(parse_operand, patterns().operand.findall(operands)))
    is_att = "%" in operands or operands.startswith("$")
    return args[::-1] if is_att else args  # AT&T names the destination last.
