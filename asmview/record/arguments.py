"""JMH's own arguments, read as its parser reads them, and written in one spelling."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from asmview.errors import RecordError

PATTERN = ""  # stands for the name of an argument that is no option
_LISTINGS = ("-h", "-l", "-lp", "-lprof", "-lrf")  # the only options without a value
_OPTIONS = (
    *_LISTINGS,
    *("-bm", "-bs", "-e", "-f", "-foe", "-gc", "-i", "-jvm", "-jvmArgs", "-jvmArgsAppend", "-jvmArgsPrepend"),
    *("-o", "-opi", "-p", "-prof", "-r", "-rf", "-rff", "-si", "-t", "-tg", "-to", "-tu", "-v"),
    *("-w", "-wbs", "-wf", "-wi", "-wm", "-wmb"),
)
_REFUSED = {
    "-o": "asmview saves the log itself; use --out",
    "-jvm": "use asmview's --jvm, before the --",
    **dict.fromkeys(_LISTINGS, "with it, JMH runs no benchmark"),
}


class Arguments(NamedTuple):
    """Each option by its full name, with its value. One that JMH 1.37 lacks is left for JMH to judge."""

    items: tuple[tuple[str, str | None], ...] = ()

    def values(self, name: str) -> list[str]:
        return [value or "" for own, value in self.items if own == name]

    def replaced(self, name: str, *values: str) -> Self:
        """With these values in place of those that the option has. No value removes it."""
        others = (item for item in self.items if item[0] != name)
        return self._replace(items=(*others, *((name, value) for value in values)))

    @property
    def words(self) -> list[str]:
        words = []
        for name, value in self.items:
            if name != PATTERN:
                words.append(name)
            if value is not None:
                words.append(value)
        return words

    @property
    def warms_up_in_bulk(self) -> bool:
        """Then each fork runs all the chosen benchmarks first, so a narrower choice changes its score."""
        return any(mode.startswith("BULK") for mode in self.values("-wm"))


def parse(words: Sequence[str]) -> Arguments:
    return Arguments(tuple(_items(iter(words))))


def check(args: Arguments) -> None:
    """Refuse what would leave no profile in the log."""
    for name, reason in _REFUSED.items():
        if args.values(name):
            raise RecordError(f"JMH's {name} cannot be passed on: {reason}.")
    if any(re.fullmatch("[+-]?0+", forks) for forks in args.values("-f")):
        raise RecordError("with -f 0, JMH prints no profile. Leave it out.")
    if "SILENT" in map(str.upper, args.values("-v")):
        raise RecordError("with -v SILENT, JMH prints no profile. Leave it out.")


def _items(words: Iterator[str]) -> Iterator[tuple[str, str | None]]:
    for word in words:
        if word == "--":  # Only patterns follow. Escaped, they need no such mark.
            yield from ((PATTERN, re.sub("^-", r"\\-", pattern)) for pattern in words)
        elif word == "-" or not word.startswith("-"):
            yield PATTERN, word
        else:
            yield _option(word, words)


def _option(word: str, following: Iterator[str]) -> tuple[str, str | None]:
    """A name has one or two dashes. With one, a value may also follow a single letter, as in -f0."""
    is_long = word.startswith("--")
    start, equals, attached = (word[1:] if is_long else word).partition("=")
    if name := _full_name(start):
        value = attached if equals else None
    elif not is_long and (name := _full_name(word[:2])):
        value = word[2:]
    else:
        return word, None
    if name in _LISTINGS:
        return name, None
    if value is None and (value := next(following, None)) is None:
        raise RecordError(f"JMH's {name} needs a value.")
    return name, value


def _full_name(start: str) -> str | None:
    """A name can be cut short, as long as no other begins that way."""
    if start in _OPTIONS:
        return start
    names = [name for name in _OPTIONS if name.startswith(start)]
    return names[0] if len(names) == 1 else None
