"""Gives every instruction of a Java method its inline stack."""

from functools import lru_cache

from asmview.analysis.bodies import NAMELESS_JAVA
from asmview.analysis.code import Body, Op
from asmview.analysis.names import is_jmh_stub, java_name
from asmview.model.code import Frame

# Graal's frame for an intrinsic, which may still make a call.
INTRINSIC = -3


def attribute(body: Body) -> None:
    """A scope comment covers its instruction and the untagged ones before it."""
    root = (body.owner.name,)
    waiting: list[Op] = []
    previous = (
        frames_of(body, body.listing.lead.frames, True)
        if body.ops[0].instruction is body.listing.instructions[0]
        else ()
    )
    for op in body.ops:
        op.stack = root
        if not op.follows and op.index:
            waiting, previous = [], ()
        waiting.append(op)
        printed = op.instruction.comment.frames
        if not printed and not op.instruction.comment.bytecode:
            continue
        ends_listing = (not body.after(op, 1) and op.effect.falls_through) or op is body.ops[-1]
        frames = frames_of(body, printed, ends_listing)
        skipping = _through_last_skip(waiting)
        _assign(waiting[:skipping], _shared(previous, frames), root)
        _assign(waiting[skipping:], frames, root)
        for covered in waiting[skipping:]:
            covered.scope = op.instruction
        waiting, previous = [], frames


def frames_of(body: Body, printed: tuple[Frame, ...], may_be_cut: bool) -> tuple[Frame, ...]:
    """Root first. The root is put back where a margin or an editor has cut it off."""
    frames, owner = _canonical(printed), body.owner
    lacks_root = frames and frames[0].method != owner.name and owner != NAMELESS_JAVA
    if lacks_root and (may_be_cut or is_jmh_stub(owner.name)):
        return (Frame(owner.name, -1, None), *frames)
    return frames


@lru_cache(maxsize=1 << 12)
def _canonical(printed: tuple[Frame, ...]) -> tuple[Frame, ...]:
    return tuple(
        Frame(java_name(method), bci, line) for method, bci, line in reversed(printed) if bci != INTRINSIC
    )


def _assign(ops: list[Op], frames: tuple[Frame, ...], root: tuple[str, ...]) -> None:
    stack = (tuple(frame.method for frame in frames) if ops else ()) or root
    for op in ops:
        op.frames, op.stack = frames, stack


def _through_last_skip(ops: list[Op]) -> int:
    """How many of these lead up to a jump that can pass the last one by."""
    for count in range(len(ops) - 1, 0, -1):
        op = ops[count - 1]
        stays = op.target is not None and ops[0].index <= op.target.index <= ops[-1].index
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
