"""The progress of a JMH run: a bar on a terminal, and a line for each fork elsewhere."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from asmview.cli.output import say
from asmview.record.jmh import Status
from asmview.text import printable


@contextmanager
def progress_bar(jvm: str) -> Iterator[Callable[[Status], None]]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda status: say(f"{jvm}: {status.benchmark}, {status.fork}, {_left(status.seconds_left)}")
        return
    latest, since = Status(benchmark="starting"), time.monotonic()

    def update(status: Status) -> None:
        nonlocal latest, since
        latest, since = status, time.monotonic()

    with Live(
        console=console, transient=True, get_renderable=lambda: _bar(jvm, latest, time.monotonic() - since)
    ):
        yield update


def _bar(jvm: str, status: Status, waited: float) -> RenderableType:
    """JMH reports only between forks, so the clock moves the bar within one."""
    left = status.seconds_left
    done = status.percent + (100 - status.percent) * min(waited / left, 0.99) if left else status.percent
    row = Table.grid(padding=(0, 1))
    name = printable(".".join(status.benchmark.split(".")[-2:]))
    row.add_row(
        Text(f"{jvm}: {name} {status.fork}"),
        ProgressBar(completed=done, width=20),
        _left(left and left - waited),
    )
    return row


def _left(seconds: float | None) -> str:
    if seconds is None:
        return "time left unknown"
    return f"{timedelta(seconds=round(seconds))} left" if seconds > 0 else "finishing"
