"""A hot virtual call with so many receivers that it looks up its target."""

from collections.abc import Iterator
from typing import NamedTuple

from asmview.causes.case import Case
from asmview.causes.facts import (
    ALONE,
    Answers,
    Evidence,
    Facts,
    Found,
    Seen,
    Words,
    cite,
    cite_routine,
    hottest,
    site_in,
    site_of,
)
from asmview.causes.rules.inlining.callees import HOT_CALLEE, is_small
from asmview.causes.rules.inlining.refusals import ONE_CLASS, refusal_of, refusal_words
from asmview.causes.samples import either
from asmview.code.body import Op
from asmview.code.calls import bytecode_of, frames_of_call
from asmview.code.names import NAMELESS_STUBS, method_part
from asmview.compare.sides import Side
from asmview.model.code import Frame
from asmview.profile.advice import Edit
from asmview.profile.costs import MATTERS
from asmview.profile.heat import is_hot
from asmview.profile.results import Profile, Routine, Sample
from asmview.units import sentences

MOST_CITED = 4  # receivers or callees, which fit on a screen beside the rest of a finding
_INLINED_RECEIVERS = 2  # C2 inlines no more at one call.
_STUBS = {"invokeinterface": "itable", "invokevirtual": "vtable"}


class VirtualCall(NamedTuple):
    op: Op
    opcode: str
    method: str
    frames: tuple[Frame, ...]

    @property
    def caller(self) -> str:
        return self.frames[-1].method if self.frames else self.op.stack[0]


class Dispatch(NamedTuple):
    method: str
    call: Op | None
    stub: Routine | None
    receivers: list[Routine]
    sites: int = 1  # that call a method of this name. Which receivers each of them has is not known.

    @property
    def is_megamorphic(self) -> bool:
        return len(self.receivers) > _INLINED_RECEIVERS

    @property
    def advice(self) -> Edit:
        return Edit(ONE_CLASS, self.call or next((each.name for each in self.receivers), None))

    def holds(self, sample: Sample) -> bool:
        """In a receiver or in the stub. A stub that is not printed has no name."""
        stubs = [self.stub.name] if self.stub else NAMELESS_STUBS
        return sample.owner.name in stubs or any(each.name in sample.stack for each in self.receivers)

    def words(self, side: Side, call: str = "that call") -> str:
        classes = f"{len(self.receivers)} classes or more"
        if self.sites > 1:
            return (
                f"In {side.letter}, {self.sites} calls to {self.method} reach {classes} between them, "
                "and at least one looks up its target each time."
            )
        return f"In {side.letter} {call} reaches {classes}, so it looks up its target each time."

    def evidence(self, side: Side) -> list[Evidence]:
        call = [cite(side, self.call, f"the call to {self.method}")] if self.call else []
        routines = filter(None, [self.stub, *self.receivers[:MOST_CITED]])
        return call + [each for routine in routines for each in cite_routine(side, routine)]


class _OfDispatch(Facts, frozen=True):
    dispatch: Dispatch

    @property
    def topic(self) -> str:
        """Which receiver is the hottest varies."""
        return self.dispatch.method


class Megamorphic(_OfDispatch, frozen=True):
    other: Op

    def words(self) -> Words:
        method, own, other = self.dispatch.method, self.side, self.side.other
        evidence = [
            *self.dispatch.evidence(own),
            cite(other, self.other, f"no call to {method} on the hot paths"),
        ]
        headline = f"{method} is a virtual call in {own.letter}, and {other.letter} makes no call there"
        reason = sentences(self.dispatch.words(own), refusal_words(self.refusal))
        return Words(
            headline,
            evidence,
            "With the lookup and every receiver, the call",
            reason,
            advice=[self.dispatch.advice],
        )


