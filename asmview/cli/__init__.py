"""The command line. A command imports the rest of asmview only when it runs, so that start-up stays short."""

import gc
import os
import sys
from contextlib import suppress

import click

from asmview import __version__
from asmview.cli import auto, diff, doctor, export, record, show
from asmview.cli.output import say
from asmview.errors import AsmviewError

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

    The exit status is 0 when done, 1 when a --fail-on gate trips, and 2 when nothing could be read.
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
        app(args[:end], prog_name="asmview", obj=args[end + 1 :])
    except AsmviewError as error:
        say(f"asmview: {error}")
        sys.exit(2)
    except MemoryError:
        say("asmview: out of memory. Read fewer benchmarks at once, with --benchmark or --param.")
        sys.exit(2)
