"""Sets a recording's kinds of stack on one scale: samples of the CPU, waits, and the collector's pauses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from asmview.code.waits import WaitKind, wait_of
from asmview.model.log import Trial
from asmview.model.stacks import Stack, StackFrame, Stacks
from asmview.profile.stacks.roots import with_roots
from asmview.profile.stacks.threads import Role, Roles, without_timing

_SLOWEST_TICK = 10_000_000  # nanoseconds. A timer keeps an interval from this on, and perf events keep any.
_HARDLY = 0.03  # of the time. A thread that Flight Recorder sees less often than this hardly ran.


class Weighed(NamedTuple):
    stack: Stack
    role: Role
    weight: float  # in samples of the CPU, or of whatever the stacks count
    wait: WaitKind | None = None


class Weights(Struct, frozen=True):
    stacks: list[Weighed]
    paused: float  # the weight of the collector's pauses
    count: int  # of the samples that the weights of the timed work rest on
    coverage: float | None = None  # the part of the benchmark's time that has a weight
    unseen: float | None = None  # the part that Flight Recorder missed, and that its samples stand in for

    @property
    def timed(self) -> list[Weighed]:
        return [each for each in self.stacks if each.role.kind == "timed"]

    @property
    def total(self) -> float:
        """That of the timed work."""
        return self.paused + sum(each.weight for each in self.timed)


def weights_of(trial: Trial, stacks: Stacks) -> Weights:
    roles = Roles(stacks)
    seconds = trial.setup.seconds or stacks.seconds
    due = 1e9 * (seconds or 0) * (trial.setup.threads or 1)  # nanoseconds of the benchmark's threads
    if stacks.sampler == "jfr":
        return _of_flight_recorder(stacks, roles, due, trial.setup.threads or 1)
    if stacks.wall and not stacks.cpu:
        return _of_wall_clock(weighed(stacks.wall, roles))
    running = weighed(stacks.cpu or stacks.counts or stacks.allocations, roles)
    is_exact = stacks.engine == "perf_events" or (stacks.interval or 0) >= _SLOWEST_TICK
    interval = stacks.interval if is_exact and stacks.cpu else None
    if wall := _own(weighed(stacks.wall, roles, stacks.cpu)):
        ratio = stacks.wall_interval / interval if interval and stacks.wall_interval else None
        return _with_waits(running, wall, ratio)
    paused = sum(each.weight for each in running if each.role.kind == "pause") if stacks.cpu else 0
    covered = paused + sum(each.weight for each in _own(running))
    coverage = covered * interval / due if interval and due and stacks.total is None else None
    return Weights(running, paused, _count(running), coverage)


def weighed(stacks: Sequence[Stack], roles: Roles, others: Sequence[Stack] = ()) -> list[Weighed]:
    """`others` may show the callers of those that have lost them."""
    whole = with_roots(stacks, others)
    found = without_timing([roles.of(each) for each in whole], whole)
    return [Weighed(stack, role, stack.weight) for stack, role in zip(whole, found, strict=True)]


def _own(stacks: list[Weighed]) -> list[Weighed]:
    return [each for each in stacks if each.role.kind not in ("pause", "other")]


def _count(stacks: list[Weighed]) -> int:
    return sum(each.stack.weight for each in stacks if each.role.kind == "timed")


def _of_wall_clock(stacks: list[Weighed]) -> Weights:
    """Other threads are sampled while they are idle too, so they are left out."""
    own = [each._replace(wait=wait_of(each.stack)) for each in _own(stacks)]
    paused = sum(each.weight for each in own if each.wait == "pause" and each.role.kind == "timed")
    return Weights([each for each in own if each.wait != "pause"], paused, _count(own))


def _with_waits(running: list[Weighed], wall: list[Weighed], ratio: float | None) -> Weights:
    """A wait is the time of the wall clock at a blocking call, less that of the CPU there.

    `ratio` is how many samples of the CPU one of the wall clock stands for. Where a timer has set its own
    pace, the samples outside waits tell that.
    """
    wall = [each._replace(wait=wait_of(each.stack)) for each in wall]
    busy: dict[object, float] = defaultdict(float)
    for each in _own(running):
        busy[_site(each.stack, wait_of(each.stack))] += each.weight
    awake = sum(each.weight for each in wall if not each.wait)
    scale = ratio or (busy[None] / awake if awake and busy[None] else 1)
    blocked: dict[object, list[Weighed]] = defaultdict(list)
    for each in (each for each in wall if each.wait):
        blocked[_site(each.stack, each.wait)].append(each)
    waits = []
    for site, own in blocked.items():
        if (weight := scale * sum(each.weight for each in own) - busy[site]) > 0:
            waits.append(max(own, key=lambda each: each.weight)._replace(weight=weight))
    pauses = [each for each in waits if each.wait == "pause"]
    covered = sum(each.weight for each in (*_own(running), *waits))
    return Weights(
        [*running, *(each for each in waits if each.wait != "pause")],
        sum(each.weight for each in pauses if each.role.kind == "timed"),
        _count(running) + _count([each for each in wall if each.wait]),
        covered / (scale * sum(each.weight for each in wall)) if ratio else None,
    )


def _site(stack: Stack, wait: WaitKind | None) -> object:
    """The same for all samples of one blocking call, however its callers were compiled."""
    return wait and (wait, *((frame.method, frame.line) for frame in stack.frames if _is_a_caller(frame)))


def _is_a_caller(frame: StackFrame) -> bool:
    return frame.is_java and frame.kind != "native"


def _of_flight_recorder(stacks: Stacks, roles: Roles, due: float, threads: int) -> Weights:
    """Its waits and pauses are measured, and its samples share the rest, since it drops many of them."""
    interval = stacks.interval or _SLOWEST_TICK
    waits = [
        each._replace(weight=each.weight / interval, wait=wait_of(each.stack))
        for each in _own(weighed(stacks.waits, roles, stacks.cpu))
    ]
    timed_calls = Counter(each.wait for each in waits if each.role.kind == "timed")
    native = [
        each._replace(weight=each.weight * (stacks.native_interval or interval) / interval)
        for each in _own(weighed(stacks.native, roles, stacks.cpu))
        if not timed_calls[wait_of(each.stack)]  # Those are counted among the waits.
    ]
    running = weighed(stacks.cpu, roles) + native
    paused = sum(stacks.pauses or ()) * threads / interval
    measured = paused + sum(each.weight for each in waits)
    seen, left = sum(each.weight for each in _own(running)), max(due / interval - measured, 0)
    count = _count(running) + round(sum(each.weight for each in waits if each.role.kind == "timed"))
    if not due:
        return Weights([*running, *waits], paused, count)
    if seen < _HARDLY * left:
        return Weights([*running, *waits], paused, count, coverage=(seen + measured) * interval / due)
    scale = left / seen if left > seen else 1
    scaled = [each._replace(weight=each.weight * scale) for each in running]
    return Weights([*scaled, *waits], paused, count, unseen=max(left - seen, 0) * interval / due)
