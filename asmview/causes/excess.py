"""More of some instruction on one side than on the other, in the same place. Many kinds begin with this."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from asmview.causes.case import Case, Tests
from asmview.causes.facts import CannotTell, Evidence, Site, cite, hottest, site_in
from asmview.code.body import Op
from asmview.code.harness import loads_is_done
from asmview.compare.places import Match
from asmview.compare.sides import letter
from asmview.profile.heat import heat
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.results import Profile, Sample
from asmview.units import counted

SAMPLED = 3.0  # the least percent of the samples that is on some instructions or just after them


class Thing(Struct, frozen=True):
    is_it: Callable[[Op], bool]
    clue: Callable[[Op], bool]  # what may be the same thing in a form that is not recognised
    routines: tuple[str, ...] = ()  # those whose rows are clues too
    times: float = 1.5  # as many make a difference
    least: int = 1  # instructions
    provable: bool = True  # whether a side can be said to have none at all
    share: float = SAMPLED


class Excess(Struct, frozen=True):
    match: Match
    side: int
    most: list[Op]  # the one with the most samples near it first
    fewest: list[Op]
    absent: int | None  # the other side, if it is proved to have none anywhere

    @property
    def site(self) -> Site | None:
        return site_in(self.match.places[self.side], self.most[0])

    def headline(self, has: str, has_more: str) -> str:
        """Such as "B spills", and "A does not" without a limit only with proof of absence."""
        this, other = letter(self.side), letter(1 - self.side)
        if self.fewest:
            return f"{this} {has_more} than {other}"
        if self.absent is not None:
            return f"{this} {has}, and {other} does not"
        where = "In a hot loop" if self.match.is_loop else "On the hot paths"
        return f"{where}, {this} {has} and {other} does not"

    def evidence(self, noun: str = "such instruction") -> list[Evidence]:
        side, other = self.side, self.match.places[1 - self.side].description.ops
        mine = cite(side, self.most[0], self.count_words(side, counted(len(self.most), noun)))
        if self.fewest:
            return [
                mine,
                cite(1 - side, self.fewest[0], self.count_words(1 - side, counted(len(self.fewest), noun))),
            ]
        where = "this loop" if self.match.is_loop else "the hot paths"
        note = f"none among the {counted(len(other), 'instruction')} of {where}"
        return [mine, *([cite(1 - side, hottest(other), note)] if other else [])]

    def count_words(self, side: int, count: str) -> str:
        if (description := self.match.places[side].description).elements:
            return f"{count} for {description.trip}"
        return f"{count} in the loop" if self.match.is_loop else f"{count} on hot paths"

    def shadows(self, case: Case) -> Tests:
        """The samples on these instructions, and just after them."""
        ops = (self.most, self.fewest) if self.side == 0 else (self.fewest, self.most)
        a, b = (side.shadow(own) for side, own in zip(case.sides, ops, strict=True))
        return partial(_is_on, a), partial(_is_on, b)


def excesses(case: Case, thing: Thing) -> Iterator[Excess | CannotTell]:
    """Where samples land varies, so the instructions themselves have to differ."""
    yield from case.unmeasured
    for match in case.matches:
        ops = [[op for op in place.description.ops if thing.is_it(op)] for place in match.places]
        side = int(match.per_unit(1, len(ops[1])) > match.per_unit(0, len(ops[0])))
        most, fewest, other = ops[side], ops[1 - side], 1 - side
        near = case.sides[side].shadow(most)
        if len(most) < thing.least or heat(near) < thing.share or case.is_taken(side, partial(_is_on, near)):
            continue
        clues = [op for op in match.places[other].description.ops if thing.clue(op) and not thing.is_it(op)]
        if not match.is_loop and not case.is_printed(other):
            yield CannotTell(f"too little of {letter(other)}'s hot code is printed")
        elif clues and not fewest:
            yield CannotTell(f"{letter(other)} may do the same in a form that is not recognised")
        elif not fewest and any(map(thing.is_it, _around(case, match, other))):
            yield CannotTell(f"{letter(other)}'s loop is split in two, and the outer one has it")
        elif not fewest and not match.is_loop and any(map(thing.is_it, case.sides[other].warm)):
            yield CannotTell(f"{letter(other)} has it too, but in a loop")
        elif fewest and not match.units:
            if len(most) == len(fewest) and len({len(x.description.ops) for x in match.places}) == 1:
                continue  # It is the same code, however often that runs.
            yield CannotTell("both sides have it, and it is not known how often each runs it")
        elif fewest and not match.is_loop and len(most) < max(2 * len(fewest), len(fewest) + 2):
            continue  # Which of the rarer paths have samples, and which are printed, varies between runs.
        elif match.per_unit(side, len(most)) >= thing.times * match.per_unit(other, len(fewest)):
            lacks = (
                thing.provable
                and not fewest
                and case.lacks(other, lambda op: thing.is_it(op) or thing.clue(op), thing.routines)
            )
            most, fewest = _by_heat(case.sides[side], most), _by_heat(case.sides[other], fewest)
            yield Excess(match, side, most, fewest, other if lacks else None)


def _around(case: Case, match: Match, side: int) -> list[Op]:
    """The ops of a hot loop around this one that has no partner. Both may be one loop of the source."""
    profile, ops = case.sides[side], match.places[side].description.ops
    body = profile.body_of[ops[0]] if match.is_loop and ops else None
    own = next((each for each in body.cycles.values() if ops[0].position in each.own), None) if body else None
    outer = body.around(own) if body and own else None
    around = [body.ops[position] for position in outer.own] if body and outer else []
    if body and own and not outer:  # Where a loop leaves the listing, the rest of it is no cycle.
        rest = [op for op in body.ops if op in profile.warm and op not in match.places[side].members]
        around = rest if heat(rest) > match.places[side].share else []
    paired = {
        op for each in case.matches if each.is_loop and each is not match for op in each.places[side].members
    }
    is_jmh_s = body is not None and any(loads_is_done(body, op) for op in around)
    return around if heat(around) >= HOT_PLACE and paired.isdisjoint(around) and not is_jmh_s else []


def _is_on(ops: set[Op], sample: Sample) -> bool:
    return sample.op in ops


def _by_heat(side: Profile, ops: list[Op]) -> list[Op]:
    return sorted(ops, key=lambda op: (op.effect.jumps, -heat(side.shadow([op]))))
