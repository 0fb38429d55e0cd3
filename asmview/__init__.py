"""Reads JMH perfasm reports and perf counters, and says why one run is faster than another.

`load`, `diff` and `diff_many` are the public API. Everything else is private.
"""

import os
from typing import TYPE_CHECKING

from asmview.errors import AsmviewError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from asmview.report.diff import Diff
    from asmview.report.show import Analysis

__version__ = "0.2.0"
__all__ = ["AsmviewError", "diff", "diff_many", "load"]


def load(source: str | os.PathLike[str], *, own: "Sequence[str]" = ()) -> "Analysis":
    """Read a file, a URL or "-", and return the object behind `asmview show --format json`.

    `own` names the packages of your own code, as `--own` does. A later `diff` of the result keeps them.
    """
    from asmview import api  # Importing the package loads neither Lark nor pydantic.
    from asmview.report.show import publish

    return publish(api.load([os.fspath(source)], api.Request(own=tuple(own))))


def diff(
    a: "str | os.PathLike[str] | Analysis", b: "str | os.PathLike[str] | Analysis", *, asm: bool = False
) -> "Diff":
    """Compare two sources or results of `load`, and return the object behind `asmview diff --format json`.

    `asm` adds the alignment, as `--asm` does.
    """
    return diff_many([a, b], asm=asm)


def diff_many(
    runs: "Sequence[str | os.PathLike[str] | Analysis]",
    *,
    labels: "Sequence[str]" = (),
    baseline: int | str = 1,
    asm: bool = False,
) -> "Diff":
    """Compare any number of sources or results of `load`, or the runs of a single one, with a baseline.

    `baseline` is the number of a run, from 1, or its label.
    """
    from asmview import api
    from asmview.report.diff import publish

    loaded = [api.load([os.fspath(x)]) if isinstance(x, str | os.PathLike) else x._measured for x in runs]
    return publish(api.diff_runs(loaded, api.Request(asm=asm, labels=tuple(labels), baseline=baseline)))
