"""A division, a search or another instruction that takes tens of cycles."""

from collections.abc import Iterator
from functools import partial

from asmview.causes.case import HOLDS_PLACE, Case, Match
from asmview.causes.excess import SAMPLED, Excess, Pattern, excesses
from asmview.causes.facts import (
    ALONE,
    Answers,
    CannotTell,
    Facts,
    Found,
    Seen,
    Site,
    Words,
    cite,
    cite_hottest,
    hottest,
    site_of,
)
from asmview.causes.samples import on_ops
from asmview.code.body import Op
from asmview.code.flow import on_every_trip
from asmview.code.sequences import TYPE_TESTS
from asmview.code.values import has_fixed_operand
from asmview.isa.timing import Slow, Substitute, latency, slow_kind, substitute_of
from asmview.profile.advice import Edit
from asmview.profile.heat import heat
from asmview.profile.results import Profile

_INSTEAD: dict[Substitute, str] = {
    "multiply": "multiplies instead",
    "mask": "masks bits instead",
    "shift": "shifts instead",
}
_DIVISIONS = ("idiv", "ldiv", "irem", "lrem")
_GUARD = 2  # instructions from the jump over a division to the division
_REASON = "That one instruction takes as long as dozens of simple ones."
_ADVICE = {
    Slow.INTEGER_DIVISION: (
        "If the divisor never changes, make it a constant, such as a static final field."
    ),
    Slow.FLOAT_DIVISION: (
        "Divide once outside the loop and multiply by the reciprocal, if the last digit may differ."
    ),
    Slow.SQUARE_ROOT: "Compare the squares where only their order matters.",
    Slow.SEARCH: (
        "Test against a class instead of an interface, or call a method instead of testing the type."
    ),
    Slow.GATHER: "Lay the data out so that the loop reads it in order.",
}


class SlowerInstruction(Facts, frozen=True):
    excess: Excess
    slow: Slow
    instead: tuple[str, Op] | None

    def words(self) -> Words:
        runs, evidence = f"runs {self.slow.value}", self.excess.evidence()
        headline = self.excess.headline(runs, f"{runs} more often")
        if self.instead:
            headline = f"{self.side.letter} {runs}, and {self.side.other.letter} {self.instead[0]}"
            evidence[1:] = [cite(self.side.other, self.instead[1])]
        return Words(
            headline,
            evidence,
            "That",
            _REASON,
            advice=[_advice(self.excess.match.own.profile, self.slow, self.excess.most[0])],
        )


class SlowAlone(Facts, frozen=True):
    op: Op
    slow: Slow
    advice: Edit
    count: int  # of such instructions

    def words(self) -> Words:
        headline, subject = f"The hot code runs {self.slow.value}", "With the next instructions, it"
        if self.slow is Slow.SEARCH:
            headline, subject = (
                f"{headline} through the supertypes of a class",
                "With the rest of its test, it",
            )
        return Words(
            headline, [cite_hottest(self.side, self.op, self.count)], subject, _REASON, advice=[self.advice]
        )


def _exact(site: Site | None, profile: Profile, op: Op) -> Site | None:
    """A division without a comment of its own has that of a later bytecode, perhaps on the next line."""
    if not site or not _is(Slow.INTEGER_DIVISION, op) or op.tag in _DIVISIONS:
        return site
    earlier = (x for x in reversed(profile.body_of[op].ops[: op.position]) if x.scope != op.scope)
    return site if site_of(next(earlier, op)) == site_of(op) else Site(site.method, None)


def _advice(profile: Profile, slow: Slow, op: Op) -> Edit:
    fits = op.tag != "aastore"  # A store into an array is no test of the program's.
    if slow in (Slow.INTEGER_DIVISION, Slow.FLOAT_DIVISION):
        is_in_loop = any(op in place.members for place in profile.places)
        fits = has_fixed_operand(profile.body_of[op], op) and (is_in_loop or slow is Slow.INTEGER_DIVISION)
    return Edit(_ADVICE[slow], op, fits)


