import pytest
from support import analysis_of, text_of


def counters(text):
    return analysis_of(text).counters[0]


def metrics(text):
    return {metric.name: metric.value for metric in counters(text).metrics}


def test_metrics():
    found = metrics(text_of("perfstat-two-kernels.txt"))

    expected = {
        "instructions per cycle": 0.745,
        "back-end stalls": 35.74,
        "branch misses": 8.23,
        "CPUs used": 0.999,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-3)


def test_hybrid_cores_are_never_added():
    assert metrics(text_of("perfstat-hybrid-quoted.txt"))["instructions per cycle"] == pytest.approx(
        3.16, abs=0.01
    )


def test_not_counted_is_unknown():
    text = text_of("perfstat-csv-vm-not-supported.txt")

    assert "instructions per cycle" not in metrics(text)
    assert "events=cpu-clock" in counters(text).notes[0]


def test_flops_count_their_lanes():
    text = (
        "1000 cycles:u\n100 fp_arith_inst_retired.256b_packed_double:u\n"
        "100 fp_arith_inst_retired.scalar_double:u"
    )

    assert metrics(text)["flops per cycle"] == 0.5


def test_waiting_is_found_for_one_thread_only():
    assert [finding.kind for finding in counters(text_of("waiting.txt")).findings] == ["off-cpu"]
    assert "off CPU" not in metrics("real 0m2.0s\nuser 0m6.0s\nsys 0m0.1s")


def test_prof_perf_does_not_split_time_that_includes_the_warm_up():
    assert "user" not in metrics(text_of("copy.prof-perf.txt"))


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("copy.prof-perf.txt", "taskset"),
        ("perfstat-jmh-space-thousands.txt", "Heavy multiplexing"),
        ("walk.huge-pages.txt", "Steady enough to compare: page-faults (±0.07%). Too noisy"),
    ],
)
def test_notes(name, note):
    assert note in " ".join(counters(text_of(name)).notes)
