"""One side has folded or dropped the work: a loop, or all of it."""

from collections.abc import Iterator, Sequence
from typing import Literal

from asmview.causes.case import Case
from asmview.causes.facts import ALONE, Answers, Facts, Found, Seen, Words, cite, hottest, site_in, site_of
from asmview.causes.samples import is_java, is_outside_kernel, is_timed
from asmview.code.body import WORK, Op
from asmview.code.harness import is_plumbing, loads_is_done
from asmview.profile.advice import Step
from asmview.profile.loops.places import is_printed, outside, runs_once
from asmview.profile.results import Profile
from asmview.units import counted

_DOMINANT = 50.0  # percent of the samples
_TIMES_WITH_NOTHING_LEFT = 1.5  # as fast, where only loads are left
_TIMES_THE_LOADS = 4  # as many instructions on the side that does the work
# Unrolling a loop completely also leaves none, but gains less than this.
_TIMES_WITHOUT_LOOP = 10
# The instructions of a loop that makes many trips are at least this many times as hot as those around it.
_DENSER = 3
_MOSTLY_JAVA = 0.8  # of the samples. With less, the work may have gone to a stub.
_ALL_PRINTED = 0.95  # of those
_ADVICE = (
    "Return the result or pass it to Blackhole.consume, and take the inputs from fields of a @State class "
    "that are not final."
)


class Removed(Facts, frozen=True):
    work: Op
    length: int | None  # None where much of the work is not printed
    is_loop: bool
    left: Op  # on the other side
    left_length: int
    left_over: Literal["nothing", "loads", "no loop"]

    def words(self) -> Words:
        this, other = self.side.letter, self.side.other.letter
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
                f"all that runs is {note}",
            )
            reason = (
                f"Any work in {other} was dropped because nothing uses its result, "
                f"or folded into a constant, so {other} measures next to nothing."
            )
        own = "in the part that is printed"
        if self.length:
            own = f"one of {counted(self.length, 'instruction')}{' in the loop' if self.is_loop else ''}"
        return Words(
            headline,
            [cite(self.side, self.work, own), cite(self.side.other, self.left, note)],
            "The work",
            reason,
            # Where anything is left, the benchmark already uses its result and reads its inputs.
            advice=[
                Step(
                    f"If {other} is meant to do the work, it has to be kept from the compiler. {_ADVICE}",
                    self.left_over == "nothing",
                )
            ],
        )


class MeasuresNothing(Facts, frozen=True):
    done: Op
    length: int

    def words(self) -> Words:
        return Words(
            "This benchmark measures nothing: only JMH's own loop runs",
            [
                cite(
                    self.side,
                    self.done,
                    f"JMH's test for the end of the iteration, among {counted(self.length, 'instruction')}",
                )
            ],
            "That loop",
            "Any work was dropped because nothing uses its result, or was folded into a constant.",
            advice=[Step(f"{_ADVICE} Only a baseline that is meant to be empty can stay as it is.")],
        )


def find_alone(profile: Profile) -> Iterator[Seen]:
    if profile.places:
        return
    java = sum(x.share for x in profile.samples if is_java(x))
    own = sum(x.share for x in profile.samples if is_outside_kernel(x))
    if java < _MOSTLY_JAVA * own or not is_printed(profile, _ALL_PRINTED):
        return
    ops = outside(profile, []).description.ops
    done = next((op for op in ops if loads_is_done(profile.body_of[op], op)), None)
    if done and profile.body_of[done].cycle_of(done) and not _work(profile):
        yield Seen(MeasuresNothing(ALONE, None, done, len(ops)), is_java)


def find(case: Case) -> Answers:
    yield from case.unmeasured
    for each in case.both_ways:
        if not case.unmeasured and each.other.is_printed and (facts := _removed(each)):
            yield Found(facts, is_outside_kernel)


def _removed(case: Case) -> Removed | None:
    """The own side does work that the other has dropped."""
    slow, fast = case.profiles
    java = case.other.whole_amount(is_java)
    if java < _MOSTLY_JAVA * case.other.whole_amount(is_outside_kernel):
        return None
    ratio = case.own.whole_amount(is_timed) / java if case.own.is_slower and case.same_benchmark else 0
    rest = outside(fast, []).description.ops
    loop = next((each for each in slow.places if each.share >= _DOMINANT), None)
    work, own = _work(fast), loop.description.ops if loop else _work(slow)
    done = next((op for op in rest if loads_is_done(fast.body_of[op], op)), None)
    only_loads = (
        ratio >= _TIMES_WITH_NOTHING_LEFT
        and len(own) > _TIMES_THE_LOADS * len(work)
        and all(op.effect.kind == "move" and op.effect.loads for op in work)
    )
    is_folded = loop and work and slow.trial.params == fast.trial.params and ratio >= _TIMES_WITHOUT_LOOP
    left_over: Literal["nothing", "loads", "no loop"]
    if done and own and (only_loads or not work) and fast.body_of[done].cycle_of(done):
        left_over, left = "loads" if work else "nothing", done
    elif is_folded and not _loops_for_long(fast):
        left_over, left = "no loop", _hottest_work(work)
    else:
        return None
    proof, likely = _hottest_work(own), left_over == "no loop"
    site = site_in(loop) if loop else site_of(proof)
    length = len(own) if loop or case.own.is_printed else None
    return Removed(
        case.own.side, None, proof, length, bool(loop), left, len(rest), left_over, site=site, likely=likely
    )


def _hottest_work(ops: Sequence[Op]) -> Op:
    return hottest([op for op in ops if op.category in WORK] or ops)


def _work(profile: Profile) -> list[Op]:
    """What runs beside JMH's loop, its blackhole, and the calls between printed methods."""
    ops = outside(profile, []).description.ops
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


def _loops_for_long(profile: Profile) -> bool:
    around = outside(profile, profile.places)
    if not runs_once(profile, outside(profile, [])):
        return True
    density = around.share / max(1, len(around.description.ops))
    return any(x.share / max(1, len(x.description.ops)) >= _DENSER * density for x in profile.places)
