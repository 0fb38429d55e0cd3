"""The one table of counter events and their aliases."""

import re
from functools import lru_cache

from msgspec import Struct

ALIASES = {
    "task-clock": ("cpu-clock",),
    "cycles": (
        "cpu-cycles",
        "cpu_clk_unhalted.thread",
        "cpu_clk_unhalted.thread_p",
        "cpu_cycles",
        "core_active_cycle",
    ),
    "instructions": ("inst_retired.any", "inst_retired", "ex_ret_instr", "inst_all"),
    "stalled-cycles-frontend": ("idle-cycles-frontend", "stall_frontend"),
    "stalled-cycles-backend": ("idle-cycles-backend", "stall_backend"),
    "branches": ("branch-instructions", "br_inst_retired.all_branches", "br_retired"),
    "branch-misses": ("br_misp_retired.all_branches", "br_mis_pred_retired"),
    "cache-references": (),
    "cache-misses": (),
    "L1-dcache-loads": ("l1d_cache",),
    "L1-dcache-load-misses": ("l1d_cache_refill",),
    "L1-icache-loads": ("l1i_cache",),
    "L1-icache-load-misses": ("l1i_cache_refill",),
    "LLC-loads": ("ll_cache_rd",),
    "LLC-load-misses": ("ll_cache_miss_rd",),
    "dTLB-loads": (),
    "dTLB-load-misses": ("dtlb_walk",),
    "iTLB-loads": (),
    "iTLB-load-misses": ("itlb_walk",),
    "page-faults": ("faults",),
    "minor-faults": (),
    "major-faults": (),
    "context-switches": ("cs",),
    "cpu-migrations": ("migrations",),
}

SOFTWARE = ("task-clock", "page-faults", "minor-faults", "major-faults", "context-switches", "cpu-migrations")

# Floating-point operations per count. These events already count a fused multiply-add twice.
FLOPS = {
    "fp_ret_sse_avx_ops.all": 1,
    "fp_arith_inst_retired.scalar_single": 1,
    "fp_arith_inst_retired.scalar_double": 1,
    "fp_arith_inst_retired.128b_packed_double": 2,
    "fp_arith_inst_retired.128b_packed_single": 4,
    "fp_arith_inst_retired.256b_packed_double": 4,
    "fp_arith_inst_retired.256b_packed_single": 8,
    "fp_arith_inst_retired.512b_packed_double": 8,
    "fp_arith_inst_retired.512b_packed_single": 16,
}

# Top-down analysis divides the slots of the pipeline into four levels, and those again.
LEVELS = {
    "retiring": ("topdown-retiring",),
    "bad speculation": ("topdown-bad-spec",),
    "front-end bound": ("frontend bound", "topdown-fe-bound"),
    "back-end bound": ("backend bound", "topdown-be-bound"),
    "memory bound": ("backend bound memory", "backend bound by memory", "topdown-mem-bound"),
    "core bound": ("backend bound cpu", "backend bound by cpu"),
    "branch mispredicts": ("branch mispredict", "bad speculation mispredicts", "topdown-br-mispredict"),
    "machine clears": (),
    "fetch latency": ("frontend bound latency", "topdown-fetch-lat"),
    "fetch bandwidth": ("frontend bound bandwidth",),
    "heavy operations": ("topdown-heavy-ops",),
    "light operations": (),
    "smt contention": (),
}
FIRST_LEVELS = tuple(LEVELS)[:4]
LEVEL_NAMES = {alias: name for name, aliases in LEVELS.items() for alias in (name, *aliases)}

# What a sample can stand for if its share is to be a share of the time.
_TIME_LIKE = {
    "task-clock",
    "cycles",
    "ref-cycles",
    "bus-cycles",
    "sampled_pc",
    "sampledprofile",
    "cpu",
    "wall",
}
_CANONICAL = {alias.lower(): name for name, aliases in ALIASES.items() for alias in (name, *aliases)}
_SPELLING = re.compile(r"(?:(?P<pmu>\w+)/)?(?P<name>.*?)(?P<modifiers>(?::[ukhpPGHIDSWe]+)?(?:/[\w:]*)?)")


class Event(Struct, frozen=True):
    name: str  # canonical where it is known, and without modifiers
    pmu: str
    mode: str  # "user" or "kernel" where only that is counted

    @property
    def known(self) -> bool:
        return self.name in ALIASES or self.name in FLOPS or self.name.startswith("topdown")

    @property
    def core(self) -> str:
        """The kind of core that counted it, on a hybrid or big.LITTLE CPU."""
        return self.pmu if self.pmu.startswith(("cpu_", "armv", "apple_")) else ""

    @property
    def time_like(self) -> bool:
        return self.name in _TIME_LIKE


@lru_cache(maxsize=1 << 10)
def event_of(printed: str) -> Event:
    spelling = _SPELLING.fullmatch(printed)
    assert spelling  # Every part of the pattern is optional.
    name = spelling["name"].lower()
    modes = [mode for mode in ("user", "kernel") if mode[0] in spelling["modifiers"]]
    return Event(_CANONICAL.get(name, name), spelling["pmu"] or "", modes[0] if len(modes) == 1 else "")


def level_of(printed: str) -> str | None:
    """Every tma_ metric is a level, also the deep ones that have no name here."""
    name = printed.lower().replace("_", " ").strip()
    return LEVEL_NAMES.get(name.removeprefix("tma ")) or (name[4:] if name.startswith("tma ") else None)
