"""Overhead that takes several instructions: checks, barriers and polls."""

import re
from collections.abc import Callable
from functools import cache
from itertools import takewhile

from asmview.code.body import Body, Category, Op
from asmview.isa import mnemonics
from asmview.isa.effect import Area, OpKind

_CLASS_WORD = 8  # its offset in an object's header
_COMPACT_CLASS = {0: 42, 4: 10}  # from the offset of a load to the shift that leaves the class
TYPE_TESTS = ("instanceof", "checkcast")
MONITOR_TAGS = ("monitorenter", "monitorexit", "synchronization")
_HEADER_BYTES = 16  # with an array's length
_LOCK_BITS = (1, 2)  # of the mark word
_AGE_BITS = 0x78  # of it too
_UNSAFE = re.compile(r"Unsafe::|VarHandle|\.atomic\.")
_CARD_SHIFT = 9  # A card covers 512 bytes.
_ARRAY_ACCESS = ("aload", "astore")
_STORES = ("putfield", "putstatic", "aastore")

# How far apart the parts of a sequence are looked for, in instructions. The JIT schedules others between.
_ADJACENT = 3  # for two that belong together, such as a comparison and its branch
_TO_USE = 4  # from the load or the test of an address to its use
_TO_CARD = 5  # from the shift that finds a card to the card
_PROLOGUE = 6
_TO_ELEMENT = 8  # from a bounds check to the access
_TO_LOCK = 8  # from the test of the lock's bits to their change
_CARD_FILTERS = 9  # from the store of a reference to the shift
_MONITOR_REACH = 14  # from the change of a lock to the thread's count of monitors
_TYPE_CHECK_REACH = 24  # from the load of a class to its last test
_TYPE_CHECK_STEP = 6  # of those that use the class, between two tests


def _branch_after(body: Body, op: Op) -> list[Op]:
    """The branch that a comparison decides. Moves and nops may be scheduled between the two."""
    for following in body.after(op, _ADJACENT):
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
        for each in body.before(op, _TO_USE)
        if each.effect.area == "thread" and each.effect.writes in op.effect.reads
    ]
    return page + (_branch_after(body, op) if op.effect.area == "thread" else [])


def _thread_flag(body: Body, op: Op) -> list[Op]:
    """G1 and Shenandoah test a byte of the thread before a store, and ZGC a mask of it after a load."""
    effect = op.effect
    if effect.area != "thread" or not effect.loads or is_poll(op):
        return []
    branch = _branch_after(body, op)
    tests_mask = effect.op == mnemonics.MASK_TEST and effect.constant is None and effect.bits == 64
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
    after = body.after(op, _ADJACENT) if _names(op, "trap_mask") else []
    for place, each in enumerate(after, 1):
        if each.effect.kind == "compare":
            return [op, *after[:place], *_branch_after(body, each)]
    return []


def _entry_barrier(body: Body, op: Op) -> list[Op]:
    is_guard = op.effect.area == "thread" and op.effect.bits == 32 and op.effect.constant is not None
    in_prologue = is_guard and any(each.effect.keeps_frame for each in body.before(op, _ADJACENT))
    return [op, *_branch_after(body, op)] if in_prologue else []


def _saved_frame_pointer(body: Body, op: Op) -> list[Op]:
    """Graal, and C2 in a leaf method, use a move where others push and pop."""
    if not op.effect.saves_frame_pointer:
        return []
    near = body.before(op, _PROLOGUE) if op.effect.stores else body.after(op, _ADJACENT)
    return [op] if any(each.effect.keeps_frame for each in near) else []


def is_tagged_barrier(op: Op) -> bool:
    """JDK 21 has no name yet for the relocation of a barrier."""
    comment, effect = op.instruction.comment, op.effect
    may_be = effect.op in mnemonics.PATCHED_BY_ZGC and comment.relocation("other") is not None
    return may_be or comment.relocation("barrier") is not None


