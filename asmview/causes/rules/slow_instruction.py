"""A division, a search or another instruction that takes tens of cycles."""

import re
from collections.abc import Iterator
from functools import partial

from asmview.causes.case import HOLDS_PLACE, Case
from asmview.causes.excess import SAMPLED, Excess, Thing, excesses
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Seen, Words, cite, hottest, site_of
from asmview.code.body import Op
from asmview.code.flow import on_every_trip
from asmview.compare.sides import letter
from asmview.isa.timing import latency, slow_name
from asmview.profile.heat import heat
from asmview.profile.results import Profile, Sample

# What a compiler does in place of a division by a constant, in the order in which they tell.
_INSTEAD = (
    ("multiplies instead", r"i?mulx?|[su]mul[lh]|madd|msub|v?mul[sp][sd]|fmul|vpmul\w+"),
    ("masks bits instead", r"v?p?and\w?"),
    ("shifts instead", r"s[ah]rx?|[al]sr|vpsr\w+"),
)
_GUARD = 2  # instructions from the jump over a division to the division
_REASON = "That one instruction takes as long as dozens of simple ones."
_ADVICE = {
    "integer division": (
        "Make the divisor a constant, such as a static final field, or mask with a power of two."
    ),
    "division": "Divide once outside the loop and multiply by the reciprocal, if the last digit may differ.",
    "square root": "Compare the squares where only their order matters.",
    "scas": "Test against a class instead of an interface, or call a method instead of testing the type.",
    "gather": "Lay the data out so that the loop reads it in order.",
}


class Slow(Facts, frozen=True):
    excess: Excess
    name: str
    instead: tuple[str, Op] | None

    def words(self) -> Words:
        headline, evidence = (
            self.excess.headline(f"runs {self.name}", f"runs {self.name} more often"),
            self.excess.evidence(),
        )
        if self.instead:
            headline = f"{letter(self.side)} runs {self.name}, and {letter(1 - self.side)} {self.instead[0]}"
            evidence[1:] = [cite(1 - self.side, self.instead[1])]
        return Words(headline, evidence, "That", _REASON, advice=_advice(self.name))


class SlowAlone(Facts, frozen=True):
    op: Op
    name: str

    def words(self) -> Words:
        headline = f"The hot code runs {self.name}"
        return Words(
            headline, [cite(0, self.op)], "With the next instructions, it", _REASON, advice=_advice(self.name)
        )


def _advice(name: str) -> str:
    return next(text for word, text in _ADVICE.items() if word in name)


def find_alone(profile: Profile) -> Iterator[Seen]:
    for name in sorted({name for op in profile.warm if (name := slow_name(op.effect.op))}):
        ops = [op for op in profile.warm if _is_named(name, op)]
        op = max(ops, key=lambda op: (heat(profile.shadow([op])), -op.line))
        yield Seen(SlowAlone(0, None, op, name, site=site_of(op)), partial(_is_on, profile.shadow(ops)))


def _is_on(ops: set[Op], sample: Sample) -> bool:
    return sample.op in ops


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for name in sorted(
        {name for side in case.sides for op in side.warm if (name := slow_name(op.effect.op))}
    ):
        for excess in excesses(case, Thing(partial(_is_named, name), lambda _: False, share=0)):
            if isinstance(excess, CannotTell):
                yield excess
                continue
            near, sets_pace = heat(case.sides[excess.side].shadow(excess.most)), _sets_pace(case, excess)
            if near < SAMPLED and not sets_pace:
                continue
            instead = None if excess.fewest else _instead(case, excess, name)
            side, site, likely = excess.side, excess.site, near < SAMPLED
            facts = Slow(side, None, excess, name, instead, site=site, absent=excess.absent, likely=likely)
            holds = 0 if sets_pace else HOLDS_PLACE
            yield Found(facts, case.with_consequences(excess.match, side, excess.shadows(case), holds))


def _sets_pace(case: Case, excess: Excess) -> bool:
    """Whether it outweighs the rest of each trip. Some CPUs put its samples many instructions later."""
    match, side = excess.match, excess.side
    if excess.fewest or not (pace := match.places[side].description.pace):
        return False
    body = case.sides[side].body_of[excess.most[0]]
    cycle = next(each for each in body.cycles.values() if excess.most[0].position in each.own)
    # Java's division skips the instruction only for the one quotient that overflows.
    guards = (x for op in excess.most for x in body.before(op, _GUARD) if x.leads_to == op.position + 1)
    return sum(latency(op.effect) for op in excess.most) >= pace and on_every_trip(
        body, cycle, {*excess.most, *guards}
    )


def _is_named(name: str, op: Op) -> bool:
    return slow_name(op.effect.op) == name


def _instead(case: Case, excess: Excess, name: str) -> tuple[str, Op] | None:
    other = 1 - excess.side
    place = excess.match.places[other]
    if "scas" in name:
        loops = (each for each in case.sides[other].places if each.members <= place.members)
        tests = [
            op
            for each in loops
            for op in each.description.ops
            if op.effect.kind == "compare" and op.tag in ("instanceof", "checkcast")
        ]
        return ("searches in a plain loop", hottest(tests)) if tests else None
    for words, pattern in _INSTEAD if "division" in name else ():
        # Only what the other side has and this one lacks can stand in its place.
        ops, own = (
            [op for op in each.description.ops if re.fullmatch(pattern, op.effect.op)]
            for each in (place, excess.match.places[excess.side])
        )
        if excess.match.per_unit(other, len(ops)) > excess.match.per_unit(excess.side, len(own)):
            return words, max(ops, key=lambda op: ((op.tag or "")[1:] in ("div", "rem"), -op.line))
    return None
