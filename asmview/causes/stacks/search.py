"""Finds where a gap arises, and joins that with what the rules have found in the code."""

from msgspec.structs import replace

from asmview.causes.edits import edited_on
from asmview.causes.experiment import experiment_of
from asmview.causes.finding import PricedFinding
from asmview.causes.stacks.changes import Changed, Sides
from asmview.causes.stacks.descent import Descent
from asmview.causes.stacks.signs import MOST, new_caller, novel_stops
from asmview.causes.stacks.trails import with_path
from asmview.compare.calls import Branch, Stop, cost, key_of, share, stops_of
from asmview.compare.location import LEAST_PART, MOST_PART
from asmview.compare.pair import Pair
from asmview.compare.sides import Side
from asmview.profile.results import Profile
from asmview.profile.statistics import Amount

_LEAST_DIFFERENCE = 20.0  # percent of a side's samples, in code that the other never runs, without a gap
# These say more than the stacks do even about new work: what that work is, or why it is not optimised.
_OF_NEW_WORK = ("tier", "exceptions", "intrinsic")
# These say no more than the stacks do, and know less of where.
_SYMPTOMS = ("allocation", "implementation")


def left_to_stacks(pair: Pair) -> tuple[str, ...]:
    """The kinds whose rules need not be asked, since the stacks tell the same and more."""
    return ("extra-work",) if all(side.traced for side in pair.sides) else ()


def with_stacks(pair: Pair, found: list[PricedFinding]) -> list[PricedFinding]:
    """`found` are the findings of the rules. Each place has one finding, which leads."""
    a, b = (side.traced for side in pair.sides)
    if not a or not b:
        return found
    if not pair.score.significant or pair.predicted:
        return [*_differences(pair, a, b), *found]
    sides = _sides(pair, pair.slower)
    prices = (_price(pair, side) for side in (sides.side, sides.side.other))
    root = Branch(*map(stops_of, (sides.slow, sides.fast), prices))
    if root.gap < LEAST_PART * abs(pair.gap or 0):
        return found
    leading, others = [], found
    for place in _places(sides, root):
        change = sides.describe(place)
        there = [each for each in others if not each.minor and _is_about(each, place, root)]
        # The same instructions point at the data or the machine only if their callers are the same too.
        is_rerouted = new_caller(place) or edited_on(change.facts.path, pair, sides.side).methods
        fitting = (each for each in there if not (is_rerouted and each.kind == "same-code"))
        better = next((each for each in fitting if _says_more(each, change)), None)
        leading.append(_located(better, place, root, sides) if better else _priced(pair, sides, change, root))
        others = [each for each in others if not any(each is taken for taken in there)]
    if sum(each.part or 100 for each in leading) >= 100 * MOST:
        # In real code any two forks differ in some of their inlining.
        others = [each for each in others if each.kind not in _SYMPTOMS and not each.minor]
    return sorted([*leading, *others], key=lambda each: (each.minor, each.kind != "tier"))


def _sides(pair: Pair, slower: Side) -> Sides:
    slow, fast = (pair.sides.of(side).traced for side in (slower, slower.other))
    assert slow and fast
    flags = (option for options in pair.options for option in options if option.startswith("-XX:"))
    same_jvm = slow.trial.setup.jvm == fast.trial.setup.jvm and all("LogFile=" in each for each in flags)
    return Sides(slower, slow, fast, same_jvm)


def _places(sides: Sides, root: Branch) -> list[Branch]:
    """Where the gap arises, as far as stacks can tell it."""
    slow, fast = (side.traces.count if side.traces else None for side in (sides.slow, sides.fast))
    places = Descent(root, (slow, fast), enters_jdk=not sides.same_jvm).places()
    return [each for each in places if not sides.is_inlined_unseen(each)]


def _price(pair: Pair, side: Side) -> float:
    """Where shares are not sure to be those of the time, they are taken for that, and no cost is given."""
    own = pair.sides.of(side)
    return (own.traced and own.traced.traces and own.traced.traces.price) or (own.time or 0) / 100


def _is_about(finding: PricedFinding, place: Branch, root: Branch) -> bool:
    """Whether most of what it names lies at or below the place. One that names nothing is about all."""
    names = [finding.routine, finding.facts.site and finding.facts.site.method]
    named = next((each for x in names if x and (each := root.reaching(key_of(x))).slow), None)
    if not named or key_of(place.method) in map(key_of, filter(None, names)):
        return True
    return cost(named.without(place).slow) < MOST * cost(named.slow)


def _says_more(finding: PricedFinding, change: Changed) -> bool:
    if change.kind != "extra-work":
        return finding.kind == change.kind and not change.is_new_work
    return finding.kind in _OF_NEW_WORK if change.is_new_work else finding.kind not in _SYMPTOMS


def _located(finding: PricedFinding, place: Branch, root: Branch, sides: Sides) -> PricedFinding:
    """With the path to its routine. One that has none is about the place."""
    facts = finding.facts if finding.routine else replace(finding.facts, routine=place.method)
    stops = root.reaching(key_of(finding.routine or "")).slow or place.slow
    return replace(finding, facts=with_path(facts, stops, sides.slow.own))


def _priced(pair: Pair, sides: Sides, change: Changed, root: Branch, is_cause: bool = True) -> PricedFinding:
    is_priced = is_cause and all(side.traces and side.traces.price for side in (sides.slow, sides.fast))

    def amount(stops: list[Stop]) -> Amount:
        return Amount(share(stops), cost(stops) if is_priced else None)

    amounts = sides.side.both(amount(change.branch.slow), amount(change.branch.fast))
    gap = abs(pair.sampled_gap or root.gap)
    part = change.branch.gap / gap if is_priced and change.branch.gap <= MOST_PART * gap else None
    return PricedFinding(
        change.kind,
        change.facts,
        pair.sides.map(lambda side: side.trial.source),
        (amounts.b.cost or 0) - (amounts.a.cost or 0) if is_priced else None,
        part and 100 * part,
        minor=part is not None and part < LEAST_PART,
        gap_words=pair.gap_words,
        experiment=experiment_of(change.facts, pair.sides) if is_cause else None,
        is_cause=is_cause,
        profiles=(sides.slow, sides.fast),
        amounts=amounts,
        unpriced=None,
        widened=False,
        unit=pair.unit,
        forks={},
    )


def _differences(pair: Pair, a: Profile, b: Profile) -> list[PricedFinding]:
    """Without a gap, only work that the other side never does. The work of both sets the scale."""
    found = []
    for side, own, other in ((Side.B, b, a), (Side.A, a, b)):
        stops = stops_of(own, 1)
        unknown = cost(novel_stops(Branch(stops, stops_of(other, 1))))
        if unknown >= _LEAST_DIFFERENCE:
            sides, root = _sides(pair, side), Branch(stops, stops_of(other, 1 - unknown / 100))
            changes = (sides.describe(place) for place in _places(sides, root))
            found += [
                _priced(pair, sides, each, root, is_cause=False) for each in changes if each.is_new_work
            ]
    return found
