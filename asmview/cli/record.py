"""asmview record"""

import os
import signal
from pathlib import Path
from typing import Annotated

import typer

from asmview import api
from asmview.cli import INTERRUPTED
from asmview.cli import options as shared
from asmview.cli.options import Format, flag, format_of, repeated, request_of
from asmview.cli.output import check_output, emit, progress, say
from asmview.cli.progress_bar import progress_bar
from asmview.errors import RecordError, UsageError
from asmview.experiments.plan import plan
from asmview.experiments.recorder import Recorder
from asmview.render.views.common import ViewOptions


def record(
    context: typer.Context,
    jar: Annotated[Path, typer.Argument(metavar="JAR")],
    pattern: Annotated[str | None, typer.Argument(metavar="PATTERN")] = None,
    *,
    jvm: Annotated[
        list[str],
        repeated(
            "--jvm",
            '"HOME [FLAGS]"',
            "A JDK to run on; give two or more to compare them. By default, the java on PATH.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the logs are saved.")] = Path(
        "asmview-logs"
    ),
    prove: Annotated[
        bool, flag("--prove", "Test the findings: run again with flags that undo their causes.")
    ] = False,
    label: shared.LabelOption,
    baseline: shared.BaselineOption = None,
    output_format: shared.FormatOption = None,
    output: shared.OutputOption = None,
) -> None:
    """Run a JMH jar, then show one run or compare several.

    JAR is usually target/benchmarks.jar, and PATTERN is JMH's pattern for the benchmarks to run. asmview
    picks the profiler, and saves each log. Arguments after -- go to JMH.
    """
    for_jmh: list[str] = context.obj
    check_output(output, [str(jar)])
    if output and not os.access(output if output.exists() else output.parent, os.W_OK):
        raise UsageError(f"-o {output}: cannot write there. Check that its folder exists.")
    if len(label) > len(jvm) or (baseline and baseline not in [*label, *map(str, range(1, len(jvm) + 1))]):
        raise UsageError(
            "give one --label for each --jvm, and as --baseline one of those labels or a number."
        )
    planned, chosen = plan(jar, pattern, jvm, out, for_jmh), format_of(output_format, output)
    for note in planned.notes:
        say(f"note: {note}")
    # JMH is in a process group of its own, so these signals reach it only through asmview.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.default_int_handler)
    recorder = Recorder(out, say, progress_bar, api.load)
    try:
        logs = [str(recorder.record(job)) for job in planned.jobs]
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    with progress(logs) as report:
        result = api.show_or_diff(
            logs, request_of(None, (), (), report, chosen is Format.html, label, baseline)
        )
    emit(recorder.prove(result) if prove else result, chosen, output, ViewOptions())
    if recorder.is_interrupted:
        raise SystemExit(INTERRUPTED)
    if recorder.failures:
        raise RecordError("; ".join(recorder.failures))
