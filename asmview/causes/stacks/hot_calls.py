"""For one run: the lines of own code that hand the most time to other code, that wait, or that allocate."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from asmview.causes.facts import ALONE, Evidence, Facts, Site, Words
from asmview.causes.stacks.classics import Mistake, mistake_in
from asmview.causes.stacks.signs import MOST
from asmview.causes.stacks.trails import cite_stops, deepest_holder, heaviest, wait_advice, waiter, with_path
from asmview.code.catalogue import BY_NAME, describe
from asmview.code.names import is_java_method
from asmview.code.threads import GC
from asmview.code.waits import LOCKING, WAIT_WORDS, WaitKind
from asmview.compare.calls import Stop, cost, stops_of
from asmview.model.code import Frame
from asmview.profile.advice import Edit
from asmview.profile.calls import last_own
from asmview.profile.results import WAITING, Allocation, Profile
from asmview.units import figure, listed, percent, sentences

HOT_CALL = "hot-call"
_LEAST_SHARE = 10.0  # percent of the samples
_LEAST_FOR_THE_FIRST = 3.0  # In a flat profile the first line is named all the same, unless it is noise.
_NOTABLE_CALLEE = 0.2  # of what the line hands away


class StackSign(NamedTuple):
    kind: str
    facts: Facts
    share: float


class HotCall(Facts, frozen=True):
    caller: Site
    callees: list[str]
    holder: str | None  # of most of that time, further down
    mistake: Mistake | None
    proof: Evidence
    has_callbacks: bool  # into own code, whose time is that of other lines

    def words(self) -> Words:
        subject = "what that line calls" if self.caller.line else "that call"
        reason = f"Most of that is spent in {self.holder}." if self.holder else ""
        if self.mistake and self.mistake.work not in self.callees:
            reason = f"Much of that is spent in {self.mistake.work}."
        return Words(
            f"{self.caller.as_subject} hands time to {listed(list(map(describe, self.callees)))}",
            [self.proof],
            f"Without its calls back into your code, {subject}"
            if self.has_callbacks
            else subject.capitalize(),
            reason,
            advice=[Edit(self.mistake.classic.advice, self.mistake.site.method)] if self.mistake else [],
        )


class Waits(Facts, frozen=True):
    waiter: Site
    wait: WaitKind
    call: str | None  # the one in which it waits
    mistake: Mistake | None
    proof: Evidence

    def words(self) -> Words:
        advice = [Edit(self.mistake.classic.advice, self.mistake.site.method)] if self.mistake else []
        return Words(
            f"{self.waiter.as_subject} {WAIT_WORDS[self.wait]}" + (f", in {self.call}" if self.call else ""),
            [self.proof],
            "That wait",
            advice=[*advice, *wait_advice(self.wait, self.waiter.method)],
        )


class Allocates(Facts, frozen=True):
    line: Allocation
    source: str

    def words(self) -> Words:
        line = self.line
        size = f", or {figure(line.bytes)} B/op" if line.bytes else ""
        text = f"the stacks through that line, which allocate {percent(line.share)} of the bytes together"
        return Words(
            f"{Site(line.method, line.line).as_subject} leads to most of the allocation"
            if line.share > 100 * MOST
            else f"{Site(line.method, line.line).as_subject} leads to more allocation than any other",
            [Evidence(ALONE, line.path.sample.line, text, source=self.source)],
            "The collector, with its pauses for all allocation,",
            sentences(f"That is {percent(line.share)} of the bytes{size}, above all for {line.classes[0]}."),
        )


def signs_in(profile: Profile) -> list[StackSign]:
    """The largest first."""
    stops = stops_of(profile, 1)
    signs = sorted([*_calls(profile, stops), *_waits(profile, stops)], key=lambda sign: -sign.share)
    large = [each for each in signs if each.share >= _LEAST_SHARE]
    return [*(large or [x for x in signs[:1] if x.share >= _LEAST_FOR_THE_FIRST]), *_pauses(profile, stops)]


def _calls(profile: Profile, stops: list[Stop]) -> Iterator[StackSign]:
    """Without line numbers, each callee stands for a line."""
    lines: dict[object, list[Stop]] = defaultdict(list)
    for stop in (each for each in stops if not each.path.sample.wait):
        place = last_own(stop.path.frames, profile.own)
        if place is not None and (moved := stop.moved(place)).below and _is_a_call(moved.below[0].method):
            lines[moved.frame, moved.frame.line or moved.below[0].method].append(moved)
    for line in (each for each in lines.values() if cost(each) >= _LEAST_FOR_THE_FIRST):
        callees: dict[str, list[Stop]] = defaultdict(list)
        for stop in line:
            callees[stop.below[0].method].append(stop.moved(stop.at + 1))
        names = sorted(callees, key=lambda name: -cost(callees[name]))
        names = [
            names[0],
            *(name for name in names[1:] if cost(callees[name]) >= _NOTABLE_CALLEE * cost(line)),
        ]
        caller = Site(line[0].frame.method, line[0].frame.line)
        facts = HotCall(
            ALONE,
            names[0],
            caller,
            names,
            deepest_holder(callees[names[0]], MOST * cost(line)),
            _mistake(profile, line),
            cite_stops(ALONE, profile, line, "that leave your code there"),
            _has_callbacks(profile, line[0].frame, callees),
        )
        yield StackSign(HOT_CALL, with_path(facts, callees[names[0]], profile.own), cost(line))


def _has_callbacks(profile: Profile, frame: Frame, callees: Container[str]) -> bool:
    def calls_back(frames: Sequence[Frame]) -> bool:
        above = frames[: last_own(frames, profile.own) or 0]
        return any(caller == frame and callee.method in callees for caller, callee in pairwise(above))

    return any(calls_back(each.frames) for each in profile.paths)


def _is_a_call(name: str) -> bool:
    """Whether the source asks for it. Dispatch, allocation and barriers are the cost of the line itself."""
    return is_java_method(name) or (name in BY_NAME and bool(BY_NAME[name].tags))


def _waits(profile: Profile, stops: list[Stop]) -> Iterator[StackSign]:
    lines: dict[object, list[Stop]] = defaultdict(list)
    for stop in (each for each in stops if each.path.sample.wait):
        # -prof stack does not tell the benchmark's threads from idle ones.
        if (place := last_own(stop.path.frames, profile.own)) is not None:
            lines[stop.path.frames[place], stop.path.sample.wait].append(stop.moved(place))
    for line in lines.values():
        first, wait = line[0], line[0].path.sample.wait or "native"
        call = heaviest(line, lambda stop: stop.below[0].method)[0].below[0].method
        site = Site(first.frame.method, first.frame.line)
        proof = cite_stops(ALONE, profile, line, "with a wait there")
        routine = waiter(max(line, key=lambda stop: stop.cost)).frame.method
        facts = Waits(
            ALONE, routine, site, wait, call if is_java_method(call) else None, _mistake(profile, line), proof
        )
        reached = [each for each in map(waiter, line) if each.frame.method == routine]
        yield StackSign(
            "locks" if wait in LOCKING else WAITING, with_path(facts, reached, profile.own), cost(line)
        )


def _pauses(profile: Profile, stops: list[Stop]) -> Iterator[StackSign]:
    paused = cost(stop for stop in stops if stop.keys[-1] == GC)
    if paused >= _LEAST_SHARE and profile.allocations and profile.traces:
        line = profile.allocations[0]
        facts = Allocates(ALONE, line.method, line, profile.traces.source)
        yield StackSign("allocation", with_path(facts, [allocating(line)], profile.own), paused)


def allocating(line: Allocation) -> Stop:
    """Its hottest path, at that line."""
    place = max(at for at, x in enumerate(line.path.frames) if (x.method, x.line) == (line.method, line.line))
    return Stop(line.path, (), place, line.share)


def _mistake(profile: Profile, line: list[Stop]) -> Mistake | None:
    return mistake_in(((stop.path.frames[stop.at :], stop.cost) for stop in line), profile.own, cost(line))
