"""Sees the runtime routines that are inlined into Java code."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from asmview.code.body import Body, Op
from asmview.code.catalogue import RUNTIME, Runtime
from asmview.code.scopes import INTRINSIC
from asmview.isa.mnemonics import Idiom, fills_memory, orders_only_stores, writes_vector_register

BUMP = "a bump of the thread's allocation buffer"
ALLOCATING = ("new", "newarray", "anewarray", "multianewarray")
# In instructions, with room for those that the JIT schedules in between.
_LONGEST_BUMP = 14  # from the load of the buffer's top to its store
_BUMP_STEP = 3  # between its comparison, its branch and its store
LONGEST_INITIALISATION = 64  # of a new object
_COPY_DISTANCE = 40  # from the frame of arraycopy to its loop
_LONGEST_COPY_LOOP = 24


class _Occurrence(NamedTuple):
    routine: str
    proof: Op
    idiom: str
    ops: list[Op]
    frames_from: Op | None = None  # whose frames they take


def with_idioms(body: Body) -> list[Op]:
    ops = list(body.ops)
    for routine, proof, idiom, members, frames_from in [*_occurrences(body), *_copy_loops(body)]:
        for op in (ops[each.position] for each in [*members, proof]):
            if not op.routine:
                frames, stack = (frames_from or op).frames, (*(frames_from or op).stack, routine)
                ops[op.position] = replace(op, routine=routine, frames=frames, stack=stack)
        if ops[proof.position].routine == routine:
            ops[proof.position] = replace(ops[proof.position], idiom=idiom)
    return ops


def _occurrences(body: Body) -> Iterator[_Occurrence]:
    groups = {scope: list(ops) for scope, ops in groupby(body.ops, key=lambda op: op.scope)}
    for op in body.ops:
        for routine, idiom in _idioms_of(op.effect.op):
            tagged = op.tag in routine.tags
            if tagged or not idiom.needs_tag:
                group = groups.pop(op.scope, []) if tagged else []
                # C2's tags are loose, so a group with a call in it is more than this routine.
                whole = [] if any(each.effect.kind == "call" for each in group) else group
                skid = [] if tagged and op.scope != op.position else body.after(op, idiom.reach)
                yield _Occurrence(routine.name, op, idiom.label, [*whole, *skid])
                break
        if op.effect.stores and op.effect.area == "thread":
            yield from _allocation(body, op)


@lru_cache(maxsize=4096)
def _idioms_of(op: str) -> tuple[tuple[Runtime, Idiom], ...]:
    return tuple(
        (routine, idiom) for routine in RUNTIME for idiom in routine.idioms if re.fullmatch(idiom.ops, op)
    )


def _allocation(body: Body, store: Op) -> Iterator[_Occurrence]:
    """The thread's buffer is bumped: its new top is compared with its end, and stored."""
    for before in _ways_into(body, store):
        checks = [
            at
            for at, op in enumerate(before[: _BUMP_STEP + 1])
            if op.effect.condition == "unsigned" and op.effect.jumps
        ]
        if checks and any(_reads_limit(op, store) for op in before[checks[0] + 1 :][:_BUMP_STEP]):
            loads = (
                at
                for at, op in enumerate(before)
                if op.effect.loads and op.effect.memory == store.effect.memory
            )
            top = next(loads, checks[0] + 1)
            header = _initialisation(body, store, before[min(top, len(before) - 1)].effect.writes)
            bump = [op for op in before[: top + 1] if op.effect.area != "stack"]
            yield _Occurrence("allocation", store, BUMP, [*bump, *header, *_zeroing(body, store)])
            return


def _ways_into(body: Body, op: Op) -> Iterator[list[Op]]:
    """The ops that run before it, nearest first. The fast path can be the branch that is taken."""
    straight = body.before(op, _LONGEST_BUMP)
    ways = [straight]
    for place, each in enumerate([op, *straight[:_BUMP_STEP]]):
        if each.reached_from is not None:
            jump = body.ops[each.reached_from]
            ways.append([*straight[:place], jump, *body.before(jump, _LONGEST_BUMP - 2)])
    return ([each for each in way if each.effect.kind != "nop"] for way in ways)


def _zeroing(body: Body, bump: Op) -> list[Op]:
    """A large new object is cleared by rep stos, or from a register of zeros, perhaps in a loop."""
    found: list[Op] = []
    zeros: set[str] = set()
    for op in body.ops[bump.position + 1 : bump.position + LONGEST_INITIALISATION]:
        effect = op.effect
        if effect.kind == "call" or not op.follows:
            break
        if (effect.stores and zeros & effect.reads - {effect.base, effect.index_register}) or fills_memory(
            effect
        ):
            found.append(op)
        elif effect.constant == 0 and effect.writes and not effect.reads:
            zeros.add(effect.writes)
            if writes_vector_register(effect):
                found.append(op)
        else:
            zeros.discard(effect.writes)
    if not found:
        return []
    stores = set(found)
    loops = (ops for _, ops in body.innermost() if stores.intersection(ops))
    return found + [op for ops in loops if all(x in stores or not x.effect.memory for x in ops) for op in ops]


def _reads_limit(op: Op, store: Op) -> bool:
    effect = op.effect
    polls = effect.kind == "compare" and op.instruction.comment.relocation("poll_return")
    return effect.loads and effect.area == "thread" and effect.memory != store.effect.memory and not polls


def _initialisation(body: Body, bump: Op, new_object: str) -> list[Op]:
    """After the bump come prefetches, and stores of the header and of zeros into the new object."""
    holding, found = {new_object}, []
    for op in body.after(bump, LONGEST_INITIALISATION):
        effect = op.effect
        if effect.kind == "call" or effect.area == "thread":
            break
        into_it = effect.stores and effect.memory is not None and effect.memory.name in holding
        is_tagged = op.tag in ALLOCATING and effect.area == "heap" and effect.stores
        if effect.kind == "prefetch" or is_tagged or (into_it and effect.constant is not None):
            found.append(op)
        elif effect.fence and (orders_only_stores(op.instruction) or "<init>" in op.stack[-1]):
            found.append(op)  # It keeps other threads from seeing the object before its header.
        elif effect.writes and not effect.loads and holding & effect.reads:
            holding.add(effect.writes)
        else:
            holding.discard(effect.writes)
    return found


def _copy_loops(body: Body) -> Iterator[_Occurrence]:
    """A loop that only loads and stores, soon after Graal's frame for arraycopy and with no call."""
    for _, ops in body.innermost():
        moves = [op for op in ops if op.effect.area == "heap"]
        copies = any(op.effect.loads for op in moves) and any(op.effect.stores for op in moves)
        computes = any(op.effect.kind != "move" for op in moves) or any(
            op.effect.kind in ("float", "vector") for op in ops
        )
        if len(ops) > _LONGEST_COPY_LOOP or not copies or computes:
            continue
        for op in [*reversed(ops), *body.before(ops[0], _COPY_DISTANCE)]:
            frames = op.instruction.comment.frames
            if op.effect.kind == "call" or (op in ops and op.tag and op.tag.endswith("astore")):
                break
            if frames and frames[0].bci == INTRINSIC and frames[0].method.endswith("::arraycopy"):
                yield _Occurrence("arraycopy", moves[0], "a load and store loop", ops, op)
                break
