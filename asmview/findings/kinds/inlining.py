"""What one side calls and the other inlines: a routine, the levels of a recursion, or a call's receivers."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from asmview.code.body import Op
from asmview.code.catalogue import describe
from asmview.code.names import UNKNOWN, method_part
from asmview.compare.sides import SIDES, contrast, letter
from asmview.findings.call_sites import (
    Change,
    Dispatch,
    changes_of,
    dispatch_of,
    refusal_of,
    refusal_words,
    small_callees,
    virtual_calls,
)
from asmview.findings.case import Case, Tests, either, on_both, places_of
from asmview.findings.facts import (
    Answers,
    CannotTell,
    Evidence,
    Facts,
    Found,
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
from asmview.findings.search import LEAST_PART
from asmview.model.code import Frame
from asmview.profile.costs import MATTERS
from asmview.profile.places import recursive_calls
from asmview.profile.results import Proof, Routine, Sample
from asmview.units import counted, listed

_MOST_PROOFS = 4
_MOST = 0.5  # of the gap
_NOTABLE = 10.0  # percent of the samples


@dataclass(frozen=True)
class Called(Facts):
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
        return Words(f"{what} {'is' if one else 'are'} {states}", list(self._evidence()), subject, reason)

    def _evidence(self) -> Iterator[Evidence]:
        side, first = self.side, self.changes[0].called
        if first.call:
            target = home_text(first.home) if first.home and first.kind != "java" else method_part(first.name)
            call = cite(side, first.call.op)
            yield call._replace(text=f"{call.text} → {target}")
        yield from cite_routine(side, self.stub) if self.stub else ()
        yield from [cite_decision(side, self.refusal.decision)] if self.refusal else ()
        for called, _, (line, op, frames, depth, logged) in self.changes[:_MOST_PROOFS]:
            if called.home and (called.kind == "java" or not called.call):
                yield cite_home(
                    side, called.name, called.home, f"{called.called_share:.1f}% in its own code: "
                )
            text = f"scope frame {called.name}@{frames[depth].bci}" if depth else op.idiom or ""
            yield cite_decision(1 - side, logged) if logged else Evidence(SIDES[1 - side], line, text, op)


@dataclass(frozen=True)
class Megamorphic(Facts):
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
        return Words(headline, evidence, "With the lookup and every receiver, the call", reason)


@dataclass(frozen=True)
class OnlyCall(Facts):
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
        return Words(headline, evidence, "With the loop around it, the call", refusal_words(self.refusal))


@dataclass(frozen=True)
class Shallower(Facts):
    calls: list[tuple[int, Op]]  # on each side, the depth at its recursive call

    def words(self) -> Words:
        levels = contrast(0, counted(self.calls[0][0], "level"), str(self.calls[1][0]))
        evidence = [
            cite(side, op, f"{counted(depth, 'frame')} of it at this call")
            for side, (depth, op) in enumerate(self.calls)
        ]
        reason = f"The levels between two calls are inlined, so {letter(self.side)} needs more calls."
        reason = f"{reason} {refusal_words(self.refusal, 'the next')}".strip()
        return Words(f"Each call of the recursive {self.routine} covers {levels}", evidence, "It", reason)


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


def _with_caller(case: Case, side: int, own: Tests, inlined: Proof, is_virtual: bool) -> Tests:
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
