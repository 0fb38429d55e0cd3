"""Shortens long names by their packages, but never so that two look the same, and wraps them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import takewhile

_PACKAGE = re.compile(r"(?<![\w$.])(?:[a-z_][\w]*+\.)++(?=[A-Z][\w$]*+(?:::|\.[\w$]))")
# A name in a CompileCommand has to stay as it is.
_JAVA_NAME = re.compile(
    r"(?<![\w$.])(?<!inline,)(?:[a-z_]\w*+\.)++[A-Z][\w$]*+(?:::[\w$<>*]++|(?:\.[\w$]++)++)"
)
_LONGEST_WHOLE_NAME = 44  # characters; in prose, about half a line
_FOLDERS = re.compile(r"(?:[^/:]*+/)++(?=[^/:]++$)")
# Where a name may go on in the next line, the best places first.
_JOINTS = [re.compile(x) for x in (r" |(?=::|\.[a-z])", r"(?=[$<(])|(?<=[./_,-])", r"(?<=[a-z])(?=[A-Z])")]


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._uses = Counter(form for name in self._names for form in {_initials(name), _bare(name)})

    def in_prose(self, text: str) -> str:
        return _JAVA_NAME.sub(
            lambda name: name[0] if len(name[0]) <= _LONGEST_WHOLE_NAME else self._unique(name[0], _initials),
            text,
        )

    def bare(self, text: str) -> str:
        """Without packages, for the margin of a listing."""
        return self._shortened(_bare, text)

    def fitted(self, texts: list[str], width: int) -> list[str]:
        """One column of a table, in the longest spelling that fits it, or else in the shortest."""
        for shorten in (self.in_prose, partial(self._shortened, _initials), self.bare):
            forms = list(map(shorten, texts))
            if all(len(form) <= width for form in forms):
                break
        forms = [without_folders(form, width) for form in forms]
        uses = Counter(dict(zip(texts, forms, strict=True)).values())
        return [form if uses[form] == 1 else text for text, form in zip(texts, forms, strict=True)]

    def _shortened(self, shorten: Callable[[str], str], text: str) -> str:
        return _JAVA_NAME.sub(lambda name: self._unique(name[0], shorten), text)

    def _unique(self, name: str, shorten: Callable[[str], str]) -> str:
        short = shorten(name)
        return short if self._uses[short] <= (name in self._names) else name


def without_folders(path: str, width: int) -> str:
    """If it is too long, a path loses the folders at its start. Its file's name stays whole."""
    if len(path) <= width or not _FOLDERS.match(path):
        return path
    tails = [f"…{path[at:]}" for at, letter in enumerate(path) if letter == "/"]
    return next((tail for tail in tails if len(tail) <= width), tails[-1])


def wrapped_name(name: str, width: int) -> list[str]:
    """Its lines, broken between its parts where that can be done. The later ones are indented."""
    indent = " " * min(len(name) - len(name.lstrip()) + 2, width // 2)
    lines = []
    while len(name) > width:
        ends = (x.start() for joint in _JOINTS for x in reversed([*joint.finditer(name[: width + 2])]))
        end = next((end for end in ends if len(indent) + width // 5 < end <= width), width)
        lines.append(name[:end].rstrip())
        name = indent + name[end:].lstrip()
    return [*lines, name]


def cut_apart(texts: Iterable[str], width: int) -> dict[str, str]:
    """Each text within the width, from just before the place where it parts from the one most like it."""
    ordered, cut = sorted(set(texts)), {}
    for place, text in enumerate(ordered):
        neighbours = ordered[max(0, place - 1) : place] + ordered[place + 1 : place + 2]
        shared = max((_shared_start(text, other) for other in neighbours), default=0)
        start = 0 if shared < width - 1 else min(shared - (width - 3) // 2, len(text) - width + 1)
        rest = "…" + text[start:] if start > 0 else text
        cut[text] = rest if len(rest) <= width else f"{rest[: width - 1]}…"
    return cut


def _shared_start(first: str, second: str) -> int:
    return sum(1 for _ in takewhile(lambda both: both[0] == both[1], zip(first, second, strict=False)))


def _initials(name: str) -> str:
    return _PACKAGE.sub(
        lambda package: "".join(f"{part[0]}." for part in package[0].split(".")[:-1]), name, count=1
    )


def _bare(name: str) -> str:
    return _PACKAGE.sub("", name, count=1)
