"""Reads JMH perfasm reports and perf counters, and says why one run is faster than another.

`load` and `diff` are the public API. Everything else is private.
"""

import os
from typing import TYPE_CHECKING

from asmview.errors import AsmviewError

if TYPE_CHECKING:
    from asmview.report.diff import Diff
    from asmview.report.show import Analysis

__version__ = "0.1.0"
__all__ = ["AsmviewError", "diff", "load"]


def load(source: str | os.PathLike[str]) -> "Analysis":
    """Read a file, a URL or "-", and return the object behind `asmview show --format json`."""
    from asmview import api  # Imported late, so that `asmview --version` starts at once.
    from asmview.report.show import publish

    return publish(api.load([os.fspath(source)]))


def diff(
    a: "str | os.PathLike[str] | Analysis", b: "str | os.PathLike[str] | Analysis", *, asm: bool = False
) -> "Diff":
    """Compare two sources or results of `load`, and return the object behind `asmview diff --format json`.

    `asm` adds the alignment, as `--asm` does.
    """
    from asmview import api
    from asmview.report.diff import publish

    first, second = (
        api.load([os.fspath(side)]) if isinstance(side, str | os.PathLike) else side._measured
        for side in (a, b)
    )
    return publish(api.diff(first, second, api.Request(asm=asm)))
