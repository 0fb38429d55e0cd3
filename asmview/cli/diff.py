"""asmview diff"""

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
from asmview.cli.output import check_output, emit, progress, say
from asmview.errors import UsageError


@click.command(epilog=f"{SOURCE} Give two or more, or one that holds several runs.")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--a", metavar="TEXT", help="Side A within one log: a benchmark, or NAME=VALUE.")
@click.option("--b", metavar="TEXT", help="Side B within that log.")
@click.option(
    "--fail-on",
    multiple=True,
    metavar="CONDITION",
    help=(
        "Exit with 1 on slower, slower:PERCENT, a kind of finding such as inlining, or unjudged, "
        "where a benchmark could not be checked. Every condition implies unjudged. Repeat it for more."
    ),
)
@click.option("--allow-unjudged", is_flag=True, help="Let what could not be checked pass the gate.")
@detail
@selection
@naming
@output_in_format
def diff(
    sources: tuple[str, ...],
    a: str | None,
    b: str | None,
    fail_on: tuple[str, ...],
    allow_unjudged: bool,
    benchmark: str | None,
    param: tuple[str, ...],
    saved: tuple[Path, ...],
    label: tuple[str, ...],
    baseline: str | None,
    output_format: str | None,
    output: Path | None,
    **details: Any,
) -> None:
    """Say what differs between runs, and what that costs."""
    from asmview import api
    from asmview.answers.gate import gate_of, rulings

    if (a or b) and not (a and b and len(sources) == 1):
        raise UsageError("--a and --b go together, with one source: asmview diff LOG --a TEXT --b TEXT")
    check_output(output, sources, saved)
    gates, chosen = list(map(gate_of, fail_on)), format_of(output_format, output)
    options = options_of(**details, selected=bool(benchmark or param))
    with progress(sources) as report:
        aligned = options.asm or chosen is Format.html
        request = request_of(benchmark, param, saved, report, aligned, label, baseline)
        result = api.diff_within(sources[0], a, b, request) if a and b else api.diff_sources(sources, request)
    emit(result, chosen, output, options)
    found = rulings(result, gates, allow_unjudged) if gates else []
    for ruling in found:
        say(ruling.message)
    raise SystemExit(int(any(ruling.tripped for ruling in found)))
