"""What is published: the objects behind `--format json`, and the results of the Python API."""

from typing import TYPE_CHECKING

from asmview.findings.analysis import Analysis
from asmview.profile.breakdown import By
from asmview.report.common import Answer

if TYPE_CHECKING:
    from asmview.findings.diff import Diff
    from asmview.findings.series import Series


def published(result: "Analysis | Diff | Series", by: By | None = None) -> Answer:
    if isinstance(result, Analysis):
        from asmview.report import show

        return show.publish(result)
    from asmview.report import diff

    return diff.publish(result, by)
