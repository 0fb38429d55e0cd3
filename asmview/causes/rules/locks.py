"""Monitors, atomic instructions and fences."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from asmview.causes.case import HOLDS_PLACE, Case, Stretch
from asmview.causes.excess import Excess, Pattern, excesses
from asmview.causes.facts import (
    ALONE,
    Answers,
    CannotTell,
    Facts,
    Found,
    Remedy,
    Seen,
    Words,
    cite,
    cite_hottest,
    cite_routine,
    site_of,
)
from asmview.causes.samples import either, in_code_of
from asmview.code.body import Op
from asmview.code.names import is_jdk
from asmview.code.sequences import MONITOR_TAGS, takes_monitor, tests_bias
from asmview.compare.sides import contrast
from asmview.profile.advice import Advice, Edit
from asmview.profile.heat import heat
from asmview.profile.loops.warmth import WARM
from asmview.profile.results import Profile, Routine, Sample

Sort = Literal["monitor", "atomic", "fence"]
_CONTENDED = 10.0  # percent of the samples
_TIMES = 3  # the other side's cost
_WORDS: dict[Sort, tuple[str, str, str]] = {
    "monitor": (
        "takes a monitor (synchronized)",
        "takes and releases monitors more often",
        "Taking or releasing one is an atomic instruction, which is slow even without another thread.",
    ),
    "atomic": (
        "uses an atomic instruction",
        "uses more atomic instructions",
        "The Atomic classes and VarHandles compile to these, and each waits for all earlier stores.",
    ),
    "fence": (
        "runs a memory fence",
        "runs more memory fences",
        "A store to a volatile field needs one, and it waits for all earlier stores.",
    ),
}
_COUNTS = re.compile(r"::(?:getAnd(?:Add|Increment|Decrement)\w*|(?:add|increment|decrement)AndGet)$")
_HAS_UNLOCKED_TWIN = re.compile(
    r"java\.(?:lang\.StringBuffer|util\.(?:Vector|Hashtable|Stack|Collections\$Synch))"
)
_CONTENDING = "Threads are most likely contending for a synchronized block."
_LESS_SHARING = (Edit("Hold the lock for a shorter time, or give each thread data of its own.", None),)


class Synchronises(Facts, frozen=True):
    excess: Excess
    sort: Sort
    is_same_source: bool  # Then it is the other side's compiler that has done away with some.
    without_atomics: Op | None  # where the other side takes the monitor all the same

    def words(self) -> Words:
        has, has_more, reason = _WORDS[self.sort]
        headline, evidence = self.excess.headline(has, has_more), self.excess.evidence()
        if other := self.without_atomics:
            how = "as a biased lock" if tests_bias(other) else "without an atomic instruction"
            states = contrast(self.side, "with an atomic instruction", how)
            headline = f"A monitor (synchronized) is taken {states}"
            reason = "An atomic instruction is slow even without another thread. A biased lock needs none."
            evidence[1:] = [cite(self.side.other, other, "a test of the lock's state")]
        return Words(
            headline,
            evidence,
            "That",
            reason,
            advice=_advice(self.sort, _holder(self.excess.match.own.profile, self.excess.most[0])),
        )

    def remedies(self) -> Iterator[Remedy]:
        if self.sort == "monitor" and self.is_same_source and not self.without_atomics:
            yield Remedy(self.side.other, ("-XX:-EliminateLocks",))


class SynchronisesAlone(Facts, frozen=True):
    sort: Sort
    proof: Op | Routine  # the latter where the JVM's code takes the monitor
    contends: bool = False
    count: int = 1  # of such instructions
    advice: Sequence[Advice] = ()

    def words(self) -> Words:
        (has, _, reason), proof = _WORDS[self.sort], self.proof
        evidence = (
            cite_routine(self.side, proof)
            if isinstance(proof, Routine)
            else [cite_hottest(self.side, proof, self.count)]
        )
        if self.contends:
            return Words(
                "Threads wait in the JVM for a monitor",
                evidence,
                "With the atomic instructions, that",
                _CONTENDING,
                advice=_LESS_SHARING,
            )
        return Words(f"The hot code {has}", evidence, "That", reason, advice=self.advice)


class Contends(Facts, frozen=True):
    monitor: Routine
    other: Routine
    contends: bool

    def words(self) -> Words:
        this, other = self.side.letter, self.side.other.letter
        headline = f"{this} spends far longer than {other} in the JVM's code for monitors"
        evidence = [*cite_routine(self.side, self.monitor), *cite_routine(self.side.other, self.other)]
        if not self.contends:
            return Words(headline, evidence, "That")
        return Words(headline, evidence, "That", _CONTENDING, advice=_LESS_SHARING)


def _advice(sort: Sort, op: Op) -> list[Advice]:
    if sort == "fence":
        return [
            Edit(
                "Write the volatile field less often, or with a VarHandle's setRelease if that is enough.",
                op,
            )
        ]
    if sort == "atomic":
        counts, local = (
            any(map(_COUNTS.search, op.stack)),
            "Sum up in a local variable and update the shared one once",
        )
        return [
            Edit(f"{local}, or use LongAdder.", op, counts, lambda run: (run.trial.setup.threads or 1) > 1),
            Edit(f"{local}.", op, counts),
        ]
    outermost = next(filter(is_jdk, op.stack), "")
    user = op.stack[op.stack.index(outermost) - 1] if outermost in op.stack[1:] else None
    return [
        Edit("Take the lock once for several steps, or do without it if only one thread has the object.", op),
        Edit(
            "If only one thread has the object, use a class without locks, such as StringBuilder.",
            user,
            _HAS_UNLOCKED_TWIN.match(outermost) is not None,
        ),
    ]


def _holder(profile: Profile, op: Op) -> Op:
    """One with the frames of the lock's method. An untagged lock at the edge of an inlined one is its own."""
    ops = profile.body_of[op].ops
    sides = (reversed(ops[: op.position]), ops[op.position :]) if op.frames and op.scope is None else ()
    tagged = (next((x for x in side if x.scope is not None), op) for side in sides)
    return max([op, *tagged], key=lambda each: len(each.frames))


