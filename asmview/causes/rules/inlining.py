"""What one side calls and the other inlines: a routine, the levels of a recursion, or a call's receivers."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from asmview.causes.call_sites import (
    Change,
    Dispatch,
    changes_of,
    dispatch_of,
    dispatches_in,
    is_small,
    receivers_of,
    refusal_of,
    refusal_words,
    small_callees,
    virtual_calls,
)
from asmview.causes.case import Case, Tests, either, on_both, places_of
from asmview.causes.experiment import compile_commands
from asmview.causes.facts import (
    Answers,
    CannotTell,
    Evidence,
    Facts,
    Found,
    Remedy,
    Seen,
    Site,
    Words,
    cite,
    cite_decision,
    cite_home,
    cite_routine,
    home_text,
    hottest,
    site_in,
    site_of,
)
from asmview.causes.search import LEAST_PART
from asmview.code.body import Op
from asmview.code.catalogue import describe
from asmview.code.names import UNKNOWN, is_jdk, method_part
from asmview.compare.sides import SIDES, contrast, letter
from asmview.model.code import Frame
from asmview.model.jit import VIRTUAL
from asmview.profile.costs import MATTERS
from asmview.profile.loops.places import recursive_calls
from asmview.profile.results import Decided, Profile, Routine, Sample, Sighting
from asmview.units import counted, listed

_MOST_PROOFS = 4
_MOST = 0.5  # of the gap
_NOTABLE = 10.0  # percent of the samples
_DEFAULT_DEPTH, _MORE_LEVELS = 15, 3
_SMALLER = (
    "Unless it is kept from being inlined on purpose, make it smaller: move its rare paths into a "
    "method of their own."
)
_ONE_CLASS = (
    "Give each class a call site of its own: group the objects by class, or test for the commonest first."
)
_LOOP = "Turn the recursion into a loop."
_ADVICE = {
    "hot method too big": (
        "Move the method's rare paths into a method of their own, so that the rest fits the limit."
    ),
    "inlining too deep": "Take some layers out of this chain of calls, or move the loop further down in it.",
    "recursive inlining is too deep": _LOOP,
    "disallowed by CompileCommand": (
        "Drop the dontinline command or @CompilerControl, unless you mean to measure a call."
    ),
    VIRTUAL: _ONE_CLASS,
}


class Called(Facts, frozen=True):
    changes: list[Change]
    dispatch: Dispatch | None
    with_caller: bool
    by_graal: bool  # whose log is there, and gives no reason

    @property
    def stub(self) -> Routine | None:
        return self.dispatch.stub if self.dispatch else None

    def words(self) -> Words:
        names, first = [change.called.name for change in self.changes], self.changes[0]
        one = len(names) == 1
        states = contrast(
            self.side, "called" if first.called.state == "called" else "partly called", "inlined"
        )
        what = describe(names[0]) if one else f"{len(names)} implementations of {method_part(names[0])}"
        what = what if len(set(map(method_part, names))) == 1 else listed(names)
        extras = [
            *([f"the {self.stub.name} stub"] if self.stub else []),
            *(["the code around the call"] if self.with_caller else []),
        ]
        subject = "it" if one else "their code"
        subject = f"With {listed(extras)}, {subject}" if extras else subject.capitalize()
        reason = (
            "Their calls, and what the compiler cannot do across a call, are the likely cause."
            if self.likely
            else ""
        )
        if self.dispatch and len(self.dispatch.receivers) > 2:
            reason = _megamorphic_words(self.dispatch, self.side)
        why = refusal_words(self.refusal, "it" if one or self.dispatch else names[0])
        why = why or "Graal does not log why." * self.by_graal
        reason = f"{why} {reason}".strip()
        return Words(
            f"{what} {'is' if one else 'are'} {states}",
            list(self._evidence()),
            subject,
            reason,
            advice=self._advice(),
        )

    def _advice(self) -> str:
        if self.changes[0].called.kind != "java":
            return "No change to the source makes this JVM inline it. Use it less often, or try another JVM."
        return _ONE_CLASS if self.dispatch else _advice(self.refusal, self.changes[0].called)

    @property
    def routines(self) -> list[str | None]:
        return [change.called.name for change in self.changes]

    def remedies(self) -> Iterator[Remedy]:
        names = [change.called.name for change in self.changes if change.called.kind == "java"]
        if names and not self.dispatch:
            yield from _forcing(self.side, names, self.refusal, self.changes[0].called)
        if flags := compile_commands("dontinline", names):
            yield Remedy(1 - self.side, flags, ("c2", "jvmci"), is_global=False)

    def _evidence(self) -> Iterator[Evidence]:
        side, first = self.side, self.changes[0].called
        if first.call:
            target = home_text(first.home) if first.home and first.kind != "java" else method_part(first.name)
            yield replace(cite(side, first.call.op), words=f"→ {target}")
        yield from cite_routine(side, self.stub) if self.stub else ()
        yield from [cite_decision(side, self.refusal.decision)] if self.refusal else ()
        for called, _, proof in self.changes[:_MOST_PROOFS]:
            if called.home and (called.kind == "java" or not called.call):
                yield cite_home(
                    side, called.name, called.home, f"{called.called_share:.1f}% in its own code: "
                )
            if proof.logged:
                yield cite_decision(1 - side, proof.logged)
            else:
                text = (
                    f"scope frame {called.name}@{proof.frames[proof.depth].bci}"
                    if proof.depth
                    else proof.op.idiom
                )
                yield Evidence(SIDES[1 - side], proof.line, text or "", proof.op)


class Megamorphic(Facts, frozen=True):
    dispatch: Dispatch
    other: Op

    def words(self) -> Words:
        (method, call, stub, receivers), side = self.dispatch, self.side
        evidence = [
            *([cite(side, call, f"the call to {method}")] if call else []),
            *(cite_routine(side, stub) if stub else []),
        ]
        evidence += [each for routine in receivers[:_MOST_PROOFS] for each in cite_routine(side, routine)]
        evidence.append(cite(1 - side, self.other, f"no call to {method} on the hot paths"))
        headline = f"{method} is a virtual call in {letter(side)}, and {letter(1 - side)} makes no call there"
        reason = f"{_megamorphic_words(self.dispatch, side)} {refusal_words(self.refusal)}".strip()
        return Words(
            headline, evidence, "With the lookup and every receiver, the call", reason, advice=_ONE_CLASS
        )


class OnlyCall(Facts, frozen=True):
    callee: Routine
    call: Op
    other: Op

    def words(self) -> Words:
        side, other = self.side, 1 - self.side
        evidence = [
            cite(side, self.call, f"the call to {method_part(self.callee.name)}"),
            *cite_routine(side, self.callee),
        ]
        evidence += [cite_decision(side, self.refusal.decision)] if self.refusal else []
        evidence.append(cite(other, self.other, "no call on the hot paths of this loop"))
        headline = f"{letter(side)}'s loop calls {self.callee.name}, and {letter(other)}'s makes no call"
        return Words(
            headline,
            evidence,
            "With the loop around it, the call",
            refusal_words(self.refusal),
            advice=_advice(self.refusal, self.callee),
        )

    def remedies(self) -> Iterator[Remedy]:
        return _forcing(self.side, [self.callee.name], self.refusal, self.callee)


class Shallower(Facts, frozen=True):
    calls: list[tuple[int, Op]]  # on each side, the depth at its recursive call

    def words(self) -> Words:
        levels = contrast(0, counted(self.calls[0][0], "level"), str(self.calls[1][0]))
        evidence = [
            cite(side, op, f"{counted(depth, 'frame')} of it at this call")
            for side, (depth, op) in enumerate(self.calls)
        ]
        reason = f"The levels between two calls are inlined, so {letter(self.side)} needs more calls."
        reason = f"{reason} {refusal_words(self.refusal, 'the next')}".strip()
        return Words(
            f"Each call of the recursive {self.routine} covers {levels}", evidence, "It", reason, advice=_LOOP
        )

    def remedies(self) -> Iterator[Remedy]:
        yield Remedy(self.side, (f"-XX:MaxRecursiveInlineLevel={self.calls[1 - self.side][0] - 1}",))


class NotInlined(Facts, frozen=True):
    callee: Routine
    call: Op
    by_graal: bool
    is_recursive: bool

    def words(self) -> Words:
        evidence = [
            cite(0, self.call, f"the call to {method_part(self.callee.name)}"),
            *cite_routine(0, self.callee),
        ]
        evidence += [cite_decision(0, self.refusal.decision)] if self.refusal else []
        unknown = "Graal does not log why." if self.by_graal else "asmview record gets the JIT's reason."
        reason = (
            "So little of it runs that the call is much of its cost. "
            f"{refusal_words(self.refusal) or unknown}"
        )
        does = "calls itself often" if self.is_recursive else "is called often, and is not inlined"
        return Words(
            f"{self.callee.name} {does}",
            evidence,
            "It",
            reason,
            advice=_LOOP if self.is_recursive else _advice(self.refusal, self.callee),
        )

    def remedies(self) -> Iterator[Remedy]:
        if self.is_recursive and not self.refusal:
            return iter([Remedy(0, (f"-XX:MaxRecursiveInlineLevel={1 + _MORE_LEVELS}",))])
        return _forcing(0, [self.callee.name], self.refusal, self.callee)


class ManyReceivers(Facts, frozen=True):
    dispatch: Dispatch

    def words(self) -> Words:
        method, call, stub, receivers = self.dispatch
        evidence = [cite(0, call, f"the call to {method}")] if call else []
        evidence += [
            x for each in filter(None, [stub, *receivers[:_MOST_PROOFS]]) for x in cite_routine(0, each)
        ]
        reason = (
            "A JIT inlines only a few classes at one call, and C2 only two. Beyond that it has to "
            "look up the target."
        )
        reason += (
            f" This one goes to {self.refusal.reason.receiver_words}."
            if self.refusal and self.refusal.reason.receivers
            else ""
        )
        headline = f"The call to {method} reaches too many classes to be inlined"
        return Words(headline, evidence, "With every receiver, the lookup", reason, advice=_ONE_CLASS)


def _advice(refusal: Decided | None, callee: Routine) -> str:
    if is_jdk(callee.name):
        return (
            "This method is the JDK's. Where it matters, write the hot loop without it, or try another JVM."
        )
    return _ADVICE.get(refusal.reason.text if refusal else "", _SMALLER)


def _forcing(side: int, names: list[str], refusal: Decided | None, callee: Routine) -> Iterator[Remedy]:
    """The inline command overrules a limit of size, but not one of depth, nor a dontinline."""
    reason, depth = refusal.reason if refusal else None, len(callee.call.frames) if callee.call else 0
    if (reason.flag == "MaxInlineLevel") if reason else depth > _DEFAULT_DEPTH:
        yield Remedy(side, (f"-XX:MaxInlineLevel={2 * ((reason and reason.limit) or _DEFAULT_DEPTH)}",))
    elif reason and reason.flag == "MaxRecursiveInlineLevel":
        yield Remedy(side, (f"-XX:MaxRecursiveInlineLevel={(reason.limit or 1) + _MORE_LEVELS}",))
    elif (not reason or reason.flag) and (flags := compile_commands("inline", names)):
        yield Remedy(side, flags, is_global=False)


def find_alone(profile: Profile) -> Iterator[Seen]:
    for dispatch in dispatches_in(profile):
        # Where the receivers do much work, neither the lookup nor the call matters.
        lookup, receivers = dispatch.stub.called_share if dispatch.stub else 0, dispatch.receivers
        if lookup >= _NOTABLE or (len(receivers) > 2 and all(is_small(profile, x) for x in receivers)):
            name = receivers[0].name if receivers else None
            site = site_of(dispatch.call) if dispatch.call else None
            refusal = refusal_of(profile, receivers[0]) if receivers else None
            yield Seen(
                ManyReceivers(0, name, dispatch, site=site, refusal=refusal),
                partial(_is_dispatched, dispatch),
            )
    for callee in small_callees(profile):
        refusal, is_recursive = refusal_of(profile, callee), callee.name in recursive_calls(profile)
        is_virtual = len(receivers_of(profile, method_part(callee.name))) > 1 or (
            refusal and refusal.reason.text == VIRTUAL
        )
        if (call := callee.call) and not is_jdk(callee.name) and not is_virtual:
            site = Site(call.site.method, call.site.line) if call.site else None
            facts = NotInlined(
                0,
                callee.name,
                callee,
                call.op,
                profile.compiler == "jvmci",
                is_recursive,
                site=site,
                refusal=refusal,
            )
            yield Seen(facts, partial(_is_own, callee.name))


def _is_own(name: str, sample: Sample) -> bool:
    return sample.owner.name == name


def _megamorphic_words(dispatch: Dispatch, side: int) -> str:
    return (
        f"In {letter(side)} that call reaches {len(dispatch.receivers)} classes or more, "
        "so it looks up its target each time."
    )


def find(case: Case) -> Answers:
    if not all(profile.bodies for profile in case.sides):
        yield CannotTell("a side has no assembly")
    changes = [list(changes_of(case.sides[x], case.sides[1 - x], case.slower == x)) for x in (0, 1)]
    changed = {change.called.name for own in changes for change in own}
    for side in (0, 1):
        sites: dict[Frame | str, list[Change]] = defaultdict(list)
        for change in changes[side]:
            site = change.proof.site
            sites[
                site if site and site.bci >= 0 and change.called.kind == "java" else change.called.name
            ].append(change)
        groups = list(sites.values())
        java = [group for group in groups if group[0].called.kind == "java"]
        parts = [
            case.excess(side, _called(case, side, x, changed).samples) / abs(case.gap or 1) for x in java
        ]
        # Calls of which some are too small to lead, and none is most of it, are one difference in inlining.
        if case.slower == side and len(java) > 1 and min(parts) < LEAST_PART and max(parts) < _MOST:
            groups = [*(x for x in groups if x not in java), [change for group in java for change in group]]
        yield from (_called(case, side, group, changed) for group in groups)
        yield from _megamorphic(case, side, set(map(method_part, changed)))
        yield from _only_calls(case, side, changed)
    yield from _recursion(case)


def _called(case: Case, side: int, changes: list[Change], changed: set[str]) -> Found:
    first, names = changes[0], [change.called.name for change in changes]
    one_site = len({change.proof.site for change in changes}) == 1
    is_java = first.called.kind == "java"
    dispatch = dispatch_of(case.sides[side], method_part(names[0])) if is_java and one_site else None

    apart = changed | {
        x.name for x in case.sides[side].routines if x.kind == "java" and x.called_share >= MATTERS
    }

    # A call does not slow the trips of the callee's own loop, so those are left to the other kinds.
    loops = (match.places for match in case.matches if match.is_loop and match.places[side].root in names)
    own_loops = {op for places in loops for place in places for op in place.members}

    def is_its(sample: Sample) -> bool:
        """What is inlined into a routine is its cost, unless the calling side calls that too."""
        innermost = next((name for name in reversed(sample.stack) if name in apart), None)
        return innermost in names and sample.op not in own_loops

    own = either(on_both(is_its), on_both(partial(_is_dispatched, dispatch)))
    tests = _with_caller(case, side, own, first.proof, bool(dispatch)) if is_java and one_site else own
    frame, calling = first.proof.site, case.sides[side]
    site = Site(frame.method, frame.line) if frame and one_site else None
    facts = Called(
        side,
        names[0],
        changes,
        dispatch,
        tests is not own,
        is_java and calling.compiler == "jvmci" and calling.report.saved.decisions is not None,
        refusal=refusal_of(calling, first.called, frame),
        site=site,
        likely=not one_site,
    )
    return Found(facts, tests, priced=all(change.inlined.share is not None for change in changes))


def _is_dispatched(dispatch: Dispatch | None, sample: Sample) -> bool:
    """In a receiver or in the stub. A stub that is not printed has no name."""
    if not dispatch:
        return False
    nameless = sample.owner.name in (UNKNOWN.name, "[unknown] in JIT code")
    in_stub = sample.owner.name == dispatch.stub.name if dispatch.stub else nameless
    return in_stub or any(receiver.name in sample.stack for receiver in dispatch.receivers)


def _with_caller(case: Case, side: int, own: Tests, inlined: Sighting, is_virtual: bool) -> Tests:
    """A call also makes its loop save registers. Inlined receivers need class tests in their caller."""
    loop = next((x for x in case.matches if x.is_loop and inlined.op in x.places[1 - side].members), None)
    if loop and loop.places[side].description.having("call"):
        both = either(own, places_of(loop))
    elif is_virtual and inlined.site:
        both = either(own, on_both(partial(_is_in, inlined.site.method)))
    else:
        return own
    return both if 3 * case.peek(side, own[side]).share >= case.peek(side, both[side]).share else own


def _megamorphic(case: Case, side: int, reported: set[str]) -> Answers:
    slow, fast = case.sides[side], case.sides[1 - side]
    for method in sorted({method for _, method in virtual_calls(slow)} - reported):
        dispatch = dispatch_of(slow, method)
        calls = any(op.effect.kind == "call" and (op.tag == method or op.callee is None) for op in fast.warm)
        if (
            dispatch
            and dispatch.call
            and len(dispatch.receivers) > 1
            and case.is_printed(1 - side)
            and not calls
        ):
            own = on_both(partial(_is_dispatched, dispatch))
            match = next(
                (match for match in case.matches if dispatch.call in match.places[side].members), None
            )
            if (
                match
                and match.places[1 - side].description.ops
                and case.peek(side, own[side]).share >= _NOTABLE
            ):
                other, site = (
                    hottest(match.places[1 - side].description.ops),
                    site_in(match.places[side], dispatch.call),
                )
                facts = Megamorphic(
                    side,
                    dispatch.receivers[0].name,
                    dispatch,
                    other,
                    site=site,
                    refusal=refusal_of(slow, dispatch.receivers[0]),
                )
                yield Found(facts, either(own, places_of(match)))


def _only_calls(case: Case, side: int, reported: set[str]) -> Answers:
    """After an edit, what the other side inlines may have another name."""
    slow, fast = case.sides[side], case.sides[1 - side]
    for match in (x for x in case.matches if x.is_loop and case.is_printed(1 - side)):
        place, other = match.places[side], match.places[1 - side].description
        for callee in () if other.having("call") else small_callees(slow):
            call = callee.call.op if callee.call else None
            shown = fast.by_name.get(callee.name)
            if call and call in place.members and callee.name not in reported and not (shown and shown.share):
                facts = OnlyCall(
                    side,
                    callee.name,
                    callee,
                    call,
                    hottest(other.ops),
                    site=site_in(place, call),
                    refusal=refusal_of(slow, callee),
                )
                yield Found(facts, either(places_of(match), on_both(partial(_is_in, callee.name))))


def _recursion(case: Case) -> Answers:
    a, b = map(recursive_calls, case.sides)
    for name in sorted(a.keys() & b.keys()):
        is_hot = all(
            side.by_name[name].called_share >= _NOTABLE for side in case.sides if name in side.by_name
        )
        if is_hot and a[name][0] != b[name][0]:
            side = int(b[name][0] < a[name][0])
            own, site = case.sides[side], site_of((a, b)[side][name][1])
            refusal = refusal_of(own, own.by_name[name]) if name in own.by_name else None
            facts = Shallower(side, name, [a[name], b[name]], site=site, refusal=refusal)
            yield Found(facts, on_both(partial(_is_in, name)))


def _is_in(name: str, sample: Sample) -> bool:
    return name in sample.stack
