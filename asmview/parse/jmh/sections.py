"""Finds the reports of a log, and the regions and tables in each. Every heading is optional."""

from typing import cast

from lark import Token
from msgspec.structs import replace

from asmview.model.log import Message, SampledEvent
from asmview.parse.jmh.drafts import RegionDraft, ReportDraft, RowDraft, TableDraft, TableKind
from asmview.parse.jmh.excerpts import SAME_CODE_BYTES, Excerpt, Excerpts
from asmview.parse.jmh.symbols import Total
from asmview.parse.jmh.trials import Trials
from asmview.parse.listing.cells import first_cell
from asmview.parse.listing.lines import patterns
from asmview.parse.numbers import integer

_MESSAGES: dict[str, Message] = {
    "NO_HSDIS": "no-hsdis",
    "ASM_SKIPPED": "asm-skipped",
    "NO_HOT_REGION": "no-hot-region",
    "FEW_SAMPLES": "few-samples",
    "NO_PERF_DATA": "no-perf-data",
}


class Sections:
    """The methods down to `fence` take a line of the rule of their name, as those of Trials do."""

    def __init__(self, trials: Trials, lines: list[str]) -> None:
        self._trials, self._lines = trials, lines
        self.region: RegionDraft | None = None
        self.table: TableDraft | None = None
        self.label: str | None = None  # for a fragment that starts next
        self._awaiting_total: RegionDraft | None = None
        self._strays: list[int] = []
        self._excerpts = Excerpts()

    def assembly_read(self, line: int, _text: str) -> None:
        self._begin(line, fork=True)

    def assembly_missing(self, line: int, message: Token) -> None:
        self._begin(line, fork=True).messages.add(_MESSAGES[message.type])

    def perf_read(self, line: int, skipped: float | None) -> None:
        report = self._report()
        if not report or report.columns or report.regions or report.tables:
            report = self._begin(line, fork=True)
        report.skipped = skipped

    def column(self, line: int, number: int, event: str, samples: int) -> None:
        report = self._report()
        if not report or len(report.columns) >= number or report.regions or report.tables:
            report = self._begin(line, fork=True)
        report.columns.append(SampledEvent(str(event), samples))

    def hot_heading(self, line: int, _text: str) -> None:
        self._fresh_report(line)

    def count_kind(self, line: int, kind: Token) -> None:
        self._fresh_report(line).counts = kind.type

    def region_heading(self, line: int, number: int) -> None:
        report = self._report()
        if not report or (report.regions and (report.tables or number <= (report.regions[-1].number or 0))):
            report = self._begin(line)
        self._open(report, RegionDraft(line, line + 1, line, number, self._indent(line)))

    def table_heading(self, line: int, kind: Token) -> None:
        self._open_table(line, cast(TableKind, kind.type), self._indent(line))

    def rule(self, line: int, _text: str) -> None:
        if region := self.region:
            region.last, region.closed = line - 1, True
            self.region, self._awaiting_total = None, region

    def warning(self, line: int, message: Token) -> None:
        self.close()
        (self._report() or self._begin(line)).messages.add(_MESSAGES[message.type])

    def saved(self, line: int, kind: Token, path: str) -> None:
        self.close()
        if report := self._report():
            report.files[kind.type] = path.strip()

    def fence(self, line: int, _text: str) -> None:
        self.close()

    def close(self) -> None:
        self.region = self.table = self._awaiting_total = None
        self._strays = []

    def title(self, line: int, text: str) -> None:
        region = self.region
        if not region or not self.awaits_title:
            report = self._report()
            region = RegionDraft(line, line, line)
            self._open(report if report and not report.tables else self._begin(line), region)
        region.title, region.first, region.last = RowDraft(line, "", text), line + 1, line
        region.begin_listing()

    @property
    def awaits_title(self) -> bool:
        return self.region is not None and self.region.last == self.region.line and self.region.title is None

    def code(self, line: int, address: str | None, first: int | None = None) -> None:
        """Take a line of a listing. It may bring along the lines from `first`, which waited for it."""
        region = self.region
        if not region or (
            region.number is None and line > region.last + 1 and not _continues(region, address)
        ):
            report = self._report()
            if not report or (
                report.regions and (report.tables or not _resumes(report.regions[-1], address))
            ):
                report = self._begin(line)
            region = RegionDraft(first or line, first or line, line)
            self._open(report, region)
        elif self.label and region.address and region.number is None:
            self._excerpts.add(Excerpt(region, line, self.label, above=region.last))
        region.last, region.address = line, address or region.address
        if region.number is None and (opening := patterns().opening.match(self._lines[line - 1])):
            self._part_runs(self._excerpts.line(line, opening["gutter"], address))

    def row(self, line: int, gutter: str, text: str) -> None:
        table = self.table
        # Rows fall by share, so a rise starts another table.
        if not table or (table.indent is None and first_cell(gutter) > first_cell(table.rows[-1].gutter)):
            table = self._open_table(line, "REGIONS", None)
        table.rows.append(RowDraft(line, gutter, text))
        self._count_strays()

    def total(self, line: int, gutter: str, total: Total) -> None:
        if total.kind == "REGION_TOTAL":
            if region := self.region or self._awaiting_total:
                region.total, region.closed = gutter, True
                self._part_runs(self._excerpts.total(gutter))
            self.close()
        elif self.table:
            self._count_strays()
            if total.kind == "TABLE_TOTAL":
                self.table.total = gutter
                self.close()

    def stray(self, line: int) -> None:
        """Take a line that fits no rule. It is unread if the table goes on, and talk if not."""
        if self.table:
            self._strays.append(line)

    @property
    def expects_row(self) -> bool:
        return self.table is not None and self.table.indent is not None and len(self._strays) < 2

    def _part_runs(self, start: Excerpt | None) -> None:
        """Move all from this excerpt on into a run of its own."""
        if not start or not (report := self._report()):
            return
        moved, is_open = self._excerpts.since(start), self.region is not None
        if (above := start.above) is not None:
            upper = start.region
            lower = replace(upper, line=start.line, first=start.line, title=None)
            upper.last, upper.total = above, None
            report.regions.insert(report.regions.index(upper) + 1, lower)
            for excerpt in (each for each in moved if each.region is upper):
                excerpt.region = lower
            start.above = None
        place = report.regions.index(start.region)
        report.regions, regions = report.regions[:place], report.regions[place:]
        self.label = start.label
        self._begin(start.line).regions = regions
        self.region = regions[-1] if is_open else None
        for excerpt in moved:
            self._excerpts.add(excerpt)

    def _count_strays(self) -> None:
        if self._strays and (report := self._report()):
            report.unread += self._strays
        self._strays = []

    def _report(self) -> ReportDraft | None:
        trial = self._trials.current
        return trial.reports[-1] if trial and trial.reports else None

    def _fresh_report(self, line: int) -> ReportDraft:
        report = self._report()
        return report if report and not report.regions and not report.tables else self._begin(line)

    def _begin(self, line: int, fork: bool = False) -> ReportDraft:
        self.close()
        trial = self._trials.current
        if not trial or (trial.reports and not (fork and trial.forks_follow)):
            trial = self._trials.begin(line, opens_run=True)
            trial.label = self.label
        trial.started, self._excerpts = True, Excerpts()
        trial.reports.append(ReportDraft(line))
        return trial.reports[-1]

    def _open(self, report: ReportDraft, region: RegionDraft) -> None:
        self.close()
        report.regions.append(region)
        self._excerpts.add(Excerpt(region, region.line, self.label))
        self.region = region

    def _open_table(self, line: int, kind: TableKind, indent: int | None) -> TableDraft:
        report = self._report()
        if not report or kind in report.tables:
            report = self._begin(line)
        self.close()
        self.table = report.tables[kind] = TableDraft(indent)
        return self.table

    def _indent(self, line: int) -> int:
        text = self._lines[line - 1].expandtabs()
        return len(text) - len(text.lstrip())


def _continues(region: RegionDraft, address: str | None) -> bool:
    """Whether a line can go on with an open listing that has no heading."""
    return not address or not region.address or "." in address or _resumes(region, address)


def _resumes(region: RegionDraft, address: str | None) -> bool:
    if not address or not region.address:
        return False
    return 0 <= integer(address) - integer(region.address) < SAME_CODE_BYTES
