"""A routine that one side calls and the other inlines."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from asmview.causes.case import Case
from asmview.causes.experiment import compile_commands
from asmview.causes.facts import (
    Answers,
    Evidence,
    Facts,
    Found,
    Remedy,
    Site,
    Words,
    cite,
    cite_decision,
    cite_routine,
    home_text,
)
from asmview.causes.fork import SampleTest
from asmview.causes.rules.inlining.dispatch import MOST_CITED, Dispatch, dispatch_of, virtual_calls
from asmview.causes.rules.inlining.refusals import (
    GRAAL_IS_SILENT,
    advice_for,
    cite_refusal,
    deeper_recursion,
    forcing,
    is_recursive,
    refusal_of,
    refusal_words,
)
from asmview.causes.rules.inlining.roots import root_has_moved
from asmview.causes.samples import either, in_code_of, is_remainder, on_ops, under
from asmview.code.body import Op
from asmview.code.catalogue import BY_NAME, describe
from asmview.code.names import is_harness, method_part
from asmview.compare.location import LEAST_PART
from asmview.compare.sides import contrast
from asmview.model.code import Frame
from asmview.profile.advice import Advice, Step
from asmview.profile.costs import MATTERS
from asmview.profile.results import Profile, Routine, Sample, Sighting
from asmview.profile.statistics import matters
from asmview.profile.uses import Mentions
from asmview.units import listed, sentences

_MOST_OF_GAP = 0.5
_LEFT_CALLED = 0.2  # of the calling side's share may still be called on the side that inlines it
_OF_ITS_CALLER = 1 / 3  # A callee takes the difference of its caller's code if it has this much of both.


class CallOrInline(NamedTuple):
    called: Routine
    inlined: Routine
    sighting: Sighting  # of it inlined


class Called(Facts, frozen=True):
    changes: list[CallOrInline]
    dispatch: Dispatch | None
    call: Op | None
    with_caller: bool
    is_part: bool  # Loops or methods in its code are left to other findings.
    is_recursive: bool
    by_graal: bool  # whose log is there, and gives no reason

    @property
    def stub(self) -> Routine | None:
        return self.dispatch.stub if self.dispatch else None

    @property
    def routines(self) -> list[str | None]:
        return [change.called.name for change in self.changes]

    @property
    def topic(self) -> str:
        """Which of them is the hottest varies."""
        return self.dispatch.method if self.dispatch else min(x.called.name for x in self.changes)

    def words(self) -> Words:
        names, first = [change.called.name for change in self.changes], self.changes[0].called
        states = contrast(self.side, "called" if first.state == "called" else "partly called", "inlined")
        what, subject = f"{describe(first.name)} is", "it"
        if len(names) > 1:
            alike = len(set(map(method_part, names))) == 1
            what = f"{len(names)} implementations of {method_part(first.name)}" if alike else listed(names)
            what, subject = f"{what} are", "their code"
        extras = [f"the {self.stub.name} stub"] if self.stub else []
        if self.dispatch and any(each.name not in names for each in self.dispatch.receivers):
            extras.append("every receiver")
        if self.with_caller:
            extras.append("the code around the call")
        limits = [f"with {listed(extras)}"] if extras else []
        limits += ["without the loops and methods inside that are compared apart"] if self.is_part else []
        subject = f"{', but '.join(limits)}, {subject}" if limits else subject
        subject = subject[0].upper() + subject[1:]
        return Words(
            f"{what} {states}", list(self._evidence()), subject, self._reason(), advice=self._advice()
        )

    def remedies(self) -> Iterator[Remedy]:
        names = [change.called.name for change in self.changes if change.called.kind == "java"]
        if self.is_recursive and not self.refusal:
            yield deeper_recursion(self.side, None)
        elif names and not self.dispatch:
            yield from forcing(self.side, names, self.refusal, self.changes[0].called)
        if flags := compile_commands("dontinline", names):
            yield Remedy(self.side.other, flags, ("c2", "jvmci"), is_global=False)

    def _reason(self) -> str:
        what = "it" if len(self.changes) == 1 or self.dispatch else self.changes[0].called.name
        why = GRAAL_IS_SILENT if self.by_graal and not self.refusal else refusal_words(self.refusal, what)
        if self.dispatch and self.dispatch.is_megamorphic:
            is_receiver = self.changes[0].called in self.dispatch.receivers
            call = "that call" if is_receiver else f"its own call to {self.dispatch.method}"
            return sentences(why, self.dispatch.words(self.side, call))
        if self.likely:
            return sentences(
                why, "Their calls, and what the compiler cannot do across a call, are the likely cause."
            )
        return why

    def _advice(self) -> list[Advice]:
        called = self.changes[0].called
        if called.kind != "java":
            return [Step("No change to the source makes this JVM inline it. Use the JVM that does.")]
        # A helper that is inlined gives each of its callers a call site of its own.
        is_receiver = self.dispatch and called in self.dispatch.receivers
        own = [] if is_receiver else advice_for(self.refusal, called)
        return [*own, *([self.dispatch.advice] if self.dispatch else [])]

    def _evidence(self) -> Iterator[Evidence]:
        side, first = self.side, self.changes[0].called
        if self.call:
            target = home_text(first.home) if first.home and first.kind != "java" else method_part(first.name)
            yield replace(cite(side, self.call), words=f"→ {target}")
        if self.stub:
            yield from cite_routine(side, self.stub)
        yield from cite_refusal(side, self.refusal)
        for called, _, seen in self.changes[:MOST_CITED]:
            if called.kind == "java" or not called.call:
                yield from cite_routine(side, called, "in its own code:")
            if seen.logged:
                yield cite_decision(side.other, seen.logged)
            else:
                # The line is that of the innermost frame of this name, which an overload may have too.
                own = [frame for frame in seen.frames if seen.depth and frame.method == called.name]
                text = f"scope frame {called.name}@{own[-1].bci}" if own else seen.op.idiom
                yield Evidence(side.other, seen.line, text or "", seen.op)


def changes_of(case: Case) -> Iterator[CallOrInline]:
    """The routines that the own side calls and the other inlines."""
    calling, inlining = case.profiles
    for routine in calling.routines:
        other = inlining.by_name.get(routine.name)
        if not other or not other.inline or not matters(routine.called_share, calling.sample_count):
            continue
        if other.called_share >= min(MATTERS, _LEFT_CALLED * routine.called_share):
            continue
        if routine.kind == "java":
            changed = not root_has_moved(case, routine.name, other.inline)
        else:
            # A slow path with samples is still no sign that the fast path was a call.
            slow_path = routine.name in BY_NAME and BY_NAME[routine.name].slow_path
            changed = other.share != 0 and (
                not slow_path or (routine.state == "called" and bool(routine.call))
            )
        if changed:
            yield CallOrInline(routine, other, other.inline)


def find(case: Case, changes: list[CallOrInline], changed: set[str]) -> Answers:
    """One finding for each call site. `changed` has the names of both sides' changes."""
    sites: dict[Frame | str, list[CallOrInline]] = defaultdict(list)
    for change in changes:
        sites[_site_of(case, change)].append(change)
    groups = list(sites.values())
    java = [group for group in groups if group[0].called.kind == "java"]
    if case.own.is_slower and len(java) > 1:
        parts = [case.excess(_found(case, group, changed).samples) / (case.own.gap or 1) for group in java]
        # Calls of which some are too small to lead, and none is most of it, are one difference in inlining.
        if min(parts) < LEAST_PART and max(parts) < _MOST_OF_GAP:
            groups = [*(x for x in groups if x not in java), [change for group in java for change in group]]
    for group in groups:
        yield _found(case, group, changed)


