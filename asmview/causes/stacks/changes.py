"""What has changed at the place where a gap arises."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from asmview.causes.experiment import compile_commands
from asmview.causes.facts import Evidence, Facts, Remedy, Site, Words
from asmview.causes.rules.inlining.refusals import refusal_of, refusal_words
from asmview.causes.stacks.classics import AVOID_EXCEPTIONS, Mistake, mistake_in
from asmview.causes.stacks.hot_calls import allocating
from asmview.causes.stacks.signs import (
    MOST,
    detours,
    gone_callees,
    has_lost_inlining,
    is_new,
    is_scaled,
    new_callees,
    new_caller,
    new_gap,
    slow_stops,
)
from asmview.causes.stacks.trails import cite_stops, deepest_holder, heaviest, wait_advice, waiter, with_path
from asmview.code.catalogue import BY_NAME, describe
from asmview.code.names import is_java_method, is_jdk, method_part
from asmview.code.threads import GC
from asmview.code.waits import LOCKING, WAIT_WORDS
from asmview.compare.calls import OWN_TIME, Branch, Stop, cost, key_of
from asmview.compare.sides import Side, contrast
from asmview.isa.intrinsics import INTRINSICS
from asmview.profile.advice import Advice, Edit
from asmview.profile.results import WAITING, Allocation, Profile
from asmview.units import figure, listed, sentences

_NOTABLE = 0.15  # of the gap of a place, for a callee to be named
_A_DETOUR = 0.3  # of that gap, in a method that only the slower side runs, shows that the work differs
_MOST_NAMED = 3
_FILLS_TRACE = "java.lang.Throwable::fillInStackTrace"
_MORE_BYTES = 1.25  # times. Estimates from samples differ by less.


class Change(Facts, frozen=True):
    """A kind's facts are its words here, since all are read off one branch."""

    headline: str
    reason: str
    proof: list[Evidence]
    advice: list[Advice]
    subject: str
    remedy: Remedy | None = None

    def words(self) -> Words:
        return Words(self.headline, self.proof, self.subject, self.reason, advice=self.advice)

    def remedies(self) -> Iterator[Remedy]:
        if self.remedy:
            yield self.remedy


class Changed(NamedTuple):
    kind: str
    facts: Facts
    branch: Branch  # whose cost is the finding's
    is_new_work: bool = False  # The sides do different things, so how each is compiled is beside the point.


