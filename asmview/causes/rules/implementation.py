"""A runtime routine that is native code on one side and a stub on the other, or two makers' stubs."""

from enum import Enum
from functools import partial

from asmview.causes.case import Case, on_both
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Words, cite_home
from asmview.causes.likeness import likeness
from asmview.code.body import Op
from asmview.code.catalogue import BY_NAME, describe
from asmview.compare.sides import contrast
from asmview.profile.problems import TROUBLING
from asmview.profile.results import Home, Profile, Sample

_SAME_INSTRUCTIONS = 0.9


class Maker(Enum):
    NATIVE = "native code"
    STUB = "a generated stub"
    HOTSPOT = "HotSpot's stub"
    GRAAL = "Graal's own stub"


class OtherCode(Facts, frozen=True):
    routine: str
    homes: list[Home]
    makers: list[Maker]

    def words(self) -> Words:
        makers = contrast(0, *(maker.value for maker in self.makers))
        advice = "The source is not at fault. Call it less often, or use the JVM with the faster version."
        evidence = [cite_home(side, self.routine, home) for side, home in enumerate(self.homes)]
        return Words(f"{describe(self.routine)} is a call to {makers}", evidence, advice=advice)


def find(case: Case) -> Answers:
    if not all(profile.samples for profile in case.sides):
        yield CannotTell("a side has no samples")
    for name, runtime in BY_NAME.items():
        routines = [side.by_name[name] for side in case.sides if name in side.by_name]
        homes = [routine.home for routine in routines if routine.home]
        if len(homes) < 2 or runtime.slow_path or max(each.called_share for each in routines) < TROUBLING:
            continue
        makers = list(filter(None, map(_maker, case.sides, (name, name), homes)))
        if len(set(makers)) < 2:
            continue
        if Maker.NATIVE in makers:
            makers = [maker if maker is Maker.NATIVE else Maker.STUB for maker in makers]
        elif Maker.STUB in makers:
            continue
        elif not all(stubs := [_stub(side, name) for side in case.sides]):
            # Graal's stubs are mostly ports of HotSpot's.
            yield CannotTell(f"the stubs for {name} may have the same instructions, and one is not printed")
            continue
        elif likeness(stubs[0], stubs[1]) >= _SAME_INSTRUCTIONS:
            continue
        tests = on_both(partial(_is_in, name))
        yield Found(OtherCode(int(case.excess(1, tests) > 0), name, homes, makers), tests)


def _stub(side: Profile, routine: str) -> list[Op]:
    return [op for body in side.bodies if body.owner.name == routine for op in body.ops]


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
