"""A and B."""

from collections.abc import Callable
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Side(StrEnum):
    A = "a"
    B = "b"

    @property
    def other(self) -> "Side":
        return Side.B if self is Side.A else Side.A

    @property
    def letter(self) -> str:
        return self.upper()

    def both(self, own: T, other: T) -> "Both[T]":
        """This side's value and the other's, as those of A and B."""
        return Both(own, other) if self is Side.A else Both(other, own)


class Both(NamedTuple, Generic[T]):
    a: T
    b: T

    def of(self, side: Side) -> T:
        return self.a if side is Side.A else self.b

    def items(self) -> list[tuple[Side, T]]:
        return [(Side.A, self.a), (Side.B, self.b)]

    def map(self, function: Callable[[T], U]) -> "Both[U]":
        return Both(function(self.a), function(self.b))


def contrast(side: Side, there: str, elsewhere: str) -> str:
    """Two states in words, with A's first whichever side `there` describes."""
    return "{} in A and {} in B".format(*side.both(there, elsewhere))
