"""A runtime routine that is native code on one side and a stub on the other, or two makers' stubs."""

from dataclasses import dataclass
from enum import Enum
from functools import partial

from asmview.code.catalogue import BY_NAME, describe
from asmview.compare.ledger import Ledger
from asmview.compare.sides import contrast
from asmview.findings.facts import (
    Answers,
    CannotTell,
    Facts,
    Found,
    Words,
    cite_home,
)
from asmview.profile.problems import TROUBLING
from asmview.profile.results import Home, Profile, Sample


class Maker(Enum):
    NATIVE = "native code"
    STUB = "a generated stub"
    HOTSPOT = "HotSpot's stub"
    GRAAL = "Graal's own stub"


@dataclass(frozen=True)
class OtherCode(Facts):
    routine: str
    homes: list[Home]
    makers: list[Maker]

    def words(self) -> Words:
        makers = contrast(0, *(maker.value for maker in self.makers))
        evidence = [cite_home(side, self.routine, home) for side, home in enumerate(self.homes)]
        return Words(f"{describe(self.routine)} is a call to {makers}", evidence)


def find(ledger: Ledger) -> Answers:
    if not all(profile.parts for profile in ledger.sides):
        yield CannotTell("a side has no samples")
    for name, runtime in BY_NAME.items():
        routines = [side.by_name[name] for side in ledger.sides if name in side.by_name]
        homes = [routine.home for routine in routines if routine.home]
        if len(homes) < 2 or runtime.slow_path or max(each.called_share for each in routines) < TROUBLING:
            continue
        makers = list(filter(None, map(_maker, ledger.sides, (name, name), homes)))
        if len(set(makers)) < 2:
            continue
        if Maker.NATIVE in makers:
            makers = [maker if maker is Maker.NATIVE else Maker.STUB for maker in makers]
        # Regions without a name may be more of the same stub.
        elif Maker.STUB in makers or any(
            ledger.peek(x, partial(_is_in, "<unknown>")).share >= TROUBLING for x in (0, 1)
        ):
            continue
        side = int(makers[1] in (Maker.NATIVE, Maker.GRAAL))
        yield Found(OtherCode(side, name, homes, makers), partial(_is_in, name))


def _maker(side: Profile, routine: str, home: Home) -> Maker | None:
    if home.symbol.startswith("StubRoutines::"):
        return Maker.HOTSPOT
    if home.library or home.symbol.startswith("SharedRuntime::"):
        return Maker.NATIVE
    calls = (op.instruction.comment for body in side.bodies for op in body.ops if op.callee == routine)
    targets = [target.detail for call in calls if (target := call.relocation("runtime_call"))]
    if any("MathStub." in symbol for symbol in (home.symbol, *targets)):
        return Maker.GRAAL
    return Maker.STUB if home.symbol.startswith(("Stub", "<stub")) else None


def _is_in(name: str, sample: Sample) -> bool:
    return name in sample.stack
