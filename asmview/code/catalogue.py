"""The one table of runtime routines: their names, and how to see them inlined."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace


class Idiom(Struct, frozen=True):
    """Instructions that prove a routine inlined, where they stand in Java code."""

    ops: str
    label: str
    reach: int = 1  # the instructions after it that take its samples
    needs_tag: bool = False


class Runtime(Struct, frozen=True):
    name: str
    meaning: str
    symbols: str  # a pattern for its rows and call targets, less StubRoutines:: and the like
    tags: tuple[str, ...] = ()  # bytecodes, or the methods of an *invoke
    idioms: tuple[Idiom, ...] = ()
    served_by: str | None = None  # the routine whose code does its work
    # Its call stands beside an inline fast path, and counts only with samples of its own.
    slow_path: bool = False


def _math(name: str, *idioms: Idiom) -> Runtime:
    prefixes = r"(?:SharedRuntime::)?d|\w+MathStub\.|j|(?:j__)?kernel_|ieee754_"
    return Runtime(name, f"Math.{name}", f"libm{name.capitalize()}|(?:{prefixes})?{name}", (name,), idioms)


_FPREM = Idiom("fprem", "x87 fprem loop", reach=3)
_TRUNCATED_DIVISION = Idiom("frintz|vroundsd", "divide, truncate and subtract", needs_tag=True)

RUNTIME = (
    # fprem serves both remainders, so frem comes first and asks for its tag.
    Runtime(
        "frem",
        "% on floats",
        r"SharedRuntime::frem|(?:ieee754_)?fmodf(?:_finite)?",
        ("frem",),
        (replace(_FPREM, needs_tag=True), _TRUNCATED_DIVISION),
        served_by="drem",
    ),
    Runtime(
        "drem",
        "% on doubles",
        r"SharedRuntime::(?:drem|fmod_winx64)|libmFmod|(?:\w+\.|ieee754_)?fmod(?:_finite)?",
        ("drem",),
        (_FPREM, _TRUNCATED_DIVISION),
    ),
    _math("log", Idiom("fldln2", "x87 fldln2 and fyl2x", reach=3)),
    _math("log10", Idiom("fldlg2", "x87 fldlg2 and fyl2x", reach=3)),
    _math("exp", Idiom("fldl2e", "x87 fldl2e and f2xm1", reach=3)),
    _math("sin", Idiom("fsin", "x87 fsin")),
    _math("cos", Idiom("fcos", "x87 fcos")),
    _math("tan", Idiom("fptan", "x87 fptan")),
    _math("pow"),
    _math("sqrt", Idiom("v?sqrt[sp][sd]|fsqrt", "a square root instruction")),
    Runtime(
        "arraycopy", "System.arraycopy", r"\w*arraycopy\w*|(?:for?ward|backward)_copy_longs", ("arraycopy",)
    ),
    Runtime("itable", "interface dispatch", r"VtableStub itbl.*|itable stub"),
    Runtime("vtable", "virtual dispatch", r"VtableStub vtbl.*|vtable stub"),
    Runtime(
        "allocation",
        "new objects and arrays",
        r"(?:(?:Opto|JVMCI)Runtime::|Runtime1::|dolphin_|fast_)?"
        r"(?:new_(?:instance|array|type_array|object_array|multi_array|stub)|multianewarray)\w*.*"
        r"|(?:Mem|Obj|ObjArray)Allocator::.*|\w*Klass::(?:(?:multi_)?allocate\w*|check_array_allocation_length)"
        r"|\w+Heap::(?:mem_allocate|allocate_new_tlab|attempt_allocation\w*)|ThreadLocalAllocBuffer::\w+",
        slow_path=True,
    ),
    Runtime(
        "monitor",
        "synchronized",
        r"c2_(?:un)?lock|(?:SharedRuntime::)?complete_monitor_(?:un)?locking\w*"
        r"|(?:\w+::)?monitor(?:enter|exit)\w*"
        r"|ObjectMonitor::(?:\w*(?:[eE]nter|[eE]xit)\w*|TrySpin\w*|TryLock|try_(?:lock|spin)\w*|[uU]nlink_?[aA]fter\w+)"
        r"|(?:Object|Lightweight)Synchronizer::(?:\w*enter\w*|\w*exit(?:_legacy)?|inflate\w*|get_\w*monitor\w*)",
        slow_path=True,
    ),
    Runtime(
        "gc-barrier",
        "a GC barrier's slow path",
        r"(?:G1|Z|X|Shenandoah)(?:BarrierSet)?Runtime::.*|[ZX]Barrier::(?!mark_|blocking_).*slow_path"
        r"|ZStoreBarrierBuffer::flush|lvb_handler\w*|SharedRuntime::g1_wb_\w+",
        slow_path=True,
    ),
    Runtime(
        "subtype-check",
        "instanceof and casts",
        r"(?:slow|partial)_subtype_check.*|lookup_secondary_supers_table\w*",
        idioms=(Idiom("repnz scas", "a repnz scas search"),),
        slow_path=True,
    ),
    Runtime(
        "aes",
        "the AES cipher",
        r"aescrypt_\w+|\w+_AESCrypt|\w+_(?:en|de)cryptAESCrypt|IntrinsicStubsGen\.\w*(?:aes|AES)\w*",
        ("implEncryptBlock", "implDecryptBlock"),
        (Idiom("v?aes(?:enc|dec)(?:last)?|aes[ed]", "AES instructions"),),
    ),
    Runtime(
        "sha",
        "SHA digests",
        r"(?:\w+\.)?sha\d+_?[iI]mplCompress\w*",
        idioms=(Idiom(r"sha\d+(?:rnds\d|h|c)", "SHA instructions"),),
    ),
    Runtime(
        "crc32", "CRC32", r"(?:\w+\.)?updateBytesCRC32C?", idioms=(Idiom(r"crc32\w*", "CRC32 instructions"),)
    ),
    Runtime(
        "indexOf",
        "String.indexOf",
        r"IntrinsicStubsGen\.indexOf\w*|string_indexof\w*",
        ("indexOf", "indexOfChar", "indexOfLatin1"),
        (Idiom("v?pcmpestri", "a pcmpestri search", needs_tag=True),),
    ),
    Runtime("mismatch", "array comparison", r"(?:\w+\.)?vectorizedMismatch", ("vectorizedMismatch",)),
    Runtime("fill", "Arrays.fill", r"(?:arrayof_)?j(?:byte|short|int|long)_fill"),
)
BY_NAME = {routine.name: routine for routine in RUNTIME}

# Calls that leave the compiled code for good, or that only a trap or a safepoint takes.
NEVER_RETURNS = re.compile(
    r"UncommonTrap|uncommon_trap|[dD]eoptimiz|^deopt$|rethrow|_exception|ExceptionHandler"
)
COLD_CALLS = re.compile(
    rf"{NEVER_RETURNS.pattern}|[sS]afepoint|polling_page|entry_barrier|ic_miss|resolve_|_fixup|javaTimeNanos"
)

# Building an exception, and finding its handler.
BUILDS_EXCEPTION = re.compile(
    r"fill_in_stack_trace|BacktraceBuilder|FillInStackTrace|^java\.lang\.Throwable::fillInStackTrace"
)
UNWINDS = re.compile(
    r"handle_exception|exception_handler_for|compute_compiled_exc_handler|rethrow|^Exceptions::|ExceptionBlob"
    r"|Runtime::throw_|handler_for_exception|^exception$"
)


@lru_cache(maxsize=4096)
def runtime_routine(symbol: str) -> Runtime | None:
    return next((routine for routine in RUNTIME if re.fullmatch(routine.symbols, symbol)), None)


def describe(name: str) -> str:
    """A routine's name, with its meaning where the name is the JVM's."""
    return f"{name} ({BY_NAME[name].meaning})" if name in BY_NAME else name