def _site_of(case: Case, change: CallOrInline) -> Frame | str:
    """What tells its call site. The receivers of one virtual call belong together."""
    site, called = change.sighting.site, change.called
    if called.kind != "java":
        return called.name
    if (dispatch := _dispatch(case, change)) and dispatch.sites == 1 and called in dispatch.receivers:
        return dispatch.method
    return site if site and site.bci >= 0 else called.name


def _found(case: Case, changes: list[CallOrInline], changed: set[str]) -> Found:
    calling, first, names = case.own.profile, changes[0], [change.called.name for change in changes]
    one_site = len({_site_of(case, change) for change in changes}) == 1
    is_method = first.called.kind == "java"
    dispatch = _dispatch(case, first) if is_method and one_site else None
    apart = changed | {x.name for x in calling.routines if x.kind == "java" and x.called_share >= MATTERS}
    # A call does not slow the trips of the callee's own loop, so those are left to the other kinds.
    loops = (each for match in case.loops if match.own.place.root in names for each in match.both)
    own_loops = {op for each in loops for op in each.place.members}

    below = _called_below(case, changes)

    def is_its(sample: Sample) -> bool:
        """What is inlined into a routine is its cost, unless the calling side calls that too."""
        innermost = next((name for name in reversed(sample.stack) if name in apart), None)
        return (innermost in names or sample.owner.name in below) and sample.op not in own_loops

    own = either(is_its, dispatch.holds) if dispatch else is_its
    wider = _with_caller(case, own, first, bool(dispatch)) if is_method and one_site else None
    frame, whole = first.sighting.site, either(wider or own, on_ops(own_loops), *map(in_code_of, names))
    facts = Called(
        case.own.side,
        names[0],
        changes,
        dispatch,
        _call_at(calling, first),
        with_caller=wider is not None,
        is_part=any(is_remainder(each.share(wider or own), each.share(whole)) for each in case.both),
        is_recursive=len(names) == 1 and is_recursive(calling, names[0]),
        by_graal=is_method and calling.compiler == "jvmci" and calling.has_jit_log,
        refusal=refusal_of(calling, first.called, frame),
        site=Site(frame.method, frame.line) if frame and one_site else None,
        likely=not one_site,
    )
    return Found(
        facts, wider or own, core=own, priced=all(change.inlined.share is not None for change in changes)
    )


