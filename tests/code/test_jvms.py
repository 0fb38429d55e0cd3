"""Collectors, object headers and locks of JDK 17 to 25, on C2 and on Graal."""

import pytest
from support import jmh_log, profile_of, text_of

from asmview.code.names import native_symbol


def running(name):
    return {op.category for op in profile_of(text_of(f"{name}.txt")).warm}


@pytest.mark.parametrize(
    "collector",
    ["g1", "parallel", "serial", "z", "z-21", "shenandoah", "g1-graal", "parallel-graal", "serial-graal"],
)
def test_each_collector_has_barriers_and_none_is_a_lock(collector):
    assert running(f"store.{collector}") & {"GC barriers", "locks"} == {"GC barriers"}


@pytest.mark.parametrize(
    ("benchmark", "category"), [("check", "type checks"), ("one", "allocation"), ("lockOnce", "locks")]
)
@pytest.mark.parametrize("jvm", ["", "-compact", "-graal"])
def test_headers_and_compilers(benchmark, category, jvm):
    special = {"type checks", "allocation", "locks", "GC barriers"}

    assert running(f"heap.{benchmark}{jvm}") & special == {category}


def shares(name):
    routines = profile_of(text_of(f"{name}.txt")).routines
    found = {routine.name: routine.share for routine in routines}
    return found | {"concurrent": sum(each.share for each in routines if each.background == "concurrent GC")}


@pytest.mark.parametrize(
    ("name", "work", "least", "not_work"),
    [
        ("retain.g1", "gc", 40, "monitor"),
        ("retain.parallel", "gc", 70, "concurrent"),
        ("retain.serial", "gc", 55, "concurrent"),
        ("retain.z", "concurrent", 40, "gc"),
        ("retain.shenandoah", "concurrent", 45, "gc"),
        ("heap.contend", "monitor", 25, "gc"),
        ("heap.contend-21", "monitor", 25, "gc"),
        ("heap.grid", "allocation", 50, "monitor"),
    ],
)
def test_the_jvms_own_work(name, work, least, not_work):
    found = shares(name)

    assert found[work] > least
    assert found.get(not_work, 0) < 1


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("LightweightSynchronizer::inflate_and_enter", "monitor"),
        ("ObjectMonitor::enter_with_contention_mark", "monitor"),
        ("ObjectMonitor::wait", "ObjectMonitor::wait"),
        ("ObjectSynchronizer::FastHashCode", "ObjectSynchronizer::FastHashCode"),
        ("OptoRuntime::multianewarray2_C", "allocation"),
        ("_complete_monitor_locking_Java 0x0000ffff8bf20f90", "monitor"),
        ("G1FullGCMarker::follow_marking_stacks", "gc"),
    ],
)
def test_names(symbol, name):
    assert native_symbol(symbol).name == name


def categories(code):
    return [op.category for op in profile_of(jmh_log(code + "\n1% nop")).bodies[0].ops][:-1]


def test_a_nop_does_not_hide_an_allocation():
    code = "mov 0x108(%r15),%rax\nlea 0x10(%rax),%rdi\ncmp 0x118(%r15),%rdi\njb @5\nret\n"
    code += "nop\nmov %rdi,0x108(%r15)"

    assert categories(code)[-1] == "allocation"


@pytest.mark.parametrize(
    ("code", "category"),
    [
        ("lock addl $0x0,-0x40(%rsp)\ncmpb $0x0,(%rdi)\nje 0x9000", "GC barriers"),
        ("lock addl $0x0,-0x40(%rsp)\nmovzbl 0x10(%rdi),%eax", "locks"),
        ("dmb ish\nldrb w1, [x2]\ncbz w1, 0x9000", "GC barriers"),
        ("dmb ish ; *return ; - t.P::<init>@9 ; - t.B::run@1\nadd w1, w1, w2", "allocation"),
        ("dmb ish\nadd w1, w1, w2", "locks"),
    ],
)
def test_a_fence_is_a_lock_only_where_it_is_nothing_else(code, category):
    assert categories(code)[0] == category


def test_a_dispatch_stub_without_a_header_is_known_by_its_shape():
    code = "mov 0x8(%rsi),%eax\n90% mov 0x1f0(%rax),%rbx\njmp *0x40(%rbx)"

    assert profile_of(jmh_log(code, root="<unknown>", tier="")).routines[0].name == "vtable"
