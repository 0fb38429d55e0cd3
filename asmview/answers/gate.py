"""--fail-on: the conditions under which a diff fails a build."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from asmview.answers.comparison import Comparison, CounterComparison
from asmview.answers.diff import Diff
from asmview.answers.series import Series, diffs_of, with_comparisons
from asmview.causes.rules import KINDS
from asmview.compare.scores import change_words, interval_words
from asmview.compare.sides import Side
from asmview.counters.causes import COUNTER_KINDS
from asmview.errors import InputError, UsageError
from asmview.profile.measurement import Measurement
from asmview.units import counted, titled


class Gate(Struct, frozen=True):
    kind: str
    percent: float = 0.0

    def __str__(self) -> str:
        return f"{self.kind}:{self.percent:g}" if self.percent else self.kind


class Ruling(Struct, frozen=True):
    tripped: bool
    message: str
    unjudged: bool = False  # A condition could not be checked. A gap that is not established is a judgement.
    pair: Comparison | CounterComparison | None = None  # what it is about


UNJUDGED = Gate("unjudged")
# A slowdown that is not established still fails if it is this likely to be over the limit.
_SURE_ENOUGH = 0.9
# Percent. With a smaller limit for that, up to one in ten runs of the same code would fail.
_LEAST_LIKELY_LIMIT = 5.0


def gate_of(text: str) -> Gate:
    if slower := re.fullmatch(r"slower(?::([0-9]+(?:\.[0-9]+)?)%?)?", text):
        return Gate("slower", float(slower[1] or 0))
    if text not in (UNJUDGED.kind, *KINDS, *COUNTER_KINDS):
        kinds = ", ".join((*KINDS, *COUNTER_KINDS))
        raise UsageError(
            f"--fail-on {text}: no such condition. Use slower, slower:PERCENT, unjudged, or one of {kinds}."
        )
    return Gate(text)


def rulings(result: Diff | Series, gates: list[Gate], allow_unjudged: bool = False) -> list[Ruling]:
    """What tripped a gate, and all that could not be judged, which trips it too unless that is allowed."""
    diffs = diffs_of(result)
    if not any(diff.has_something for diff in diffs) and UNJUDGED not in gates:
        raise InputError(
            "--fail-on: no benchmark is on both sides, so nothing was checked. "
            "Compare the same benchmarks and parameters."
        )

    def of_all(judge: Callable[[Diff], Iterator[Ruling]]) -> list[Ruling]:
        named = ((f"with {diff.runs.b.label} as B: " if len(diffs) > 1 else "", diff) for diff in diffs)
        return [replace(x, message=name + x.message) for name, diff in named for x in judge(diff)]

    unchecked = of_all(partial(_unchecked, is_series=len(diffs) > 1))
    doubted = {id(each.pair) for each in unchecked if each.unjudged}
    found = []
    for gate in (gate for gate in gates if gate != UNJUDGED):
        own = of_all(partial(_slower if gate.kind == "slower" else _finding, gate=gate))
        # A pair that could not be checked has not passed, whatever its scores say.
        own = [each for each in own if each.tripped or each.unjudged or id(each.pair) not in doubted]
        if not any(ruling.tripped for ruling in own):
            own.append(Ruling(False, "not tripped"))
        found += [replace(ruling, message=f"--fail-on {gate}: {ruling.message}") for ruling in own]
    found += [replace(each, message=f"--fail-on: not checked: {each.message}") for each in unchecked]
    count = sum(ruling.unjudged for ruling in found)
    if count and (UNJUDGED in gates or not allow_unjudged):
        way_out = "" if UNJUDGED in gates else ". To pass all the same, add --allow-unjudged"
        verdict = f"FAILED: {counted(count, 'check')} above could not be made{way_out}"
        found.append(Ruling(True, f"--fail-on {UNJUDGED}: {verdict}"))
    elif UNJUDGED in gates:
        found.append(Ruling(False, f"--fail-on {UNJUDGED}: not tripped"))
    return found


def with_results(result: Diff | Series, found: list[Ruling]) -> Diff | Series:
    """Each comparison with what the gate made of it."""
    failed = {id(each.pair) for each in found if each.tripped}
    unjudged = {id(each.pair) for each in found if each.unjudged}

    def judged(pair: Comparison) -> Comparison:
        own = set(map(id, [pair, *pair.counters]))
        return replace(pair, gate="failed" if own & failed else "unjudged" if own & unjudged else "passed")

    return with_comparisons(result, judged)


def _unchecked(diff: Diff, is_series: bool) -> Iterator[Ruling]:
    """A benchmark that is new in B has nothing to be slower than, so it fails no gate of two runs."""
    for side, each in diff.unpaired:
        yield Ruling(False, f"{each.title} is only in {side.letter}", side is Side.A or is_series)
        yield from _mishaps(side, each, None)
    for pair in diff.comparisons:
        if pair.mismatch:
            yield Ruling(False, f"{_name(pair)}: {pair.mismatch}", True, pair)
        for side, each in pair.sides.items():
            yield from _mishaps(side, each, pair)


def _mishaps(side: Side, measurement: Measurement, pair: Comparison | None) -> Iterator[Ruling]:
    trial = measurement.trial
    if trial.failure and side is Side.B:
        yield Ruling(False, f"a fork of {measurement.title} failed in B: {trial.failure}", True, pair)
    for line, why in trial.unread:
        yield Ruling(False, f"{trial.source}:{line} looks like a result, but {why}", True, pair)


def _name(pair: Comparison | CounterComparison) -> str:
    a, b = (side.trial for side in pair.sides)
    return titled(a.benchmark or b.benchmark, a.params, "the pair")


def _cannot_tell(pair: Comparison | CounterComparison, why: str, unjudged: bool = True) -> Ruling:
    return Ruling(False, f"cannot tell for {_name(pair)}: {why}", unjudged, pair)


def _slower(diff: Diff, gate: Gate) -> Iterator[Ruling]:
    for pair in diff.comparisons:
        yield _slower_score(pair, gate.percent)
    for each in (each for each in diff.counters if not each.sides.a.trial.score):
        if not each.speedup or not each.significant:
            yield _cannot_tell(each, each.verdict, unjudged=not each.speedup or each.significant is None)
        elif each.speedup < 1:
            tripped = 1 / each.speedup > 1 + gate.percent / 100
            outcome = "FAILED" if tripped else "within the limit"
            yield Ruling(tripped, f"{outcome}: {_name(each)} is {change_words(each.speedup)}", pair=each)


def _slower_score(pair: Comparison, percent: float) -> Ruling:
    score, name = pair.score, _name(pair)
    if not score.gap or not score.speedup or not score.low:
        return _cannot_tell(pair, pair.verdict)
    change = f"{change_words(score.speedup)} ({interval_words(score)})"
    if score.significant and 1 / score.speedup > 1 + percent / 100:
        return Ruling(True, f"FAILED: {name} is {change}", pair=pair)
    likely_limit = max(percent, _LEAST_LIKELY_LIMIT)
    if score.gap.confidence_over(1 + likely_limit / 100) >= _SURE_ENOUGH:
        odds = f"and is over {likely_limit:g}% slower with a confidence of nine in ten"
        return Ruling(True, f"FAILED: {name} seems {change}, {odds}", pair=pair)
    if score.low > 1:
        return Ruling(False, f"passed: {name} is {change}", pair=pair)
    return Ruling(False, f"passed: {name} could be up to {change_words(score.low)}", pair=pair)


def _finding(diff: Diff, gate: Gate) -> Iterator[Ruling]:
    pairs: Sequence[Comparison | CounterComparison]
    pairs = diff.counters if gate.kind in COUNTER_KINDS else diff.comparisons
    if not pairs:
        what = "counters" if gate.kind in COUNTER_KINDS else "profiles"
        yield Ruling(False, f"cannot tell: the sides have no {what} in common", True)
    if gate.kind in COUNTER_KINDS:
        yield from (_cannot_tell(x, "a side has no counters") for x in diff.comparisons if not x.counters)
    for pair in pairs:
        found = [finding for finding in pair.findings if finding.kind == gate.kind]
        yield from (
            Ruling(True, f"FAILED: {_name(pair)}: {finding.words.headline}", pair=pair) for finding in found
        )
        if isinstance(pair, Comparison) and gate.kind in pair.unknown:
            yield _cannot_tell(pair, pair.unknown[gate.kind])
        elif not found and isinstance(pair, CounterComparison) and not pair.significant:
            yield _cannot_tell(pair, pair.verdict, unjudged=pair.significant is None)
        elif not found and isinstance(pair, CounterComparison) and gate.kind not in pair.counted_kinds:
            yield _cannot_tell(pair, "the events that would show it were not counted on both sides")
