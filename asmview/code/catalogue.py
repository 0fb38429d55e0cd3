"""The one table of runtime routines and background work: their names, and how to see them inlined."""

import re
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from asmview.startup import regex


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
        r"(?:(?:Opto|JVMCI)Runtime::|Runtime1::|C[12] Runtime |dolphin_|fast_)?"
        r"(?:new_(?:instance|array|type_array|object_array|multi_array|stub)|multianewarray)\w*.*"
        r"|(?:Mem|Obj|ObjArray)Allocator::.*|\w*Klass::(?:(?:multi_)?allocate\w*|check_array_allocation_length)"
        r"|\w+Heap::(?:mem_allocate|allocate_new_tlab|attempt_allocation\w*)|ThreadLocalAllocBuffer::\w+",
        slow_path=True,
    ),
    Runtime(
        "monitor",
        "synchronized",
        r"c2_(?:un)?lock|(?:SharedRuntime::|C2 Runtime )?complete_monitor_(?:un)?locking\w*"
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
NEVER_RETURNS = regex(r"UncommonTrap|uncommon_trap|[dD]eoptimiz|rethrow|_exception|ExceptionHandler")
COLD_CALLS = regex(
    rf"{NEVER_RETURNS.pattern}|[sS]afepoint|entry_barrier|ic_miss|resolve_|_fixup|javaTimeNanos"
)

# Building an exception, and finding its handler.
BUILDS_EXCEPTION = regex(
    r"fill_in_stack_trace|BacktraceBuilder|FillInStackTrace|^java\.lang\.Throwable::fillInStackTrace"
)
UNWINDS = regex(
    r"handle_exception|exception_handler_for|compute_compiled_exc_handler|rethrow|^Exceptions::|ExceptionBlob"
    r"|Runtime::throw_|handler_for_exception"
)

# These run in pauses, which are inside the score.
GC = "gc"
GC_PAUSES = regex(
    r"G1(?:ParScanThreadState|Scan(?:RS|HR|Card|Evac|Root)|ParCopy|ParEvacuate|Evacuat|MergeHeapRoots|Full|Young)"
    r"|G1(?:P\w+EvacuateColl|PLABAllocator|RootProcessor|AdjustClosure|MarkAndPush)"
    r"|PS(?:PromotionManager|Scavenge|CardTable|ParallelCompact|PushContents|Adjust)|ParCompactionManager"
    r"|PC(?:MarkAndPush|AdjustPointer|IterateMark)|ParMarkBitMap|MoveAndUpdateClosure|ParNewGeneration"
    r"|DefNewGeneration::(?:copy|collect)|SerialFullGC|SerialHeap::scan|MarkSweep::|TenuredGeneration::(?:allocate_for_)?promot"
    r"|(?:OldGenScan|YoungGenScan|DefNewScan|FastScan|AdjustPointer|MarkAndPush)Closure|SerialBlockOffsetTable"
    r"|Shenandoah(?:FullGC|STWMark|DegenGC)"
)
# Pauses and concurrent threads share these. Spinning is shared with monitors too.
GC_HELPERS = regex(r"OopOopIterate|TaskQueue|TaskTerminator|^steal_work|oop_iterate_range")
SPINNING = regex(r"SpinPause|SafeFetch\w*")

PRINTING = "printing assembly"
CONCURRENT_GC = "concurrent GC"
# A pattern for symbols, and one for sources.
BACKGROUND = {
    "G1 refinement": (
        r"G1(?:Primary|Secondary)?ConcurrentRefine|G1RemSet::refine_card|G1UpdateRS|G1DirtyCardQueueSet::refine",
        "",
    ),
    CONCURRENT_GC: (
        r"G1CM(?:Task|Oop|Bit|Conc|Root)|G1ConcurrentMark|G1Rebuild|SATBMarkQueueSet|Shenandoah(?:Conc|Mark|SATB|Evac)"
        r"|Shenandoah\w*UpdateRefs|Shenandoah(?:Generational)?Heap::\w*evacuate|ShenandoahScanRemembered"
        r"|(?<!\w)[ZX](?:Mark|Relocat|Remember|Forwarding|LiveMap|Generation|Barrier::(?:mark_|relocate_or_remap))",
        "",
    ),
    "JIT compilation": (
        r"^(?:Phase[A-Z]\w*|LinearScan\w*|ci[A-Z]\w*|Compile|Matcher|IndexSet\w*|LIR_\w+|GraphBuilder)::",
        r"(?:lib)?jvmcicompiler",
    ),
    PRINTING: (
        r"^(?:decode_env|xml(?:Text)?Stream|(?:file|output|default)Stream|RelocIterator|ElfSymbolTable|ElfFile)::"
        r"|^(?:_IO_\w+|_*vfprintf\w*|__GI___libc_write|jio_print|print_insn\w*)$",
        r"hsdis|libhsdis|libopcodes|libfcml",
    ),
}
# The JVM formats text with these when it prints assembly, but also when it logs an exception.
FORMATS_TEXT = regex(r"_IO_|vfprintf|outputStream")
# The JVM writes the assembly through these, but so does a benchmark that does I/O.
SYSTEM_CALLS = regex(r"syscall|__psynch_cvwait")
# Kernel work that the benchmark causes, even while assembly is being printed.
PAGE_FAULTS = regex(r"fault|clear_page|clear_huge|alloc_hook|alloc_pages|get_page_from|mem_cgroup|_pte|folio")


@lru_cache(maxsize=4096)
def runtime_routine(symbol: str) -> Runtime | None:
    return next((routine for routine in RUNTIME if re.fullmatch(routine.symbols, symbol)), None)


@lru_cache(maxsize=4096)
def background_kind(symbol: str, source: str) -> str | None:
    for kind, (symbols, sources) in BACKGROUND.items():
        if re.search(symbols, symbol) or (sources and re.match(sources, source)):
            return kind
    return None


def describe(name: str) -> str:
    """A routine's name, with its meaning where the name is the JVM's."""
    return f"{name} ({BY_NAME[name].meaning})" if name in BY_NAME else name
