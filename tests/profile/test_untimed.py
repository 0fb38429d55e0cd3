"""Samples that are no part of the score: fixtures, Graal's own threads, and the collector's."""

import pytest
from msgspec.structs import replace
from support import analysis_of, jmh_log, profile_of

from asmview.code.threads import background_kind
from asmview.model.jit import VIRTUAL, Decision
from asmview.model.log import Saved
from asmview.profile.passes import profiles_of

STUB = "t.jmh_generated.B_run_jmhTest::run_avgt_jmhStub"
UPDATER = "java.util.concurrent.atomic.AtomicIntegerFieldUpdater$AtomicIntegerFieldUpdaterImpl::set"
C2 = "c2, level 4"


def in_stub(bci, method=None):
    return (f" ; - {method}@1 (line 5)" if method else "") + f" ; - {STUB}@{bci} (line 100)"


def clock(bci):
    return f"call *%r10 ; *invokestatic nanoTime{in_stub(bci)}"


TIMED = f"20% add %eax,%ebx ; *iadd{in_stub(30, 't.B::run')}\n{clock(40)}"


def costs(profile):
    return {each.name: each.cost and round(each.cost) for each in profile.routines if each.share}


def problems(profile):
    return dict(profile.problems)


def test_an_inlined_fixture_and_its_fence_have_no_cost_and_no_finding():
    code = f"""
        30% idiv %ecx ; *idiv{in_stub(5, "t.B::refill")}
        lock addl $0x0,(%rsp) ; *invokevirtual putIntVolatile{in_stub(10, UPDATER)}
        10% {clock(20)}
        {TIMED}"""

    (run,) = analysis_of(jmh_log(code, [(40, "[vdso]", "__vdso_clock_gettime")], root=STUB)).measurements

    assert costs(run.shown) == {
        "t.B::refill": None,
        "JMH's clock and fences": None,
        "t.B::run": 50,
        "__vdso_clock_gettime": 50,
    }
    assert "t.B::refill (30.0%)" in problems(run.shown)["fixture"]
    assert "background-work" not in problems(run.shown)
    assert run.findings == {1: []}


@pytest.mark.parametrize(("caller", "cost"), [(in_stub(5), None), (in_stub(30, "t.B::run"), 80)])
def test_a_method_is_a_fixture_only_if_the_stub_itself_calls_it(caller, cost):
    code = f"call 0x9000 ; *invokevirtual refill{caller} ; {{optimized virtual_call}}\n{clock(20)}\n{TIMED}"

    profile = profile_of(jmh_log(code, [(80, C2, "t.B::refill, version 2")], root=STUB))

    assert costs(profile)["t.B::refill"] == cost


@pytest.mark.parametrize(("name", "cost"), [("t.B::setUp", None), ("t.Pool::setUp", 80), ("t.B::fill", 80)])
def test_without_the_stub_only_the_usual_name_in_the_benchmarks_class_tells(name, cost):
    assert costs(profile_of(jmh_log("20% ret", [(80, C2, f"{name}, version 2")])))[name] == cost


@pytest.mark.parametrize(
    ("callee", "why", "cost"),
    [
        (None, "", None),
        ("t.B::refill", "hot method too big", 80),
        ("t.B::unsampled", "too big", 80),
        ("t.Filler::fill", VIRTUAL, 80),
    ],
)
def test_what_the_log_proves_out_of_the_benchmarks_reach_is_untimed(callee, why, cost):
    trial = profile_of(jmh_log("20% ret", [(80, C2, "t.B::refill, version 2")])).trial
    decisions = (Decision((("t.B::run", 1),), callee, False, why, 400, "c2", 1),) if callee else ()
    saved = Saved(decisions=decisions, logged_whole=frozenset({"t.B::run", "t.B::refill"}))

    (profile,) = profiles_of(replace(trial, reports=(replace(trial.reports[0], saved=saved),)))

    assert costs(profile)["t.B::refill"] == cost


@pytest.mark.parametrize(
    ("jvm", "samples", "kinds"),
    [
        ("JDK 1.8.0_202, GraalVM EE 1.0.0, 25.202-b08-jvmci-0.55", 15000, []),
        ("JDK 1.8.0_202, GraalVM EE 1.0.0, 25.202-b08-jvmci-0.55", 5000, ["tier"]),
        ("JDK 21.0.1, GraalVM CE, 21.0.1+12-jvmci-23.1", 15000, ["tier"]),
        ("JDK 11.0.2, OpenJDK 64-Bit Server VM, 11.0.2+9", 15000, ["tier"]),
    ],
)
def test_the_interpreter_runs_graal_where_the_benchmark_has_no_time_for_it(jvm, samples, kinds):
    header = f"# VM version: {jvm}\n# Measurement: 5 iterations, 1 s each"
    log = jmh_log("33% ret", [(67, "interpreter", "iload  21 iload")], header=header, samples=samples)

    (run,) = analysis_of(log).measurements

    assert [each.kind for each in run.findings[1]] == kinds


@pytest.mark.parametrize(
    ("symbol", "is_collectors"),
    [
        *((x, True) for x in ("ZMark::drain", "ZRelocateWork::do_forwarding", "ZBarrier::mark_slow_path")),
        *((x, True) for x in ("ShenandoahMark::mark_loop_work", "ShenandoahEvacuationTask::work")),
        *((x, False) for x in ("ZMark::mark_object", "ZRelocate::relocate_object", "ZForwarding::find")),
        *((x, False) for x in ("ZBarrier::relocate_or_remap", "ShenandoahHeap::evacuate_object")),
        *((x, False) for x in ("ShenandoahSATBMarkQueueSet::filter", "ShenandoahEvacOOMHandler::enter")),
    ],
)
def test_what_a_barrier_runs_stays_with_the_benchmark(symbol, is_collectors):
    assert bool(background_kind(symbol, "libjvm.so")) == is_collectors
