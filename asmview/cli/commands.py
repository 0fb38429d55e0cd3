"""The list of commands, and the message and exit status for each way in which one can end."""

import traceback
from pathlib import Path
from typing import Annotated, cast

import typer
from typer.core import TyperGroup

from asmview import __version__
from asmview.cli import INTERRUPTED, auto, diff, doctor, export, record, show
from asmview.cli.output import say, write
from asmview.errors import AsmviewError

FAILED = 2  # the exit status after any error
_NO_COMMAND = "[SOURCE]"
_OWN_OPTIONS = ("-h", "--help", "--version", "--install-completion", "--show-completion")
_SOURCE = "A SOURCE is a file, a URL, a gist link, or - for standard input."

_typer = typer.Typer(rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})
_typer.command(epilog=_SOURCE)(show.show)
_typer.command(epilog=f"{_SOURCE} Give two or more, or one that holds several runs.")(diff.diff)
_typer.command(epilog=_SOURCE)(export.export)
_typer.command()(record.record)
_typer.command()(doctor.doctor)
_typer.command(_NO_COMMAND, hidden=True, epilog=f"{_SOURCE} Without any, asmview waits for a paste.")(
    auto.show_or_diff
)


def _print_version(wanted: bool) -> None:
    if wanted:
        write(f"asmview {__version__}\n", None)
        raise typer.Exit


@_typer.callback()
def _asmview(
    version: Annotated[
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

    The exit status is 0 when done, 1 when a --fail-on gate trips, and 2 on any error.
    """


app = cast(TyperGroup, typer.main.get_command(_typer))


def dispatch(args: list[str]) -> int:
    """The exit status of the command that these arguments name."""
    if not args or args[0] not in (*app.commands, *_OWN_OPTIONS):
        args = [_NO_COMMAND, *args]
    # The parser would take JMH's first argument for the pattern.
    end = args.index("--") if args[0] == "record" and "--" in args else len(args)
    try:
        # Left to itself, typer ends some failures with the gate's 1.
        return app(args[:end], prog_name="asmview", obj=args[end + 1 :], standalone_mode=False) or 0
    except typer.Abort:
        return INTERRUPTED
    except typer.TyperException as error:
        command = "asmview" if args[0] in (_NO_COMMAND, *_OWN_OPTIONS) else f"asmview {args[0]}"
        say(f"asmview: {' '.join(error.format_message().split())}")
        say(f"Try '{command} --help' for help.")
    except AsmviewError as error:
        say(f"asmview: {error}")
    except MemoryError:
        say("asmview: out of memory. Read fewer benchmarks at once, with --benchmark or --param.")
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        say(
            f"asmview: an unexpected {error!r} in {Path(place.filename).name}, line {place.lineno}. "
            "This is a fault of asmview. Please report it, with the command and its input."
        )
    return FAILED
