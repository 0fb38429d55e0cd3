"""More of some instruction on one side than on the other, in the same place. Many kinds begin with this."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from asmview.causes.case import Case, Match, Stretch
from asmview.causes.facts import CannotTell, Evidence, Site, cite, hottest, site_in
from asmview.causes.fork import SampleTest
from asmview.causes.samples import on_ops
from asmview.code.body import Op
from asmview.code.calls import bytecode_of
from asmview.code.harness import loads_is_done
from asmview.code.names import method_part
from asmview.compare.sides import Side
from asmview.profile.heat import heat
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.results import Profile
from asmview.units import counted

SAMPLED = 3.0  # the least percent of the samples that is on some instructions or just after them
# Outside loops, which of the rarer paths have samples varies between runs. So one side needs this many times
# as many there, and this many more.
_TIMES_OUTSIDE, _MORE_OUTSIDE = 2, 2
_PRINTED = 0.9  # of a callee's samples, for it to be said to lack something
_KNOWN_BY_COMMENTS = ("type checks", "GC barriers")  # Some of their forms look like any other code.


class Pattern(Struct, frozen=True):
    """The instructions that are counted."""

    fits: Callable[[Op], bool]
    clue: Callable[[Op], bool] = lambda _: False  # what may be the same in a form that is not recognised
    routines: tuple[str, ...] = ()  # those whose rows are clues too
    unsure: Callable[[Op], bool] = lambda _: False  # what may be one more beside those that fit
    times: float = 1.5  # as many make a difference
    least: int = 1  # instructions
    provable: bool = True  # whether a side can be said to have none at all
    share: float = SAMPLED


class Excess(Struct, frozen=True):
    match: Match  # as the side with more of them sees it
    most: list[Op]  # the one with the most samples near it first
    fewest: list[Op]
    absent: Side | None  # the other side, if it is proved to have none anywhere
    pattern: Pattern

    @property
    def side(self) -> Side:
        return self.match.own.side

    @property
    def site(self) -> Site | None:
        return site_in(self.match.own.place, self.most[0])

    @property
    def samples(self) -> SampleTest:
        """The samples on these instructions, and just after them."""
        own, other = self.match.own.profile, self.match.other.profile
        return self.match.case.on_each(on_ops(own.with_skid(self.most)), on_ops(other.with_skid(self.fewest)))

    def headline(self, has: str, has_more: str) -> str:
        """Such as "B spills", and "A does not" without a limit only with proof of absence."""
        own, other = self.side.letter, self.side.other.letter
        if self.fewest:
            return f"{own} {has_more} than {other}"
        if self.absent:
            return f"{own} {has}, and {other} does not"
        where = "In a hot loop" if self.match.is_loop else "On the hot paths"
        return f"{where}, {own} {has} and {other} does not"

    def evidence(self, noun: str = "such instruction") -> list[Evidence]:
        own, other = self.match.both
        evidence = [self._cite_count(own, self.most, noun)]
        if self.fewest:
            evidence.append(self._cite_count(other, self.fewest, noun))
        elif other.ops:
            where = "this loop" if self.match.is_loop else "the hot paths"
            note = f"none among the {counted(len(other.ops), 'instruction')} of {where}"
            evidence.append(cite(other.side, hottest(other.ops), note))
        return evidence

    def _cite_count(self, stretch: Stretch, ops: list[Op], noun: str) -> Evidence:
        where = "in the loop" if self.match.is_loop else "on hot paths"
        if stretch.description.elements:
            paths = "on all paths " if stretch.description.has_arms else ""
            where = f"{paths}for {stretch.description.trip}"
        is_whole = self.match.is_loop or stretch.fork.is_printed
        least = "" if is_whole and not any(map(self.pattern.unsure, stretch.ops)) else "at least "
        return cite(stretch.side, ops[0], f"{least}{counted(len(ops), noun)} {where}")


def excesses(case: Case, pattern: Pattern) -> Iterator[Excess | CannotTell]:
    """Where samples land varies, so the instructions themselves have to differ."""
    yield from case.unmeasured
    for match in case.matches:
        match = match.with_more(lambda each: each.rate(list(filter(pattern.fits, each.ops))))
        own, other = match.both
        most, fewest = list(filter(pattern.fits, own.ops)), list(filter(pattern.fits, other.ops))
        near = own.profile.with_skid(most)
        if len(most) < pattern.least or heat(near) < pattern.share or own.fork.is_taken(on_ops(near)):
            continue
        if not match.is_loop and not other.fork.is_printed:
            yield CannotTell(f"too little of {other.side.letter}'s hot code is printed")
        elif not fewest:
            yield _doubt_of_absence(case, match, pattern, most) or _only_here(match, pattern, most)
        elif not match.counts_compare:
            # The same code is no difference, however often it runs.
            if (len(most), len(own.ops)) != (len(fewest), len(other.ops)):
                yield CannotTell("both sides have it, and it is not known how often each runs it")
        elif _has_more(match, pattern) and (
            match.is_loop or len(most) >= max(_TIMES_OUTSIDE * len(fewest), len(fewest) + _MORE_OUTSIDE)
        ):
            yield Excess(match, _by_heat(own.profile, most), _by_heat(other.profile, fewest), None, pattern)


def _has_more(match: Match, pattern: Pattern) -> bool:
    """More arms with one each are no more for a trip, so the longest trips have to differ too."""
    own, other = match.both

    def rate(each: Stretch, ops: Sequence[Op]) -> float:
        return each.rate([op for op in ops if pattern.fits(op) or (each is other and pattern.unsure(op))])

    ours, theirs = (rate(each, each.description.longest) for each in match.both)
    return rate(own, own.ops) >= pattern.times * rate(other, other.ops) and (not theirs or ours > theirs)


def _doubt_of_absence(case: Case, match: Match, pattern: Pattern, ops: list[Op]) -> CannotTell | None:
    other, letter = match.other, match.other.side.letter
    if any(pattern.clue(op) or pattern.unsure(op) for op in other.ops):
        return CannotTell(f"{letter} may do the same in a form that is not recognised")
    if match.is_loop and any(map(pattern.fits, _outer_loop(case, other))):
        return CannotTell(f"{letter}'s loop is split in two, and the outer one has it")
    if any(pattern.fits(op) or pattern.clue(op) for each in other.place.siblings for op in each.ops):
        return CannotTell(f"{letter}'s loop is split in two, and the other one has it")
    if not match.is_loop and any(map(pattern.fits, other.profile.warm)):
        return CannotTell(f"{letter} has it too, but in a loop")
    if callee := _callee_with(other, ops, pattern):
        return CannotTell(f"{letter} may do the same in {callee}, which it calls")
    needs_comments = ops[0].category in _KNOWN_BY_COMMENTS and not ops[0].effect.slow
    if needs_comments and _has_comments(match.own) and not _has_comments(other):
        return CannotTell(f"{letter}'s code has no comments to tell it by")
    return None


def _callee_with(other: Stretch, ops: list[Op], pattern: Pattern) -> str | None:
    """A method that the other side calls from this place, and that has them or may have them."""
    profile, holders = other.profile, {name for op in ops for name in op.stack[1:]}
    calls = (x for x in other.place.members if x.effect.kind == "call")
    tags = {tag.detail for x in calls if (tag := bytecode_of(profile.body_of[x], x))}
    for callee in (x for x in profile.routines if x.called_share and method_part(x.name) in tags):
        code = [x for body in profile.bodies if body.owner.name == callee.name for x in body.ops]
        # Where the own side has inlined that very method, a mere doubt is enough.
        may_have = callee.name in holders and (
            heat(code) < _PRINTED * callee.called_share
            or any(pattern.fits(x) or pattern.clue(x) for x in code)
        )
        if may_have or any(pattern.fits(x) and x in profile.warm for x in code):
            return callee.name
    return None


def _has_comments(stretch: Stretch) -> bool:
    return any(op.frames for op in stretch.profile.body_of)


def _only_here(match: Match, pattern: Pattern, ops: list[Op]) -> Excess:
    other = match.other.fork
    lacks = pattern.provable and other.lacks(
        lambda op: pattern.fits(op) or pattern.clue(op), pattern.routines
    )
    return Excess(match, _by_heat(match.own.profile, ops), [], other.side if lacks else None, pattern)


def _outer_loop(case: Case, loop: Stretch) -> list[Op]:
    """The ops of a hot loop around this one that has no partner. Both may be one loop of the source."""
    if not loop.ops:
        return []
    body = loop.profile.body_of[loop.ops[0]]
    if not (cycle := body.cycle_of(loop.ops[0])):
        return []
    if outer := body.around(cycle):
        ops = [body.ops[position] for position in outer.own]
    else:  # Where a loop leaves the listing, the rest of it is no cycle.
        ops = [op for op in body.ops if op in loop.profile.warm and op not in loop.place.members]
        if heat(ops) <= loop.place.share:
            return []
    others = (x for match in case.loops for x in match.both if x.fork is loop.fork and x is not loop)
    is_paired = any(not each.place.members.isdisjoint(ops) for each in others)
    is_of_jmh = any(loads_is_done(body, op) for op in ops)
    return ops if heat(ops) >= HOT_PLACE and not is_paired and not is_of_jmh else []


def _by_heat(profile: Profile, ops: list[Op]) -> list[Op]:
    return sorted(ops, key=lambda op: (op.effect.jumps, -heat(profile.with_skid([op]))))
