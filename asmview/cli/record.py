"""asmview record"""

import os
import shlex
import signal
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from asmview.cli.auto import show_or_diff
from asmview.cli.output import say
from asmview.errors import RecordError

if TYPE_CHECKING:
    from asmview.record.plan import Run

_INTERRUPTED = 130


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
            help="A JDK to run on; give two to compare them. By default, the java on PATH.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the logs are saved.")] = Path(
        "asmview-logs"
    ),
) -> None:
    """Run a JMH jar, then show one run or compare two.

    It picks the profiler, and saves each log. Arguments after -- go to JMH.
    """
    from asmview.record.plan import plan

    planned = plan(jar, pattern, jvm or [], out, context.obj)
    for note in planned.notes:
        say(f"note: {note}")
    # JMH is in a session of its own, so these signals reach it only through asmview.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.default_int_handler)
    show_or_diff([str(_record(run, out)) for run in planned.runs])


def _record(run: "Run", out: Path) -> Path:
    from asmview import api
    from asmview.cli.progress_bar import progress_bar
    from asmview.record.jmh import new_log, run_jmh, saving

    log = new_log(out, run.stem)
    try:
        with saving(log) as folder:
            command = run.command(folder)
            say(f"$ {subprocess.list2cmdline(command) if os.name == 'nt' else shlex.join(command)}")
            with progress_bar(run.jvm.name) as on_fork:
                ending = run_jmh(command, log, on_fork)
    except KeyboardInterrupt:
        say(f"Stopped. The partial log is {log}")
        raise typer.Exit(_INTERRUPTED) from None
    for line in ending.error:
        say(f"  {line}")
    if not ending.has_result:
        raise RecordError(f"JMH gave no result on {run.jvm.name}; its error is above. The log is {log}")
    say(f"Saved {log}")
    for departure in api.departures_of(run.jvm, log):
        say(f"warning: {departure}")
    return log
