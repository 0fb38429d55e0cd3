"""Which stacks are of the benchmark's timed work, and whose the others are."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from asmview.code.names import is_jdk, is_jmh_stub, method_part
from asmview.code.packages import is_jmh
from asmview.code.threads import CONCURRENT_GC, GC_PAUSES, background_kind
from asmview.model.stacks import Stack, Stacks
from asmview.profile.stacks.roots import lacks_root

_WORKER = "-jmh-worker-"
_TIMED_METHOD = re.compile(r".*_jmhTest::(\w+?)_(?:(?:thrpt|avgt|sample|ss)_jmhStub|[A-Z]\w+)")
_STARTS_A_VM_THREAD = re.compile(r"thread_native_entry|java_start|Thread::call_run")
_COMPILER, _VM = "JIT compilation", "the JVM's other threads"
OTHER_JAVA = "other Java threads"
# By a thread's name, or by a frame that only such a thread has. Linux cuts a name to 15 characters.
_VM_THREADS = {
    _COMPILER: re.compile(r"C[12] Compiler|JVMCI|CompileBroker::"),
    CONCURRENT_GC: re.compile(r"G1 (?:Conc|Main)|[ZX](?:Worker|Driver)|Shenandoah"),
}


class Role(NamedTuple):
    # "pause" is the work of the collector's threads while the benchmark stands still.
    # "untimed" is that of the benchmark's threads between its iterations.
    kind: Literal["timed", "fixture", "untimed", "pause", "other"]
    name: str = ""  # of the fixture, or of the kind of other thread
    start: int = 0  # the first frame below JMH's runner


class Roles:
    """A thread is known by its name where the stacks have names, and otherwise by its frames."""

    def __init__(self, stacks: Stacks) -> None:
        every = stacks.every_stack
        self._has_workers = any(_WORKER in (each.thread or "") for each in every)
        self._has_jmh = any("_jmhTest::" in frame.method for each in every for frame in each.frames)

    def of(self, stack: Stack) -> Role:
        if self._has_workers and stack.thread and _WORKER not in stack.thread:
            return _other(stack)
        generated = [place for place, frame in enumerate(stack.frames) if "_jmhTest::" in frame.method]
        if generated:
            return _below_jmh(stack, generated)
        other = _other(stack)
        is_named = self._has_workers and bool(stack.thread)
        if not is_named and other.name != OTHER_JAVA:
            return other
        if lacks_root(stack) or not self._has_jmh:
            return Role("timed")
        is_jmhs = all(not x.is_java or is_jdk(x.method) or is_jmh(x.method) for x in stack.frames)
        return Role("untimed") if is_named or (is_jmhs and _runs_jmh(stack)) else other


def without_timing(roles: Sequence[Role], stacks: Sequence[Stack]) -> list[Role]:
    """Around a fixture of each call JMH reads the clock and sets fences, outside the timing too."""
    if not any(role.kind == "fixture" for role in roles):
        return list(roles)
    return [
        Role("untimed") if role.kind == "timed" and _is_only_jmh(stack, role.start) else role
        for role, stack in zip(roles, stacks, strict=True)
    ]


def _is_only_jmh(stack: Stack, start: int) -> bool:
    names = [frame.method for frame in stack.frames[start:] if frame.is_java]
    is_clock = any("nanoTime" in x.method or "javaTimeNanos" in x.method for x in stack.frames[start:])
    rest = [name for name in names if not is_jmh_stub(name) and name != "java.lang.System::nanoTime"]
    return bool(names) and not rest and (is_clock or stack.frames[-1].is_java)


def _runs_jmh(stack: Stack) -> bool:
    return any(is_jmh(frame.method) for frame in stack.frames)


def _below_jmh(stack: Stack, generated: list[int]) -> Role:
    """JMH's generated code calls the benchmark, its own classes, and the methods of @Setup and @TearDown."""
    names = [stack.frames[place].method for place in generated]
    stub = next((place for place in generated if is_jmh_stub(stack.frames[place].method)), None)
    called = next((each for each in stack.frames[generated[-1] + 1 :] if each.is_java), None)
    timed = next(filter(None, map(_timed_method, reversed(names))), None)
    if called and method_part(called.method) == timed:
        return Role("timed", start=generated[-1])
    if stub is None:
        return Role("untimed")
    if called and not is_jdk(called.method) and not is_jmh(called.method):
        return Role("fixture", called.method)
    return Role("timed", start=stub)


@lru_cache(maxsize=1 << 8)
def _timed_method(generated: str) -> str | None:
    found = _TIMED_METHOD.fullmatch(generated)
    return found[1] if found else None


def _other(stack: Stack) -> Role:
    """Whose it is, if it is not the benchmark's."""
    for name in (stack.thread or "", *(frame.method for frame in stack.frames if not frame.is_java)):
        if role := _role_by(name):
            return role if role.name == _COMPILER or not _has_java(stack) else Role("other", OTHER_JAVA)
    if _has_java(stack):
        return Role("other", OTHER_JAVA)
    is_vms = stack.thread or any(_STARTS_A_VM_THREAD.fullmatch(frame.method) for frame in stack.frames)
    return Role("other", _VM if is_vms else OTHER_JAVA)


def _has_java(stack: Stack) -> bool:
    return any(frame.is_java for frame in stack.frames)


@lru_cache(maxsize=1 << 14)
def _role_by(name: str) -> Role | None:
    kind = next((kind for kind, pattern in _VM_THREADS.items() if pattern.match(name)), None)
    if kind := kind or background_kind(name, ""):
        return Role("other", kind)
    return Role("pause") if GC_PAUSES.search(name) else None
