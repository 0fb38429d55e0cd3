"""asmview show"""

from pathlib import Path
from typing import Any

import click

from asmview.cli.options import SOURCE, detail, format_of, options_of, output_in_format, request_of, selection
from asmview.cli.output import check_output, emit, progress


@click.command(epilog=SOURCE)
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--routine", metavar="NAME", help="Show one routine: who calls or inlines it, and its instructions."
)
@click.option("--fork", type=click.IntRange(min=1), metavar="N", help="Only this fork.")
@detail
@selection
@output_in_format
def show(
    sources: tuple[str, ...],
    routine: str | None,
    fork: int | None,
    benchmark: str | None,
    param: tuple[str, ...],
    saved: tuple[Path, ...],
    output_format: str | None,
    output: Path | None,
    **details: Any,
) -> None:
    """Say where the time of a run goes."""
    from asmview import api

    check_output(output, sources, saved)
    options = options_of(**details, routine=routine, selected=bool(benchmark or param or fork))
    with progress(sources) as report:
        analysis = api.load(sources, request_of(benchmark, param, saved, report))
    emit(api.narrowed(analysis, fork, routine), format_of(output_format, output), output, options)
