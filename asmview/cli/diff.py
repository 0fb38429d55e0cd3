"""asmview diff"""

from typing import Annotated

from asmview import api
from asmview.answers.gate import gate_of
from asmview.cli import options as shared
from asmview.cli.gating import AllowUnjudgedOption, FailOnOption, emit_gated
from asmview.cli.options import Format, format_of, option, options_of, request_of
from asmview.cli.output import check_output, progress
from asmview.errors import UsageError


def diff(
    sources: shared.SourcesArgument,
    *,
    a: Annotated[
        str | None, option("--a", "TEXT", "Side A within one log: a benchmark, NAME=VALUE, or fork=N.")
    ] = None,
    b: Annotated[str | None, option("--b", "TEXT", "Side B within that log.")] = None,
    fail_on: FailOnOption,
    allow_unjudged: AllowUnjudgedOption = False,
    details: shared.DetailsOption = False,
    by: shared.ByOption = None,
    asm: shared.AsmOption = False,
    full: shared.FullOption = False,
    syntax: shared.SyntaxOption = None,
    source: shared.SourceOption,
    benchmark: shared.BenchmarkOption = None,
    param: shared.ParamOption,
    saved: shared.SavedOption,
    own: shared.OwnOption,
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
    options = options_of(
        source, asm, full, details=details, by=by, syntax=syntax, selected=bool(benchmark or param)
    )
    with progress(sources) as report:
        aligned = options.asm or chosen is Format.html
        request = request_of(benchmark, param, saved, report, aligned, label, baseline, own)
        result = api.diff_within(sources[0], a, b, request) if a and b else api.diff_sources(sources, request)
    emit_gated(result, gates, allow_unjudged, chosen, output, options)
