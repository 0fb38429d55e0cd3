"""What a rule answers. A rule that yields nothing says that its cause is not there."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from asmview.code.body import Op
from asmview.compare.ledger import Test
from asmview.compare.sides import SIDES, Side
from asmview.profile.results import Home


class Evidence(NamedTuple):
    side: Side | None
    line: int
    text: str
    op: Op | None = None  # what it points at: an instruction, or the row of a routine
    routine: str | None = None
    source: str = ""


class Words(NamedTuple):
    headline: str
    evidence: Sequence[Evidence]
    subject: str = "It"  # of the sentence about the cost
    remark: str = ""
    commands: tuple[str, ...] = ()  # what to run next


@dataclass(frozen=True)
class Facts(ABC):
    side: int  # the one that has the cause
    routine: str | None

    @abstractmethod
    def words(self) -> Words: ...


class Found(NamedTuple):
    facts: Facts
    samples: Test  # those that it explains
    samples_in_b: Test | None = None  # where B's are others
    priced: bool = True  # Not so where a side has no samples for single instructions.


class CannotTell(NamedTuple):
    why: str


Answers = Iterator[Found | CannotTell]
NO_ASSEMBLY = CannotTell("a side has no assembly")


def cite(side: int, op: Op, text: str) -> Evidence:
    return Evidence(SIDES[side], op.line, text, op)


def cite_home(side: int, routine: str, home: Home, before: str = "") -> Evidence:
    return Evidence(SIDES[side], home.line, before + home_text(home), home.op, routine)


def home_text(home: Home) -> str:
    return f"{home.symbol} in {home.library}" if home.library else home.symbol
