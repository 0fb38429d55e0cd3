"""A profile from samples alone, as a file of call stacks gives them: no tables and no instructions."""

from msgspec.structs import replace
from support import analysis_of, jmh_log

from asmview.code.names import Symbol
from asmview.compare.breakdown import breakdown
from asmview.compare.sides import Both
from asmview.model.code import Frame
from asmview.model.log import Unread
from asmview.profile.measurement import Measurement
from asmview.profile.passes import profile_of
from asmview.profile.results import Capture, Problem, Sample

RUN, ADD = Frame("t.B::run", -1, 7), Frame("t.B::add", -1, 12)


def measured(in_run, in_add, compiler="c2"):
    owner = Symbol(RUN.method, "java", compiler)
    samples = [
        Sample(in_run, owner, (RUN.method,), (RUN,)),
        Sample(in_add, owner, (RUN.method, ADD.method), (RUN, ADD)),
        Sample(100 - in_run - in_add, Symbol("write", "native"), ("write",), callers=(RUN,)),
    ]
    trial = analysis_of(jmh_log()).measurements[0].trial
    return Measurement(trial, (profile_of(trial, 1, Capture(samples=samples, sample_count=4000)),))


def test_samples_without_instructions_give_routines_lines_and_methods():
    profile = measured(30, 60).clearest

    assert [(each.name, each.state, each.cost) for each in profile.routines] == [
        ("t.B::add", "inlined", 60),
        ("t.B::run", "called", 30),
        ("write", "called", 10),
    ]
    assert [(each.line, each.cost) for each in profile.lines] == [(12, 60), (7, 30)]
    assert [(each.depth, each.total) for each in profile.methods] == [(0, 90), (1, 60), (0, 10)]
    assert (profile.compiler, profile.problems) == ("c2", [])


def test_they_are_compared_by_line_and_by_method():
    sides = Both(measured(30, 60), measured(70, 25))

    assert [(x.line, x.delta) for x in breakdown(sides, "line")] == [(7, 40), (12, -35), (None, -5)]
    assert ("t.B::add", 1, -35) in [(x.name, x.depth, x.delta) for x in breakdown(sides, "method")]


def test_they_have_the_problems_that_need_no_report():
    assert [each.code for each in measured(30, 60, "c1").problems] == ["not-top-tier"]


def test_unread_lines_of_the_log_and_of_the_sampler_are_both_reported():
    trial = replace(measured(30, 60).trial, unread=(Unread(3, "it has no unit"),))
    capture = Capture(problems=[Problem("unread-lines", "Line 9 is no stack."), Problem("truncated", "Cut.")])

    first, last = profile_of(trial, 1, capture).problems

    assert (first.code, last.code) == ("truncated", "unread-lines")
    assert last.message.startswith("Line 3 looks like a result")
    assert last.message.endswith("Line 9 is no stack.")
