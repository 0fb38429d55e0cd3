"""asmview diff"""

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
from asmview.cli.output import check_output, emit, progress, say
from asmview.errors import UsageError


def diff(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="A [B]...", help="Two sources or more, or one that holds several runs."),
    ],
    a: Annotated[
        str | None,
        typer.Option("--a", metavar="TEXT", help="Side A within one log: a benchmark, or NAME=VALUE."),
    ] = None,
    b: Annotated[str | None, typer.Option("--b", metavar="TEXT", help="Side B within that log.")] = None,
    asm: Annotated[bool, typer.Option("--asm", help="Align the hot code side by side.")] = False,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help=(
                "Exit with 1 on slower, slower:PERCENT, a kind of finding such as inlining, or unjudged, "
                "where a condition could not be checked. Repeat it for more."
            ),
        ),
    ] = None,
    benchmark: Benchmark = None,
    param: Params = None,
    saved: Saved = None,
    label: Labels = None,
    baseline: Baseline = None,
    output_format: OutputFormat = None,
    output: Output = None,
) -> None:
    """Say what differs between runs, what that costs, and which lines prove it."""
    from asmview import api
    from asmview.findings.gate import gate_of, rulings
    from asmview.render.views.common import Options

    if (a or b) and not (a and b and len(sources) == 1):
        raise UsageError("--a and --b go together, with one source: asmview diff LOG --a TEXT --b TEXT")
    check_output(output, sources)
    gates, chosen = list(map(gate_of, fail_on or [])), format_of(output_format, output)
    with progress(sources) as report:
        request = request_of(benchmark, param, saved, report, asm or chosen is Format.html, label, baseline)
        result = api.diff_within(sources[0], a, b, request) if a and b else api.diff_sources(sources, request)
    emit(result, chosen, output, Options(asm=asm, selected=bool(benchmark or param)))
    found = rulings(result, gates) if gates else []
    for ruling in found:
        say(ruling.message)
    raise typer.Exit(int(any(ruling.tripped for ruling in found)))
