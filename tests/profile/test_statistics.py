"""The test of two scores."""

import math

import pytest
from support import forked, log_of

from asmview.profile.statistics import gap_between, t_quantile


def gap(a, b):
    return gap_between(log_of(a).trials[0], log_of(b).trials[0])


@pytest.mark.parametrize(
    ("probability", "freedom", "t"),
    [(0.99, 3, 4.541), (0.99, 4, 3.747), (0.9995, 1, 636.619), (0.9995, 2, 31.599), (0.9995, 29, 3.659)],
)
def test_quantiles_are_those_of_the_tables(probability, freedom, t):
    assert t_quantile(probability, freedom) == pytest.approx(t, abs=0.001)


@pytest.mark.parametrize(
    ("a", "b", "is_established"),
    [
        ([100], [118], False),
        ([100], [125], True),
        ([100, 101, 99], [110, 111, 109], True),
        ([100, 116, 100, 100, 100], [116, 116, 100, 116, 116], False),
    ],
)
def test_the_fork_is_the_unit(a, b, is_established):
    assert gap(forked(*a), forked(*b)).is_established is is_established


def test_the_interval_pools_the_forks_with_the_prior():
    squares = 2 * 2 * (math.log(1.21) / 2) ** 2
    reach = 3.365 * math.sqrt((3 * 0.03**2 + squares) / 5)

    found = gap(forked(100, 121), forked(200, 242))

    assert found.interval() == pytest.approx((2 / math.exp(reach), 2 * math.exp(reach)), rel=0.001)


def test_a_throughput_is_judged_as_a_time():
    assert gap(forked(100, 100, unit="ops/s"), forked(40, 62.5, unit="ops/s")).ratio == pytest.approx(2)


@pytest.mark.parametrize(("count", "forks", "is_established"), [(10, 1, False), (15, 3, True)])
def test_a_table_is_taken_for_one_fork_or_for_three(count, forks, is_established):
    found = gap(*(f"B.x  avgt  {count}  {score}.000 ± 1.000  ns/op" for score in (100, 112)))

    assert (found.a.count, found.a.is_assumed, found.is_established) == (forks, True, is_established)


def test_a_rounded_score_establishes_little():
    assert not gap(*(f"B.x  avgt  5  {score} ± 0.000  ms/op" for score in (0.001, 0.002))).is_established
