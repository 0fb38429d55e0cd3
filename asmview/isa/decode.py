"""Bytes to instructions, for the hex dumps that a JDK without hsdis prints."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from math import ceil

import capstone
from msgspec import Struct

from asmview.isa import aarch64, x86
from asmview.isa.effect import Architecture

# Of x86 code, about half of the words happen to be valid on AArch64.
_VALID_WORDS = 0.9
_TRIED_BYTES = 2048  # of each dump, which is plenty to tell its architecture
_CHUNK = 256  # bytes that are decoded at a time


class Decoded(Struct, frozen=True):
    address: int
    size: int
    mnemonic: str
    operands: str

    @property
    def end(self) -> int:
        return self.address + self.size


def architecture_of_bytes(dumps: list[tuple[int, bytes]]) -> Architecture:
    words = [
        code[at : at + 4]
        for address, code in dumps
        for at in range(-address % 4, min(len(code), _TRIED_BYTES) - 3, 4)
    ]
    invalid = (word for word in words if not any(_disassembler(aarch64).disasm_lite(word, 0)))
    allowed = len(words) - ceil(_VALID_WORDS * len(words))
    return x86 if not words or next(islice(invalid, allowed, None), None) else aarch64


def decode(architecture: Architecture, address: int, code: bytes, in_step: bool) -> list[Decoded]:
    """The instructions of a dump. Unless it starts `in_step`, those that cannot be proved are dropped."""
    dump = _Dump(architecture, address, code)
    found: list[Decoded] = []
    start = address if in_step else dump.first_sure_start(address)
    while start < dump.end:
        run = list(dump.run(start))
        found += run
        # Capstone stops at what it does not know, such as data or a new extension.
        start = dump.first_sure_start((run[-1].end if run else start) + 1)
    return dump.lead_in(found) + found


@cache
def _disassembler(architecture: Architecture) -> capstone.Cs:
    return capstone.Cs(*(getattr(capstone, name) for name in architecture.CAPSTONE))


class _Dump:
    def __init__(self, architecture: Architecture, address: int, code: bytes) -> None:
        self.architecture, self.address, self.code = architecture, address, code
        self.end = address + len(code)

    def run(self, start: int) -> Iterator[Decoded]:
        while chunk := self._decode(start, _CHUNK):
            yield from chunk
            start = chunk[-1].end

    def first_sure_start(self, start: int) -> int:
        """Decode from every byte at which an instruction could start. Where all agree, one does."""
        step = self.architecture.ALIGNMENT
        first = start + -start % step
        starts = set(range(first, first + self.architecture.LONGEST, step))
        while len(starts) > 1:
            earliest = min(starts)
            starts.remove(earliest)
            starts.update(found.end for found in self._decode(earliest, self.architecture.LONGEST)[:1])
        return starts.pop()

    def lead_in(self, found: list[Decoded]) -> list[Decoded]:
        """A jump into the dropped bytes proves that an instruction starts there too."""
        if not found:
            return []
        sure = found[0].address
        targets = {each.operands for each in found}
        for start in range(self.address, sure):
            if hex(start) in targets:
                lead = self._decode(start, sure - start)
                if lead and lead[-1].end == sure:
                    return lead
        return []

    def _decode(self, start: int, size: int) -> list[Decoded]:
        code = self.code[start - self.address : start - self.address + size]
        found = _disassembler(self.architecture).disasm_lite(code, start) if code else []
        return [Decoded(*each) for each in found]
