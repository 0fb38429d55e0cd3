"""One side spends the gap in routines that the other does not show, or far longer in the same one."""

import re
import shlex
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from asmview.causes.case import Case
from asmview.causes.facts import Answers, CannotTell, Evidence, Facts, Found, Site, Words, cite, cite_routine
from asmview.causes.fork import SampleTest
from asmview.causes.forms import Forms, forms_of, namesakes_of
from asmview.causes.samples import either, in_code_of, is_java, is_unprinted
from asmview.code.body import Op
from asmview.code.catalogue import BY_NAME, describe
from asmview.code.names import (
    NAMELESS_STUBS,
    SymbolKind,
    is_benchmark_method,
    is_harness,
    is_jdk,
    is_vector_api,
)
from asmview.compare.sides import Side
from asmview.profile.advice import Step
from asmview.profile.costs import MATTERS
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.results import Profile, Routine, Sample
from asmview.units import listed, percent

_TIMES = 3  # the other side's cost. Less can be the same work, credited to other routines.
_TIMES_THE_UNNAMED = 2  # what the other side spends in code of its own or without a name
_NOTABLE = 0.1  # of the gap
_NEARLY_ALL = 0.9  # of the other side's cost has the routine's name, for no other form to be mentioned
_MOSTLY = 0.5  # of a routine is in its own compilation, for the row of that to stand for it
_NAMED = 0.75  # of the cost is in the routines that are named, or the others are mentioned
_MOST_GROUPS = 3
_MORE_OFTEN = (
    "Most likely it is called more often there, has more to do in each call, waits for memory, or runs on a "
    "slower machine."
)
_MECHANISMS = {
    "method handles": r"java\.lang\.invoke\.|^MethodHandle::",
    "reflection": r"java\.lang\.reflect\.|jdk\.internal\.reflect\.",
    "regular expressions": r"java\.util\.regex\.",
    "streams": r"java\.util\.stream\.",
}


class _Group(NamedTuple):
    name: str
    share: float
    largest: Routine
    op: Op | None  # its hottest, if it is inlined


class Unshown(Facts, frozen=True):
    groups: list[_Group]
    other: Routine
    has_more: bool  # than those groups
    is_replaced: bool  # by code of the other side's, which may do the same job

    def words(self) -> Words:
        more = ["smaller routines"] if self.has_more else []
        names = listed([*(group.name for group in self.groups[:_MOST_GROUPS]), *more], _MOST_GROUPS + 1)
        evidence = cite_routine(self.side.other, self.other)
        for _, share, largest, op in self.groups[:_MOST_GROUPS]:
            evidence += (
                [cite(self.side, op, f"in {largest.name}; such code sums to {percent(share)}")]
                if op
                else cite_routine(self.side, largest)
            )
        headline = f"{self.side.letter} spends time in {names}, which {self.side.other.letter} does not show"
        subject, reason = "Code that only one side shows", ""
        if self.is_replaced:
            headline = (
                f"{self.side.letter} spends time in {names}, where {self.side.other.letter} runs other code"
            )
            subject, reason = "The code that differs", "Both may do the same job, so their costs are netted."
        # Whether the work is needed is not known, so all that can be said is where to look.
        advice = _who_calls(self.groups[0].largest, not self.site)
        return Words(headline, evidence, subject, reason, advice=[advice])


class Longer(Facts, frozen=True):
    routine: str
    forms: Forms
    theirs: list[Routine]  # the same routine on the other side, or its namesakes
    times: float
    is_netted: bool  # with code that may do the same work without that name

    def words(self) -> Words:
        this, other, times = self.side.letter, self.side.other, f"{self.times:,.1f}× as long"
        headline = f"{this} spends {times} as {other.letter} in {describe(self.routine)}"
        reason = _MORE_OFTEN
        if self.forms.namesakes:
            reason = "Most likely these do the same job, in code that an edit has moved."
            names = listed([each.name for each in self.theirs], _MOST_GROUPS)
            headline = f"{this} spends {times} in {self.routine} as {other.letter} in {names}"
        evidence = _cite_form(self.side, self.forms.routine)
        for each in self.theirs[:_MOST_GROUPS]:
            evidence += _cite_form(other, each)
        return Words(
            headline + (", with the code that may do the same work" if self.is_netted else ""),
            evidence,
            "It",
            reason,
            advice=[_who_calls(self.forms.routine, not self.forms.namesakes)],
        )


