"""Loads a grammar, and parses each distinct fragment of text with it once."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput
from lark.lark import PostLex
from platformdirs import user_cache_path

from asmview.trust import is_private

_REMEMBERED_FRAGMENTS = 1 << 15  # for each rule: enough for a long log, in a few megabytes


class _WithForeign(PostLex):
    """Where nothing else fits, Lark takes FOREIGN and fails at once. Otherwise it searches for a hint."""

    always_accept = ("FOREIGN",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        return stream


class Grammar:
    def __init__(
        self, name: str, starts: list[str], transformer: Transformer[Any, Any] | None = None
    ) -> None:
        self._name, self._starts, self._transformer = name, starts, transformer

    @cached_property
    def _lark(self) -> Lark:
        return Lark.open_from_package(
            "asmview.grammars",
            f"{self._name}.lark",
            parser="lalr",
            start=self._starts,
            transformer=self._transformer,
            postlex=_WithForeign(),
            cache=_cache_file(self._name),
        )

    @cached_property
    def tokens(self) -> re.Pattern[str]:
        """For a grammar whose only rule takes any tokens in any order. A match's last group names one."""
        ranked = sorted(
            self._lark.terminals, key=lambda x: (-x.priority, -x.pattern.max_width, -len(x.pattern.value))
        )
        return re.compile("|".join(f"(?P<{x.name}>{x.pattern.to_regexp()})" for x in ranked))

    def pattern(self, terminal: str) -> str:
        return self._lark.get_terminal(terminal).pattern.to_regexp()

    def parser(self, start: str) -> Callable[[str], Any]:
        """A function from text to the value of the rule `start`, or to None where the text does not fit."""

        @lru_cache(maxsize=_REMEMBERED_FRAGMENTS)
        def parse(text: str) -> Any:
            try:
                return self._lark.parse(text, start)
            except (UnexpectedInput, ValueError, RecursionError):  # such as a number of 5,000 digits
                return None

        return parse


def _cache_file(name: str) -> str | bool:
    """Lark's cache is a pickle, which can run code. So it is kept where nobody else can write, or nowhere."""
    try:
        folder = user_cache_path("asmview").resolve()
        file = folder / f"{name}.lalr"
        if not is_private(folder):
            return False
        for each in reversed((folder, *folder.parents)):
            if not each.exists():
                each.mkdir(mode=0o700, exist_ok=True)
        if not is_private(file):
            file.unlink()
        if not file.exists():
            file.touch(mode=0o600)  # Lark would leave the mode to the umask.
        return str(file) if is_private(folder) else False
    except OSError:
        return False
