"""Keeps text that came from outside from steering a terminal, or reordering the text around it."""

import re

LONGEST_LINE = 100_000
_CONTROL = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"


def without_controls(text: str) -> str:
    """Line feeds and tabs stay."""
    return re.sub(f"[{_CONTROL}]", "\ufffd", text)


def printable(text: str) -> str:
    """One line."""
    return without_controls(text).replace("\n", "\ufffd")
