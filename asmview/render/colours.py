"""Colour for a terminal. It only repeats what words and marks already say."""

import io
import os
from collections.abc import Iterable

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from asmview.render.tables import Span

_STYLES = {
    name: Style.parse(style)
    for name, style in {
        "good": "bold green", "bad": "bold red", "dim": "dim", "strong": "bold", "warning": "yellow",
        "title": "bold", "bar": "cyan", "arrow": "blue", "place": "cyan", "remark": "magenta",
        "source": "green", "cited": "bold reverse", "changed": "yellow", "removed": "red", "added": "green",
        "heat0": "dim", "heat1": "none", "heat2": "bold yellow", "heat3": "bold red",
    }.items()
}  # fmt: skip


def coloured(lines: Iterable[list[Span]], width: int) -> str:
    console = Console(
        file=(text := io.StringIO()),
        width=width,
        force_terminal=Console().is_terminal,
        color_system=None if os.environ.get("NO_COLOR") else "auto",
    )
    spans = (span for line in lines for span in (*line, ("\n", "")))
    console.print(Segments(Segment(words, _STYLES.get(tone)) for words, tone in spans), crop=False)
    return text.getvalue()
