"""The options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from asmview.errors import UsageError

if TYPE_CHECKING:
    from asmview.api import Request
    from asmview.sources.reader import Progress


class Format(StrEnum):
    text = "text"
    markdown = "markdown"
    json = "json"
    html = "html"


Benchmark = Annotated[
    str | None,
    typer.Option(
        "--benchmark",
        metavar="TEXT",
        help="Only benchmarks with this in their name. A final $ ties it to the end.",
    ),
]
Params = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="NAME=VALUE", help="Only this parameter value. Repeat it for more."),
]
OutputFormat = Annotated[
    Format | None, typer.Option("--format", help="By default text, or what the ending of -o implies.")
]
Output = Annotated[
    Path | None,
    typer.Option(
        "-o",
        "--output",
        metavar="FILE",
        callback=lambda path: None if str(path) == "-" else path,
        help="Write to this file. By default, or with -, to standard output.",
    ),
]

Saved = Annotated[
    list[Path] | None,
    typer.Option(
        "--saved",
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="Where the files of savePerf and saveLog are, if not beside the report. Repeat it for more.",
    ),
]

Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="TEXT", help="A name for the next run. Repeat it for each."),
]
Baseline = Annotated[
    str | None,
    typer.Option(
        metavar="RUN", help="The number or label of the run that the others are set against. By default 1."
    ),
]

_BY_ENDING = {".md": Format.markdown, ".json": Format.json, ".html": Format.html}


def format_of(chosen: Format | None, output: Path | None) -> Format:
    return chosen or _BY_ENDING.get(output.suffix.lower() if output else "", Format.text)


def request_of(
    benchmark: str | None,
    params: list[str] | None,
    saved: list[Path] | None,
    progress: "Progress",
    asm: bool = False,
    labels: list[str] | None = None,
    baseline: str | None = None,
) -> "Request":
    from asmview.api import Request

    values: dict[str, list[str]] = {}
    for param in params or []:
        name, equals, value = param.partition("=")
        if not equals:
            raise UsageError(f"--param {param}: give it as NAME=VALUE, such as size=64.")
        values.setdefault(name.strip(), []).append(value.strip())
    return Request(benchmark, values, asm, progress, tuple(saved or ()), tuple(labels or ()), baseline or 1)
