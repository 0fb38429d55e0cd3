"""Instructions that wait for each other: a chain from trip to trip, or a load for another's result."""

import re

from asmview.causes.case import Case, Match, Stretch
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Words, cite, hottest, site_in
from asmview.code.body import Op
from asmview.code.description import Description
from asmview.code.trips import Chain, Dependence
from asmview.compare.sides import Both
from asmview.isa.timing import INSTRUCTIONS_PER_CYCLE, latency
from asmview.profile.advice import Advice, Edit, Step
from asmview.profile.heat import heat
from asmview.units import counted

_LONGER = 1.5  # times the other side's chain, since latencies are rough
# A loop waits for its chain only if that takes longer than issuing all its instructions does.
_BINDS = 1.5
_WAITING = 2 / 3  # of a loop's samples are on its indirect loads or just after them, if it waits for those
_UNEXPLAINED = 1.5  # times what its instructions predict is enough then, since the samples agree
# The cause, what is said of the instructions that show it, and what it means.
_CAUSES: dict[Dependence, tuple[str, str, str]] = {
    "partial": (
        "a conversion waits for an unrelated result in the register that it writes",
        "of this sort",
        "That is a false dependency, which clearing the register first would break.",
    ),
    "memory": (
        "it stores a value and then loads it again",
        "waiting for a store",
        "The load has to wait for the store, where a register would pass the value on at once.",
    ),
    "address": (
        "each load needs the result of the one before",
        "of this sort",
        "The CPU cannot start such loads early.",
    ),
    "register": (
        "more of its arithmetic waits for the result before it",
        "",
        "The CPU can overlap only steps that do not need each other, as with several accumulators.",
    ),
}

# The steps of a chain of one of these can be taken in any order.
_ASSOCIATIVE = re.compile(r"v?p?(add|sub|xor|or|and|i?mul|min|max)\w*|f(add|mul)")


class LongerChain(Facts, frozen=True):
    chains: Both[Chain]
    descriptions: Both[Description]
    link: Dependence
    is_split: bool  # The slower side's chain is longer only as the sum over its loops.

    def words(self) -> Words:
        cause, through, meaning = _CAUSES[self.link]
        evidence = []
        for side, chain in self.chains.items():
            steps, description = chain.steps, self.descriptions.of(side)
            telling = [op for op, link in chain.links if link == self.link != "register"]
            op = max(telling or steps or [chain.links[0][0]], key=lambda op: latency(op.effect))
            note = f"a chain of {counted(len(steps), 'instruction')} for {description.trip}"
            evidence.append(cite(side, op, f"{note}; {len(telling)} {through}" if telling else note))
        headline = f"{self.side.letter}'s loop carries a longer chain from trip to trip: {cause}"
        if self.is_split:
            own, other = self.side.letter, self.side.other.letter
            headline = f"{own} waits for the chains of several loops in turn, and {other} for that of one"
            reason = "The CPU can overlap chains within one loop, but not those of two loops."
            return Words(headline, evidence, "That code", reason)
        return Words(
            headline,
            evidence,
            "The loop",
            f"That chain most likely sets its pace. {meaning}",
            advice=self._advice(),
        )

    def _advice(self) -> list[Advice]:
        chain, loop = self.chains.of(self.side), self.site.method if self.site else None
        if self.link == "partial":
            return [Step("The source is not at fault. Try a newer JVM.")]
        if self.link == "address":
            return [
                Edit(
                    "Keep the data in an array that is read in order, so that no load waits for another.",
                    loop,
                )
            ]
        if self.link == "memory":
            # A value on the stack is a local variable already.
            fields = [op for op, link in chain.links if link == "memory" and op.effect.area == "heap"]
            return [
                Edit("Keep the running value in a local variable, and store it once after the loop.", op)
                for op in fields
            ]
        names = {op.effect.op for op in chain.steps}
        can_split = len(names) == 1 and all(map(_ASSOCIATIVE.fullmatch, names))
        return [
            Edit(
                "Keep several partial results in variables of their own, and combine them after the loop.",
                loop,
                can_split,
            )
        ]


class Indirect(Facts, frozen=True):
    load: Op
    own: Description
    other: Description

    def words(self) -> Words:
        own, other = self.own, self.other
        loads = other.having("load")
        evidence = [
            cite(self.side, self.load, f"{counted(len(own.indirect), 'such load')} for {own.trip}"),
            cite(
                self.side.other, hottest(loads or other.ops), f"none among its {counted(len(loads), 'load')}"
            ),
        ]
        return Words(
            f"In a hot loop, {self.side.letter} reads from addresses that it has to load first, "
            f"and {self.side.other.letter} does not",
            evidence,
            "The loop",
            "The loop is slower than its instructions explain, and its samples lie just after those loads, "
            "so they most likely miss the cache.",
            advice=[
                Edit(
                    "Read the data in the order in which it lies in memory: row by row, "
                    "and from arrays of primitives.",
                    self.load,
                )
            ],
        )


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for loop in case.loops:
        if not all(x.chain and x.elements for each in loop.both for x in _loops_of(each)):
            yield CannotTell("the chain of a loop, or the step of its counter, is not known")
            continue
        yield from _indirect(loop if loop.own.fork.is_slower else loop.turned)
        yield from _longer_chain(loop.with_more(_chain_cycles))


def _loops_of(loop: Stretch) -> tuple[Description, ...]:
    """Where the work is split, each element goes through all of these."""
    return loop.description, *loop.place.siblings


def _chain_cycles(loop: Stretch) -> float:
    return sum(each.chain.cycles / (each.elements or 1) for each in _loops_of(loop) if each.chain)


def _issue_cycles(loop: Stretch) -> float:
    instructions = sum(max(each.lengths or [0]) / (each.elements or 1) for each in _loops_of(loop))
    return instructions / INSTRUCTIONS_PER_CYCLE


def _longer_chain(match: Match) -> Answers:
    own, other = match.both
    ours, theirs = own.description.chain, other.description.chain
    cycles, pace = _chain_cycles(own), max(_chain_cycles(other), _issue_cycles(other))
    if not ours or not theirs or cycles < max(_LONGER * pace, _BINDS * _issue_cycles(own)):
        return

    def is_telling(link: Dependence) -> bool:
        more, fewer = ([op for op, each in chain.links if each == link] for chain in (ours, theirs))
        return own.rate(more) > _LONGER * other.rate(fewer)

    link: Dependence = next(filter(is_telling, _CAUSES), "register")
    chains, descriptions = own.side.both(ours, theirs), own.side.both(own.description, other.description)
    is_split = own.per_unit(ours.cycles) < _LONGER * pace and bool(own.place.siblings)
    facts = LongerChain(
        own.side, None, chains, descriptions, link, is_split, site=site_in(own.place), likely=True
    )
    yield Found(facts, match.holds, explains=match.within_reach(cycles / pace))


def _indirect(match: Match) -> Answers:
    slow, fast = match.both
    loads = slow.description.indirect
    if not loads or fast.description.indirect or not match.stalls(_UNEXPLAINED):
        return
    if heat(slow.profile.with_skid(loads)) >= _WAITING * heat(slow.ops):
        load = max(loads, key=lambda op: heat(slow.profile.with_skid([op], 1)))
        site = site_in(slow.place)
        yield Found(
            Indirect(slow.side, None, load, slow.description, fast.description, site=site, likely=True),
            match.holds,
        )
