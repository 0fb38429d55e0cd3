"""The options that several commands take."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from asmview.errors import UsageError

if TYPE_CHECKING:
    from asmview.api import Request
    from asmview.render.views.common import Options
    from asmview.sources.reader import Progress

Function = TypeVar("Function", bound=Callable[..., None])
PATH = click.Path(path_type=Path)
SOURCE = "A SOURCE is a file, a URL, a gist link, or - for standard input."


class Format(StrEnum):
    text = "text"
    markdown = "markdown"
    json = "json"
    html = "html"


_BY_ENDING = {".md": Format.markdown, ".json": Format.json, ".html": Format.html}


def _together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def add(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return add


selection = _together(
    click.option(
        "--benchmark",
        metavar="TEXT",
        help="Only benchmarks with this in their name. A final $ ties it to the end.",
    ),
    click.option(
        "--param", multiple=True, metavar="NAME=VALUE", help="Only this parameter value. Repeat it for more."
    ),
    click.option(
        "--saved",
        multiple=True,
        metavar="DIR",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Where the files of savePerf and saveLog are, if not beside the report. Repeat it for more.",
    ),
)
naming = _together(
    click.option(
        "--label", multiple=True, metavar="TEXT", help="A name for the next run. Repeat it for each."
    ),
    click.option(
        "--baseline",
        metavar="RUN",
        help="The number or label of the run that the others are set against. By default 1.",
    ),
)
detail = _together(
    click.option(
        "--by",
        type=click.Choice(["method", "line", "category"]),
        help="Break the time down by inlined method, source line or kind of instruction.",
    ),
    click.option("--asm", is_flag=True, help="Print the hot code. Two runs are set side by side."),
    click.option("--full", is_flag=True, help="Print every instruction, with nothing folded."),
    click.option(
        "--syntax",
        type=click.Choice(["att", "intel"]),
        help="Print x86 code in this syntax. By default, in that of the first run.",
    ),
    click.option(
        "--source",
        multiple=True,
        metavar="DIR",
        type=PATH,
        help="Show the Java lines from this folder. If the runs had different sources, give one for each.",
    ),
)
output_file = click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=PATH,
    callback=lambda _context, _option, path: None if str(path) == "-" else path,
    help="Write to this file. By default, or with -, to standard output.",
)
output_in_format = _together(
    click.option(
        "--format",
        "output_format",
        type=click.Choice([each.value for each in Format]),
        help="By default text, or what the ending of -o implies.",
    ),
    output_file,
)


def format_of(chosen: str | None, output: Path | None) -> Format:
    return Format(chosen) if chosen else _BY_ENDING.get(output.suffix.lower() if output else "", Format.text)


def options_of(source: Sequence[Path], asm: bool, full: bool, **others: Any) -> "Options":
    """From the flags of `detail`."""
    from asmview import api
    from asmview.render.views.common import Options

    return Options(asm=asm or full, full=full, sources=tuple(map(api.source_lines, source)), **others)


def request_of(
    benchmark: str | None,
    params: Sequence[str],
    saved: Sequence[Path],
    progress: "Progress",
    asm: bool = False,
    labels: Sequence[str] = (),
    baseline: str | None = None,
) -> "Request":
    from asmview.api import Request

    values: dict[str, list[str]] = {}
    for param in params:
        name, equals, value = param.partition("=")
        if not equals:
            raise UsageError(f"--param {param}: give it as NAME=VALUE, such as size=64.")
        values.setdefault(name.strip(), []).append(value.strip())
    return Request(benchmark, values, asm, progress, tuple(saved), tuple(labels), baseline or 1)
