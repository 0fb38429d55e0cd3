"""Finds the routines that one side calls and the other inlines, and the virtual calls with many receivers."""

from collections.abc import Iterator
from typing import NamedTuple

from asmview.code.body import Op
from asmview.code.calls import bytecode_of
from asmview.code.catalogue import BY_NAME
from asmview.code.names import is_benchmark_method, is_harness, is_jmh_stub, method_part
from asmview.model.code import Frame
from asmview.profile.costs import MATTERS, matters
from asmview.profile.decisions import is_target
from asmview.profile.heat import heat, is_hot
from asmview.profile.passes import compiler_name
from asmview.profile.results import Decided, Profile, Routine, Sighting

_HOT_LOOP = 10.0  # percent of the samples
# A method with this much of its samples on its entry and exit is called for each element, not for each loop.
_ENTERED_OFTEN = 0.05
_AROUND_LOOP = 0.2
# JMH's stub calls the benchmark once for each operation, which matters only to one that is over this fast.
_ENTERED_FOR_LITTLE = 0.25
_HOT_CALLEE = 10.0  # percent of the samples
_SMALL_CALLEE = 60  # instructions that run. A call and its frame take about fifteen.
_STUBS = {"invokeinterface": "itable", "invokevirtual": "vtable"}


class Change(NamedTuple):
    called: Routine
    inlined: Routine
    proof: Sighting  # that it is inlined


class Dispatch(NamedTuple):
    """A hot virtual call that looks up its target."""

    method: str
    call: Op | None
    stub: Routine | None
    receivers: list[Routine]


def changes_of(calling: Profile, inlining: Profile, is_slower: bool) -> Iterator[Change]:
    for routine in calling.routines:
        other = inlining.by_name.get(routine.name)
        if not other or not other.inline or not matters(routine.called_share, calling.report):
            continue
        if other.called_share >= min(MATTERS, routine.called_share / 5):
            continue
        if routine.kind == "java":
            changed = not _root_moved(routine.name, other.inline, inlining, calling, is_slower)
        else:
            # A slow path with samples is still no sign that the fast path was a call.
            slow_path = routine.name in BY_NAME and BY_NAME[routine.name].slow_path
            changed = other.share != 0 and (
                not slow_path or (routine.state == "called" and bool(routine.call))
            )
        if changed:
            yield Change(routine, other, other.inline)


def small_callees(side: Profile) -> Iterator[Routine]:
    for routine in side.routines:
        is_called = routine.kind == "java" and routine.call and routine.called_share >= _HOT_CALLEE
        is_own = is_harness(routine.name) or is_benchmark_method(routine.name, side.trial.benchmark)
        if is_called and not is_own and is_small(side, routine):
            yield routine


def is_small(side: Profile, routine: Routine) -> bool:
    """Whether the call is much of its work. A method that loops, or does much, gains nothing inlined."""
    own = [op for op in side.warm if op.stack[0] == routine.name]
    loops = any(place.root == routine.name for place in side.places)
    return not loops and 0 < len(own) <= _SMALL_CALLEE and _entering(side, routine.name) >= _ENTERED_OFTEN


def refusal_of(side: Profile, routine: Routine, site: Frame | None = None) -> Decided | None:
    """One callee can be refused at two sites for two reasons. Then only the site that is meant counts."""
    own = [each.decided for each in side.refusals if is_target(routine, each.decided)]
    own = [x for x in own if site and (x.caller, x.decision.path[-1][1]) == (site.method, site.bci)] or own
    return own[0] if len({each.reason.text for each in own}) == 1 else None


def refusal_words(refusal: Decided | None, what: str = "it") -> str:
    if not refusal:
        return ""
    return f"{compiler_name(refusal.decision.compiler or 'The JIT')} refused {what}: {refusal.reason.words}."


def dispatch_of(side: Profile, method: str) -> Dispatch | None:
    """The stub is theirs unless other call sites share it."""
    receivers, sites = receivers_of(side, method), virtual_calls(side)
    for opcode, name in _STUBS.items():
        methods = {method for each, method in sites if each == opcode}
        if methods == {method} if sites else len(receivers) > 1:
            stub = side.by_name.get(name)
            if stub or (sites and len(receivers) > 2):
                return Dispatch(method, sites.get((opcode, method)), stub, receivers)
    return None


def receivers_of(side: Profile, method: str) -> list[Routine]:
    hot = (each for each in side.routines if each.kind == "java" and each.called_share >= MATTERS)
    return [each for each in hot if method_part(each.name) == method]


def dispatches_in(side: Profile) -> Iterator[Dispatch]:
    """Graal looks the target up in the caller's own code, and then calls through a register."""
    for method in sorted({method_part(each.name) for each in side.routines if each.called_share >= MATTERS}):
        receivers = receivers_of(side, method)
        call = receivers[0].call.op if receivers and receivers[0].call else None
        if len(receivers) > 1 and (dispatch := dispatch_of(side, method)):
            yield dispatch
        elif len(receivers) > 2 and call and call.destination is None:
            yield Dispatch(method, call, None, receivers)


def virtual_calls(side: Profile) -> dict[tuple[str, str], Op]:
    """The hot ones, by their bytecode and method."""
    calls = (
        (body, op)
        for body in side.bodies
        for op in body.ops
        if op.instruction.comment.relocation("virtual_call")
    )
    return {
        (tag.opcode, tag.detail): op
        for body, op in calls
        if is_hot(body, op) and (tag := bytecode_of(body, op))
    }


def _root_moved(name: str, proof: Sighting, inlining: Profile, calling: Profile, is_slower: bool) -> bool:
    """Which method around the hot loop is compiled as the root varies between runs of the same code."""
    site, entering = proof.site, _entering(calling, name) if is_slower else 0
    in_stub = site and is_jmh_stub(site.method) and not is_harness(name)
    if in_stub or (
        (inlining.trial.benchmark or "").endswith(f".{method_part(name)}") and not (site and site.bci >= 0)
    ):
        return entering < _ENTERED_FOR_LITTLE
    # Where the inlining side's loop is not printed whole, the same loop on the calling side has to tell.
    printed = inlining.loops and (inlining.loops[0].share or 0) >= _HOT_LOOP
    holds_loop = any(
        _holds_hottest_loop(name, side) for side in ([inlining] if printed else [inlining, calling])
    )
    return holds_loop and entering < _ENTERED_OFTEN and not (is_slower and _loops_briefly(calling, name))


def _loops_briefly(side: Profile, name: str) -> bool:
    """Whether a method's loop makes so few trips that the code around it takes much of its time."""
    looping = max(
        (heat(place.members | place.nested) for place in side.places if place.root == name), default=0
    )
    whole = sum(body.share for body in side.bodies if body.owner.name == name)
    return whole / 3 <= looping <= (1 - _AROUND_LOOP) * whole and looping > 0


def _entering(side: Profile, name: str) -> float:
    """The part of a method's own samples that lies on building and removing its frame."""
    ops = [op for body in side.bodies if body.owner.name == name for op in body.ops]
    frames = (op for op in ops if op.category == "calls" and op.effect.kind != "call")
    return heat(frames) / (heat(ops) or 1)


def _holds_hottest_loop(name: str, profile: Profile) -> bool:
    loop = profile.loops[0] if profile.loops else None
    total = sum(sample.share for sample in profile.samples if name in sample.stack)
    return loop is not None and name in loop.holders and 3 * (loop.share or 0) >= total
