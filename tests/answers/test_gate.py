"""What pairs with what, and what the gate makes of all that it cannot check."""

import pytest
from support import diff_of, text_of

from asmview.answers.gate import gate_of, rulings

SHEET = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n'


def sheet(*rows):
    return SHEET + "\n".join(
        f'"{name}","avgt",{threads},5,{score},1.0,"ns/op"' for name, threads, score in rows
    )


def table(*rows):
    return "Benchmark  (n)  Mode  Cnt  Score  Error  Units\n" + "\n".join(f"{row}  ns/op" for row in rows)


def speedups(a, b):
    return [each.score.speedup for each in diff_of(a, b).comparisons]


def test_exact_names_pair_before_partial_ones():
    a, b = sheet(("p.B.x", 1, 20), ("q.p.B.x", 1, 90)), sheet(("q.p.B.x", 1, 90), ("p.B.x", 1, 80))

    assert speedups(a, b) == [0.25, 1]


def test_a_partial_name_that_fits_two_pairs_with_neither():
    assert speedups(sheet(("B.x", 1, 20), ("B.y", 1, 20)), sheet(("p.B.x", 1, 20), ("q.B.x", 1, 90))) == []


def test_rows_of_different_modes_do_not_pair():
    a = "B.x  avgt  5  10.000 ± 1.000  ns/op\nB.y  avgt  5  10.000 ± 1.000  ns/op\n"

    diff = diff_of(a, a.replace("B.y  avgt", "B.y    ss"))

    assert [each.benchmark for each in diff.comparisons] == ["B.x"]
    assert [(side, each.trial.mode) for side, each in diff.unpaired] == [("a", "avgt"), ("b", "ss")]


def test_rows_pair_by_thread_count():
    assert speedups(sheet(("B.x", 1, 20), ("B.x", 8, 90)), sheet(("B.x", 8, 90), ("B.x", 1, 20))) == [1, 1]


def test_a_table_is_taken_to_have_the_other_side_s_threads():
    log = '# Threads: 8 threads\n# Benchmark: B.x\nResult "B.x":\n  100.000 ±(99.9%) 1.000 ops/us'

    assert speedups(log, "B.x  thrpt  5  25.000 ± 1.000  ops/us") == [0.25]


def test_rows_without_their_heading_pair_by_their_values():
    a = table("B.x  1  avgt  5  10.0 ± 1.0", "B.x  2  avgt  5  20.0 ± 1.0")

    assert speedups(a, "\n".join(a.splitlines()[:0:-1])) == [1, 1]


@pytest.mark.parametrize(("printed", "saved"), [("4096", "4096.0"), ("4096", "4,096"), ("true", "TRUE")])
def test_parameters_pair_as_a_spreadsheet_saves_them(printed, saved):
    a, b = (table(f"B.x  {n}  avgt  5  10.0 ± 1.0", "B.x  7  avgt  5  20.0 ± 1.0") for n in (printed, saved))

    assert speedups(a, b) == [1, 1]


X, Y = "B.x  1  avgt  5  10.0 ± 1.0", "B.y  1  avgt  5  10.0 ± 1.0"
CRASH = "# Benchmark: B.x\n# Parameters: (n = 1)\n# Fork: 1 of 1\nIteration   1: <failure>\njava.lang.Error"


@pytest.mark.parametrize(
    ("a", "b", "condition", "trips"),
    [
        (table(X), table(X.replace("10.0", "10.5")), "slower", False),
        (table(X), table(X, Y), "slower", False),
        (table(X, Y), table(X), "slower", True),
        (table(X, X.replace("1 ", "2 ")), table(Y, Y.replace("1 ", "2 ")), "unjudged", True),
        (table(X), CRASH, "slower", True),
        (table(X), table(Y), "slower", True),
        (table(X), table(X.replace("1 ", "2 ")), "slower", True),
        (table(X), table("B.x  1  avgt  99.0"), "slower", True),
        (table(X), table(X) + "\nB.z  1  avgt  5  9", "slower", True),
        (table(X), table(X), "spills", True),
        (table(X), table(X), "memory", True),
        (text_of("hotspot.txt"), text_of("hotspot.txt"), "spills", False),
        (text_of("walk.small-pages.txt"), text_of("walk.huge-pages.txt"), "branches", True),
    ],
    ids=lambda value: value if len(str(value)) < 10 else "",
)
def test_unjudged_trips_where_a_condition_could_not_be_checked(a, b, condition, trips):
    found = rulings(diff_of(a, b), [gate_of(condition), gate_of("unjudged")])

    assert [each.tripped for each in found] == [False] * (len(found) - 1) + [trips]


@pytest.mark.parametrize(
    "b", [table(X), table(X) + "\n" + CRASH.replace("B.x", "B.y"), table(X, "B.y  1  avgt  99.0")]
)
@pytest.mark.parametrize("allowed", [False, True])
def test_every_condition_implies_unjudged(b, allowed):
    found = rulings(diff_of(table(X, Y), b), [gate_of("slower:5")], allow_unjudged=allowed)

    assert any(each.tripped for each in found) is not allowed


def test_a_benchmark_that_is_unjudged_is_not_said_to_have_passed():
    found = rulings(diff_of(table(X), table(X.replace("avgt", "sample"))), [gate_of("slower")])

    assert [each.message.split(": ")[1] for each in found] == ["not tripped", "not checked", "FAILED"]


def test_scores_of_different_batches_do_not_compare():
    log = '# Measurement: 5 iterations, 1 s each{}\n# Benchmark: B.x\nResult "B.x":\n  {} ±(99.9%) 1.0 ns/op'
    diff = diff_of(log.format("", 10.0), log.format(", 100 calls per op", 1000.0))
    (pair,) = diff.comparisons

    assert (pair.score.speedup, pair.gap, pair.verdict) == (None, None, "the scores do not compare")
    assert "batch size is 1 in A and 100 in B" in pair.warnings[0]
    assert rulings(diff, [gate_of("slower")])[-1].tripped


@pytest.mark.parametrize(("limit", "trips"), [(45, True), (55, False)])
def test_the_limit_is_a_percentage_of_a_s_time(limit, trips):
    a, b = (table(f"B.x  1  avgt  30  {score} ± 0.1") for score in (100.0, 150.0))

    assert any(each.tripped for each in rulings(diff_of(a, b), [gate_of(f"slower:{limit}")])) is trips
