"""A hot call to a method that does little."""

from collections.abc import Iterator

from asmview.causes.case import Case
from asmview.causes.facts import (
    ALONE,
    Answers,
    Evidence,
    Facts,
    Found,
    Remedy,
    Seen,
    Site,
    Words,
    cite,
    cite_routine,
    hottest,
    site_in,
)
from asmview.causes.rules.inlining.callees import HOT_CALLEE, is_small
from asmview.causes.rules.inlining.dispatch import receivers_of
from asmview.causes.rules.inlining.refusals import (
    GRAAL_IS_SILENT,
    advice_for,
    cite_refusal,
    deeper_recursion,
    forcing,
    refusal_of,
    refusal_words,
)
from asmview.causes.samples import either, in_code_of, under
from asmview.code.body import Op
from asmview.code.names import is_benchmark_method, is_harness, is_jdk, method_part
from asmview.compare.sides import Side
from asmview.model.jit import VIRTUAL
from asmview.profile.loops.places import recursive_calls
from asmview.profile.results import Profile, Routine, Sighting, SiteDecision
from asmview.units import sentences


class OnlyCall(Facts, frozen=True):
    callee: Routine
    call: Op
    other: Op

    def words(self) -> Words:
        own, other = self.side, self.side.other
        evidence = _cite_call(own, self.call, self.callee, self.refusal)
        evidence.append(cite(other, self.other, "no call on the hot paths of this loop"))
        headline = f"{own.letter}'s loop calls {self.callee.name}, and {other.letter}'s makes no call"
        subject, advice = "With the loop around it, the call", advice_for(self.refusal, self.callee)
        return Words(headline, evidence, subject, refusal_words(self.refusal), advice=advice)

    def remedies(self) -> Iterator[Remedy]:
        return forcing(self.side, [self.callee.name], self.refusal, self.callee)


class NotInlined(Facts, frozen=True):
    callee: Routine
    call: Op
    by_graal: bool
    is_recursive: bool

    def words(self) -> Words:
        unknown = GRAAL_IS_SILENT if self.by_graal and not self.is_recursive else ""
        reason = sentences(
            "So little of it runs that the call is much of its cost.", refusal_words(self.refusal) or unknown
        )
        does = "calls itself often" if self.is_recursive else "is called often, and is not inlined"
        advice = advice_for(self.refusal, self.callee)
        evidence = _cite_call(self.side, self.call, self.callee, self.refusal)
        return Words(f"{self.callee.name} {does}", evidence, "It", reason, advice=advice)

    def remedies(self) -> Iterator[Remedy]:
        if self.is_recursive and not self.refusal:
            yield deeper_recursion(self.side, None)
        else:
            yield from forcing(self.side, [self.callee.name], self.refusal, self.callee)


def _cite_call(side: Side, call: Op, callee: Routine, refusal: SiteDecision | None) -> list[Evidence]:
    to = f"the call to {method_part(callee.name)}"
    return [cite(side, call, to), *cite_routine(side, callee), *cite_refusal(side, refusal)]


def find(case: Case, reported: set[str]) -> Answers:
    """After an edit, what the other side inlines may have another name."""
    slow, fast = case.profiles
    for match in case.loops:
        if not case.other.is_printed or match.other.description.having("call"):
            continue
        for callee, call in _small_callees(slow):
            shown = fast.by_name.get(callee.name)
            if (
                call.op in match.own.place.members
                and callee.name not in reported
                and not (shown and shown.share)
            ):
                site, refusal = site_in(match.own.place, call.op), refusal_of(slow, callee)
                other = hottest(match.other.ops)
                facts = OnlyCall(
                    case.own.side, callee.name, callee, call.op, other, site=site, refusal=refusal
                )
                targets = under(*(x.name for x in slow.routines if x.call and x.call.op is call.op))
                yield Found(facts, either(match.holds, targets), core=targets)


def find_alone(profile: Profile) -> Iterator[Seen]:
    for callee, call in _small_callees(profile):
        name, refusal = callee.name, refusal_of(profile, callee)
        is_virtual = len(receivers_of(profile, method_part(name))) > 1 or (
            refusal and refusal.reason.text == VIRTUAL
        )
        if not is_jdk(name) and not is_virtual:
            site = Site(call.site.method, call.site.line) if call.site else None
            by_graal, is_recursive = profile.compiler == "jvmci", name in recursive_calls(profile)
            facts = NotInlined(
                ALONE, name, callee, call.op, by_graal, is_recursive, site=site, refusal=refusal
            )
            yield Seen(facts, in_code_of(name))


def _small_callees(profile: Profile) -> Iterator[tuple[Routine, Sighting]]:
    for routine in profile.routines:
        if routine.kind == "java" and routine.call and routine.called_share >= HOT_CALLEE:
            is_own = is_harness(routine.name) or is_benchmark_method(routine.name, profile.trial.benchmark)
            if not is_own and is_small(profile, routine):
                yield routine, routine.call
