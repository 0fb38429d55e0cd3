import pytest
from support import analysis_of, jmh_log, profile_of, text_of


def costs(text):
    return {routine.name: routine.cost for routine in profile_of(text).routines}


def test_cost_is_time_times_share():
    assert costs(text_of("hotspot.txt"))["drem"] == pytest.approx(1216155.716 * 0.7041)


def test_throughput_becomes_time_per_thread():
    log = jmh_log("50% ret", score="2.000 ±(99.9%) 0.100 ops/us", header="# Threads: 4 threads")

    assert costs(log) == {"t.B::run": 1000}


def test_background_leaves_the_divisor_and_gc_pauses_do_not():
    rows = [
        (20, "libjvm.so", "G1RemSet::refine_card_concurrently"),
        (40, "libjvm.so", "G1ParScanThreadState::trim_queue"),
    ]

    assert costs(jmh_log("40% ret", rows)) == {
        "t.B::run": 50,
        "gc": 50,
        "G1RemSet::refine_card_concurrently": None,
    }


def test_the_kernel_is_background_only_beside_printing():
    kernel = [(20, "kernel", "do_syscall_64"), (5, "kernel", "do_user_addr_fault")]
    printing = [(10, "hsdis-amd64.so", "print_insn")]

    assert costs(jmh_log("65% ret", kernel))["do_syscall_64"] == 20
    beside = costs(jmh_log("65% ret", kernel + printing))
    assert (beside["do_syscall_64"], round(beside["do_user_addr_fault"])) == (None, 7)


@pytest.mark.parametrize(
    ("about", "reason"),
    [
        ({"header": "# Benchmark mode: Single shot invocation time"}, "single-shot"),
        ({"header": '# Threads: 2 threads (1 group; 1x "get", 1x "put" in each group)'}, "group"),
        ({"event": "branch-misses"}, "does not measure time"),
        ({"score": "≈ 10⁻⁴ s/op"}, "no exact score"),
    ],
)
def test_without_a_time_per_sample_there_are_shares_and_a_reason(about, reason):
    profile = profile_of(jmh_log("50% ret", **about))

    assert (profile.routines[0].share, profile.routines[0].cost) == (50, None)
    assert reason in profile.notes[0]


def test_sampling_error_follows_the_event_count():
    assert profile_of(jmh_log("50% ret", samples=10000)).routines[0].error == pytest.approx(0.98)


def test_sweep_gives_growth_between_sizes():
    (sweep,) = analysis_of(text_of("suite.graal17.txt")).sweeps

    assert [step.growth and round(step.growth) for step in sweep.steps] == [None, 64]
    assert sweep.steps[1].exponent == pytest.approx(1, abs=0.01)
