"""When a fork needs a longer warm-up."""

import pytest

from asmview.experiments.pace import is_speeding_up
from asmview.model.log import Trial


@pytest.mark.parametrize(
    ("warmups", "iterations", "expected"),
    [
        ((900, 400, 300), (200, 180, 150, 120, 100), True),
        ((900, 200, 100), (101, 100, 102, 99, 100), False),
        ((900, 100, 160), (160, 160, 100, 100, 100), False),  # The machine was busy for a while.
    ],
)
def test_only_a_new_best_time_shows_that_a_fork_still_speeds_up(warmups, iterations, expected):
    trial = Trial("", 1, None, 1, (), mode="avgt", warmups=(warmups,), iterations=(iterations,))

    assert is_speeding_up(trial) == expected
