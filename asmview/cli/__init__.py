"""The command line: the start of the process, and its exit status."""

import atexit
import gc
import os
import sys
from contextlib import suppress

from asmview import __version__

INTERRUPTED = 130  # the exit status after Ctrl-C


def run() -> None:
    """The whole process."""
    atexit.register(gc.freeze)  # Python's last collection would take a tenth of a short run.
    main()


def main() -> None:
    gc.disable()  # Nearly all that a command allocates lives to its end.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Looking for them reads every installed package.
    if sys.argv[1:] == ["--version"]:
        with suppress(OSError):  # The option itself, below, says what is wrong with the output.
            print(f"asmview {__version__}", flush=True)
            sys.exit(0)
    try:
        # This loads typer, Lark and the rest of asmview, for which --version does not wait.
        from asmview.cli.commands import dispatch

        sys.exit(dispatch(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
