"""Sees the runtime routines that are inlined into Java code."""

import re
from functools import lru_cache
from itertools import groupby

from asmview.analysis.catalogue import RUNTIME, Idiom, Runtime
from asmview.analysis.code import Body, Op
from asmview.analysis.scopes import INTRINSIC

_ALLOCATING = ("new", "newarray", "anewarray", "multianewarray")
_LONGEST_INITIALISATION = 64
_COPY_DISTANCE = 40
_LONGEST_COPY_LOOP = 24


def mark_idioms(body: Body) -> None:
    groups = {id(scope): list(ops) for scope, ops in groupby(body.ops, key=lambda op: op.scope) if scope}
    marked_groups: set[int] = set()
    for op in body.ops:
        for routine, idiom in _idioms_of(op.effect.op):
            tagged = op.tag in routine.tags
            if tagged or not idiom.needs_tag:
                group = groups[id(op.scope)] if tagged and id(op.scope) not in marked_groups else []
                marked_groups.add(id(op.scope) if tagged else 0)
                # C2's tags are loose, so a group with a call in it is more than this routine.
                whole = [] if any(each.effect.kind == "call" for each in group) else group
                skid = [] if tagged and op.scope is not op.instruction else body.after(op, idiom.reach)
                _mark([*whole, *skid], routine.name, op, idiom.label)
                break
        if op.effect.stores and op.effect.area == "thread":
            _mark_allocation(body, op)
    _mark_copy_loops(body)


@lru_cache(maxsize=4096)
def _idioms_of(op: str) -> tuple[tuple[Runtime, Idiom], ...]:
    return tuple(
        (routine, idiom) for routine in RUNTIME for idiom in routine.idioms if re.fullmatch(idiom.ops, op)
    )


def _mark(ops: list[Op], routine: str, proof: Op, label: str) -> None:
    for op in [*ops, proof]:
        if not op.routine:
            op.routine, op.stack = routine, (*op.stack, routine)
    if proof.routine == routine:
        proof.proof = label


def _mark_allocation(body: Body, store: Op) -> None:
    """The thread's buffer is bumped: its new top is compared with its end, and stored."""
    before = body.before(store, 12)
    if (jump := [store, *before][-1].source) and len(
        before
    ) < 3:  # The fast path can be the branch that is taken.
        before += [jump, *body.before(jump, 10)]
    check = next(
        (
            place
            for place, op in enumerate(before[:4])
            if op.effect.condition == "unsigned" and op.effect.jumps
        ),
        None,
    )
    if check is None or not any(_reads_limit(op, store) for op in before[check + 1 : check + 4]):
        return
    top = next(
        (
            place
            for place, op in enumerate(before)
            if op.effect.loads and op.effect.memory == store.effect.memory
        ),
        check + 1,
    )
    header = _initialisation(body, store, before[min(top, len(before) - 1)].effect.writes)
    bump = [op for op in before[: top + 1] if op.effect.area != "stack"]
    _mark([*bump, *header], "allocation", store, "a bump of the thread's allocation buffer")


def _reads_limit(op: Op, store: Op) -> bool:
    effect = op.effect
    polls = effect.kind == "compare" and op.instruction.comment.relocation("poll_return")
    return effect.loads and effect.area == "thread" and effect.memory != store.effect.memory and not polls


def _initialisation(body: Body, bump: Op, new_object: str) -> list[Op]:
    """After the bump come prefetches, and stores of the header and of zeros into the new object."""
    holding, found = {new_object}, []
    for op in body.after(bump, _LONGEST_INITIALISATION):
        effect = op.effect
        if effect.kind == "call" or effect.area == "thread":
            break
        into_it = effect.stores and effect.memory is not None and effect.memory.name in holding
        is_tagged = op.tag in _ALLOCATING and effect.area == "heap" and effect.stores
        if effect.kind == "prefetch" or is_tagged or (into_it and effect.constant is not None):
            found.append(op)
        elif effect.writes and not effect.loads and holding & effect.reads:
            holding.add(effect.writes)
        else:
            holding.discard(effect.writes)
    return found


def _mark_copy_loops(body: Body) -> None:
    """A sampled loop that only loads and stores, soon after Graal's frame for arraycopy and with no call."""
    for cycle in body.loops:
        ops = cycle.ops
        if (
            cycle.children
            or len(ops) > _LONGEST_COPY_LOOP
            or (body.measured and not any(op.share for op in ops))
        ):
            continue
        moves = [op for op in ops if op.effect.area == "heap"]
        copies = any(op.effect.loads for op in moves) and any(op.effect.stores for op in moves)
        if not copies or any(op.effect.kind != "move" for op in moves):
            continue
        for op in [*reversed(ops), *body.before(ops[0], _COPY_DISTANCE)]:
            frames = op.instruction.comment.frames
            if op.effect.kind == "call" or (op in ops and op.tag and op.tag.endswith("astore")):
                break
            if frames and frames[0].bci == INTRINSIC and frames[0].method.endswith("::arraycopy"):
                for each in ops:
                    each.frames, each.stack = op.frames, op.stack[: len(op.frames) or 1]
                _mark(ops, "arraycopy", moves[0], "a load and store loop")
                break
