"""Sets the places of two profiles against each other. Loops pair by method and source line, not by heat."""

from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.names import is_benchmark_method, is_harness
from asmview.profile.heat import heat
from asmview.profile.loops.places import outside, overlap, runs_once
from asmview.profile.results import Place, Profile

_MOST = 0.5
_DOMINANT = 40.0  # percent of the samples


class Match(Struct, frozen=True):
    places: tuple[Place, Place]
    # What a count on each side is divided by to compare: elements in a loop, and 1 outside. None if unknown.
    units: tuple[int, int] | None

    @property
    def is_loop(self) -> bool:
        return self.places[0].method is not None

    def per_unit(self, side: int, count: float) -> float:
        return count / self.units[side] if self.units else count


def match_places(a: Profile, b: Profile) -> list[Match]:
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
    loops = [(a.places[first], b.places[second]) for first, second in partners.items()]
    whole = len(a.places) == len(b.places) == len(loops)
    paired = [{op for both in loops for op in both[side].members} for side in (0, 1)]
    loops = [(_with_inner(first, paired[0]), _with_inner(second, paired[1])) for first, second in loops]
    matches = []
    for both in loops:
        first_step, second_step = (place.description.elements for place in both)
        matches.append(Match(both, (first_step, second_step) if first_step and second_step else None))
    rest = outside(a, [both[0] for both in loops]), outside(b, [both[1] for both in loops])
    once = whole and all(runs_once(side, own) for side, own in zip((a, b), rest, strict=True))
    return [*matches, Match(rest, (1, 1) if once else None)]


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
        + (alone and bool(lines or methods > _MOST or dominant or unrelated))
        + 0.01 * (dominant and unrelated)
    )
    return rank, first.share * second.share


def _role(side: Profile, place: Place) -> str:
    name = place.method or ""
    return "the benchmark" if is_harness(name) or is_benchmark_method(name, side.trial.benchmark) else name
