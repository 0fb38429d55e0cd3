"""The path that a finding gives, its evidence, and where its time goes from there."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from asmview.causes.facts import Evidence, Facts, Site
from asmview.code.names import is_java_method, is_jdk
from asmview.code.packages import OwnCode
from asmview.code.waits import WaitKind
from asmview.compare.calls import Stop, cost, share
from asmview.compare.sides import Side
from asmview.model.code import Frame
from asmview.profile.advice import Edit
from asmview.profile.calls import ALL, last_own, without_rounds
from asmview.profile.results import Profile
from asmview.units import percent

K = TypeVar("K", bound=Hashable)
F = TypeVar("F", bound=Facts)
_WAIT_ADVICE: dict[WaitKind, str] = {
    "monitor": "Do less while the monitor is held, or give each thread an object of its own.",
    "lock": "Do less while the lock is held, or give each thread data of its own.",
    "sleep": "If it sleeps in order to poll, wait for the result itself, as Future.get does.",
}


def heaviest(stops: Iterable[Stop], key: Callable[[Stop], K]) -> list[Stop]:
    """The group with the largest cost."""
    groups: dict[K, list[Stop]] = defaultdict(list)
    for stop in stops:
        groups[key(stop)].append(stop)
    return max(groups.values(), key=cost)


def with_path(facts: F, stops: Sequence[Stop], own: OwnCode) -> F:
    """Down to where the stops stand, through the line of own code that most of them come by."""

    def own_frame(stop: Stop) -> Frame | None:
        place = last_own(stop.path.frames[: stop.at + 1], own)
        return None if place is None else stop.path.frames[place]

    stop = heaviest(heaviest(stops, own_frame), lambda each: each.path.frames[: each.at + 1])[0]
    frame, frames = own_frame(stop), without_rounds(stop.path.frames[: stop.at + 1])
    path = tuple(Site(each.method, each.line) for each in frames if each.method != ALL)
    return replace(facts, path=path, own_site=Site(frame.method, frame.line) if frame else None)


def cite_stops(side: Side, profile: Profile, stops: Sequence[Stop], what: str) -> Evidence:
    """`what` says which stacks these are. A figure that is a sum says so."""
    source = profile.traces.source if profile.traces else ""
    if not stops:
        return Evidence(side, 0, f"no stack {what}", source=source)
    line = max(stops, key=lambda stop: stop.cost).path.sample.line
    lines = {stop.path.sample.line for stop in stops}
    held = percent(share(stops))
    if line and len(lines) == 1:
        return Evidence(side, line, f"{held} in the stack {what}", source=source)
    stacks = f"the hottest of {len(lines):,} stacks" if line else "the stacks"
    return Evidence(side, line, f"{stacks} {what}, which hold {held} together", source=source)


def deepest_holder(stops: Sequence[Stop], least: float) -> str | None:
    """The last method below the stops that is worth naming and has this much cost.

    That is one outside the JDK, or one by which the JDK is entered. Its insides tell little, except for
    whose toString it calls.
    """
    named, start = None, stops[0].frame.method
    depth_in_jdk = int(is_jdk(start))
    while going := [stop for stop in stops if stop.below]:
        stops = heaviest(going, lambda stop: stop.below[0].method)
        method = stops[0].below[0].method
        if cost(stops) < least or not is_java_method(method):
            break
        depth_in_jdk = depth_in_jdk + 1 if is_jdk(method) else 0
        is_entry = depth_in_jdk <= 1 or (not named and method.endswith("::toString"))
        named = method if method != start and is_entry else named
        stops = [stop.at_last(stop.next_key) for stop in stops]
    return named


def waiter(stop: Stop) -> Stop:
    """At the last method outside the JDK on a path that waits, which is the one that asks for the wait."""
    frames = enumerate(stop.path.frames)
    places = [at for at, frame in frames if is_java_method(frame.method) and not is_jdk(frame.method)]
    return stop.moved(places[-1] if places else max(len(stop.keys) - 2, 0))


def wait_advice(wait: WaitKind, method: str) -> list[Edit]:
    return [Edit(_WAIT_ADVICE[wait], method)] if wait in _WAIT_ADVICE else []
