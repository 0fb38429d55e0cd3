import pytest
from support import analysis_of, published

from asmview.profile.calls import neighbours

WORKER = "[t.B.run-jmh-worker-1 tid=7];java.lang.Thread.run"
STUB = f"{WORKER};t.jmh_generated.B_run_jmhTest.run_avgt_jmhStub"
RUN = f"{STUB};t.B.run"
ASYNC = {"sampler": "async", "engine": "perf_events", "interval": 1_000_000, "wall_interval": 10_000_000}
JFR = {"sampler": "jfr", "interval": 10_000_000, "native_interval": 20_000_000}


def profile(about=ASYNC, **kinds):
    """Of a recording of one second."""
    head = {"sampler": "", "nanoseconds": 1_000_000_000, "event": "cpu", **about}
    lines = ["# Call stacks of a recording, format 1", *(f"# {key}: {x}" for key, x in head.items())]
    for kind, stacks in kinds.items():
        lines += [f"# stacks: {kind}", *stacks]
    return analysis_of("\n".join([*lines, "# End of the stacks", ""])).profiles[0]


def shares(profile):
    return {each.name: round(each.share) for each in profile.routines if each.share}


def codes(profile):
    return [each.code for each in profile.problems]


def test_other_threads_have_no_share():
    found = profile(
        cpu=[f"{RUN} 1000", "[C2 CompilerThre tid=2];Compile::Optimize 900", "[pool-1 tid=3];t.J.go 500"]
    )

    assert shares(found) == {"t.B::run": 100}
    assert "JIT compilation" in " ".join(found.notes)


def test_a_fixture_and_the_clock_around_it_have_no_share():
    found = profile(cpu=[f"{RUN} 400", f"{STUB};t.B.shuffle 500", f"{STUB};java.lang.System.nanoTime 100"])

    assert shares(found) == {"t.B::run": 100}
    assert "fixture" in codes(found)


def test_a_wait_is_the_wall_clock_less_the_cpu_there():
    sleep = f"{RUN};java.lang.Thread.sleep;JVM_Sleep_[c]"

    found = profile(cpu=[f"{RUN} 300", f"{sleep} 100"], wall=[f"{RUN} 30", f"{sleep} 70"])

    assert shares(found) == {"[sleeps]": 60, "t.B::run": 30, "JVM_Sleep": 10}


def test_a_collection_is_no_waiting():
    paused = f"{RUN};SafepointSynchronize::block_[c];futex_wait_[c]"

    found = profile(cpu=[f"{RUN} 700"], wall=[f"{RUN} 70", f"{paused} 30"])

    assert shares(found) == {"t.B::run": 70, "gc": 30}


def test_a_thread_that_was_ready_but_did_not_run_points_at_the_machine():
    found = profile(cpu=[f"{RUN} 500"], wall=[f"{RUN} 100"])

    assert "machine was busy" in next(x.message for x in found.problems if x.code == "off-cpu")


@pytest.mark.parametrize(("samples", "is_unseen"), [(98, False), (50, True)])
def test_time_that_flight_recorder_misses_is_said(samples, is_unseen):
    assert ("unseen-time" in codes(profile(JFR, cpu=[f"{RUN} {samples}"]))) == is_unseen


def test_a_lost_root_is_given_back_only_where_one_path_leads_there():
    known = [f"{RUN};t.S.a;t.S.one 400", f"{RUN};t.S.a;t.S.two 200", f"{RUN};t.S.b;t.S.two 200"]
    lost = [f"[t.B.run-jmh-worker-1 tid=7];[unknown];t.S.{name} 100" for name in ("one", "two")]

    found = profile(cpu=[*known, *lost])

    def callers(method):
        return {frame.method: round(x) for frame, x in neighbours(found.paths, method)[0].items()}

    assert callers("t.S::one") == {"t.S::a": 50}
    assert callers("t.S::two") == {"t.S::a": 20, "t.S::b": 20, "[unknown callers]": 10}


def test_a_recursion_counts_once_in_a_total():
    analysis = analysis_of("t/B.run;t/S.walk;t/S.walk;t/S.leaf 60\nt/B.run;t/S.walk 20\nt/B.run 20\n")

    totals = {each.name: round(each.total) for each in published(analysis).profiles[0].routines}

    assert totals == {"t.B::run": 100, "t.S::walk": 80, "t.S::leaf": 60}


def test_allocation_goes_to_the_last_line_of_own_code():
    bytes_ = [f"{RUN}:4;lib.X.make:9;[class byte[]] 3000", f"{RUN}:5;t.S.add:2;[class java.lang.String] 1000"]

    lines = profile(cpu=[f"{RUN} 1000"], allocations=bytes_).allocations

    assert [(x.method, x.line, x.share, x.classes) for x in lines] == [
        ("t.B::run", 4, 75, ("byte[]",)),
        ("t.S::add", 2, 25, ("java.lang.String",)),
    ]
