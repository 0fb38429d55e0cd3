"""The progress of a recording: a table that changes on a terminal, and a line for each turn elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from asmview.cli.output import say
from asmview.experiments.progress import Listener
from asmview.text import printable

_MOST_ROWS = 12  # so that the table fits a small terminal


class _Lines:
    def say(self, message: str) -> None:
        say(message)

    def doing(self, step: str) -> None:
        """A line for every fork would bury the others."""

    def standing(self, title: str, words: str) -> None:
        say(f"{title}: {words}")


class _LiveTable:
    def __init__(self, console: Console) -> None:
        self._console, self._start = console, time.monotonic()
        self._rows: dict[str, str] = {}
        self._step, self._latest = "Starting", 0

    def say(self, message: str) -> None:
        self._console.print(Text(printable(message)), soft_wrap=True)

    def doing(self, step: str) -> None:
        self._step = step

    def standing(self, title: str, words: str) -> None:
        self._rows = self._rows | {title: words}  # Another thread draws the old ones.
        self._latest = list(self._rows).index(title)

    def __rich__(self) -> RenderableType:
        first = max(0, self._latest + 1 - _MOST_ROWS)
        rows = list(self._rows.items())[first : first + _MOST_ROWS]
        width = max((len(title) for title, _ in rows), default=0)
        lines = [f"{title:{width}}  {words}" for title, words in rows]
        lines.append(f"{timedelta(seconds=round(time.monotonic() - self._start))}  {self._step}")
        return Group(*(Text(printable(line)) for line in lines))


@contextmanager
def recording_progress() -> Iterator[Listener]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _Lines()
        return
    table = _LiveTable(console)
    # Drawing takes a processor from the benchmark, so it is rare.
    with Live(table, console=console, transient=True, refresh_per_second=1, redirect_stdout=False):
        yield table
