"""Where a report shows each routine's own code."""

from collections.abc import Iterator

from asmview.code.names import Symbol, symbol_of
from asmview.model.code import Row
from asmview.model.log import Report
from asmview.profile.heat import HotBody
from asmview.profile.results import Home, Sample


def homes_in(
    report: Report,
    rows: list[Row],
    bodies: list[HotBody],
    samples: list[Sample],
    served: dict[Symbol, Symbol],
) -> Iterator[tuple[Symbol, Home]]:
    """The rows of the tables, then the headers of the listings, then the code that is in neither."""
    renamed = {body.title for body in bodies if body.title != body.owner}
    sampled = {sample.owner.name for sample in samples if sample.share}
    for row in sorted((row for row in rows if row.line), key=lambda row: -(row.share or 0)):
        symbol = served.get(own := symbol_of(row), own)
        # A wrong title gives its method a row, but no samples.
        if symbol not in renamed or symbol.name in sampled:
            in_library = symbol.kind != "java" and row.source not in ("", "runtime stub")
            yield symbol, Home(row.line, row.symbol, row.source if in_library else "", share=row.share)
    for body in bodies:
        yield body.owner, Home(body.line, body.stub or body.owner.name, op=body.ops[0])
    for row in report.saved.generated or ():
        if row.share:
            yield symbol_of(row), Home(report.line, row.symbol)
