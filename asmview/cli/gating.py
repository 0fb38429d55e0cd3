"""--fail-on, for diff and record."""

from pathlib import Path
from typing import Annotated

import typer

from asmview.answers.diff import Diff
from asmview.answers.gate import Gate, Ruling, rulings, with_results
from asmview.answers.series import Series
from asmview.cli.options import Format, flag, repeated
from asmview.cli.output import emit, say
from asmview.render.views.common import ViewOptions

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
AllowUnjudgedOption = Annotated[
    bool, flag("--allow-unjudged", "Let what could not be checked pass the gate.")
]


def emit_gated(
    result: Diff | Series,
    gates: list[Gate],
    allow_unjudged: bool,
    chosen: Format,
    output: Path | None,
    options: ViewOptions,
) -> None:
    """Print the answer with the gate's results, and exit if it trips."""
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
