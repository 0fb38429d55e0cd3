"""The command line. A command imports the rest of asmview only when it runs, so that start-up stays short."""

import atexit
import gc
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from asmview import __version__
from asmview.cli import auto, diff, doctor, export, record, show
from asmview.cli.output import say
from asmview.errors import AsmviewError

app = typer.Typer(
    no_args_is_help=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "show": show.show,
    "diff": diff.diff,
    "export": export.export,
    "record": record.record,
    "doctor": doctor.doctor,
}
_OWN_OPTIONS = ("-h", "--help", "--version", "--install-completion", "--show-completion")
_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000
_WITHOUT_COMMAND = "[SOURCE]"

for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)
app.command(_WITHOUT_COMMAND, hidden=True)(auto.show_or_diff)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"asmview {__version__}")
        raise typer.Exit


@app.callback()
def _asmview(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Reads JMH's perfasm reports and perf's counters, and says why one run is faster than another.

    A SOURCE is a file, a URL, a gist link, or - for standard input. Without a command, one run is shown
    and several are compared. Without any argument, asmview waits for a paste.

    \b
      asmview show report.txt --asm
      asmview diff hotspot.txt graal.txt
      asmview https://gist.github.com/USER/ID1 https://gist.github.com/USER/ID2
      asmview record target/benchmarks.jar Blend --jvm "$HOTSPOT_HOME" --jvm "$GRAAL_HOME"

    The exit status is 0 when done, 1 when a --fail-on gate trips, and 2 when nothing could be read.
    """


def main() -> None:
    # Nearly all that a command allocates lives to its end, so collecting mostly costs time, also at exit.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, 100)
    atexit.register(gc.freeze)
    args = sys.argv[1:]
    if not args or args[0] not in (*_COMMANDS, *_OWN_OPTIONS):
        args = [_WITHOUT_COMMAND, *args]
    # The parser would take JMH's first argument for the pattern.
    end = args.index("--") if args[0] == "record" and "--" in args else len(args)
    try:
        app(args[:end], prog_name="asmview", obj=args[end + 1 :])
    except AsmviewError as error:
        say(f"asmview: {error}")
        sys.exit(2)
    except MemoryError:
        say("asmview: out of memory. Read fewer benchmarks at once, with --benchmark or --param.")
        sys.exit(2)
