"""A and B. Where they are numbered, A is 0."""

from typing import Generic, Literal, NamedTuple, TypeVar

T = TypeVar("T")
Side = Literal["a", "b"]
SIDES: tuple[Side, Side] = ("a", "b")


class Both(NamedTuple, Generic[T]):
    a: T
    b: T


def letter(side: int) -> str:
    return SIDES[side].upper()


def contrast(side: int, there: str, elsewhere: str) -> str:
    """Two states in words, with A's first whichever side `there` describes."""
    first, second = (there, elsewhere) if side == 0 else (elsewhere, there)
    return f"{first} in A and {second} in B"
