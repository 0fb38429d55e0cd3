"""A category of instructions, summed over all the hot code. It needs no loop, and no comment of the JIT."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from asmview.causes.case import Case
from asmview.causes.facts import (
    ALONE,
    Answers,
    Evidence,
    Facts,
    Found,
    Seen,
    Site,
    Words,
    cite,
    site_in,
    site_of,
)
from asmview.causes.fork import SampleTest
from asmview.code.body import Category, Op
from asmview.code.calls import frames_of_call
from asmview.code.names import is_harness, is_jdk
from asmview.compare.location import LEAST_PART
from asmview.compare.sides import Side
from asmview.profile.heat import heat
from asmview.profile.results import Profile, Sample
from asmview.units import counted

_TIMES_THE_COST = 2  # of the other side, even if all its unprinted code were of the category
_TIMES_THE_SHARE = 1.5  # With less, the side merely does more of everything.
# With this many times their part of the instructions, the samples of cheap ones are only a wait.
_WAITING = 3
_ALONE = 25.0  # percent of the samples. Any large method has some of these.


class Total(Struct, frozen=True):
    category: Category
    name: str
    reason: str
    is_one: Callable[[Op], bool] = lambda _: True  # the instruction that stands for each occurrence
    noun: str = "such instruction"
    is_cheap: bool = True  # for each occurrence
    is_plain: bool = True  # Otherwise it is known by its pattern, which another compiler may not follow.

    def find(self, case: Case) -> Answers:
        slower = case.from_slower
        if not slower or not slower.own.gap or not slower.own.is_priced or case.unmeasured:
            return
        (own, other), (slow, fast) = slower.both, slower.profiles
        ours, theirs = self._running(slow), self._running(fast)
        if not self.is_plain and (slow.compiler != fast.compiler or not theirs):
            return
        in_slow = self._test(slow)
        test = slower.on_each(in_slow, self._test(fast))
        at_most = other.amount(test) + other.amount(_is_unprinted)
        if not ours or own.amount(test) < max(
            _TIMES_THE_COST * at_most, at_most + LEAST_PART * slower.own.gap
        ):
            return
        is_same_input = slow.trial.params == fast.trial.params
        has_more = own.share(test) >= _TIMES_THE_SHARE * other.share(test)
        if self.is_cheap:
            has_more = has_more and len(ours) >= _TIMES_THE_SHARE * len(theirs)
            has_more = has_more and not self._waits(slow, in_slow)
        elif self.category == "locks":
            # Between threads it may be the same number, with more contention.
            is_alone = (slow.trial.setup.threads or 1) == 1
            may_repeat = has_more and any(op.effect.kind == "call" for op in slow.warm)
            has_more = is_same_input and is_alone and (may_repeat or len(ours) > len(theirs))
        if has_more:
            proofs = {own.side: ours, other.side: theirs}
            yield Found(MoreTime(own.side, None, self, proofs, site=_site(slow, ours[0]), likely=True), test)

    def find_alone(self, profile: Profile) -> Iterator[Seen]:
        if not self._ops(profile):
            return
        test = self._test(profile)
        if sum(x.share for x in profile.samples if test(x)) >= _ALONE and not self._waits(profile, test):
            ops = self._running(profile)
            yield Seen(MuchTime(ALONE, None, self, ops, site=_site(profile, ops[0])), test)

    def _running(self, profile: Profile) -> list[Op]:
        """The one with the most samples near it first."""
        return sorted(self._ops(profile), key=lambda op: (-heat(profile.with_skid([op], 1)), op.line))

    def _ops(self, profile: Profile) -> list[Op]:
        ops = (op for op in profile.warm if op.category == self.category and self.is_one(op))
        return [op for op in ops if not _is_call_of_jmh(profile, op)]

    def _test(self, profile: Profile) -> SampleTest:
        after = profile.with_skid(op for op in self._ops(profile) if op.effect.slow)
        # A sample on a call is a wait for what comes before it.
        own = {op for op in profile.warm if op.effect.kind != "call"}
        return lambda x: x.op in after or (x.category == self.category and x.op in own and not x.doubtful)

    def _waits(self, profile: Profile, test: SampleTest) -> bool:
        share = sum(sample.share for sample in filter(test, profile.samples))
        length = sum(op.category == self.category for op in profile.warm) / len(profile.warm)
        return share > _WAITING * length * heat(profile.warm)

    def cite(self, side: Side, ops: list[Op]) -> Evidence:
        which = f"the hottest of {counted(len(ops), self.noun)}" if ops[1:] else f"the only {self.noun}"
        return cite(side, ops[0], f"{which} on hot paths")


class MoreTime(Facts, frozen=True):
    total: Total
    ops: dict[Side, list[Op]]

    def words(self) -> Words:
        headline = f"{self.side.letter} spends far longer than {self.side.other.letter} on {self.total.name}"
        evidence = [self.total.cite(side, ops) for side, ops in self.ops.items() if ops]
        return Words(headline, evidence, "Summed over the hot code, that", self.total.reason)


class MuchTime(Facts, frozen=True):
    total: Total
    ops: list[Op]

    def words(self) -> Words:
        headline, evidence = (
            f"The hot code spends much on {self.total.name}",
            [self.total.cite(ALONE, self.ops)],
        )
        return Words(headline, evidence, "That", self.total.reason)


def _is_call_of_jmh(profile: Profile, op: Op) -> bool:
    frames = frames_of_call(profile.body_of[op], op) if op.effect.kind == "call" else ()
    return bool(frames) and is_harness(frames[-1].method)


def _is_unprinted(sample: Sample) -> bool:
    return (
        not sample.op
        and sample.owner.kind in ("java", "interpreter", "unresolved")
        and not sample.owner.background
    )


def _site(profile: Profile, op: Op) -> Site | None:
    """Its loop, if it has one. A line of the JDK would say little about a sum over many."""
    site = next((site_in(place) for place in profile.places if op in place.members), None) or site_of(op)
    return site if site and not is_jdk(site.method) else None


def _jumps(op: Op) -> bool:
    return op.effect.jumps


CALLS = Total(
    "calls",
    "calling, entering and leaving methods",
    "So it most likely makes more calls for each operation.",
    lambda op: op.effect.kind in ("call", "return"),
    "such instruction",
    is_cheap=False,
)
LOCKS = Total(
    "locks",
    "locks and atomic instructions",
    "Each takes about as long as any other, so it most likely runs more of them for each operation.",
    lambda op: op.effect.atomic,
    "atomic instruction",
    is_cheap=False,
)
SPILLS = Total(
    "spills",
    "spills",
    "Values that do not fit into registers, or have to outlive a call, are put aside and fetched again.",
)
BARRIERS = Total(
    "GC barriers",
    "GC barriers",
    "Each collector adds such code to stores or loads of references.",
    is_plain=False,
)
BOUNDS_CHECKS = Total("bounds checks", "bounds checks", "", _jumps, "check", is_plain=False)
TYPE_CHECKS = Total("type checks", "class checks", "", _jumps, "check", is_plain=False)
