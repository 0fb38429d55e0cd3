"""Sets the JIT's decisions against the sampled code. They are matched by call site, never by name alone."""

from collections.abc import Iterator, Sequence

from asmview.code.body import Op
from asmview.code.names import is_harness, java_name, method_part
from asmview.code.reasons import reason_of
from asmview.model.code import Frame
from asmview.model.jit import INTRINSIC, VIRTUAL, Decision
from asmview.model.log import Setup
from asmview.profile.costs import MATTERS, cost_of
from asmview.profile.heat import HotBody, is_hot, share_of
from asmview.profile.results import Refusal, Routine, Sighting, SiteDecision

_Path = tuple[tuple[str, int], ...]


def decided_in(decisions: Sequence[Decision], bodies: Sequence[HotBody], setup: Setup) -> list[SiteDecision]:
    if not decisions:
        return []
    sites: dict[tuple[int | None, _Path], Frame] = {}
    calls: dict[tuple[int | None, _Path], Op] = {}
    for body in bodies:
        number = _compile_id(body)
        for op in (op for op in body.ops if op.instruction.comment.frames):
            path = _path(op.frames)
            sites.update(((number, path[: depth + 1]), frame) for depth, frame in enumerate(op.frames))
            # From JDK 21 the scope of a call stands on the nop after it.
            candidates = body.before(op, 1) if op.effect.kind == "nop" else [op]
            call = next((each for each in candidates if each.effect.kind == "call"), None)
            if call and not call.callee and (is_hot(body, call) or not body.measured):
                calls.setdefault((number, path), call)
    found = []
    for each in decisions:
        key = each.compile_id, _canonical(each)
        reason, call = reason_of(each, setup), None if each.inlined else calls.get(key)
        found.append(
            SiteDecision(
                each, key[1][-1][0], java_name(each.callee), each.inlined, reason, sites.get(key), call
            )
        )
    return found


def refusals_of(decided: list[SiteDecision], routines: list[Routine], price: float | None) -> list[Refusal]:
    """Without samples, as in a pasted tree, every refusal is listed."""
    refused = [each for each in decided if not each.inlined and not is_harness(each.callee)]
    if not routines:
        return [Refusal(decided=each) for each in refused]
    refusals: dict[object, Refusal] = {}
    hot = (each for each in refused if each.call or each.decision.compile_id is None)
    for each in sorted(hot, key=lambda each: -each.decision.calls):
        if share := sum(routine.called_share for routine in routines if is_target(routine, each)):
            refusals.setdefault(
                (each.site or each.caller, each.callee, each.reason.text),
                Refusal(share, cost_of(share, price), decided=each),
            )
    return sorted(refusals.values(), key=lambda each: -(each.share or 0))


def is_target(routine: Routine, decided: SiteDecision) -> bool:
    """A virtual call names the method of an interface or a superclass, and runs those that override it."""
    if decided.reason.text != VIRTUAL:
        return routine.name == decided.callee
    may_override = routine.kind == "java" and not routine.is_static
    return may_override and method_part(routine.name) == method_part(decided.callee)


def logged_inlining(
    decisions: Sequence[Decision], bodies: Sequence[HotBody]
) -> Iterator[tuple[HotBody, Sighting]]:
    """A success proves that a method is inlined even where no frame is left of it, if its caller is hot."""
    hosts: dict[tuple[int | None, _Path, str], tuple[HotBody, Op]] = {}
    for body in (body for body in bodies if decisions and body.share >= MATTERS):
        for op in sorted(filter(share_of, body.ops), key=share_of):
            path = _path(op.frames) or ((body.owner.name, -1),)
            hosts.update(((_compile_id(body), path[:at], path[at][0]), (body, op)) for at in range(len(path)))
    for each in (each for each in decisions if each.inlined and each.text != INTRINSIC):
        path = _canonical(each)
        if host := hosts.get((each.compile_id, path[:-1], path[-1][0])):
            frames = (*(Frame(*step, None) for step in path), Frame(java_name(each.callee), -1, None))
            hosts[each.compile_id, path, frames[-1].method] = host
            yield host[0], Sighting(each.line, host[1], frames, len(path), each)


def _compile_id(body: HotBody) -> int | None:
    return body.listing.title.compile_id if body.listing.title else None


def _path(frames: tuple[Frame, ...]) -> _Path:
    return tuple((frame.method, frame.bci) for frame in frames)


def _canonical(decision: Decision) -> _Path:
    return tuple((java_name(method), bci) for method, bci in decision.path)
