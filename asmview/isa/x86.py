"""x86-64, as binutils, fcml, LLVM and capstone spell it."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from asmview.isa.effect import Area, Condition, Effect, OpKind, crossing
from asmview.model.code import Operand

NAME = "x86-64"
TRIPLE = "x86_64"
CAPSTONE = ("CS_ARCH_X86", "CS_MODE_64")
ALIGNMENT = 1
LONGEST = 15
JUMP_ORIGINS: tuple[int, ...] = (2, 5, 6)  # its end


def _registers() -> dict[str, tuple[str, int]]:
    """Each register's family and width."""
    spellings: list[tuple[str, ...]] = [(f"r{x}x", f"e{x}x", f"{x}x", f"{x}l", f"{x}h") for x in "abcd"]
    spellings += [(f"r{x}", f"e{x}", x, f"{x}l") for x in ("si", "di", "bp", "sp")]
    spellings += [(f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b", f"r{n}l") for n in range(8, 32)]
    table = {
        name: (names[0], bits)
        for names in spellings
        for name, bits in zip(names, (64, 32, 16, 8, 8), strict=False)
    }
    widths = {"x": 128, "y": 256, "z": 512}
    return table | {f"{x}mm{n}": (f"xmm{n}", bits) for x, bits in widths.items() for n in range(32)}


REGISTERS = _registers()
# HotSpot keeps the current thread in r15.
_AREAS: dict[str, Area] = {
    "rsp": "stack",
    "r15": "thread",
    "rip": "constants",
}

_SIZES = {"b": 8, "w": 16, "l": 32, "d": 32, "q": 64}
_FLOAT_SIZES = {"s": 32, "d": 64}
_PAGE_BYTES = 0x1000
# AT&T may end these in a size.
SIZED = (
    r"mov|movabs|add|sub|adc|sbb|cmp|test|and|andn|or|xor|inc|dec|neg|not|sh[lr]x?|sa[lr]x?|ro[lr]x?|lea"
    r"|i?mul|i?div|push|pop|call|ret|jmp|nop|leave|xchg|xadd|cmpxchg|bt[src]?|bs[fr]|bswap|bls[ri]|popcnt"
    r"|[lt]zcnt|crc32|scas|stos|v?cvtt?s[isd]2s[isd]|cmovn?(?:[abgl]e?|[eszpo])"
)
_SUFFIXED = f"({SIZED})([bwlq])"
_CONDITIONAL = r"(j|set|cmov)(n?(?:[abgl]e?|[ceszpo])|p[eo])"
_CONDITIONS = {
    "z": "e", "nz": "ne", "c": "b", "nae": "b", "nb": "ae", "nc": "ae", "na": "be", "nbe": "a",
    "nge": "l", "nl": "ge", "ng": "le", "nle": "g", "pe": "p", "po": "np",
}  # fmt: skip
_SPELLINGS = {
    "movabs": "mov", "sal": "shl", "movslq": "movsxd", "cltq": "cdqe", "cltd": "cdq", "cqto": "cqo",
    "repne": "repnz", "repe": "repz", "fnstsw": "fstsw",
    **{f"{op}{size}": op for op in ("fld", "fst", "fstp") for size in "sl"},
    **{f"mov{sign}{sizes}": f"mov{sign}x" for sign in "sz" for sizes in ("bw", "bl", "bq", "wl", "wq")},
}  # fmt: skip

_KINDS: tuple[tuple[OpKind, str], ...] = (
    ("jump", r"jmp"),
    ("branch", r"j\w+|loop\w*"),
    ("call", r"call"),
    ("return", r"ret"),
    ("stop", r"hlt|ud2|int3|\(bad\)|\.byte"),
    ("nop", r"nop|vzeroupper|wait"),
    ("prefetch", r"prefetch\w*"),
    ("compare", r"cmp|test|bt"),
    ("move", r"[vk]?mov\w*|push|pop|stos|leave"),
    ("float", r"f\w+|v?cvt\w+|v?\w+[sp][sd]|v?p(?:xor|and|or)"),
    (
        "integer",
        (
            r"add|sub|adc|sbb|andn?|x?or|inc|dec|neg|not|s[ha][lr][xd]?|ro[lr]x?|lea|i?mulx?|i?div|cmov\w+"
            r"|set\w+|c[dq]\w+|b[stlze]\w+|\w+cnt|pdep|pext|xchg|xadd|cmpxchg|crc32"
        ),
    ),
)
_ARITHMETIC = r"v?(?:(fn?m(?:add|sub)\d+)|add|sub|mul|div|sqrt)[sp][sd]|f(?:add|subr?|mul|divr?)p?"
# Scalar floating-point code uses these on xmm too: to negate, convert, select and copy.
_SCALAR_TOO = (
    r"v?(?:p?(?:xor|andn?|or)(?:p[sd]|[dq])?|cvtdq2p[sd]|blendvp[sd]|cmpunordp[sd]"
    r"|p(?:ins|ext)r[bwdq]|unpck\w+)"
)
_PACKED = r"v?(?:p(?!op|ush|ause|dep|ext$|refetch)\w+|\w+p[sd]|\w*broadcast\w+|aes\w+)"
_WHOLE_MOVE = r"v?mov(?:nt)?(?:dq[au]?\d*|[au]p[sd])"
_LANES = r"v?(?:\w+p(?P<float>[sd])|p(?:add|sub|mull|min|max|cmp|s[lr][la]|abs|opcnt)\w*(?P<int>[bwdq]))"
_SLOW = (
    r"i?div|v?(?:div|sqrt)[sp][sd]|f(?:prem|sin|cos|ptan|yl2x|2xm1|sqrt|div\w*)|[ms]fence|pause"
    r"|v\w*(?:gather|scatter)\w+"
)
_REPLACES = r"\w+cnt|set\w+|v\w+|cvt\w+2si|bs[fr]|bls[ri]"
_ZEROES = r"xor|sub|v?p?xor(?:p[sd]|[dq])?"
CROSSING_MOVES = ("movd", "movq", "vmovd", "vmovq")
_CONVERTS = r"v?cvtsi2s[sd]"
_KEEPS_FLAGS = r"lea|not|bswap|cmov\w+|set\w+|c[dq]\w+|\w+[lr]x|mulx|pdep|pext|crc32"


_FOR_LLVM = (
    (r"^(?:(?:data16|data32|cs|rex\S*) +)+", ""),  # the prefixes that pad a nop
    # The rest are fcml's.
    (r"\bmmword\b", "qword"),
    (r"^movsxd(?= .*%)", "movslq"),
    (r"^(callq?|jmpq?) (?=%|[^\s*]*\(%)", r"\1 *"),
)


class _Operation(Struct, frozen=True):
    """What the mnemonic alone tells."""

    op: str
    stem: str  # without prefixes
    kind: OpKind
    bits: int
    condition: Condition | None
    locked: bool
    slow: bool
    packed: Literal["wide", "in memory", "always"]
    lane_bits: int
    flops: int
    compares: bool
    replaces: bool  # its first operand, without reading it
    may_zero: bool
    converts: bool
    sets_flags: bool


def owns(mnemonic: str, args: tuple[Operand, ...]) -> bool:
    return any(arg.name in REGISTERS and arg.name != "sp" for arg in args)


def effect(mnemonic: str, args: tuple[Operand, ...]) -> Effect:
    registers: list[tuple[str, int]] = []
    widest = 0
    place = constant = None
    for arg in reversed(args):
        if arg.kind == "memory":
            place = arg
        elif arg.kind == "immediate":
            constant = arg.value
        elif arg.kind == "register" and (register := REGISTERS.get(arg.name)):
            registers.insert(0, register)
            widest = max(widest, register[1])
    does = _operation(mnemonic, widest >= 128)
    stem, kind = does.stem, does.kind
    if stem == "xchg" and len(args) == 2 and args[0] == args[1]:
        kind = "nop"
    if kind == "nop":
        return Effect(does.op, kind)
    if kind in ("branch", "jump", "call") and not place and not registers:
        return Effect(
            does.op, kind, constant=constant, condition=does.condition, uses_flags=bool(does.condition)
        )

    memory = None if stem == "lea" else place
    # A division, and a multiplication with one operand, work on rax and rdx.
    wide = stem in ("div", "idiv", "mul", "imul") and (len(args) == 1 or "div" in stem)
    computes = kind in ("integer", "float", "move") or (kind == "other" and widest >= 128)
    changes_first = bool(args) and computes and stem != "push" and not does.compares and not wide
    writes = _family(args[0].name) if changes_first and args[0].kind == "register" else ""
    replaces = does.replaces or (len(args) > 2 and "fm" not in stem[:4])
    reads = {family for family, _ in registers[1 if writes and replaces else 0 :]}
    zeroes = does.may_zero and len(args) > 1 and args[-1] == args[-2]
    base, index = (_family(place.name), _family(place.index_register)) if place else ("", "")
    reads = set() if zeroes else reads | {base, index} - {""}
    if wide or stem in ("cdq", "cqo"):
        writes, reads = "rax" if wide else "rdx", reads | {"rax", "rdx" if "div" in stem else "rax"}
    # A conversion fills part of its register, and so waits for whatever wrote the rest.
    merges = does.converts and len(registers) >= len(args) - 1 > 0
    stores = changes_first and args[0] is memory and not stem.startswith("fld")
    area: Area | None = _AREAS.get(memory.name, "heap") if memory else None
    # C2 stores zeros from r12, the base of compressed references, when that base is zero.
    if constant is None and (zeroes or (stores and len(registers) == 1 and registers[0][0] == "r12")):
        constant = 0
    packed = does.packed == "always" or widest > 128
    packed = packed or (does.packed == "in memory" and area == "heap")
    vector_bits = widest if widest >= 128 and packed and not zeroes else 0
    lanes = vector_bits // does.lane_bits if vector_bits and does.lane_bits else 1
    fence = stem in ("mfence", "sfence") or (does.locked and area == "stack")
    atomic = fence or does.locked or (stem == "xchg" and memory is not None)
    return Effect(
        op=does.op,
        kind="vector" if vector_bits and kind != "move" else kind,
        writes=writes,
        reads=frozenset(reads),
        memory=memory,
        area=area,
        loads=memory is not None and kind != "prefetch" and not (stores and kind == "move"),
        stores=stores,
        bits=(memory and memory.bits) or does.bits or (registers[0][1] if registers else 0),
        constant=constant,
        condition=does.condition,
        zero_test=stem == "test" and len(args) == 2 and args[0] == args[1],
        step=_step(stem, constant, place, widest or does.bits or (memory.bits if memory else 0)),
        shifts_right=stem == "shr",
        keeps_frame=stem in ("push", "pop", "leave") or writes == "rsp" or _bangs_stack(memory),
        saves_frame_pointer=area == "stack" and registers == [("rbp", 64)],
        atomic=atomic,
        slow=atomic or does.slow,
        vector_bits=vector_bits,
        lane_bits=does.lane_bits if vector_bits else 0,
        flops=does.flops * lanes,
        fence=fence,
        selects=stem.startswith("cmov"),
        base=base,
        index_register=index,
        last_register=_family(args[-1].name) if args and args[-1].kind == "register" else "",
        crosses=crossing([bits >= 128 for _, bits in registers]) if stem in CROSSING_MOVES else None,
        also_writes="rdx" if wide else "",
        keeps_rest_of=registers[len(args) - 2][0] if merges else "",
        sets_flags=does.sets_flags,
        uses_flags=does.condition is not None or stem in ("adc", "sbb"),
    )


def assembler(lines: list[str]) -> list[str]:
    for spelling, llvm in _FOR_LLVM:
        lines = [re.sub(spelling, llvm, line) for line in lines]
    return lines if any("%" in line for line in lines) else [".intel_syntax noprefix", *lines]


@lru_cache(maxsize=4096)
def _operation(mnemonic: str, on_vectors: bool) -> _Operation:
    *prefixes, stem = (_SPELLINGS.get(word, word) for word in mnemonic.split())
    bits = _SIZES[mnemonic[-2]] if stem in ("movsx", "movzx") and stem != mnemonic else 0
    # movq moves to or from xmm, and cmovl is a condition: neither ends in a size.
    whole = (stem == "movq" and on_vectors) or re.fullmatch(_CONDITIONAL, stem)
    if not whole and (suffixed := re.fullmatch(_SUFFIXED, stem)):
        stem, bits = _SPELLINGS.get(suffixed[1], suffixed[1]), _SIZES[suffixed[2]]
    condition: Condition | None = None
    if conditional := re.fullmatch(_CONDITIONAL, stem):
        code = _CONDITIONS.get(conditional[2], conditional[2])
        stem = conditional[1] + code
        condition = "equal" if code in ("e", "ne") else "unsigned" if code[0] in "ab" else "other"
    lanes = re.fullmatch(_LANES, stem)
    arithmetic = re.fullmatch(_ARITHMETIC, stem)
    kind: OpKind = next((kind for kind, pattern in _KINDS if re.fullmatch(pattern, stem)), "other")
    compares = kind == "compare" or "comis" in stem or "ptest" in stem or "ortest" in stem
    return _Operation(
        op=" ".join([*prefixes, stem]),
        stem=stem,
        kind=kind,
        bits=bits,
        condition=condition,
        locked="lock" in prefixes,
        slow=bool(re.fullmatch(_SLOW, stem)) or any(prefix.startswith("rep") for prefix in prefixes),
        packed=_packing(stem),
        lane_bits=(_SIZES.get(lanes["int"]) or _FLOAT_SIZES[lanes["float"]]) if lanes else 0,
        flops=0 if not arithmetic else 2 if arithmetic[1] else 1,
        compares=compares,
        replaces=kind == "move" or stem == "lea" or bool(re.fullmatch(_REPLACES, stem)),
        may_zero=bool(re.fullmatch(_ZEROES, stem)),
        converts=bool(re.fullmatch(_CONVERTS, stem)),
        sets_flags=compares or (kind == "integer" and not re.fullmatch(_KEEPS_FLAGS, stem)),
    )


def _packing(stem: str) -> Literal["wide", "in memory", "always"]:
    if re.fullmatch(_WHOLE_MOVE, stem):
        return "in memory"
    if "mov" in stem[:4] or re.fullmatch(_SCALAR_TOO, stem):
        return "wide"
    return "always" if re.fullmatch(_PACKED, stem) else "wide"


def _family(register: str) -> str:
    return REGISTERS.get(register, (register, 0))[0]


def _step(stem: str, constant: int | None, place: Operand | None, bits: int) -> int | None:
    if stem in ("inc", "dec"):
        return 1 if stem == "inc" else -1
    if stem in ("add", "sub") and constant is not None:
        if bits == 32 and constant >= 1 << 31:  # binutils prints −4 as 0xfffffffc.
            constant -= 1 << 32
        return constant if stem == "add" else -constant
    if stem == "lea" and place and not place.index_register:
        return place.value
    return None


def _bangs_stack(memory: Operand | None) -> bool:
    """A method's entry touches a page far below the stack pointer, to detect an overflow."""
    return memory is not None and memory.name == "rsp" and memory.value <= -_PAGE_BYTES
