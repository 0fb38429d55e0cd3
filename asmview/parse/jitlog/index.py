"""Where things are in HotSpot's log. It has tens of megabytes, of which a report needs a few pieces."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from asmview.model.code import Tier
from asmview.parse.listing.lines import parse_vm_line
from asmview.text import printable

_NMETHOD = re.compile(rb"<nmethod ([^>\n]{1,4000}+)>")
_ATTRIBUTE = re.compile(rb"(\w++)='([^']*+)'")
# The compile id is one of the numbers of the header. Which one depends on the JVM.
_LISTING = re.compile(
    rb"Compiled method \([^)]*+\)([ 0-9]++)[^\n]*+\n *+total in heap *+\[0x([0-9a-f]{1,16})"
)
_TASK = re.compile(rb"<task compile_id='([0-9]{1,9})'")
_PROCESS = re.compile(rb"<hotspot_log [^>]*?process='([0-9]{1,9})'")
_STUB_HEADERS = (re.compile(rb"Decoding "), re.compile(rb" \[0x[0-9a-f]++, 0x[0-9a-f]++[\[\]] \("))
_SPAN = re.compile(r"\[ ?0x([0-9a-f]{1,16}), ?0x([0-9a-f]{1,16})")
_ADDRESS = re.compile(rb"\n[ 0-9.,%]*? 0x([0-9a-f]{8,16}):")
_END_OF_CODE = re.compile(
    rb"\n *+(?:\[/(?:MachCode|Disassembly)\]|</print_nmethod|Compiled method |Decoding )"
)
_ANY_TAG = re.compile(rb"\n *+<")
_LONGEST_HEADER = 400
_STEP = 1 << 20  # bytes between two counts of lines


class Code(Struct, frozen=True):
    """A compilation or a stub."""

    name: str
    addresses: range
    offset: int  # of its header in the log
    tier: Tier | None = None
    compile_id: int | None = None
    stamp: float = 0.0  # seconds after the start


class Log:
    def __init__(self, source: str, data: bytes) -> None:
        self.source, self.data = source, data
        self._lines = {0: 1}

    @property
    def process(self) -> int | None:
        found = _PROCESS.search(self.data, 0, _STEP)
        return int(found[1]) if found else None

    @property
    def is_cut(self) -> bool:
        return b"</hotspot_log>" not in self.data[-_STEP:]

    @cached_property
    def compilations(self) -> list[Code]:
        return list(filter(None, map(_compilation, _NMETHOD.finditer(self.data))))

    @cached_property
    def stubs(self) -> list[Code]:
        found = (each.start() for pattern in _STUB_HEADERS for each in pattern.finditer(self.data))
        starts = sorted({self.data.rfind(b"\n", max(0, at - _LONGEST_HEADER), at) + 1 for at in found} - {0})
        return list(filter(None, map(self._stub, starts, [*starts[1:], len(self.data)])))

    def listing_of(self, code: Code) -> range:
        """Its bytes in the log. A native wrapper has none, and without hsdis neither has an old JDK."""
        start = self._listings.get((code.addresses.start, code.compile_id)) if code.tier else code.offset
        if start is None:
            return range(0)
        end = _END_OF_CODE.search(self.data, self.data.find(b"\n", start))
        # A cut may have fallen within the last instruction or its comment.
        stop = end.start() if end else max(self.addresses_in(range(start, len(self.data)))[1], default=start)
        if not code.tier:  # Before JDK 13 nothing closes the listing of a stub.
            following = bisect_right(self.stubs, code.offset, key=lambda stub: stub.offset)
            stop = min([stop, *(stub.offset for stub in self.stubs[following : following + 1])])
        return range(start, stop)

    def has_listing(self, code: Code) -> bool:
        """False where the log ends before the listing does. Something always follows a whole one."""
        start = self.listing_of(code).start or code.offset
        return self._last_header > start or _END_OF_CODE.search(self.data, start) is not None

    def has_task(self, code: Code) -> bool:
        """Whether the whole record of its compilation is there."""
        span = self.task_of(code.compile_id or 0)
        return self.data.find(b"</task>", span.start, span.stop) >= 0

    def task_of(self, compile_id: int) -> range:
        start = self._tasks.get(compile_id)
        if start is None:
            return range(0)
        following = _TASK.search(self.data, start + 1)
        return range(start, following.start() if following else len(self.data))

    def line_at(self, offset: int) -> int:
        step = offset - offset % _STEP
        for known in range(max(self._lines), step, _STEP):
            self._lines[known + _STEP] = self._lines[known] + self.data.count(b"\n", known, known + _STEP)
        return self._lines[step] + self.data.count(b"\n", step, offset)

    def addresses_in(self, span: range) -> tuple[list[int], list[int]]:
        """The address of each line that has one, and the offset of that line."""
        found = list(_ADDRESS.finditer(self.data, span.start, span.stop))
        return [int(each[1], 16) for each in found], [each.start() + 1 for each in found]

    @cached_property
    def _listings(self) -> dict[tuple[int, int | None], int]:
        headers = _LISTING.finditer(self.data)
        return {(int(x[2], 16), int(number[:9])): x.start() for x in headers for number in x[1].split()}

    @cached_property
    def _last_header(self) -> int:
        return max(self.data.rfind(b"<nmethod "), self.data.rfind(b"<task "))

    @cached_property
    def _tasks(self) -> dict[int, int]:
        return {int(found[1]): found.start() for found in _TASK.finditer(self.data)}

    def _stub(self, start: int, limit: int) -> Code | None:
        header = _text(self.data[start : start + _LONGEST_HEADER].partition(b"\n")[0]).strip()
        line, span = parse_vm_line(header), _SPAN.search(header)
        name = str(line.children[0]) if line and line.data == "stub" else header.removeprefix("Decoding ")
        name = re.split(r",? (?:at|0x|\[0x)", name.removeprefix("CodeBlob, name: "))[0]
        if span:
            return Code(name, range(int(span[1], 16), int(span[2], 16)), start)
        tag = _ANY_TAG.search(self.data, start, limit)  # Some JVMs print no span.
        addresses, _ = self.addresses_in(range(start, min(tag.start() if tag else limit, start + _STEP)))
        ends = (at for at in range(1, len(addresses)) if not 0 <= addresses[at] - addresses[at - 1] <= 64)
        last = next(ends, len(addresses)) - 1
        return Code(name, range(addresses[0], addresses[last] + 1), start) if addresses else None


def owners_of(codes: list[Code], latest: dict[int, float]) -> Iterator[tuple[int, Code]]:
    """Each address with the code that held it at its time. Of a stub and the blob around it, the stub."""
    addresses = sorted(latest)
    holders: dict[int, list[Code]] = {}
    for code in codes:
        span = code.addresses
        for address in addresses[bisect_left(addresses, span.start) : bisect_left(addresses, span.stop)]:
            holders.setdefault(address, []).append(code)
    for address, own in holders.items():
        there = [code for code in own if code.stamp <= latest[address]] or own[:1]
        yield address, max(there, key=lambda code: (code.stamp, code.addresses.start - code.addresses.stop))


def _compilation(tag: re.Match[bytes]) -> Code | None:
    given = dict(_ATTRIBUTE.findall(tag[1]))
    try:
        holder, method, _ = _text(given[b"method"]).split(" ", 2)
        start, compiler = int(given[b"address"], 16), _text(given.get(b"compiler", b"")).lower()
        return Code(
            f"{holder.replace('/', '.')}::{method}",
            range(start, start + int(given[b"size"])),
            tag.start(),
            Tier(compiler, int(given[b"level"]) if b"level" in given else None),
            int(given[b"compile_id"]),
            float(given.get(b"stamp", b"0").replace(b",", b".")),
        )
    except (KeyError, ValueError):
        return None


def _text(data: bytes) -> str:
    return printable(html.unescape(data.decode(errors="replace")))
