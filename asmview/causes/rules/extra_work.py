"""One side spends the gap in routines that the other does not show, or far longer in the same one."""

import re
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from asmview.causes.case import Case
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Words, cite, cite_routine, site_of
from asmview.causes.samples import in_code_of, is_java
from asmview.code.body import Op
from asmview.code.catalogue import describe
from asmview.code.names import UNKNOWN, is_benchmark_method, is_harness, is_jdk
from asmview.compare.sides import Both
from asmview.profile.advice import Edit, Step
from asmview.profile.costs import MATTERS
from asmview.profile.results import Profile, Routine, Sample
from asmview.units import listed, percent

_TIMES = 3  # the other side's cost. Less can be the same work, credited to other routines.
_TIMES_THE_UNNAMED = 2  # what the other side spends in code of its own or without a name
_NOTABLE = 0.1  # of the gap
_MOST_GROUPS = 3
_WHO_CALLS = "show --routine NAME says who calls it."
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

    def words(self) -> Words:
        names = listed([group.name for group in self.groups], _MOST_GROUPS + 1)
        evidence = cite_routine(self.side.other, self.other)
        for _, share, largest, op in self.groups[:_MOST_GROUPS]:
            evidence += (
                [cite(self.side, op, f"in {largest.name}; {percent(share)} in its group")]
                if op
                else cite_routine(self.side, largest)
            )
        headline = f"{self.side.letter} spends time in {names}, which {self.side.other.letter} does not show"
        is_method = self.groups[0].largest.kind == "java"
        keep = f"If its result does not change, do that work once and keep it. {_WHO_CALLS}"
        advice = Edit(keep, self.site.method if self.site else None, is_method, helps_compiler=True)
        return Words(headline, evidence, "Code that only one side shows", advice=[advice])


class Longer(Facts, frozen=True):
    routine: str
    both: Both[Routine]
    times: float

    def words(self) -> Words:
        this, other = self.side.letter, self.side.other.letter
        headline = f"{this} spends {self.times:,.1f}× as long as {other} in {describe(self.routine)}"
        evidence = [each for side, routine in self.both.items() for each in cite_routine(side, routine)]
        return Words(
            headline,
            evidence,
            "It",
            "Most likely it is called more often there, has more to do in each call, or waits for memory.",
            advice=[Step(_WHO_CALLS, self.both.of(self.side).call is not None)],
        )


def find(case: Case) -> Answers:
    if not all(each.samples and each.price for each in case.profiles):
        yield CannotTell("a side has no costs")
    elif (slower := case.from_slower) and slower.own.gap:
        yield from _unshown(slower, slower.own.gap)
        yield from _longer(slower, slower.own.gap)


def _unshown(case: Case, gap: float) -> Answers:
    slow, fast = case.both
    groups = _groups(case, gap)
    is_unshown = case.on_each(partial(_has_entry, case), partial(_has_entry, case.turned))
    # A method can be inlined without a trace, so it is extra only if the other side has no time for it.
    hidden = fast.amount(lambda sample: is_java(sample) and not is_unshown(sample))
    extra = slow.amount(is_unshown)
    if any(x.largest.kind == "java" for x in groups) and extra <= hidden * (
        _TIMES if case.same_benchmark else 1
    ):
        return
    # With as much of its own on the other side, it is the same work under another name.
    instead = fast.amount(is_unshown) + fast.amount(in_code_of(UNKNOWN.name))
    if groups and extra >= max(_TIMES_THE_UNNAMED * instead, instead + _NOTABLE * gap):
        seen = groups[0].largest.inline or groups[0].largest.call
        site = site_of(seen.op) if seen else None
        site = None if site and is_jdk(site.method) else site
        other = max(fast.profile.routines, key=lambda routine: routine.called_share)
        yield Found(Unshown(slow.side, None, groups, other, site=site), is_unshown)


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
            inlined = largest.inline.op if largest.inline and not largest.called_share else None
            groups.append(_Group(group, share, largest, inlined))
    return groups


def _has_entry(case: Case, sample: Sample) -> bool:
    return _entry(case, sample) is not None


def _entry(case: Case, sample: Sample) -> str | None:
    """The outermost routine of one of the own side's samples that the other side does not show."""
    own, other = case.profiles
    if sample.owner.background or sample.owner.kind in ("unresolved", "interpreter", "kernel"):
        return None
    # Two compilers run the same methods of one benchmark, and only name different ones of them.
    is_same_work = case.same_benchmark and own.trial.params == other.trial.params
    if is_same_work and own.compiler != other.compiler and sample.owner.kind == "java":
        return None
    alone = (name for name in sample.stack if name in own.by_name and name not in other.by_name)
    return next((name for name in alone if not _is_benchmark(own, name)), None)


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
    own, other = case.both
    in_loops = {op.stack[0] for match in case.loops for op in match.own.place.members}
    for routine in own.profile.routines:
        theirs = other.profile.by_name.get(routine.name)
        if (
            not theirs
            or not theirs.called_share
            or routine.background
            or routine.kind in ("unresolved", "interpreter")
        ):
            continue
        # Java code that is slower as compiled is a matter for the other kinds.
        if routine.kind == "java" and (
            routine.compilers[:1] != theirs.compilers[:1]
            or _is_benchmark(own.profile, routine.name)
            or {routine.state, theirs.state} != {"called"}
            or routine.name in in_loops
        ):
            continue
        test = in_code_of(routine.name)
        slow, fast = own.amount(test), other.amount(test)
        nameless = other.amount(in_code_of(UNKNOWN.name)) if routine.kind == "runtime" else 0
        if fast and slow >= max(_TIMES * fast, _TIMES_THE_UNNAMED * (fast + nameless), fast + _NOTABLE * gap):
            both = own.side.both(routine, theirs)
            yield Found(Longer(own.side, routine.name, both, slow / fast, likely=True), test)