def _sort_of(profile: Profile, op: Op) -> Sort:
    return "monitor" if takes_monitor(profile.body_of[op], op) else "fence" if op.effect.fence else "atomic"


def find_alone(profile: Profile) -> Iterator[Seen]:
    ops = [op for op in profile.warm if op.effect.atomic and op.category == "locks"]
    test, monitor = partial(_is_locking, profile.with_skid(ops)), profile.by_name.get("monitor")
    if monitor and monitor.called_share >= _CONTENDED:
        contends = _contends(profile, monitor)
        yield Seen(SynchronisesAlone(ALONE, "monitor", "monitor", monitor, contends, likely=contends), test)
    elif ops:
        op = max(ops, key=lambda op: (heat(profile.with_skid([op])), -op.line))
        count = sum(heat(profile.with_skid([each])) >= WARM for each in ops)
        sort = _sort_of(profile, op)
        advice = _advice(sort, _holder(profile, op))
        facts = SynchronisesAlone(ALONE, None, sort, op, count=count, advice=advice, site=site_of(op))
        yield Seen(facts, test)


def _contends(profile: Profile, monitor: Routine) -> bool:
    """Some JVMs take every monitor through a stub. Only a wait needs the JVM's own library."""
    return bool(monitor.home and monitor.home.library) or profile.trial.setup.threads != 1


def _is_locking(near: set[Op], sample: Sample) -> bool:
    return sample.op in near or sample.category == "locks" or sample.owner.name == "monitor"


def _sets_pace(excess: Excess) -> bool:
    """Whether each trip of the loop waits for one of them, wherever the samples of that wait land."""
    chain = excess.match.own.description.chain
    return not excess.fewest and chain is not None and any(op in excess.most for op, _ in chain.links)


def _without_atomics(stretch: Stretch) -> Op | None:
    """A lock that was removed may keep its tag, but no jump that tests its state."""
    tagged = (
        op
        for op in stretch.ops
        if op.effect.kind == "branch" and op.tag == "monitorenter" and op.scope == op.position
    )
    return next(filter(tests_bias, stretch.ops), None) or next(tagged, None)


def find(case: Case) -> Answers:
    def runs(op: Op) -> bool:
        """One that runs is so slow that it always has samples just after it."""
        holders = (each for each in case.profiles if op.effect.atomic and op in each.body_of)
        return op.category == "locks" and any(heat(each.with_skid([op])) >= WARM for each in holders)

    in_jvm = in_code_of("monitor")
    pattern = Pattern(runs, lambda op: op.tag in MONITOR_TAGS and op.effect.kind == "call", ("monitor",))
    for excess in excesses(case, pattern):
        if isinstance(excess, CannotTell):
            yield excess
            continue
        sort = _sort_of(excess.match.own.profile, excess.most[0])
        holds = 0 if _sets_pace(excess) else HOLDS_PLACE
        test = _without_atomics(excess.match.other) if sort == "monitor" and not excess.fewest else None
        absent = None if test else excess.absent
        facts = Synchronises(
            excess.side, None, excess, sort, case.same_benchmark, test, site=excess.site, absent=absent
        )
        yield Found(facts, excess.match.with_consequences(either(excess.samples, in_jvm), holds))
    for slow, fast in (each.both for each in case.both_ways):
        largest = max(fast.profile.routines, key=lambda each: each.called_share, default=None)
        other = fast.profile.by_name.get("monitor") or largest
        if other and slow.share(in_jvm) >= _CONTENDED and slow.amount(in_jvm) >= _TIMES * fast.amount(in_jvm):
            monitor = slow.profile.by_name["monitor"]
            contends = Contends(
                slow.side, "monitor", monitor, other, _contends(slow.profile, monitor), likely=True
            )
            yield Found(contends, either(in_jvm, lambda sample: sample.category == "locks"))
