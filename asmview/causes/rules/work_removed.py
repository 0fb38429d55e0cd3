"""One side has folded or dropped the work: a loop, or all of it."""

from collections.abc import Iterator
from typing import Literal

from asmview.causes.case import Case, is_java, on_both
from asmview.causes.facts import Answers, Facts, Found, Seen, Words, cite, hottest, site_in, site_of
from asmview.code.body import WORK, Op
from asmview.code.harness import is_plumbing, loads_is_done
from asmview.compare.sides import letter
from asmview.profile.loops.places import is_printed, outside, runs_once
from asmview.profile.results import Profile
from asmview.units import counted

_DOMINANT = 50.0  # percent of the samples
_TIMES_WITH_NOTHING_LEFT = 1.5
# Unrolling a loop completely also leaves none, but gains less than this.
_TIMES_WITHOUT_LOOP = 10
# The instructions of a loop that makes many trips are at least this many times as hot as those around it.
_DENSER = 3
_MOSTLY_JAVA, _ALL_PRINTED = 0.8, 0.95
_ADVICE = (
    "Return the result or pass it to Blackhole.consume, and take the inputs from fields of a @State class "
    "that are not final."
)


class Removed(Facts, frozen=True):
    work: Op
    length: int
    is_loop: bool
    left: Op  # on the other side
    left_length: int
    left_over: Literal["nothing", "loads", "no loop"]

    def words(self) -> Words:
        this, other = letter(self.side), letter(1 - self.side)
        does = f"{this} runs a loop" if self.is_loop else f"{this} does the benchmark's work"
        note = counted(self.left_length, "instruction")
        if self.left_over == "no loop":
            headline, note = (
                f"{does}, and {other} gets its result without running it",
                f"{note}, and no loop that runs for long",
            )
            reason = f"{other}'s compiler has most likely replaced the loop with a formula, or dropped it."
        else:
            loads = " and reads a field" if self.left_over == "loads" else ""
            headline, note = (
                f"{does}, and {other} only runs JMH's own loop{loads}",
                f"all of JMH's loop is {note}",
            )
            reason = (
                f"Any work in {other} was dropped because nothing uses its result, "
                f"or folded into a constant, so {other} measures next to nothing."
            )
        own = f"one of {counted(self.length, 'instruction')}{' in the loop' if self.is_loop else ''}"
        return Words(
            headline,
            [cite(self.side, self.work, own), cite(1 - self.side, self.left, note)],
            "The work",
            reason,
            advice=f"If {other} is meant to do the work, it has to be kept from the compiler. {_ADVICE}",
        )


class MeasuresNothing(Facts, frozen=True):
    done: Op
    length: int

    def words(self) -> Words:
        return Words(
            "This benchmark measures nothing: only JMH's own loop runs",
            [
                cite(
                    0,
                    self.done,
                    f"JMH's test for the end of the iteration, among {counted(self.length, 'instruction')}",
                )
            ],
            "That loop",
            "Any work was dropped because nothing uses its result, or was folded into a constant.",
            advice=f"{_ADVICE} Only a baseline that is meant to be empty can stay as it is.",
        )


def find_alone(profile: Profile) -> Iterator[Seen]:
    java = sum(x.share for x in profile.samples if is_java(x))
    own = sum(x.share for x in profile.samples if not x.owner.background and x.owner.kind != "kernel")
    if profile.places or java < _MOSTLY_JAVA * own or not is_printed(profile, _ALL_PRINTED):
        return
    ops = outside(profile, []).description.ops
    done = next((op for op in ops if loads_is_done(profile.body_of[op], op)), None)
    if done and _is_whole_loop(profile, done) and not _work(profile):
        yield Seen(MeasuresNothing(0, None, done, len(ops)), is_java)


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for side in () if case.unmeasured else (0, 1):
        slow, fast = case.sides[side], case.sides[1 - side]
        java = case.whole(1 - side, is_java)
        if not case.is_printed(1 - side) or java < _MOSTLY_JAVA * case.whole(
            1 - side, lambda x: not x.owner.background and x.owner.kind != "kernel"
        ):
            continue
        ratio = case.whole(side, lambda x: not x.owner.background) / java if case.slower == side else 0
        rest, loop = (
            outside(fast, []).description,
            next((x for x in slow.places if x.share >= _DOMINANT), None),
        )
        work, own = _work(fast), loop.description.ops if loop else _work(slow)
        done = next((op for op in rest.ops if loads_is_done(fast.body_of[op], op)), None)
        only_loads = (
            case.same_benchmark
            and ratio >= _TIMES_WITH_NOTHING_LEFT
            and len(own) > 4 * len(work)
            and all(op.effect.kind == "move" and op.effect.loads for op in work)
        )
        left_over: Literal["nothing", "loads", "no loop"]
        if done and own and (only_loads or not work) and _is_whole_loop(fast, done):
            left_over, left = "loads" if work else "nothing", done
        elif (
            loop
            and case.same_benchmark
            and slow.trial.params == fast.trial.params
            and ratio >= _TIMES_WITHOUT_LOOP
            and work
            and not _loops_for_long(fast)
        ):
            left_over, left = "no loop", hottest([op for op in work if op.category in WORK] or work)
        else:
            continue
        proof = hottest([op for op in own if op.category in WORK] or own)
        site = site_in(loop) if loop else site_of(proof)
        facts = Removed(
            side,
            None,
            proof,
            len(own),
            bool(loop),
            left,
            len(rest.ops),
            left_over,
            site=site,
            likely=left_over == "no loop",
        )
        yield Found(
            facts, on_both(lambda sample: not sample.owner.background and sample.owner.kind != "kernel")
        )


def _work(side: Profile) -> list[Op]:
    """What runs beside JMH's loop, its blackhole, and the calls between printed methods."""
    ops = outside(side, []).description.ops
    return [
        op
        for op in ops
        if op.category not in ("harness", "safepoint polls")
        and (op.category != "calls" or op.callee)
        and not is_plumbing(op)
        and not _is_blackhole(op)
    ]


def _is_blackhole(op: Op) -> bool:
    return op.stack[0].startswith("org.openjdk.jmh.infra.") or (
        op.effect.kind == "call" and op.tag == "consume"
    )


def _is_whole_loop(side: Profile, done: Op) -> bool:
    return any(done.position in cycle.own for cycle in side.body_of[done].cycles.values())


def _loops_for_long(side: Profile) -> bool:
    around = outside(side, side.places)
    if not runs_once(side, outside(side, [])):
        return True
    density = around.share / max(1, len(around.description.ops))
    return any(x.share / max(1, len(x.description.ops)) >= _DENSER * density for x in side.places)
