"""--fail-on: the conditions under which a diff fails a build."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from asmview.answers.comparison import Comparison, CounterComparison
from asmview.answers.diff import Diff
from asmview.answers.series import Series, diffs_of
from asmview.causes.rules import KINDS
from asmview.compare.scores import change_words
from asmview.compare.sides import Side
from asmview.counters.causes import COUNTER_KINDS
from asmview.errors import InputError, UsageError
from asmview.units import counted, titled


class Gate(Struct, frozen=True):
    kind: str
    percent: float = 0.0

    def __str__(self) -> str:
        return f"{self.kind}:{self.percent:g}" if self.percent else self.kind


class Ruling(Struct, frozen=True):
    tripped: bool
    message: str
    unjudged: bool = False  # A condition could not be checked. Errors that overlap are a judgement.


UNJUDGED = Gate("unjudged")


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

    found = []
    for gate in (gate for gate in gates if gate != UNJUDGED):
        own = of_all(partial(_slower if gate.kind == "slower" else _finding, gate=gate))
        if not any(ruling.tripped for ruling in own):
            own.append(Ruling(False, "not tripped"))
        found += [replace(ruling, message=f"--fail-on {gate}: {ruling.message}") for ruling in own]
    unchecked = of_all(partial(_unchecked, is_series=len(diffs) > 1))
    found += [replace(each, message=f"--fail-on: not checked: {each.message}") for each in unchecked]
    count = sum(ruling.unjudged for ruling in found)
    if count and (UNJUDGED in gates or not allow_unjudged):
        way_out = "" if UNJUDGED in gates else ". To pass all the same, add --allow-unjudged"
        verdict = f"FAILED: {counted(count, 'check')} above could not be made{way_out}"
        found.append(Ruling(True, f"--fail-on {UNJUDGED}: {verdict}"))
    elif UNJUDGED in gates:
        found.append(Ruling(False, f"--fail-on {UNJUDGED}: not tripped"))
    return found


def _unchecked(diff: Diff, is_series: bool) -> Iterator[Ruling]:
    """A benchmark that is new in B has nothing to be slower than, so it fails no gate of two runs."""
    for side, each in diff.unpaired:
        yield Ruling(False, f"{each.title} is only in {side.letter}", side is Side.A or is_series)
    yield from (Ruling(False, f"{_name(x)}: {x.mismatch}", True) for x in diff.comparisons if x.mismatch)
    paired = [each for pair in diff.comparisons for each in pair.sides.items()]
    for side, each in [*paired, *diff.unpaired]:
        trial = each.trial
        if trial.failure and side is Side.B:
            yield Ruling(False, f"a fork of {each.title} failed in B: {trial.failure}", True)
        for line, why in trial.unread:
            yield Ruling(False, f"{trial.source}:{line} looks like a result, but {why}", True)


def _name(pair: Comparison | CounterComparison) -> str:
    a, b = (side.trial for side in pair.sides)
    return titled(a.benchmark or b.benchmark, a.params, "the pair")


def _cannot_tell(pair: Comparison | CounterComparison, why: str, unjudged: bool = True) -> Ruling:
    return Ruling(False, f"cannot tell for {_name(pair)}: {why}", unjudged)


def _slower(diff: Diff, gate: Gate) -> Iterator[Ruling]:
    judged: list[tuple[Comparison | CounterComparison, float | None, bool | None]]
    judged = [(each, each.score.speedup, each.score.significant) for each in diff.comparisons]
    judged += [
        (each, each.speedup, each.significant) for each in diff.counters if not each.sides.a.trial.score
    ]
    for pair, speedup, significant in judged:
        if not speedup or not significant:
            yield _cannot_tell(pair, pair.verdict, unjudged=not speedup or significant is None)
        elif speedup < 1:
            tripped = 100 * (1 / speedup - 1) > gate.percent
            yield Ruling(
                tripped,
                f"{'FAILED' if tripped else 'within the limit'}: {_name(pair)} is {change_words(speedup)}",
            )


def _finding(diff: Diff, gate: Gate) -> Iterator[Ruling]:
    pairs: Sequence[Comparison | CounterComparison]
    pairs = diff.counters if gate.kind in COUNTER_KINDS else diff.comparisons
    if not pairs:
        what = "counters" if gate.kind in COUNTER_KINDS else "profiles"
        yield Ruling(False, f"cannot tell: the sides have no {what} in common", True)
    elif gate.kind in COUNTER_KINDS:
        yield from (_cannot_tell(x, "a side has no counters") for x in diff.comparisons if not x.counters)
    for pair in pairs:
        found = [finding for finding in pair.findings if finding.kind == gate.kind]
        yield from (Ruling(True, f"FAILED: {_name(pair)}: {finding.words.headline}") for finding in found)
        if isinstance(pair, Comparison) and gate.kind in pair.unknown:
            yield _cannot_tell(pair, pair.unknown[gate.kind])
        elif not found and isinstance(pair, CounterComparison) and not pair.significant:
            yield _cannot_tell(pair, pair.verdict, unjudged=pair.significant is None)
        elif not found and isinstance(pair, CounterComparison) and gate.kind not in pair.counted_kinds:
            yield _cannot_tell(pair, "the events that would show it were not counted on both sides")
