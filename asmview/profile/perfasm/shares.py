"""Divides a report's samples among stacks. The tables give each owner's share, and the listings split it."""

from collections import Counter

from msgspec.structs import replace

from asmview.code.names import UNKNOWN, Symbol, is_kernel, symbol_of
from asmview.code.threads import background_kind
from asmview.model.code import Row
from asmview.model.log import Report
from asmview.profile.costs import MATTERS
from asmview.profile.heat import HotBody, is_doubtful, share_of, slow_before
from asmview.profile.results import Sample
from asmview.units import totals

# Cells are rounded to this, so a smaller remainder is none.
_ROUNDING = 0.005


def rows_of(report: Report) -> list[Row]:
    """One row for each owner, or for each of its regions where the table of methods lacks it."""
    in_methods = {(row.source, row.symbol) for row in report.methods}
    rows = [*report.methods, *(row for row in report.regions if (row.source, row.symbol) not in in_methods)]
    if report.saved.generated is not None:
        return [
            *(row for row in rows if not _is_generated(row)),
            *filter(lambda x: x.share, report.saved.generated),
        ]
    listed = set(map(symbol_of, rows))
    return rows + [
        each.title for each in report.listings if each.title and symbol_of(each.title) not in listed
    ]


def _is_generated(row: Row) -> bool:
    named = row.tier or row.source in ("Unknown", "runtime stub") or row.source.endswith(".map")
    return bool(named) or symbol_of(row) == UNKNOWN


def divide(
    report: Report, rows: list[Row], bodies: list[HotBody], served: dict[Symbol, Symbol]
) -> list[Sample]:
    rows = rows + _unlisted(report, rows)
    credit = totals((symbol_of(row), row.share or 0) for row in rows)
    printed = totals((body.title, body.share) for body in bodies)
    samples = []
    for body in bodies:
        # Rounded cells can add up to a little more than their row.
        scale = (
            min(1.0, credit[body.title] / printed[body.title])
            if credit[body.title] and printed[body.title]
            else 1
        )
        for op in body.sampled:
            slow = slow_before(body, op)
            category, doubtful = (slow or op).category, not slow and is_doubtful(body, op)
            share = share_of(op) * scale
            samples.append(
                Sample(share, body.owner, op.stack, op.frames, op=op, category=category, doubtful=doubtful)
            )
    left = {symbol: share - printed[symbol] for symbol, share in credit.items()}
    samples += _misplaced(bodies, left)
    owners = ((served.get(symbol, symbol), share) for symbol, share in left.items() if share >= _ROUNDING)
    samples += [Sample(share, owner, (owner.name,)) for owner, share in owners]
    return samples


def _unlisted(report: Report, rows: list[Row]) -> list[Row]:
    """What is spread over too many symbols for a row each, where the source alone tells what it is."""
    listed = totals((row.source.lower(), row.share or 0) for row in rows)
    found = []
    for row in report.sources:
        rest = (row.share or 0) - listed[row.source.lower()]
        is_low_tier = row.source == "interpreter" or (row.tier is not None and row.tier.compiler == "c1")
        if rest >= MATTERS and (is_low_tier or is_kernel(row.source) or background_kind("", row.source)):
            found.append(replace(row, symbol=f"other code of {row.source}", share=rest))
    return found


def _misplaced(bodies: list[HotBody], left: dict[Symbol, float]) -> list[Sample]:
    """A region under a wrong title takes along the samples that its cells do not show."""
    owners = Counter(body.listing.line for body in bodies)
    moved = []
    for body in bodies:
        if body.owner != body.title and owners[body.listing.line] == 1:
            share = min((body.listing.share or 0) - body.share, left.get(body.title, 0))
            if share > 0:
                left[body.title] -= share
                moved.append(Sample(share, body.owner, (body.owner.name,)))
    return moved
