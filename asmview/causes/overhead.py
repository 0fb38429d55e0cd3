"""Cheap instructions that the JVM adds to the program's own. Several kinds are this rule."""

from functools import partial

from msgspec import Struct

from asmview.causes.case import Case, Widened, places_of
from asmview.causes.excess import Excess, Thing, excesses
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Words
from asmview.code.body import Category
from asmview.profile.heat import heat
from asmview.profile.results import Sample

# To take a place's whole difference, they are this much of its extra instructions, and of itself.
_OF_THE_EXTRA, _OF_THE_PLACE = 0.4, 0.2
# With this many times their part of the instructions, their samples are a wait for something else.
_WAITING = 3


class Overhead(Struct, frozen=True):
    category: Category
    thing: Thing
    has: str
    has_more: str
    reason: str
    advice: str
    noun: str = "such instruction"  # what the thing counts
    in_loops_only: bool = False


class Pays(Facts, frozen=True):
    excess: Excess
    phrases: tuple[str, str, str, str, str]

    def words(self) -> Words:
        has, has_more, reason, advice, noun = self.phrases
        return Words(
            self.excess.headline(has, has_more), self.excess.evidence(noun), "That", reason, advice=advice
        )


def find_overhead(case: Case, overhead: Overhead) -> Answers:
    for excess in excesses(case, overhead.thing):
        if isinstance(excess, CannotTell):
            yield excess
        elif (excess.match.is_loop or not overhead.in_loops_only) and _adds_up(excess):
            phrases = overhead.has, overhead.has_more, overhead.reason, overhead.advice, overhead.noun
            facts = Pays(excess.side, None, excess, phrases, site=excess.site, absent=excess.absent)
            yield _priced(case, facts, overhead.category)


def _adds_up(excess: Excess) -> bool:
    """More of it has to make the code longer. If not, the other side's is only recognised less well."""
    match, sides = excess.match, (excess.side, 1 - excess.side)
    slow, fast = (match.per_unit(side, len(match.places[side].description.ops)) for side in sides)
    most, fewest = map(match.per_unit, sides, (len(excess.most), len(excess.fewest)))
    return not fewest or 2 * (slow - fast) >= most - fewest


def _priced(case: Case, facts: Pays, category: Category) -> Found:
    """A sample on a check is often a wait for the load or jump before it, which the other side has too."""
    excess, side = facts.excess, facts.side
    match, whole = excess.match, places_of(excess.match)
    place, ops = match.places[side], match.places[side].description.ops
    slow, fast = (match.per_unit(x, len(match.places[x].description.ops)) for x in (side, 1 - side))
    own_ops = [
        [op for op in match.places[at].description.ops if op.category == category or op in found]
        for at, found in ((side, set(excess.most)), (1 - side, set(excess.fewest)))
    ]
    extra = match.per_unit(side, len(own_ops[0])) - match.per_unit(1 - side, len(own_ops[1]))
    held, length = heat(case.sides[side].shadow(own_ops[0], 1)) / place.share, len(own_ops[0]) / len(ops)
    can_explain = any(op.effect.slow for op in excess.most) or (
        case.within_reach(match, side, max(1, slow / max(fast, 1))) and not case.stalls(match, side)
    )
    if can_explain and extra >= _OF_THE_EXTRA * (slow - fast) and max(held, length) >= _OF_THE_PLACE:
        return Found(facts, Widened(*whole))

    def own(at: int, sample: Sample) -> bool:
        return sample.op in match.places[at].members and sample.category == category and not sample.doubtful

    tests = partial(own, 0), partial(own, 1)
    waits = case.peek(side, tests[side]).share > _WAITING * length * place.share
    paid_alike = bool(case.gap) and case.excess(side, tests) > case.excess(side, whole)
    return Found(facts, tests, explains=not waits and not paid_alike)