def _cite_form(side: Side, routine: Routine) -> list[Evidence]:
    """Its row, unless most of it is inlined."""
    if routine.inline and (not routine.home or routine.called_share < _MOSTLY * (routine.share or 0)):
        return [cite(side, routine.inline.op, f"in {routine.name}, which is inlined")]
    return cite_routine(side, routine)


def _who_calls(routine: Routine, fits: bool) -> Step:
    return Step(f"show --routine {shlex.quote(routine.name)} says who calls it.", fits and bool(routine.call))


def find(case: Case) -> Answers:
    if not all(each.samples and each.price for each in case.profiles):
        yield CannotTell("a side has no costs")
    elif (slower := case.from_slower) and slower.own.gap:
        if slower.other.whole_share(lambda sample: bool(sample.op) and not sample.is_printed) >= HOT_PLACE:
            yield CannotTell(f"{slower.other.letter}'s instructions are missing, and may do the same work")
            return
        yield from _unshown(slower, slower.own.gap)
        yield from _longer(slower, slower.own.gap)


def _unshown(case: Case, gap: float) -> Answers:
    slow, fast = case.both
    groups = _groups(case, gap)
    is_unshown = case.on_each(partial(_has_entry, case), partial(_has_entry, case.turned))
    # A method can be inlined without a trace, so it is extra only if the other side has no time for it.
    hidden = fast.whole_amount(lambda sample: is_java(sample) and not is_unshown(sample))
    extra = slow.amount(is_unshown)
    if any(x.largest.kind == "java" for x in groups) and extra <= hidden * (
        _TIMES if case.same_benchmark else 1
    ):
        return
    # With as much of its own on the other side, it is the same work under another name.
    forms = [forms_of(case, each.largest) for each in groups]
    instead = fast.amount(either(is_unshown, _is_nameless, *(each.holds for each in forms)))
    instead += max((_unprinted(case, each.largest) for each in groups), default=0)
    if groups and extra >= max(_TIMES_THE_UNNAMED * instead, instead + _NOTABLE * gap):
        seen = groups[0].largest.inline or groups[0].largest.call
        caller = seen.site if seen else None
        is_named = caller and not is_jdk(caller.method) and not is_harness(caller.method)
        site = Site(caller.method, caller.line) if caller and is_named else None
        other = max(fast.profile.routines, key=lambda routine: routine.called_share)
        # The work may have moved into a method that both sides have.
        with_java = either(is_unshown, is_java)
        test = with_java if case.excess(is_unshown) - case.excess(with_java) >= _NOTABLE * gap else is_unshown
        has_more = sum(x.share for x in groups[:_MOST_GROUPS]) < _NAMED * slow.share(is_unshown)
        is_replaced = fast.amount(test) >= _NOTABLE * extra
        yield Found(
            Unshown(slow.side, None, groups, other, has_more, is_replaced, site=site), test, core=is_unshown
        )


def _groups(case: Case, gap: float) -> list[_Group]:
    """The own side's routines that the other does not show, by class or by mechanism."""
    slow, fast = case.profiles
    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    shown = {_group_of(routine) for routine in fast.routines if (routine.share or 0) >= MATTERS}
    for sample in case.own.unclaimed:
        if name := _entry(case, sample):
            group = _group_of(slow.by_name[name])
            is_shared = group in shown or f"{group}." in (fast.trial.benchmark or "")
            shares[name if is_shared else group][name] += sample.share
    groups = []
    for group, members in sorted(shares.items(), key=lambda item: -sum(item[1].values())):
        largest, share = slow.by_name[max(members, key=members.__getitem__)], sum(members.values())
        if share * (slow.price or 0) >= _NOTABLE * gap:
            is_inlined = largest.called_share < _MOSTLY * members[largest.name]
            inlined = largest.inline.op if largest.inline and is_inlined else None
            # The other side may use the rest of a class.
            name = (
                largest.name
                if len(members) == 1 and group not in _MECHANISMS and largest.kind == "java"
                else group
            )
            groups.append(_Group(name, share, largest, inlined))
    return groups


def _has_entry(case: Case, sample: Sample) -> bool:
    return _entry(case, sample) is not None


def _entry(case: Case, sample: Sample) -> str | None:
    """The outermost routine of one of the own side's samples that the other side does not show."""
    own, other = case.profiles
    if sample.owner.background or sample.owner.kind in ("unresolved", "interpreter", "kernel"):
        return None
    if _only_form_differs(case, sample.owner.name, sample.owner.kind):
        return None
    if sample.owner.kind == "runtime" and _nameless_stub(other):
        return None
    # Code that is not printed does not show which methods are inlined into it.
    is_comparable = case.other.is_printed or not case.same_benchmark or sample.owner.kind != "java"
    stack = sample.stack if is_comparable else sample.stack[:1]
    # Where the Vector API becomes instructions, the tag of one operation covers those of the others.
    stack = stack[:1] + tuple(name for name in stack[1:] if not is_vector_api(name))
    alone = (name for name in stack if name in own.by_name and name not in other.by_name)
    return next((x for x in alone if not _is_benchmark(own, x) and not namesakes_of(case, x)), None)


