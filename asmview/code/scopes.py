"""Gives every instruction of a Java method its inline stack."""

from functools import lru_cache

from msgspec.structs import replace

from asmview.code.body import Body, Op
from asmview.code.names import NAMELESS_JAVA, is_jmh_stub, java_name
from asmview.model.code import Frame

# Graal's frame for an intrinsic, which may still make a call.
INTRINSIC = -3


def with_scopes(body: Body) -> list[Op]:
    """A scope comment covers its instruction and the untagged ones before it."""
    scoped: list[Op] = []
    waiting: list[Op] = []
    previous = frames_of(body, body.lead, True)
    for op in body.ops:
        if not op.follows and op.position:
            scoped += _within(body, waiting, ())
            waiting, previous = [], ()
        waiting.append(op)
        comment = op.instruction.comment
        if comment.frames or comment.bytecode:
            ends_listing = (not body.following(op) and op.effect.falls_through) or op is body.ops[-1]
            frames, skipping = frames_of(body, comment.frames, ends_listing), _through_last_skip(waiting)
            if skipping:
                scoped += _within(body, waiting[:skipping], _shared(previous, frames))
            scoped += _within(body, waiting[skipping:], frames, op)
            waiting, previous = [], frames
    return scoped + _within(body, waiting, ())


def frames_of(body: Body, printed: tuple[Frame, ...], may_be_cut: bool) -> tuple[Frame, ...]:
    """Root first. The root is put back where a margin or an editor has cut it off."""
    frames, owner = _canonical(printed), body.owner
    lacks_root = frames and frames[0].method != owner.name and owner != NAMELESS_JAVA
    if lacks_root and (may_be_cut or is_jmh_stub(owner.name)):
        return (Frame(owner.name, -1, None), *frames)
    return frames


@lru_cache(maxsize=1 << 12)
def _canonical(printed: tuple[Frame, ...]) -> tuple[Frame, ...]:
    return tuple(Frame(java_name(x.method), x.bci, x.line) for x in reversed(printed) if x.bci != INTRINSIC)


@lru_cache(maxsize=1 << 12)
def _methods(frames: tuple[Frame, ...]) -> tuple[str, ...]:
    return tuple(frame.method for frame in frames)


def _within(body: Body, ops: list[Op], frames: tuple[Frame, ...], scope: Op | None = None) -> list[Op]:
    stack = _methods(frames) or (body.owner.name,)
    position, bytecode = (scope.position, scope.instruction.comment.bytecode) if scope else (None, None)
    return [replace(op, scope=position, bytecode=bytecode, frames=frames, stack=stack) for op in ops]


def _through_last_skip(ops: list[Op]) -> int:
    """How many of these lead up to a jump that can pass the last one by."""
    for count in range(len(ops) - 1, 0, -1):
        op = ops[count - 1]
        stays = op.leads_to is not None and ops[0].position <= op.leads_to <= ops[-1].position
        if (op.effect.jumps and not stays) or op.effect.kind == "return":
            return count
    return 0


def _shared(previous: tuple[Frame, ...], following: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """The innermost method that two scopes share, at its line in the later one."""
    if not previous:
        return following
    depth = 0
    for before, after in zip(previous, following, strict=False):
        if before.method != after.method:
            break
        depth += 1
        if before.bci != after.bci:
            break
    return following[: depth or 1]
