"""What runs on the benchmark's threads and is left out of the score: fixtures, and JMH's code for them."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.calls import bytecode_of, is_java_call
from asmview.code.names import Symbol, is_benchmark_method, is_jdk, is_jmh_stub, method_part
from asmview.code.packages import is_jmh
from asmview.code.threads import FIXTURE
from asmview.model.jit import VIRTUAL
from asmview.model.log import Saved, Trial
from asmview.profile.costs import MATTERS
from asmview.profile.heat import HotBody
from asmview.profile.problems import shares_by
from asmview.profile.results import Capture, Problem, Sample
from asmview.units import listed, percent

_AROUND = Symbol("JMH's clock and fences", "untimed", background=FIXTURE)
_CLOCK_CALL = "nanoTime"
_CLOCK = re.compile(r"clock_gettime|javaTimeNanos|JVM_NanoTime|System::nanoTime|\[vdso\]|mach_absolute_time")
_STUB = re.compile(r"(.*)_(?:avgt|thrpt|sample|ss)_jmhStub")
# What JMH's stub calls of its own accord.
_OF_JMH = re.compile(rf"{_CLOCK_CALL}|consume\w*|add|half")
_USUAL_NAME = re.compile(r"(?:setup|teardown)(?:invocation|iteration|trial)?", re.IGNORECASE)


class _Stub(Struct, frozen=True):
    """What one of JMH's loops shows outside the timing."""

    untimed: dict[Op, Symbol]
    called: set[str]  # the fixtures that it calls, without their classes


def without_fixtures(trial: Trial, saved: Saved, capture: Capture) -> Capture:
    """The capture, in which those samples have no cost, and those instructions are not taken to run."""
    stubs = [_stub(body) for body in capture.bodies if is_jmh_stub(body.owner.name)]
    ops = {op: symbol for stub in stubs for op, symbol in stub.untimed.items()}
    methods = {x.owner.name for x in capture.samples if x.owner.kind == "java" and not is_jmh(x.owner.name)}
    called = {name for stub in stubs for name in stub.called} | _logged_fixtures(saved)
    names = {name for name in methods if method_part(name) in called and not is_jdk(name)}
    names |= _never_called(trial, saved, methods) | _named_so(trial, capture.bodies, methods)
    names |= _only_called_by(names, ops, capture.bodies, methods)
    if not names and not ops:
        return capture
    bodies = [
        replace(x, owner=_untimed(x.owner.name)) if x.owner.name in names else x for x in capture.bodies
    ]
    ops |= {op: body.owner for body in bodies if body.owner.name in names for op in body.ops}
    samples = [part for sample in capture.samples for part in _divided(sample, ops, names)]
    problems = [*capture.problems, *_problem(samples)]
    return replace(capture, samples=samples, bodies=bodies, untimed=frozenset(ops), problems=problems)


def _untimed(method: str) -> Symbol:
    return Symbol(method, "untimed", background=FIXTURE)


def _divided(sample: Sample, ops: dict[Op, Symbol], names: set[str]) -> list[Sample]:
    name = sample.owner.name
    if owner := _untimed(name) if name in names else sample.op and ops.get(sample.op):
        return [Sample(sample.share, owner, (owner.name,))]
    if _CLOCK.search(name):  # The clock is read twice for each call, and one reading's time is in the score.
        half = sample.share / 2
        return [replace(sample, share=half), Sample(half, _AROUND, (_AROUND.name,))]
    return [sample]


def _stub(body: HotBody) -> _Stub:
    """Besides the benchmark, JMH's loop runs only fixtures and the fences around them."""
    benchmark = _benchmark_of(body.owner.name)
    placed = [op for op in body.ops if op.frames and op.frames[0].bci >= 0]
    callees = {op: name for op in placed if (name := _callee(op))}
    timed = {op.frames[0].bci for op, name in callees.items() if method_part(name) == benchmark}
    foreign = {op: x for op, x in callees.items() if op.frames[0].bci not in timed and not _is_of_jmh(x)}
    if not timed or not foreign:
        return _Stub({}, set())
    clocks = {op.frames[0].bci for op, name in callees.items() if method_part(name) == _CLOCK_CALL}
    start = max((bci for bci in clocks if bci < min(timed)), default=-1)
    stop = min((bci for bci in clocks if bci > max(timed)), default=max(x.frames[0].bci for x in placed))
    untimed = {op: _AROUND for op in placed if not start < op.frames[0].bci <= stop}
    untimed |= {op: _untimed(x) if op.frames[1:] and not is_jdk(x) else _AROUND for op, x in foreign.items()}
    return _Stub(untimed, {name for op, name in foreign.items() if not op.frames[1:]})


