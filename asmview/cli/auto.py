"""asmview SOURCE..., with no command"""

from typing import Annotated

import typer

from asmview import api
from asmview.cli import options as shared
from asmview.cli.options import Format, format_of, options_of, request_of
from asmview.cli.output import check_output, emit, progress


def show_or_diff(
    sources: Annotated[list[str] | None, typer.Argument(metavar="SOURCE...")] = None,
    *,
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
    """Show one run, or compare several."""
    sources, chosen = sources or ["-"], format_of(output_format, output)
    check_output(output, sources, saved)
    options = options_of(
        source, asm, full, details=details, by=by, syntax=syntax, selected=bool(benchmark or param)
    )
    with progress(sources) as report:
        aligned = options.asm or chosen is Format.html
        result = api.show_or_diff(
            sources, request_of(benchmark, param, saved, report, aligned, label, baseline, own)
        )
    emit(result, chosen, output, options)
