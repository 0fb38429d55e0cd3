"""Turns the entries of a hex dump into entries of instructions."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from msgspec.structs import replace

from asmview.isa.decode import Decoded, architecture_of_bytes, decode
from asmview.model.code import Mark, Relocation
from asmview.parse.listing.entries import Entry, Lines
from asmview.parse.listing.lines import cut_code

# The VM looks for comments four bytes at a time.
_WORD_BYTES = 4


def decoded(found: Lines) -> tuple[list[Entry], list[Mark]]:
    pieces = [(start, found.entries[start:end]) for start, end in pairwise(_breaks(found))]
    dumps = [(piece[0].address or 0, b"".join(map(_bytes, piece))) for _, piece in pieces]
    architecture = architecture_of_bytes(dumps)
    marks_at: dict[int, list[Mark]] = {}
    for mark in found.marks:
        marks_at.setdefault(mark.before, []).append(mark)
    entries: list[Entry] = []
    marks: list[Mark] = []
    end = 0
    for (start, piece), (address, code) in zip(pieces, dumps, strict=True):
        above = marks_at.get(start, [])
        marks += [replace(mark, before=len(entries)) for mark in above]
        instructions = decode(
            architecture, address, code, any(mark.kind in ("stub", "section") for mark in above)
        )
        for instruction, entry in zip(instructions, _entries(instructions, piece), strict=True):
            if entries and entry.address != end:
                marks.append(Mark("gap", len(entries), entry.line))
            entries.append(entry)
            end = instruction.end
    return entries, marks


def _bytes(entry: Entry) -> bytes:
    return bytes.fromhex((entry.code.dump or "").replace("|", ""))


def _breaks(found: Lines) -> list[int]:
    """The indexes at which the bytes stop being contiguous."""
    breaks = {0, len(found.entries), *(mark.before for mark in found.marks)}
    for index, (entry, following) in enumerate(pairwise(found.entries), 1):
        if entry.address is None or entry.address + len(_bytes(entry)) != following.address:
            breaks.add(index)
    return sorted(breaks)


def _entries(instructions: list[Decoded], piece: list[Entry]) -> list[Entry]:
    dumps = [entry for entry in piece if entry.code.dump]
    dump_starts = [entry.address or 0 for entry in dumps]
    entries = []
    for each in instructions:
        dump = dumps[bisect_right(dump_starts, each.address) - 1]
        gutter = dump.gutter if dump.address == each.address else ""
        entries.append(
            Entry(dump.line, gutter, each.address, cut_code(f"{each.mnemonic} {each.operands}"), [])
        )
    starts, ends = [each.address for each in instructions], [each.end for each in instructions]
    for comment in piece:
        word = comment.address or 0
        ending = entries[bisect_right(ends, word) : bisect_right(ends, word + _WORD_BYTES)]
        starting = entries[bisect_left(starts, word) : bisect_left(starts, word + _WORD_BYTES)]
        # A scope belongs to an instruction that ends in the word, and a relocation to one that starts in it.
        scoped = [entry for entry in ending if entry.code.mnemonic in ("call", "bl", "blr")] or ending
        for line, remark in comment.remarks:
            for entry in starting[-1:] if isinstance(remark, Relocation) else scoped[:1]:
                entry.remarks.append((line, remark))
    return entries
