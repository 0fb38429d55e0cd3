"""`record` around a stand-in for java, so that no JVM is needed. test_live.py runs the real one."""

import json
import os
import re
import subprocess
import sys

import pytest
from stand_ins import OWN_PROFILER, commands, edit_output, make_jar, make_jdk
from support import SAMPLES

from asmview import load

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")


@pytest.fixture
def arguments(tmp_path):
    return [
        "record",
        make_jar(tmp_path / "b.jar"),
        "--out",
        tmp_path / "logs",
        "--jvm",
        make_jdk(tmp_path / "my jdk", "hotspot.txt"),
    ]


def test_two_jvms_are_compared_and_no_log_is_overwritten(asmview, arguments, tmp_path):
    graal = make_jdk(tmp_path / "graal", "graal.txt")
    (graal / "factor").write_text("0.4")

    done = asmview(
        *arguments, "--jvm", f"{graal} -XX:+Flag '-Dname=a b'", "Blend", *OWN_PROFILER, "-w", "$(1)"
    )

    assert "drem (% on doubles) is called in A and inlined in B" in done.stdout
    assert {tuple(command[-2:]) for command in commands(graal)} == {
        ("-jvmArgsPrepend", '-XX:+Flag "-Dname=a b"')
    }
    assert "-w '$(1)'" in done.stderr
    assert done.returncode == 0
    logs = {path.name: load(path).profiles[0].compiler for path in (tmp_path / "logs").iterdir()}
    assert logs == {"Blend.c2-17.txt": "c2", "Blend.c2-17.2.txt": "jvmci"}


APART = {
    "demo.Blend.fill": {"prepend": ["-Da=1"], "append": ["-Dz=1"]},
    "demo.Blend.pour": {"prepend": ["-Da=2"], "append": ["-Dz=2"]},
}


def test_benchmarks_keep_their_own_options_and_result_files(asmview, arguments, tmp_path):
    make_jar(arguments[1], APART)
    (tmp_path / "r.2.json").write_text("mine")

    done = asmview(
        *arguments, "--jvm", f"{arguments[-1]} -XX:-UseCompressedOops", "--format", "json",
        *OWN_PROFILER, "-f", "2", "-rf", "json", "-rff", tmp_path / "r.json",
    )  # fmt: skip

    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)["comparisons"]) == 2
    assert set(
        re.findall("PreTouch (.*)", (tmp_path / "logs/b.c2-17.2.txt").read_text(encoding="utf-8"))
    ) == {
        "-Da=1 -XX:-UseCompressedOops -Dz=1",
        "-Da=2 -XX:-UseCompressedOops -Dz=2",
    }
    assert (tmp_path / "r.2.json").read_text() == "mine"
    for name in ("r.json", "r.3.json"):
        results = json.loads((tmp_path / name).read_text())
        assert [(x["benchmark"], len(x["primaryMetric"]["rawData"])) for x in results] == [
            (x, 2) for x in APART
        ]


def test_benchmarks_that_ran_apart_are_not_compared_with_each_other(asmview, arguments, tmp_path):
    make_jar(arguments[1], APART)

    done = asmview(*arguments[:-1], f"{arguments[-1]} -Dx", "Blend|" * 20, "--format", "json", *OWN_PROFILER)

    assert "it holds 1 run" in asmview("diff", tmp_path / "logs").stderr
    assert [profile["benchmark"] for profile in json.loads(done.stdout)["profiles"]] == list(APART)


@pytest.mark.parametrize(
    ("fork", "flags", "cause"),
    [
        ({"forks": 0}, "", "with @Fork(0) on demo.Blend.fill"),
        (
            {"append": ["-Xint"]},
            "-XX:TieredStopAtLevel=1",
            "choose C1, but the VM options of demo.Blend.fill",
        ),
        ({"forks": "?"}, "-Dx", "the @Fork of demo.Blend.fill cannot be read"),
    ],
)
def test_a_fork_that_defeats_the_recording_is_found_before_any_run(asmview, arguments, fork, flags, cause):
    make_jar(arguments[1], {"demo.Blend.fill": fork})

    done = asmview(*arguments[:-1], f"{arguments[-1]} {flags}", *OWN_PROFILER)

    assert done.returncode == 2
    assert cause in done.stderr
    assert not (arguments[-1] / "commands").exists()