def _tagged_barrier(body: Body, op: Op) -> list[Op]:
    """Generational ZGC tags the shifts and tests that it patches. A tagged store is the program's own."""
    if not is_tagged_barrier(op) or op.effect.stores:
        return []
    if op.effect.jumps:
        return [*(each for each in body.before(op, 1) if each.effect.kind == "compare"), op]
    colours = [
        each
        for each in body.after(op, 1)
        if each.effect.op == mnemonics.SET_BITS and each.effect.writes == op.effect.writes
    ]
    return [op, *colours, *_branch_after(body, op)]


def takes_monitor(body: Body, op: Op) -> bool:
    """A monitor is taken or released by an atomic change to the object's first word, where no field is."""
    effect = op.effect
    if not effect.atomic or effect.fence or any(_UNSAFE.search(name) for name in op.stack):
        return False
    in_header = effect.memory is not None and not effect.memory.value and not effect.index_register
    tests_lock_bits = any(
        x.effect.op in mnemonics.BIT_TESTS and x.effect.constant in _LOCK_BITS
        for x in body.before(op, _TO_LOCK)
    )
    return (
        op.tag in MONITOR_TAGS
        or tests_lock_bits
        or (in_header and mnemonics.compares_and_swaps(effect) and effect.bits == 64)
    )


def tests_bias(op: Op) -> bool:
    """Whether it compares a header with the thread that its lock is biased to. Only the age may differ."""
    return op.effect.constant == ~_AGE_BITS and not op.effect.memory


def _monitor(body: Body, op: Op) -> list[Op]:
    """Around that change, JDK 21 counts the thread's monitors, and lightweight locking stacks them."""
    near = (
        [*body.before(op, _MONITOR_REACH), *body.after(op, _MONITOR_REACH)] if takes_monitor(body, op) else []
    )
    return [x for x in near if x.effect.area == "thread" and x.effect.bits != 8 and not is_poll(x)]


def _card_fence(body: Body, op: Op) -> list[Op]:
    """G1 orders the store of a reference before its second look at the card."""
    if not op.effect.fence:
        return []
    for each in body.after(op, 2):
        if (
            each.effect.loads
            and each.effect.bits == 8
            and each.effect.memory
            and not each.effect.memory.value
        ):
            queue = [x for x in body.before(op, 2) if x.effect.area == "thread"]
            return [*queue, op, each, *_branch_after(body, each)]
    return []


def finds_card(op: Op) -> bool:
    return op.effect.shifts_right and op.effect.constant == _CARD_SHIFT and op.effect.bits == 64


def scattered_card_marks(body: Body) -> list[Op]:
    """In an unrolled loop the shifts that find the cards can be far from the stores that dirty them."""
    shifts = [op for op in body.ops if finds_card(op)]
    if not shifts:
        return []
    stores = [
        op
        for op in body.ops
        if op.effect.stores and op.effect.bits == 8 and op.effect.constant == 0 and op.effect.index_register
        if op.effect.memory and not op.effect.memory.value
    ]
    return [*shifts, *stores] if stores else []


def _card_mark(body: Body, op: Op) -> list[Op]:
    """The address of a stored reference is shifted to find its card, a byte that is then tested or set."""
    if not finds_card(op):
        return []
    after = body.after(op, _TO_CARD)
    # From JDK 26, G1 reads the base of its card table from the thread.
    card = next((at for at, x in enumerate(after) if x.effect.memory and x.effect.area != "thread"), None)
    if card is None or after[card].effect.bits != 8:
        return []
    has_table = any(each.effect.area == "thread" for each in after[:card])
    is_sure = has_table or after[card].effect.constant is not None or after[card].effect.stores
    if not is_sure and op.tag not in _STORES:
        return []
    test = _branch_after(body, after[card])
    marks = (x for branch in test for x in body.after(branch, 1) if x.effect.stores)
    mark = [each for each in marks if each.effect.memory == after[card].effect.memory]
    # G1 first tests whether the reference is null or stays in its region.
    filters = list(
        takewhile(
            lambda each: not each.effect.memory and each.effect.kind != "call", body.before(op, _CARD_FILTERS)
        )
    )
    stored = any(each.effect.stores for each in body.before(op, _CARD_FILTERS + 1)[len(filters) :][:1])
    return [*(filters if stored else []), op, *after[: card + 1], *test, *mark]


