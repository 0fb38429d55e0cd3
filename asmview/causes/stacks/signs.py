"""What the two sides of a branch show: new work, gone work, lost inlining, or the same work at more cost."""

from collections import Counter
from collections.abc import Iterable

from asmview.code.names import is_java_method, is_jdk
from asmview.compare.calls import OWN_TIME, Branch, Stop, cost, key_of, share
from asmview.units import totals

MOST = 0.5
_HARDLY = 0.05  # of the slower side's cost. What the faster side spends less on is new,
_HARDLY_SEEN = 0.1  # if it has less than this of the slower side's share too.
_MOSTLY = 0.8  # of the samples in a method's own code show that it is called, or that it is inlined
_ENOUGH_TO_TELL = 0.5  # percent of the samples, in a method's own code
# Of the faster side's time in a call. If no more than this has kept its cost, all of the call has slowed.
_LEFT_OUT = 0.15
_BEYOND_FORKS = 1.2  # times as slow. Two forks of the same code rarely differ by more.
_ONE_METHOD = 0.7  # of a call's time. One method with as much could be slower itself.


def is_hardly_paid(branch: Branch) -> bool:
    return cost(branch.fast) <= _HARDLY * cost(branch.slow)


def is_new(branch: Branch) -> bool:
    """The share counts too, since a side that is fifty times as fast spends next to nothing anywhere."""
    return is_hardly_paid(branch) and share(branch.fast) <= _HARDLY_SEEN * share(branch.slow)


def new_callees(branch: Branch) -> list[Branch]:
    """Those on which the faster side spends next to nothing by any path below this method, largest first."""
    callees = ((key, each) for key, each in branch.callees.items() if key != OWN_TIME and each.slow)
    new = [each for key, each in callees if is_new(Branch(each.slow, branch.reaching(key).fast))]
    return sorted(new, key=lambda each: -cost(each.slow))


def gone_callees(branch: Branch) -> list[Branch]:
    """As the faster side sees them: their `slow` holds its stops."""
    return new_callees(branch.turned)


def new_gap(branch: Branch) -> float:
    """What its new callees cost, less those that they may have replaced."""
    return cost(slow_stops(new_callees(branch))) - cost(slow_stops(gone_callees(branch)))


def slow_stops(branches: Iterable[Branch]) -> list[Stop]:
    return [stop for each in branches for stop in each.slow]


def novel_stops(branch: Branch) -> list[Stop]:
    """Those that end in work which the faster side never does here, at the first method of that work.

    One unknown method could be a renamed one, so it takes two. All work ends in the same parts of the JDK.
    """
    return [
        stop.moved(places[0])
        for stop, places in _unknown_places(branch)
        if len({stop.keys[at] for at in places}) > 1
        and all(map(is_jdk, filter(is_java_method, stop.keys[places[-1] + 1 :])))
    ]


def detours(branch: Branch) -> list[Stop]:
    """Those that pass a method which the faster side never runs here, at the first such method."""
    return [stop.moved(places[0]) for stop, places in _unknown_places(branch) if places]


def new_caller(branch: Branch) -> str | None:
    """The outermost method through which the slower side mostly gets here, and the faster side never."""
    known = {key for stop in branch.fast for key in stop.keys[: stop.at]}
    callers = (
        (
            next((x.method for x in stop.path.frames[: stop.at] if key_of(x.method) not in known), ""),
            stop.cost,
        )
        for stop in branch.slow
    )
    return next((name for name, each in totals(callers).items() if name and each >= MOST * branch.gap), None)


def _unknown_places(branch: Branch) -> list[tuple[Stop, list[int]]]:
    known = {key for stop in branch.fast for key in stop.keys}
    unknown = {key for stop in branch.slow for key in stop.keys if key not in known and is_java_method(key)}
    return [
        (stop, [at for at in range(stop.at + 1, len(stop.keys)) if stop.keys[at] in unknown])
        for stop in branch.slow
    ]


def is_scaled(branch: Branch) -> bool:
    """Whether all the methods of a call are slower by one factor, as when it is made more often."""
    slow, fast = branch.costs
    if not fast or slow <= fast:
        return False
    ours, theirs = (
        Counter(totals((stop.keys[-1], stop.cost / whole) for stop in stops))
        for stops, whole in ((branch.slow, slow), (branch.fast, fast))
    )
    # If a part p of the faster side's time has kept its cost, p × (1 − fast ÷ slow) of the shares move.
    moved = sum((ours - theirs).values())
    return max(ours.values()) < _ONE_METHOD and moved <= _LEFT_OUT * (1 - fast / slow)


def has_moved_into(caller: Branch, callee: Branch) -> bool:
    """Whether the faster side may have much of the callee's work in the caller's own time.

    The compiler often labels inlined code with its caller alone. New work in the callee is the cause anyway.
    """
    own = caller.callees.get(OWN_TIME)
    return (
        own is not None and -own.gap >= MOST * cost(callee.fast) and cost(detours(callee)) < MOST * callee.gap
    )


def has_lost_inlining(branch: Branch) -> bool:
    """Whether the slower side calls the method and the faster one inlines it, with the same work inside.

    Other work inside a method can be why it is no longer inlined, and is then the cause. Constructors are no
    other work, since inlining lets the compiler drop them.
    """
    (called, slow), (still_called, fast) = _called(branch.slow), _called(branch.fast)
    if slow < _ENOUGH_TO_TELL or called < _MOSTLY * slow or not fast or fast - still_called < _MOSTLY * fast:
        return False
    if cost(branch.slow) < _BEYOND_FORKS * cost(branch.fast):
        return False
    key, calls = key_of(branch.method), branch.where(lambda stop: not stop.keys[-1].endswith("::<init>"))
    elsewhere = calls.where(
        lambda x: x.path.sample.owner.kind == "java" and key not in map(key_of, x.path.sample.stack)
    )
    is_replaced = cost(detours(calls.turned)) >= MOST * cost(branch.fast)
    return not is_replaced and max(cost(detours(calls)), new_gap(calls), elsewhere.gap) < MOST * branch.gap


def _called(stops: list[Stop]) -> tuple[float, float]:
    """The share of the compiled code that is the method's own, and that of all code which holds the method.

    Only the top of a stack is counted, since a sampler may not know what is inlined further down.
    """
    called = whole = 0.0
    for stop in stops:
        sample, key = stop.path.sample, stop.keys[stop.at]
        if sample.owner.compiler != "c1" and sample.owner.kind == "java" and key in map(key_of, sample.stack):
            whole += sample.share
            called += sample.share if key_of(sample.owner.name) == key else 0
    return called, whole
