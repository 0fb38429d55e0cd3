"""The outline of a log: what is known of it before any listing is read."""

from typing import Literal

from msgspec import Struct, field

from asmview.model.counters import CounterBlock
from asmview.model.jit import Decision
from asmview.model.log import Message, Mode, SampledEvent, Score, Setup
from asmview.model.stacks import Stacks

_BLANK_CELL_WIDTH = 8  # Any share would begin within these characters.

TableKind = Literal["REGIONS", "METHODS", "SOURCES"]


class RowDraft(Struct, frozen=True):
    line: int
    gutter: str
    text: str  # parsed only if its benchmark is wanted


class TableDraft(Struct, eq=False):
    indent: int | None  # of its heading, from which columns are measured
    rows: list[RowDraft] = field(default_factory=list)
    total: str | None = None  # the gutter of its total


class RegionDraft(Struct, eq=False):
    line: int
    first: int  # the span of its listing, in line numbers
    last: int
    number: int | None = None
    indent: int | None = None
    title: RowDraft | None = None
    total: str | None = None
    closed: bool = False
    address: str | None = None  # a recent one
    margin: str = ""  # Once its listing has begun, a line that opens with this blank cell is part of it.

    def begin_listing(self) -> None:
        """Only a region under its heading has a margin, since that shows the indent."""
        if self.indent is not None:
            self.margin = " " * (self.indent + _BLANK_CELL_WIDTH)


class ReportDraft(Struct, eq=False):
    line: int
    columns: list[SampledEvent] = field(default_factory=list)
    counts: str = ""  # what the cells count, where the report says so
    messages: set[Message] = field(default_factory=set)
    regions: list[RegionDraft] = field(default_factory=list)
    tables: dict[TableKind, TableDraft] = field(default_factory=dict)
    unread: list[int] = field(default_factory=list)
    skipped: float | None = None
    files: dict[str, str] = field(default_factory=dict)


class ForkDraft(Struct, eq=False):
    iterations: list[float] = field(default_factory=list)
    warmups: list[float] = field(default_factory=list)
    secondary: dict[str, list[float]] = field(default_factory=dict)  # of the measured iterations, by label


class TrialDraft(Struct, eq=False):
    line: int
    opens_run: bool = False
    run: int = 0
    label: str | None = None
    benchmark: str | None = None
    params: dict[str, str] = field(default_factory=dict)
    mode: Mode | None = None
    setup: Setup = field(default_factory=Setup)
    settings: set[str] = field(default_factory=set)
    started: bool = False  # past its header
    forks_follow: bool = False  # under a "Secondary result" heading, which holds one report per fork
    summarised: bool = False
    score: Score | None = None
    secondary: dict[str, Score] = field(default_factory=dict)
    forks: list[ForkDraft] = field(default_factory=list)
    recording: str | None = None
    failure: str | None = None
    decisions: dict[str, list[Decision]] = field(default_factory=dict)  # by the method that is compiled
    reports: list[ReportDraft] = field(default_factory=list)
    counters: list[CounterBlock] = field(default_factory=list)
    stacks: list[Stacks] = field(default_factory=list)
    file_headings: list[int] = field(default_factory=list)  # the lines below which profilers name files
    stack_files: list[str] = field(default_factory=list)  # the paths in its log, until they are looked for
    stack_troubles: list[str] = field(default_factory=list)

    @property
    def iterations(self) -> list[float]:
        """The measured ones of all forks."""
        return [value for fork in self.forks for value in fork.iterations]
