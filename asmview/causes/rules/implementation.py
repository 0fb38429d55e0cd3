"""A runtime routine that is native code on one side and a stub on the other, or two makers' stubs."""

from enum import Enum

from asmview.causes.case import Case
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Words, cite_home
from asmview.causes.likeness import likeness
from asmview.causes.samples import under
from asmview.code.body import Op
from asmview.code.catalogue import BY_NAME, describe
from asmview.compare.sides import Both, Side, contrast
from asmview.profile.advice import Step
from asmview.profile.problems import TROUBLING
from asmview.profile.results import Home, Profile

_SAME_INSTRUCTIONS = 0.9  # of the shorter stub


class Maker(Enum):
    NATIVE = "native code"
    STUB = "a generated stub"
    HOTSPOT = "HotSpot's stub"
    GRAAL = "Graal's own stub"


class OtherCode(Facts, frozen=True):
    routine: str
    homes: Both[Home]
    makers: Both[Maker]

    def words(self) -> Words:
        makers = contrast(Side.A, *(maker.value for maker in self.makers))
        advice = "The source is not at fault. Use the JVM with the faster version."
        evidence = [cite_home(side, self.routine, home) for side, home in self.homes.items()]
        return Words(f"{describe(self.routine)} is a call to {makers}", evidence, advice=[Step(advice)])


def find(case: Case) -> Answers:
    yield from case.unsampled
    for name, runtime in BY_NAME.items():
        routines = [each.by_name[name] for each in case.profiles if name in each.by_name]
        homes = [routine.home for routine in routines if routine.home]
        if len(homes) < 2 or runtime.slow_path or max(each.called_share for each in routines) < TROUBLING:
            continue
        makers = list(filter(None, map(_maker, case.profiles, (name, name), homes)))
        if len(set(makers)) < 2:
            continue
        if Maker.NATIVE in makers:
            makers = [maker if maker is Maker.NATIVE else Maker.STUB for maker in makers]
        elif Maker.STUB in makers:
            continue
        elif not all(stubs := [_stub(each, name) for each in case.profiles]):
            # Graal's stubs are mostly ports of HotSpot's.
            yield CannotTell(f"the stubs for {name} may have the same instructions, and one is not printed")
            continue
        elif likeness(*stubs) >= _SAME_INSTRUCTIONS:
            continue
        slower, side = case.other if case.excess(under(name)) < 0 else case.own, case.own.side
        yield Found(OtherCode(slower.side, name, side.both(*homes), side.both(*makers)), under(name))


def _stub(profile: Profile, routine: str) -> list[Op]:
    return [op for body in profile.bodies if body.owner.name == routine for op in body.ops]


def _maker(profile: Profile, routine: str, home: Home) -> Maker | None:
    if home.symbol.startswith("StubRoutines::"):
        return Maker.HOTSPOT
    if home.library or home.symbol.startswith("SharedRuntime::"):
        return Maker.NATIVE
    calls = (op.instruction.comment for body in profile.bodies for op in body.ops if op.callee == routine)
    targets = [target.detail for call in calls if (target := call.relocation("runtime_call"))]
    if any("MathStub." in symbol for symbol in (home.symbol, *targets)):
        return Maker.GRAAL
    return Maker.STUB if home.symbol.startswith(("Stub", "<stub")) else None
