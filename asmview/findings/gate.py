"""--fail-on: the conditions under which a diff fails a build."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asmview.compare.scores import change_words
from asmview.errors import InputError, UsageError
from asmview.findings.comparison import Comparison, CounterComparison
from asmview.findings.counter_causes import COUNTER_KINDS
from asmview.findings.diff import Diff
from asmview.findings.kinds import KINDS
from asmview.units import titled


class Gate(NamedTuple):
    kind: str
    percent: float = 0.0

    def __str__(self) -> str:
        return f"{self.kind}:{self.percent:g}" if self.percent else self.kind


class Ruling(NamedTuple):
    tripped: bool
    message: str


def gate_of(text: str) -> Gate:
    if slower := re.fullmatch(r"slower(?::([0-9]+(?:\.[0-9]+)?)%?)?", text):
        return Gate("slower", float(slower[1] or 0))
    if text not in (*KINDS, *COUNTER_KINDS):
        kinds = ", ".join((*KINDS, *COUNTER_KINDS))
        raise UsageError(
            f"--fail-on {text}: no such condition. Use slower, slower:PERCENT, or one of {kinds}."
        )
    return Gate(text)


def rulings(diff: Diff, gates: list[Gate]) -> list[Ruling]:
    """What tripped a gate, and everything that a gate could not judge: it never passes in silence."""
    if not diff.comparisons and not diff.counters:
        raise InputError(
            "--fail-on: no benchmark is on both sides, so nothing was checked. "
            "Compare the same benchmarks and parameters."
        )
    found = []
    for gate in gates:
        own = list(_slower(diff, gate) if gate.kind == "slower" else _finding(diff, gate))
        if not any(ruling.tripped for ruling in own):
            own.append(Ruling(False, "not tripped"))
        found += [ruling._replace(message=f"--fail-on {gate}: {ruling.message}") for ruling in own]
    names = (
        f"{titled(each.benchmark, each.params, 'a run')} is only in {side.upper()}"
        for side, each in diff.unpaired
    )
    return found + [Ruling(False, f"--fail-on: not checked: {name}") for name in names]


def _name(pair: Comparison | CounterComparison) -> str:
    a, b = (side.trial for side in pair.sides)
    return titled(a.benchmark or b.benchmark, a.params, "the pair")


def _slower(diff: Diff, gate: Gate) -> Iterator[Ruling]:
    judged: list[tuple[Comparison | CounterComparison, float | None, bool | None]]
    judged = [(each, each.score.speedup, each.score.significant) for each in diff.comparisons]
    judged += [
        (each, each.speedup, each.significant) for each in diff.counters if not each.sides[0].trial.score
    ]
    for pair, speedup, significant in judged:
        if not speedup or not significant:
            yield Ruling(False, f"cannot tell for {_name(pair)}: {pair.verdict}")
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
        yield Ruling(
            False,
            "cannot tell: the sides have no "
            f"{'counters' if gate.kind in COUNTER_KINDS else 'profiles'} in common",
        )
    for pair in pairs:
        found = [finding for finding in pair.findings if finding.kind == gate.kind]
        yield from (Ruling(True, f"FAILED: {_name(pair)}: {finding.words.headline}") for finding in found)
        if isinstance(pair, Comparison) and gate.kind in pair.unknown:
            yield Ruling(False, f"cannot tell for {_name(pair)}: {pair.unknown[gate.kind]}")
        elif not found and isinstance(pair, CounterComparison) and not pair.significant:
            yield Ruling(False, f"cannot tell for {_name(pair)}: {pair.verdict}")
