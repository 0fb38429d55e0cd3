"""The scores differ and the hot instructions do not, so the cause is the data or the machine."""

from collections import Counter
from typing import Literal

from asmview.causes.case import Case, either, on_both, places_of
from asmview.causes.facts import Answers, Facts, Found, Words, cite, hottest, site_in, site_of
from asmview.causes.likeness import signature
from asmview.code.body import Op
from asmview.code.harness import is_plumbing
from asmview.compare.places import Match
from asmview.profile.heat import heat
from asmview.profile.loops.places import HOT_PLACE, two_way_jumps
from asmview.profile.results import Place, Profile
from asmview.units import counted, listed

_COVERS = 0.7  # of the gap
# Instructions without a partner hold about this much of the samples, and of a loop, at most.
_TRIFLING = 0.1
_NANOSECONDS_EACH = 0.35  # a generous cycle, for each such instruction that runs once in an operation
_SAME_CHAIN = 1.25
_AFTER_ATOMICS = 0.5  # of the samples
_ADVICE = (
    "Leave this code as it is. If the data differs, change its size, order or layout, or how "
    "threads share it."
)

Hint = Literal["contention", "mispredictions", "cache misses", "denormals"]
_HINTS: dict[Hint, str] = {
    "contention": "threads that contend for a cache line",
    "mispredictions": "jumps that are harder to predict",
    "cache misses": "cache misses",
    "denormals": "denormal numbers",
}


class SameCode(Facts, frozen=True):
    places: tuple[Place, Place]
    hints: list[Hint]
    params: list[str]  # that differ

    def words(self) -> Words:
        params = f" (the runs differ in {listed(self.params)})" if self.params else ""
        more_data = ["more data to work through"] if self.places[0].method else []
        suspects = listed([*(_HINTS[x] for x in self.hints), *more_data, "a busier machine"], 5, "or")
        reason = (
            f"So the cause is most likely the data{params} or the machine. "
            f"Look for {suspects}, with -prof perfnorm."
        )
        nearly = "nearly " if len({len(place.description.ops) for place in self.places}) > 1 else ""
        evidence = [
            cite(side, hottest(ops), f"the hottest of {counted(len(ops), 'instruction')}")
            for side, ops in enumerate(place.description.ops for place in self.places)
        ]
        return Words(
            f"The hot code has {nearly}the same instructions in A and B",
            evidence,
            "That code",
            reason,
            advice=_ADVICE,
        )


def find(case: Case) -> Answers:
    yield from case.unmeasured
    side = case.slower
    if side is None or not case.gap or _has_own_stub(*case.sides) or _has_own_stub(*case.sides[::-1]):
        return
    same = [match for match in case.matches if _is_same(case, match, side)]
    tests = on_both(lambda _: False)
    for match in same:
        tests = either(tests, places_of(match))
    if (
        same
        and all(each.price for each in case.sides)
        and case.excess(side, tests) >= _COVERS * abs(case.gap)
    ):
        match = max(same, key=lambda match: case.excess(side, places_of(match)))
        place, (a, b) = match.places[side], (each.trial.params for each in case.sides)
        params, hints = (
            [name for name in a if a[name] != b.get(name, a[name])],
            _hints(case.sides[side], place),
        )
        site = site_in(place) or site_of(hottest(place.description.ops))
        yield Found(
            SameCode(side, None, match.places, hints, params, site=site, likely=True), tests, ends_search=True
        )


def _has_own_stub(own: Profile, other: Profile) -> bool:
    """Calls look alike whether they go straight to a method or through a stub, such as a vtable's."""
    return any(
        routine.kind == "runtime" and routine.called_share >= HOT_PLACE and routine.name not in other.by_name
        for routine in own.routines
    )


def _is_same(case: Case, match: Match, side: int) -> bool:
    descriptions = [place.description for place in match.places]
    ops = [[op for op in each.ops if not _is_incidental(op, match)] for each in descriptions]
    if not all(ops) or descriptions[0].elements != descriptions[1].elements:
        return False
    if not match.is_loop and not (match.units and case.is_printed(0) and case.is_printed(1)):
        return False
    chains = sorted(each.chain.cycles for each in descriptions if each.chain)
    a, b = (Counter(map(signature, each)) for each in ops)
    alone = [a - b, b - a]
    if (chains and chains[-1] > _SAME_CHAIN * chains[0]) or any(
        _is_weighty(op) and signature(op) in alone[x] for x in (0, 1) for op in ops[x]
    ):
        return False
    count, extra, own = sum(each.total() for each in alone), alone[side], (a, b)[side]
    sampled = sum(
        heat(case.sides[side].shadow([op], 1)) * extra[signature(op)] / own[signature(op)] for op in ops[side]
    )
    slow, fast = (case.whole(x, match.places[x].holds) for x in (side, 1 - side))
    if not count or case.sides[0].compiler != case.sides[1].compiler:
        return not count
    few = count / len(ops[side]) <= min(_TRIFLING, (slow - fast) / (4 * slow or 1))
    cheap = not match.is_loop and 3 * count * _NANOSECONDS_EACH <= slow - fast
    return (few or cheap) and sampled <= 2 * _TRIFLING * match.places[side].share


def _is_incidental(op: Op, match: Match) -> bool:
    in_harness = not match.is_loop and op.category in ("harness", "safepoint polls")
    return in_harness or (is_plumbing(op) and not op.effect.memory and not op.switches)


def _is_weighty(op: Op) -> bool:
    effect = op.effect
    return (
        effect.slow
        or effect.selects
        or effect.kind == "call"
        or effect.vector_bits != 0
        or op.switches
        or bool(op.routine)
    )


def _hints(profile: Profile, place: Place) -> list[Hint]:
    description = place.description
    if heat(profile.shadow(description.having("atomic instruction"))) >= _AFTER_ATOMICS * place.share:
        return ["cache misses"] if profile.trial.setup.threads == 1 else ["contention"]
    signs: dict[Hint, object] = {
        "mispredictions": two_way_jumps(profile, place),
        "cache misses": description.having("load") or description.having("store"),
        "denormals": any(op.effect.flops for op in description.ops),
    }
    return [hint for hint, is_there in signs.items() if is_there]
