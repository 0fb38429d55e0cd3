"""Opens the files that a report names."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from asmview.text import printable

_HELD_BYTES = 64_000_000  # Most logs are smaller, and are unpacked without touching the disk.
_CHUNK_BYTES = 1 << 18


def own_name(path: str) -> str:
    return re.split(r"[/\\:]", path)[-1]


@contextmanager
def opened(path: Path | None, limit: int, troubles: list[str]) -> Iterator[IO[bytes] | None]:
    """Its content from the start, unpacked. None if there is none, or more than `limit` bytes."""
    if not path:
        yield None
        return
    name, cause = printable(str(path)), None
    file: IO[bytes] | None = None
    with ExitStack() as stack:
        try:
            if path.suffix == ".gz":
                from tempfile import SpooledTemporaryFile  # It is slow to import.

                file = stack.enter_context(SpooledTemporaryFile(_HELD_BYTES))
                _unpack(path, file, limit)
            else:
                file = stack.enter_context(path.open("rb"))
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or "it is cut or damaged"
        size = file.seek(0, os.SEEK_END) if file else 0
        if size > limit:
            troubles.append(f"{name} is not used: it is past the limit of {limit // 10**6:,} MB.")
        elif cause:
            troubles.append(f"{name} {'is read only in part' if size else 'cannot be read'}: {cause}.")
        elif not size:
            troubles.append(f"{name} is empty. Copy the whole file, or run the benchmark again.")
        if file:
            file.seek(0)
        yield file if 0 < size <= limit else None


def _unpack(path: Path, target: IO[bytes], limit: int) -> None:
    """Stop once past the limit. What comes before any damage is kept."""
    with gzip.open(path) as packed:
        while target.tell() <= limit and (chunk := packed.read1(_CHUNK_BYTES)):
            target.write(chunk)
            target.flush()  # A full disk has to show here, and not when the file is read.
