"""A contextual lexer for single lines. Lark's own takes twice as long, to start and for each token."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from lark import Token, UnexpectedInput
from lark.common import LexerConf
from lark.lexer import Lexer, PatternStr, TerminalDef

# The terminals that a state expects, and the strings that beat each where it matches just that string.
_Choices = list[tuple[re.Pattern[str], str, dict[str, str]]]


class LineLexer(Lexer):
    """It tries the terminals one by one. One pattern for each state would compile most of them many times."""

    __future_interface__ = 2

    def __init__(self, conf: LexerConf) -> None:
        self._terminals = sorted(conf.terminals, key=_precedence)  # Lark stores the widths that this finds.
        self._patterns = {each.name: re.compile(each.pattern.to_regexp()) for each in conf.terminals}
        self._ignored = frozenset(conf.ignore)
        self._choices: dict[int, _Choices] = {}  # by the state of the parser

    def lex(self, lexer_state: Any, parser_state: Any) -> Iterator[Token]:
        (text,), start = lexer_state.text, 0
        states, choices = parser_state.state_stack, self._choices
        while start < len(text):
            for pattern, name, keywords in choices.get(states[-1]) or self._enter(parser_state):
                if found := pattern.match(text, start):
                    if name not in self._ignored:
                        yield Token(keywords.get(found[0], name), found[0])
                    start = found.end()
                    break
            else:
                raise UnexpectedInput

    def _enter(self, parser_state: Any) -> _Choices:
        names = parser_state.parse_conf.states[parser_state.position].keys() | self._ignored
        expected = [each for each in self._terminals if each.name in names]
        keywords: dict[int, dict[str, str]] = {each.priority: {} for each in expected}
        for word in (each for each in expected if isinstance(each.pattern, PatternStr)):
            keywords[word.priority][word.pattern.value] = word.name
        choices = [(self._patterns[each.name], each.name, keywords[each.priority]) for each in expected]
        self._choices[parser_state.position] = choices
        return choices


def any_of(terminals: Iterable[TerminalDef]) -> re.Pattern[str]:
    """The last group of a match names its terminal."""
    return re.compile(
        "|".join(f"(?P<{x.name}>{x.pattern.to_regexp()})" for x in sorted(terminals, key=_precedence))
    )


def _precedence(terminal: TerminalDef) -> tuple[int, int, int, str]:
    return -terminal.priority, -terminal.pattern.max_width, -len(terminal.pattern.value), terminal.name
