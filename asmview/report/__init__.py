"""What is published: the objects behind `--format json`, and the results of the Python API."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic_core import to_json

from asmview.answers.analysis import Analysis
from asmview.profile.breakdown import By

if TYPE_CHECKING:
    from asmview.answers.diff import Diff
    from asmview.answers.series import Series


def json_of(result: "Analysis | Diff | Series", by: By | None = None) -> Iterator[bytes]:
    """In pieces. Only the models of that command are loaded."""
    if isinstance(result, Analysis):
        from asmview.report import show

        yield from show.json_of(result)
    else:
        from asmview.report import diff

        yield to_json(diff.publish(result, by))
    yield b"\n"
