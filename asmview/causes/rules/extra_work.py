"""One side spends the gap in routines that the other does not show, or far longer in the same one."""

import re
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from asmview.causes.case import Case, is_java, on_both
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Words, cite, cite_routine, site_of
from asmview.code.body import Op
from asmview.code.catalogue import describe
from asmview.code.names import UNKNOWN, is_benchmark_method, is_harness, is_jdk
from asmview.compare.sides import letter
from asmview.profile.costs import MATTERS
from asmview.profile.results import Profile, Routine, Sample
from asmview.units import listed, percent

_TIMES = 3
_NOTABLE = 0.1  # of the gap
_MOST_GROUPS = 3
_ADVICE = "Do that work once and keep its result, or do without it. show --routine NAME says who calls it."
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
        evidence = cite_routine(1 - self.side, self.other)
        for _, share, largest, op in self.groups[:_MOST_GROUPS]:
            evidence += (
                [cite(self.side, op, f"in {largest.name}; {percent(share)} in its group")]
                if op
                else cite_routine(self.side, largest)
            )
        headline = f"{letter(self.side)} spends time in {names}, which {letter(1 - self.side)} does not show"
        return Words(headline, evidence, "Code that only one side shows", advice=_ADVICE)


class Longer(Facts, frozen=True):
    routine: str
    both: list[Routine]
    times: float

    def words(self) -> Words:
        this, other = letter(self.side), letter(1 - self.side)
        headline = f"{this} spends {self.times:,.1f}× as long as {other} in {describe(self.routine)}"
        evidence = [each for side, routine in enumerate(self.both) for each in cite_routine(side, routine)]
        return Words(
            headline,
            evidence,
            "It",
            "Most likely it is called more often there, has more to do in each call, or waits for memory.",
            advice=_ADVICE,
        )


def find(case: Case) -> Answers:
    if not all(side.samples and side.price for side in case.sides):
        yield CannotTell("a side has no costs")
    elif case.gap and (side := case.slower) is not None:
        yield from _unshown(case, side, abs(case.gap))
        yield from _longer(case, side, abs(case.gap))


def _unshown(case: Case, side: int, gap: float) -> Answers:
    slow, fast = case.sides[side], case.sides[1 - side]
    tests = (lambda x: bool(_entry(case, 0, x))), (lambda x: bool(_entry(case, 1, x)))
    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    shown = {_group_of(routine) for routine in fast.routines if (routine.share or 0) >= MATTERS}
    for sample in case.unclaimed(side):
        if name := _entry(case, side, sample):
            group = _group_of(slow.by_name[name])
            shares[name if group in shown or f"{group}." in f"{fast.trial.benchmark}" else group][name] += (
                sample.share
            )
    groups = []
    for group, members in sorted(shares.items(), key=lambda item: -sum(item[1].values())):
        largest, share = slow.by_name[max(members, key=members.__getitem__)], sum(members.values())
        if share * (slow.price or 0) >= _NOTABLE * gap:
            groups.append(
                _Group(
                    group,
                    share,
                    largest,
                    None if largest.called_share or not largest.inline else largest.inline.op,
                )
            )
    java = any(group.largest.kind == "java" for group in groups)
    # A method can be inlined without a trace, so it is extra only if the other side has no time for it.
    hidden = case.amount(1 - side, lambda x: is_java(x) and not tests[1 - side](x))
    extra, instead = case.amount(side, tests[side]), case.amount(1 - side, tests[1 - side])
    instead += case.amount(1 - side, partial(_is_own_code, UNKNOWN.name))
    # With as much of its own on the other side, it is the same work under another name.
    if (
        groups
        and (not java or extra > hidden * (_TIMES if case.same_benchmark else 1))
        and extra >= max(2 * instead, instead + _NOTABLE * gap)
    ):
        inline = groups[0].largest.inline or groups[0].largest.call
        site = site_of(inline.op) if inline else None
        site = None if site and is_jdk(site.method) else site
        other = max(fast.routines, key=lambda routine: routine.called_share)
        yield Found(Unshown(side, None, groups, other, site=site), tests)


def _entry(case: Case, side: int, sample: Sample) -> str | None:
    """The outermost routine of a sample that the other side does not show."""
    own, other = case.sides[side], case.sides[1 - side]
    if sample.owner.background or sample.owner.kind in ("unresolved", "interpreter", "kernel"):
        return None
    # Two compilers run the same methods of one benchmark, and only name different ones of them.
    only_tags_differ = (
        case.same_benchmark and own.compiler != other.compiler and own.trial.params == other.trial.params
    )
    for name in sample.stack if not (only_tags_differ and sample.owner.kind == "java") else ():
        if name in own.by_name and name not in other.by_name and not _is_benchmark(own, name):
            return name
    return None


def _is_benchmark(side: Profile, name: str) -> bool:
    return is_harness(name) or is_benchmark_method(name, side.trial.benchmark)


def _group_of(routine: Routine) -> str:
    mechanism = next(
        (name for name, pattern in _MECHANISMS.items() if re.search(pattern, routine.name)), None
    )
    if mechanism or routine.kind != "java":
        return mechanism or (
            "the garbage collector" if routine.kind == "gc" else routine.name.partition("::")[0]
        )
    return re.split(r"::|\$", routine.name)[0]


def _longer(case: Case, side: int, gap: float) -> Answers:
    in_loops = {op for match in case.matches if match.is_loop for op in match.places[side].members}
    for routine in case.sides[side].routines:
        other = case.sides[1 - side].by_name.get(routine.name)
        if (
            not other
            or not other.called_share
            or routine.background
            or routine.kind in ("unresolved", "interpreter")
        ):
            continue
        tests = on_both(partial(_is_own_code, routine.name))
        slow, fast = case.amount(side, tests[side]), case.amount(1 - side, tests[side])
        # Java code that is slower as compiled is a matter for the other kinds.
        recompiled = routine.kind == "java" and (
            routine.compilers[:1] != other.compilers[:1]
            or _is_benchmark(case.sides[side], routine.name)
            or "called" not in {routine.state} & {other.state}
            or any(op.stack[0] == routine.name for op in in_loops)
        )
        nameless = (
            case.amount(1 - side, partial(_is_own_code, UNKNOWN.name)) if routine.kind == "runtime" else 0
        )
        if (
            fast
            and slow >= max(_TIMES * fast, 2 * (fast + nameless))
            and slow - fast >= _NOTABLE * gap
            and not recompiled
        ):
            both = [routine, other][:: -1 if side else 1]
            yield Found(Longer(side, routine.name, both, slow / fast, likely=True), tests)


def _is_own_code(name: str, sample: Sample) -> bool:
    return sample.owner.name == name