class Sides(Struct, frozen=True):
    side: Side  # the slower one
    slow: Profile
    fast: Profile
    same_jvm: bool

    def describe(self, branch: Branch) -> Changed:
        kinds = (self._wait, self._pauses, self._exceptions, self._inlining, self._intrinsic, self._new_calls)
        return next(filter(None, (kind(branch) for kind in kinds)), None) or self._longer(branch)

    def is_inlined_unseen(self, branch: Branch) -> bool:
        """Whether its new callees are the JVM's routines, which the faster side has among its instructions.

        Those leave no frame where they are inlined, so the stacks would take them for new work.
        """
        routines = ((each, self.fast.by_name.get(each.method)) for each in new_callees(branch))
        inlined = (
            each
            for each, routine in routines
            if routine and routine.inline and routine.share and _can_be_inlined(each.method)
        )
        return cost(slow_stops(inlined)) >= MOST * branch.gap > 0

    def _change(
        self, stops: list[Stop], branch: Branch, what: str, headline: str, reason: str = ""
    ) -> Change:
        """At the method where the stops stand."""
        proof = [
            cite_stops(self.side, self.slow, branch.slow, what),
            cite_stops(self.side.other, self.fast, branch.fast, what),
        ]
        method = heaviest(stops, lambda stop: stop.frame.method)[0].frame.method
        change = Change(self.side, method, headline, reason, proof, [], _subject(branch))
        return with_path(change, stops, self.slow.own)

    def _mistake(self, branch: Branch) -> Mistake | None:
        paths = [(stop.path.frames, stop.cost) for stop in branch.slow]
        paths += [(stop.path.frames, -stop.cost) for stop in branch.fast]
        return mistake_in(paths, self.slow.own, branch.gap)

    def _advice(self, branch: Branch) -> list[Advice]:
        mistake = self._mistake(branch)
        return [Edit(mistake.classic.advice, mistake.site.method)] if mistake else []

    def _wait(self, branch: Branch) -> Changed | None:
        """Threads spin for a monitor before they sleep, which is part of the wait."""
        waits = branch.where(lambda stop: bool(stop.path.sample.wait) or "monitor" in stop.keys[stop.at :])
        if waits.gap < MOST * branch.gap:
            return None
        stops = heaviest(map(waiter, waits.slow), lambda x: (x.frame.method, x.path.sample.wait or "monitor"))
        method, wait = stops[0].frame.method, stops[0].path.sample.wait or "monitor"
        this, other = self.side.letter, self.side.other.letter
        headline = f"{method} {WAIT_WORDS[wait]} in {this}, and {_hardly(waits)} in {other}"
        if not is_new(waits):
            headline = f"{method} {WAIT_WORDS[wait]} {_times(waits)} in {this} as in {other}"
        call = heaviest(stops, lambda stop: stop.below[0].method)[0].below[0].method
        reason = f"It waits in {call}." if is_java_method(call) else ""
        facts = self._change(
            stops, waits, f"with a wait below {method_part(branch.method)}", headline, reason
        )
        advice = [*self._advice(branch), *wait_advice(wait, method)]
        facts = replace(facts, advice=advice, subject="That wait")
        return Changed("locks" if wait in LOCKING else WAITING, facts, waits, is_new_work=True)

    def _pauses(self, branch: Branch) -> Changed | None:
        pauses = branch.where(lambda stop: stop.keys[-1] == GC)
        if pauses.gap < MOST * branch.gap:
            return None
        this, other = self.side.letter, self.side.other.letter
        headline = f"The collector pauses {this} {_times(pauses)} as {other}"
        if is_new(pauses):
            headline = f"The collector pauses {this}, and {_hardly(pauses)} {other}"
        facts = self._change(pauses.slow, pauses, "of the collector's pauses", headline)
        facts = replace(facts, routine=GC, subject="That", path=(), own_site=None)
        if grown := self._grown_allocation():
            line, before = grown
            site, sizes = Site(line.method, line.line), f"{figure(line.bytes or 0)} B/op in {this}"
            reason = (
                f"{site.method} leads to {sizes} and {figure(before)} in {other}, "
                f"above all for {line.classes[0]}."
            )
            facts = with_path(
                replace(facts, routine=line.method, reason=reason), [allocating(line)], self.slow.own
            )
        return Changed("allocation", facts, pauses)

    def _grown_allocation(self) -> tuple[Allocation, float] | None:
        """The method whose bytes have grown most, by its largest line, and its bytes before."""

        def size(profile: Profile, method: str) -> float:
            return sum(each.bytes or 0 for each in profile.allocations if each.method == method)

        slow, fast = (sum(each.bytes or 0 for each in side.allocations) for side in (self.slow, self.fast))
        if slow <= _MORE_BYTES * fast or not self.fast.traces or self.fast.traces.allocated is None:
            return None
        line = max(self.slow.allocations, key=lambda x: size(self.slow, x.method) - size(self.fast, x.method))
        return replace(line, bytes=size(self.slow, line.method)), size(self.fast, line.method)

    def _exceptions(self, branch: Branch) -> Changed | None:
        building = branch.where(lambda stop: _FILLS_TRACE in stop.keys[stop.at :])
        if building.gap < MOST * branch.gap:
            return None
        stops = heaviest(map(_thrower, building.slow), lambda stop: (stop.frame.method, stop.below[0].method))
        method, built = stops[0].frame.method, stops[0].below[0].method.partition("::")[0]
        this, other = self.side.letter, self.side.other.letter
        headline = f"{method} spends {_times(building)} building exceptions in {this} as in {other}"
        if is_new(building):
            headline = f"{method} builds exceptions in {this}, and {_hardly(building)} in {other}"
        reason = f"For each {built.rpartition('.')[2]} the JVM walks the stack, to record its trace."
        facts = self._change(stops, building, "in fillInStackTrace", headline, reason)
        advice: list[Advice] = [Edit(AVOID_EXCEPTIONS, facts.own_site.method)] if facts.own_site else []
        remedy = Remedy(self.side, ("-XX:-StackTraceInThrowable",), ("c1", "c2", "jvmci"))
        facts = replace(facts, advice=advice, subject="That", remedy=remedy)
        return Changed("exceptions", facts, building, is_new_work=self.same_jvm)

    def _inlining(self, branch: Branch) -> Changed | None:
        shows = all(side.traces and side.traces.shows_inlining for side in (self.slow, self.fast))
        if not shows or not has_lost_inlining(branch):
            return None
        method = branch.method
        headline = f"{method} is {contrast(self.side, 'called', 'inlined')}"
        routine = self.slow.by_name.get(method)
        why = refusal_words(refusal_of(self.slow, routine) if routine else None)
        if not self.slow.has_jit_log:
            why = "Its log would say why it has kept this one."
        reason = sentences("The compiler cannot optimise across a call.", why)
        facts = self._change(branch.slow, branch, f"through {method_part(method)}", headline, reason)
        flags = compile_commands("dontinline", [method])
        remedy = Remedy(self.side.other, flags, ("c2", "jvmci"), is_global=False)
        return Changed("inlining", replace(facts, likely=True, remedy=remedy), branch)

    def _intrinsic(self, branch: Branch) -> Changed | None:
        """A method of the JDK has vanished on the faster side, into a stub or into an instruction."""
        stubs = [each.method for each in gone_callees(branch) if not is_java_method(each.method)]
        for callee in (each for each in new_callees(branch) if is_jdk(each.method) and not self.same_jvm):
            name = method_part(callee.method).lower()
            stub = next((each for each in stubs if name in each.lower()), None)
            if cost(callee.slow) < MOST * branch.gap or not (stub or _can_be_replaced(callee.method)):
                continue
            there = f"is replaced by the JVM's {stub} stub" if stub else "has no samples"
            headline = f"{callee.method} {contrast(self.side, 'runs as Java code', there)}"
            reason = "The JVM can replace this method with hand-written code, which is called an intrinsic."
            both = branch.into({key_of(callee.method), stub or ""})
            facts = self._change(
                callee.slow, both, f"from {method_part(branch.method)} into it", headline, reason
            )
            return Changed("intrinsic", replace(facts, likely=not stub, subject="It"), both)
        return None

    def _new_calls(self, branch: Branch) -> Changed | None:
        if new_gap(branch) < MOST * branch.gap:
            return None
        # A mistake in a method that the faster side has no samples of is named where it is made.
        mistake = self._mistake(branch)
        maker = branch.reaching(key_of(mistake.site.method)) if mistake else None
        if maker and maker.gap >= MOST * branch.gap and new_gap(maker) >= MOST * maker.gap:
            branch = maker
        new = new_callees(branch)
        named = [new[0], *(each for each in new[1:_MOST_NAMED] if cost(each.slow) >= _NOTABLE * branch.gap)]
        keys = {key_of(each.method) for each in named}
        calls = Branch(
            branch.into(keys).slow, branch.where(lambda x: not keys.isdisjoint(x.keys[x.at :])).fast
        )
        names = listed([describe(each.method) for each in named])
        verb = "calls" if all(is_java_method(each.method) for each in named) else "spends time in"
        time = "next to no time" if calls.fast else "no time"
        lack, doubt = f"spends {time} there", None
        if not self.same_jvm and _can_be_inlined(new[0].method):
            lack = f"spends {time} in such a call"
            doubt = f"{self.side.other.letter} may do that work inline, which call stacks do not show."
        headline = (
            f"{branch.method} {verb} {names} in {self.side.letter}, and {self.side.other.letter} {lack}"
        )
        reason = sentences(doubt, self._new_holder(branch, new[0], mistake), self._instead(branch))
        facts = self._change(
            calls.slow, calls, f"from {method_part(branch.method)} to there", headline, reason
        )
        facts = replace(facts, advice=self._advice(branch), subject=_subject(branch))
        return Changed("extra-work", facts, branch, is_new_work=True)

    def _new_holder(self, branch: Branch, callee: Branch, mistake: Mistake | None) -> str | None:
        if mistake and mistake.work != callee.method:
            return f"Much of that is spent in {mistake.work}."
        least = MOST * sum(cost(each.slow) for each in new_callees(branch))
        holder = deepest_holder(callee.slow, least)
        return holder and f"Most of that is spent in {holder}."

    def _instead(self, branch: Branch) -> str | None:
        """The same work may have another name on the faster side."""
        gone = (each for each in gone_callees(branch) if cost(each.slow) >= _NOTABLE * cost(branch.fast))
        names = [describe(each.method) for each in gone if not branch.reaching(key_of(each.method)).slow]
        return f"Below it, only {self.side.other.letter} has samples in {listed(names)}." if names else None

    def _longer(self, branch: Branch) -> Changed:
        method, ranked = branch.method, sorted(branch.callees.items(), key=lambda item: -item[1].gap)
        headline = f"{method} takes {_times(branch)} in {self.side.letter} as in {self.side.other.letter}"
        largest = {key: each for key, each in ranked[:_MOST_NAMED] if each.gap >= _NOTABLE * branch.gap}
        if sum(each.gap for each in largest.values()) < MOST * branch.gap:
            largest = {}
        stops = branch.into({ranked[0][0]}).slow if largest else branch.slow
        detour = detours(branch) and heaviest(detours(branch), lambda stop: stop.keys[stop.at])
        is_other_work = cost(detour) - cost(detours(branch.turned)) >= _A_DETOUR * branch.gap
        why = _why_longer(branch, largest)
        if is_other_work:
            only = f"Only {self.side.letter} has samples in {detour[0].frame.method} there."
            why = sentences(only, self._instead(branch))
        elif caller := branch.fast and new_caller(branch):
            why = f"Only {self.side.letter} reaches it through {caller}, so it may run more often there."
        reason = sentences(_where_longer(largest), why)
        facts = self._change(stops, branch, f"through {method_part(method)}", headline, reason)
        facts = replace(facts, advice=self._advice(branch), likely=not is_other_work)
        return Changed("extra-work", facts, branch, is_other_work)


