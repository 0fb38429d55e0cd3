"""AArch64, as binutils and capstone spell it."""

import re

from asmview.isa.effect import Area, Condition, Effect, OpKind, crossing
from asmview.model.code import Operand

NAME = "AArch64"
TRIPLE = "aarch64"
CAPSTONE = ("CS_ARCH_ARM64", "CS_MODE_ARM")
ALIGNMENT = 4
LONGEST = 4
JUMP_ORIGINS: tuple[int, ...] = (0,)

_REGISTER = re.compile(
    r"(?P<bank>[xwbhsdqvz])(?P<number>\d+|zr)(?:\.(?P<lanes>\d*)(?P<lane>[bhsdq]))?(?P<one>\[\d+\])?"
)
_SIZES = {"b": 8, "h": 16, "s": 32, "w": 32, "d": 64, "x": 64, "q": 128}
# HotSpot keeps the current thread in x28.
_AREAS: dict[str, Area] = {"sp": "stack", "x28": "thread"}
_SPELLINGS = {"b.cs": "b.hs", "b.cc": "b.lo"}
_CONDITIONS: dict[str, Condition] = {
    **dict.fromkeys(("b.eq", "b.ne", "cbz", "cbnz"), "equal"),
    **dict.fromkeys(("b.hs", "b.lo", "b.hi", "b.ls"), "unsigned"),
}

_ATOMIC = r"(?:cas|swp|ld(?:add|set|clr|eor)|lda?x[rp]|stl?x[rp])\w*|d[ms]b"
_KINDS: tuple[tuple[OpKind, str], ...] = (
    ("jump", r"b|br"),
    ("branch", r"b\.\w+|[ct]bn?z"),
    ("call", r"bl|blr"),
    ("return", r"ret\w*"),
    ("stop", r"brk|udf|hlt|dcps\d|\.inst"),
    ("nop", r"nop|hint"),
    ("prefetch", r"prfu?m"),
    ("compare", r"c?cm[pn]|tst"),
    ("move", r"(?:ld|st)\w+|f?mov[kzn]?|adrp?"),
    ("float", r"f\w+|[su]cvtf"),
    (
        "integer",
        (
            r"(?:add|sub|adc|sbc|and|bic|neg)s?|or[rn]|eo[rn]|mvn|[la]s[lr]|ror|[su]?m(?:ul|add|sub|neg)[lh]?"
            r"|[su]div|[su]?bf\w+|[su]xt\w|cs\w+|c(?:inc|neg|l[sz])|rbit|rev\w*|extr|crc32\w+"
        ),
    ),
)
# Scalar code uses these on vector registers too: to copy, negate, select and count bits.
_SCALAR_TOO = r"mov[i]?|orr|eor|and|bsl|bi[tf]|cnt|addv|uaddlv|[us]mov|ins|fmov"
_USES_FLAGS = r"b\.\w+|f?cs\w+|cinc|cneg|ccm[pn]|adcs?|sbcs?"
_ACCUMULATES = ("movk", "fmla", "fmls", "mla", "mls", "bfi", "bfxil")
_FLOPS = {
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "fsqrt"), 1),
    **dict.fromkeys(("fmadd", "fmsub", "fnmadd", "fnmsub", "fmla", "fmls"), 2),
}


def owns(mnemonic: str, args: tuple[Operand, ...]) -> bool:
    return mnemonic.startswith("b.") or any(_REGISTER.fullmatch(arg.name) for arg in args)


