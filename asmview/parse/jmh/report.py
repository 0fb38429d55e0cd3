"""Builds the model of one perfasm report from its outline."""

from asmview.model.code import Listing, Mark, Row
from asmview.model.log import Report
from asmview.parse.jmh.drafts import RegionDraft, ReportDraft, TableDraft
from asmview.parse.jmh.symbols import Owner, parse_row, parse_title
from asmview.parse.listing.cells import Cells, Layout, cells_of
from asmview.parse.listing.entries import Entry, Lines, comment_of, read_lines
from asmview.parse.listing.jumps import with_targets


def build_report(draft: ReportDraft, lines: list[str]) -> Report:
    builder = _Builder(draft, lines)
    listings = tuple(builder.listing(region) for region in draft.regions)
    tables = {kind: builder.rows(table) for kind, table in draft.tables.items()}
    return Report(
        line=draft.line,
        columns=tuple(draft.columns),
        listings=listings,
        regions=tables.get("REGIONS", ()),
        methods=tables.get("METHODS", ()),
        sources=tables.get("SOURCES", ()),
        messages=frozenset(draft.messages),
        unread=tuple(sorted(builder.unread)),
        columns_lost=builder.columns_lost,
        skipped=draft.skipped,
        files=(draft.files.get("SAVED_PERF"), draft.files.get("SAVED_LOG")),
    )


class _Builder:
    def __init__(self, draft: ReportDraft, lines: list[str]) -> None:
        self._lines, self._events, self._totals = lines, len(draft.columns), _totals(draft)
        self.unread = list(draft.unread)
        self.columns_lost = False

    def rows(self, table: TableDraft) -> tuple[Row, ...]:
        layout = self._layout([row.gutter for row in table.rows], table.total, table.indent)
        rows = []
        for row in table.rows:
            owner = parse_row(row.text) if row.text else Owner()
            if isinstance(owner, Owner):
                rows.append(_row(owner, row.line, layout.shares(row.gutter)))
            else:
                self.unread.append(row.line)
        return tuple(rows)

    def listing(self, region: RegionDraft) -> Listing:
        found = read_lines(self._lines[region.first - 1 : region.last], region.first)
        self.unread += found.unread
        layout = self._layout([entry.gutter for entry in found.entries], region.total, region.indent)
        is_dump, (entries, marks) = found.is_dump, instructions_in(found)
        total = layout.shares(region.total or "")
        owner = parse_title(region.title.text) if region.title else None
        return Listing(
            title=_row(owner, region.title.line, total) if region.title and owner else None,
            share=total[0] if total else None,
            line=region.line,
            decoded=is_dump,
            measured=not is_dump,
            instructions=with_targets(
                [entry.instruction(layout.shares(entry.gutter), is_dump) for entry in entries]
            ),
            number=region.number,
            marks=tuple(marks),
            lead=comment_of(found.lead),
            native=found.native,
            too_big=found.too_big,
            cut_short=not region.closed and (region.number is not None or region.title is not None),
        )

    def _layout(self, gutters: list[str], total: str | None, indent: int | None) -> Layout:
        layout = Layout([*gutters, total or ""], indent, self._events, self._totals)
        self.columns_lost |= layout.collapsed
        return layout


def _row(owner: Owner, line: int, cells: Cells) -> Row:
    share = cells[0] if cells else None
    return Row(share, owner.symbol, owner.source, owner.tier, line, cells, owner.compile_id)


def instructions_in(found: Lines) -> tuple[list[Entry], list[Mark]]:
    if not found.is_dump:
        return found.instructions()
    from asmview.parse.listing.hexdump import decoded  # capstone is slow to import.

    return decoded(found)


def _totals(draft: ReportDraft) -> list[float | None]:
    """What all samples come to in each column, where the cells are counts."""
    for table in draft.tables.values():
        if cells := cells_of(table.total or ""):
            return [None if cell.percent else cell.value for cell in cells]
    return [column.samples for column in draft.columns] if draft.counts == "RAW_COUNTS" else []
