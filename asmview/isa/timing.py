"""Rough classes of latency on current CPUs. They choose between explanations, and are never shown."""

import re
from enum import Enum
from functools import lru_cache
from typing import Literal

from asmview.isa.effect import Effect

LOAD_CYCLES = 4  # from the first-level cache
FORWARDING_CYCLES = 5  # from a store to a load of the same address
INSTRUCTIONS_PER_CYCLE = 4
_OTHER_SLOW_CYCLES = 20  # as an atomic instruction takes


class Slow(Enum):
    """An instruction of tens of cycles, and what a reader would call it."""

    INTEGER_DIVISION = "an integer division"
    FLOAT_DIVISION = "a floating-point division"
    SQUARE_ROOT = "a square root"
    SEARCH = "a repnz scas search"
    GATHER = "a gather or scatter"


# What a compiler does in place of a division by a constant.
Substitute = Literal["multiply", "mask", "shift"]
_SUBSTITUTES: dict[Substitute, str] = {
    "multiply": r"i?mulx?|[su]mul[lh]|madd|msub|v?mul[sp][sd]|fmul|vpmul\w+",
    "mask": r"v?p?and\w?",
    "shift": r"s[ah]rx?|[al]sr|vpsr\w+",
}
# Each with its mnemonics and its cycles.
_SLOW = (
    (Slow.INTEGER_DIVISION, r"i?div|[su]div", 18),
    (Slow.FLOAT_DIVISION, r"v?div[sp][sd]|fdiv\w*", 13),
    (Slow.SQUARE_ROOT, r"v?sqrt[sp][sd]|fsqrt", 16),
    (Slow.SEARCH, r"repnz scas\w*", 40),
    (Slow.GATHER, r"v\w*(?:gather|scatter)\w+", 20),
)
_OTHERS = (
    (r"i?mulx?|[su]?m(?:ul|add|sub|neg)[lh]?|\w+cnt|bs[fr]|crc32\w*|pdep|pext", 3),
    (r"v?(?:add|sub|min|max)[sp][sd]|f(?:add|sub)", 3),
    (r"v?mul[sp][sd]|vfn?m\w+|fn?m(?:ul|add|sub|l[as])|v?cvt\w+|[su]cvtf|fcvt\w*", 4),
    (r"v?pmul\w+", 8),
    (r"v?mov[dq]|fmov|v?p?blendv\w+", 2),
)


@lru_cache(maxsize=1024)
def slow_kind(op: str) -> Slow | None:
    return next((name for name, pattern, _ in _SLOW if re.fullmatch(pattern, op)), None)


def substitute_of(op: str) -> Substitute | None:
    return next((name for name, pattern in _SUBSTITUTES.items() if re.fullmatch(pattern, op)), None)


def without_encoding(op: str) -> str:
    """The same name for an SSE instruction and its AVX form."""
    return op.removeprefix("v")


def latency(effect: Effect) -> int:
    """Without any load. A plain move is done by renaming a register."""
    return _cycles(effect.op) or (
        _OTHER_SLOW_CYCLES if effect.slow else 0 if effect.kind in ("move", "nop") else 1
    )


@lru_cache(maxsize=1024)
def _cycles(op: str) -> int | None:
    classes = [*(each[1:] for each in _SLOW), *_OTHERS]
    return next((cycles for pattern, cycles in classes if re.fullmatch(pattern, op)), None)
