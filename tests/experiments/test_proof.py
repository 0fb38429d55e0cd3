"""How an experiment is judged. The recordings stand in for the JVM, with scores that each test sets."""

import re

import pytest
from support import analysis_of, published, text_of

from asmview import api
from asmview.compare.sides import Both
from asmview.experiments import proof

CALLED, INLINED = "hash.dontinline.txt", "hash.inlined.txt"


def run(name, score, error=10, extra=""):
    text = re.sub(r"(?m)^(Iteration|demo\.Hash|Hash\.).*", "", text_of(name)).replace(
        "-XX:+AlwaysPreTouch", ""
    )
    text = re.sub(r"[0-9.]+ ±\(99.9%\) [0-9.]+ ns/op", f"{score:.3f} ±(99.9%) {error:.3f} ns/op", text)
    forks = (f"# Fork: {n} of 8\nIteration   1: {score + error * (-1) ** n:.3f} ns/op" for n in range(1, 9))
    text = text.replace("# Fork: 1 of 1", "\n".join(forks))
    return analysis_of(re.sub(r"(\[Hottest Methods.*\n)", rf"\1{extra}", text))


def outcome(result, after):
    asked = []

    def rerun(before, flags):
        asked.append(flags)
        return after if isinstance(after, str) else Both(before, after)

    answer = published(proof.tested(result, rerun))
    (finding,) = (
        x for x in (getattr(answer, "profiles", None) or answer.comparisons)[0].findings if not x.minor
    )
    assert asked == [finding.experiment.flags]
    return finding


@pytest.mark.parametrize(
    ("after", "certainty", "words"),
    [
        (
            (INLINED, 250),
            "proved",
            "Proved: with -XX:CompileCommand=inline,demo.Hash::scramble it is 4.00× faster.",
        ),
        ((INLINED, 995), "refuted", "changed the code as predicted, but it takes about as long"),
        ((INLINED, 1500), "refuted", "but it is 1.50× slower"),
        ((INLINED, 900, 400), "seen", "too noisy. Use more forks"),
        ((INLINED, 900, 400, "  30.00%  kernel  do_user_addr_fault\n"), "seen", "add -XX:+AlwaysPreTouch"),
        ((CALLED, 250), "seen", "did not change the code"),
    ],
)
def test_one_run(after, certainty, words):
    finding = outcome(run(CALLED, 1000), run(*after).measurements[0])

    assert (finding.certainty, finding.experiment.score.value) == (certainty, after[1])
    assert words in finding.experiment.outcome
    assert bool(finding.advice) == (certainty != "refuted")


@pytest.mark.parametrize(("score", "certainty"), [(400, "proved"), (900, "refuted")])
def test_in_a_diff_the_score_has_to_move_by_half_of_the_cost(score, certainty):
    diff = api.diff(run(CALLED, 1000), run(INLINED, 300))

    assert outcome(diff, run(INLINED, score).measurements[0]).certainty == certainty


def test_an_experiment_that_fails_leaves_the_finding_as_it_was():
    finding = outcome(run(CALLED, 1000), "JMH gave no result")

    assert (finding.certainty, finding.experiment.outcome) == ("seen", "Not tested: JMH gave no result.")


def test_a_gap_that_is_not_established_gets_no_experiment():
    assert list(proof.experiments_in(api.diff(run(CALLED, 1000, 900), run(INLINED, 900)))) == []


def test_there_is_a_reason_when_nothing_can_be_proved():
    noisy = api.diff(run(CALLED, 1000, 900), run(INLINED, 900))

    assert "no gap" in proof.why_untestable(noisy)
    assert "no leading finding has a flag" in proof.why_untestable(run(INLINED, 900))


def test_a_gain_that_is_too_small_for_the_cost_is_said_to_be():
    diff = api.diff(run(CALLED, 1000), run(INLINED, 300))

    words = outcome(diff, run(INLINED, 800).measurements[0]).experiment.outcome

    assert words.endswith("A is only 1.25× faster, which is under half of this cost.")
