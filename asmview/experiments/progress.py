"""What a recording says while it runs."""

from collections.abc import Sequence
from typing import Protocol

from asmview.compare.scores import change_words
from asmview.profile.statistics import Gap
from asmview.units import counted


class Listener(Protocol):
    def say(self, message: str) -> None:
        """A line that stays."""

    def doing(self, step: str) -> None:
        """What runs now."""

    def standing(self, title: str, words: str) -> None:
        """What is known of a benchmark so far, in place of what was known before."""


def standing_words(forks: int, gaps: Sequence[Gap | None], is_done: bool) -> str:
    """Such as "5 forks, 14.2% slower (9.8% slower to 18.7% slower), done"."""
    parts = [counted(forks, "fork")]
    for gap in filter(None, gaps):
        estimate, low, high = (change_words(1 / ratio) for ratio in (gap.ratio, *gap.interval()))
        parts.append(f"{estimate} ({low} to {high})")
    return ", ".join([*parts, "done"] if is_done else parts)
