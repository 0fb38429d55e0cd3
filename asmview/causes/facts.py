"""What a rule answers. A rule that yields nothing says that its cause is not there."""

from abc import ABCMeta, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, StructMeta

from asmview.causes.fork import SampleTest
from asmview.code.body import Op
from asmview.code.names import is_harness, is_jdk, method_part
from asmview.compare.sides import Side
from asmview.isa.syntax import Syntax, spelled
from asmview.model.code import Instruction
from asmview.model.jit import MADE_DIRECT, Decision
from asmview.profile.advice import Advice
from asmview.profile.costs import MATTERS
from asmview.profile.heat import share_of
from asmview.profile.results import Home, Place, Routine, SiteDecision

ALONE = Side.A  # the side of a run that is compared with none
_LAST_DIGIT = 0.1  # of a cited percentage


class Evidence(Struct, frozen=True):
    side: Side | None
    line: int
    words: str
    op: Op | None = None  # what it points at: an instruction, or the row of a routine
    routine: str | None = None
    source: str = ""
    quoted: Instruction | None = None  # It goes before the words.

    @property
    def text(self) -> str:
        return self.text_in(None)

    def text_in(self, syntax: Syntax | None) -> str:
        code = spelled(self.quoted, syntax).text if self.quoted else ""
        return f"{code} {self.words}".strip()


class Words(Struct, frozen=True):
    headline: str
    evidence: Sequence[Evidence]
    subject: str = "It"  # of the sentence about the cost
    reason: str = ""  # what that means for a Java programmer
    commands: tuple[str, ...] = ()  # what to run next
    advice: Sequence[Advice] = ()  # The first that fits is given.


class Site(Struct, frozen=True):
    method: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.method}, line {self.line}" if self.line else self.method

    @property
    def as_subject(self) -> str:
        return f"Line {self.line} of {self.method}" if self.line else self.method


class _AbstractStruct(StructMeta, ABCMeta):
    """Lets a struct have abstract methods."""


class _Details(Struct, frozen=True, kw_only=True, metaclass=_AbstractStruct):
    """These are given by name, so that each rule can add fields that are given by position."""

    site: Site | None = None
    path: tuple[Site, ...] = ()  # from the benchmark down to the routine, where there are call stacks
    own_site: Site | None = None  # the last of the reader's own code on that path
    likely: bool = False  # The cause is inferred, and not seen in both listings.
    absent: Side | None = None  # the side that is proved to lack the thing altogether
    refusal: SiteDecision | None = None  # why the JIT did not inline


class Facts(_Details, frozen=True):
    side: Side  # the one that the cause makes slower
    routine: str | None

    @abstractmethod
    def words(self) -> Words: ...

    @property
    def routines(self) -> list[str | None]:
        return [self.routine]

    @property
    def topic(self) -> str | None:
        """What tells it from others of its kind, and is the same in every fork."""
        return self.routine

    def remedies(self) -> Iterator["Remedy"]:
        """The flags that would undo the cause, the most telling first."""
        return iter(())


class Remedy(Struct, frozen=True):
    side: Side  # On the slower side it takes the cause away, and on the other it brings it about.
    flags: tuple[str, ...]
    compilers: tuple[str, ...] = ("c2",)  # those that obey them
    is_global: bool = True  # It changes other code as well.


class Seen(NamedTuple):
    """What a rule finds in one run alone."""

    facts: Facts
    samples: SampleTest


class Found(Struct, frozen=True):
    facts: Facts
    samples: SampleTest  # those that it explains, on both sides
    priced: bool = True  # Not so where a side has no samples for single instructions.
    explains: bool = True  # Not so where the difference is there, but cannot be what the time is spent on.
    ends_search: bool = False
    core: SampleTest | None = None  # the cause's own, where `samples` has the code around it too


class CannotTell(Struct, frozen=True):
    why: str


Answers = Iterable[Found | CannotTell]


def site_of(op: Op) -> Site | None:
    """The innermost line that is the user's own, or failing that the JDK's."""
    frames = [Site(frame.method, frame.line) for frame in op.frames] or [Site(op.stack[0], None)]
    named = [
        site for site in reversed(frames) if not is_harness(site.method) and not site.method.startswith("<")
    ]
    return min(named, key=lambda site: is_jdk(site.method), default=None)


def site_in(place: Place, op: Op | None = None) -> Site | None:
    """That of an instruction, or else that of its loop."""
    loop = Site(place.method, place.line) if place.method and not is_harness(place.method) else None
    # A tag in a loop that does not name the loop's method is a stray one.
    return (site_of(op) if op and (not loop or (op.frames and loop.method in op.stack)) else None) or loop


def cite(side: Side, op: Op, note: str = "") -> Evidence:
    return Evidence(side, op.line, note and f"({note})", op, quoted=op.instruction)


def cite_hottest(side: Side, op: Op, count: int) -> Evidence:
    """One of the instructions whose samples a figure sums."""
    return cite(side, op, f"the hottest of {count} such instructions" if count > 1 else "")


def cite_routine(side: Side, routine: Routine, where: str = "in") -> list[Evidence]:
    """Its row with the figure that stands there. Any other figure is given as the sum that it is."""
    if not (home := routine.home):
        return []
    figure = "" if home.share is None else f"{home.share:.1f}% {where} "
    total, beyond = "", routine.called_share - (home.share or 0)
    if beyond >= _LAST_DIGIT:
        # One name may stand for several symbols, such as the stubs of a routine or the lambdas of a class.
        whose = "its code" if home.symbol.startswith(routine.name) else f"code for {routine.name}"
        total = f" (all {whose} sums to {routine.called_share:.1f}%)"
    elif beyond <= -MATTERS:  # JMH can count a stub with the method that lies before it.
        total = f" (only {routine.called_share:.1f}% is its own)"
    return [Evidence(side, home.line, figure + home_text(home) + total, home.op, routine.name)]


def cite_decision(side: Side, decision: Decision) -> Evidence:
    outcome = "inlined" if decision.inlined else "refused"
    is_its_own = decision.text != MADE_DIRECT
    why = f'"{decision.text}"' if is_its_own else decision.text
    text = f"the JIT's log: {method_part(decision.callee)} {outcome}, {why}"
    return Evidence(side, decision.line, text, source=decision.source)


def hottest(ops: Iterable[Op]) -> Op:
    return max(ops, key=lambda op: (share_of(op), -op.line))


def cite_home(side: Side, routine: str, home: Home) -> Evidence:
    return Evidence(side, home.line, home_text(home), home.op, routine)


def home_text(home: Home) -> str:
    return f"{home.symbol} in {home.library}" if home.library else home.symbol
