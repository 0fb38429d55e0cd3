"""Asks every rule about one fork on each side, and holds each answer to the rules of truth."""

from collections.abc import Container, Iterator

from msgspec import Struct

from asmview.causes.case import Case, Stretch
from asmview.causes.facts import CannotTell, Facts, Found
from asmview.causes.finding import Unpriced
from asmview.causes.fork import SampleTest
from asmview.causes.rules import RULES
from asmview.causes.samples import (
    Widened,
    core_of,
    either,
    is_java,
    is_remainder,
    is_timed,
    is_unprinted,
    unprinted_beside,
)
from asmview.compare.location import LEAST_PART, MOST_PART
from asmview.compare.sides import Both, Side
from asmview.profile.loops.places import HOT_PLACE

_ALL, _MOVED = 1.05, 0.1  # of the gap: all of it but for rounding, and a part that is worth netting


class Hit(Struct, frozen=True):
    facts: Facts
    shares: Both[float]
    core_share: float  # the larger of the two sides', without the code around the cause
    unpriced: Unpriced | None
    widened: bool = False
    unprinted: Both[float] = Both(0.0, 0.0)  # the shares that may hold more of it
    split: Side | None = None  # the side that has several loops for the other's one
    is_rest: bool = False  # of code in which earlier findings have their part


def search(case: Case, skipped: Container[str]) -> Iterator[tuple[str, list[Hit], CannotTell | None]]:
    """For each kind: what it found, or else why it cannot tell."""
    is_over = False
    for rule in RULES:
        hits, doubts = [], []
        if not is_over and rule.kind not in skipped:
            for answer in rule.find(case):
                if isinstance(answer, CannotTell):
                    doubts.append(answer)
                elif hit := _settle(case if answer.facts.side is case.own.side else case.turned, answer):
                    hits.append(hit)
                    is_over |= answer.ends_search
        yield rule.kind, hits, doubts[0] if doubts and not hits else None


def _settle(case: Case, found: Found) -> Hit | None:
    """The own side is the one that the cause makes slower."""
    own, other, test = case.own, case.other, found.samples
    if own.is_taken(test) or (other.whole_share(test) >= HOT_PLACE and other.is_taken(test)):
        return None
    core_share = max(fork.share(found.core or core_of(test)) for fork in case.both)
    gap = own.gap if found.priced and all(each.price for each in case.profiles) else None
    if gap:
        # What seems to be saved beyond the gap is most likely done in code that is not printed.
        with_unprinted = Widened(either(test, is_unprinted), test)
        if case.excess(test) / gap > max(_ALL, case.excess(with_unprinted) / gap + _MOVED):
            test = with_unprinted
        for wider in (is_java, is_timed):
            if case.excess(test) / gap > MOST_PART:
                test = Widened(either(test, wider), test)
        own.has_lead |= found.explains and own.is_slower and case.excess(test) / gap >= LEAST_PART
    elif own.is_priced and case.excess(test) < 0:
        test = core_of(test)  # The code around it costs less here, so another difference may be its cause.
    # A cause cannot explain why the side that has it is the faster one. Those samples stay open.
    if not found.explains or (gap and case.excess(test) < 0):
        return Hit(
            found.facts,
            own.side.both(own.share(found.samples), other.share(found.samples)),
            core_share,
            "no cause",
        )
    shares = own.side.both(own.share(test), other.share(test))
    unprinted = own.side.both(*(unprinted_beside(each.profile, each.unclaimed, test) for each in case.both))
    split = (x for match in case.loops for x in match.both if x.place.siblings and _takes(x, test))
    split_side = next((each.side for each in split), None)
    is_rest = any(is_remainder(each.share(test), each.whole_share(test)) for each in case.both)
    own.claim(test)
    other.claim(test)
    unpriced: Unpriced | None = None if found.priced else "unmeasured"
    widened = isinstance(test, Widened)
    return Hit(found.facts, shares, core_share, unpriced, widened, unprinted, split_side, is_rest)


def _takes(loop: Stretch, test: SampleTest) -> bool:
    return loop.fork.share(loop.place.holds) == loop.fork.share(lambda x: loop.place.holds(x) and test(x)) > 0
