"""Results go to standard output or a file. Progress and errors go to standard error."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TextIO

from msgspec.structs import replace

from asmview.answers.analysis import Analysis
from asmview.answers.diff import Diff
from asmview.answers.series import Series
from asmview.cli.options import Format
from asmview.errors import UsageError
from asmview.render.document import Document
from asmview.render.markdown import markdown
from asmview.render.terminal import lines_of
from asmview.render.views import document_of
from asmview.render.views.common import ViewOptions
from asmview.sources.reader import FETCHED, NOTE, is_input
from asmview.text import printable

_PIPE_WIDTH = 100  # columns, for a file or a pipe, which has no width of its own
_NARROWEST_WIDTH = 40  # columns; in fewer, a name and its figure do not fit one line
_FORCING_COLOUR = {"FORCE_COLOR", "TTY_COMPATIBLE"}  # rich reads these


def say(message: str) -> None:
    """With nobody to hear it, the exit status still has to be the command's own."""
    try:
        if sys.stderr:
            print(printable(message), file=sys.stderr, flush=True)
    except OSError:
        _silence(sys.stderr)


def _silence(stream: TextIO) -> None:
    """This keeps Python's last flush quiet too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def progress(sources: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal. Elsewhere, only a line for each link that was fetched."""
    if "-" in sources and sys.stdin and sys.stdin.isatty():
        say(
            "Paste a report, or a message with gist links. "
            f"Then press Enter and Ctrl-{'Z' if os.name == 'nt' else 'D'}."
        )
    if not sys.stderr or not sys.stderr.isatty():
        yield lambda step: say(step) if step.startswith((FETCHED, NOTE)) else None
        return
    from rich.console import Console
    from rich.status import Status
    from rich.text import Text

    status = Status("", console=Console(stderr=True))

    def report(step: str) -> None:
        if step.startswith(NOTE):
            status.stop()
            say(step)
        status.update(Text(step))
        status.start()

    try:
        yield report
    finally:
        status.stop()


def emit(result: Analysis | Diff | Series, chosen: Format, output: Path | None, options: ViewOptions) -> None:
    if 1 < len(options.sources) != (runs := len(result.runs)):
        raise UsageError(f"give one --source for all runs, or one for each of the {runs}.")
    if chosen is Format.json:
        from asmview.report import json_of  # pydantic is slow to define its models.

        write(json_of(result, options.by), output)
        return
    document = document_of(
        result, replace(options, page=chosen is Format.html, excerpts=chosen is Format.markdown)
    )
    if chosen is Format.html:
        from asmview.render.html import html  # jinja2 is slow to import.

        write(html(document), output)
    elif chosen is Format.markdown:
        write(markdown(document), output)
    else:
        print_document(document, output)


def print_document(document: Document, output: Path | None = None) -> None:
    width = max(
        _NARROWEST_WIDTH, _PIPE_WIDTH if output else shutil.get_terminal_size((_PIPE_WIDTH, 24)).columns
    )
    lines = lines_of(document, width)
    if not output and ((sys.stdout and sys.stdout.isatty()) or _FORCING_COLOUR & os.environ.keys()):
        from asmview.render.colours import coloured  # rich's console is slow to import.

        write(coloured(lines, width), output)
    else:
        write("".join(text for line in lines for text, _ in (*line, ("\n", ""))), output)


def write(text: str | Iterable[bytes], output: Path | None) -> None:
    """As UTF-8, whatever the locale."""
    if not output and not sys.stdout:
        raise UsageError("standard output is closed. Name a file with -o.")
    pieces = [text.encode(errors="replace")] if isinstance(text, str) else text
    try:
        with _replacing(output) if output else nullcontext(sys.stdout.buffer) as stream:
            stream.writelines(pieces)
            stream.flush()
    except OSError as error:
        if not output:
            _silence(sys.stdout)
        if not isinstance(error, BrokenPipeError):  # Then the reader, such as head, has all that it wants.
            raise UsageError(f"cannot write {output or 'the output'}: {error.strerror}.") from None


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole. A device or a pipe is written as it is."""
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    with TemporaryDirectory(prefix=".asmview-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as stream:
            yield stream
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def check_output(output: Path | None, sources: Sequence[str], saved: Sequence[Path] = ()) -> None:
    if output and output.is_file() and is_input(output, sources, saved):
        raise UsageError(f"-o {output}: that is one of the reports. Name another file.")
