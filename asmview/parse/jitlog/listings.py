"""The sampled code of a compilation or a stub, from the log, with the share of each instruction."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from msgspec.structs import replace

from asmview.model.code import Listing, Row
from asmview.parse.jitlog.index import CodeBlob, Log
from asmview.parse.jitlog.samples import Samples
from asmview.parse.jmh.report import instructions_in
from asmview.parse.listing.entries import Lines, comment_of, read_lines
from asmview.parse.listing.jumps import with_targets
from asmview.parse.paste.clean import plain

# The code around a sample. A dump is decoded safely only some way after its start.
_BYTES_BEFORE, _BYTES_AFTER = 40, 16
_SCOPE_REACH_BYTES = 160  # A scope comment also describes the instructions before it.
# Hot code is read with the cold stretches inside it, so that its loops are whole.
_HOT_PERCENT, _COLD_STRETCH_BYTES = 3.0, 768
_SCOPE = re.compile(rb"; - ")


def listing_of(log: Log, code: CodeBlob, title: Row, sampled: list[int], samples: Samples) -> Listing | None:
    found, span = Lines(), log.listing_of(code)
    first_line = log.file.line_at(span.start)
    line, counted_to = first_line, span.start
    for start, stop in _windows(log, span, code, sampled, (title.share or 0) >= _HOT_PERCENT):
        line, counted_to = line + log.file.line_ends_in(range(counted_to, start)), start
        read_lines(plain(log.file.read(start, stop).decode(errors="replace")).split("\n"), line, found)
    found.marks = [mark for mark in found.marks if mark.kind in ("section", "gap", "stub")]
    entries, marks = instructions_in(found)
    if not entries:
        return None
    return Listing(
        title=title,
        share=title.share,
        line=first_line,
        decoded=found.is_dump,
        instructions=with_targets(
            [x.instruction(samples.cells(x.address), source=log.source) for x in entries]
        ),
        measured=True,
        marks=tuple(marks),
        lead=comment_of(found.lead),
        source=log.source,
    )


def weighed(listing: Listing, samples: Samples) -> Listing:
    """One of the report's own hex dumps, whose shares JMH has lost."""
    instructions = (
        replace(each, cells=(cells := samples.cells(each.address)), share=cells[0] if cells else None)
        for each in listing.instructions
    )
    return replace(listing, instructions=tuple(instructions), measured=True)


def _windows(
    log: Log, span: range, code: CodeBlob, sampled: list[int], is_hot: bool
) -> Iterator[tuple[int, int]]:
    """The stretches of the log around these addresses, as offsets."""
    addresses, offsets = log.addresses_in(span)
    # Where another thread has printed its own code in between, the listing is read up to there.
    own = next(
        (at for at, x in enumerate(addresses) if x not in code.addresses and x != code.addresses.stop),
        len(addresses),
    )
    addresses, offsets = addresses[:own], [*offsets, span.stop][: own + 1]
    if not addresses:
        return
    windows: list[list[int]] = []  # of lines with an address
    for address in sampled:
        first = bisect_left(
            addresses, addresses[max(0, bisect_right(addresses, address - _BYTES_BEFORE) - 1)]
        )
        last = bisect_right(addresses, address + _BYTES_AFTER)
        farthest = bisect_right(addresses, address + _SCOPE_REACH_BYTES)
        if scope := log.file.find(_SCOPE, offsets[last], offsets[farthest]):
            last = bisect_right(addresses, addresses[bisect_right(offsets, scope) - 1] + _BYTES_AFTER)
        reach = _COLD_STRETCH_BYTES if is_hot else _BYTES_BEFORE
        if windows and addresses[first] - addresses[windows[-1][1] - 1] <= reach:
            windows[-1][1] = max(windows[-1][1], last)
        elif last > first:
            windows.append([0 if is_hot and address - addresses[0] <= reach else first, last])
    if windows and is_hot:
        windows[-1][1] = bisect_right(addresses, addresses[windows[-1][1] - 1] + _SCOPE_REACH_BYTES)
    for first, last in windows:
        yield offsets[first] if first else log.file.line_start(span.start), offsets[last]
