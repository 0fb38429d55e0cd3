"""Results to documents: what every output format shows, and in which order."""

from typing import TYPE_CHECKING

from asmview.answers.analysis import Analysis
from asmview.render.document import Document
from asmview.render.views.common import Options

if TYPE_CHECKING:
    from asmview.answers.diff import Diff
    from asmview.answers.series import Series


def document_of(result: "Analysis | Diff | Series", options: Options) -> Document:
    if isinstance(result, Analysis):
        from asmview.render.views.show import show_document

        return show_document(result, options)
    from asmview.answers.series import Series

    if isinstance(result, Series):
        from asmview.render.views.series import series_document

        return series_document(result, options)
    from asmview.render.views.diff import diff_document

    return diff_document(result, options)
