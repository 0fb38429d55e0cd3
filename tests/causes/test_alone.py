"""Findings of one run, their advice and their experiments."""

import shlex

import pytest
from support import SAVED, analysis_of, compared, jmh_log, terminal_text, text_of, timed

from asmview import api, load
from asmview.causes.experiment import compile_commands


def findings(text):
    (measurement,) = analysis_of(text).measurements
    return measurement.findings[measurement.shown.fork]


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("unused.dropped.txt", ["work-removed"]),
        ("parsing.throwing.txt", ["exceptions"]),
        ("calls.three-classes.txt", ["inlining"]),
        ("hash.dontinline.txt", ["inlining"]),
        ("heap.four.txt", ["allocation"]),
        ("heap.lockOnce.txt", ["locks"]),
        ("heap.contend-21.txt", ["locks"]),
        ("sums.byField.txt", ["slow-instruction"]),
        ("hash.c1.txt", ["tier"]),
        ("calls.one-class.txt", []),
        ("heap.local.txt", []),
        ("parsing.neverThrowing.txt", []),
        ("vectors.hotspot17.txt", []),
        ("blend.hotspot17-nohsdis.txt", []),
    ],
)
def test_one_run_has_its_planted_cause_or_nothing(name, kinds):
    found = findings(text_of(name))

    assert [each.kind for each in found] == kinds
    assert all(x.share >= 10 and x.advice and x.evidence and (x.cost, x.part) == (None, None) for x in found)


STUB = "t.jmh_generated.B_run_jmhTest::run_avgt_jmhStub"
IS_DONE = f"50% movzbl 0x94(%r13),%r10d ; *getfield isDone ; - {STUB}@30 (line 192)\n"
LOOP = f"49% add $0x1,%rbp\ntest %r10d,%r10d\nje @0 ; *ifeq ; - {STUB}@33 (line 192)"


@pytest.mark.parametrize(
    ("work", "kinds"),
    [
        ("", ["work-removed"]),
        (f"mov 0xc(%rbx),%eax ; *getfield x ; - t.B::run@1 (line 3) ; - {STUB}@17 (line 190)\n", []),
    ],
)
def test_little_work_is_not_no_work(work, kinds):
    assert [each.kind for each in findings(timed(work + IS_DONE + LOOP, 0.5, root=STUB))] == kinds


def test_recursion_is_told_to_become_a_loop():
    (finding,) = findings(text_of("calls.deep.txt"))

    assert finding.advice == "Turn the recursion into a loop."


def test_an_overview_marks_the_benchmarks_that_have_a_finding():
    lines = terminal_text(
        analysis_of(
            text_of("unused.dropped.txt").replace("0.00% complete", "") + text_of("suite.graal17.txt")
        ),
        200,
    ).splitlines()

    assert ["work-removed" in line for line in lines if "ops/µs" in line or "±" in line][:2] == [True, False]


@pytest.mark.parametrize(
    ("name", "flag"),
    [("prices", "-XX:CompileCommand=inline,advice.Prices::withTax"), ("wrappers", "-XX:MaxInlineLevel=30")],
)
def test_the_flag_fits_the_jit_s_reason(name, flag):
    (finding,) = load(SAVED / f"{name}.txt").profiles[0].findings

    assert (finding.experiment.flags, finding.experiment.side, finding.experiment.score) == (
        (flag,),
        None,
        None,
    )


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("vectors.hotspot17.txt", "vectors.graal17.txt", ("a", ("-XX:-UseSuperWord",))),
        ("picks.jump.txt", "picks.move.txt", ("b", ("-XX:ConditionalMoveLimit=0",))),
        ("hotspot.txt", "graal.txt", None),
    ],
)
def test_a_finding_of_a_diff_names_the_side_of_its_experiment(a, b, expected):
    finding = compared(a, b).leading[0]

    assert (finding.experiment and (finding.experiment.side, finding.experiment.flags)) == expected


def test_no_flag_of_c2_is_offered_to_graal():
    graal = text_of("vectors.hotspot17.txt").replace("c2, level 4", "jvmci, level 4")
    diff = api.diff(analysis_of(graal), analysis_of(text_of("vectors.graal17.txt")))

    assert [(each.kind, each.experiment) for each in diff.comparisons[0].leading] == [("vectors", None)]


@pytest.mark.parametrize("name", ["a.B::c;rm", "a.B::c -Xint", "a.*::c", "a.B$$Lambda::get", "B", "a..B::c"])
def test_only_java_names_go_into_a_flag(name):
    assert compile_commands("inline", [name]) == ()


def test_a_command_is_quoted_for_the_shell():
    header = "# Benchmark: demo.Hash.digest\n"
    text = (
        text_of("hash.dontinline.txt")
        .partition("# Run complete")[0]
        .replace(header, f"{header}# Parameters: (mode = $(reboot) 'x')\n")
    )

    words = shlex.split(findings(text)[0].experiment.command)

    assert words[3:6] == ["demo.Hash.digest$", "-p", "mode=$(reboot) 'x'"]


def test_page_faults_of_an_untouched_heap_are_a_problem():
    def codes(options):
        text = jmh_log("50% nop", [(45, "kernel", "do_user_addr_fault")], header=f"# VM options: {options}")
        return dict(analysis_of(text).profiles[0].problems)

    assert "-XX:+AlwaysPreTouch" in codes("-Xmx1g")["page-faults"]
    assert "page-faults" not in codes("-XX:+AlwaysPreTouch")


@pytest.mark.parametrize(("level", "optimised", "is_low"), [(1, 70, False), (1, 2, True), (3, 70, True)])
def test_c1_is_the_best_that_a_setter_gets(level, optimised, is_low):
    rows = [(99 - optimised, f"c1, level {level}", "t.B::setNext, version 1")]

    (run,) = analysis_of(jmh_log(f"{optimised}% inc %eax", rows)).measurements

    assert ("tier" in [each.kind for each in run.findings[1]]) == is_low
    assert ("not-top-tier" in [each.code for each in run.forks[0].problems]) == is_low


def test_an_empty_method_in_c1_is_no_matter_of_tiers_however_hot():
    rows = [(20, "c2, level 4", "t.B::run, version 1")]

    (run,) = analysis_of(
        jmh_log("40% push %rbp\n39% ret", rows, root="t.B::sink", tier="c1, level 1")
    ).measurements

    assert "tier" not in [each.kind for each in run.findings[1]]
