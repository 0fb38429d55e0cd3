"""The files that a recording leaves."""

import uuid
from itertools import count
from pathlib import Path

from asmview.errors import RecordError
from asmview.sources.folders import saved_folder

_ID_DIGITS = 12  # enough that logs which are joined into one file stay apart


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


def append(log: Path, data: bytes) -> None:
    try:
        with log.open("ab") as file:
            file.write(data)
    except OSError as error:
        raise RecordError(f"cannot write {log}: {error.strerror}.") from None


def new_names(sides: int) -> list[str]:
    """Those of the sides of one recording."""
    shared = uuid.uuid4().hex[:_ID_DIGITS]
    return [f"{shared}-{side}" for side in range(1, sides + 1)]


def heading_of(name: str) -> bytes:
    """The JMH processes that stand below equal headings in one log are read as one run."""
    return f"\n# Recording: {name}\n".encode()
