"""asmview SOURCE..., with no command"""

from pathlib import Path
from typing import Any

import click

from asmview.cli.options import (
    SOURCE,
    Format,
    detail,
    format_of,
    naming,
    options_of,
    output_in_format,
    request_of,
    selection,
)
from asmview.cli.output import check_output, emit, progress


@click.command("[SOURCE]", hidden=True, epilog=f"{SOURCE} Without any, asmview waits for a paste.")
@click.argument("sources", nargs=-1, metavar="...")
@detail
@selection
@naming
@output_in_format
def show_or_diff(
    sources: tuple[str, ...],
    benchmark: str | None,
    param: tuple[str, ...],
    saved: tuple[Path, ...],
    label: tuple[str, ...],
    baseline: str | None,
    output_format: str | None,
    output: Path | None,
    **details: Any,
) -> None:
    """Show one run, or compare several."""
    from asmview import api

    sources, chosen = sources or ("-",), format_of(output_format, output)
    check_output(output, sources, saved)
    options = options_of(**details, selected=bool(benchmark or param))
    with progress(sources) as report:
        aligned = options.asm or chosen is Format.html
        result = api.show_or_diff(
            sources, request_of(benchmark, param, saved, report, aligned, label, baseline)
        )
    emit(result, chosen, output, options)
