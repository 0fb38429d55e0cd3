"""Listings to bodies: split where another owner begins, and joined where they overlap."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from msgspec import Struct
from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.flow import linked
from asmview.code.names import NAMELESS_JAVA, UNKNOWN, Symbol, java_name, native_symbol, symbol_of
from asmview.isa import architecture_of, effect_of
from asmview.model.code import Instruction, Listing, Mark
from asmview.profile.heat import HotBody

# Two regions with one name are one compilation if they are this close.
_LARGEST_METHOD_BYTES = 1 << 15


class _Segment(Struct, eq=False):
    """The part of one listing that has one owner."""

    listing: Listing
    owner: Symbol
    title: Symbol
    header: Mark | None
    instructions: tuple[Instruction, ...]
    gaps: set[int]  # the places of those that do not follow the one before

    @property
    def start(self) -> int:
        return self.instructions[0].address or 0

    @property
    def end(self) -> int:
        return self.instructions[-1].address or 0


def bodies_of(listings: tuple[Listing, ...]) -> list[HotBody]:
    segments = [segment for listing in listings for segment in _segments(listing)]
    _name_from_extents(segments, [mark for listing in listings for mark in listing.marks if mark.end])
    segments.sort(key=lambda segment: (segment.owner.name, segment.owner.compiler or "", segment.start))
    bodies = []
    for _, same_owner in groupby(segments, key=lambda segment: segment.owner):
        group: list[_Segment] = []
        for segment in same_owner:
            if group and not _belong_together(group[-1], segment):
                bodies.append(_body(group))
                group = []
            group.append(segment)
        bodies.append(_body(group))
    return sorted(bodies, key=lambda body: (body.listing.line, body.ops[0].line))


def _segments(listing: Listing) -> list[_Segment]:
    title = symbol_of(listing.title) if listing.title else NAMELESS_JAVA
    found = list(_split(listing, title))
    sampled = [
        segment
        for segment in found
        if any(any(each.cells) or each.share == 0 for each in segment.instructions)
    ]
    # The samples of a dump are mostly unprinted, so they cannot tell margin from region.
    if not listing.measured and len(found) > 1:
        sampled = sampled or [max(found, key=lambda segment: len(segment.instructions))]
    # What has no samples is the margin: the end of the code before, or the start of the code after.
    kept = sampled or found
    for segment in kept:
        segment.owner = _owner(segment, first=segment is kept[0])
    return kept


def _split(listing: Listing, title: Symbol) -> Iterator[_Segment]:
    headers: dict[int, Mark | None] = {0: None}
    for mark in (x for x in listing.marks if x.kind in ("stub", "method", "blob")):
        if mark.name or not (known := headers.get(mark.before)) or not known.name:
            headers[mark.before] = mark
    gaps = [mark.before for mark in listing.marks if mark.kind in ("elision", "gap")]
    for start, end in pairwise([*sorted(headers), len(listing.instructions)]):
        if instructions := listing.instructions[start:end]:
            own = gaps[bisect_left(gaps, start) : bisect_left(gaps, end)]
            yield _Segment(
                listing, title, title, headers[start], instructions, {0, *(x - start for x in own)}
            )


def _owner(segment: _Segment, first: bool) -> Symbol:
    header, title = segment.header, segment.title
    if header and header.kind == "stub":
        return native_symbol(header.name)
    if header and header.kind == "method" and not (first and title.kind == "java" and title != NAMELESS_JAVA):
        return Symbol(java_name(header.name), "java", title.compiler)
    roots = Counter(each.comment.frames[-1].method for each in segment.instructions if each.comment.frames)
    if roots and (title in (NAMELESS_JAVA, UNKNOWN) or not first):
        return Symbol(java_name(roots.most_common(1)[0][0]), "java", title.compiler)
    # JMH names a region by its first sample, so the title says nothing of later code.
    return title if first or title.kind != "java" else UNKNOWN


def _name_from_extents(segments: list[_Segment], headers: list[Mark]) -> None:
    """A stub's header gives its end, and so names the other regions inside it."""
    starts = {segment.header: segment.start for segment in segments if segment.header}
    for segment in (each for each in segments if each.owner == UNKNOWN):
        for header in headers:
            if header in starts and starts[header] <= segment.end and segment.start < (header.end or 0):
                segment.owner, segment.header = native_symbol(header.name), header


def _belong_together(before: _Segment, segment: _Segment) -> bool:
    if not before.start or not segment.start or before.listing.decoded != segment.listing.decoded:
        return False
    if before.listing is not segment.listing and (before.listing.source or segment.listing.source):
        return False
    if segment.start <= before.end:
        return True
    is_new = segment.header is not None and segment.header != before.header
    return segment.owner.kind == "java" and not is_new and segment.start - before.end < _LARGEST_METHOD_BYTES


def _body(group: list[_Segment]) -> HotBody:
    main = min(group, key=lambda segment: (segment.title != segment.owner, segment.listing.line))
    architecture = architecture_of(main.instructions)
    ops: list[Op] = []
    at: dict[int | None, int] = {}
    for segment in group:
        earlier = len(ops)
        for place, instruction in enumerate(segment.instructions):
            if (known := at.get(instruction.address, earlier)) >= earlier:
                at[instruction.address] = position = len(ops)
                effect = effect_of(architecture, instruction.mnemonic, instruction.args)
                ops.append(Op(position, instruction, effect, place not in segment.gaps))
            # The margin can end in the middle of a comment, so the later copy is the whole one.
            elif len(instruction.comment.frames) > len(ops[known].instruction.comment.frames):
                ops[known] = replace(ops[known], instruction=instruction)
    header = next((each.header for each in group if each.header and each.header.kind == "stub"), None)
    listing, line = main.listing, (header or main.listing).line
    lead = listing.lead.frames if ops[0].instruction is listing.instructions[0] else ()
    stub = header.name if header and header.line < ops[0].line else None
    body = HotBody(
        main.owner, architecture.NAME, linked(ops), lead, stub, title=main.title, listing=listing, line=line
    )
    return replace(body, entry=_verified_entry(group[0], ops))


def _verified_entry(first: _Segment, ops: list[Op]) -> int:
    lines = range(first.instructions[0].line, first.instructions[-1].line)
    marks = (x.line for x in first.listing.marks if x.name == "[Verified Entry Point]" and x.line in lines)
    line = next(marks, 0)
    return next(op.position for op in ops if op.line > line) if line else 0