def test_a_fork_s_count_and_jvm_give_way_to_the_command_line(asmview, arguments):
    make_jar(arguments[1], {"demo.Blend.fill": {"forks": 0, "jvm": "/other/java"}})

    done = asmview(*arguments, *OWN_PROFILER, "-f1")

    assert done.returncode == 0
    assert [command[-2:] for command in commands(arguments[-1])] == [
        ["-jvm", f"{arguments[-1]}/bin/java"]
    ] * 2
    assert "The JVM that @Fork names for demo.Blend.fill is not used" in done.stderr


def test_benchmarks_may_choose_different_compilers(asmview, arguments):
    make_jar(arguments[1], {"demo.Blend.fill": {"append": ["-Xint"]}, "demo.Blend.pour": {}})

    assert asmview(*arguments, *OWN_PROFILER).returncode == 0


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        ("jdk/bin/java", "/other/bin/java", "demo.Blend.fill ran on /other/bin/java"),
        ("-Down", "", "demo.Blend.fill ran without -Down"),
        ("(?<=-Dx=1)", " -Dx=2", "ran with -Dx=2 in place of -Dx=1"),
        ("# Benchmark: demo", "# Benchmark: other", "demo.Blend.fill did not run"),
        ("# Run complete.*", "", "JMH ended without its closing table"),
    ],
)
def test_a_log_that_is_not_what_was_asked_for_is_an_error(asmview, arguments, pattern, replacement, cause):
    make_jar(arguments[1], {"demo.Blend.fill": {"prepend": ["-Down"]}})
    edit_output(arguments[-1], pattern, replacement)

    done = asmview(*arguments[:-1], f"{arguments[-1]} -Dx=1", *OWN_PROFILER)

    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Saved" not in done.stderr


@pytest.mark.parametrize(
    ("end", "cause"), [("killed", "stopped by a signal"), ("error", "ended with status 1")]
)
def test_a_jmh_that_ends_midway_is_an_error(asmview, arguments, end, cause):
    edit_output(arguments[-1], "# Run complete.*", "")
    (arguments[-1] / end).touch()

    done = asmview(*arguments, *OWN_PROFILER)

    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Saved" not in done.stderr


def test_a_score_in_the_closing_table_alone_is_a_result(asmview, arguments, tmp_path):
    edit_output(arguments[-1], r'\nResult "demo.*?Average]', "\n")

    done = asmview(*arguments, *OWN_PROFILER)

    assert done.returncode == 0, done.stderr
    assert load(tmp_path / "logs").profiles[0].score.value == 100.6


def test_a_profile_that_fails_leaves_the_score(asmview, arguments):
    edit_output(arguments[-1], "# Preparing profilers: LinuxPerfAsmProfiler", "")

    done = asmview(*arguments, *OWN_PROFILER)

    assert done.returncode == 0
    assert "has no profile" in done.stderr
    assert "ran without the profiler" in done.stderr
    assert "demo.Blend.fill" in done.stdout


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--jvm", "no-such-jdk", *OWN_PROFILER], "no bin/java"),
        (["--jvm", "", *OWN_PROFILER], "--jvm is empty"),
        (["--jvm", "{home} -XX:+Nonsense", *OWN_PROFILER], "Unrecognized VM option"),
        (["Nothing", *OWN_PROFILER], "no benchmark matches Nothing"),
        ([*OWN_PROFILER, "-f0"], "prints no profile"),
        ([*OWN_PROFILER, "-rf", "xml"], "no such format"),
        ([*OWN_PROFILER, "-rff", "{home}/none/r.csv"], "cannot write there"),
        (["--fail-on", "slower"], "needs two sides"),
        (["--budget", "10"], "with its unit"),
        (["--build", "true"], "needs the revision"),
        (["--against", "{home}/old.jar"], "old.jar: no such file"),
        (["--against", "{home}/old.jar", "--jvm", "{home}"], "at most once"),
    ],
)
def test_what_would_fail_is_found_before_any_run(asmview, arguments, tmp_path, more, cause):
    done = asmview(*arguments, *(each.format(home=arguments[-1]) for each in more))

    assert done.returncode == 2
    assert cause in done.stderr
    assert not (tmp_path / "logs").exists()


