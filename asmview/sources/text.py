"""Bytes to named text, within the limits."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import webencodings

from asmview.errors import InputError
from asmview.parse.document import RESULT_FILE
from asmview.text import LONGEST_LINE, printable

MOST_BYTES = 100_000_000  # A report is held in memory, at several times its size.
JFR_MAGIC = b"FLR\0"
MOST_JVMS = 4  # that read .jfr files at once
STDIN = "<stdin>"
_CHUNK_BYTES = 1 << 16  # fewer than LONGEST_LINE, which _checked relies on
_LINE_END = re.compile("[\r\n]")


class Text(NamedTuple):
    name: str
    text: str


def read_file(path: str) -> Text:
    name = printable(path)
    try:
        with Path(path).open("rb") as file:
            check_size(name, os.fstat(file.fileno()).st_size)
            return decode(name, iter(partial(file.read, _CHUNK_BYTES), b""))
    except FileNotFoundError:
        raise InputError(f"{name}: no such file. Give a file, a URL, or - for standard input.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot read it ({getattr(error, 'strerror', error)}).") from None


def read_stdin() -> Text:
    if not sys.stdin:
        raise InputError("standard input is closed. Give a file or a URL.")
    # Unlike the buffer's read, this ends at a terminal's first Ctrl-D.
    return decode(STDIN, iter(partial(os.read, sys.stdin.fileno(), _CHUNK_BYTES), b""))


def decode(name: str, chunks: Iterable[bytes]) -> Text:
    """Decode as the chunks come, so that an input past a limit is refused before its end.

    A .jfr file gives the text of its call stacks.
    """
    counted, start = _counted(name, chunks), b""
    while len(start) < len(JFR_MAGIC) and (chunk := next(counted, None)):
        start += chunk
    if start.startswith(JFR_MAGIC):
        from asmview.sources.jfr import recording_text  # Text does not pay for importing subprocess.

        return Text(name, recording_text(name, b"".join([start, *counted])))
    pieces, _ = webencodings.iter_decode(chain([start], counted), "utf-8")
    return Text(name, "".join(_checked(name, pieces)))


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name}: larger than the limit of {MOST_BYTES // 10**6} MB. Cut out the benchmarks you need."
        )


def _counted(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        check_size(name, size)
        yield from (chunk[start : start + _CHUNK_BYTES] for start in range(0, len(chunk), _CHUNK_BYTES))


def _checked(name: str, pieces: Iterable[str]) -> Iterator[str]:
    unfinished, is_json = 0, False
    for index, piece in enumerate(pieces):
        if index == 0 and piece.count("\0", 0, 1024) > 1:
            raise InputError(
                f"{name}: binary data, or UTF-16 without a byte order mark. "
                "Pass the text that JMH or perf stat printed, unpacked and saved as UTF-8."
            )
        # A piece is shorter than the limit, so only a line that spans pieces can pass it.
        first_end = _LINE_END.search(piece)
        is_json = is_json or RESULT_FILE in piece  # which may be minified
        if unfinished + (first_end.start() if first_end else len(piece)) > LONGEST_LINE and not is_json:
            raise InputError(
                f"{name}: a line is longer than the limit of {LONGEST_LINE:,} characters. "
                "Are its line ends lost?"
            )
        last_end = max(piece.rfind("\n"), piece.rfind("\r"))
        unfinished = len(piece) - last_end - 1 + (0 if first_end else unfinished)
        yield piece
