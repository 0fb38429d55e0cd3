"""The routines of two sides, row by row."""

from collections.abc import Collection, Container

from msgspec import Struct

from asmview.code.names import is_benchmark_method, is_jmh_stub
from asmview.compare.sides import Side
from asmview.model.log import Trial
from asmview.profile.flat import by_class
from asmview.profile.measurement import Measurement
from asmview.profile.results import State
from asmview.profile.statistics import Amount, sampling_error, within_sampling_error

_UNEVEN = 15.0  # percent of the samples


class Standing(Amount, frozen=True):
    """A routine on one side."""

    state: State = "unseen"
    error: float | None = None
    forks_differ: bool = False


class RoutinePair(Struct, frozen=True):
    name: str
    a: Standing
    b: Standing
    delta: float | None
    within_noise: bool
    background: str | None
    counterpart: str | None
    members: tuple[str, ...] = ()  # if it is the row of a class


def routine_pairs(a: Measurement, b: Measurement) -> list[RoutinePair]:
    """Largest difference in cost first, or failing that the largest share."""
    pairs, prices = [], (a.price, b.price)
    partners = counterparts(a.trial, a.routines, b.trial, b.routines)
    for name in (name for name in a.routines | b.routines if name not in partners.values()):
        other = partners.get(name, name)
        seen = list(filter(None, [a.routines.get(name), b.routines.get(other)]))
        first, second = _standing(a, name), _standing(b, other)
        known = all(prices) and all(each.cost is not None or each.background for each in seen)
        priced = known and any(each.cost is not None for each in seen)
        delta = (second.cost or 0) - (first.cost or 0) if priced else None
        background = next(filter(None, (each.background for each in seen)), None)
        within_noise = priced and within_sampling_error(first, second)
        pairs.append(RoutinePair(name, first, second, delta, within_noise, background, partners.get(name)))
    return sorted(pairs, key=_by_change)


def class_pairs(
    pairs: list[RoutinePair], a: Measurement, b: Measurement, apart: Container[str | None]
) -> list[RoutinePair]:
    """The same, with one row for the small methods of each class, but for those that stay `apart`."""
    rows = [x for x in pairs if x.background or x.counterpart or x.name in apart]
    own = {x.name: x for x in pairs if not (x.background or x.counterpart or x.name in apart)}
    for row, names in by_class({x.name: max(x.a.share or 0, x.b.share or 0) for x in own.values()}).items():
        first = _summed([own[name].a for name in names], a)
        second = _summed([own[name].b for name in names], b)
        delta = (second.cost or 0) - (first.cost or 0) if a.price and b.price else None
        is_noise = delta is not None and within_sampling_error(first, second)
        rows.append(
            own.get(row) or RoutinePair(row, first, second, delta, is_noise, None, None, tuple(names))
        )
    return sorted(rows, key=_by_change)


def _summed(standings: list[Standing], side: Measurement) -> Standing:
    if not (share := sum(each.share or 0 for each in standings)):
        return Standing()
    amount = side.amount(share)
    return Standing(share, amount.cost, amount.noise, "seen", sampling_error(share, side.sample_count))


def _by_change(pair: RoutinePair) -> tuple[float, float, str]:
    return -abs(pair.delta or 0), -max(pair.a.share or 0, pair.b.share or 0), pair.name


def counterparts(a: Trial, in_a: Collection[str], b: Trial, in_b: Collection[str]) -> dict[str, str]:
    """Two benchmark methods that are compared, and their JMH stubs, unless one side shows both."""
    found = {}
    for is_it in (is_benchmark_method, lambda name, _: is_jmh_stub(name)):
        first = [name for name in in_a if is_it(name, a.benchmark) and name not in in_b]
        second = [name for name in in_b if is_it(name, b.benchmark) and name not in in_a]
        if len(first) == len(second) == 1:
            found[first[0]] = second[0]
    return found


def rest_of(side: Measurement) -> float | None:
    """The time per operation that belongs to no routine, since JMH's tables leave out the smallest rows."""
    return side.time and side.time - sum(routine.cost or 0 for routine in side.routines.values())


def undivided_side(a: Measurement, b: Measurement) -> Side | None:
    """The side on which roots hold what the other shows method by method."""
    for place, side, other in ((Side.A, a, b), (Side.B, b, a)):
        inlined = sum(
            each.share or 0
            for each in other.routines.values()
            if each.kind == "java" and each.state != "called"
        )
        if min(_undivided(side) - _undivided(other), inlined) >= _UNEVEN:
            return place
    return None


def _undivided(side: Measurement) -> float:
    samples = (sample for fork in side.sampled for sample in fork.samples)
    return sum(each.share for each in samples if each.owner.kind == "java" and not each.op) / len(
        side.sampled
    )


def _standing(side: Measurement, name: str) -> Standing:
    if not (routine := side.routines.get(name)):
        return Standing()
    states = {fork.by_name[name].state for fork in side.sampled if name in fork.by_name}
    noise = side.amount(routine.share).noise
    return Standing(routine.share, routine.cost, noise, routine.state, routine.error, len(states) > 1)
