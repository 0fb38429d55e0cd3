import random
from statistics import fmean

import pytest

from asmview.experiments.stopping import LOOKS, is_settled
from asmview.model.log import Score, Trial
from asmview.profile.statistics import gap_between


def trial(forks):
    score = Score(fmean(forks), 1.0, "ns/op", "avgt")
    return Trial("log", 1, None, 1, (), score=score, iterations=tuple((each,) for each in forks))


def verdicts(ratio, spread):
    """Whether a gap is established where the looks stop, and whether it is with all the forks."""
    chance = random.Random(1)
    for _ in range(1500):
        a, b = (
            [mean * chance.lognormvariate(0, spread) for _ in range(LOOKS[-1])] for mean in (100, 100 * ratio)
        )
        gaps = {forks: gap_between(trial(a[:forks]), trial(b[:forks])) for forks in LOOKS}
        last = next(forks for forks in LOOKS if is_settled([gaps[forks]], forks, 5))
        yield gaps[last].is_established, gaps[LOOKS[-1]].is_established


@pytest.mark.parametrize("spread", [0.03, 0.05])
def test_early_looks_add_next_to_no_false_gaps(spread):
    with_looks, without = map(fmean, zip(*verdicts(1, spread), strict=True))

    assert with_looks < without + 0.01


def test_early_looks_miss_no_large_gap():
    assert fmean(with_looks for with_looks, _ in verdicts(1.15, 0.05)) > 0.99


@pytest.mark.parametrize(
    ("ratio", "forks", "limit", "expected"),
    [
        (1.3, 3, 5, True),
        (1.3, 4, 5, False),
        (1.3, 3, 30, False),
        (1.08, 3, None, False),
        (1, 3, 4, False),
        (1, 3, 10, True),
        (1.04, 8, 10, True),
        (1.025, 8, 10, False),
        (1.02, 12, 5, True),
    ],
)
def test_a_look_stops_only_at_a_clear_answer(ratio, forks, limit, expected):
    gap = gap_between(trial([100.0] * forks), trial([100.0 * ratio] * forks))

    assert is_settled([gap], forks, limit) == expected
