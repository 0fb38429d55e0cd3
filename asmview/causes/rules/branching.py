"""A conditional move against a jump that goes both ways, or a jump table against compares."""

from collections.abc import Iterator

from asmview.causes.case import Case, places_of
from asmview.causes.facts import (
    Answers,
    Evidence,
    Facts,
    Found,
    Remedy,
    Words,
    cite,
    hottest,
    site_in,
    site_of,
)
from asmview.code.body import Op
from asmview.code.flow import blocks_of
from asmview.compare.places import Match
from asmview.compare.sides import contrast, letter
from asmview.profile.heat import heat
from asmview.profile.loops.places import two_way_jumps
from asmview.profile.results import Profile
from asmview.units import counted, percent

# In a longer loop, a conditional move and a jump stand for the same choice only if they share a source line.
_SHORT_LOOP = 16  # instructions for each element
_FEWEST_COMPARES = 3
# A jump costs less than this many times as much only for being one more instruction, not for being missed.
_MISPREDICTED = 1.5
_MISSED = "That branch is most likely mispredicted, because it depends on the data."
_NO_BRANCH = "Compute the result without an if, as with Math.max or a mask, or sort the data first."
_PREDICTABLE = "If one outcome is rare, move its work into a method of its own, so that it stays a branch."
_COMMONEST = "Test for the commonest case before the switch, or look the result up in an array."


class MoveOrJump(Facts, frozen=True):
    jumping: int
    move: Op
    jump: Op
    arms: tuple[float, float]

    def words(self) -> Words:
        moving, jumping = letter(1 - self.jumping), letter(self.jumping)
        states = [f"{moving} chooses with a conditional move", f"{jumping} branches, and both ways are taken"]
        reason = _MISSED
        if self.side != self.jumping:
            reason = "The branch is most likely predicted well, while the move waits for its comparison."
        evidence = [cite(1 - self.jumping, self.move), _cite_jump(self.jumping, self.jump, self.arms)]
        return Words(
            "; ".join(states[:: 1 if self.jumping else -1]),
            evidence,
            "It",
            reason,
            advice=_NO_BRANCH if self.side == self.jumping else _PREDICTABLE,
        )

    def remedies(self) -> Iterator[Remedy]:
        yield Remedy(1 - self.jumping, ("-XX:ConditionalMoveLimit=0",))


class TableOrCompares(Facts, frozen=True):
    tabled: int
    jump: Op
    compares: list[Op]

    def words(self) -> Words:
        reason = "A jump with many targets is most likely harder for this CPU to predict than the compares."
        if self.side != self.tabled:
            reason = "Several jumps in a row most likely cost more here than the one through the table."
        count = f"one of {counted(len(self.compares), 'jump')} that go both ways"
        evidence = [cite(self.tabled, self.jump), cite(1 - self.tabled, hottest(self.compares), count)]
        headline = f"A switch {contrast(self.tabled, 'jumps through a table', 'compares case by case')}"
        return Words(headline, evidence, "The code around it", reason, advice=_COMMONEST)

    def remedies(self) -> Iterator[Remedy]:
        yield Remedy(self.tabled, ("-XX:-UseJumpTables",))


class BothWays(Facts, frozen=True):
    jump: Op
    arms: tuple[float, float]
    steady: Op  # the other side's jump for the same line

    def words(self) -> Words:
        evidence = [
            _cite_jump(self.side, self.jump, self.arms),
            cite(1 - self.side, self.steady, "only one arm runs"),
        ]
        headline = f"A branch {contrast(self.side, 'goes both ways', 'always goes the same way')}"
        return Words(headline, evidence, "The loop", _MISSED, advice=_NO_BRANCH)


def _cite_jump(side: int, jump: Op, arms: tuple[float, float]) -> Evidence:
    shares = f"{percent(arms[0])} and {percent(arms[1])} of the samples on its two arms"
    return cite(side, jump, shares if all(arms) else "it skips a short arm")


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for match in case.matches:
        if not match.is_loop and not (case.is_printed(0) and case.is_printed(1)):
            continue
        tests = places_of(match)
        slower = int(case.excess(1, tests) > 0)
        jumps = list(map(two_way_jumps, case.sides, match.places))
        tables = [[op for op in place.description.ops if op.switches] for place in match.places]
        for side in (0, 1):
            if (
                tables[side]
                and not tables[1 - side]
                and len(jumps[1 - side]) >= max(_FEWEST_COMPARES, len(jumps[side]) + 1)
            ):
                jump = hottest(tables[side])
                site = site_in(match.places[side], jump)
                yield Found(
                    TableOrCompares(slower, None, side, jump, jumps[1 - side], site=site, likely=True), tests
                )
            elif choice := _same_choice(match, side, jumps):
                move, jump = choice
                arms = _arms(case.sides[side], jump)
                facts = MoveOrJump(
                    slower, None, side, move, jump, arms, site=site_in(match.places[side], jump), likely=True
                )
                slow, fast = (case.whole(x, tests[x]) for x in (slower, 1 - slower))
                yield Found(facts, tests, explains=not case.gap or slow >= _MISPREDICTED * fast)
            elif side == slower and (steady := _steady_jump(case, match, side, jumps)):
                jump = hottest(op for op in jumps[side] if site_of(op) == site_of(steady))
                both_ways = BothWays(
                    side, None, jump, _arms(case.sides[side], jump), steady, site=site_of(jump), likely=True
                )
                yield Found(both_ways, tests)


def _steady_jump(case: Case, match: Match, side: int, jumps: list[list[Op]]) -> Op | None:
    """Where a test has always had one outcome, the compiler leaves out its other arm."""
    if not match.is_loop or not match.units or jumps[1 - side] or not case.gap:
        return None
    slow, fast = (match.places[at] for at in (side, 1 - side))
    longer = match.per_unit(side, len(slow.description.ops)) / match.per_unit(
        1 - side, len(fast.description.ops)
    )
    if case.whole(side, slow.holds) < _MISPREDICTED * max(1, longer) * case.whole(1 - side, fast.holds):
        return None
    tests = {op.frames[-1] for op in jumps[side] if op.frames}
    return next(
        (op for op in fast.description.having("conditional jump") if tests.intersection(op.frames[-1:])), None
    )


def _same_choice(match: Match, side: int, jumps: list[list[Op]]) -> tuple[Op, Op] | None:
    """A conditional move on the other side, for which this side has a jump."""
    other = 1 - side
    moves = [place.description.having("conditional move") for place in match.places]
    more_moves = match.per_unit(other, len(moves[other])) > match.per_unit(side, len(moves[side]))
    if not more_moves or match.per_unit(side, len(jumps[side])) <= match.per_unit(other, len(jumps[other])):
        return None
    if (moves[side] or jumps[other]) and not match.units:
        return None
    lines = {site_of(op): op for op in moves[other] if op.frames}
    if shared := [jump for jump in jumps[side] if site_of(jump) and site_of(jump) in lines]:
        return lines[site_of(hottest(shared))], hottest(shared)
    is_short = match.is_loop and match.per_unit(side, len(match.places[side].description.ops)) <= _SHORT_LOOP
    return (moves[other][0], hottest(jumps[side])) if is_short else None


def _arms(side: Profile, jump: Op) -> tuple[float, float]:
    body = side.body_of[jump]
    blocks = {block[0].position: heat(block) for block in blocks_of(body)}
    return blocks.get(jump.position + 1, 0), blocks.get(jump.leads_to or 0, 0)
