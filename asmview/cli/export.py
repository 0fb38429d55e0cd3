"""asmview export"""

from pathlib import Path

import click

from asmview.cli.options import SOURCE, output_file, request_of, selection
from asmview.cli.output import check_output, progress, write


@click.command(epilog=SOURCE)
@click.argument("source")
@click.option(
    "--to",
    required=True,
    type=click.Choice(["speedscope", "folded", "mca"]),
    help="speedscope and folded get the inline stacks; mca gets the hottest loop, for llvm-mca.",
)
@selection
@output_file
def export(
    source: str,
    to: str,
    benchmark: str | None,
    param: tuple[str, ...],
    saved: tuple[Path, ...],
    output: Path | None,
) -> None:
    """Hand a profile to another tool."""
    from asmview import api
    from asmview.render import exports

    check_output(output, [source], saved)
    with progress([source]) as report:
        analysis = api.load([source], request_of(benchmark, param, saved, report))
    exporters = {"speedscope": exports.speedscope, "folded": exports.folded, "mca": exports.mca}
    write(exporters[to](analysis), output)
