"""What a machine can sample, with stand-ins for its tools."""

import os

import pytest
from stand_ins import script

from asmview.record import checks, jmh
from asmview.record.tools import Outcome

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-ins are scripts")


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

    jmh.run_jmh(["sh", "-c", "echo $$"], tmp_path / "log", uses_sudo)

    group = (tmp_path / "log").read_text().strip()
    assert asked == ([["sudo", "-n", "kill", "-TERM", "--", f"-{group}"]] if uses_sudo else [])


def test_the_perf_that_jmh_will_use_is_the_one_that_is_tried(monkeypatch, tmp_path):
    script(tmp_path / "own-perf", 'echo "cpu-clock: own perf"')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("JMH_PERF", "./own-perf")
    monkeypatch.setattr(checks.platform, "system", lambda: "Linux")

    assert checks.find_profiler()[:2] == ("perfasm", ("events=cpu-clock",))
