"""Cheap instructions that the JVM adds to the program's own. Six kinds are this one rule."""

from collections.abc import Callable

from msgspec import Struct

from asmview.causes.case import Case, Match
from asmview.causes.excess import Excess, Pattern, excesses
from asmview.causes.facts import Answers, CannotTell, Facts, Found, Words, cite, hottest
from asmview.causes.fork import SampleTest
from asmview.causes.samples import Widened
from asmview.code.body import WORK, Category, Op
from asmview.code.description import FEATURES
from asmview.code.sequences import TYPE_TESTS, finds_card, is_poll, is_tagged_barrier, loads_class
from asmview.profile.advice import Advice, Edit, Step
from asmview.profile.heat import heat
from asmview.profile.loops.places import two_way_jumps
from asmview.profile.results import Sample
from asmview.units import counted

# To take a place's whole difference, they are this much of its extra instructions, and of itself.
_OF_THE_EXTRA, _OF_THE_PLACE = 0.4, 0.2
_LENGTHENS = 0.5  # of their surplus has to show in the length of the code
# With this many times their part of the instructions, their samples are a wait for something else.
_WAITING = 3
_AT_LANDING = 0.5  # of their samples. Those of a mispredicted jump fall on the first instructions of its arm.
_STANDS_FOR = 0.5  # of their surplus. Another form seldom needs just as many.
_TESTING_CLASS = (*TYPE_TESTS, "invokevirtual", "invokeinterface")
_FEWEST_SPILLS = 4  # A call saves a few values whatever the pressure, and one or two more are no sign of any.


class Overhead(Struct, frozen=True):
    category: Category
    pattern: Pattern
    has: str
    has_more: str
    reason: str
    advice: Callable[[Excess], list[Advice]]
    noun: str = "such instruction"  # what the pattern counts
    in_loops_only: bool = False
    cheaper: "Overhead | None" = None  # another form of the same work

    def find(self, case: Case) -> Answers:
        for excess in excesses(case, self.pattern):
            if isinstance(excess, CannotTell):
                yield excess
            elif (excess.match.is_loop or not self.in_loops_only) and _lengthens(excess):
                instead = self._instead(excess)
                words = self._words(excess, instead)
                facts = MoreOverhead(excess.side, None, words, site=excess.site, absent=excess.absent)
                yield _priced(facts, excess, self.category, instead)

    def _instead(self, excess: Excess) -> list[Op]:
        """The other side's instructions of the cheaper form, if they stand for much of the surplus."""
        if not self.cheaper:
            return []
        own, other = excess.match.both
        ours, theirs = (list(filter(self.cheaper.pattern.fits, each.ops)) for each in (own, other))
        surplus = own.rate(excess.most) - other.rate(excess.fewest)
        return theirs if other.rate(theirs) - own.rate(ours) >= _STANDS_FOR * surplus else []

    def _words(self, excess: Excess, instead: list[Op]) -> Words:
        headline, evidence = excess.headline(self.has, self.has_more), excess.evidence(self.noun)
        if not instead or not self.cheaper:
            return Words(headline, evidence, "That", self.reason, advice=self.advice(excess))
        own, other = excess.side, excess.side.other
        return Words(
            f"{own.letter} {self.has}, where {other.letter} {self.cheaper.has}",
            [evidence[0], cite(other, hottest(instead), f"one of {counted(len(instead), self.noun)}")],
            "That",
            "Both have more values than registers, but only the stack is in memory.",
        )


class MoreOverhead(Facts, frozen=True):
    wording: Words

    def words(self) -> Words:
        return self.wording


def _extra_length(match: Match) -> float:
    return match.own.rate(match.own.ops) - match.other.rate(match.other.ops)


def _lengthens(excess: Excess) -> bool:
    """If more of it does not make the code longer, the other side's is only recognised less well."""
    surplus = excess.match.own.rate(excess.most) - excess.match.other.rate(excess.fewest)
    return not excess.fewest or _extra_length(excess.match) >= _LENGTHENS * surplus


def _priced(facts: Facts, excess: Excess, category: Category, cheaper: list[Op]) -> Found:
    """A sample on a check is often a wait for the load or jump before it, which the other side has too."""
    match, (own, other) = excess.match, excess.match.both
    ours = [op for op in own.ops if op.category == category or op in excess.most]
    theirs = [
        op for op in other.ops if (op.category == category or op in excess.fewest) and op not in cheaper
    ]
    held, length = heat(own.profile.with_skid(ours, 1)) / own.place.share, len(ours) / len(own.ops)
    ratio = max(1, own.rate(own.ops) / max(other.rate(other.ops), 1))
    can_explain = any(op.effect.slow for op in excess.most) or (
        match.within_reach(ratio) and not match.stalls()
    )
    is_the_extra = own.rate(ours) - other.rate(theirs) >= _OF_THE_EXTRA * _extra_length(match)

    def is_on_it(sample: Sample) -> bool:
        return sample.category == category and not sample.doubtful and match.holds(sample)

    # Outside loops, code that runs more often than the other side's is no longer for it.
    if (
        can_explain
        and is_the_extra
        and (match.is_loop or match.counts_compare)
        and max(held, length) >= _OF_THE_PLACE
    ):
        return Found(facts, Widened(match.holds, is_on_it))
    waits = own.fork.share(is_on_it) > _WAITING * length * own.place.share
    waits |= _follows_guess(match, is_on_it)
    paid_alike = bool(own.fork.gap) and match.case.excess(is_on_it) > match.case.excess(match.holds)
    return Found(facts, is_on_it, explains=not waits and not paid_alike)


