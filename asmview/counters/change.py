"""Compares two blocks of counters: the verdict, the arithmetic, and the likely causes."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from asmview.compare.sides import Both
from asmview.counters.account import Account, Contribution
from asmview.counters.forks import per_operation
from asmview.counters.metrics import Counted
from asmview.counters.steps import broader_count
from asmview.counters.tally import Tally
from asmview.model.counters import Count
from asmview.profile.statistics import ASSUMED_NOISE, Delta
from asmview.units import duration, figure, percent, quantity, sentences

EXPLAINS = 20.0  # percent of the change
_OTHER_CLOCK = 0.05  # of the frequency. A smaller difference is worth no remark.
_CHECK_CLOCK = "Check the power source and the governor."


class Basis(Struct, frozen=True):
    """What is accounted for."""

    delta: Delta
    name: str
    unit: str

    def words(self, amount: float) -> str:
        return quantity(abs(amount)) if self.unit == "cycles" else duration(abs(amount) * 1e9)


class Term(NamedTuple):
    cause: Contribution
    basis: Basis
    part: float | None  # percent of the change, unless either is inside the noise


class CounterChange(Struct, frozen=True):
    sides: Both[Counted]
    verdict: str
    speedup: float | None
    significant: bool | None
    explanation: str | None
    alike: bool  # whether both counted the same modes on the same kind of core
    unit: str | None
    account: list[Term]
    unexplained: Term | None  # With the rows that are within no other, it adds up to the change.
    ranked: list[Term]  # the leading cause of each kind
    counted_kinds: frozenset[str]  # those that the events of both sides could show
    notes: list[str]

    @property
    def events(self) -> dict[str, Both[Count | None]]:
        a, b = (side.block.events for side in self.sides)
        return {name: Both(a.get(name), b.get(name)) for name in a | b}


def compare_counters(a: Counted, b: Counted, scores_differ: bool | None) -> CounterChange:
    sides = Both(a, b)
    blocks = [per_operation(x.trial, x.block) if x.block.origin == "-prof perf" else x.block for x in sides]
    per_op = sides.map(lambda side: side.block.origin in ("-prof perf", "perfnorm"))
    account = Account(*(Tally(block or side.block) for block, side in zip(blocks, sides, strict=True)))
    basis = _basis(account) if all(blocks) and per_op.a == per_op.b else None
    # Cycles per operation of one fork have no error, but the score beside them has.
    is_real = (
        basis is not None
        and basis.delta.is_real
        and not (scores_differ is False and basis.delta.noise is None)
    )
    causes: list[Contribution] = []
    if basis:
        causes += account.causes_in_cycles() if basis.unit == "cycles" else account.causes_in_seconds()
    explained = [(cause, basis) for cause in causes if basis and is_real]
    waiting, elapsed = account.waiting(), account.elapsed
    if waiting and elapsed and basis:
        if elapsed.is_real:
            explained.append((waiting, Basis(elapsed, "elapsed time", "seconds")))
        if basis.unit == "seconds":
            causes.append(waiting)
    ranked = _ranked(explained)
    overall = elapsed if elapsed and elapsed.is_real and not is_real else basis and basis.delta
    mismatch = account.mismatch("cycles") or account.mismatch("instructions")
    blamed = any((term.part or 0) >= EXPLAINS for term in ranked)
    return CounterChange(
        sides,
        verdict=_verdict(account, basis, is_real, " per operation" if per_op.a else ""),
        speedup=overall.a / overall.b if basis and overall and overall.a and overall.b else None,
        significant=(is_real or overall is not basis.delta) if basis else None,
        explanation=mismatch or _explanation(account, basis, is_real, blamed, per_op.a != per_op.b, sides),
        alike=not mismatch,
        unit=basis.unit if basis else None,
        account=[_term(cause, basis, is_real) for cause in causes if basis],
        unexplained=_unexplained(causes, basis) if basis and is_real else None,
        ranked=ranked,
        counted_kinds=frozenset(x.kind for x in filter(None, [*causes, waiting])) | account.quiet_kinds,
        notes=list(_notes(account, basis, causes, a.block.origin)),
    )


def _basis(account: Account) -> Basis | None:
    for delta, name, unit in (
        (account.cycles, "cycles", "cycles"),
        (account.elapsed, "elapsed time", "seconds"),
        (account.cpu, "CPU time", "seconds"),
    ):
        if delta and delta.a and delta.b:
            return Basis(delta, name, unit)
    return None


def _verdict(account: Account, basis: Basis | None, is_real: bool, per: str) -> str:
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
    work = ", and the change in instructions is inside the noise" if account.work_is_unresolved else work
    return f"B takes {basis.words(delta.change)} {more} {basis.name}{per} ({change}){work}"


def _part(cause: Contribution, basis: Basis) -> float:
    return 100 * cause.amount / basis.delta.change


def _term(cause: Contribution, basis: Basis, is_real: bool) -> Term:
    return Term(cause, basis, _part(cause, basis) if is_real and not cause.is_noise else None)


def _unexplained(causes: list[Contribution], basis: Basis) -> Term:
    amount = basis.delta.change - sum(cause.amount for cause in causes if not cause.within)
    is_estimate = any(cause.estimate for cause in causes if not cause.within)
    arithmetic = "the rows above claim too much" if amount * basis.delta.change < 0 else ""
    return _term(Contribution("", "unexplained", (), arithmetic, amount, is_estimate, False), basis, True)


def _ranked(causes: list[tuple[Contribution, Basis]]) -> list[Term]:
    leading: dict[str, Term] = {}
    # A count of stalls overrules an estimate from misses, since misses can overlap other work.
    for cause, basis in sorted(causes, key=lambda each: (each[0].estimate, -_part(*each))):
        leading.setdefault(cause.kind, _term(cause, basis, True))
    return sorted((term for term in leading.values() if term.part), key=lambda term: -(term.part or 0))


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
    account: Account, basis: Basis | None, is_real: bool, blamed: bool, mixed: bool, sides: Both[Counted]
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
    if blamed:
        return None
    if not is_real and not (account.elapsed and account.elapsed.is_real):
        return (
            "A change inside the noise has no cause to find. More repeats would tell: "
            "perf stat -r 10, or more forks."
        )
    return sentences("No counter here explains the change.", broader_count([side.trial for side in sides]))


def _notes(account: Account, basis: Basis | None, causes: list[Contribution], origin: str) -> Iterator[str]:
    if basis and basis.unit == "cycles" and any(cause.estimate for cause in causes):
        yield "Estimates use a typical cost for each event, and a miss can overlap other work."
    if basis and basis.delta.noise is None and origin != "perfnorm":
        yield (
            f"These are single runs, so a change under {ASSUMED_NOISE:.0%} is taken for noise. "
            "perf stat -r 5 measures it."
        )
    if basis and origin == "-prof perf":
        yield (
            "JMH runs for a fixed time, so the account divides each count "
            "by the operations that its score implies."
        )
    if (clocks := _clocks(account)) and not _clock_leads(account):
        yield f"The CPU ran at {clocks}, which changes the time but not the cycles. {_CHECK_CLOCK}"
