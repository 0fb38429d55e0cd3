"""Iterations by fork, counts, and the invocations of one recording."""

import json

import pytest

from asmview.parse.document import open_document

HEADER = "# JMH version: 1.37\n# Benchmark mode: Average time, time/op\n# Benchmark: p.B.x\n"
START = f"{HEADER}# Run progress: 0.00% complete, ETA 00:00:01\n"
RESULT = 'Result "p.B.x":\n  2.000 ns/op\n'
END = "# Run complete. Total time: 00:00:01\n"
RUN = f"{START}# Fork: 1 of 1\nIteration   1: 2.000 ns/op\n{RESULT}{END}"


def read(text):
    return open_document("test", text).read()


def fork(heading, warmup, *scores):
    lines = [f"Iteration   {number}: {score}.000 ns/op\n" for number, score in enumerate(scores, 1)]
    return f"{heading}\n# Warmup Iteration   1: {warmup}.000 ns/op\n{''.join(lines)}"


@pytest.mark.parametrize("second", ["# Fork: 2 of 2", ""])
def test_iterations_are_kept_by_fork_without_the_warmup_forks(second):
    forks = fork("# Warmup Fork: 1 of 1", 9, 8) + fork("# Fork: 1 of 2", 7, 1, 2) + fork(second, 6, 3)

    (trial,) = read(START + forks + RESULT)

    assert (trial.iterations, trial.warmups) == (((1, 2), (3,)), ((7,), (6,)))


def test_a_fork_that_exits_is_a_failure_and_keeps_what_it_measured():
    exits = "Iteration   2: <failure: VM prematurely exited before JMH had finished with it>"

    (trial,) = read(START + fork("# Fork: 1 of 1", 7, 1) + f"{exits}\n{END}")

    assert trial.iterations == ((1,),)
    assert trial.failure == "VM prematurely exited before JMH had finished with it"


def test_a_score_is_found_below_what_the_benchmark_printed():
    (trial,) = read(f"{START}# Fork: 1 of 1\nIteration   1: Accuracy = 0.9\n2.000 ns/op\n{RESULT}")

    assert trial.iterations == ((2,),)


@pytest.mark.parametrize("dot", ["", "·"])
def test_a_secondary_result_has_its_own_iterations(dot):
    allocated = f"     {dot}gc.alloc.rate.norm: {{}} B/op\n".format
    first = (
        fork("# Fork: 1 of 2", 7) + allocated("99.000") + "Iteration   1: 2.000 ns/op\n" + allocated("16.000")
    )
    second = fork("# Fork: 2 of 2", 7, 2) + allocated("≈ 10⁻⁴")
    secondary = f'Secondary result "p.B.x:{dot}gc.alloc.rate.norm":\n  8.000 B/op\n'

    (trial,) = read(START + first + second + RESULT + secondary)

    assert trial.secondary["gc.alloc.rate.norm"].forks == ((16,), (1e-4,))


def test_a_result_file_gives_forks_and_counts():
    metric = {"score": 2, "scoreUnit": "ns/op", "rawData": [[1, 2], [3]]}
    result = {
        "benchmark": "p.B.x",
        "mode": "avgt",
        "primaryMetric": metric,
        "secondaryMetrics": {"a": metric},
    }

    (trial,) = read(json.dumps([result]))

    assert trial.iterations == trial.secondary["a"].forks == ((1, 2), (3,))
    assert trial.score.count == 3


@pytest.mark.parametrize(
    "above",
    ["", "Benchmark  Mode  Cnt  Score  Error  Units\n", f"{RUN}Benchmark  Mode  Cnt  Score  Error  Units\n"],
)
def test_a_table_gives_the_count(above):
    (trial,) = read(f"{above}B.x  avgt  15  2.000 ± 0.100  ns/op")

    assert trial.score.count == 15


def test_runs_side_by_side_have_their_own_counts():
    table = (
        "| Benchmark | Cnt | Before | Cnt | After | Units |\n| B.x | 5 | 2.0 ± 0.1 | 15 | 3.0 ± 0.1 | ns/op |"
    )

    assert [each.score.count for each in read(table)] == [5, 15]


def test_in_sample_mode_the_count_is_of_samples():
    metric = {"score": 2, "scoreUnit": "ns/op", "rawDataHistogram": [[[[1, 30], [5, 10]]], [[[2, 7]]]]}

    (trial,) = read(json.dumps([{"benchmark": "p.B.x", "mode": "sample", "primaryMetric": metric}]))

    assert (trial.score.count, trial.iterations) == (47, ((2,), (2,)))


def test_the_invocations_of_a_recording_are_one_run():
    trials = read(f"## old\n# Recording: a\n{RUN}# Recording: b\n## new\n{RUN}# Recording: a\n{RUN}{RUN}")

    assert [(x.recording, x.label) for x in trials] == [
        ("a", "old"),
        ("b", "new"),
        ("a", "old"),
        (None, None),
    ]
    assert trials[0].run == trials[2].run
    assert len({each.run for each in trials}) == 3


def test_a_recording_that_breaks_off_does_not_claim_the_next_log():
    trials = read(f"# Recording: a\n{RUN.removesuffix(END)}{RUN}")

    assert [each.recording for each in trials] == ["a", None]


def test_the_code_that_a_verbose_fork_prints_is_no_report():
    code = "[MachCode]\n  0x00007f51f3b5e52f: 498d 0633 | d249 833e\n[/MachCode]\nprose\n"
    verbose = RUN.replace("# Fork: 1 of 1\n", f"Forking using command: [java]\n# Fork: 1 of 1\n{code}{code}")

    (trial,) = read(verbose)

    assert (trial.score.value, trial.iterations, trial.reports) == (2, ((2,),), ())
