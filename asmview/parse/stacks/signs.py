"""Quick tests of whether a text is worth searching for call stacks."""

import re

FIRST_LINE = "# Call stacks of a recording, format 1"
# Prose and listings have a space beside a semicolon. Stacks of one frame each come from asmview's export.
_LAST_FRAME = re.compile(r";(?<=\S;)[^\s;][^;\r\n]*? [0-9]++ *+(?:[\r\n`]|$)")
_WEIGHTED_LINES = re.compile(r"\s*+(?:\S[^\r\n]* [0-9]++\s*+)++")
_SUMMARY_WORDS = ("[Thread state", "--- Execution profile", "%), ", " percent ")


def may_have_collapsed(text: str) -> bool:
    return FIRST_LINE in text[:100] or bool(_WEIGHTED_LINES.fullmatch(text) or _LAST_FRAME.search(text))


def may_have_summary(text: str) -> bool:
    """Whether -prof stack or -prof async may have written stacks into it."""
    return any(words in text for words in _SUMMARY_WORDS)
