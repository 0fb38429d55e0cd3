"""What a saved log that is cut short lacks of the sampled code."""

from msgspec.structs import replace

from asmview.model.code import Row
from asmview.model.log import Report
from asmview.parse.jitlog.index import CodeBlob, Log
from asmview.units import listed, percent

_EXCESS_POINTS = 3.0  # by which a share may exceed JMH's, as when the file of samples is cut too
# Even a whole log can lack a task, or have a header that another thread has garbled.
_NOTABLE_LOSS_PERCENT = 1.0


def unlogged_rows(report: Report, log: Log) -> list[Row]:
    """The report's rows of the compilations and stubs that the log does not have."""
    in_methods = {(row.symbol, row.compile_id) for row in report.methods}
    rows = [*report.methods, *(x for x in report.regions if (x.symbol, x.compile_id) not in in_methods)]
    listed_already = {(row.symbol, row.compile_id) for row in rows}
    titles = (listing.title for listing in report.listings)
    rows += [x for x in titles if x and (x.symbol, x.compile_id) not in listed_already]
    logged = {code.compile_id for code in log.compilations}
    lost = [row for row in rows if row.compile_id and row.compile_id not in logged]
    if log.is_cut:  # In a whole log, a stub may just have another name than in the report.
        stubs = {stub.name for stub in log.stubs}
        lost += [row for row in rows if row.source == "runtime stub" and row.symbol not in stubs]
    return lost


def is_outlived(row: Row, report: Report) -> bool:
    """Whether its samples are those of a later compilation at its address, which a cut log lacks."""
    if not row.compile_id or not report.methods:
        return False
    printed = {each.compile_id: each.share or 0 for each in report.methods}
    return (row.share or 0) > printed.get(row.compile_id, min(printed.values())) + _EXCESS_POINTS


def within(rows: list[Row], room: float) -> list[Row]:
    """The rows, scaled down if they come to more than the samples that nothing else has claimed."""
    total = sum(row.share or 0 for row in rows)
    scale = max(room, 0) / total if total > max(room, 0) else 1
    return [replace(row, share=(row.share or 0) * scale) for row in rows]


def trouble_with(log: Log, sampled: dict[CodeBlob, Row], unlogged: list[Row]) -> str | None:
    """A sentence on what is lost, or None if nothing is."""
    listings = [row for code, row in sampled.items() if log.is_cut and not log.has_listing(code)]
    tasks = [row for code, row in sampled.items() if _logs_decisions(row) and not log.has_task(code)]
    losses = {
        "some or all of the code": [*unlogged, *listings],
        "the inlining decisions": [*filter(_logs_decisions, unlogged), *tasks],
    }
    shares = {what: sum(row.share or 0 for row in rows) for what, rows in losses.items()}
    least = 0 if log.is_cut else _NOTABLE_LOSS_PERCENT
    lacks = [
        f"{what} of {_names(rows)} ({percent(shares[what])} of the samples)"
        for what, rows in losses.items()
        if shares[what] > least
    ]
    if not lacks:
        return None
    return (
        f"{log.source} is {'cut short' if log.is_cut else 'damaged'}: it lacks {', and '.join(lacks)}. "
        "Copy the whole file, or run the benchmark again."
    )


def _logs_decisions(row: Row) -> bool:
    return row.tier is not None and row.tier.compiler in ("c1", "c2")


def _names(rows: list[Row]) -> str:
    hottest = sorted(rows, key=lambda row: -(row.share or 0))
    return listed(list(dict.fromkeys(row.symbol.rpartition(".")[2] for row in hottest)), 3)
