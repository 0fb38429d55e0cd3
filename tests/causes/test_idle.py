"""Time without samples."""

import pytest
from support import analysis_of, comparison_of, kinds, timed

MEASURED = "# Measurement: 10 iterations, 1 s each"
PLAIN, DIVIDING = "100% add %eax,%ebx", "10% idiv %ecx\n90% add %eax,%ebx"


def run(code, nanoseconds, samples):
    return timed(code, nanoseconds, header=MEASURED, samples=samples)


def test_a_benchmark_with_next_to_no_samples_waits():
    analysis = analysis_of(run(DIVIDING, 1000, 100))
    (finding,) = analysis.measurements[0].findings[1]

    assert (finding.kind, finding.time) == ("waiting", pytest.approx(990))
    assert "Waiting takes 990 ns/op." in finding.detail


def test_waiting_is_the_cause_where_the_slower_side_is_idle():
    pair = comparison_of(run(PLAIN, 10, 10000), run(PLAIN, 1000, 100))

    assert [(x.kind, round(x.part)) for x in pair.leading] == [("waiting", 100)]


def test_fewer_samples_are_no_cause_since_the_machine_may_have_been_busy():
    pair = comparison_of(run(PLAIN, 100, 10000), run(PLAIN, 200, 5000))

    assert (kinds(pair), pair.location) == ([], "The gap lies in waiting (+100 ns/op).")
    assert "quiet machine" in pair.explanation


def test_findings_take_parts_of_the_sampled_gap():
    rows = [(50, "libm.so.6", "fmod")]
    slow = timed("50% add %eax,%ebx", 400, rows=rows, header=MEASURED, samples=5000)
    (finding,) = comparison_of(run(PLAIN, 100, 10000), slow).leading

    assert (finding.cost, finding.part) == pytest.approx((100, 100))
    assert "100% of the sampled gap" in finding.detail
