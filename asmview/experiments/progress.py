"""What a recording says while it runs."""

from collections.abc import Sequence
from typing import Protocol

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
    """Such as "5 forks, time +14.2% (+9.8% to +18.7%), done"."""
    parts = [counted(forks, "fork")]
    for gap in filter(None, gaps):
        low, high = gap.interval()
        parts.append(f"time {gap.ratio - 1:+.1%} ({low - 1:+.1%} to {high - 1:+.1%})")
    return ", ".join([*parts, "done"] if is_done else parts)