def _can_be_inlined(name: str) -> bool:
    """Whether it is a routine of the JVM whose work a compiler can do in place of the call."""
    routine = BY_NAME.get(name)
    return bool(routine and not routine.slow_path and (routine.idioms or routine.tags))


def _subject(branch: Branch) -> str:
    return f"With all that it calls, {branch.method}"


def _where_longer(largest: dict[str, Branch]) -> str:
    if not largest:
        return "The difference is spread over its own code and what it calls."
    parts = ["its own code"] if OWN_TIME in largest else []
    if calls := [describe(each.method) for key, each in largest.items() if key != OWN_TIME]:
        parts.append(f"its calls of {listed(calls)}")
    return f"Most of the difference is in {listed(parts)}."


def _why_longer(branch: Branch, largest: dict[str, Branch]) -> str:
    if largest and OWN_TIME not in largest and all(map(is_scaled, largest.values())):
        return "All that runs there is slower alike, which fits more calls, or more data for each."
    last = heaviest(branch.slow, lambda stop: stop.keys[-1])[0]
    is_end = branch.where(lambda stop: stop.keys[-1] == last.keys[-1]).gap >= MOST * branch.gap
    end = is_end and last.below[1:] and f"The time goes to {describe(last.below[-1].method)}."
    return sentences(
        end or None, "Stacks do not count calls, so it may run more often, or take longer each time."
    )


def _thrower(stop: Stop) -> Stop:
    """At the method that calls the exception's constructor."""
    place = stop.keys.index(_FILLS_TRACE)
    while place > stop.at + 1 and stop.keys[place - 1].endswith(("::<init>", "::fillInStackTrace")):
        place -= 1
    return stop.moved(place - 1)


def _can_be_replaced(method: str) -> bool:
    return any(re.fullmatch(each.methods, method.rpartition(".")[2]) for each in INTRINSICS)


def _times(branch: Branch) -> str:
    slow, fast = branch.costs
    if not fast:
        return "longer"
    return f"{slow / fast:,.{int(slow < 10 * fast)}f}× as long"


def _hardly(branch: Branch) -> str:
    return "hardly at all" if branch.fast else "not"