def test_a_jar_for_a_newer_java_is_refused(asmview, arguments):
    make_jar(arguments[1], release=21)

    assert "built for Java 21" in asmview(*arguments, *OWN_PROFILER).stderr


def test_a_failing_benchmark_shows_jmh_s_error(asmview, arguments):
    make_jar(arguments[1], {"demo.Blend.broken": {"crashes_from": 0}})

    done = asmview(*arguments, *OWN_PROFILER)

    assert (done.returncode, done.stdout) == (2, "")
    assert "java.lang.IllegalStateException: broken" in done.stderr


def test_one_failing_benchmark_is_an_error_and_the_others_are_still_shown(asmview, arguments):
    make_jar(arguments[1], {"demo.Blend.broken": {"crashes_from": 0}, "demo.Blend.fill": {}})

    done = asmview(*arguments, *OWN_PROFILER)

    assert done.returncode == 2
    assert "asmview: demo.Blend.broken failed on JDK 17" in done.stderr
    assert "fill" in done.stdout


def test_another_jmh_s_lock_is_named(asmview, arguments):
    (arguments[-1] / "locked").touch()

    assert "another JMH is running" in asmview(*arguments, *OWN_PROFILER).stderr


@pytest.fixture
def provable(arguments):
    """The home of a JVM whose log has a finding to test."""
    make_jar(arguments[1], {"demo.Hash.digest": {}})
    (arguments[-1] / "log").write_bytes((SAMPLES / "hash.dontinline.txt").read_bytes())
    return arguments[-1]


@pytest.mark.parametrize("spelling", ["-rff {}", "--rff={}", "-rf json", "-rf text", "-rf scsv"])
def test_an_experiment_leaves_the_result_file_alone(asmview, arguments, provable, spelling):
    (provable / "experiment").write_bytes((SAMPLES / "hash.inlined.txt").read_bytes())
    more = [word.format("jmh-result.csv") for word in spelling.split()]

    command = [sys.executable, "-m", "asmview", *arguments, "--prove", *OWN_PROFILER, *more]
    subprocess.run(command, check=True, capture_output=True, cwd=provable)

    (file,) = provable.glob("jmh-result.*")
    assert load(file).profiles[0].score.value == pytest.approx(100.6)
    assert "inline," in commands(provable)[-1][-1]


@pytest.mark.parametrize(
    ("stop", "status", "outcome"), [("", 0, "Proved: with"), ("SIGTERM 6", 130, "the recording was stopped")]
)
def test_an_experiment_takes_turns_with_its_control(asmview, arguments, provable, stop, status, outcome):
    (provable / "experiment").write_bytes((SAMPLES / "hash.inlined.txt").read_bytes())
    if stop:
        (provable / "stop").write_text(stop)

    done = asmview(*arguments, "--prove", "--format", "json", *OWN_PROFILER, "-jvmArgsPrepend=-Down")

    (finding,) = json.loads(done.stdout)["profiles"][0]["findings"]
    assert outcome in finding["experiment"]["outcome"]
    assert done.returncode == status
    flagged = [
        " ".join(x).count("-Down -XX:CompileCommand=inline,demo.Hash::scramble") for x in commands(provable)
    ]
    assert flagged[4:] == ([0, 1] if stop else [0, 1, 1, 0, 0, 1, 0, 1])
