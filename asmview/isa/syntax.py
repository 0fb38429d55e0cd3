"""Prints an x86 instruction in AT&T or Intel syntax, from its parsed operands."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from asmview.isa import x86
from asmview.model.code import Instruction, Operand

Syntax = Literal["att", "intel"]
SYNTAX_NAMES: dict[Syntax, str] = {"att": "AT&T", "intel": "Intel"}

_SUFFIXES = {8: "b", 16: "w", 32: "l", 64: "q"}
_WIDTHS = {8: "BYTE", 16: "WORD", 32: "DWORD", 64: "QWORD", 80: "TBYTE"}
_WIDTHS |= {128: "XMMWORD", 256: "YMMWORD", 512: "ZMMWORD"}
_ATT_NAMES = {"cbw": "cbtw", "cwde": "cwtl", "cdqe": "cltq", "cwd": "cwtd", "cdq": "cltd", "cqo": "cqto"}
_INTEL_NAMES = {att: intel for intel, att in _ATT_NAMES.items()}
_BITS = {letter: bits for bits, letter in _SUFFIXES.items()}
# AT&T ends a mnemonic in the size of its operands. The x87 has other letters for floats, and for integers.
_SIZED = (
    (r"(f(?:ld|stp?|add|mul|subr?|divr?|comp?))([slt])?", {"s": 32, "l": 64, "t": 80}),
    (r"(fi(?:ld|stp?|sttp))(s|ll?)?", {"s": 16, "l": 32, "ll": 64}),
    (rf"({x86.SIZED}|movs|cmps|lods|movnti|movbe|sh[lr]d|rc[lr]|cmovn?c)([bwlq])?", _BITS),
)
_WIDENS = r"(mov[sz])(?:xd?|([bwl])[wlq])"
_OTHER_REGISTERS = r"rip|k[0-7]|mm[0-7]|st(?:\(?[0-7]\)?)?"
_STRINGS = r"(stos|scas|lods|movs|cmps)[bwdlq]?"
# Their register tells nothing about the size of their memory operand.
_MIXED = r"v?cvtsi2s[sd]|crc32|s[ah][lr]|r[oc][lr]"
_FIXED = {8: r"prefetch\w*|clflush\w*|clwb", 32: r"v?(?:ld|st)mxcsr", 64: r"call|jmp"}
_SCALAR = r"v?(?:mov|add|sub|mul|div|sqrt|m[ai][nx]|u?comi|fn?m(?:add|sub)\d+)s([sd])"
_WHOLE = r"v?(?:mov(?:nt)?(?:dq[au]?\d*|[au]p[sd])|(?:add|sub|mul|div|x?or|and)p[sd]|p(?:add|sub).)"
# The two syntaxes differ in more than spelling here: AT&T swaps fsub with fsubr, has its own ways with enter
# and ports, and ends a conversion that narrows in a width.
_IRREGULAR = r"f(?:sub|div)r?p?|(?:enter|in|out)[bwlq]?|v(?:cvtt?(?:pd|u?qq)2|fpclass)\w+"
_UNPARSED = r"(?i)bcst|sae|\b[fo]word"


class Spelling(NamedTuple):
    mnemonic: str
    operands: str
    foreign: Syntax | None = None  # the syntax that it has kept, where it cannot be converted

    @property
    def text(self) -> str:
        return " ".join(f"{self.mnemonic} {self.operands}".split())


def syntax_of(instruction: Instruction) -> Syntax | None:
    """None where its operands do not tell, and on AArch64, which has only one."""
    if "%" in instruction.operands or instruction.operands.startswith("$"):
        return "att"
    names = (name for arg in instruction.args for name in (arg.name, arg.index_register))
    is_x86 = any(
        name in x86.REGISTERS or re.fullmatch(_OTHER_REGISTERS, name) for name in names if name != "sp"
    )
    return "intel" if is_x86 or " ptr " in instruction.operands.lower() else None


def syntax_among(instructions: Iterable[Instruction]) -> Syntax | None:
    return next(filter(None, map(syntax_of, instructions)), None)


def spelled(instruction: Instruction, syntax: Syntax | None) -> Spelling:
    """It stays as it was printed if it is in that syntax, or if none is given."""
    own, operands = syntax_of(instruction), instruction.operands
    if not syntax or own == syntax:
        return Spelling(instruction.mnemonic, operands)
    *prefixes, name = instruction.mnemonic.split()
    if not own:
        name, operands = _without_places(name, operands, syntax)
    elif _is_convertible(name, instruction):
        name, operands = (_att if syntax == "att" else _intel)(name, instruction)
    else:
        return Spelling(instruction.mnemonic, operands, own)
    return Spelling(" ".join([*prefixes, name]), operands)


def _without_places(name: str, operands: str, syntax: Syntax) -> tuple[str, str]:
    if syntax == "att":
        return _ATT_NAMES.get(name, name), f"${operands}" if name == "push" else operands
    return _INTEL_NAMES.get(name, re.sub(r"(?<=call|.jmp|.ret)q$", "", f" {name}").strip()), operands


def _is_convertible(name: str, instruction: Instruction) -> bool:
    args, text = instruction.args, instruction.operands
    if any(arg.kind not in ("register", "memory", "immediate") for arg in args) or re.search(_UNPARSED, text):
        return False
    if "%" in text and text.count("$") != sum(arg.kind == "immediate" for arg in args):
        return False  # In AT&T a bare number is an address.
    in_memory = any(arg.kind == "memory" for arg in args)
    return not re.fullmatch(_IRREGULAR, name) or name[0] == ("f" if in_memory else "v")


def _att(name: str, instruction: Instruction) -> tuple[str, str]:
    args = instruction.args
    memory = next((arg for arg in args if arg.kind == "memory"), None)
    bits = 80 if "tbyte" in instruction.operands.lower() else memory.bits if memory else 0
    if widens := re.fullmatch(_WIDENS, name):
        sizes = [_SUFFIXES.get(arg.bits or _register_bits([arg]), "") for arg in reversed(args)]
        name = widens[1] + "".join(sizes) if all(sizes) else name
    elif (string := re.fullmatch(_STRINGS, name)) and 0 < bits <= 64 and _register_bits(args) <= 64:
        name = string[1] + _SUFFIXES[bits]
    elif not _register_bits(args) or re.fullmatch(_MIXED, name):
        letters = next((sizes for stems, sizes in _SIZED if re.fullmatch(stems, name)), {})
        name += next((x for x, size in letters.items() if size == bits and name not in ("call", "jmp")), "")
    star = "*" if name in ("call", "jmp") else ""
    return name, star + ",".join(_att_operand(arg, bits or _register_bits(args)) for arg in reversed(args))


def _att_operand(arg: Operand, bits: int) -> str:
    if arg.kind == "immediate":
        return f"${_constant(arg.value, bits)}"
    text = f"%{_register(arg.name)}"
    if arg.kind == "memory":
        index = f",%{arg.index_register},{arg.scale}" if arg.index_register else ""
        base = f"%{arg.name}" if arg.name else ""
        registers = f"({base}{index})" if base or index else ""
        offset = f"{arg.value:#x}" if arg.value or not arg.name else ""
        text = (f"%{arg.segment}:" if arg.segment else "") + offset + registers
    return text + "".join(f"{{%{mask}}}" if mask.startswith("k") else f"{{{mask}}}" for mask in arg.masks)


def _intel(name: str, instruction: Instruction) -> tuple[str, str]:
    args, bits = instruction.args, 0
    widest = _register_bits(args)
    if (widens := re.fullmatch(_WIDENS, name)) and len(args) == 2:
        bits = _BITS.get(widens[2], 0)
        if bits:
            name = widens[1] + ("xd" if bits == 32 else "x")
    elif name in x86.CROSSING_MOVES and widest >= 128:
        bits = 32 if name.endswith("d") else 64
    elif scalar := re.fullmatch(_SCALAR, name):
        bits = 32 if scalar[1] == "s" else 64
    elif re.fullmatch(_WHOLE, name):
        bits = 0 if any("1to" in mask for arg in args for mask in arg.masks) else widest
    elif not re.fullmatch(r"cmovn?[bl]", name):  # These letters are conditions.
        for stems, sizes in _SIZED:
            if sized := re.fullmatch(stems, name):
                name = sized[1]
                usual = 64 if name in ("push", "pop") else 0 if re.fullmatch(_MIXED, name) else widest
                bits = 0 if name == "lea" or name.endswith("2si") else sizes.get(sized[2], usual)
    bits = next((size for size, names in _FIXED.items() if re.fullmatch(names, name)), bits)
    return name, ",".join(_intel_operand(arg, bits, bits or widest) for arg in args)


def _intel_operand(arg: Operand, accessed: int, bits: int) -> str:
    """The width of an access is left out where it is not certain. The register then implies it."""
    if arg.kind == "immediate":
        return _constant(arg.value, bits)
    text = _register(arg.name)
    if arg.kind == "memory":
        index = f"{arg.index_register}*{arg.scale}" if arg.index_register else ""
        registers = "+".join(filter(None, [arg.name, index]))
        offset = f"{arg.value:+#x}" if arg.value else ""
        address = registers + offset if registers else f"{arg.value:#x}"
        width = f"{_WIDTHS[accessed]} PTR " if accessed else ""
        text = f"{width}{arg.segment}:[{address}]" if arg.segment else f"{width}[{address}]"
    return text + "".join(f"{{{mask}}}" for mask in arg.masks)


def _register(name: str) -> str:
    """fcml writes r8l for r8b, and st1 for st(1)."""
    return re.sub(r"^st(\d)$", r"st(\1)", re.sub(r"(?<=\d)l$", "b", name))


def _register_bits(args: Iterable[Operand]) -> int:
    registers = (arg.name for arg in args if arg.kind == "register")
    return max((x86.REGISTERS.get(name, (name, 0))[1] for name in registers), default=0)


def _constant(value: int, bits: int) -> str:
    """A mask of 64 bits is known by its digits, so it has no sign."""
    return f"{value % (1 << bits) if bits == 64 else value:#x}"
