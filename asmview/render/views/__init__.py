"""Results to documents: what every output format shows, and in which order."""

from asmview.answers.analysis import Analysis
from asmview.answers.diff import Diff
from asmview.answers.series import Series
from asmview.render.document import Document
from asmview.render.views.common import ViewOptions
from asmview.render.views.diff import diff_document
from asmview.render.views.series import series_document
from asmview.render.views.show import show_document


def document_of(result: Analysis | Diff | Series, options: ViewOptions) -> Document:
    if isinstance(result, Analysis):
        return show_document(result, options)
    if isinstance(result, Series):
        return series_document(result, options)
    return diff_document(result, options)
