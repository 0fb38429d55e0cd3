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
        ("walk.huge-pages.txt", "Too noisy for small changes, by their standard errors: task-clock"),
    ],
)
def test_notes(name, note):
    assert note in " ".join(counters(text_of(name)).notes)


def stat(*lines, command="'./a'", milliseconds=100, elapsed=1):
    counts = "".join(f"{line}\n" for line in lines)
    return (
        f"Performance counter stats for {command}:\n{milliseconds}.00 msec task-clock\n{counts}"
        f"{elapsed}.000000000 seconds time elapsed\n"
    )


@pytest.mark.parametrize(("milliseconds", "interferes"), [(100, False), (990, True)])
def test_a_programs_own_sleeps_are_no_interference(milliseconds, interferes):
    notes = counters(stat("3000 context-switches", "50 cpu-migrations", milliseconds=milliseconds)).notes

    assert ("taskset" in " ".join(notes)) == interferes


@pytest.mark.parametrize(
    "text",
    [
        stat(command="'system wide'"),
        stat(command="'CPU(s) 2'"),
        stat() + "0.900000000 seconds user\n0.050000000 seconds sys\n",
        "1000.00,msec,cpu-clock,1000000000,100.00,1.000,CPUs utilized\n",
    ],
)
def test_time_off_cpu_is_not_given_where_it_cannot_be_known(text):
    assert "off CPU" not in metrics(text)
    assert "off CPU" in metrics(stat())


def test_time_off_cpu_may_be_a_wait_for_a_cpu():
    assert "wait for a CPU" in counters(stat()).findings[0].message


@pytest.mark.parametrize(("faults", "kind"), [(10000, "paging"), (20, "off-cpu")])
def test_major_faults_take_the_wait_that_they_can_account_for(faults, kind):
    assert [each.kind for each in counters(stat(f"{faults} major-faults")).findings] == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "50.00,msec,task-clock,50000000,100.00,0.025,CPUs utilized\n",
        '{"counter-value" : "50.000000", "unit" : "msec", "event" : "task-clock", "metric-value" : 0.025000, '
        '"metric-unit" : "CPUs utilized"}\n',
    ],
)
def test_cpus_utilized_gives_the_elapsed_time(text):
    assert metrics(text)["elapsed"] == pytest.approx(2)


def test_the_last_runs_cpu_time_is_not_set_against_the_mean_time():
    text = text_of("walk.small-pages.txt")

    assert metrics(text)["off CPU"] == pytest.approx(0.13, abs=0.01)
    assert "counts of the last run" in " ".join(counters(text).notes)


def test_cycles_alone_missing_is_not_every_hardware_counter():
    notes = counters(stat("<not counted> cycles", "5,000,000 instructions")).notes

    assert notes == ["Not counted, so unknown rather than zero: cycles."]
