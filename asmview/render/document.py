"""What a view says, in blocks that the terminal, Markdown and HTML each draw in their own way."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Literal, NamedTuple

from msgspec import Struct, field

from asmview.causes.finding import Finding

Tone = Literal["", "good", "bad", "dim", "strong", "warning"]
OUTCOME_TONES: dict[str, Tone] = {"proved": "good", "refuted": "bad", "seen": "warning", "likely": "warning"}
# A key ties things together on a page: a method, a line of the source, a loop, an instruction or a row.
Key = tuple[object, ...]
DEEPEST_FRAME = 60  # levels of inlining that lead to their code. The JIT stops at 15 by default.


class Cell(Struct, frozen=True):
    text: str
    tone: Tone = ""
    value: float | None = None  # what it sorts by, or the length of its bar in percent
    selects: Sequence[Key] = ()  # the lines whose samples make up the figure of its row
    excludes: Sequence[Key] = ()  # those of them that another row counts
    link: str | None = None  # the anchor of a section
    indent: int = 0


class Column(Struct, frozen=True):
    title: str = ""
    # A name loses its package to fit. Then it goes on in the next line, as prose and code do.
    kind: Literal["text", "name", "number", "bar", "prose", "code"] = "text"
    optional: bool = False  # It goes first on a narrow terminal.
    stacks: bool = False  # On a narrow terminal it goes below the column before it.
    side: str = ""  # "a" or "b". A page repeats it above each column of that side, before `meaning`.
    meaning: str = ""


class Filtered(Struct, frozen=True, kw_only=True):
    """A block that a page's filter can hide."""

    about: Sequence[str] = ()  # The anchors of sections. It is hidden when all of those are.


class Table(Filtered, frozen=True):
    columns: list[Column]
    rows: list[list[Cell]]
    sortable: bool = False
    row_keys: Sequence[list[Key]] = ()
    repeated: int = 0  # Where it is too wide, it is cut into parts that each begin with this many columns.
    caption: str = ""  # for a page, which has more tables than a terminal


class Paragraph(Filtered, frozen=True):
    text: str
    label: str = ""
    tone: Tone = ""


class Command(Struct, frozen=True):
    """A line that is never wrapped, so that it can be copied."""

    label: str
    text: str


class Heading(Filtered, frozen=True):
    text: str


class Bullets(Struct, frozen=True):
    title: str
    items: list[str]


class Citation(Struct, frozen=True):
    """A line of the report that a finding gives as evidence."""

    side: str | None
    text: str
    source: str
    line: int
    keys: list[Key]  # of the lines that it points at

    @property
    def at_line(self) -> str:
        """What follows the source. A .jfr file has no lines."""
        return f":{self.line}" if self.line else ""


class Claim(Struct, frozen=True):
    """A numbered finding."""

    number: int
    finding: Finding
    citations: list[Citation]
    anchor: str | None = None  # the section that has those lines, if that is another
    selects: Sequence[Key] = ()  # the frame at the end of its path
    summary: str = ""  # If there is one, nothing else is shown.


class CodeLine(Struct, frozen=True):
    text: str
    share: float | None = None
    others: tuple[float | None, ...] = ()  # the shares of further events
    arrows: str = ""
    address: str = ""
    place: str = ""  # the method and line, where they change
    source: str = ""  # the text of that line
    remark: str = ""
    copies: int = 1  # the instructions that it stands for
    cited: int | None = None  # the number of the finding whose evidence it is
    keys: tuple[Key, ...] = ()  # The first is that of the instruction.
    selects: Key | None = None
    side: str = ""
    is_gap: bool = False  # It stands for lines that are not shown.


class Code(Struct, frozen=True):
    title: str
    lines: list[CodeLine]
    is_open: bool = True  # on a page


class CodePair(NamedTuple):
    a: CodeLine | None
    b: CodeLine | None
    mark: Literal[" ", "~", "|", "<", ">"]  # same, other registers, changed, only in A, only in B


class SideBySide(Struct, frozen=True):
    title: str
    rows: list[CodePair]


class ScoreChart(Struct, frozen=True):
    bars: list[tuple[str, float, float | None, float | None]]  # label, time, and the ends of its interval
    title: str = ""


class Waterfall(Struct, frozen=True):
    start: float
    steps: list[tuple[Cell, float]]
    end: float


class Flame(Struct, frozen=True):
    """A frame of a flame graph. It has one share for each side of that graph."""

    name: str
    depth: int
    totals: tuple[float, ...]
    owns: tuple[float, ...]
    colour: str  # a class of the page's styles
    strength: float = 1.0  # of that colour, up to 1
    remark: str = ""
    keys: Sequence[Key] = ()  # that lead to it
    selects: Sequence[Key] = ()  # Of these, it leads to the first that has lines.


class FlameGraph(Struct, frozen=True):
    title: str
    flames: list[Flame]  # Each comes before those below it.
    prices: tuple[float | None, ...]  # of one side, or of A and B
    legend: Sequence[tuple[str, str]] = ()  # colours with their meanings
    is_of_calls: bool = False  # and not of inlining alone
    is_whole: bool = True  # Otherwise its thinnest frames are left out.


class SweepChart(Filtered, frozen=True):
    title: str
    labels: list[str]
    series: dict[str, list[float | None]]


class Rank(IntEnum):
    """The order in which the lines of a screen are given out."""

    ALWAYS = auto()  # even if they do not fit
    SUMMARY = auto()  # one line for each further finding
    GIST = auto()  # the first rows of a table
    REMEDY = auto()  # all of a warning, and not only its first sentence, and the notes
    ROWS = auto()
    FINDING = auto()  # a further finding in full
    MORE_ROWS = auto()
    ASIDE = auto()


class Elastic(Struct, frozen=True):
    """Blocks that have shorter forms. `screen.py` replaces them by one of those, before anything is drawn."""

    noun: str  # for what a shorter form leaves out
    whole: "list[Block]"
    forms: "Sequence[tuple[Rank, list[Block]]]" = ()  # for a screen, the shortest first


Picture = ScoreChart | Waterfall | FlameGraph | SweepChart  # Only a page can draw these.
Block = Table | Paragraph | Command | Heading | Bullets | Claim | Code | SideBySide | Picture | Elastic


class Section(Struct, eq=False):
    title: str
    verdict: str = ""
    tone: Tone = ""
    anchor: str = ""
    blocks: list[Block] = field(default_factory=list)


class Document(Struct, frozen=True):
    title: str
    sections: list[Section]
    names: set[str]  # of every routine and benchmark in it, so that no two are shortened alike
