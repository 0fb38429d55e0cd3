"""asmview show"""

from typing import Annotated

from asmview import api
from asmview.cli import options as shared
from asmview.cli.options import format_of, option, options_of, request_of
from asmview.cli.output import check_output, emit, progress


def show(
    sources: shared.SourcesArgument,
    *,
    routine: Annotated[
        str | None,
        option("--routine", "NAME", "Show one routine: who calls or inlines it, and its instructions."),
    ] = None,
    fork: Annotated[int | None, option("--fork", "N", "Only this fork.", min=1)] = None,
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
    output_format: shared.FormatOption = None,
    output: shared.OutputOption = None,
) -> None:
    """Say where the time of a run goes."""
    check_output(output, sources, saved)
    options = options_of(
        source,
        asm,
        full,
        details=details,
        by=by,
        syntax=syntax,
        routine=routine,
        selected=bool(benchmark or param or fork),
    )
    with progress(sources) as report:
        analysis = api.load(sources, request_of(benchmark, param, saved, report, own=own))
    emit(api.narrowed(analysis, fork, routine), format_of(output_format, output), output, options)
