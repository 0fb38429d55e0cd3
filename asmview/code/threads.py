"""The one table of the work of the JVM's own threads: pauses, and what runs beside the benchmark."""

import re
from functools import lru_cache

# These run in pauses, which are inside the score.
GC = "gc"
GC_PAUSES = re.compile(
    r"G1(?:ParScanThreadState|Scan(?:RS|HR|Card|Evac|Root)|ParCopy|ParEvacuate|Evacuat|MergeHeapRoots|Full|Young)"
    r"|G1(?:P\w+EvacuateColl|PLABAllocator|RootProcessor|AdjustClosure|MarkAndPush)"
    r"|PS(?:PromotionManager|Scavenge|CardTable|ParallelCompact|PushContents|Adjust)|ParCompactionManager"
    r"|PC(?:MarkAndPush|AdjustPointer|IterateMark)|ParMarkBitMap|MoveAndUpdateClosure|ParNewGeneration"
    r"|DefNewGeneration::(?:copy|collect)|SerialFullGC|SerialHeap::scan|MarkSweep::|TenuredGeneration::(?:allocate_for_)?promot"
    r"|(?:OldGenScan|YoungGenScan|DefNewScan|FastScan|AdjustPointer|MarkAndPush)Closure|SerialBlockOffsetTable"
    r"|Shenandoah(?:FullGC|STWMark|DegenGC)"
)
# Pauses and concurrent threads share these. Spinning is shared with monitors too.
GC_HELPERS = re.compile(r"OopOopIterate|TaskQueue|TaskTerminator|^steal_work|oop_iterate_range")
SPINNING = re.compile(r"SpinPause|SafeFetch\w*")

COMPILING = "JIT compilation"
PRINTING = "printing assembly"
COMPILING = "JIT compilation"
FIXTURE = "fixtures"  # They run on the benchmark's threads, but outside its score.
CONCURRENT_GC = "concurrent GC"
# A pattern for symbols, and one for sources. What any thread can run, such as write, must not be here.
BACKGROUND = {
    "G1 refinement": (
        r"G1(?:Primary|Secondary)?ConcurrentRefine|G1RemSet::refine_card|G1UpdateRS|G1DirtyCardQueueSet::refine",
        "",
    ),
    CONCURRENT_GC: (
        # The barriers of ZGC and Shenandoah mark, move and remember single objects too, on any thread.
        r"G1CM(?:Task|Oop|Bit|Conc|Root)|G1ConcurrentMark|G1Rebuild|SATBMarkQueueSet::apply_closure"
        r"|Shenandoah(?:Conc|Mark(?:::|Refs)|SATBBufferClosure|\w*EvacuationTask|\w*Update(?:Heap)?Refs)"
        r"|ShenandoahScanRemembered(?:Task|::process)"
        r"|(?<!\w)[ZX](?:Mark::(?!mark_object|flush)|Mark\w*(?:Task|Closure)|Relocat(?:e(?:Work|Task|Closure)|ionSet)"
        r"|Remembered(?:Scan|::scan)|Barrier::mark_(?:\w*slow_path|barrier))",
        "",
    ),
    COMPILING: (
        r"^(?:Phase[A-Z]\w*|LinearScan\w*|ci[A-Z]\w*|Compile|Matcher|IndexSet\w*|LIR_\w+|GraphBuilder)::",
        r"(?:lib)?jvmcicompiler",
    ),
    PRINTING: (
        r"^(?:decode_env|xml(?:Text)?Stream|(?:file|default)Stream|ElfSymbolTable|ElfFile)::|^print_insn",
        r"hsdis|libhsdis|libopcodes|libfcml",
    ),
}
# The JVM writes the assembly through these, but so does a benchmark that does I/O.
WRITES = re.compile(
    r"^(?:syscall|_*(?:GI___)?(?:libc_)?write|_IO_\w+|_*vfprintf\w*|jio_print|outputStream::\w+)$"
)
PAGE_FAULTS = re.compile(
    r"fault|clear_page|clear_huge|alloc_hook|alloc_pages|get_page_from|mem_cgroup|_pte|folio"
)


@lru_cache(maxsize=4096)
def background_kind(symbol: str, source: str) -> str | None:
    for kind, (symbols, sources) in BACKGROUND.items():
        if re.search(symbols, symbol) or (sources and re.match(sources, source)):
            return kind
    return None
