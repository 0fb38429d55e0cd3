"""Instructions that wait for each other: a chain from trip to trip, or a load for another's result."""

from asmview.causes.case import Case, places_of
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Words, cite, hottest, site_in
from asmview.code.body import Op
from asmview.code.description import Description
from asmview.code.trips import Chain, Link
from asmview.compare.places import Match
from asmview.compare.sides import letter
from asmview.isa.timing import INSTRUCTIONS_PER_CYCLE, latency
from asmview.profile.heat import heat
from asmview.units import counted

_LONGER = 1.5
# A loop waits for its chain only if that takes longer than issuing all its instructions does.
_BINDS = 1.5
_WAITING = 2 / 3  # of a loop's samples are on its indirect loads or just after them, if it waits for those
_UNEXPLAINED = 1.5  # times what its instructions predict is enough then, since the samples agree
# The cause, what is said of the instructions that show it, and what it means.
_CAUSES: dict[Link, tuple[str, str, str]] = {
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

_ADVICE: dict[Link, str] = {
    "register": "Keep several partial results in variables of their own, and combine them after the loop.",
    "memory": "Keep the running value in a local variable, and store it once after the loop.",
    "address": "Keep the data in an array that is read in order, so that no load waits for another.",
    "partial": "The source is not at fault. Try a newer JVM, or convert the values outside the loop.",
}


class LongerChain(Facts, frozen=True):
    chains: list[Chain]
    descriptions: list[Description]
    link: Link

    def words(self) -> Words:
        cause, through, meaning = _CAUSES[self.link]
        evidence = []
        for side, (chain, description) in enumerate(zip(self.chains, self.descriptions, strict=True)):
            steps = chain.steps
            telling = [op for op, link in chain.links if link == self.link != "register"]
            op = max(telling or steps or [chain.links[0][0]], key=lambda op: latency(op.effect))
            note = f"a chain of {counted(len(steps), 'instruction')} for {description.trip}"
            evidence.append(cite(side, op, f"{note}; {len(telling)} {through}" if telling else note))
        headline = f"{letter(self.side)}'s loop carries a longer chain from trip to trip: {cause}"
        return Words(
            headline,
            evidence,
            "The loop",
            f"That chain most likely sets its pace. {meaning}",
            advice=_ADVICE[self.link],
        )


class Indirect(Facts, frozen=True):
    load: Op
    descriptions: list[Description]

    def words(self) -> Words:
        own, other = self.descriptions[self.side], self.descriptions[1 - self.side]
        loads = other.having("load")
        evidence = [
            cite(self.side, self.load, f"{counted(len(own.indirect), 'such load')} for {own.trip}"),
            cite(1 - self.side, hottest(loads or other.ops), f"none among its {counted(len(loads), 'load')}"),
        ]
        return Words(
            f"In a hot loop, {letter(self.side)} reads from addresses that it has to load first, "
            f"and {letter(1 - self.side)} does not",
            evidence,
            "The loop",
            "The loop is slower than its instructions explain, and its samples lie just after those loads, "
            "so they most likely miss the cache.",
            advice="Read the data in the order in which it lies in memory: row by row, "
            "and from arrays of primitives.",
        )


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for match in (match for match in case.matches if match.is_loop):
        chains = list(filter(None, (place.description.chain for place in match.places)))
        if len(chains) < 2 or not match.units:
            yield CannotTell("the chain of a loop, or the step of its counter, is not known")
            continue
        yield from _indirect(case, match)
        cycles = [match.per_unit(side, chain.cycles) for side, chain in enumerate(chains)]
        side = int(cycles[1] > cycles[0])
        issue = [
            match.per_unit(x, (match.places[x].description.lengths or (0, 0))[1]) / INSTRUCTIONS_PER_CYCLE
            for x in (0, 1)
        ]
        pace = max(cycles[1 - side], issue[1 - side])
        if cycles[side] >= max(_LONGER * pace, _BINDS * issue[side]):
            link = _telling_link(match, chains, side)
            place = match.places[side]
            facts = LongerChain(
                side,
                None,
                chains,
                [each.description for each in match.places],
                link,
                site=site_in(place),
                likely=True,
            )
            yield Found(facts, places_of(match), explains=case.within_reach(match, side, cycles[side] / pace))


def _indirect(case: Case, match: Match) -> Answers:
    side, descriptions = case.slower, [place.description for place in match.places]
    if side is None or descriptions[1 - side].indirect or not case.stalls(match, side, _UNEXPLAINED):
        return
    profile, place = case.sides[side], match.places[side]
    loads = place.description.indirect
    if loads and heat(profile.shadow(loads)) >= _WAITING * heat(place.description.ops):
        load = max(loads, key=lambda op: heat(profile.shadow([op], 1)))
        yield Found(
            Indirect(side, None, load, descriptions, site=site_in(place), likely=True), places_of(match)
        )


def _telling_link(match: Match, chains: list[Chain], side: int) -> Link:
    for link in _CAUSES:
        own, other = (
            match.per_unit(x, sum(each == link for _, each in chains[x].links)) for x in (side, 1 - side)
        )
        if own > _LONGER * other:
            return link
    return "register"
