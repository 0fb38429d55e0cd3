"""The command line. A command imports the rest of asmview only when it runs, so that start-up stays short."""

import gc
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import click

from asmview import __version__
from asmview.cli import auto, diff, doctor, export, record, show
from asmview.cli.output import say
from asmview.errors import AsmviewError

FAILED, INTERRUPTED = 2, 130  # exit statuses

_COMMANDS = [show.show, diff.diff, export.export, record.record, doctor.doctor, auto.show_or_diff]
_OWN_OPTIONS = ("-h", "--help", "--version")
_COMPLETION_OPTIONS = ("--install-completion", "--show-completion")


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="asmview %(version)s", help="Print the version.")
@click.option(
    "--install-completion", is_flag=True, expose_value=False, help="Install completion for this shell."
)
@click.option("--show-completion", is_flag=True, expose_value=False, help="Print the script for that.")
def app() -> None:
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


def run() -> None:
    """The whole process. Python would spend a tenth of a short run on freeing objects one by one."""
    try:
        main()
    except SystemExit as end:
        if not isinstance(end.code, int):
            raise
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError):  # A failure to write has been reported.
                stream.flush()
        os._exit(end.code)


def main() -> None:
    gc.disable()  # Nearly all that a command allocates lives to its end.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Looking for them reads every installed package.
    args = sys.argv[1:]
    if "_ASMVIEW_COMPLETE" in os.environ or (args and args[0] in _COMPLETION_OPTIONS):
        from asmview.cli.completion import completer_of

        completer_of(app)(args, prog_name="asmview")
    if not args or args[0] not in (*app.commands, *_OWN_OPTIONS):
        args = [str(auto.show_or_diff.name), *args]
    # The parser would take JMH's first argument for the pattern.
    end = args.index("--") if args[0] == "record" and "--" in args else len(args)
    try:
        # Left to itself, click ends an interrupted command with the gate's 1.
        sys.exit(app(args[:end], prog_name="asmview", obj=args[end + 1 :], standalone_mode=False) or 0)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except click.ClickException as error:
        error.show()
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
    sys.exit(FAILED)
