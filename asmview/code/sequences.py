"""Overhead that takes several instructions: checks, barriers and polls."""

from collections.abc import Callable
from itertools import takewhile

from asmview.code.body import Body, Category, Op

_CLASS_WORD = 8  # its offset in an object's header
_CARD_SHIFT = 9
_ARRAY_ACCESS = ("aload", "astore")
_STORES = ("putfield", "putstatic", "aastore")


def _branch_after(body: Body, op: Op) -> list[Op]:
    """The branch that a comparison decides. Moves and nops may be scheduled between the two."""
    for following in body.after(op, 3):
        if following.effect.kind not in ("move", "nop"):
            return [following] if following.effect.kind == "branch" else []
    return []


def is_poll(op: Op) -> bool:
    return op.instruction.comment.relocation("poll", "poll_return") is not None


def _poll(body: Body, op: Op) -> list[Op]:
    if not is_poll(op):
        return []
    page = [
        each
        for each in body.before(op, 4)
        if each.effect.area == "thread" and each.effect.writes in op.effect.reads
    ]
    return page + (_branch_after(body, op) if op.effect.area == "thread" else [])


def _thread_flag(body: Body, op: Op) -> list[Op]:
    """G1 and Shenandoah test a byte of the thread before a store, and ZGC a mask of it after a load."""
    effect = op.effect
    if effect.area != "thread" or not effect.loads or is_poll(op):
        return []
    branch = _branch_after(body, op)
    tests_mask = effect.kind == "compare" and effect.constant is None and effect.bits == 64
    is_barrier = branch and branch[0].effect.condition == "equal" and (effect.bits == 8 or tests_mask)
    return [op, *branch] if is_barrier else []


def _names(op: Op, word: str) -> bool:
    """Zing's comments say what an operand stands for."""
    constant = op.instruction.comment.relocation("constant")
    return constant is not None and word in constant.detail


def _suspend_flag(body: Body, op: Op) -> list[Op]:
    return [op, *_branch_after(body, op)] if _names(op, "please_self_suspend") else []


def _trap_mask(body: Body, op: Op) -> list[Op]:
    """Zing tests each reference that it loads against a mask."""
    after = body.after(op, 3) if _names(op, "trap_mask") else []
    for place, each in enumerate(after, 1):
        if each.effect.kind == "compare":
            return [op, *after[:place], *_branch_after(body, each)]
    return []


def _entry_barrier(body: Body, op: Op) -> list[Op]:
    is_guard = op.effect.area == "thread" and op.effect.bits == 32 and op.effect.constant is not None
    in_prologue = is_guard and any(each.effect.keeps_frame for each in body.before(op, 3))
    return [op, *_branch_after(body, op)] if in_prologue else []


def _saved_frame_pointer(body: Body, op: Op) -> list[Op]:
    """Graal, and C2 in a leaf method, use a move where others push and pop."""
    if not op.effect.saves_frame_pointer:
        return []
    near = body.before(op, 6) if op.effect.stores else body.after(op, 3)
    return [op] if any(each.effect.keeps_frame for each in near) else []


def _card_mark(body: Body, op: Op) -> list[Op]:
    """The address of a stored reference is shifted to find its card, a byte that is then tested or set."""
    if not op.effect.shifts_right or op.effect.constant != _CARD_SHIFT or op.effect.bits != 64:
        return []
    after = body.after(op, 5)
    card = next((place for place, each in enumerate(after) if each.effect.memory), None)
    if card is None or after[card].effect.bits != 8:
        return []
    if after[card].effect.constant is None and not after[card].effect.stores and op.tag not in _STORES:
        return []
    # G1 first tests whether the reference is null or stays in its region.
    filters = list(
        takewhile(lambda each: not each.effect.memory and each.effect.kind != "call", body.before(op, 9))
    )
    stored = any(each.effect.stores for each in body.before(op, 10)[len(filters) :][:1])
    return [*(filters if stored else []), op, *after[: card + 1], *_branch_after(body, after[card])]


def loads_class(op: Op) -> bool:
    memory = op.effect.memory
    return op.effect.loads and op.effect.area == "heap" and memory is not None and memory.value == _CLASS_WORD


def _type_check(body: Body, op: Op) -> list[Op]:
    """An object's class word is loaded, and it or a word of the class is tested for equality."""
    effect = op.effect
    if not loads_class(op):
        return []
    if effect.kind == "compare":
        branch = _branch_after(body, op)
        return [op, *branch] if branch and branch[0].effect.condition == "equal" and effect.constant else []
    holding, chain, checked = {effect.writes}, [op], 0
    for each in body.after(op, 24):
        if each.effect.kind == "call" or each.effect.stores or len(chain) - checked > 6:
            break
        if _names(each, "trap_mask"):  # What was loaded is a field.
            break
        if not holding & each.effect.reads:
            holding.discard(each.effect.writes)
            chain += (
                [each]
                if each.effect.kind == "move" and each.effect.constant and each.effect.bits == 64
                else []
            )
        elif each.effect.kind != "compare":
            holding.add(each.effect.writes)
            chain.append(each)
        elif (branch := _branch_after(body, each)) and branch[0].effect.condition == "equal":
            chain += [each, *branch]
            checked = len(chain)
    return chain[:checked]


def _bounds_check(body: Body, op: Op) -> list[Op]:
    """An unsigned test of what then indexes an array."""
    branch = _branch_after(body, op)
    if (
        not branch
        or branch[0].effect.condition != "unsigned"
        or op.effect.area == "thread"
        or op.effect.bits != 32
    ):
        return []
    own_tag = branch[0].instruction.comment.bytecode
    if own_tag and own_tag.opcode[1:] in _ARRAY_ACCESS:
        return [op, *branch]
    indexes = set(op.effect.reads)
    for each in body.after(branch[0], 8):
        memory = each.effect.memory
        if memory and memory.index_register and indexes & each.effect.reads:
            return [op, *branch]
        if not memory and each.effect.writes and indexes & each.effect.reads:
            indexes.add(each.effect.writes)
    return []


def _null_check(body: Body, op: Op) -> list[Op]:
    """A test for zero that is no `if` of the source, of what is then dereferenced."""
    branch = [op] if op.effect.jumps else _branch_after(body, op)
    if not op.effect.zero_test or not branch or branch[0].effect.condition != "equal":
        return []
    own_tag = branch[0].instruction.comment.bytecode
    if own_tag and own_tag.opcode.startswith("if"):
        return []
    uses = (each for each in body.after(branch[0], 4) if each.effect.loads and each.effect.area == "heap")
    reads_header = any(
        op.effect.reads & use.effect.reads and use.effect.memory and use.effect.memory.value < 16
        for use in uses
    )
    return [op, *branch] if reads_header else []


_Rule = tuple[Category, Callable[[Body, Op], list[Op]]]
# By the kind of the instruction that gives them away.
SEQUENCES: dict[str, tuple[_Rule, ...]] = {
    "compare": (
        ("safepoint polls", _poll),
        ("safepoint polls", _suspend_flag),
        ("GC barriers", _thread_flag),
        ("calls", _entry_barrier),
        ("bounds checks", _bounds_check),
        ("null checks", _null_check),
        ("type checks", _type_check),
    ),
    "move": (
        ("calls", _saved_frame_pointer),
        ("safepoint polls", _poll),
        ("GC barriers", _thread_flag),
        ("GC barriers", _trap_mask),
        ("type checks", _type_check),
    ),
    "integer": (("GC barriers", _card_mark),),
    "branch": (("null checks", _null_check),),
}
