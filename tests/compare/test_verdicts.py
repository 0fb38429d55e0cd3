"""What is said of a gap, and what follows from it."""

import json

import pytest
from support import analysis_of, comparison_of, diff_of, forked, published, text_of, timed

from asmview import api
from asmview.answers.gate import gate_of, rulings, with_results


def test_one_fork_says_what_would_establish_a_small_gap():
    pair = comparison_of(forked(100), forked(112))

    assert pair.verdict == "inconclusive: B seems 12.0% slower"
    assert "Use three or more" in pair.explanation


def test_json_has_the_interval_and_the_forks():
    score = published(diff_of(forked(100, 101, 99), forked(200, 202))).comparisons[0].score

    assert score.low < score.speedup < score.high < 1
    assert (score.forks.a, score.forks.b) == (3, 2)


@pytest.mark.parametrize(
    ("a", "b", "result", "words"),
    [
        ([100] * 3, [110] * 3, "failed", "is 10.0% slower"),
        ([100], [115], "failed", "with a confidence of nine in ten"),
        ([100], [107], "passed", "could be up to 1.30× slower"),
        ([100] * 12, [103] * 12, "passed", "could be up to 4.1% slower"),
        ([100], [50], "passed", "is 2.00× faster"),
    ],
)
def test_the_gate(a, b, result, words):
    diff = diff_of(forked(*a), forked(*b))
    found = rulings(diff, [gate_of("slower:5")])

    assert published(with_results(diff, found)).comparisons[0].gate == result
    assert (found[0].tripped, words in found[0].message) == (result == "failed", True)


def test_a_score_without_an_error_is_unjudged_in_json(asmview):
    paste = "before\nB.x  avgt  10.0  ns/op\n\nafter\nB.x  avgt  99.0  ns/op\n"

    done = asmview("diff", "-", "--fail-on", "slower", "--format", "json", stdin=paste)

    assert (done.returncode, json.loads(done.stdout)["comparisons"][0]["gate"]) == (1, "unjudged")


def test_without_a_gap_a_difference_has_no_cost_and_no_advice():
    a = text_of("hash.inlined.txt")
    slow, same = (
        comparison_of(a, b) for b in (text_of("hash.dontinline.txt"), _rescored(a, "hash.dontinline.txt"))
    )

    assert [
        (x.kind, bool(x.cost), bool(x.advice), bool(x.experiment)) for x in slow.leading + same.leading
    ] == [
        ("inlining", True, True, True),
        ("inlining", False, False, False),
    ]


def _rescored(like, name):
    text = text_of(name)
    return (
        like[: like.index("Secondary result")]
        + text[text.index("Secondary result") : text.index("# Run complete")]
    )


@pytest.mark.parametrize(("share", "leads"), [(12, False), (25, True)])
def test_without_a_gap_only_a_fifth_of_the_samples_leads(share, leads):
    a = timed("50% add %eax,%ebx\n40% jne @0", 100)
    b = timed(f"lock xadd %eax,(%rdx)\n{share}% inc %ecx\ninc %edx\n{90 - share}% jne @0", 100)

    assert [(x.kind, x.minor) for x in comparison_of(a, b).findings[:1]] == [("locks", not leads)]


@pytest.mark.parametrize(
    ("forks", "is_split"), [((100, 116, 101, 117), True), ((100, 105, 110, 116), False), ((100, 112), False)]
)
def test_forks_at_two_speeds_are_named(forks, is_split):
    messages = [each.message for each in analysis_of(forked(*forks)).profiles[0].problems]

    assert ["in forks 1 and 3, and 116 ns/op in forks 2 and 4" in each for each in messages] == [
        True
    ] * is_split


def test_two_forks_of_one_log_are_compared_by_their_iterations(tmp_path):
    (log := tmp_path / "log.txt").write_text(forked(100, 110), encoding="utf-8")

    (pair,) = api.diff_within(str(log), "fork=1", "fork=2", api.Request()).comparisons

    assert pair.verdict == "B is 10.0% slower"


@pytest.mark.parametrize(
    ("time", "law"), [(950, "in step with it"), (11_000, "with its square"), (3000, None)]
)
def test_a_gap_that_the_sizes_predict_is_said_to_be(time, law):
    a, b = (
        f"Benchmark  (n)  Mode  Cnt  Score  Error  Units\nB.x  {n}  avgt  5  {t}.0 ± 1.0  ns/op"
        for n, t in ((10, 100), (100, time))
    )
    words = comparison_of(a, b).explanation

    assert words.endswith(f"n is 10 times as large in B, and the time grows {law}.") is bool(law)


@pytest.mark.parametrize(("bytes_in_b", "is_established"), [(104, False), (160, True)])
def test_secondary_results_have_the_same_test(bytes_in_b, is_established):
    a, b = (
        f"B.x  avgt  5  10.0 ± 0.1  ns/op\nB.x:gc.alloc.rate.norm  avgt  5  {n}.0 ± 0.1  B/op"
        for n in (100, bytes_in_b)
    )

    assert comparison_of(a, b).secondary["gc.alloc.rate.norm"].significant is is_established
