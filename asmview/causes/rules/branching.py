"""A conditional move against a jump that goes both ways, or a jump table against compares."""

from collections import defaultdict
from collections.abc import Iterator

from asmview.causes.case import Case, Match, Stretch
from asmview.causes.facts import (
    Answers,
    Evidence,
    Facts,
    Found,
    Remedy,
    Site,
    Words,
    cite,
    hottest,
    site_in,
    site_of,
)
from asmview.causes.samples import on_ops, under
from asmview.code.body import Op
from asmview.code.flow import blocks_of
from asmview.compare.sides import Side, contrast
from asmview.profile.advice import Edit
from asmview.profile.heat import heat
from asmview.profile.loops.places import two_way_jumps
from asmview.profile.loops.warmth import WARM
from asmview.profile.results import Profile
from asmview.units import counted, percent

# In a longer loop, a conditional move and a jump stand for the same choice only if they share a source line.
_SHORT_LOOP = 16  # instructions for each element
_FEWEST_COMPARES = 3  # Fewer are an if, and no switch.
_TO_COMPARE = 3  # instructions back from a jump. One comparison can serve two jumps.
# A jump costs less than this many times as much only for being one more instruction, not for being missed.
_MISPREDICTED = 1.5
_FELT = 0.15  # of the samples around a jump lie on it or where it lands, if it is often missed
_NULL_TESTS = ("ifnull", "ifnonnull")  # What such a test guards cannot be run without it.
_MISSED = "That branch is most likely mispredicted, because it depends on the data."
_NO_BRANCH = "Compute the result without an if, as with Math.max or a mask, or sort the data first."
_PREDICTABLE = "If one outcome is rare, move its work into a method of its own, so that it stays a branch."
_COMMONEST = "Test for the commonest case before the switch, or look the result up in an array."


class MoveOrJump(Facts, frozen=True):
    jumping: Side
    move: Op
    jump: Op
    arms: tuple[float, float]

    def words(self) -> Words:
        moving, jumping = self.jumping.other.letter, self.jumping.letter
        states = [f"{moving} chooses with a conditional move", f"{jumping} branches, and both ways are taken"]
        reason = _MISSED
        if self.side != self.jumping:
            reason = "The branch is most likely predicted well, while the move waits for its comparison."
        evidence = [cite(self.jumping.other, self.move), _cite_jump(self.jumping, self.jump, self.arms)]
        return Words(
            "; ".join(self.jumping.other.both(*states)),
            evidence,
            "It",
            reason,
            advice=[_no_branch(self.jump) if self.side == self.jumping else Edit(_PREDICTABLE, self.move)],
        )

    def remedies(self) -> Iterator[Remedy]:
        yield Remedy(self.jumping.other, ("-XX:ConditionalMoveLimit=0",))


class TableOrCompares(Facts, frozen=True):
    tabled: Side
    jump: Op
    compares: list[Op]

    def words(self) -> Words:
        reason = "A jump with many targets is most likely harder for this CPU to predict than the compares."
        if self.side != self.tabled:
            reason = "Several jumps in a row most likely cost more here than the one through the table."
        count = f"one of {counted(len(self.compares), 'jump')} that go both ways"
        evidence = [cite(self.tabled, self.jump), cite(self.tabled.other, hottest(self.compares), count)]
        states = contrast(self.tabled, "jumps through a table", "compares case by case")
        headline = f"A choice among many cases {states}"
        return Words(headline, evidence, "The code around it", reason, advice=[Edit(_COMMONEST, self.jump)])

    def remedies(self) -> Iterator[Remedy]:
        yield Remedy(self.tabled, ("-XX:-UseJumpTables",))


class BothWays(Facts, frozen=True):
    jump: Op
    arms: tuple[float, float]
    steady: Op  # the other side's jump for the same line

    def words(self) -> Words:
        evidence = [
            _cite_jump(self.side, self.jump, self.arms),
            cite(self.side.other, self.steady, "only one arm runs"),
        ]
        headline = f"A branch {contrast(self.side, 'goes both ways', 'always goes the same way')}"
        return Words(headline, evidence, "The loop", _MISSED, advice=[_no_branch(self.jump)])


def _no_branch(jump: Op) -> Edit:
    return Edit(_NO_BRANCH, jump, jump.category != "type checks" and jump.tag not in _NULL_TESTS)


def _cite_jump(side: Side, jump: Op, arms: tuple[float, float]) -> Evidence:
    shares = f"{percent(arms[0])} and {percent(arms[1])} of the samples on its two arms"
    return cite(side, jump, shares if all(arms) else "it skips a short arm")


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for place in case.matches:
        if place.is_loop or case.is_printed:
            slower = (place.other if place.case.excess(place.holds) < 0 else place.own).side
            for match in place.both_ways:
                if found := _table(match, slower) or _move(match, slower) or _steady_jump(match, slower):
                    yield found


def _jumps(stretch: Stretch) -> list[Op]:
    return two_way_jumps(stretch.profile, stretch.place)


