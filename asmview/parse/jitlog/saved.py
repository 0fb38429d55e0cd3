"""Checks that the saved files are a report's own, and adds what they hold to it."""

import math
import re
from collections import defaultdict

from msgspec.structs import replace

from asmview.model.code import Listing, Row
from asmview.model.log import Report, Saved
from asmview.parse.jitlog.index import CodeBlob, Log, owners_of
from asmview.parse.jitlog.listings import listing_of, weighed
from asmview.parse.jitlog.losses import is_outlived, trouble_with, unlogged_rows, within
from asmview.parse.jitlog.samples import Samples
from asmview.parse.jitlog.tasks import decisions_of

_ROUNDING_POINTS = 0.1  # JMH prints two decimals, and adds up rounded shares.
_EDGE_SAMPLES = 2  # JMH and the file may differ by these at the edges of a region.
_LIBRARY_SLACK_POINTS = 0.5  # JMH's rows have been seen to miss up to a quarter of a point.
_FEWEST_CUT_SAMPLES = 100  # With fewer, a file that is cut fits any report.
# A file that is cut may miss a share by chance, and because its samples are the earliest.
_CUT_STANDARD_ERRORS, _CUT_DRIFT_POINTS = 3, 2
_TRAILING_STUB_BYTES = 64  # JMH credits a method with the stubs that follow it.
_UNDECODED_BYTES = 64  # at either end of a dump
_LONGEST_LISTING_BYTES = 1 << 24  # Addresses further apart are not of one piece of code.
# The sources of generated code, beside the compilers.
_GENERATED = re.compile(r"|interpreter|runtime stub|Unknown|\[unknown\]|.*\.map")


def are_its_samples(samples: Samples, report: Report, log: Log | None) -> bool:
    """Counted as JMH counts them, they give the report's regions, compilations and libraries their shares."""
    count, whole = samples.taken, report.samples or 0

    def falls_short(found: float, share: float | None, slack: float = _ROUNDING_POINTS) -> bool:
        """A file that is cut is a smaller sample of the same run."""
        share = min(share or 0, 100)
        if samples.is_cut(report):
            slack += (
                _CUT_STANDARD_ERRORS * math.sqrt(max(share * (100 - share), 1) / count) + _CUT_DRIFT_POINTS
            )
        return samples.share(found + _EDGE_SAMPLES) < share - slack

    def count_in(span: range) -> int:
        return sum(number for address, number in samples.counts[0].items() if address in span)

    printed = [
        falls_short(count_in(span), x.share)
        for x in report.listings
        if (span := _span(x)) and not x.cut_short
    ]
    modules = [row for row in report.sources if ".so" in row.source or row.source.endswith(".map")]
    libraries = [
        falls_short(samples.modules[row.source], row.share, _LIBRARY_SLACK_POINTS) for row in modules
    ]
    compiled = []
    if log and log.process == samples.process and not printed:
        codes = {code.compile_id: code for code in log.compilations}
        compiled = [
            falls_short(count_in(range(span.start, span.stop + _TRAILING_STUB_BYTES)), row.share)
            for row in report.methods
            if row.compile_id in codes and (span := codes[row.compile_id].addresses)
        ]
    checks = [*printed, *libraries, *compiled]
    return count >= min(whole - 1, _FEWEST_CUT_SAMPLES) and bool(checks) and not any(checks)


