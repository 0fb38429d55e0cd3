"""The options that several commands take."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from asmview import api
from asmview.errors import UsageError
from asmview.profile.breakdown import By
from asmview.render.views.common import ViewOptions
from asmview.sources.reader import Progress


class Format(StrEnum):
    text = "text"
    markdown = "markdown"
    json = "json"
    html = "html"


_BY_ENDING = {".md": Format.markdown, ".json": Format.json, ".html": Format.html}


def option(name: str, metavar: str | None, help: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False, **settings)


def repeated(name: str, metavar: str, help: str, **settings: Any) -> Any:
    """An option whose values make a list, which is empty by default."""
    return option(name, metavar, help, default_factory=list, **settings)


def flag(name: str, help: str) -> Any:
    return option(name, None, help)


SourcesArgument = Annotated[list[str], typer.Argument(metavar="SOURCE...")]
BenchmarkOption = Annotated[
    str | None,
    option("--benchmark", "TEXT", "Only benchmarks with this in their name. A final $ ties it to the end."),
]
ParamOption = Annotated[
    list[str], repeated("--param", "NAME=VALUE", "Only this parameter value. Repeat it for more.")
]
SavedOption = Annotated[
    list[Path],
    repeated(
        "--saved",
        "DIR",
        "Where the files of savePerf and saveLog are, if not beside the report. Repeat it for more.",
        exists=True,
        file_okay=False,
    ),
]
OwnOption = Annotated[
    list[str],
    repeated(
        "--own", "PREFIX", "A package of your own code, in place of the benchmark's. Repeat it for more."
    ),
]
LabelOption = Annotated[
    list[str], repeated("--label", "TEXT", "A name for the next run. Repeat it for each.")
]
BaselineOption = Annotated[
    str | None,
    option(
        "--baseline", "RUN", "The number or label of the run that the others are set against. By default 1."
    ),
]
ByOption = Annotated[
    By | None,
    option("--by", None, "Break the time down by inlined method, source line or kind of instruction."),
]
DetailsOption = Annotated[bool, flag("--details", "Print every table and note, and not only one screen.")]
AsmOption = Annotated[bool, flag("--asm", "Print the hot code. Two runs are set side by side.")]
FullOption = Annotated[bool, flag("--full", "Print every instruction, with nothing folded.")]
SyntaxOption = Annotated[
    Literal["att", "intel"] | None,
    option("--syntax", None, "Print x86 code in this syntax. By default, in that of the first run."),
]
SourceOption = Annotated[
    list[Path],
    repeated(
        "--source",
        "DIR",
        "Show the Java lines from this folder. If the runs had different sources, give one for each.",
    ),
]
FormatOption = Annotated[
    Format | None, option("--format", None, "By default text, or what the ending of -o implies.")
]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "-o",
        "--output",
        metavar="FILE",
        callback=lambda path: None if str(path) == "-" else path,
        help="Write to this file. By default, or with -, to standard output.",
    ),
]


def format_of(chosen: Format | None, output: Path | None) -> Format:
    return chosen or _BY_ENDING.get(output.suffix.lower() if output else "", Format.text)


def options_of(source: Sequence[Path], asm: bool, full: bool, **others: Any) -> ViewOptions:
    return ViewOptions(asm=asm or full, full=full, sources=tuple(map(api.source_lines, source)), **others)


def request_of(
    benchmark: str | None,
    params: Sequence[str],
    saved: Sequence[Path],
    progress: Progress,
    asm: bool = False,
    labels: Sequence[str] = (),
    baseline: str | None = None,
    own: Sequence[str] = (),
) -> api.Request:
    values: dict[str, list[str]] = {}
    for param in params:
        name, equals, value = param.partition("=")
        if not equals:
            raise UsageError(f"--param {param}: give it as NAME=VALUE, such as size=64.")
        values.setdefault(name.strip(), []).append(value.strip())
    return api.Request(
        benchmark, values, asm, progress, tuple(saved), tuple(labels), baseline or 1, tuple(own)
    )
