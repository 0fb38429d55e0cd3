"""Rough classes of latency on current CPUs. They choose between explanations, and are never shown."""

import re
from functools import lru_cache

from asmview.isa.effect import Effect

LOAD_CYCLES = 4  # from the first-level cache
FORWARDING_CYCLES = 5  # from a store to a load of the same address
INSTRUCTIONS_PER_CYCLE = 4

# What a reader would call each, its mnemonics, and its cycles.
_SLOW = (
    ("an integer division", r"i?div|[su]div", 18),
    ("a floating-point division", r"v?div[sp][sd]|fdiv\w*", 13),
    ("a square root", r"v?sqrt[sp][sd]|fsqrt", 16),
    ("a repnz scas search", r"repnz scas\w*", 40),
    ("a gather or scatter", r"v\w*(?:gather|scatter)\w+", 20),
)
_OTHERS = (
    (r"i?mulx?|[su]?m(?:ul|add|sub|neg)[lh]?|\w+cnt|bs[fr]|crc32\w*|pdep|pext", 3),
    (r"v?(?:add|sub|min|max)[sp][sd]|f(?:add|sub)", 3),
    (r"v?mul[sp][sd]|vfn?m\w+|fn?m(?:ul|add|sub|l[as])|v?cvt\w+|[su]cvtf|fcvt\w*", 4),
    (r"v?pmul\w+", 8),
    (r"v?mov[dq]|fmov", 2),
)


@lru_cache(maxsize=1024)
def slow_name(op: str) -> str | None:
    return next((name for name, pattern, _ in _SLOW if re.fullmatch(pattern, op)), None)


def latency(effect: Effect) -> int:
    """Without any load. A plain move is done by renaming a register."""
    return _cycles(effect.op) or (20 if effect.slow else 0 if effect.kind in ("move", "nop") else 1)


@lru_cache(maxsize=1024)
def _cycles(op: str) -> int | None:
    classes = [*(each[1:] for each in _SLOW), *_OTHERS]
    return next((cycles for pattern, cycles in classes if re.fullmatch(pattern, op)), None)
