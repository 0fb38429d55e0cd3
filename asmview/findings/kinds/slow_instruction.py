"""A division, a search or another instruction that takes tens of cycles."""

import re
from dataclasses import dataclass
from functools import partial

from asmview.code.body import Op
from asmview.compare.sides import letter
from asmview.findings.case import Case
from asmview.findings.excess import Excess, Thing, excesses
from asmview.findings.facts import (
    Answers,
    CannotTell,
    Facts,
    Found,
    Words,
    cite,
    hottest,
)
from asmview.isa.timing import slow_name

# What a compiler does in place of a division by a constant, in the order in which they tell.
_INSTEAD = (
    ("multiplies instead", r"i?mulx?|[su]mul[lh]|madd|msub|v?mul[sp][sd]|fmul|vpmul\w+"),
    ("masks bits instead", r"v?p?and\w?"),
    ("shifts instead", r"s[ah]rx?|[al]sr|vpsr\w+"),
)


@dataclass(frozen=True)
class Slow(Facts):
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
        reason = "That one instruction takes as long as dozens of simple ones."
        if self.name == "an integer division":
            reason += " A compiler can avoid it where the divisor is a constant."
        return Words(headline, evidence, "That", reason)


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for name in sorted(
        {name for side in case.sides for op in side.warm if (name := slow_name(op.effect.op))}
    ):
        for excess in excesses(case, Thing(partial(_is_named, name), lambda _: False)):
            if isinstance(excess, CannotTell):
                yield excess
                continue
            instead = None if excess.fewest else _instead(case, excess, name)
            facts = Slow(excess.side, None, excess, name, instead, site=excess.site, absent=excess.absent)
            yield Found(facts, case.with_consequences(excess.match, excess.side, excess.shadows(case)))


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
