"""The files that a recording leaves."""

import gzip
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from asmview.errors import RecordError
from asmview.sources.folders import saved_folder

_GZIP_LEVEL = 6  # Python's 9 takes much longer, and saves little.
_LONGEST_TITLE = 40  # characters; a much longer line would not be read as a title


def new_log(folder: Path, stem: str) -> Path:
    """Create an empty log, under a name that no other has."""
    for number in count(1):
        path = folder / (f"{stem}.txt" if number == 1 else f"{stem}.{number}.txt")
        if saved_folder(path).exists():
            continue
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            raise RecordError(f"cannot create {path}: {error.strerror}.") from None
        break
    return path


def add_title(log: Path) -> None:
    """Runs of JMH under the same title are read as one, and so are not compared with each other."""
    try:
        with log.open("a", encoding="utf-8") as file:
            file.write(f"\n## {log.stem[-_LONGEST_TITLE:]}\n\n")
    except OSError as error:
        raise RecordError(f"cannot write {log}: {error.strerror}.") from None


@contextmanager
def saving(log: Path) -> Iterator[Path]:
    """The folder for the files that JMH saves. Afterwards they are compressed, to about a tenth."""
    folder = saved_folder(log)
    try:
        folder.mkdir()
    except OSError as error:
        raise RecordError(f"cannot create {folder}: {error.strerror}.") from None
    try:
        yield folder
    finally:
        with suppress(OSError):  # What is not compressed is read as it is.
            for path in sorted(folder.iterdir()):
                with path.open("rb") as plain, gzip.open(f"{path}.gz", "wb", _GZIP_LEVEL) as packed:
                    shutil.copyfileobj(plain, packed)
                path.unlink()
            folder.rmdir()  # only if it is empty
