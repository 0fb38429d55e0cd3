"""Runs one JMH process, and saves its output as it comes."""

import os
import subprocess
from collections import deque
from pathlib import Path
from typing import Any, NamedTuple

from asmview.errors import RecordError
from asmview.parse.jmh.lines import parse_log_line
from asmview.record.tools import attempt, stop_group

_ERROR_LINES = 12  # an exception with the top of its stack
_LONGEST_ERROR_LINE = 1000  # characters, about ten lines of a terminal
_LOCKED = "Unable to acquire the JMH lock"
_HEADER_FIELDS = {
    "VM invoker": "invoker",
    "VM options": "options",
    "Benchmark": "benchmark",
    "Preparing profilers": "profilers",
}


class Header(NamedTuple):
    """What JMH says of one benchmark, in one mode and with one set of parameters."""

    invoker: str = ""
    options: str = ""
    benchmark: str = ""
    profilers: str = ""


class Ending(NamedTuple):
    status: int  # of the process; a signal's number is negative
    headers: list[Header]
    rows: list[str] | None  # the first word of each row of the closing table; None without that table
    error: list[str]  # JMH's own words for the first failure, or else its last ones


def run_jmh(command: list[str], log: Path, uses_sudo: bool) -> Ending:
    """However this ends, the forked JVMs are gone and all that JMH printed is added to the log."""
    # In a process group of its own, JMH and its forks can be stopped together. It stays in this session,
    # since sudo remembers a password only for the terminal on which it was typed.
    jmh = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=0
    )
    assert jmh.stdout
    output = _Output()
    try:
        with log.open("ab") as file:
            for raw in jmh.stdout:
                file.write(raw)
                file.flush()
                output.take(raw.decode(errors="replace").rstrip())
        jmh.wait()
    except OSError as error:
        raise RecordError(f"cannot write {log}: {error.strerror}.") from None
    finally:
        _stop(jmh, uses_sudo)
    ending = output.ending(jmh.returncode)
    if any(_LOCKED in line for line in ending.error):
        raise RecordError(
            "another JMH is running and holds its lock. Two at once would spoil both scores, so wait for it."
        )
    return ending


class _Output:
    """Follows JMH's output line by line, and keeps only what tells how the run went."""

    def __init__(self) -> None:
        self._headers: list[Header] = []
        self._failure: list[str] = []
        self._is_in_failure = False
        self._last: deque[str] = deque(maxlen=_ERROR_LINES)
        self._is_complete = False
        self._rows: list[str] | None = None

    def take(self, text: str) -> None:
        if not text:
            return
        # Parsing the lines of listings too would take a processor from the next benchmark.
        line = parse_log_line(text) if text.startswith(("#", "<", "Iteration")) else None
        rule, parts = (line.data, line.children) if line else ("", [])
        self._note_error(text[:_LONGEST_ERROR_LINE], rule)
        self._note_results(text, rule, parts)

    def ending(self, status: int) -> Ending:
        has_broken_off = status > 0 or (status == 0 and self._rows is None)
        error = self._failure or (list(self._last) if has_broken_off else [])
        return Ending(status, self._headers, self._rows, error)

    def _note_error(self, text: str, rule: str) -> None:
        self._last.append(text)
        if (rule == "failure" or "<failure: " in text) and not self._failure:
            self._is_in_failure = True
        elif text.startswith("# ") or len(self._failure) == _ERROR_LINES:
            self._is_in_failure = False
        if self._is_in_failure:
            self._failure.append(text)

    def _note_results(self, text: str, rule: str, parts: list[Any]) -> None:
        if rule == "setting" and (field := _HEADER_FIELDS.get(parts[0])):
            if field == "invoker" or not self._headers:
                self._headers.append(Header())
            self._headers[-1] = self._headers[-1]._replace(**{field: parts[1].strip()})
        elif rule == "run_complete":
            self._is_complete = True
        elif self._rows is not None and not text.startswith("Benchmark result is saved"):
            self._rows.append(text.split()[0])
        elif self._is_complete and text.startswith("Benchmark ") and text.endswith(" Units"):
            self._rows = []


def _stop(jmh: "subprocess.Popen[bytes]", uses_sudo: bool) -> None:
    stop_group(jmh)
    if uses_sudo and _is_left_to_root(jmh.pid):  # JMH would have stopped DTrace in the same way.
        attempt(["sudo", "-n", "kill", "-TERM", "--", f"-{jmh.pid}"])
    if jmh.stdout:
        jmh.stdout.close()


def _is_left_to_root(group: int) -> bool:
    """Whether the group still has processes, which this user may not stop."""
    try:
        os.killpg(group, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False
