"""A special instruction or a stub on one side, and the method's Java body on the other."""

import re
from collections.abc import Iterator

from asmview.causes.case import Case
from asmview.causes.facts import Answers, Facts, Found, Remedy, Words, cite, cite_routine, hottest, site_of
from asmview.causes.samples import either, on_ops, under
from asmview.code.body import Op
from asmview.code.names import is_jdk, method_part
from asmview.compare.sides import contrast
from asmview.isa.intrinsics import ID_OF, INTRINSICS, Intrinsic
from asmview.profile.advice import Step
from asmview.profile.costs import MATTERS
from asmview.profile.results import Profile, Routine

_NOTABLE = 5.0  # percent of the samples
_TAGGED = 0.15  # of a loop's samples. C2 tags only some of the instructions of an inlined method.


class JavaBody(Facts, frozen=True):
    routine: str
    body: Op | Routine
    replacement: Op | Routine

    def words(self) -> Words:
        evidence, replacement = [], self.replacement
        for side, proof in ((self.side, self.body), (self.side.other, replacement)):
            note = f"in the Java code of {method_part(self.routine)}" if side == self.side else ""
            evidence += [cite(side, proof, note)] if isinstance(proof, Op) else cite_routine(side, proof)
        if isinstance(replacement, Op):
            what = "vector code with" if replacement.effect.vector_bits else "the instruction"
            what += f" {replacement.effect.op}"
        else:
            what = f"the JVM's {replacement.name} stub"
        reason = "The JVM can replace this method with hand-written code, which is called an intrinsic."
        advice = (
            "Nothing in the source is wrong. Use a JVM and a CPU that have this intrinsic, and no "
            "flag against it."
        )
        headline = f"{self.routine} {contrast(self.side, 'runs as Java code', f'is replaced by {what}')}"
        return Words(headline, evidence, "It", reason, advice=[Step(advice)])

    def remedies(self) -> Iterator[Remedy]:
        if name := ID_OF.get(self.routine):
            flags = "-XX:+UnlockDiagnosticVMOptions", f"-XX:DisableIntrinsic={name}"
            yield Remedy(self.side.other, flags, is_global=False)


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for intrinsic in INTRINSICS:
        for each in case.both_ways:
            yield from _java_body(each, intrinsic)


def _java_body(case: Case, intrinsic: Intrinsic) -> Answers:
    """The own side runs the Java code."""
    java, other = case.profiles
    may_be_replaced = other.warm or intrinsic.routine in other.by_name
    names = _methods(java, intrinsic) if may_be_replaced else set()
    if (
        not names
        or case.own.share(under(*names)) < _NOTABLE
        or not (replacement := _replacement(other, intrinsic))
    ):
        return
    name = max(names, key=lambda name: (java.by_name[name].share or 0, name))
    if case.other.share(under(name)) >= _NOTABLE and _has_bytecode(other, names):
        return
    near = other.with_skid([replacement]) if isinstance(replacement, Op) else set()
    test = either(under(*names), on_ops(near), lambda sample: sample.stack[-1] == intrinsic.routine)
    if not (inside := [op for op in java.warm if name in op.stack]):
        yield Found(JavaBody(case.own.side, name, java.by_name[name], replacement), test)
        return
    op = hottest(inside)
    facts = JavaBody(
        case.own.side, next(x for x in op.stack if x in names), op, replacement, site=site_of(op)
    )
    match = next((each for each in case.matches if op in each.own.place.members), None)
    yield Found(facts, match.with_consequences(test, _TAGGED) if match else test)


def _methods(profile: Profile, intrinsic: Intrinsic) -> set[str]:
    of_the_jdk = (x.name for x in profile.routines if is_jdk(x.name))
    return {name for name in of_the_jdk if re.fullmatch(intrinsic.methods, name.rpartition(".")[2])}


def _has_bytecode(profile: Profile, names: set[str]) -> bool:
    """Graal gives an intrinsic a frame too, but no place in its bytecode."""
    called = any(profile.by_name[name].called_share for name in names if name in profile.by_name)
    return called or any(
        op.frames[-1].method in names and op.frames[-1].bci > 0 for op in profile.warm if op.frames
    )


def _replacement(profile: Profile, intrinsic: Intrinsic) -> Op | Routine | None:
    stub = profile.by_name.get(intrinsic.routine)
    ops = [op for op in profile.warm if intrinsic.ops and re.fullmatch(intrinsic.ops, op.effect.op)]
    return stub if stub and stub.called_share >= MATTERS else hottest(ops) if ops else None
