"""asmview SOURCE..., with no command"""

from typing import Annotated

import typer

from asmview.cli.options import (
    Baseline,
    Benchmark,
    Format,
    Labels,
    Output,
    OutputFormat,
    Params,
    Saved,
    format_of,
    request_of,
)
from asmview.cli.output import check_output, emit, progress


def show_or_diff(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="...", help="Files, URLs or gist links. By default, a paste."),
    ] = None,
    asm: Annotated[bool, typer.Option("--asm", help="Print the listings, or align them.")] = False,
    benchmark: Benchmark = None,
    param: Params = None,
    saved: Saved = None,
    label: Labels = None,
    baseline: Baseline = None,
    output_format: OutputFormat = None,
    output: Output = None,
) -> None:
    """Show one run, or compare several."""
    from asmview import api
    from asmview.render.views.common import Options

    sources, chosen = sources or ["-"], format_of(output_format, output)
    check_output(output, sources)
    with progress(sources) as report:
        result = api.show_or_diff(
            sources,
            request_of(benchmark, param, saved, report, asm or chosen is Format.html, label, baseline),
        )
    emit(result, chosen, output, Options(asm=asm, selected=bool(benchmark or param)))
