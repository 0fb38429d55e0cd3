"""The writing that belongs to the JVM's printing of assembly.

Any thread can write, so those samples prove nothing. They stay the benchmark's unless the report shows that
they cannot be.
"""

import re
from functools import lru_cache

from msgspec.structs import replace

from asmview.code.names import Symbol
from asmview.code.threads import PAGE_FAULTS, PRINTING, WRITES
from asmview.model.log import Report, Trial
from asmview.profile.perfasm.coverage import coverage_of
from asmview.profile.results import Sample

# The writing has been seen at up to this many times the samples of the JVM's own code for printing.
_WRITING_PER_PRINTING = 15
# Of the measured time. With this much left, the benchmark's threads had no time for the writing as well.
_BUSY = 0.85
# Java code writes through a native method and these libraries, which then take a few percent of the writing.
_NATIVE_IO = re.compile(r"Unknown|(?:lib)?(?:java|nio|net)\.\w+")
_NATIVE_PER_WRITING = 0.02


def with_printing(trial: Trial, report: Report, samples: list[Sample]) -> list[Sample]:
    """The samples, with the writing as background work where it is that of the printing."""
    printing = sum(sample.share for sample in samples if sample.owner.background == PRINTING)
    if not printing:
        return samples
    writing = sum(sample.share for sample in samples if _is_writing(sample.owner))
    native = sum(row.share or 0 for row in report.sources if _NATIVE_IO.fullmatch(row.source))
    if not 0 < writing <= _WRITING_PER_PRINTING * printing or native >= _NATIVE_PER_WRITING * writing:
        return samples
    moved = [
        replace(x, owner=replace(x.owner, background=PRINTING)) if _is_writing(x.owner) else x
        for x in samples
    ]
    return moved if (coverage_of(trial, report, moved) or 0) >= _BUSY else samples


@lru_cache(maxsize=1 << 12)
def _is_writing(owner: Symbol) -> bool:
    if owner.kind == "kernel":
        return not PAGE_FAULTS.search(owner.name)
    return owner.kind == "native" and WRITES.search(owner.name) is not None
