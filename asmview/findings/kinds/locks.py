"""Monitors, atomic instructions and fences."""

from dataclasses import dataclass
from typing import Literal

from asmview.code.body import Op
from asmview.code.sequences import MONITOR_TAGS, takes_monitor
from asmview.compare.sides import letter
from asmview.findings.case import Case, either, on_both
from asmview.findings.excess import Excess, Thing, excesses
from asmview.findings.facts import (
    Answers,
    CannotTell,
    Facts,
    Found,
    Words,
    cite_routine,
)
from asmview.profile.heat import heat
from asmview.profile.results import Routine
from asmview.profile.warmth import WARM

Sort = Literal["monitor", "atomic", "fence"]
_CONTENDED = 10.0  # percent of the samples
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


@dataclass(frozen=True)
class Synchronises(Facts):
    excess: Excess
    sort: Sort

    def words(self) -> Words:
        has, has_more, reason = _WORDS[self.sort]
        return Words(self.excess.headline(has, has_more), self.excess.evidence(), "That", reason)


@dataclass(frozen=True)
class Contends(Facts):
    monitor: Routine
    other: Routine

    def words(self) -> Words:
        this, other = letter(self.side), letter(1 - self.side)
        headline = f"{this} spends far longer than {other} in the JVM's code for monitors"
        evidence = [*cite_routine(self.side, self.monitor), *cite_routine(1 - self.side, self.other)]
        return Words(
            headline, evidence, "That", "Threads are most likely contending for a synchronized block."
        )


def find(case: Case) -> Answers:
    def is_it(op: Op) -> bool:
        """One that runs is so slow that it always has samples just after it."""
        holders = (side for side in case.sides if op.effect.atomic and op in side.body_of)
        return op.category == "locks" and any(heat(side.shadow([op])) >= WARM for side in holders)

    in_jvm = on_both(lambda sample: sample.owner.name == "monitor")
    for excess in excesses(
        case, Thing(is_it, lambda op: op.tag in MONITOR_TAGS and op.effect.kind == "call", ("monitor",))
    ):
        if isinstance(excess, CannotTell):
            yield excess
            continue
        op = excess.most[0]
        is_monitor = takes_monitor(case.sides[excess.side].body_of[op], op)
        sort: Sort = "monitor" if is_monitor else "fence" if op.effect.fence else "atomic"
        tests = case.with_consequences(excess.match, excess.side, either(excess.shadows(case), in_jvm))
        yield Found(
            Synchronises(excess.side, None, excess, sort, site=excess.site, absent=excess.absent), tests
        )
    for side in (0, 1):
        slow, fast = case.sides[side], case.sides[1 - side]
        other = fast.by_name.get("monitor") or max(fast.routines, key=lambda x: x.called_share, default=None)
        if (
            other
            and case.peek(side, in_jvm[side]).share >= _CONTENDED
            and case.amount(side, in_jvm[0]) >= 3 * case.amount(1 - side, in_jvm[0])
        ):
            yield Found(
                Contends(side, "monitor", slow.by_name["monitor"], other, likely=True),
                either(in_jvm, on_both(lambda sample: sample.category == "locks")),
            )
