"""Scores, options and rows of two sides."""

import pytest
from support import compared, comparison_of, diff_of, jmh_log, terminal_text


def noisy(*values, unit="ns/op"):
    mean = sum(values) / len(values)
    log = jmh_log(score=f"{mean:.3f} ±(99.9%) {3 * mean:.3f} {unit}")
    lines = "".join(f"Iteration {number:3}: {value:.3f} {unit}\n" for number, value in enumerate(values, 1))
    return log.replace(
        "# Fork: 1 of 1\n", f"# Fork: 1 of 1\n# Warmup Iteration   1: 9999.000 {unit}\n{lines}"
    )


@pytest.mark.parametrize(
    ("other", "significant"),
    [
        (noisy(7000, 9000, 12000), True),
        (noisy(30, 32, 40), True),
        (noisy(14, 16, 20), False),
        (noisy(0.1, 0.2, 0.3, unit="ops/us"), True),
        (jmh_log(score="50.000 ns/op"), None),
    ],
)
def test_noisy_iterations_widen_the_interval_but_do_not_hide_a_large_gap(other, significant):
    assert comparison_of(noisy(10, 12, 15), other).score.significant is significant


def options(a, b):
    return diff_of(*(jmh_log(header=each and f"# VM options: {each}") for each in (a, b)))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("-Xmx1g -XX:+UseZGC", "-Xmx1g -Dn=2", (["-XX:+UseZGC"], ["-Dn=2"])),
        ("<none>", "--add-modules jdk.incubator.vector", ([], ["--add-modules jdk.incubator.vector"])),
        ("<none>", "-XX:+UnlockDiagnosticVMOptions -XX:+PrintAssembly -XX:LogFile=/tmp/x.log", ([], [])),
        ("", "-Xint", ([], [])),
    ],
)
def test_options_that_only_one_side_has(a, b, expected):
    assert options(a, b).comparisons[0].options == expected


def test_options_stand_above_the_findings():
    text = terminal_text(options("<none>", "-Xint"))

    assert text.index("set only in B: -Xint") < text.index("One fork cannot")


def test_two_benchmark_methods_share_a_row_and_so_do_their_stubs():
    comparison = compared("sums.byField.txt", "sums.byConstant.txt")
    shared = {
        each.name.rpartition("::")[2]: each.counterpart.rpartition("::")[2]
        for each in comparison.routines
        if each.counterpart
    }

    assert shared == {"byField": "byConstant", "byField_avgt_jmhStub": "byConstant_avgt_jmhStub"}
    assert max(abs(each.delta or 0) for each in comparison.routines) < 1.5 * abs(comparison.gap)


def test_a_benchmark_that_calls_the_other_keeps_its_own_row():
    names = {
        each.name: each.counterpart for each in compared("heap.lockOnce.txt", "heap.lockThrice.txt").routines
    }

    assert names["causes.Heap::lockOnce"] is None
