"""Where things are in HotSpot's log. It has up to a gigabyte, of which a report needs a few pieces."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import IO

from msgspec import Struct

from asmview.model.code import Tier
from asmview.parse.jitlog.blocks import BlockFile
from asmview.parse.listing.lines import parse_vm_line
from asmview.text import printable

_NMETHOD = re.compile(rb"<nmethod ([^>\n]{1,4000}+)>")
_ATTRIBUTE = re.compile(rb"(\w++)='([^']*+)'")
# The compile id is one of the numbers of the header. Which one depends on the JVM.
_LISTING = re.compile(
    rb"Compiled method \([^)]*+\)([ 0-9]++)[^\n]*+\n *+total in heap *+\[0x([0-9a-f]{1,16})"
)
_TASK = re.compile(rb"<task compile_id='([0-9]{1,9})'")
_END_OF_TASK = re.compile(rb"</task>")
_END_OF_LOG = re.compile(rb"</hotspot_log>")
_PROCESS = re.compile(rb"<hotspot_log [^>]*?process='([0-9]{1,9})'")
_STUB_HEADERS = (re.compile(rb"Decoding "), re.compile(rb" \[0x[0-9a-f]++, 0x[0-9a-f]++[\[\]] \("))
_SPAN = re.compile(r"\[ ?0x([0-9a-f]{1,16}), ?0x([0-9a-f]{1,16})")
_ADDRESS = re.compile(rb"\n[ 0-9.,%]*? 0x([0-9a-f]{8,16}):")
_END_OF_CODE = re.compile(
    rb"\n *+(?:\[/(?:MachCode|Disassembly)\]|</print_nmethod|Compiled method |Decoding )"
)
_ANY_TAG = re.compile(rb"\n *+<")
_HEADER_BYTES = 400  # A stub's header is one short line.
_EDGE_BYTES = 1 << 20  # The tags that open and close the log are this near its ends.
_STUB_LISTING_BYTES = 1 << 20  # of the log. This bounds the search for the end of a stub.
_LINE_BYTES = 64  # of code. No line of a listing or a dump holds more.


class CodeBlob(Struct, frozen=True):
    """A compilation or a stub."""

    name: str
    addresses: range
    offset: int  # of its header in the log
    tier: Tier | None = None
    compile_id: int | None = None
    stamp: float = 0.0  # seconds after the start
    is_osr: bool = False  # It starts in a loop, and so holds only a part of its method.


class Log:
    def __init__(self, source: str, file: IO[bytes]) -> None:
        self.source, self.file = source, BlockFile(file)

    @cached_property
    def process(self) -> int | None:
        return next((int(found[1]) for _, found in self.file.matches(_PROCESS, 0, _EDGE_BYTES)), None)

    @cached_property
    def is_cut(self) -> bool:
        return self.file.find(_END_OF_LOG, max(0, self.file.size - _EDGE_BYTES)) is None

    @cached_property
    def compilations(self) -> list[CodeBlob]:
        return list(filter(None, (_compilation(offset, tag) for offset, tag in self.file.matches(_NMETHOD))))

    @cached_property
    def stubs(self) -> list[CodeBlob]:
        found = (offset for pattern in _STUB_HEADERS for offset, _ in self.file.matches(pattern))
        starts = sorted({start for at in found if at - (start := self.file.line_start(at)) < _HEADER_BYTES})
        return list(filter(None, map(self._stub, starts, [*starts[1:], self.file.size])))

    def listing_of(self, code: CodeBlob) -> range:
        """Its bytes in the log. A native wrapper has none, and without hsdis neither has an old JDK."""
        start = self._listings.get((code.addresses.start, code.compile_id)) if code.tier else code.offset
        if start is None:
            return range(0)
        stop = self.file.find(_END_OF_CODE, start)
        if stop is None:  # A cut may have fallen within the last instruction or its comment.
            stop = max(self.addresses_in(range(start, self.file.size))[1], default=start)
        if not code.tier:  # Before JDK 13 nothing closes the listing of a stub.
            following = bisect_right(self.stubs, code.offset, key=lambda stub: stub.offset)
            if following < len(self.stubs):
                stop = min(stop, self.stubs[following].offset)
        return range(start, stop)

    def has_listing(self, code: CodeBlob) -> bool:
        """False where the log ends before the listing does. Something always follows a whole one."""
        start = self.listing_of(code).start or code.offset
        return self._last_header > start or self.file.find(_END_OF_CODE, start) is not None

    def has_task(self, code: CodeBlob) -> bool:
        """Whether the whole record of its compilation is there."""
        span = self.task_of(code.compile_id or 0)
        return self.file.find(_END_OF_TASK, span.start, span.stop) is not None

    def task_of(self, compile_id: int) -> range:
        """Its bytes in the log, and those up to the next task."""
        return self._tasks.get(compile_id, range(0))

    def addresses_in(self, span: range) -> tuple[list[int], list[int]]:
        """The address of each line that has one, and the offset of that line."""
        found = list(self.file.matches(_ADDRESS, span.start, span.stop))
        return [int(line[1], 16) for _, line in found], [offset + 1 for offset, _ in found]

    @cached_property
    def _listings(self) -> dict[tuple[int, int | None], int]:
        return {
            (int(header[2], 16), int(number[:9])): offset
            for offset, header in self.file.matches(_LISTING)
            for number in header[1].split()
        }

    @cached_property
    def _last_header(self) -> int:
        offsets = [code.offset for code in self.compilations] + [task.start for task in self._tasks.values()]
        return max(offsets, default=0)

    @cached_property
    def _tasks(self) -> dict[int, range]:
        ids = {offset: int(tag[1]) for offset, tag in self.file.matches(_TASK)}
        return {ids[start]: range(start, stop) for start, stop in pairwise([*ids, self.file.size])}

    def _stub(self, start: int, limit: int) -> CodeBlob | None:
        header = _text(self.file.read(start, start + _HEADER_BYTES).partition(b"\n")[0]).strip()
        line, span = parse_vm_line(header), _SPAN.search(header)
        name = str(line.children[0]) if line and line.data == "stub" else header.removeprefix("Decoding ")
        name = re.split(r",? (?:at|0x|\[0x)", name.removeprefix("CodeBlob, name: "))[0]
        if span:
            return CodeBlob(name, range(int(span[1], 16), int(span[2], 16)), start)
        limit = min(limit, start + _STUB_LISTING_BYTES)  # Some JVMs print no span.
        addresses, _ = self.addresses_in(range(start, self.file.find(_ANY_TAG, start, limit) or limit))
        ends = (
            at for at in range(1, len(addresses)) if not 0 <= addresses[at] - addresses[at - 1] <= _LINE_BYTES
        )
        last = next(ends, len(addresses)) - 1
        return CodeBlob(name, range(addresses[0], addresses[last] + 1), start) if addresses else None


def owners_of(codes: list[CodeBlob], latest: dict[int, float]) -> Iterator[tuple[int, CodeBlob]]:
    """Each address with the code that held it at its time. Of a stub and the blob around it, the stub."""
    addresses = sorted(latest)
    holders: dict[int, list[CodeBlob]] = {}
    for code in codes:
        span = code.addresses
        for address in addresses[bisect_left(addresses, span.start) : bisect_left(addresses, span.stop)]:
            holders.setdefault(address, []).append(code)
    for address, own in holders.items():
        there = [code for code in own if code.stamp <= latest[address]] or own[:1]
        yield address, max(there, key=lambda code: (code.stamp, code.addresses.start - code.addresses.stop))


def _compilation(offset: int, tag: re.Match[bytes]) -> CodeBlob | None:
    given = dict(_ATTRIBUTE.findall(tag[1]))
    try:
        holder, method, _ = _text(given[b"method"]).split(" ", 2)
        start, compiler = int(given[b"address"], 16), _text(given.get(b"compiler", b"")).lower()
        return CodeBlob(
            f"{holder.replace('/', '.')}::{method}",
            range(start, start + int(given[b"size"])),
            offset,
            Tier(compiler, int(given[b"level"]) if b"level" in given else None),
            int(given[b"compile_id"]),
            float(given.get(b"stamp", b"0").replace(b",", b".")),
            given.get(b"compile_kind") == b"osr",
        )
    except (KeyError, ValueError):
        return None


def _text(data: bytes) -> str:
    return printable(html.unescape(data.decode(errors="replace")))
