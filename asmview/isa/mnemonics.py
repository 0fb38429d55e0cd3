"""Single instructions that the JVM's sequences are known by, and the idioms of its runtime routines."""

from msgspec import Struct

from asmview.isa.effect import Effect
from asmview.model.code import Instruction, Operand

MASK_TEST, COMPARISON, SET_BITS = "test", "cmp", "or"
BIT_TESTS = ("test", "tbnz", "tbz", "or", "orr", "eor")
PATCHED_BY_ZGC = ("shr", "shl", "jne")


class Idiom(Struct, frozen=True):
    """Instructions that prove a routine inlined, where they stand in Java code."""

    ops: str
    label: str
    reach: int = 1  # the instructions after it that take its samples
    needs_tag: bool = False


FPREM = Idiom("fprem", "x87 fprem loop", reach=3)
TRUNCATED_DIVISION = Idiom("frintz|vroundsd", "divide, truncate and subtract", needs_tag=True)
LOG = Idiom("fldln2", "x87 fldln2 and fyl2x", reach=3)
LOG10 = Idiom("fldlg2", "x87 fldlg2 and fyl2x", reach=3)
EXP = Idiom("fldl2e", "x87 fldl2e and f2xm1", reach=3)
SIN = Idiom("fsin", "x87 fsin")
COS = Idiom("fcos", "x87 fcos")
TAN = Idiom("fptan", "x87 fptan")
SQRT = Idiom("v?sqrt[sp][sd]|fsqrt", "a square root instruction")
WORD_SEARCH = Idiom("repnz scas", "a repnz scas search")
AES = Idiom("v?aes(?:enc|dec)(?:last)?|aes[ed]", "AES instructions")
SHA = Idiom(r"sha\d+(?:rnds\d|h|c)", "SHA instructions")
CRC32 = Idiom(r"crc32\w*", "CRC32 instructions")
STRING_SEARCH = Idiom("v?pcmpestri", "a pcmpestri search", needs_tag=True)


def compares_and_swaps(effect: Effect) -> bool:
    return "cmpxchg" in effect.op


def fills_memory(effect: Effect) -> bool:
    return "rep" in effect.op and "stos" in effect.op


def keeps_value(effect: Effect) -> bool:
    """Whether its result is its input, perhaps widened."""
    return effect.op == "sxtw" or (effect.kind == "move" and effect.op != "movk")


def is_padding(effect: Effect) -> bool:
    return effect.kind == "nop" and effect.op.endswith(("nop", "xchg"))


def writes_vector_register(effect: Effect) -> bool:
    return effect.writes.startswith(("xmm", "v"))


def orders_only_stores(fence: Instruction) -> bool:
    return fence.operands == "ishst"


def is_stack_slot(operand: Operand) -> bool:
    return operand.kind == "memory" and operand.name in ("rsp", "sp")


def vector_shape(register: str) -> str:
    """What the name says of a vector's width: ymm for ymm3, and 4s for v3.4s. Empty for other registers."""
    return register[:3] if register[1:3] == "mm" else register.partition(".")[2]
