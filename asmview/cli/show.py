"""asmview show"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from asmview.cli.options import Benchmark, Output, OutputFormat, Params, Saved, format_of, request_of
from asmview.cli.output import check_output, emit, progress


class By(StrEnum):
    method = "method"
    line = "line"
    category = "category"


def show(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Files, URLs, gist links, or - for standard input."),
    ],
    by: Annotated[
        By | None,
        typer.Option(help="Break the time down by inlined method, source line or kind of instruction."),
    ] = None,
    routine: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Show one routine: who calls or inlines it, and its instructions."),
    ] = None,
    asm: Annotated[bool, typer.Option("--asm", help="Print the listings.")] = False,
    source: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Put the Java source from this folder beside the lines."),
    ] = None,
    benchmark: Benchmark = None,
    param: Params = None,
    saved: Saved = None,
    fork: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only this fork.")] = None,
    output_format: OutputFormat = None,
    output: Output = None,
) -> None:
    """Say where the time of a run goes."""
    from asmview import api
    from asmview.render.views.common import Options

    check_output(output, sources)
    source_line = api.source_lines(source) if source else None
    with progress(sources) as report:
        analysis = api.load(sources, request_of(benchmark, param, saved, report))
    analysis = api.narrowed(analysis, fork, routine)
    options = Options(
        by.value if by else None, routine, asm, source_line, selected=bool(benchmark or param or fork)
    )
    emit(analysis, format_of(output_format, output), output, options)
