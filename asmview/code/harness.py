"""JMH's own loop. C2 can tag the benchmark's work as JMH's, so that loop is known by its load of isDone."""

from asmview.code.body import Body, Op
from asmview.code.names import is_jmh_stub

_IS_DONE = (0x90, 0x94, 0x98)  # its offset, with compact, usual and uncompressed headers
# In instructions, since the JIT schedules the benchmark's own work between these.
_TO_TEST = 24
_TO_JUMP = 4
_TO_COUNT = 8


def loads_is_done(body: Body, op: Op) -> bool:
    effect = op.effect
    if not effect.loads or effect.area != "heap" or effect.bits != 8 or not is_jmh_stub(body.owner.name):
        return False
    named = op.bytecode is not None and op.bytecode.detail == "isDone"
    return named or (effect.memory is not None and effect.memory.value in _IS_DONE)


def loop_control(body: Body) -> set[Op]:
    """Each load of isDone, its test and its jump, and the count of operations beside them."""
    if not is_jmh_stub(body.owner.name):
        return set()
    found: set[Op] = set()
    for load in (op for op in body.ops if loads_is_done(body, op)):
        after = body.after(load, _TO_TEST)
        tests = (op for op in after if load.effect.writes in op.effect.reads and op.effect.zero_test)
        test = load if load.effect.kind == "compare" else next(tests, load)
        jumps = [op for op in [test, *body.after(test, _TO_JUMP)] if op.effect.kind == "branch"]
        near = [*body.before(load, _TO_COUNT), *after[:_TO_COUNT]]
        counts = [op for op in near if op.effect.step == 1 and op.effect.bits == 64 and not op.effect.memory]
        found.update([load, test, *jumps[:1], *counts[:1]])
    return found


def is_plumbing(op: Op) -> bool:
    """Whether it only moves values between registers and the stack, or jumps."""
    moves = op.effect.kind == "move" and op.effect.area != "heap"
    return moves or op.effect.kind in ("nop", "jump") or (op.effect.constant == 0 and not op.effect.reads)