class ManyReceivers(_OfDispatch, frozen=True):
    def words(self) -> Words:
        reason = (
            "A JIT inlines only a few classes at one call, and C2 only two. Beyond that it has to look up "
            "the target."
        )
        if self.refusal and self.refusal.reason.receivers:
            reason += f" This one goes to {self.refusal.reason.receiver_words}."
        headline = f"The call to {self.dispatch.method} reaches too many classes to be inlined"
        evidence = self.dispatch.evidence(self.side)
        return Words(
            headline, evidence, "With every receiver, the lookup", reason, advice=[self.dispatch.advice]
        )


def find(case: Case, reported: set[str]) -> Answers:
    slow, fast = case.profiles
    for dispatch in _dispatches_in(slow):
        method = dispatch.method
        calls = any(op.effect.kind == "call" and (op.tag == method or op.callee is None) for op in fast.warm)
        if method in reported or not case.other.is_printed or calls:
            continue
        match = next((each for each in case.matches if dispatch.call in each.own.place.members), None)
        if match and match.other.ops and case.own.share(dispatch.holds) >= HOT_CALLEE:
            first, other = dispatch.receivers[0], hottest(match.other.ops)
            site, refusal = site_in(match.own.place, dispatch.call), refusal_of(slow, first)
            facts = Megamorphic(case.own.side, first.name, dispatch, other, site=site, refusal=refusal)
            yield Found(facts, either(dispatch.holds, match.holds), core=dispatch.holds)


def find_alone(profile: Profile) -> Iterator[Seen]:
    for dispatch in _dispatches_in(profile):
        # Where the receivers do much work, neither the lookup nor the call matters.
        lookup, first = dispatch.stub.called_share if dispatch.stub else 0, dispatch.receivers[0]
        does_little = dispatch.is_megamorphic and all(is_small(profile, x) for x in dispatch.receivers)
        if lookup >= HOT_CALLEE or does_little:
            site = site_of(dispatch.call) if dispatch.call else None
            facts = ManyReceivers(ALONE, first.name, dispatch, site=site, refusal=refusal_of(profile, first))
            yield Seen(facts, dispatch.holds)


def dispatch_of(profile: Profile, method: str, caller: str | None = None) -> Dispatch | None:
    """The stub is theirs unless calls to other methods share it. With `caller`, the call has to be there."""
    receivers, calls = receivers_of(profile, method), virtual_calls(profile)
    for opcode, name in _STUBS.items():
        own, stub = [each for each in calls if each.opcode == opcode], profile.by_name.get(name)
        if not calls and stub and len(receivers) > 1:
            return Dispatch(method, None, stub, receivers)
        meant = [each.op for each in own if caller in (None, each.caller) or not each.frames]
        if meant and {each.method for each in own} == {method}:
            dispatch = Dispatch(method, meant[-1], stub, receivers, len({each.frames for each in own}))
            # Without a stub, each of several calls may see one class, and go straight to it.
            if stub or (dispatch.is_megamorphic and dispatch.sites == 1):
                return dispatch
    return None


def receivers_of(profile: Profile, method: str) -> list[Routine]:
    hot = (each for each in profile.routines if each.kind == "java" and each.called_share >= MATTERS)
    return [each for each in hot if method_part(each.name) == method and not each.is_static]


def _dispatches_in(profile: Profile) -> Iterator[Dispatch]:
    """Graal looks the target up in the caller's own code, and then calls through a register."""
    for method in sorted({method_part(x.name) for x in profile.routines if x.called_share >= MATTERS}):
        receivers = receivers_of(profile, method)
        call = receivers[0].call.op if receivers and receivers[0].call else None
        if len(receivers) > 1 and (dispatch := dispatch_of(profile, method)):
            yield dispatch
        elif len(receivers) > _INLINED_RECEIVERS and call and call.destination is None:
            yield Dispatch(method, call, None, receivers)


def virtual_calls(profile: Profile) -> list[VirtualCall]:
    """The hot ones."""
    return [
        VirtualCall(op, tag.opcode, tag.detail, frames_of_call(body, op))
        for body in profile.bodies
        for op in body.ops
        if op.instruction.comment.relocation("virtual_call")
        and is_hot(body, op)
        and (tag := bytecode_of(body, op))
    ]
