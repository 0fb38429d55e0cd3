"""The file in which `record` notes how a side's bytecode differs from the other side's."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from asmview.model.edits import Edits
from asmview.sources.files import opened, own_name
from asmview.sources.text import MOST_BYTES


def edits_name(recording: str) -> str:
    return f"changed-{own_name(recording)}.json"


def read_edits(recording: str, folders: Sequence[Path]) -> Edits | None:
    """It only confirms findings, so one that is missing or damaged is passed over."""
    try:
        path = next(filter(Path.is_file, (each / edits_name(recording) for each in folders)), None)
        with opened(path, MOST_BYTES, []) as file:
            return msgspec.json.decode(file.read(), type=Edits) if file else None
    except (OSError, ValueError, RecursionError, msgspec.DecodeError):
        return None
