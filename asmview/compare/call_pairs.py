"""The call trees of both sides as one, with the change in cost at every call."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from asmview.code.names import is_jdk
from asmview.compare.sides import Both, Side
from asmview.profile.calls import ALL
from asmview.profile.results import Call, Profile
from asmview.profile.statistics import Amount, sampling_error, within_sampling_error

_ONE_PATH = 0.9  # of a method's time has to come by one path, for that to stand for the method


class CallPair(Struct, frozen=True):
    """One method by one path. Lines are left out of the path, since an edit shifts them."""

    method: str
    sides: Both[Call | None]
    delta: float  # in cost, or in points of the samples where a side has no costs
    growth: float  # that as a part of the dearer side, from −1 to 1
    within_noise: bool
    calls: "list[CallPair]"  # the dearest first
    is_moved: bool = False  # The other side has it by another path, and the change is against that.


def paired_calls(profiles: Both[Profile], is_established: bool) -> CallPair | None:
    """None unless both have call stacks.

    Without an established gap the scores may differ by chance, so a call has to differ in its share too.
    """
    a, b = profiles
    if not (a.calls and b.calls and a.traces and b.traces):
        return None
    prices = Both(a.traces.price, b.traces.price) if a.traces.price and b.traces.price else Both(1.0, 1.0)
    roots = Both(a.calls, b.calls)
    if ALL in (roots.a.method, roots.b.method):
        roots = roots.map(_below_all)
    pairing = _Pairing(prices, Both(a.traces.count, b.traces.count), is_established)
    return pairing.shared(" vs ".join(dict.fromkeys(root.method for root in roots)), roots)


class _Pairing(Struct, frozen=True):
    prices: Both[float]
    counts: Both[int | None]
    is_established: bool

    def shared(self, method: str, calls: Both[Call]) -> CallPair:
        """A rename or a new wrapper puts the same work below other callers, where it is looked for."""
        below = calls.map(lambda call: {each.method: each for each in call.calls})
        lone = Both(
            *([x for x in calls.of(side).calls if x.method not in below.of(side.other)] for side in Side)
        )
        found = lone.map(_by_one_path) if all(lone) else Both({}, {})

        @cache
        def moved(name: str) -> CallPair:
            return self.shared(name, Both(found.a[name], found.b[name]))

        def counterpart(side: Side, call: Call) -> CallPair | None:
            has_moved = found.of(side).get(call.method) is call and call.method in found.of(side.other)
            return _seen_from(side, moved(call.method)) if has_moved else None

        pairs = [self.shared(name, Both(x, below.b[name])) for name, x in below.a.items() if name in below.b]
        pairs += [self._alone(side, call, counterpart) for side, own in lone.items() for call in own]
        return self._pair(method, Both(*calls), pairs)

    def _alone(
        self, side: Side, call: Call, counterpart: Callable[[Side, Call], CallPair | None]
    ) -> CallPair:
        return counterpart(side, call) or self._pair(
            call.method, side.both(call, None), (self._alone(side, each, counterpart) for each in call.calls)
        )

    def _pair(self, method: str, calls: Both[Call | None], below: Iterable[CallPair]) -> CallPair:
        costs, shares = self._amounts(calls, self.prices), self._amounts(calls, Both(1.0, 1.0))
        a, b = (each.cost or 0 for each in costs)
        is_noise = _agree(*costs) or (not self.is_established and _agree(*shares))
        dearest = sorted(
            below, key=lambda pair: -sum(x.cost or 0 for x in self._amounts(pair.sides, self.prices))
        )
        return CallPair(method, calls, b - a, (b - a) / (max(a, b) or 1), is_noise, dearest)

    def _amounts(self, calls: Both[Call | None], prices: Both[float]) -> list[Amount]:
        shares = (call.share if call else 0.0 for call in calls)
        return [
            Amount(share, share * price, (sampling_error(share, count) or 0) * price)
            for share, price, count in zip(shares, prices, self.counts, strict=True)
        ]


def _agree(a: Amount, b: Amount) -> bool:
    """A share of 100% has no sampling error, and yet two sums of floats differ."""
    return math.isclose(a.cost or 0, b.cost or 0) or within_sampling_error(a, b)


def _below_all(root: Call) -> Call:
    return root if root.method == ALL else Call(ALL, None, root.share, root.cost, (root,))


def _by_one_path(calls: list[Call]) -> dict[str, Call]:
    """The Java methods among and below these. Not the JDK's, which unrelated code shares."""
    found: dict[str, list[Call]] = defaultdict(list)
    for call in _outermost(calls, frozenset()):
        if "::" in call.method and not is_jdk(call.method):
            found[call.method].append(call)
    dearest = {name: max(own, key=lambda call: call.share) for name, own in found.items()}
    return {
        name: x for name, x in dearest.items() if x.share >= _ONE_PATH * sum(y.share for y in found[name])
    }


def _outermost(calls: Iterable[Call], above: frozenset[str]) -> Iterator[Call]:
    for call in calls:
        if call.method not in above:
            yield call
        yield from _outermost(call.calls, above | {call.method})


def _seen_from(side: Side, pair: CallPair) -> CallPair:
    return replace(
        pair,
        sides=side.both(pair.sides.of(side), None),
        calls=[_seen_from(side, each) for each in pair.calls if each.sides.of(side)],
        is_moved=pair.is_moved or all(pair.sides),
    )