def is_its_log(log: Log, report: Report, samples: Samples | None) -> bool:
    """It is of the process that was sampled, or has the printed compilations at the printed addresses."""
    if samples and samples.process and log.process:
        return samples.process == log.process
    codes = {code.compile_id: code for code in log.compilations}
    printed = [
        (x.title.compile_id, span)
        for x in report.listings
        if x.title and x.title.compile_id and (span := _span(x))
        if x.title.compile_id in codes or not log.is_cut
    ]
    return bool(printed) and all(
        number in codes and span[len(span) // 2] in codes[number].addresses for number, span in printed
    )


def with_saved(report: Report, samples: Samples | None, log: Log | None) -> Report:
    listings, samples = report.listings, samples and _fitted(samples, report)
    if samples:
        listings = tuple(weighed(each, samples) if each.decoded else each for each in listings)
    if not log:
        return replace(report, listings=listings)
    unlogged, generated = unlogged_rows(report, log), None
    if samples:
        owned = sampled_code(log, samples)
        rows = {code: _row(code, addresses, samples, report) for code, addresses in owned.items()}
        if log.is_cut and unlogged:
            outlived = {row.compile_id for row in rows.values() if is_outlived(row, report)}
            rows = {code: row for code, row in rows.items() if row.compile_id not in outlived}
            unlogged += [row for row in report.methods if row.compile_id in outlived]
        best: list[Listing] = []
        for code, row in rows.items():
            printed = [each for each in listings if _is_of(each, code, unlogged)]
            listings = tuple(each for each in listings if not any(each is own for own in printed))
            whole = listing_of(log, code, row, owned[code], samples)
            # Two threads may print at once, or the log is cut. Then the report's own listing may hold more.
            is_better = whole and _covered([whole]) >= _covered(printed) - _ROUNDING_POINTS
            best += [whole] if whole and is_better else [_titled(each, row) for each in printed]
        listings = (*best, *listings)
        generated = _generated(report, samples, list(rows.values()), unlogged)
    else:
        listed = {row.compile_id: row for row in (*report.regions, *report.methods)}
        rows = {code: listed[code.compile_id] for code in log.compilations if code.compile_id in listed}
    decisions = tuple(each for code in rows if code.compile_id for each in decisions_of(log, code))
    trouble = trouble_with(log, rows, unlogged)
    logged = (code for code in rows if code.tier and code.tier.compiler in ("c1", "c2") and not code.is_osr)
    complete = frozenset(code.name for code in logged if log.has_task(code))
    saved = Saved(generated, decisions, (trouble,) if trouble else (), complete)
    return replace(report, listings=listings, saved=saved)


def _span(listing: Listing) -> range | None:
    """With room for the bytes of a dump that could not be decoded."""
    addresses = [each.address for each in listing.instructions if each.address]
    if not addresses or max(addresses) - min(addresses) >= _LONGEST_LISTING_BYTES:
        return None
    return range(min(addresses) - _UNDECODED_BYTES, max(addresses) + _UNDECODED_BYTES)


def _covered(listings: list[Listing]) -> float:
    return sum({x.address: x.share or 0 for listing in listings for x in listing.instructions}.values())


def _titled(listing: Listing, row: Row) -> Listing:
    return replace(listing, title=replace(row, share=listing.share, line=listing.line))


def _is_of(listing: Listing, code: CodeBlob, unlogged: list[Row]) -> bool:
    if (title := listing.title) and title.compile_id and title.compile_id == code.compile_id:
        return True
    if title and any((row.symbol, row.compile_id) == (title.symbol, title.compile_id) for row in unlogged):
        return False
    return any(
        any(x.cells) and x.address is not None and x.address in code.addresses for x in listing.instructions
    )


def sampled_code(log: Log, samples: Samples) -> dict[CodeBlob, list[int]]:
    """With its sampled addresses, hottest first."""
    owners = dict(owners_of(log.compilations, samples.latest))
    if others := {address: time for address, time in samples.latest.items() if address not in owners}:
        owners.update(owners_of(log.stubs, others))
    owned = defaultdict(list)
    for address in sorted(owners):
        owned[owners[address]].append(address)
    return dict(sorted(owned.items(), key=lambda item: -sum(samples.counts[0][x] for x in item[1])))


def _row(code: CodeBlob, addresses: list[int], samples: Samples, report: Report) -> Row:
    tier = code.tier if code.tier and code.tier.compiler else None
    level = f", level {tier.level}" if tier and tier.level else ""
    source = f"{tier.compiler}{level}" if tier else "Unknown" if code.tier else "runtime stub"
    own = (
        x.line for x in report.methods if (x.compile_id == code.compile_id if tier else x.symbol == code.name)
    )
    share = samples.share(sum(samples.counts[0][address] for address in addresses))
    return Row(share, code.name, source, tier, next(own, 0), (share,), code.compile_id)


def _fitted(samples: Samples, report: Report) -> Samples:
    """A cut file divides the generated code's share among its parts. The share itself is the report's."""
    sources = (row for row in report.sources if row.tier or _GENERATED.fullmatch(row.source or row.symbol))
    generated = sum(row.share or 0 for row in sources)
    count = samples.counts[0].total()
    if not samples.is_cut(report) or not generated or not count:
        return samples
    return replace(samples, totals=[100 * count / generated, *samples.totals[1:]])


def _generated(report: Report, samples: Samples, logged: list[Row], unlogged: list[Row]) -> tuple[Row, ...]:
    """What the log does not name keeps the report's name, and the rest has none."""
    interpreted = sum(row.share or 0 for row in report.sources if row.source == "interpreter")
    left = samples.share(samples.counts[0].total()) - interpreted - sum(row.share or 0 for row in logged)
    kept = within(unlogged, left)
    left -= sum(row.share or 0 for row in kept)
    line = next((row.line for row in report.methods if row.symbol == "<unknown>"), 0)
    return (*logged, *kept, Row(left if left >= _ROUNDING_POINTS / 2 else 0, "<unknown>", "", None, line))
