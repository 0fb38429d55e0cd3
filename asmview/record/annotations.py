"""What benchmarks declare in their annotations, from the list that JMH's generator writes."""

import re
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_ENCODED = re.compile(r"(?:[A-Za-z0-9+/=]{8})+")
# The places of the fields in a line of the list
_CLASS, _METHOD, _MODE, _FORK, _PARAMS = 0, 2, 3, slice(13, 19), 19
_PACE = {"-wi": 7, "-w": 8, "-i": 10, "-r": 11}


class ForkOptions(NamedTuple):
    """A benchmark's own @Fork."""

    jvm: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    prepend: tuple[str, ...] = ()
    append: tuple[str, ...] = ()
    forks: int | None = None

    @property
    def options(self) -> tuple[str, ...]:
        """In the order in which the JVM gets them."""
        return *self.prepend, *self.args, *self.append


class Annotations(NamedTuple):
    fork: ForkOptions
    modes: tuple[str, ...]
    params: dict[str, tuple[str, ...]]
    pace: frozenset[str]  # those of JMH's options for iterations and their times that it has a value for


def annotations_in(lines: Iterable[str]) -> dict[str, Annotations]:
    """By benchmark, which has a line for each mode. Lines in the layout of an old JMH are left out."""
    found: dict[str, Annotations] = {}
    for name, own in filter(None, map(_entry, lines)):
        found[name] = own._replace(modes=found[name].modes + own.modes) if name in found else own
    return found


def _entry(line: str) -> tuple[str, Annotations] | None:
    reader = _Reader(line.removeprefix("JMH "))
    try:
        fields = [reader.field() for _ in range(_PARAMS)]
        forks, _warmups, jvm, args, prepend, append = fields[_FORK]
        fork = ForkOptions(jvm, args, prepend, append, int(forks[0]) if forks else None)
        pace = frozenset(option for option, place in _PACE.items() if fields[place])
        own = Annotations(fork, fields[_MODE], dict(reader.params()), pace)
        return f"{fields[_CLASS][0]}.{fields[_METHOD][0]}", own
    except (ValueError, IndexError):
        return None


class _Reader:
    """A field starts with a tag, a list with its count, and a value with its length."""

    def __init__(self, text: str) -> None:
        self._rest = text

    def field(self) -> tuple[str, ...]:
        match self._word():
            case "E":
                return ()
            case "A":
                return self._values()
            case "L":
                return tuple(map(_decoded, self._values()))
        return (self._value(),)

    def params(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        if self._word() == "M":
            for _ in range(int(self._word())):
                yield self._value(), tuple(map(_decoded, self._values()))

    def _word(self) -> str:
        word, _, self._rest = self._rest.partition(" ")
        return word

    def _value(self) -> str:
        length = int(self._word())
        value, self._rest = self._rest[:length], self._rest[length + 1 :]
        return value

    def _values(self) -> tuple[str, ...]:
        return tuple(self._value() for _ in range(int(self._word())))


def _decoded(text: str) -> str:
    """JMH's own base64 packs 16-bit characters, with the lowest bits first."""
    if not _ENCODED.fullmatch(text):
        return text
    digits = text.rstrip("=")
    number = sum(_DIGITS.index(digit) << 6 * place for place, digit in enumerate(digits))
    packed = number.to_bytes(len(text), "little")[: 6 * len(digits) // 16 * 2]
    return packed.decode("utf-16-le", errors="replace")
