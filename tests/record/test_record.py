"""`record` around a stand-in for java, so that no JVM is needed. test_live.py runs the real one."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

import pytest
from support import SAMPLES

from asmview import load
from asmview.record import checks, jmh
from asmview.record.tools import Outcome

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")
OWN_PROFILER = ("--", "-prof", "perfasm")
JAVA = Path(__file__).with_name("java.py").read_text()


def make_jdk(home, log):
    (home / "bin").mkdir(parents=True)
    (home / "bin/java").write_text(f"#!{sys.executable}\n{JAVA}")
    (home / "bin/java").chmod(0o755)
    (home / "log").write_bytes((SAMPLES / log).read_bytes())
    return home


def make_jar(path, forks=None, release=8):
    """`forks` has each benchmark with the attributes of its @Fork."""
    forks = forks or {"demo.Blend.fill": {}}
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("META-INF/BenchmarkList", "\n".join(entry(name, **fork) for name, fork in forks.items()))
        jar.writestr("forks.json", json.dumps(forks))
        jar.writestr("demo/B_run_jmhTest.class", b"\xca\xfe\xba\xbe\0\0\0" + bytes([44 + release]))
    return path


def entry(name, forks=None, jvm=None, prepend=(), append=()):
    def one(tag, value):
        return "E" if value is None else f"{tag} {len(str(value))} {value}"

    def many(words):
        return f"L {len(words)} " + " ".join(f"{len(word)} {word}" for word in words) if words else "E"

    owner, _, method = name.rpartition(".")
    names = [one("S", each) for each in (owner, "generated", method, "AverageTime")]
    fork = [one("I", forks), "E", one("S", jvm), "E", many(prepend), many(append)]
    return " ".join(["JMH", *names, *["E"] * 9, *fork, "E"])


def commands(home):
    """The arguments after the jar, for each run of JMH."""
    return [json.loads(line) for line in (home / "commands").read_text().splitlines()]


def edit_log(home, pattern, replacement):
    log, changes = re.subn(pattern, replacement, (home / "log").read_text(encoding="utf-8"), flags=re.S)
    assert changes
    (home / "log").write_text(log, encoding="utf-8")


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

    done = asmview(
        *arguments, "--jvm", f"{graal} -XX:+Flag '-Dname=a b'", "Blend", *OWN_PROFILER, "-wi", "$(1)"
    )

    assert "drem (% on doubles) is called in A and inlined in B" in done.stdout
    assert commands(graal) == [
        ["Blend", "-prof", "perfasm", "-wi", "$(1)", "-jvmArgsPrepend", '-XX:+Flag "-Dname=a b"']
    ]
    assert "-wi '$(1)'" in done.stderr
    assert done.returncode == 0
    logs = {path.name: path.read_bytes() for path in (tmp_path / "logs").iterdir()}
    assert {name: log.partition(b"# Blackhole")[2] for name, log in logs.items()} == {
        "Blend.c2-17.txt": (SAMPLES / "hotspot.txt").read_bytes().partition(b"# Blackhole")[2],
        "Blend.c2-17.2.txt": (SAMPLES / "graal.txt").read_bytes().partition(b"# Blackhole")[2],
    }


APART = {
    "demo.Blend.fill": {"prepend": ["-Da=1"], "append": ["-Dz=1"]},
    "demo.Blend.pour": {"prepend": ["-Da=2"], "append": ["-Dz=2"]},
}


def test_benchmarks_keep_their_own_options_and_result_files(asmview, arguments, tmp_path):
    make_jar(arguments[1], APART)
    (tmp_path / "r.2.json").write_text("mine")

    done = asmview(
        *arguments, "--jvm", f"{arguments[-1]} -XX:-UseCompressedOops", "--format", "json",
        *OWN_PROFILER, "-rff", tmp_path / "r.json",
    )  # fmt: skip

    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)["comparisons"]) == 2
    assert re.findall("PreTouch (.*)", (tmp_path / "logs/b.c2-17.2.txt").read_text(encoding="utf-8")) == [
        "-Da=1 -XX:-UseCompressedOops -Dz=1",
        "-Da=2 -XX:-UseCompressedOops -Dz=2",
    ]
    assert {path.name: path.read_text() for path in tmp_path.glob("r.*")} == {
        "r.json": "demo.Blend.fill demo.Blend.pour",
        "r.2.json": "mine",
        "r.3.json": "demo.Blend.fill",
        "r.4.json": "demo.Blend.pour",
    }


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
    assert commands(arguments[-1]) == [["-prof", "perfasm", "-f", "1", "-jvm", f"{arguments[-1]}/bin/java"]]
    assert "The JVM that @Fork names for demo.Blend.fill is not used" in done.stderr


def test_benchmarks_may_choose_different_compilers(asmview, arguments):
    make_jar(arguments[1], {"demo.Blend.fill": {"append": ["-Xint"]}, "demo.Blend.pour": {}})

    assert asmview(*arguments, *OWN_PROFILER).returncode == 0


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        ("jdk/bin/java", "/other/bin/java", "demo.Blend.fill ran on /other/bin/java"),
        (r"-XX:\+AlwaysPreTouch", "", "demo.Blend.fill ran without -Down"),
        ("(?<=AlwaysPreTouch)", " -Dx=2", "ran with -Dx=2 in place of -Dx=1"),
        ("# Preparing profilers: LinuxPerfAsmProfiler", "", "ran without the profiler"),
        ("# Benchmark: demo", "# Benchmark: other", "demo.Blend.fill did not run"),
        ("# Run complete.*", "", "JMH ended without its closing table"),
    ],
)
def test_a_log_that_is_not_what_was_asked_for_is_an_error(asmview, arguments, pattern, replacement, cause):
    make_jar(arguments[1], {"demo.Blend.fill": {"prepend": ["-Down"]}})
    edit_log(arguments[-1], pattern, replacement)

    done = asmview(*arguments[:-1], f"{arguments[-1]} -Dx=1", *OWN_PROFILER)

    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Saved" not in done.stderr


@pytest.mark.parametrize(
    ("end", "cause"), [("killed", "stopped by a signal"), ("error", "ended with status 1")]
)
def test_a_jmh_that_ends_midway_is_an_error(asmview, arguments, end, cause):
    edit_log(arguments[-1], "# Run complete.*", "")
    (arguments[-1] / end).touch()

    done = asmview(*arguments, *OWN_PROFILER)

    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Saved" not in done.stderr


def test_a_score_in_the_closing_table_alone_is_a_result(asmview, arguments, tmp_path):
    edit_log(arguments[-1], r'\nResult "demo.*?(?=Secondary result)', "\n")

    done = asmview(*arguments, *OWN_PROFILER)

    assert done.returncode == 0, done.stderr
    assert load(tmp_path / "logs").profiles[0].score.value == 1216155.716


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--jvm", "no-such-jdk", *OWN_PROFILER], "no bin/java"),
        (["--jvm", "", *OWN_PROFILER], "--jvm is empty"),
        (["--jvm", "{home} -XX:+Nonsense", *OWN_PROFILER], "Unrecognized VM option"),
        (["Nothing", *OWN_PROFILER], "no benchmark matches Nothing"),
        ([*OWN_PROFILER, "-f0"], "prints no profile"),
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
    make_jar(arguments[1], {"demo.Blend.broken": {}})

    done = asmview(*arguments, *OWN_PROFILER)

    assert (done.returncode, done.stdout) == (2, "")
    assert "java.lang.IllegalStateException: broken" in done.stderr


def test_one_failing_benchmark_is_an_error_and_the_others_are_still_shown(asmview, arguments):
    make_jar(arguments[1], {"demo.Blend.broken": {}, "demo.Blend.fill": {}})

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


@pytest.mark.parametrize("spelling", ["-rff {}", "--rff={}", "-rf json"])
def test_an_experiment_leaves_the_result_file_alone(asmview, arguments, provable, spelling):
    (provable / "experiment").write_bytes((SAMPLES / "hash.inlined.txt").read_bytes())
    more = [word.format("jmh-result.json") for word in spelling.split()]

    command = [sys.executable, "-m", "asmview", *arguments, "--prove", *OWN_PROFILER, *more]
    subprocess.run(command, check=True, capture_output=True, cwd=provable)

    assert len(commands(provable)) == 2
    assert (provable / "jmh-result.json").read_text() == "demo.Hash.digest"


@pytest.mark.parametrize(
    ("experiment", "status", "outcome"),
    [
        ("hash.inlined.txt", 0, "changed the code as predicted"),
        ("README.md", 0, "Not tested: JMH ended without its closing table"),
        (None, 130, "was stopped"),
    ],
)
def test_prove_reruns_one_benchmark_and_loses_nothing(
    asmview, arguments, provable, tmp_path, experiment, status, outcome
):
    (provable / ("experiment" if experiment else "stop")).write_bytes(
        (SAMPLES / (experiment or "README.md")).read_bytes()
    )

    done = asmview(
        *arguments, "--prove", "--format", "json", *OWN_PROFILER, "-jvmArgsPrepend=-Down", "-pn=1,2", "Hash"
    )

    (finding,) = json.loads(done.stdout)["profiles"][0]["findings"]
    assert outcome in finding["experiment"]["outcome"]
    assert (done.returncode, len(list((tmp_path / "logs").glob("*.txt")))) == (status, 2)
    assert "Running 1 experiment, which will take about" in done.stderr
    assert commands(provable)[1] == [
        *("-prof", "perfasm", r"^demo\.Hash\.digest$", "-bm", "avgt"),
        *("-jvmArgsPrepend", "-Down -XX:CompileCommand=inline,demo.Hash::scramble"),
    ]


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    status = Path(f"/proc/{pid}/stat")
    return not status.exists() or " Z " not in status.read_text()


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_forks_and_keeps_the_log(arguments, tmp_path, sign):
    (arguments[-1] / "endless").touch()
    command = [sys.executable, "-m", "asmview", *arguments, *OWN_PROFILER]
    # A shell's background jobs ignore SIGINT, and their children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as record:
        next(line for line in record.stderr if "fork 1 of 1" in line)
        record.send_signal(sign)

        assert "The partial log is" in record.stderr.read()
        assert record.wait() == 130
    (log,) = (tmp_path / "logs").iterdir()
    fork, session = map(int, log.read_text().splitlines()[1].split()[1:])
    assert session == os.getsid(0)  # sudo's ticket holds for one session
    assert any(not is_running(fork) or time.sleep(0.05) for _ in range(200))


@pytest.mark.parametrize(
    ("system", "working", "expected"),
    [
        ("Linux", {"perf", "cpu-clock", "cycles"}, ("perfasm", ())),
        ("Linux", {"perf", "cpu-clock"}, ("perfasm", ("events=cpu-clock",))),
        ("Linux", {"perf"}, (None, ())),
        ("Darwin", {"xcrun", "sudo"}, ("xctraceasm", ())),
        ("Darwin", {"sudo"}, ("dtraceasm", ())),
        ("Darwin", {"dtrace"}, (None, ())),
        ("Windows", {"xperf", "net"}, ("xperfasm", ())),
        ("Windows", {"xperf"}, (None, ())),
    ],
)
def test_the_profiler_is_the_one_that_works(monkeypatch, system, working, expected):
    monkeypatch.delenv("JMH_PERF", raising=False)
    monkeypatch.setattr(checks.platform, "system", lambda: system)
    monkeypatch.setattr(checks.shutil, "which", working.__contains__)
    monkeypatch.setattr(checks, "attempt", lambda command: Outcome(command[0] in working, ""))
    monkeypatch.setattr(
        checks.perf, "sample", lambda event: checks.perf.Sampling([event] if event in working else [])
    )

    profiler = checks.find_profiler(has_xctrace=True)

    assert profiler[:2] == expected
    assert all(check.lost and check.remedy for check in profiler.checks if check.status != "ok")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_doctor_on_macos_asks_for_sudo_s_ticket_and_for_no_other_jmh(monkeypatch, tmp_path):
    script(tmp_path / "xcrun", "true")
    script(tmp_path / "sudo", 'echo "sudo: a password is required for $1 $2"; exit 1')
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(checks.platform, "system", lambda: "Darwin")

    (check,) = checks.find_profiler().checks

    assert (check.status, check.found) == ("missing", "sudo: a password is required for -n dtrace")
    assert check.remedy == "Run sudo -v in this terminal, and then asmview again."


@pytest.mark.parametrize("uses_sudo", [True, False])
def test_a_dtrace_that_is_left_is_stopped_through_sudo(monkeypatch, tmp_path, uses_sudo):
    def refuse(*_):
        raise PermissionError

    asked = []
    monkeypatch.setattr(jmh.os, "killpg", refuse)
    monkeypatch.setattr(jmh, "attempt", asked.append)

    jmh.run_jmh(["sh", "-c", "echo $$"], tmp_path / "log", print, uses_sudo)

    group = (tmp_path / "log").read_text().strip()
    assert asked == ([["sudo", "-n", "kill", "-TERM", "--", f"-{group}"]] if uses_sudo else [])


def test_the_perf_that_jmh_will_use_is_the_one_that_is_tried(monkeypatch, tmp_path):
    script(tmp_path / "own-perf", 'echo "cpu-clock: own perf"')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("JMH_PERF", "./own-perf")
    monkeypatch.setattr(checks.platform, "system", lambda: "Linux")

    assert checks.find_profiler()[:2] == ("perfasm", ("events=cpu-clock",))
