"""The one table of runtime routines: their names, and how to see them inlined."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from asmview.isa import mnemonics
from asmview.isa.mnemonics import Idiom


class Runtime(Struct, frozen=True):
    name: str
    meaning: str
    symbols: str  # a pattern for its rows and call targets, less StubRoutines:: and the like
    tags: tuple[str, ...] = ()  # bytecodes, or the methods of an *invoke
    idioms: tuple[Idiom, ...] = ()
    served_by: str | None = None  # the routine whose code does its work
    # Its call stands beside an inline fast path, and counts only with samples of its own.
    slow_path: bool = False
    is_pure: bool = False  # It changes nothing, so a compiler may run it less often than the source says.


def _math(name: str, *idioms: Idiom) -> Runtime:
    prefixes = r"(?:SharedRuntime::)?d|\w+MathStub\.|j|(?:j__)?kernel_|ieee754_"
    return Runtime(
        name, f"Math.{name}", f"libm{name.capitalize()}|(?:{prefixes})?{name}", (name,), idioms, is_pure=True
    )


RUNTIME = (
    # fprem serves both remainders, so frem comes first and asks for its tag.
    Runtime(
        "frem",
        "% on floats",
        r"SharedRuntime::frem|(?:ieee754_)?fmodf(?:_finite)?",
        ("frem",),
        (replace(mnemonics.FPREM, needs_tag=True), mnemonics.TRUNCATED_DIVISION),
        served_by="drem",
        is_pure=True,
    ),
    Runtime(
        "drem",
        "% on doubles",
        r"SharedRuntime::(?:drem|fmod_winx64)|libmFmod|(?:\w+\.|ieee754_)?fmod(?:_finite)?",
        ("drem",),
        (mnemonics.FPREM, mnemonics.TRUNCATED_DIVISION),
        is_pure=True,
    ),
    _math("log", mnemonics.LOG),
    _math("log10", mnemonics.LOG10),
    _math("exp", mnemonics.EXP),
    _math("sin", mnemonics.SIN),
    _math("cos", mnemonics.COS),
    _math("tan", mnemonics.TAN),
    _math("pow"),
    _math("sqrt", mnemonics.SQRT),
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
        idioms=(mnemonics.WORD_SEARCH,),
        slow_path=True,
    ),
    Runtime(
        "aes",
        "the AES cipher",
        r"aescrypt_\w+|\w+_AESCrypt|\w+_(?:en|de)cryptAESCrypt|IntrinsicStubsGen\.\w*(?:aes|AES)\w*",
        ("implEncryptBlock", "implDecryptBlock"),
        (mnemonics.AES,),
    ),
    Runtime(
        "sha",
        "SHA digests",
        r"(?:\w+\.)?sha\d+_?[iI]mplCompress\w*",
        idioms=(mnemonics.SHA,),
    ),
    Runtime("crc32", "CRC32", r"(?:\w+\.)?updateBytesCRC32C?", idioms=(mnemonics.CRC32,)),
    Runtime(
        "indexOf",
        "String.indexOf",
        r"IntrinsicStubsGen\.indexOf\w*|string_indexof\w*",
        ("indexOf", "indexOfChar", "indexOfLatin1"),
        (mnemonics.STRING_SEARCH,),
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
