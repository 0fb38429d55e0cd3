import pytest
from support import RULE, analysis_of, jmh_log, profile_of, text_of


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


MEASURED = "# Measurement: 10 iterations, 1 s each"
WRITING = [(10, "libc.so.6", "__GI___libc_write"), (15, "kernel", "do_syscall_64")]
PRINTING = [(5, "hsdis-amd64.so", "print_insn")]


@pytest.mark.parametrize(
    ("rows", "about", "is_own"),
    [
        (WRITING, {"header": MEASURED, "samples": 14000}, True),
        (WRITING + PRINTING, {"header": MEASURED, "samples": 10500}, True),
        (WRITING + PRINTING, {}, True),
        (WRITING + PRINTING, {"header": MEASURED, "samples": 14000}, False),
    ],
)
def test_writing_is_the_benchmark_s_unless_its_thread_had_no_time_for_it(rows, about, is_own):
    found = costs(jmh_log("65% ret", [*rows, (5, "kernel", "do_user_addr_fault")], **about))

    assert [bool(found[name]) for name in ("__GI___libc_write", "do_syscall_64")] == [is_own] * 2
    assert found["do_user_addr_fault"]


def test_writing_is_the_benchmark_s_where_java_code_calls_native_io():
    log = jmh_log("69% ret", WRITING + PRINTING, header=MEASURED, samples=14000)
    sources = f"....[Distribution by Source]{RULE}\n   1.00%  libjava.so\n{RULE}\n 100.00%  <totals>\n"

    assert costs(log + sources)["__GI___libc_write"]


@pytest.mark.parametrize(
    ("header", "samples", "expected"),
    [
        (MEASURED, 6000, {"t.B::run": 60, "waiting": 40}),
        (MEASURED, 9000, {"t.B::run": 100}),
        (f"{MEASURED}\n# Threads: 4 threads", 10000, {"t.B::run": 25, "waiting": 75}),
        (f"{MEASURED}\n# Fork: 1 of 1\n# Preparing profilers: XCTraceAsmProfiler", 6000, {"t.B::run": 100}),
    ],
)
def test_time_without_samples_is_not_spread_over_the_code(header, samples, expected):
    assert costs(jmh_log("100% ret", header=header, samples=samples)) == pytest.approx(expected)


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


def test_the_kernel_s_unlisted_symbols_count_too():
    log = jmh_log("70% ret", [(10, "[kernel.kallsyms]", "vfs_write")])
    sources = f"....[Distribution by Source]{RULE}\n  30.00%  [kernel.kallsyms]\n{RULE}\n 100.00%  <totals>\n"

    assert sum(x.share for x in profile_of(log + sources).samples if x.owner.kind == "kernel") == 30