def loads_class(op: Op) -> bool:
    memory = op.effect.memory
    return op.effect.loads and op.effect.area == "heap" and memory is not None and memory.value == _CLASS_WORD


def _loads_compact_class(body: Body, op: Op) -> bool:
    """With compact headers the class is the top of the mark word, which is loaded and shifted."""
    memory = op.effect.memory
    shift = (
        _COMPACT_CLASS.get(memory.value) if memory and op.effect.loads and op.effect.area == "heap" else None
    )
    following = body.after(op, 2) if shift else []
    return any(
        x.effect.shifts_right and x.effect.constant == shift and op.effect.writes in x.effect.reads
        for x in following
    )


def _tagged_type_check(body: Body, op: Op) -> list[Op]:
    branch = _branch_after(body, op)
    tag = branch[0].instruction.comment.bytecode if branch else None
    is_tagged = tag and tag.opcode in TYPE_TESTS and not op.effect.zero_test
    # The test for a further receiver can lie far from the load of the class, and names its own.
    names_class = branch and op.instruction.comment.relocation("metadata")
    return [op, *branch] if is_tagged or names_class else []


def _type_check(body: Body, op: Op) -> list[Op]:
    """An object's class word is loaded, and it or a word of the class is tested for equality."""
    effect = op.effect
    if not loads_class(op) and not _loads_compact_class(body, op):
        return []
    if effect.kind == "compare":
        branch, is_class = _branch_after(body, op), effect.op == mnemonics.COMPARISON and effect.constant
        return [op, *branch] if branch and branch[0].effect.condition == "equal" and is_class else []
    holding, chain, checked = {effect.writes}, [op], 0
    for each in body.after(op, _TYPE_CHECK_REACH):
        if each.effect.kind == "call" or each.effect.stores or len(chain) - checked > _TYPE_CHECK_STEP:
            break
        if _names(each, "trap_mask"):  # What was loaded is a field.
            break
        if not holding & each.effect.reads:
            holding.discard(each.effect.writes)
            if each.effect.kind == "move" and each.effect.constant and each.effect.bits == 64:
                chain.append(each)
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
    for each in body.after(branch[0], _TO_ELEMENT):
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
    uses = (
        each for each in body.after(branch[0], _TO_USE) if each.effect.loads and each.effect.area == "heap"
    )
    reads_header = any(
        op.effect.reads & use.effect.reads and use.effect.memory and use.effect.memory.value < _HEADER_BYTES
        for use in uses
    )
    return [op, *branch] if reads_header else []


_Rule = tuple[Category, Callable[[Body, Op], list[Op]]]
# With the kinds of instruction that give each away, and what else that instruction has to have.
_SEQUENCES: tuple[tuple[Category, Callable[[Body, Op], list[Op]], str, str], ...] = (
    ("calls", _saved_frame_pointer, "move", "stack"),
    ("safepoint polls", _poll, "compare move", "relocation"),
    ("safepoint polls", _suspend_flag, "compare", "relocation"),
    ("GC barriers", _thread_flag, "compare move", "thread"),
    ("calls", _entry_barrier, "compare", "thread"),
    ("bounds checks", _bounds_check, "compare", ""),
    ("null checks", _null_check, "compare branch", ""),
    ("GC barriers", _trap_mask, "move", "relocation"),
    ("GC barriers", _card_mark, "integer", "shift"),
    ("GC barriers", _tagged_barrier, "compare move integer branch", "relocation"),
    ("type checks", _tagged_type_check, "compare", ""),
    ("type checks", _type_check, "compare move", "heap"),
    ("GC barriers", _card_fence, "integer other", "atomic"),
    ("locks", _monitor, "integer other", "atomic"),
)


@cache
def sequences_for(
    kind: OpKind, area: Area | None, is_relocated: bool, shifts: bool, is_atomic: bool
) -> list[_Rule]:
    has = {"relocation": is_relocated, "shift": shifts, "atomic": is_atomic}
    return [
        (category, rule)
        for category, rule, kinds, need in _SEQUENCES
        if kind in kinds.split() and (need in ("", area) or has.get(need))
    ]
