"""Forks count alike, in any order."""

from itertools import permutations
from unittest.mock import Mock

import pytest
from support import analysis_of, comparison_of, diff_of, jmh_log, kinds

from asmview.answers.gate import Gate, rulings
from asmview.causes import ranking

ROOT = "- t.B::run@1 (line 1)"
INLINED = jmh_log(f"60% inc %eax ; *iadd ; - t.B::inner@1 (line 9) ; {ROOT}\n30% jne @0 ; *ifne ; {ROOT}")
CALLED = jmh_log(
    f"10% call 0x9000 ; *invokestatic inner ; {ROOT} ; {{static_call}}", [(80, "c2, level 4", "t.B::inner")]
)
UNPRINTED = jmh_log(rows=[(90, "c2, level 4", "t.B::run")])
FAST = INLINED.replace("100.000 ±", "50.000 ±")
LOCKED = jmh_log("50% lock xadd %eax,(%rdx)\n40% jne @0")


def forks(first, *others):
    return first + "".join(each[each.index("PrintAssembly") :] for each in others)


def said(comparison):
    return [(each.kind, each.cost, each.message) for each in comparison.findings], comparison.explanation


@pytest.mark.parametrize("logs", [(CALLED, INLINED, UNPRINTED), (LOCKED, INLINED, INLINED)])
def test_the_order_of_forks_decides_nothing(logs):
    first, *others = (said(comparison_of(forks(*order), FAST)) for order in permutations(logs))

    assert first[0]
    assert others == [first] * 5


def test_a_finding_says_in_how_many_forks_it_holds():
    whole, half = (comparison_of(forks(CALLED, other), FAST).findings[0] for other in (CALLED, INLINED))

    assert "This holds in 1 of 2 forks of A." in half.message
    assert "with zero for the 1 of 2 pairs of forks without it" in half.message
    assert "forks" not in whole.message
    assert half.cost == pytest.approx(whole.cost / 2)


def test_a_routine_that_one_fork_lacks_has_half_its_share():
    (measurement,) = analysis_of(forks(CALLED, UNPRINTED)).measurements

    assert measurement.routines["t.B::inner"].share == pytest.approx(40)
    assert measurement.routines["t.B::inner"].cost == pytest.approx(40)


def test_a_fork_that_cannot_tell_does_not_disagree():
    (alone,), (beside,) = (comparison_of(log, FAST).findings for log in (LOCKED, forks(UNPRINTED, LOCKED)))

    assert beside.cost == pytest.approx(alone.cost)
    assert "forks" not in beside.message


def test_forks_that_differ_alike_on_both_sides_give_no_finding():
    assert kinds(comparison_of(forks(CALLED, INLINED), forks(INLINED, CALLED))) == []


@pytest.mark.parametrize(
    ("logs", "message"),
    [
        ((UNPRINTED, LOCKED), "FAILED"),
        ((UNPRINTED, INLINED), "not tripped"),
        ((UNPRINTED, UNPRINTED), "cannot tell for t.B.run: a side has no assembly"),
    ],
)
def test_the_gate_asks_every_fork(logs, message):
    for order in (logs, logs[::-1]):
        assert message in rulings(diff_of(forks(*order), FAST), [Gate("locks")])[0].message


def test_many_forks_are_not_set_all_against_all(monkeypatch):
    monkeypatch.setattr(ranking, "search", searched := Mock(wraps=ranking.search))
    logs = [CALLED] * 20 + [INLINED] * 10

    first, second = (comparison_of(forks(*x), forks(*[FAST] * 30)) for x in (logs, logs[::-1]))

    assert said(first) == said(second)
    assert "This holds in 20 of 30 forks of A" in first.findings[0].message
    assert searched.call_count == 2 * 30


def test_a_call_is_the_same_whichever_receiver_is_the_hottest():
    call = f"10% call 0x9000 ; *invokevirtual area ; {ROOT} ; {{virtual_call}}"
    rows = [(20, "runtime stub", "vtable stub"), (20, "c2, level 4", "t.E::area")]
    logs = [
        jmh_log(call, [*rows, (30, "c2, level 4", f"t.{hot}::area"), (15, "c2, level 4", f"t.{cool}::area")])
        for hot, cool in ("CD", "DC")
    ]

    (run,) = analysis_of(forks(*logs)).measurements

    assert [each.forks for found in run.findings.values() for each in found] == [(2, 2), (2, 2)]
