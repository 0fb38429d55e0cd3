"""The scores differ and the hot instructions do not, so the cause is the data or the machine."""

from collections import Counter
from typing import Literal

from asmview.causes.case import Case, Match
from asmview.causes.facts import Answers, Facts, Found, Words, cite, hottest, site_in, site_of
from asmview.causes.likeness import signature
from asmview.causes.samples import either, is_timed
from asmview.code.body import Op
from asmview.code.harness import is_plumbing
from asmview.code.names import is_benchmark_method
from asmview.compare.sides import Both
from asmview.compare.sizes import predicted_by_size
from asmview.profile.advice import MISSES, Edit, Step
from asmview.profile.heat import heat
from asmview.profile.loops.places import HOT_PLACE, two_way_jumps
from asmview.profile.results import Place, Profile
from asmview.units import counted, listed

_COVERS = 0.7  # of the gap
# Instructions without a partner are at most this much of a place, and have this much of its samples.
_TRIFLING, _TRIFLING_SAMPLES = 0.1, 0.2
_NANOSECONDS_EACH = 0.35  # a generous cycle, for each such instruction that runs once in an operation
_NEGLIGIBLE = 0.25  # of the place's slowdown, at most, can be theirs by their number
_CHEAP = 1 / 3  # and this much of it by their cycles
_SAME_CHAIN = 1.25  # times as long
_AFTER_ATOMICS = 0.5  # of the samples

Hint = Literal["contention", "mispredictions", "cache misses", "denormals"]
_HINTS: dict[Hint, str] = {
    "contention": "threads that contend for a cache line",
    "mispredictions": "jumps that are harder to predict",
    "cache misses": "cache misses",
    "denormals": "denormal numbers",
}


class SameCode(Facts, frozen=True):
    places: Both[Place]
    hints: list[Hint]
    params: list[str]  # that differ
    is_predicted: bool  # by the sizes that they give
    is_called: bool  # The loop is not the benchmark method's own, and nothing counts its calls.

    def words(self) -> Words:
        params = f" (the runs differ in {listed(self.params)})" if self.params else ""
        more_data = ["more data to work through"] if self.places.a.method or self.params else []
        suspects = listed([*(_HINTS[x] for x in self.hints), *more_data, "a busier machine"], 5)
        cause = f"{'more calls of it, ' if self.is_called else ''}the data{params} or the machine"
        reason = f"So the cause is most likely {cause}. The suspects are {suspects}."
        if self.is_predicted:
            reason = f"So the cause is most likely that there is more to work through{params}."
        nearly = "nearly " if len({len(place.description.ops) for place in self.places}) > 1 else ""
        evidence = [
            cite(side, hottest(ops), f"the hottest of {counted(len(ops), 'instruction')}")
            for side, ops in self.places.map(lambda place: place.description.ops).items()
        ]
        return Words(
            f"The hot code has {nearly}the same instructions in A and B",
            evidence,
            "That code",
            reason,
            advice=[
                Edit(
                    "Give each thread data of its own, a cache line apart.", None, "contention" in self.hints
                ),
                Step(
                    "Count the missed jumps and cache misses of both sides with -prof perfnorm.",
                    not self.is_predicted,
                    counts=MISSES,
                ),
                Step(
                    "Rule out the machine first: asmview record runs both sides in turns.",
                    not self.params,
                    lambda trial: trial.recording is None,
                ),
            ],
        )


def find(case: Case) -> Answers:
    yield from case.unmeasured
    slower = case.from_slower
    if not slower or not slower.own.gap or any(_has_own_stub(*each.profiles) for each in case.both_ways):
        return
    same = list(filter(_is_same, slower.matches))
    test = either(*(match.holds for match in same))
    if same and all(each.price for each in case.profiles) and slower.excess(test) >= _COVERS * slower.own.gap:
        slow, fast = max(same, key=lambda match: slower.excess(match.holds)).both
        ours, theirs = (each.trial.params for each in slower.profiles)
        params = [name for name, value in ours.items() if value != theirs.get(name, value)]
        places, hints = slow.side.both(slow.place, fast.place), _hints(slow.profile, slow.place)
        site = site_in(slow.place) or site_of(hottest(slow.ops))
        times = slower.own.whole_amount(is_timed) / slower.other.whole_amount(is_timed)
        is_predicted = predicted_by_size(theirs, ours, times) is not None
        method = slow.place.method
        is_called = method is not None and not is_benchmark_method(method, slow.profile.trial.benchmark)
        facts = SameCode(
            slow.side, None, places, hints, params, is_predicted, is_called, site=site, likely=True
        )
        yield Found(facts, test, ends_search=True)


def _has_own_stub(own: Profile, other: Profile) -> bool:
    """Calls look alike whether they go straight to a method or through a stub, such as a vtable's."""
    return any(
        routine.kind == "runtime" and routine.called_share >= HOT_PLACE and routine.name not in other.by_name
        for routine in own.routines
    )


def _is_same(match: Match) -> bool:
    slow, fast = match.both
    ours, theirs = ([op for op in each.ops if not _is_incidental(op, match)] for each in match.both)
    if not ours or not theirs or match.is_split or slow.description.elements != fast.description.elements:
        return False
    if not match.is_loop and not (match.counts_compare and match.case.is_printed):
        return False
    chains = sorted(each.description.chain.cycles for each in match.both if each.description.chain)
    own, other = Counter(map(signature, ours)), Counter(map(signature, theirs))
    extra, alone = own - other, (own - other) + (other - own)
    if (chains and chains[-1] > _SAME_CHAIN * chains[0]) or any(
        _is_weighty(op) and signature(op) in unmatched
        for ops, unmatched in ((ours, extra), (theirs, other - own))
        for op in ops
    ):
        return False
    if not alone or slow.profile.compiler != fast.profile.compiler:
        return not alone
    sampled = sum(
        heat(slow.profile.with_skid([op], 1)) * extra[signature(op)] / own[signature(op)] for op in ours
    )
    slowdown = slow.amount - fast.amount
    few = alone.total() / len(ours) <= min(_TRIFLING, _NEGLIGIBLE * slowdown / (slow.amount or 1))
    cheap = not match.is_loop and alone.total() * _NANOSECONDS_EACH <= _CHEAP * slowdown
    return (few or cheap) and sampled <= _TRIFLING_SAMPLES * slow.place.share


def _is_incidental(op: Op, match: Match) -> bool:
    in_harness = not match.is_loop and op.category in ("harness", "safepoint polls")
    is_free = is_plumbing(op) and not op.effect.memory and not op.switches and not op.effect.crosses
    return in_harness or is_free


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
    if heat(profile.with_skid(description.having("atomic instruction"))) >= _AFTER_ATOMICS * place.share:
        return ["cache misses"] if profile.trial.setup.threads == 1 else ["contention"]
    signs: dict[Hint, object] = {
        "mispredictions": two_way_jumps(profile, place),
        "cache misses": description.having("load") or description.having("store"),
        "denormals": any(op.effect.flops for op in description.ops),
    }
    return [hint for hint, is_there in signs.items() if is_there]
