"""Which method around a hot loop is compiled as the root varies between runs of the same code."""

from asmview.causes.case import Case
from asmview.causes.rules.inlining.callees import ENTERED_OFTEN, entering
from asmview.code.names import is_harness, is_jmh_stub, method_part
from asmview.profile.heat import heat
from asmview.profile.loops.places import HOT_LOOP
from asmview.profile.results import Profile, Sighting

# JMH's stub calls the benchmark once for each operation, which matters only to one that is over this fast.
_ENTERED_FOR_LITTLE = 0.25
_HOLDS_LOOP = 1 / 3  # of a method's samples are in a loop that is its own work
_AROUND_LOOP = 0.2  # of them are outside it, if it makes few trips


def root_has_moved(case: Case, name: str, inlined: Sighting) -> bool:
    """Whether that is all there is to a method that the own side calls and the other inlines."""
    (calling, inlining), site = case.profiles, inlined.site
    entered = entering(calling, name) if case.own.is_slower else 0
    in_stub = site and is_jmh_stub(site.method) and not is_harness(name)
    is_benchmark = (inlining.trial.benchmark or "").endswith(f".{method_part(name)}")
    if in_stub or (is_benchmark and not (site and site.bci >= 0)):
        return entered < _ENTERED_FOR_LITTLE
    # Where the inlining side's loop is not printed whole, the same loop on the calling side has to tell.
    is_printed = inlining.loops and (inlining.loops[0].share or 0) >= HOT_LOOP
    holds_loop = _holds_hottest_loop(inlining, name) or (
        not is_printed and _holds_hottest_loop(calling, name)
    )
    return (
        holds_loop and entered < ENTERED_OFTEN and not (case.own.is_slower and _loops_briefly(calling, name))
    )


def _loops_briefly(profile: Profile, name: str) -> bool:
    """Whether a method's loop makes so few trips that the code around it takes much of its time."""
    looping = max((heat(x.members | x.nested) for x in profile.places if x.root == name), default=0)
    whole = sum(body.share for body in profile.bodies if body.owner.name == name)
    return _HOLDS_LOOP * whole <= looping <= (1 - _AROUND_LOOP) * whole and looping > 0


def _holds_hottest_loop(profile: Profile, name: str) -> bool:
    loop = profile.loops[0] if profile.loops else None
    total = sum(sample.share for sample in profile.samples if name in sample.stack)
    return loop is not None and name in loop.holders and (loop.share or 0) >= _HOLDS_LOOP * total
