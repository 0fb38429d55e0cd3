"""Sets the places of two profiles against each other. Loops pair by method and source line, not by heat."""

from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.names import is_benchmark_method, is_harness
from asmview.compare.sides import Both
from asmview.profile.heat import heat
from asmview.profile.loops.places import outside, overlap, runs_once
from asmview.profile.results import Place, Profile

_SAME_METHODS = 0.5  # of those that either loop covers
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
    paired = Both({op for x in loops for op in x.a.members}, {op for x in loops for op in x.b.members})
    loops = [Both(_with_inner(x.a, paired.a), _with_inner(x.b, paired.b)) for x in loops]
    rest = Both(outside(a, [x.a for x in loops]), outside(b, [x.b for x in loops]))
    once = len(a.places) == len(b.places) == len(loops) and runs_once(a, rest.a) and runs_once(b, rest.b)
    return [
        *(PlacePair(x, all(each.description.elements for each in x)) for x in loops),
        PlacePair(rest, once),
    ]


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
