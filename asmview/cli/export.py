"""asmview export"""

from typing import Annotated, Literal

import typer

from asmview import api
from asmview.cli import options as shared
from asmview.cli.options import option, request_of
from asmview.cli.output import check_output, progress, write
from asmview.render import exports


def export(
    source: Annotated[str, typer.Argument(metavar="SOURCE")],
    *,
    to: Annotated[
        Literal["speedscope", "folded", "mca"],
        option(
            "--to",
            None,
            "speedscope and folded get the inline stacks; mca gets the hottest loop, for llvm-mca.",
        ),
    ],
    benchmark: shared.BenchmarkOption = None,
    param: shared.ParamOption,
    saved: shared.SavedOption,
    output: shared.OutputOption = None,
) -> None:
    """Hand a profile to another tool."""
    check_output(output, [source], saved)
    with progress([source]) as report:
        analysis = api.load([source], request_of(benchmark, param, saved, report))
    exporters = {"speedscope": exports.speedscope, "folded": exports.folded, "mca": exports.mca}
    write(exporters[to](analysis), output)
