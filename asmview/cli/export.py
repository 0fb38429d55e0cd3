"""asmview export"""

from enum import StrEnum
from typing import Annotated

import typer

from asmview.cli.options import Benchmark, Output, Params, Saved, request_of
from asmview.cli.output import check_output, progress, write


class Target(StrEnum):
    speedscope = "speedscope"
    folded = "folded"
    mca = "mca"


def export(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A file, a URL, a gist link, or - for standard input.")
    ],
    to: Annotated[
        Target,
        typer.Option(
            help="speedscope and folded get the inline stacks; mca gets the hottest loop, for llvm-mca."
        ),
    ],
    benchmark: Benchmark = None,
    param: Params = None,
    saved: Saved = None,
    output: Output = None,
) -> None:
    """Hand a profile to another tool."""
    from asmview import api
    from asmview.render import exports

    check_output(output, [source])
    with progress([source]) as report:
        analysis = api.load([source], request_of(benchmark, param, saved, report))
    exporters = {
        Target.speedscope: exports.speedscope,
        Target.folded: exports.folded,
        Target.mca: exports.mca,
    }
    write(exporters[to](analysis), output)