def find_alone(profile: Profile) -> Iterator[Seen]:
    for slow in _slow_in(profile):
        ops = [op for op in profile.warm if _is(slow, op)]
        op = max(ops, key=lambda op: (heat(profile.with_skid([op])), -op.line))
        facts = SlowAlone(
            ALONE, None, op, slow, _advice(profile, slow, op), len(ops), site=_exact(site_of(op), profile, op)
        )
        yield Seen(facts, on_ops(profile.with_skid(ops) | _type_tests(profile, ops)))


def _type_tests(profile: Profile, ops: list[Op]) -> set[Op]:
    """The rest of the type tests that search, which first has to load the list of supertypes."""
    searches = (op for op in ops if _is(Slow.SEARCH, op) and op.scope is not None)
    return {
        x for op in searches for x in profile.body_of[op].ops if x.scope == op.scope and op.tag in TYPE_TESTS
    }


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for slow in _slow_in(*case.profiles):
        for excess in excesses(case, Pattern(partial(_is, slow), share=0)):
            if isinstance(excess, CannotTell):
                yield excess
                continue
            is_sampled = heat(excess.match.own.profile.with_skid(excess.most)) >= SAMPLED
            sets_pace = _sets_pace(excess)
            if is_sampled or sets_pace:
                instead = None if excess.fewest else _instead(excess.match, slow)
                facts = SlowerInstruction(
                    excess.side,
                    None,
                    excess,
                    slow,
                    instead,
                    site=_exact(excess.site, excess.match.own.profile, excess.most[0]),
                    absent=excess.absent,
                    likely=not is_sampled,
                )
                yield Found(
                    facts, excess.match.with_consequences(excess.samples, 0 if sets_pace else HOLDS_PLACE)
                )


def _slow_in(*profiles: Profile) -> list[Slow]:
    found = {slow for each in profiles for op in each.warm if (slow := slow_kind(op.effect.op))}
    return sorted(found, key=lambda slow: slow.value)


def _is(slow: Slow, op: Op) -> bool:
    return slow_kind(op.effect.op) is slow


def _sets_pace(excess: Excess) -> bool:
    """Whether it outweighs the rest of each trip. Some CPUs put its samples many instructions later."""
    if excess.fewest or not (pace := excess.match.own.description.pace):
        return False
    body = excess.match.own.profile.body_of[excess.most[0]]
    cycle = body.cycle_of(excess.most[0])
    # Java's division skips the instruction only for the one quotient that overflows.
    guards = (x for op in excess.most for x in body.before(op, _GUARD) if x.leads_to == op.position + 1)
    cycles = sum(latency(op.effect) for op in excess.most)
    return cycle is not None and cycles >= pace and on_every_trip(body, cycle, {*excess.most, *guards})


def _instead(match: Match, slow: Slow) -> tuple[str, Op] | None:
    """What the other side does in its place, in words and as an instruction."""
    own, other = match.both
    if slow is Slow.SEARCH:
        ops = (
            op for x in other.profile.places if x.members <= other.place.members for op in x.description.ops
        )
        tests = [op for op in ops if op.effect.kind == "compare" and op.tag in ("instanceof", "checkcast")]
        return ("searches in a plain loop", hottest(tests)) if tests else None
    if slow in (Slow.INTEGER_DIVISION, Slow.FLOAT_DIVISION):
        for substitute, words in _INSTEAD.items():
            # Only what the other side has and this one lacks can stand in its place.
            ours, theirs = (
                [op for op in x.ops if substitute_of(op.effect.op) == substitute] for x in match.both
            )
            if other.rate(theirs) > own.rate(ours):
                return words, max(theirs, key=lambda op: ((op.tag or "")[1:] in ("div", "rem"), -op.line))
    return None
