"""A contextual lexer for single lines. Lark's own takes twice as long, to start and for each token."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from lark import Token, UnexpectedInput
from lark.common import LexerConf
from lark.lexer import Lexer, PatternStr, TerminalDef

_Match = Callable[[str, int], re.Match[str] | None]
_Scanner = tuple[_Match, dict[tuple[str, str], str]]


class LineLexer(Lexer):
    __future_interface__ = 2

    def __init__(self, conf: LexerConf) -> None:
        self._terminals = sorted(conf.terminals, key=_precedence)  # Lark stores the widths that this finds.
        self._ignored = frozenset(conf.ignore)
        self._scanners: dict[int, _Scanner] = {}  # by the state of the parser

    def lex(self, lexer_state: Any, parser_state: Any) -> Iterator[Token]:
        text, start = getattr(lexer_state.text, "text", lexer_state.text), 0
        states, scanners = parser_state.state_stack, self._scanners
        while start < len(text):
            match, keywords = scanners.get(states[-1]) or self._enter(parser_state)
            if not (found := match(text, start)):
                raise UnexpectedInput
            name, start = str(found.lastgroup), found.end()
            if name not in self._ignored:
                word = found[0]
                yield Token(
                    keywords.get((name, word), name), word, found.start(), None, None, None, None, start
                )

    def _enter(self, parser_state: Any) -> _Scanner:
        expected = parser_state.parse_conf.states[parser_state.position].keys() | self._ignored
        scanner = _scanner(tuple(each for each in self._terminals if each.name in expected))
        self._scanners[parser_state.position] = scanner
        return scanner


def any_of(terminals: Iterable[TerminalDef]) -> re.Pattern[str]:
    """The last group of a match names its terminal."""
    return re.compile(
        "|".join(f"(?P<{x.name}>{x.pattern.to_regexp()})" for x in sorted(terminals, key=_precedence))
    )


def _precedence(terminal: TerminalDef) -> tuple[int, int, int, str]:
    return -terminal.priority, -terminal.pattern.max_width, -len(terminal.pattern.value), terminal.name


@cache
def _scanner(terminals: tuple[TerminalDef, ...]) -> _Scanner:
    """As in Lark, a string beats a pattern of the same priority that matches just that string."""
    words = [each for each in terminals if isinstance(each.pattern, PatternStr)]
    keywords: dict[tuple[str, str], str] = {
        (other.name, word.pattern.value): word.name
        for word in words
        for other in terminals
        if other.priority == word.priority
    }
    return any_of(terminals).match, keywords
