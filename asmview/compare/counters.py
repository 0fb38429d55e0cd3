"""Compares two blocks of counters: the verdict, the arithmetic, the likely cause, and what to run next."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from asmview.analysis.counters import evidence_of
from asmview.analysis.results import Counters, Finding
from asmview.analysis.tally import Tally
from asmview.compare.account import ASSUMED_NOISE, Account, Cause, Delta
from asmview.compare.counter_runs import per_operation
from asmview.compare.results import SIDES, Amounts, CounterComparison, Term
from asmview.compare.scores import compare_scores
from asmview.units import duration, figure, listed, percent, quantity


class _Advice(NamedTuple):
    cause: str
    next_step: str
    commands: tuple[str, ...] = ()


_HUGE_PAGES = "cat /sys/kernel/mm/transparent_hugepage/enabled"
_ADVICE = {
    "more-work": _Advice(
        "the amount of work",
        "Next, see which code does it, with -prof perfasm or:",
        ("perf record -e instructions COMMAND",),
    ),
    "memory": _Advice(
        "the memory subsystem",
        "Next, count the cache and dTLB events on both sides, and compare their transparent huge pages:",
        (
            "perf stat -e cache-references,cache-misses,L1-dcache-load-misses,dTLB-load-misses COMMAND",
            _HUGE_PAGES,
        ),
    ),
    "frontend": _Advice(
        "the front end, which fetches and decodes",
        "Next, count its misses on both sides:",
        ("perf stat -e L1-icache-load-misses,iTLB-load-misses,branch-misses COMMAND",),
    ),
    "branches": _Advice(
        "branch prediction",
        "Next, see which branches, with -prof perfasm:events=branch-misses or:",
        ("perf record -e branch-misses COMMAND",),
    ),
    "paging": _Advice(
        "paging",
        "Small pages also miss the TLB more. "
        "Next, count that on both sides, and compare their transparent huge pages:",
        ("perf stat -e dTLB-load-misses,minor-faults,major-faults COMMAND", _HUGE_PAGES),
    ),
    "off-cpu": _Advice(
        "waiting",
        "A profile of cycles cannot see it, and the subtraction holds for one thread only. "
        "Look for sleeps, I/O and locks with a wall-clock profiler.",
    ),
}
COUNTER_KINDS = tuple(_ADVICE)
_EXPLAINS = 20.0  # percent of the change
_MOST = 50.0
_OTHER_CLOCK = 0.05
_CHECK_CLOCK = "Check the power source and the governor."


class _Basis(NamedTuple):
    """What is accounted for."""

    delta: Delta
    name: str
    unit: str

    def words(self, amount: float) -> str:
        return quantity(abs(amount)) if self.unit == "cycles" else duration(abs(amount) * 1e9)


def compare_counters(a: Counters, b: Counters) -> CounterComparison:
    sides = (a, b)
    blocks = [per_operation(side) if side.origin == "-prof perf" else side.block for side in sides]
    per_op = [side.origin in ("-prof perf", "perfnorm") for side in sides]
    account = Account(*(Tally(block or side.block) for block, side in zip(blocks, sides, strict=True)))
    basis = _basis(account) if all(blocks) and per_op[0] == per_op[1] else None
    scores = compare_scores(a.trial, b.trial) if a.trial and b.trial else None
    # Cycles per operation of one fork have no error, but the score beside them has.
    is_real = (
        basis is not None
        and basis.delta.is_real
        and not (scores and scores.significant is False and basis.delta.noise is None)
    )
    causes = (
        []
        if not basis
        else list(account.causes_in_cycles() if basis.unit == "cycles" else account.causes_in_seconds())
    )
    explained = [(cause, basis) for cause in causes if basis and is_real]
    waiting, elapsed = account.waiting(), account.elapsed
    if waiting and elapsed and basis:
        explained += [(waiting, _Basis(elapsed, "elapsed time", "seconds"))] if elapsed.is_real else []
        causes += [waiting] if basis.unit == "seconds" else []
    findings = sorted(_findings(explained, sides), key=lambda finding: -(finding.part or 0))
    overall = elapsed if elapsed and elapsed.is_real and not is_real else basis and basis.delta
    mismatch = account.mismatch("cycles") or account.mismatch("instructions")
    return CounterComparison(
        benchmark=a.benchmark or b.benchmark,
        params=a.params,
        verdict=_verdict(account, basis, is_real, " per operation" if per_op[0] else ""),
        speedup=overall.a / overall.b if basis and overall and overall.a and overall.b else None,
        significant=(is_real or overall is not basis.delta) if basis else None,
        explanation=mismatch or _explanation(account, basis, is_real, findings, per_op[0] != per_op[1]),
        alike=not mismatch,
        unit=basis.unit if basis else None,
        events={name: Amounts(a=_value(a, name), b=_value(b, name)) for name in a.events | b.events},
        account=tuple(_term(cause, basis, is_real) for cause in causes if basis),
        findings=tuple(findings),
        notes=tuple(_notes(account, basis, causes, sides)),
        sides=sides,
    )


def _value(side: Counters, event: str) -> float | None:
    return side.events[event].value if event in side.events else None


def _basis(account: Account) -> _Basis | None:
    for delta, name, unit in (
        (account.cycles, "cycles", "cycles"),
        (account.elapsed, "elapsed time", "seconds"),
        (account.cpu, "CPU time", "seconds"),
    ):
        if delta and delta.a and delta.b:
            return _Basis(delta, name, unit)
    return None


def _verdict(account: Account, basis: _Basis | None, is_real: bool, per: str) -> str:
    if not basis:
        return "no cycles or time to compare"
    delta = basis.delta
    change = percent(100 * delta.change / delta.a, signed=True)
    if not is_real:
        elapsed = account.elapsed
        if elapsed and elapsed.a and elapsed.is_real:
            return (
                f"elapsed time changes by {percent(100 * elapsed.change / elapsed.a, signed=True)}, "
                "with cycles inside the noise"
            )
        return f"inconclusive: {change} in {basis.name} is inside the noise"
    more = "more" if delta.change > 0 else "fewer" if basis.unit == "cycles" else "less"
    work = " for the same instructions" if account.same_work else ""
    return f"B takes {basis.words(delta.change)} {more} {basis.name}{per} ({change}){work}"


def _part(cause: Cause, basis: _Basis) -> float:
    return 100 * cause.amount / basis.delta.change


def _term(cause: Cause, basis: _Basis, is_real: bool) -> Term:
    part = _part(cause, basis) if is_real and not cause.is_noise else None
    return Term(
        kind=cause.kind,
        name=cause.name,
        arithmetic=cause.arithmetic,
        amount=cause.amount,
        part=part,
        estimate=cause.estimate,
    )


def _findings(causes: list[tuple[Cause, _Basis]], sides: tuple[Counters, Counters]) -> Iterator[Finding]:
    leading: dict[str, tuple[Cause, _Basis]] = {}
    # A count of stalls overrules an estimate from misses, since misses can overlap other work.
    for cause, basis in sorted(causes, key=lambda each: (each[0].estimate, -_part(*each))):
        leading.setdefault(cause.kind, (cause, basis))
    ranked = sorted(
        (each for each in leading.values() if not each[0].is_noise), key=lambda each: -_part(*each)
    )
    notable = [each for each in ranked if _part(*each) >= _EXPLAINS]
    rivals = [_in_words(*each) for each in ranked[len(notable) :] if _part(*each) > 0]
    for place, (cause, basis) in enumerate(notable):
        advice, part = _ADVICE[cause.kind], _part(cause, basis)
        opening = (
            "The cause is most likely" if place == 0 and part >= _MOST else "Part of the cause is likely"
        )
        against = f" By contrast, {listed(rivals)}." if place == 0 and rivals else ""
        evidence = [
            each.model_copy(update={"side": name})
            for name, side in zip(SIDES, sides, strict=True)
            for each in evidence_of(Tally(side.block), side.source, list(cause.events))
        ]
        yield Finding(
            kind=cause.kind,
            part=part,
            headline=f"{opening} {advice.cause}",
            detail=(
                f"In B, {_in_words(cause, basis)}: {part:,.0f}% of the change.{against} {advice.next_step}"
            ),
            commands=advice.commands,
            evidence=tuple(evidence),
        )


def _in_words(cause: Cause, basis: _Basis) -> str:
    amount = basis.words(cause.amount) + (" cycles" if basis.unit == "cycles" else "")
    verb = "grew" if cause.amount > 0 else "fell"
    if cause.estimate:
        return f"{cause.name} {verb} by an estimated {amount} ({cause.arithmetic})"
    return f"{cause.name} {verb} by {amount}"


def _clocks(account: Account) -> str | None:
    a, b = account.a.clock, account.b.clock
    differ = account.cycles and a and b and abs(b / a - 1) > _OTHER_CLOCK
    return f"{figure(a)} GHz in A and {figure(b)} GHz in B" if differ and a and b else None


def _clock_leads(account: Account) -> bool:
    """Whether the clock does more to the CPU time than the cycles do."""
    cycles, a, b = account.cycles, account.a.clock, account.b.clock
    if not (cycles and a and b and _clocks(account) and account.cpu and account.cpu.is_real):
        return False
    return abs(math.log(b / a)) > abs(math.log(cycles.b / cycles.a))


def _explanation(
    account: Account, basis: _Basis | None, is_real: bool, findings: list[Finding], mixed: bool
) -> str | None:
    if mixed:
        return "One side counts per operation and the other per run, so only their ratios compare."
    if not basis:
        return "The sides share no count of cycles or time per unit of work, so only their ratios compare."
    if account.cpu and _clock_leads(account):
        return (
            f"CPU time changes by {percent(100 * account.cpu.change / account.cpu.a, signed=True)}, "
            f"mostly because the CPU ran at {_clocks(account)}. {_CHECK_CLOCK}"
        )
    if findings:
        return None
    if not is_real and not (account.elapsed and account.elapsed.is_real):
        return (
            "A change inside the noise has no cause to find. More repeats would tell: "
            "perf stat -r 10, or more forks."
        )
    events = "cycles,instructions,stalled-cycles-frontend,stalled-cycles-backend,branch-misses,cache-misses"
    return f"No counter here explains the change. Next, run perf stat -e {events} on both sides."


def _notes(
    account: Account, basis: _Basis | None, causes: list[Cause], sides: tuple[Counters, Counters]
) -> Iterator[str]:
    if basis and basis.unit == "cycles" and any(cause.estimate for cause in causes):
        yield (
            "Estimates use a typical cost for each event. "
            "The cycles of misses overlap the stalls, so the rows do not add up."
        )
    if basis and basis.delta.noise is None and sides[0].origin != "perfnorm":
        yield (
            f"These are single runs, so a change under {ASSUMED_NOISE:.0%} is taken for noise. "
            "perf stat -r 5 measures it."
        )
    if basis and sides[0].origin == "-prof perf":
        yield (
            "JMH runs for a fixed time, so the account divides each count "
            "by the operations that its score implies."
        )
    if (clocks := _clocks(account)) and not _clock_leads(account):
        yield f"The CPU ran at {clocks}, which changes the time but not the cycles. {_CHECK_CLOCK}"
