"""What one side calls and the other inlines: a routine, the levels of a recursion, or a call's receivers."""

from collections.abc import Iterator

from asmview.causes.case import Case
from asmview.causes.facts import Answers, CannotTell, Seen
from asmview.causes.rules.inlining import called, dispatch, in_place, recursion, small_callee
from asmview.code.names import method_part
from asmview.profile.results import Profile


def find(case: Case) -> Answers:
    if not all(profile.bodies for profile in case.profiles):
        yield CannotTell("a side has no assembly")
    changes = [list(called.changes_of(each)) for each in case.both_ways]
    changed = {change.called.name for own in changes for change in own}
    for calling, own in zip(case.both_ways, changes, strict=True):
        yield from called.find(calling, own, changed)
        yield from in_place.find(calling, changed)
        yield from dispatch.find(calling, set(map(method_part, changed)))
        yield from small_callee.find(calling, changed)
    yield from recursion.find(case)


def find_alone(profile: Profile) -> Iterator[Seen]:
    yield from dispatch.find_alone(profile)
    yield from small_callee.find_alone(profile)
