"""Sets the places of two profiles against each other. Loops pair by method and source line, not by heat."""

from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.names import is_benchmark_method, is_harness
from asmview.compare.sides import Both, Side
from asmview.profile.heat import heat
from asmview.profile.loops.places import is_printed, outside, overlap, runs_once
from asmview.profile.results import Place, Profile

_SAME_METHODS = 0.5  # of those that either loop covers
_SAME_LINES = 0.6  # of theirs, give or take a stray tag
_NEARLY_ALL = 0.9  # of its Java samples are printed, for a side to be known to have no further hot loop
_DOMINANT = 40.0  # percent of the samples
_LAST_RESORT = 0.01  # the rank of two loops that share nothing but their being dominant


class PlacePair(NamedTuple):
    places: Both[Place]
    counts_compare: bool  # whether it is known how often each side runs it for the same work


def pair_places(a: Profile, b: Profile) -> list[PlacePair]:
    """The loops that both have, and last all other Java code."""
    ranks = {
        both: _rank(a, a.places[both[0]], b, b.places[both[1]])
        for both in product(range(len(a.places)), range(len(b.places)))
    }
    partners: dict[int, int] = {}
    for first, second in sorted(
        (both for both in ranks if ranks[both][0]), key=ranks.__getitem__, reverse=True
    ):
        if first not in partners and second not in partners.values():
            partners[first] = second
    loops = [Both(a.places[first], b.places[second]) for first, second in partners.items()]
    left = Both(
        [x for at, x in enumerate(a.places) if at not in partners],
        [x for at, x in enumerate(b.places) if at not in partners.values()],
    )
    loops = [_with_siblings(Both(a, b), each, left) for each in loops]
    paired = Both({op for x in loops for op in x.a.members}, {op for x in loops for op in x.b.members})
    loops = [Both(_with_inner(x.a, paired.a), _with_inner(x.b, paired.b)) for x in loops]
    rest = Both(outside(a, [x.a for x in loops]), outside(b, [x.b for x in loops]))
    once = not left.a and not left.b and runs_once(a, rest.a) and runs_once(b, rest.b)
    return [
        *(PlacePair(x, all(each.description.elements and not each.siblings for each in x)) for x in loops),
        PlacePair(rest, once),
    ]


def _with_siblings(sides: Both[Profile], pair: Both[Place], left: Both[list[Place]]) -> Both[Place]:
    """Where a loop is split in two, or two are fused, both stand against the one. They leave `left`."""
    for side in Side:
        profile, own, one = sides.of(side), pair.of(side), pair.of(side.other)
        has_more = any(_role(sides.of(side.other), x) == _role(profile, own) for x in left.of(side.other))
        if has_more or not is_printed(sides.of(side.other), _NEARLY_ALL):
            continue
        # A loop that is the same on both sides has taken over no work, unless it has the other's lines too.
        is_changed = overlap(own.covers, one.covers) < _SAME_LINES
        siblings = [
            each
            for each in left.of(side)
            if _role(profile, each) == _role(profile, own)
            and each.members.isdisjoint(own.nested)
            and own.members.isdisjoint(each.nested)
            and (is_changed or not (each.covers - own.covers).isdisjoint(one.covers))
        ]
        if siblings:
            left.of(side)[:] = [each for each in left.of(side) if each not in siblings]
            members = own.members.union(*(each.members for each in siblings))
            descriptions = tuple(each.description for each in siblings)
            return side.both(replace(own, members=members, share=heat(members), siblings=descriptions), one)
    return pair


def _with_inner(place: Place, paired: set[Op]) -> Place:
    """An inner loop without a partner may be unrolled on the other side, so it counts with the outer one."""
    inner = place.nested - paired
    return replace(place, members=place.members | inner, share=place.share + heat(inner))


def _rank(a: Profile, first: Place, b: Profile, second: Place) -> tuple[float, float]:
    """Above 0 if these are the same loop, or each other's counterpart in two benchmarks."""
    roles = [[_role(side, place) for place in side.places] for side in (a, b)]
    role = _role(a, first)
    alone = role == _role(b, second) and all(each.count(role) == 1 for each in roles)
    dominant = min(first.share, second.share) >= _DOMINANT
    unrelated = a.trial.benchmark != b.trial.benchmark or not first.covers or not second.covers
    # An edit moves the lines of a loop, but leaves it much the same methods.
    methods = overlap(*(frozenset(method for method, _ in place.covers) for place in (first, second)))
    lines = overlap(first.covers, second.covers)
    rank = (
        lines
        + (alone and bool(lines or methods > _SAME_METHODS or dominant or unrelated))
        + (_LAST_RESORT if dominant and unrelated else 0)
    )
    return rank, first.share * second.share


def _role(side: Profile, place: Place) -> str:
    name = place.method or ""
    return "the benchmark" if is_harness(name) or is_benchmark_method(name, side.trial.benchmark) else name
