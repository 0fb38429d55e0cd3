"""Tells where pasted pieces of listings stop being those of one run."""

from collections import defaultdict

from msgspec import Struct, field

from asmview.parse.jmh.drafts import RegionDraft
from asmview.parse.jmh.symbols import parse_title
from asmview.parse.listing.cells import cells_of
from asmview.parse.numbers import integer

# Pasted lines further apart than this are not of one compilation.
SAME_CODE_BYTES = 1 << 16  # Hardly any compilation is longer.
_CODE_CACHE_BYTES = 1 << 31  # the most that HotSpot allows
_WHOLE_PERCENT = 101.0  # with room for rounded cells


class Excerpt(Struct, eq=False):
    """A region, or the part of one below a line of other text."""

    region: RegionDraft
    line: int
    label: str | None
    above: int | None = None  # the last line of its region before it, if it starts within that
    address: int | None = None  # its first whole one
    # First cells by line. A lone cell may be a later event's, so lines are told apart by their cell count.
    shares: dict[tuple[int, object], float] = field(default_factory=dict)


class Excerpts:
    """Those of one report. `line` and `total` return the excerpt that has turned out to start another run."""

    def __init__(self) -> None:
        self._all: list[Excerpt] = []
        self._seen: set[tuple[int, object]] = set()
        self._sums: dict[int, float] = defaultdict(float)
        self._first: int | None = None  # address
        self._methods: dict[object, int] = {}  # an address of each, by name and tier

    def add(self, excerpt: Excerpt) -> None:
        self._all.append(excerpt)
        self._count(excerpt.shares)
        self._place(excerpt)

    def line(self, number: int, gutter: str, address: str | None) -> Excerpt | None:
        excerpt = self._all[-1]
        if cells := [cell.value for cell in cells_of(gutter) if cell.percent]:
            # Margins print a line twice.
            self._note(excerpt, {(len(cells), (address or number, cells[0])): cells[0]})
        if excerpt.address is None and address and "." not in address:
            excerpt.address = integer(address)
            if self._place(excerpt):
                return excerpt
        return self._overflow()

    def total(self, gutter: str) -> Excerpt | None:
        """Take the total of a region whose lines were not counted."""
        cells = [cell.value for cell in cells_of(gutter) if cell.percent]
        if cells and self._all and not (excerpt := self._all[-1]).shares and excerpt.above is None:
            self._note(excerpt, {(len(cells), excerpt.line): cells[0]})
        return self._overflow()

    def since(self, excerpt: Excerpt) -> list[Excerpt]:
        return self._all[self._all.index(excerpt) :]

    def _note(self, excerpt: Excerpt, shares: dict[tuple[int, object], float]) -> None:
        excerpt.shares.update(shares)
        self._count(shares)

    def _count(self, shares: dict[tuple[int, object], float]) -> None:
        for key in shares.keys() - self._seen:
            self._sums[key[0]] += shares[key]
        self._seen.update(shares)

    def _place(self, excerpt: Excerpt) -> bool:
        """Note its address, and return whether that cannot be of this run."""
        if (address := excerpt.address) is None:
            return False
        self._first = self._first or address
        is_foreign = min(address, self._first) >> 32 > 0 and abs(address - self._first) > _CODE_CACHE_BYTES
        title = excerpt.region.title if excerpt.above is None else None
        if title and (owner := parse_title(title.text)) and owner.tier:
            earlier = self._methods.setdefault((owner.symbol, owner.tier), address)
            is_foreign |= bool(excerpt.label) and abs(address - earlier) > SAME_CODE_BYTES
        return is_foreign

    def _overflow(self) -> Excerpt | None:
        """One run has no more than all of the samples. The next most likely starts at a labelled region."""
        if max(self._sums.values(), default=0) <= _WHOLE_PERCENT:
            return None
        return max(
            self._all[1:], key=lambda each: (each.above is None, bool(each.label), each.line), default=None
        )