def _only_form_differs(case: Case, name: str, kind: SymbolKind) -> bool:
    """Two compilers run the same methods and make the same copies for one benchmark, under other names."""
    own, other = case.profiles
    is_same_work = case.same_benchmark and own.trial.params == other.trial.params
    is_fixed = kind == "java" or (name in BY_NAME and not BY_NAME[name].is_pure)
    return is_same_work and own.compiler != other.compiler and is_fixed


def _nameless_stub(profile: Profile) -> Routine | None:
    """A hot one. It may be any stub, so its side cannot be said to lack one."""
    stubs = (profile.by_name[name] for name in NAMELESS_STUBS if name in profile.by_name)
    return next((each for each in stubs if each.called_share >= HOT_PLACE), None)


def _is_nameless(sample: Sample) -> bool:
    return sample.owner.name in NAMELESS_STUBS


def _unprinted(case: Case, routine: Routine) -> float:
    """What the other side spends in Java code that is not printed, if this routine can be inlined there."""
    can_be_inlined = routine.kind == "runtime" and routine.name not in ("itable", "vtable")
    return case.other.amount(is_unprinted) if can_be_inlined else 0


def _is_benchmark(profile: Profile, name: str) -> bool:
    return is_harness(name) or is_benchmark_method(name, profile.trial.benchmark)


def _group_of(routine: Routine) -> str:
    mechanism = next(
        (name for name, pattern in _MECHANISMS.items() if re.search(pattern, routine.name)), None
    )
    if mechanism or routine.kind != "java":
        return mechanism or (
            "the garbage collector" if routine.kind == "gc" else routine.name.partition("::")[0]
        )
    return re.split(r"::|\$", routine.name)[0]


def _longer(case: Case, gap: float) -> Answers:
    (own, other), moved = case.both, _maybe_inlined(case)
    for routine in own.profile.routines:
        if routine.background or routine.kind in ("unresolved", "interpreter") or not routine.called_share:
            continue
        if _only_form_differs(case, routine.name, routine.kind):
            continue
        forms, same = forms_of(case, routine), other.profile.by_name.get(routine.name)
        theirs = [same] if same and same.called_share else forms.namesakes if case.same_benchmark else []
        if not theirs and routine.kind == "runtime":
            theirs = list(filter(None, [_nameless_stub(other.profile)]))
        if not theirs or (routine.kind == "java" and not _is_compiled_alike(case, routine, theirs[0])):
            continue
        test: SampleTest = forms.holds
        named: SampleTest = forms.is_named
        if routine.kind == "java" and same:
            named = in_code_of(routine.name)
            test = case.on_each(named, either(named, moved))
        slow, fast = own.amount(test), other.amount(test)
        least = max(
            _TIMES * fast, _TIMES_THE_UNNAMED * (fast + _unprinted(case, routine)), fast + _NOTABLE * gap
        )
        # Netting may shrink a difference, but is too rough to make one.
        if fast and slow >= least and own.amount(named) >= _TIMES * other.amount(named):
            is_netted = other.amount(forms.is_named) < _NEARLY_ALL * fast
            yield Found(
                Longer(own.side, routine.name, forms, theirs, slow / fast, is_netted, likely=True), test
            )


def _maybe_inlined(case: Case) -> SampleTest:
    """In the methods that only the other side calls. The own side may hold them in any of its own."""
    ours, theirs = (
        {
            x.name
            for x in side.routines
            if x.kind == "java" and x.called_share >= MATTERS and not _is_benchmark(side, x.name)
        }
        for side in case.profiles
    )
    alone = theirs - ours
    return lambda sample: sample.owner.name in alone


def _is_compiled_alike(case: Case, own: Routine, other: Routine) -> bool:
    """Java code that is slower as compiled is a matter for the other kinds."""
    in_loops = {op.stack[0] for match in case.loops for op in match.own.place.members}
    return (
        own.compilers[:1] == other.compilers[:1]
        and not _is_benchmark(case.own.profile, own.name)
        and (own.name != other.name or {own.state, other.state} == {"called"})
        and own.name not in in_loops
    )