def _benchmark_of(stub: str) -> str | None:
    named = _STUB.fullmatch(method_part(stub))
    return named[1] if named else None


def _callee(op: Op) -> str | None:
    """What JMH's stub has inlined here, or calls here. A call does not name the class."""
    if op.frames[1:]:
        return op.frames[1].method
    return op.tag if op.bytecode and op.bytecode.opcode.startswith("invoke") else None


def _is_of_jmh(callee: str) -> bool:
    is_bare = "::" not in callee or is_jdk(callee)
    return is_jmh(callee) or (is_bare and _OF_JMH.fullmatch(method_part(callee)) is not None)


def _logged_fixtures(saved: Saved) -> set[str]:
    return {
        method_part(each.callee)
        for each in saved.decisions or ()
        if len(each.path) == 1 and is_jmh_stub(stub := each.path[0][0]) and not each.inlined
        if not _is_of_jmh(each.callee) and method_part(each.callee) != _benchmark_of(stub)
    }


def _never_called(trial: Trial, saved: Saved, methods: set[str]) -> set[str]:
    """Those that the benchmark cannot reach, if the log has every call that it can make."""
    reached = [name for name in saved.logged_whole if is_benchmark_method(name, trial.benchmark)]
    if not reached or trial.setup.grouped:
        return set()
    inlined = set()
    for name in reached:
        for each in (each for each in saved.decisions or () if each.path[0][0] == name):
            if each.inlined:
                inlined.add(each.callee)
            elif each.text == VIRTUAL or not (each.callee in saved.logged_whole or is_jmh(each.callee)):
                return set()
            elif each.callee not in reached:
                reached.append(each.callee)
    # The JDK's code also runs for JMH itself, and on the JVM's own threads.
    return {name for name in methods - {*reached, *inlined} if not is_jdk(name)}


def _named_so(trial: Trial, bodies: Sequence[HotBody], methods: set[str]) -> set[str]:
    """Those of the benchmark's class that have a fixture's usual name, and that no printed code calls."""
    holder = (trial.benchmark or "").rpartition(".")[0]
    named = {
        name
        for name in methods
        if name.startswith((f"{holder}::", f"{holder}$")) and _USUAL_NAME.fullmatch(method_part(name))
        if not is_benchmark_method(name, trial.benchmark)
    }
    if not named:
        return named
    called = _calls(bodies, (op for x in bodies if not is_jmh_stub(x.owner.name) for op in x.ops))
    return {name for name in named if method_part(name) not in called}


def _only_called_by(
    fixtures: set[str], ops: dict[Op, Symbol], bodies: Sequence[HotBody], methods: set[str]
) -> set[str]:
    """The methods that fixtures call, directly or not, and that no timed code is seen to call."""
    found: set[str] = set()
    while fixtures or ops:
        untimed = {*ops, *(op for x in bodies if x.owner.name in fixtures | found for op in x.ops)}
        alone = _calls(bodies, untimed) - _calls(
            bodies, (op for x in bodies for op in x.ops if op not in untimed)
        )
        if not (more := {name for name in methods if method_part(name) in alone} - found):
            break
        found |= more
    return found


def _calls(bodies: Sequence[HotBody], ops: Iterable[Op]) -> set[str]:
    calls = {op for op in ops if op.effect.kind == "call" and is_java_call(op)}
    tags = (bytecode_of(body, op) for body in bodies for op in calls if body.holds(op))
    return {tag.detail for tag in tags if tag}


def _problem(samples: Sequence[Sample]) -> list[Problem]:
    shares = shares_by(samples, lambda owner: owner.name if owner.background == FIXTURE else None)
    if not (named := [f"{name} ({percent(share)})" for name, share in shares.items() if share >= MATTERS]):
        return []
    message = (
        f"Some samples lie outside the timing: {listed(named)}. That is most likely the work of a @Setup or "
        "@TearDown method, which JMH leaves out of the score, so it has no cost here."
    )
    return [Problem("fixture", message)]
