"""One piece of work has several forms. They are netted before any of it is called extra, absent or saved."""

from msgspec import Struct

from asmview.causes.case import Case
from asmview.code.body import Op
from asmview.code.calls import frames_of_call, frames_of_intrinsic
from asmview.code.catalogue import BY_NAME
from asmview.code.names import NAMELESS_STUBS, is_jdk, method_part
from asmview.model.code import Frame
from asmview.profile.heat import is_hot
from asmview.profile.results import Profile, Routine, Sample


class Forms(Struct, frozen=True):
    """All the code that does the work of one routine, on either side."""

    routine: Routine  # the own side's
    namesakes: list[Routine]  # the methods that have taken its place on the other side
    calls: dict[Frame, Op]  # to a stub. What the other side has for those bytecodes does the same.

    def is_named(self, sample: Sample) -> bool:
        """Called or inlined, under any of its names."""
        return any(each.name in sample.stack for each in (self.routine, *self.namesakes))

    def is_in_place(self, sample: Sample) -> bool:
        return any(frame in self.calls for frame in sample.frames)

    def holds(self, sample: Sample) -> bool:
        """A stub without a name may be any stub."""
        is_stub = self.routine.kind == "runtime" or bool(self.calls)
        is_nameless = is_stub and sample.owner.name in NAMELESS_STUBS
        return is_nameless or self.is_named(sample) or self.is_in_place(sample)


def forms_of(case: Case, routine: Routine) -> Forms:
    if routine.kind == "java":
        return Forms(routine, namesakes_of(case, routine.name), {})
    return Forms(routine, [], _calls_to(case.own.profile, routine.name))


def namesakes_of(case: Case, name: str) -> list[Routine]:
    """An edit can move a method to other classes of its package, or its class to another package."""
    own, other = case.profiles
    if name in other.by_name or is_jdk(name) or method_part(name).startswith("<"):
        return []
    package, _, in_package = name.rpartition(".")
    return [
        each
        for each in other.routines
        if each.kind == "java"
        and each.name not in own.by_name
        and method_part(each.name) == method_part(name)
        and (each.name.rpartition(".")[0] == package or each.name.endswith(f".{in_package}"))
    ]


def _calls_to(profile: Profile, name: str) -> dict[Frame, Op]:
    """By their bytecodes. A slow path does only a small part of the work of its bytecode."""
    if name in BY_NAME and BY_NAME[name].slow_path:
        return {}
    calls = ((body, op) for body in profile.bodies for op in body.ops if op.callee == name)
    sites = (
        (frames_of_call(body, op) or frames_of_intrinsic(body, op) or op.frames, op)
        for body, op in calls
        if is_hot(body, op)
    )
    return {frames[-1]: op for frames, op in sites if frames and frames[-1].bci >= 0}
