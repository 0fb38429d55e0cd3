"""Checks that the saved files are a report's own, and adds what they hold to it."""

import math
from collections import defaultdict

from msgspec.structs import replace

from asmview.model.code import Listing, Row
from asmview.model.log import Report, Saved
from asmview.parse.jitlog.index import Code, Log, owners_of
from asmview.parse.jitlog.listings import listing_of, weighed
from asmview.parse.jitlog.samples import Samples
from asmview.parse.jitlog.tasks import decisions_of

_ROUNDING = 0.1  # points. JMH also drops a sample or two at the edges of its regions.
_FEWEST_SAMPLES = 100  # of a file that is cut
_STUBS_AFTER = 64  # bytes
_OF_A_LIBRARY = 0.5  # points. JMH's rows have been seen to miss up to a quarter of one.


def are_its_samples(samples: Samples, report: Report, log: Log | None) -> bool:
    """Counted as JMH counts them, they give the report's regions, compilations and libraries their shares."""
    count, whole = samples.totals[0], report.samples or 0

    def falls_short(found: float, share: float | None, slack: float = _ROUNDING) -> bool:
        """A file that is cut is a smaller sample of the same run."""
        share = min(share or 0, 100)
        error = 3 * math.sqrt(max(share * (100 - share), 1) / count) + 2 if count < whole - 1 else 0
        return samples.share(found + 2) < share - slack - error

    def within(span: range) -> int:
        return sum(number for address, number in samples.counts[0].items() if address in span)

    printed = [
        falls_short(within(span), x.share) for x in report.listings if (span := _span(x)) and not x.cut_short
    ]
    modules = [row for row in report.sources if ".so" in row.source or row.source.endswith(".map")]
    libraries = [falls_short(samples.modules[row.source], row.share, _OF_A_LIBRARY) for row in modules]
    compiled = []
    if log and log.process == samples.process and not printed:
        codes = {code.compile_id: code for code in log.compilations}
        # JMH credits a method with the stubs that follow it.
        compiled = [
            falls_short(within(range(span.start, span.stop + _STUBS_AFTER)), row.share)
            for row in report.methods
            if row.compile_id in codes and (span := codes[row.compile_id].addresses)
        ]
    checks = [*printed, *libraries, *compiled]
    return count >= min(whole - 1, _FEWEST_SAMPLES) and bool(checks) and not any(checks)


def is_its_log(log: Log, report: Report, samples: Samples | None) -> bool:
    """It is of the process that was sampled, or has the printed compilations at the printed addresses."""
    if samples and samples.process and log.process:
        return samples.process == log.process
    codes = {code.compile_id: code for code in log.compilations}
    printed = [
        (x.title.compile_id, span)
        for x in report.listings
        if x.title and x.title.compile_id and (span := _span(x))
    ]
    return bool(printed) and all(
        number in codes and span[len(span) // 2] in codes[number].addresses for number, span in printed
    )


def with_saved(report: Report, samples: Samples | None, log: Log | None) -> Report:
    listings, saved = report.listings, Saved()
    if samples:
        listings = tuple(weighed(each, samples) if each.decoded else each for each in listings)
    if log and samples:
        owned = _sampled_code(log, samples)
        rows = {code: _row(code, addresses, samples, report) for code, addresses in owned.items()}
        best: list[Listing] = []
        for code, row in rows.items():
            printed = [each for each in listings if _is_of(each, code)]
            listings = tuple(each for each in listings if not any(each is own for own in printed))
            whole = listing_of(log, code, row, owned[code], samples)
            # Two threads may print at once, or the log is cut. Then the report's own listing may hold more.
            is_better = whole and _covered([whole]) >= _covered(printed) - _ROUNDING
            best += [whole] if whole and is_better else [_titled(each, row) for each in printed]
        listings = (*best, *listings)
        saved = _saved((*rows.values(), _nameless(report, samples, owned)), log, list(owned))
    elif log:
        listed = {row.compile_id for row in (*report.methods, *report.regions)}
        saved = _saved(None, log, [code for code in log.compilations if code.compile_id in listed])
    return replace(report, listings=listings, saved=saved)


def _span(listing: Listing) -> range | None:
    """With room for the bytes of a dump that could not be decoded."""
    addresses = [each.address for each in listing.instructions if each.address]
    return (
        range(min(addresses) - 64, max(addresses) + 64)
        if addresses and max(addresses) - min(addresses) < 1 << 24
        else None
    )


def _covered(listings: list[Listing]) -> float:
    return sum({x.address: x.share or 0 for listing in listings for x in listing.instructions}.values())


def _titled(listing: Listing, row: Row) -> Listing:
    return replace(listing, title=replace(row, share=listing.share, line=listing.line))


def _is_of(listing: Listing, code: Code) -> bool:
    if listing.title and listing.title.compile_id and listing.title.compile_id == code.compile_id:
        return True
    return any(
        any(x.cells) and x.address is not None and x.address in code.addresses for x in listing.instructions
    )


def _sampled_code(log: Log, samples: Samples) -> dict[Code, list[int]]:
    """With its sampled addresses, hottest first."""
    owners = dict(owners_of(log.compilations, samples.latest))
    if others := {address: time for address, time in samples.latest.items() if address not in owners}:
        owners.update(owners_of(log.stubs, others))
    owned = defaultdict(list)
    for address in sorted(owners):
        owned[owners[address]].append(address)
    return dict(sorted(owned.items(), key=lambda item: -sum(samples.counts[0][x] for x in item[1])))


def _row(code: Code, addresses: list[int], samples: Samples, report: Report) -> Row:
    tier = code.tier if code.tier and code.tier.compiler else None
    level = f", level {tier.level}" if tier and tier.level else ""
    source = f"{tier.compiler}{level}" if tier else "Unknown" if code.tier else "runtime stub"
    own = (
        x.line for x in report.methods if (x.compile_id == code.compile_id if tier else x.symbol == code.name)
    )
    share = samples.share(sum(samples.counts[0][address] for address in addresses))
    return Row(share, code.name, source, tier, next(own, 0), (share,), code.compile_id)


def _nameless(report: Report, samples: Samples, owned: dict[Code, list[int]]) -> Row:
    named = sum(samples.counts[0][address] for addresses in owned.values() for address in addresses)
    interpreted = sum(row.share or 0 for row in report.sources if row.source == "interpreter")
    share = samples.share(samples.counts[0].total() - named) - interpreted
    line = next((row.line for row in report.methods if row.symbol == "<unknown>"), 0)
    return Row(share if share >= _ROUNDING / 2 else 0, "<unknown>", "", None, line)


def _saved(generated: tuple[Row, ...] | None, log: Log, codes: list[Code]) -> Saved:
    compiled = [code for code in codes if code.compile_id]
    decisions = tuple(each for code in compiled for each in decisions_of(log, code))
    lacks_tasks = bool(compiled) and not any(log.task_of(code.compile_id or 0) for code in compiled)
    return Saved(generated, decisions, lacks_tasks=lacks_tasks)
