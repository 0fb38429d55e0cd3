import pytest
from msgspec.structs import replace

from asmview.model.log import Report, Score, Setup, Trial
from asmview.profile.merging import merged


def fork(*iterations, recording="one", collections=(1.0, 2.0), **others):
    mean = sum(iterations) / len(iterations)
    secondary = {"gc.count": Score(sum(collections), None, "counts", "avgt", count=2, forks=(collections,))}
    secondary["gc.alloc.rate.norm"] = Score(mean, None, "B/op", "avgt", count=2, forks=(iterations,))
    trial = Trial("log", 1, None, 1, (), "a.B.c", mode="avgt", recording=recording, secondary=secondary)
    score = Score(mean, None, "ns/op", "avgt", count=len(iterations))
    return replace(trial, score=score, iterations=(iterations,), **others)


PROFILED = fork(
    50.0, 50.0, reports=(Report(line=9),), setup=Setup(seconds=5, profilers="LinuxPerfAsmProfiler")
)


def test_measured_forks_give_the_results_and_the_profiled_one_the_report():
    (trial,) = merged([fork(10.0, 12.0), fork(14.0, 16.0), PROFILED])

    assert (trial.score.value, trial.score.count, trial.iterations) == (13, 4, ((10, 12), (14, 16)))
    assert trial.score.error == pytest.approx(12.924 * 2.582 / 2, rel=1e-3)
    assert {label: score.value for label, score in trial.secondary.items()} == {
        "gc.count": 6,
        "gc.alloc.rate.norm": 13,
    }
    assert (trial.reports[0].line, trial.reports[0].score.value, trial.setup.seconds) == (9, 50, 5)


def test_only_a_measured_fork_can_fail_the_benchmark():
    crashed = replace(fork(1.0), score=None, iterations=(), failure="broken")

    assert merged([fork(10.0), crashed])[0].failure == "broken"
    assert merged([fork(10.0), replace(crashed, setup=PROFILED.setup)])[0].failure is None


def test_other_recordings_parameters_and_plain_logs_stay_apart():
    trials = [fork(1.0), fork(2.0, recording="two"), fork(3.0, params={"n": "1"})]
    trials += [fork(4.0, recording=None), fork(5.0, recording=None), replace(PROFILED, recording=None)]

    assert merged(trials) == trials