def _follows_guess(match: Match, test: SampleTest) -> bool:
    """Whether these samples lie where a jump lands that goes both ways."""
    own = match.own
    jumps = [(own.profile.body_of[op], op) for op in two_way_jumps(own.profile, own.place)]
    arms = [arm for body, op in jumps for arm in (body.following(op), body.target(op)) if arm]
    landing = own.profile.with_skid(arms, 1)
    return own.fork.share(lambda x: x.op in landing and test(x)) > _AT_LANDING * own.fork.share(test)


def _is_check(category: Category) -> Callable[[Op], bool]:
    return lambda op: op.category == category and op.effect.jumps


def _parks(op: Op) -> bool:
    return op.category == "spills" and op.effect.crosses is not None


def _may_be_barrier(op: Op) -> bool:
    """Every collector has a barrier for a store into an array of objects, and most ask the thread."""
    asks_thread = op.effect.area == "thread" and op.effect.kind == "compare" and op.category in WORK
    return op.tag == "aastore" or is_tagged_barrier(op) or finds_card(op) or asks_thread


def _may_test_class(op: Op) -> bool:
    return op.category == "type checks" or loads_class(op) or op.tag in (*TYPE_TESTS, "aastore")


def _may_be_class_check(op: Op) -> bool:
    """A class can be compared with one that is kept in a register, or without a jump."""
    comment = op.instruction.comment
    guards = op.effect.kind == "branch" and comment.bytecode and comment.bytecode.opcode in _TESTING_CLASS
    names_class = op.effect.kind == "compare" and comment.relocation("metadata")
    return op.category in WORK and bool(guards or names_class)


def _in_loop(text: str) -> Callable[[Excess], list[Advice]]:
    """Advice that spells out for the compiler what it has not seen in a loop."""
    return lambda excess: [Edit(text, excess.most[0], excess.match.is_loop, helps_compiler=True)]


def _fewer_values(excess: Excess) -> list[Advice]:
    loop = excess.match.own
    text = "Keep fewer values in use at once: split the loop."
    if loop.description.having("call"):
        text = "Values have to be saved around a call, so move the calls out of the loop."
    return [Edit(text, loop.place.method, excess.match.is_loop, helps_compiler=True)]


def _int_counter(excess: Excess) -> list[Advice]:
    steps = (op for op in excess.match.own.ops if op.effect.step and op.tag in ("ladd", "lsub"))
    return [Edit("Count the loop with an int instead of a long.", op, helps_compiler=True) for op in steps]


def _fewer_barriers(excess: Excess) -> list[Advice]:
    own, other = (each.profile.trial.setup.collector for each in excess.match.both)
    return [
        Step(
            f"If the rest of the program allows it, use {excess.side.other.letter}'s collector.", own != other
        ),
        Edit("Store and load fewer references in this code.", excess.most[0]),
    ]


def _exact_classes(excess: Excess) -> list[Advice]:
    text = "Give the variables and arrays their exact class, so that no cast or instanceof is needed."
    return [Edit(text, op) for op in excess.most[:1] if op.tag in TYPE_TESTS]


PARKING = Overhead(
    "spills",
    Pattern(_parks, FEATURES["stack access"], times=2, least=_FEWEST_SPILLS, provable=False),
    "parks integers in vector registers",
    "parks more integers in vector registers",
    "These are spills: a value that does not fit into the usual registers is put aside and fetched again.",
    _fewer_values,
)
SPILLS = Overhead(
    "spills",
    Pattern(FEATURES["stack access"], times=2, least=_FEWEST_SPILLS, provable=False),
    "keeps values on the stack",
    "keeps more values on the stack",
    "Values that do not fit into registers, or have to outlive a call, are stored and loaded again.",
    _fewer_values,
    cheaper=PARKING,
)
BARRIERS = Overhead(
    "GC barriers",
    Pattern(lambda op: op.category == "GC barriers", _may_be_barrier, ("gc-barrier",)),
    "runs GC barriers",
    "runs longer or more GC barriers",
    "Each collector adds its own code, called a barrier, to stores or loads of references.",
    _fewer_barriers,
)
BOUNDS_CHECKS = Overhead(
    "bounds checks",
    Pattern(_is_check("bounds checks"), lambda op: op.effect.condition == "unsigned" and op.category in WORK),
    "checks array bounds",
    "has more bounds checks",
    "Java tests every index, unless the compiler can prove that it is inside the array.",
    _in_loop("Index the array with the loop's own int counter, and let the loop run to the array's length."),
    "check",
)
NULL_CHECKS = Overhead(
    "null checks",
    # Any load is also a null check, which the hardware makes, so no side can be said to have none.
    Pattern(_is_check("null checks"), lambda op: op.effect.zero_test and op.category in WORK, provable=False),
    "tests references for null",
    "has more null checks",
    "The compiler can usually leave these tests to the hardware, or prove them needless.",
    _in_loop("Test for null once before the loop, or use an empty object in place of null."),
    "check",
)
TYPE_CHECKS = Overhead(
    "type checks",
    Pattern(_is_check("type checks"), _may_test_class, ("subtype-check",), _may_be_class_check),
    "tests the classes of objects",
    "has more class checks",
    "Casts, instanceof, stores into arrays of objects and inlined virtual calls need these tests.",
    _exact_classes,
    "check",
)
SAFEPOINTS = Overhead(
    "safepoint polls",
    Pattern(is_poll, lambda op: op.category == "safepoint polls", provable=False),
    "polls for safepoints",
    "polls for safepoints more often",
    "A poll lets the JVM stop the thread. A simple loop with an int counter needs none on most trips.",
    _int_counter,
    "poll",
    in_loops_only=True,  # Outside loops, they are JMH's own and those of returns.
)