def effect(mnemonic: str, args: tuple[Operand, ...]) -> Effect:
    op = _SPELLINGS.get(mnemonic, mnemonic)
    kind: OpKind = next((kind for kind, pattern in _KINDS if re.fullmatch(pattern, op)), "other")
    registers = [arg.name for arg in args if arg.kind == "register"]
    memory = next((arg for arg in args if arg.kind == "memory"), None)
    area: Area | None = _AREAS.get(memory.name, "heap") if memory else None
    stores = memory is not None and op.startswith("st")
    changes_first = (
        kind in ("integer", "float", "move", "other")
        and op != "dmb"
        and not stores
        and not op.startswith("fcmp")
    )
    writes = _family(registers[0]) if changes_first and registers else ""
    sources = registers[0 if not writes or op in _ACCUMULATES else 2 if op == "ldp" else 1 :]
    if memory:
        sources += [memory.name, memory.index_register]
    constants = [arg.value for arg in args if arg.kind == "immediate"]
    constant = 0 if stores and registers[:1] in (["xzr"], ["wzr"]) else constants[-1] if constants else None
    vector_bits, lane_bits = _vector(op, registers, area)
    register_bits = _SIZES.get(registers[0][0], 0) if registers else 0
    atomic = bool(re.fullmatch(_ATOMIC, op))
    steps = op in ("add", "sub", "adds", "subs") and len(sources) == 1
    sums = registers[1:] if op == "add" and len(registers) == 3 else ["", ""]
    base, index = (memory.name, memory.index_register) if memory else sums
    return Effect(
        op=op,
        kind="vector" if vector_bits != 0 and kind != "move" else kind,
        writes=writes,
        reads=frozenset(_family(name) for name in sources if name and name[1:] != "zr"),
        memory=memory,
        area=area,
        loads=memory is not None and not stores and kind != "prefetch",
        stores=stores,
        bits=_SIZES[op[-1]] if memory and op[-1] in "bh" else register_bits,
        constant=constant,
        condition=_CONDITIONS.get(op, "other") if kind == "branch" else None,
        zero_test=op in ("cbz", "cbnz"),
        step=(constant if op.startswith("add") else -constant) if steps and constant is not None else None,
        shifts_right=op == "lsr",
        keeps_frame=writes == "sp" or (op in ("stp", "ldp") and "x30" in registers),
        atomic=atomic,
        slow=atomic or op in ("sdiv", "udiv", "fdiv", "fsqrt", "isb"),
        vector_bits=vector_bits,
        lane_bits=lane_bits,
        flops=_FLOPS.get(op, 0) * (vector_bits // lane_bits if vector_bits and lane_bits else 1),
        fence=op in ("dmb", "dsb"),
        selects=op in ("csel", "fcsel", "csinc", "csinv", "csneg", "cinc", "cneg"),
        base=_family(base),
        index_register=_family(index),
        last_register=_family(args[-1].name) if args and args[-1].kind == "register" else "",
        crosses=crossing([name[0] not in "xw" for name in registers]) if op == "fmov" else None,
        also_writes=_family(registers[1]) if op == "ldp" and len(registers) > 1 else "",
        sets_flags=kind == "compare" or op.startswith("fcmp") or op in ("adds", "subs", "ands", "negs"),
        uses_flags=bool(re.fullmatch(_USES_FLAGS, op)),
    )


def assembler(lines: list[str]) -> list[str]:
    # The address that these form is out of range once the code has moved.
    return [re.sub(r"^(adrp? +\w+|ldr +\w+), *#?0x\w+$", r"\1, .", line) for line in lines]


def _family(register: str) -> str:
    parts = _REGISTER.fullmatch(register)
    return register if not parts else ("x" if parts["bank"] in "xw" else "v") + parts["number"]


def _vector(op: str, registers: list[str], area: str | None) -> tuple[int | None, int]:
    """The width of the vector and of its lanes."""
    parts = _REGISTER.fullmatch(registers[0]) if registers else None
    if not parts or parts["one"] or re.fullmatch(_SCALAR_TOO, op):
        return 0, 0
    lane_bits = _SIZES[parts["lane"]] if parts["lane"] and not area else 0
    if parts["bank"] == "z":
        return None, lane_bits
    if parts["lanes"]:
        return int(parts["lanes"][:2]) * _SIZES[parts["lane"]], lane_bits
    return (128 if parts["bank"] == "q" and area == "heap" else 0), 0
