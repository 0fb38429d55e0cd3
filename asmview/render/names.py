"""Shortens long names in the middle, but never so that two look the same."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import takewhile

_PACKAGE = re.compile(r"(?<![\w$.])(?:[a-z_][\w]*+\.)++(?=[A-Z][\w$]*+(?:::|\.[\w$]))")
# A name in a CompileCommand has to stay as it is.
_JAVA_NAME = re.compile(
    r"(?<![\w$.])(?<!inline,)(?:[a-z_]\w*+\.)++[A-Z][\w$]*+(?:::[\w$<>]++|(?:\.[\w$]++)++)"
)
_LONGEST_WHOLE_NAME = 44  # characters; in prose, about half a line
_SHORTEST_CUT = 14  # characters; with fewer, a name is not recognised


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
        return _JAVA_NAME.sub(lambda name: self._unique(name[0], _bare), text)

    def fitted(self, texts: list[str], width: int) -> list[str]:
        """One column of a table. A text stays too wide only where any shorter form would be ambiguous."""
        forms = {text: self._fit(text, width) for text in texts}
        uses = Counter(forms.values())
        return [forms[text] if uses[forms[text]] == 1 else self.bare(text) for text in texts]

    def _fit(self, text: str, width: int) -> str:
        initials = _JAVA_NAME.sub(lambda name: self._unique(name[0], _initials), text)
        forms = (text, initials, self.bare(text))
        return next((form for form in forms if len(form) <= width), cut_middle(forms[-1], width))

    def _unique(self, name: str, shorten: Callable[[str], str]) -> str:
        short = shorten(name)
        return short if self._uses[short] <= (name in self._names) else name


def cut_middle(text: str, width: int) -> str:
    width = max(width, _SHORTEST_CUT)
    file = text.rpartition("/")[2]
    if "::" not in text and len(file) + 2 <= width < len(text):
        return f"…/{file}"
    _, colons, method = text.rpartition("::" if "::" in text else ".")
    # The method tells more than its class, so it stays whole if it can.
    head = (
        min(width * 2 // 5, width - len(method) - 3)
        if colons and len(method) + 6 <= width
        else width * 2 // 5
    )
    return text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}"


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
