"""A special instruction or a stub on one side, and the method's Java body on the other."""

import re
from collections.abc import Iterator
from functools import partial

from asmview.causes.case import Case, either, on_both
from asmview.causes.facts import Answers, Facts, Found, Remedy, Words, cite, cite_routine, hottest, site_of
from asmview.code.body import Op
from asmview.code.intrinsics import ID_OF, INTRINSICS, Intrinsic
from asmview.code.names import is_jdk, method_part
from asmview.compare.sides import contrast
from asmview.profile.results import Profile, Routine, Sample

_NOTABLE = 5.0  # percent of the samples
_TAGGED = 0.15  # of a loop's samples. C2 tags only some of the instructions of an inlined method.


class JavaBody(Facts, frozen=True):
    routine: str
    body: Op | Routine
    replacement: Op | Routine

    def words(self) -> Words:
        evidence, replacement = [], self.replacement
        for side, proof in ((self.side, self.body), (1 - self.side, replacement)):
            note = f"in the Java code of {method_part(self.routine)}" if side == self.side else ""
            evidence += [cite(side, proof, note)] if isinstance(proof, Op) else cite_routine(side, proof)
        what = (
            f"the instruction {replacement.effect.op}"
            if isinstance(replacement, Op)
            else f"the JVM's {replacement.name} stub"
        )
        reason = "The JVM can replace this method with hand-written code, which is called an intrinsic."
        advice = (
            "Nothing in the source is wrong. Use a JVM and a CPU that have this intrinsic, and no "
            "flag against it."
        )
        headline = f"{self.routine} {contrast(self.side, 'runs as Java code', f'is replaced by {what}')}"
        return Words(headline, evidence, "It", reason, advice=advice)

    def remedies(self) -> Iterator[Remedy]:
        if name := ID_OF.get(self.routine):
            flags = "-XX:+UnlockDiagnosticVMOptions", f"-XX:DisableIntrinsic={name}"
            yield Remedy(1 - self.side, flags, is_global=False)


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for intrinsic in INTRINSICS:
        for side in (0, 1):
            java, other = case.sides[side], case.sides[1 - side]
            names = _methods(java, intrinsic)
            test = partial(_is_in, names)
            if (
                not names
                or case.peek(side, test).share < _NOTABLE
                or not (replacement := _replacement(other, intrinsic))
            ):
                continue
            own = on_both(test)
            if case.peek(
                1 - side, partial(_is_in, {max(names, key=lambda x: java.by_name[x].share or 0)})
            ).share >= _NOTABLE and _has_bytecode(other, names):
                continue
            name = max(names, key=lambda name: (java.by_name[name].share or 0, name))
            inside = [op for op in java.warm if name in op.stack]
            body = hottest(inside) if inside else java.by_name[name]
            name = next(x for x in body.stack if x in names) if isinstance(body, Op) else name
            near = other.shadow([replacement]) if isinstance(replacement, Op) else set()
            own = either(own, on_both(partial(_is_replacement, near, intrinsic.routine)))
            match = (
                next((each for each in case.matches if body in each.places[side].members), None)
                if inside
                else None
            )
            site = site_of(body) if isinstance(body, Op) else None
            yield Found(
                JavaBody(side, name, body, replacement, site=site),
                case.with_consequences(match, side, own, _TAGGED) if match else own,
            )


def _methods(side: Profile, intrinsic: Intrinsic) -> set[str]:
    of_the_jdk = (x.name for x in side.routines if is_jdk(x.name))
    return {name for name in of_the_jdk if re.fullmatch(intrinsic.methods, name.rpartition(".")[2])}


def _has_bytecode(side: Profile, names: set[str]) -> bool:
    """Graal gives an intrinsic a frame too, but no place in its bytecode."""
    called = any(side.by_name[name].called_share for name in names if name in side.by_name)
    return called or any(
        op.frames[-1].method in names and op.frames[-1].bci > 0 for op in side.warm if op.frames
    )


def _replacement(side: Profile, intrinsic: Intrinsic) -> Op | Routine | None:
    stub = side.by_name.get(intrinsic.routine)
    ops = [op for op in side.warm if intrinsic.ops and re.fullmatch(intrinsic.ops, op.effect.op)]
    return stub if stub and stub.called_share >= 1 else hottest(ops) if ops else None


def _is_in(names: set[str], sample: Sample) -> bool:
    return not names.isdisjoint(sample.stack)


def _is_replacement(near: set[Op], routine: str, sample: Sample) -> bool:
    return sample.op in near or sample.stack[-1] == routine
