"""Two call trees, walked together."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from functools import cached_property, lru_cache

from msgspec import Struct

from asmview.code.names import is_java_method, is_jdk
from asmview.model.code import Frame
from asmview.profile.results import CallPath, Profile
from asmview.units import totals

OWN_TIME = ""  # the key of a method's time outside its callees
_WRAPS = 0.5  # of its time. A method of one side that hands this on to shared ones only wraps them.
_NUMBERED = re.compile(r"(?<=\$)[0-9]+")


class Stop(Struct, frozen=True):
    """A path, and how far it has been walked."""

    path: CallPath
    keys: tuple[str, ...]
    at: int
    cost: float

    @property
    def frame(self) -> Frame:
        return self.path.frames[self.at]

    @property
    def below(self) -> tuple[Frame, ...]:
        return self.path.frames[self.at + 1 :]

    @property
    def next_key(self) -> str:
        """That of the callee, or OWN_TIME at the end of the path."""
        return self.keys[self.at + 1] if self.at + 1 < len(self.keys) else OWN_TIME

    def moved(self, at: int) -> "Stop":
        return Stop(self.path, self.keys, at, self.cost)

    def at_last(self, key: str) -> "Stop":
        """At the innermost call of a method, so that all levels of a recursion count as one."""
        return self.moved(len(self.keys) - 1 - self.keys[::-1].index(key))


class Branch(Struct, frozen=True, dict=True):
    """One method with all that it calls, on the slower side and on the faster one."""

    slow: list[Stop]
    fast: list[Stop]

    @cached_property
    def costs(self) -> tuple[float, float]:
        return cost(self.slow), cost(self.fast)

    @property
    def gap(self) -> float:
        slow, fast = self.costs
        return slow - fast

    @property
    def turned(self) -> "Branch":
        return Branch(self.fast, self.slow)

    @cached_property
    def method(self) -> str:
        return max(self.slow or self.fast, key=lambda stop: stop.cost).frame.method

    @cached_property
    def callees(self) -> "dict[str, Branch]":
        """By their keys. The method's own time is among them, and stays at the method."""

        return self._grouped(_next_of)

    def reaching(self, key: str) -> "Branch":
        """One method below this one, by whatever path."""
        return Branch(
            *([x.at_last(key) for x in side if key in x.keys[x.at + 1 :]] for side in (self.slow, self.fast))
        )

    def costing(self, least: float) -> "list[Branch]":
        """The methods below this one, by whatever path, on which the slower side spends at least so much."""
        costs = totals((key, x.cost) for x in self.slow for key in dict.fromkeys(x.keys[x.at + 1 :]))
        return [self.reaching(key) for key, each in costs.items() if each >= least]

    @cached_property
    def paired_callees(self) -> "list[Branch]":
        """In place of a wrapper or a renamed method, what both sides reach through it."""
        slow, fast = (
            {key for stop in side for key in stop.keys[stop.at + 1 :]} for side in (self.slow, self.fast)
        )
        shared = {key for key in slow & fast if is_java_method(key) and not is_jdk(key)}

        def onward(stop: Stop) -> Stop | None:
            return next((stop.at_last(key) for key in stop.keys[stop.at :] if key in shared), None)

        paired = Branch([], [])
        for each in (each for key, each in self.callees.items() if key != OWN_TIME):
            alone = [] if each.slow and each.fast else each.slow or each.fast
            wraps = bool(alone) and cost(filter(onward, alone)) >= _WRAPS * cost(alone)
            paired.slow.extend((wraps and onward(stop)) or stop for stop in each.slow)
            paired.fast.extend((wraps and onward(stop)) or stop for stop in each.fast)
        return list(paired._grouped(lambda stop: (stop.keys[stop.at], stop)).values())

    def into(self, keys: Container[str]) -> "Branch":
        """The paths that go on to one of these callees. They stay at this method."""
        return self.where(lambda stop: stop.next_key in keys)

    def where(self, wanted: Callable[[Stop], bool]) -> "Branch":
        return Branch(list(filter(wanted, self.slow)), list(filter(wanted, self.fast)))

    def without(self, part: "Branch") -> "Branch":
        taken = {id(stop.path) for stop in (*part.slow, *part.fast)}
        return self.where(lambda stop: id(stop.path) not in taken)

    def _grouped(self, keyed: Callable[[Stop], tuple[str, Stop]]) -> "dict[str, Branch]":
        groups: dict[str, Branch] = defaultdict(lambda: Branch([], []))
        for key, stop in map(keyed, self.slow):
            groups[key].slow.append(stop)
        for key, stop in map(keyed, self.fast):
            groups[key].fast.append(stop)
        return dict(groups)


def _next_of(stop: Stop) -> tuple[str, Stop]:
    key = stop.next_key
    return key, stop if key == OWN_TIME else stop.at_last(key)


def cost(stops: Iterable[Stop]) -> float:
    return sum(stop.cost for stop in stops)


def share(stops: Iterable[Stop]) -> float:
    return sum(stop.path.sample.share for stop in stops)


@lru_cache(maxsize=1 << 14)
def key_of(method: str) -> str:
    """The numbers of anonymous classes and of lambdas shift between versions."""
    return _NUMBERED.sub("", method)


def stops_of(profile: Profile, price: float) -> list[Stop]:
    """All its paths, at their root."""
    return [
        Stop(path, tuple(key_of(frame.method) for frame in path.frames), 0, path.sample.share * price)
        for path in profile.paths
    ]
