"""`record` around a stand-in for java, so that no JVM is needed. test_live.py runs the real one."""

import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

import pytest
from support import SAMPLES

from asmview.record import checks
from asmview.record.tools import Outcome

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")
OWN_PROFILER = ("--", "-prof", "perfasm")
JAVA = """\
import json, os, pathlib, signal, subprocess, sys, time
args, home = sys.argv[1:], pathlib.Path(__file__).parents[1]
if "-XX:+Nonsense" in args:
    sys.exit("Unrecognized VM option 'Nonsense'")
elif "-version" in args:
    print("    java.specification.version = 17\\n    java.version = 17.0.1")
    print("     bool UseCompiler     = true   {product}")
elif "-l" in args:
    print("Benchmarks: \\n" + ("" if "Nothing" in args else "demo.Blend.fill"))
elif "Locked" in args:
    sys.exit("ERROR: Another JMH instance might be running. Unable to acquire the JMH lock, exiting.")
elif "inline," in " ".join(args):
    (home / "arguments").write_text(json.dumps(args))
    if (home / "stop").exists():
        os.kill(os.getppid(), signal.SIGTERM)
        time.sleep(60)
    sys.stdout.buffer.write((home / "experiment").read_bytes())
elif "Failing" in args:
    print("# Benchmark: demo.Failing.run\\n# Warmup Iteration   1: <failure>\\n")
    print("java.lang.IllegalStateException: broken")
elif "Endless" in args:
    fork = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    print(f"# Benchmark: demo.Endless.run\\nfork {fork.pid}\\n# Fork: 1 of 1", flush=True)
    fork.wait()
else:
    (home / "arguments").write_text(json.dumps(args))
    sys.stdout.buffer.write((home / "log").read_bytes())
"""


def make_jdk(home, log):
    (home / "bin").mkdir(parents=True)
    (home / "bin/java").write_text(f"#!{sys.executable}\n{JAVA}")
    (home / "bin/java").chmod(0o755)
    (home / "log").write_bytes((SAMPLES / log).read_bytes())
    return home


def make_jar(path, release=8):
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("META-INF/BenchmarkList", "")
        jar.writestr("demo/B_run_jmhTest.class", b"\xca\xfe\xba\xbe\0\0\0" + bytes([44 + release]))
    return path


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
    assert json.loads((graal / "arguments").read_text())[2:] == [
        "Blend",
        "-jvmArgsPrepend",
        '-XX:+Flag "-Dname=a b"',
        "-prof",
        "perfasm",
        "-wi",
        "$(1)",
    ]
    assert "-wi '$(1)'" in done.stderr
    assert "warning: demo.Blend.fill ran without -XX:+Flag." in done.stderr
    assert "warning: demo.Blend.fill ran on jdk/bin/java" in done.stderr
    logs = {path.name: path.read_bytes() for path in (tmp_path / "logs").iterdir()}
    assert logs == {
        "Blend.c2-17.txt": (SAMPLES / "hotspot.txt").read_bytes(),
        "Blend.c2-17.2.txt": (SAMPLES / "graal.txt").read_bytes(),
    }


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--jvm", "no-such-jdk", *OWN_PROFILER], "no bin/java"),
        (["--jvm", "", *OWN_PROFILER], "--jvm is empty"),
        (["--jvm", "{home} -XX:+Nonsense", *OWN_PROFILER], "Unrecognized VM option"),
        (["Nothing", *OWN_PROFILER], "no benchmark matches Nothing"),
        ([*OWN_PROFILER, "-f", "0"], "prints no profile"),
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
    done = asmview(*arguments, "Failing", *OWN_PROFILER)

    assert done.returncode == 2
    assert "java.lang.IllegalStateException: broken" in done.stderr


def test_another_jmh_s_lock_is_named(asmview, arguments):
    assert "another JMH is running" in asmview(*arguments, "Locked", *OWN_PROFILER).stderr


@pytest.mark.parametrize(
    ("experiment", "status", "outcome"),
    [
        ("hash.inlined.txt", 0, "changed the code as predicted"),
        ("README.md", 0, "Not tested: JMH gave no result"),
        (None, 130, "was stopped"),
    ],
)
def test_prove_reruns_one_benchmark_and_loses_nothing(
    asmview, arguments, tmp_path, experiment, status, outcome
):
    home = arguments[-1]
    (home / "log").write_bytes((SAMPLES / "hash.dontinline.txt").read_bytes())
    (home / ("experiment" if experiment else "stop")).write_bytes(
        (SAMPLES / (experiment or "README.md")).read_bytes()
    )

    done = asmview(
        *arguments, "--prove", "--format", "json", *OWN_PROFILER, "-jvmArgsPrepend=-Down", "-p", "n=1,2"
    )

    (finding,) = json.loads(done.stdout)["profiles"][0]["findings"]
    assert outcome in finding["experiment"]["outcome"]
    assert (done.returncode, len(list((tmp_path / "logs").glob("*.txt")))) == (status, 2)
    assert "Running 1 experiment, which will take about" in done.stderr
    assert json.loads((home / "arguments").read_text())[2:] == [
        *("^demo.Hash.digest$", "-jvmArgsPrepend", "-Down -XX:CompileCommand=inline,demo.Hash::scramble"),
        *("-prof", "perfasm", "-bm", "avgt"),
    ]


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    status = Path(f"/proc/{pid}/stat")
    return not status.exists() or " Z " not in status.read_text()


def test_ctrl_c_stops_the_forks_and_keeps_the_log(arguments, tmp_path):
    command = [sys.executable, "-m", "asmview", *arguments, "Endless", *OWN_PROFILER]
    # A shell's background jobs ignore SIGINT, and their children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as record:
        next(line for line in record.stderr if "fork 1 of 1" in line)
        record.send_signal(signal.SIGINT)

        assert "The partial log is" in record.stderr.read()
        assert record.wait() == 130
    (log,) = (tmp_path / "logs").iterdir()
    fork = int(log.read_text().splitlines()[1].split()[1])
    assert any(not is_running(fork) or time.sleep(0.05) for _ in range(200))


@pytest.mark.parametrize(
    ("system", "working", "expected"),
    [
        ("Linux", {"perf", "cpu-clock", "cycles"}, ("perfasm", ())),
        ("Linux", {"perf", "cpu-clock"}, ("perfasm", ("events=cpu-clock",))),
        ("Linux", {"perf"}, (None, ())),
        ("Darwin", {"xcrun", "dtrace"}, ("xctraceasm", ())),
        ("Darwin", {"dtrace"}, ("dtraceasm", ())),
        ("Windows", {"xperf", "net"}, ("xperfasm", ())),
        ("Windows", {"xperf"}, (None, ())),
    ],
)
def test_the_profiler_is_the_one_that_works(monkeypatch, system, working, expected):
    monkeypatch.setattr(checks.platform, "system", lambda: system)
    monkeypatch.setattr(checks.shutil, "which", working.__contains__)
    monkeypatch.setattr(checks, "attempt", lambda command: Outcome(command[0] in working, ""))
    monkeypatch.setattr(
        checks.perf, "sample", lambda event: checks.perf.Sampling([event] if event in working else [])
    )

    profiler = checks.find_profiler()

    assert profiler[:2] == expected
    assert all(check.lost and check.remedy for check in profiler.checks if check.status != "ok")
