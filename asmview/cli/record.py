"""asmview record"""

import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from asmview.cli.options import Baseline, Format, Labels, Output, OutputFormat, format_of, request_of
from asmview.cli.output import check_output, emit, progress, say
from asmview.errors import UsageError

INTERRUPTED = 130


def record(
    context: typer.Context,
    jar: Annotated[Path, typer.Argument(metavar="JAR", help="The JMH jar, usually target/benchmarks.jar.")],
    pattern: Annotated[
        str | None, typer.Argument(metavar="PATTERN", help="JMH's pattern for the benchmarks to run.")
    ] = None,
    jvm: Annotated[
        list[str] | None,
        typer.Option(
            metavar='"HOME [FLAGS]"',
            help="A JDK to run on; give two or more to compare them. By default, the java on PATH.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the logs are saved.")] = Path(
        "asmview-logs"
    ),
    prove: Annotated[
        bool, typer.Option("--prove", help="Test the findings: run again with flags that undo their causes.")
    ] = False,
    label: Labels = None,
    baseline: Baseline = None,
    output_format: OutputFormat = None,
    output: Output = None,
) -> None:
    """Run a JMH jar, then show one run or compare several.

    It picks the profiler, and saves each log. Arguments after -- go to JMH.
    """
    from asmview import api
    from asmview.cli.recorder import Recorder
    from asmview.record.plan import plan
    from asmview.render.views.common import Options

    check_output(output, [str(jar)])
    if output and not os.access(output if output.exists() else output.parent, os.W_OK):
        raise UsageError(f"-o {output}: cannot write there. Check that its folder exists.")
    if len(label or ()) > len(jvm or ()) or (
        baseline and baseline not in [*(label or ()), *map(str, range(1, len(jvm or ()) + 1))]
    ):
        raise UsageError(
            "give one --label for each --jvm, and as --baseline one of those labels or a number."
        )
    planned, chosen = plan(jar, pattern, jvm or [], out, context.obj), format_of(output_format, output)
    for note in planned.notes:
        say(f"note: {note}")
    # JMH is in a session of its own, so these signals reach it only through asmview.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.default_int_handler)
    recorder = Recorder(out)
    try:
        logs = [str(recorder.record(run)) for run in planned.runs]
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    with progress(logs) as report:
        result = api.show_or_diff(
            logs, request_of(None, None, None, report, chosen is Format.html, label, baseline)
        )
    emit(recorder.prove(result) if prove else result, chosen, output, Options())
    raise typer.Exit(INTERRUPTED if recorder.is_interrupted else 0)
