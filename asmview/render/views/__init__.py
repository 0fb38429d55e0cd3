"""Results to documents: what every output format shows, and in which order."""

from asmview.answers.analysis import Analysis
from asmview.answers.diff import Diff
from asmview.answers.series import Series
from asmview.render.document import Document
from asmview.render.screen import in_full, on_screens
from asmview.render.views.common import ViewOptions
from asmview.render.views.diff import diff_document
from asmview.render.views.frame_links import with_frame_links
from asmview.render.views.series import series_document
from asmview.render.views.show import show_document


def document_of(result: Analysis | Diff | Series, options: ViewOptions) -> Document:
    if isinstance(result, Analysis):
        document = show_document(result, options)
    elif isinstance(result, Series):
        document = series_document(result, options)
    else:
        document = diff_document(result, options)
    if options.page:
        return with_frame_links(in_full(document))
    return on_screens(document) if options.is_brief else in_full(document)
