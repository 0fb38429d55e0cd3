import pytest

from asmview.code.waits import wait_of
from asmview.model.stacks import Stack, StackFrame

PARK = "jdk.internal.misc.Unsafe::park"
LOCK = "java.util.concurrent.locks.ReentrantLock::lock"


def stack(*methods, last=None, **about):
    frames = [StackFrame(each, None, "java" if "." in each else "c++") for each in ("t.B::run", *methods)]
    if last:
        frames[-1] = StackFrame(frames[-1].method, None, last)
    return Stack(tuple(frames), 1, **about)


@pytest.mark.parametrize(
    ("methods", "wait"),
    [
        (["java.lang.Thread::sleep", "JVM_Sleep", "pthread_cond_timedwait"], "sleep"),
        ([LOCK, PARK, "pthread_cond_wait"], "lock"),
        ([LOCK], None),
        (["java.util.concurrent.FutureTask::get", PARK], "thread"),
        (["ObjectMonitor::enter", "pthread_cond_wait"], "monitor"),
        (["java.io.FileDescriptor::sync0", "fsync"], "file"),
        (["sun.nio.ch.Net::poll", "poll"], "socket"),
        (["SafepointSynchronize::block", "futex_wait"], "pause"),
        (["java.io.FileInputStream::read", "t.B::callback", "memcpy"], None),
    ],
)
def test_the_top_of_a_stack_says_what_it_waits_for(methods, wait):
    assert wait_of(stack(*methods)) == wait


def test_compiled_java_runs_whatever_its_name():
    assert wait_of(stack("java.io.FileInputStream::read", last="compiled")) is None


def test_what_the_sampler_recorded_comes_first():
    assert wait_of(stack(last="compiled", state="BLOCKED")) == "monitor"
    assert wait_of(stack(LOCK, PARK, wait="park")) == "lock"
