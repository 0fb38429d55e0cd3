"""What is published: the objects behind `--format json`, and the results of the Python API."""

from collections.abc import Iterator

from pydantic_core import to_json

from asmview.answers.analysis import Analysis
from asmview.answers.diff import Diff
from asmview.answers.series import Series
from asmview.profile.breakdown import By
from asmview.report import diff, show


def json_of(result: Analysis | Diff | Series, by: By | None = None) -> Iterator[bytes]:
    """The JSON in pieces, so that a long log's is never held whole."""
    if isinstance(result, Analysis):
        yield from show.json_of(result)
    else:
        yield to_json(diff.publish(result, by))
    yield b"\n"
