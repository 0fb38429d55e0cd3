"""asmview diff"""

from typing import Annotated

import typer

from asmview import api
from asmview.answers.gate import Ruling, gate_of, rulings, with_results
from asmview.cli import options as shared
from asmview.cli.options import Format, flag, format_of, option, options_of, repeated, request_of
from asmview.cli.output import check_output, emit, progress, say
from asmview.errors import UsageError

GATE_TRIPPED = 1  # an exit status that nothing else has
FailOnOption = Annotated[
    list[str],
    repeated(
        "--fail-on",
        "CONDITION",
        "Exit with 1 on slower, slower:PERCENT, a kind of finding such as inlining, or unjudged, "
        "where a benchmark could not be checked. Every condition implies unjudged. Repeat it for more.",
    ),
]


def diff(
    sources: shared.SourcesArgument,
    *,
    a: Annotated[
        str | None, option("--a", "TEXT", "Side A within one log: a benchmark, NAME=VALUE, or fork=N.")
    ] = None,
    b: Annotated[str | None, option("--b", "TEXT", "Side B within that log.")] = None,
    fail_on: FailOnOption,
    allow_unjudged: Annotated[
        bool, flag("--allow-unjudged", "Let what could not be checked pass the gate.")
    ] = False,
    by: shared.ByOption = None,
    asm: shared.AsmOption = False,
    full: shared.FullOption = False,
    syntax: shared.SyntaxOption = None,
    source: shared.SourceOption,
    benchmark: shared.BenchmarkOption = None,
    param: shared.ParamOption,
    saved: shared.SavedOption,
    label: shared.LabelOption,
    baseline: shared.BaselineOption = None,
    output_format: shared.FormatOption = None,
    output: shared.OutputOption = None,
) -> None:
    """Say what differs between runs, and what that costs."""
    if (a or b) and not (a and b and len(sources) == 1):
        raise UsageError("--a and --b go together, with one source: asmview diff LOG --a TEXT --b TEXT")
    check_output(output, sources, saved)
    gates, chosen = list(map(gate_of, fail_on)), format_of(output_format, output)
    options = options_of(source, asm, full, by=by, syntax=syntax, selected=bool(benchmark or param))
    with progress(sources) as report:
        aligned = options.asm or chosen is Format.html
        request = request_of(benchmark, param, saved, report, aligned, label, baseline)
        result = api.diff_within(sources[0], a, b, request) if a and b else api.diff_sources(sources, request)
    found: list[Ruling] = []
    try:
        if gates:
            found = rulings(result, gates, allow_unjudged)
            result = with_results(result, found)
    finally:  # Where nothing pairs, the answer says what each side has.
        emit(result, chosen, output, options)
    for ruling in found:
        say(ruling.message)
    if any(ruling.tripped for ruling in found):
        raise typer.Exit(GATE_TRIPPED)