def _called_below(case: Case, changes: list[CallOrInline]) -> set[str]:
    """What the other side calls from their inlined code, if the calling side may do that work in theirs.

    It may be inlined into them without a trace, or hold an overload of the same name.
    """
    names = {x.called.name for x in changes}
    callers = {frame.method for x in changes if x.called.call for frame in x.called.call.frames}
    calling, inlining = case.profiles
    return {
        x.name
        for x in inlining.routines
        if x.kind == "java" and x.call and any(frame.method in names for frame in x.call.frames)
        if x.name not in calling.by_name or x.name in callers
    }


def _dispatch(case: Case, change: CallOrInline) -> Dispatch | None:
    """That of the very call which the other side inlines, or of one in a helper of the receivers' name."""
    name, site = change.called.name, change.sighting.site
    method = method_part(name)
    calls = (each for profile in case.profiles for each in virtual_calls(profile))
    if change.called.is_static:
        forwards = any(each.caller == name and each.method == method for each in calls)
        return dispatch_of(case.own.profile, method, name) if forwards else None
    # After an edit, the calling side may not have the method that the other inlines it into.
    is_shared = site and site.method in case.own.profile.by_name and not is_harness(site.method)
    return dispatch_of(case.own.profile, method, site.method if site and is_shared else None)


def _call_at(calling: Profile, change: CallOrInline) -> Op | None:
    """The call from the method that the other side inlines it into, where the other side shows that one."""
    called, site = change.called, change.sighting.site
    if not called.call or called.kind != "java" or not site or site.method not in calling.by_name:
        return called.call.op if called.call else None
    calls = (use.op for use in Mentions(calling).calls_of(called) if use.method == site.method)
    return called.call.op if is_harness(site.method) else next(calls, None)


def _with_caller(case: Case, own: SampleTest, change: CallOrInline, is_virtual: bool) -> SampleTest | None:
    """A call also makes its loop save registers. Inlined receivers need class tests in their caller."""
    calling, inlined = case.own.profile, change.sighting
    loop = next((each for each in case.loops if inlined.op in each.other.place.members), None)
    if loop and loop.own.description.having("call"):
        both = either(own, loop.holds)
    elif is_virtual and inlined.site:
        both = either(own, under(inlined.site.method))
    else:
        return None
    # The samples of a slow return land in the caller, on the instruction after the call.
    returns = calling.with_skid((use.op for use in Mentions(calling).calls_of(change.called)), 1)
    return (
        both
        if case.own.share(either(own, on_ops(returns))) >= _OF_ITS_CALLER * case.own.share(both)
        else None
    )
