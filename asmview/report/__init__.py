"""What is published: the objects behind `--format json`, and the results of the Python API."""

from asmview.findings.analysis import Analysis
from asmview.findings.diff import Diff
from asmview.findings.series import Series
from asmview.profile.breakdown import By
from asmview.report import diff, show


def published(result: Analysis | Diff | Series, by: By | None = None) -> show.Analysis | diff.Diff:
    return show.publish(result) if isinstance(result, Analysis) else diff.publish(result, by)