def _case_tests(stretch: Stretch) -> list[Op]:
    """The jumps of a switch set one register against several constants, which are no classes."""
    tests: dict[frozenset[str], list[tuple[int, Op]]] = defaultdict(list)
    for jump in _jumps(stretch):
        before = stretch.profile.body_of[jump].before(jump, _TO_COMPARE)
        test = next((op for op in before if op.effect.kind == "compare"), None)
        if test and test.effect.constant is not None and not _tests_class(jump) and not _tests_class(test):
            tests[test.effect.reads].append((test.effect.constant, jump))
    return [jump for own in tests.values() if len({case for case, _ in own}) > 1 for _, jump in own]


def _tests_class(op: Op) -> bool:
    return op.category == "type checks" or op.instruction.comment.relocation("metadata") is not None


def _table(match: Match, slower: Side) -> Found | None:
    """The own side jumps through a table."""
    own, other = match.both
    tables = [op for op in own.ops if op.switches]
    if not tables or any(op.switches for op in other.ops):
        return None
    if len(compares := _case_tests(other)) < max(_FEWEST_COMPARES, len(_case_tests(own)) + 1):
        return None
    jump = hottest(tables)
    facts = TableOrCompares(
        slower, None, own.side, jump, compares, site=site_in(own.place, jump), likely=True
    )
    return Found(facts, match.holds)


def _move(match: Match, slower: Side) -> Found | None:
    """The own side jumps, where the other has a conditional move."""
    if not (choice := _same_choice(match)):
        return None
    own, (move, jump) = match.own, choice
    arms, site = _arms(own.profile, jump), site_in(own.place, jump)
    slow, fast = (match if own.side is slower else match.turned).both
    facts = MoveOrJump(slower, None, own.side, move, jump, arms, site=site, likely=True)
    explains = not own.fork.gap or slow.amount >= _MISPREDICTED * fast.amount
    core = on_ops(own.profile.with_skid([jump]) | match.other.profile.with_skid([move]))
    # Outside loops, the place is all the Java code, and a choice is no reason for that of other methods.
    around = match.holds if match.is_loop else under(jump.stack[-1])
    is_felt = own.fork.whole_share(on_ops(_landing(own.profile, jump))) >= _FELT * own.fork.whole_share(
        around
    )
    return Found(facts, around, explains=explains and (is_felt or own.side is not slower), core=core)


def _landing(profile: Profile, jump: Op) -> set[Op]:
    """The jumps for its line in all copies of the code, and the starts of their arms."""
    same = (op for op in profile.warm if op.effect.kind == "branch" and op.frames == jump.frames)
    return profile.with_skid(x for op in same for x in (op, profile.body_of[op].target(op)) if x)


def _steady_jump(match: Match, slower: Side) -> Found | None:
    """Where a test has always had one outcome, the compiler leaves out its other arm."""
    slow, fast = match.both
    if (
        slow.side is not slower
        or not (match.is_loop and match.counts_compare and slow.fork.gap)
        or _jumps(fast)
    ):
        return None
    if slow.amount < _MISPREDICTED * max(1, slow.rate(slow.ops) / fast.rate(fast.ops)) * fast.amount:
        return None
    jumps = _jumps(slow)
    tests = {op.frames[-1] for op in jumps if op.frames}
    for steady in fast.description.having("conditional jump"):
        if tests.intersection(steady.frames[-1:]):
            jump = hottest(op for op in jumps if site_of(op) == site_of(steady))
            facts = BothWays(
                slower, None, jump, _arms(slow.profile, jump), steady, site=site_of(jump), likely=True
            )
            return Found(facts, match.holds)
    return None


def _same_choice(match: Match) -> tuple[Op, Op] | None:
    """A conditional move on the other side, and the own side's jump for it."""
    own, other = match.both
    own_moves, moves = (each.description.having("conditional move") for each in match.both)
    jumps, other_jumps = _jumps(own), _jumps(other)
    if other.rate(moves) <= own.rate(own_moves) or own.rate(jumps) <= other.rate(other_jumps):
        return None
    if (own_moves or other_jumps) and not match.counts_compare:
        return None
    # A move that makes a hot choice has samples, and a class check has no arms that a move could replace.
    moves = [op for op in moves if match.is_loop or heat(other.profile.with_skid([op])) >= WARM]
    jumps = [op for op in jumps if not _tests_class(op)]
    lines = {_line_of(op): op for op in moves if op.frames}
    if shared := [jump for jump in jumps if _line_of(jump) in lines]:
        return lines[_line_of(hottest(shared))], hottest(shared)
    is_short = match.is_loop and own.rate(own.ops) <= _SHORT_LOOP
    return (moves[0], hottest(jumps)) if is_short and moves and jumps else None


def _line_of(op: Op) -> Site | None:
    """The innermost, even in the JDK: one line of the user's can hold many choices of what it calls."""
    return Site(op.frames[-1].method, op.frames[-1].line) if op.frames else None


def _arms(profile: Profile, jump: Op) -> tuple[float, float]:
    body = profile.body_of[jump]
    blocks = {block[0].position: heat(block) for block in blocks_of(body)}
    return blocks.get(jump.position + 1, 0), blocks.get(jump.leads_to or 0, 0)
