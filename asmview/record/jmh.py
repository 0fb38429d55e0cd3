"""Runs JMH, saves its log as it comes, and says how far it is."""

import gzip
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from asmview.errors import RecordError
from asmview.parse.jmh.lines import parse_log_line
from asmview.parse.numbers import seconds
from asmview.sources.folders import saved_folder

_COMPRESSION = 6
_GRACE_SECONDS = 3
_ERROR_LINES = 12
_LONGEST_STATUS_LINE = 1000


class Status(NamedTuple):
    benchmark: str = ""
    fork: str = ""
    percent: float = 0.0  # at the start of this fork
    seconds_left: float | None = None


class Ending(NamedTuple):
    results: int
    error: list[str]  # JMH's own words for the first failure


def new_log(folder: Path, stem: str) -> Path:
    """Create an empty log, under a name that no other has."""
    for number in count(1):
        path = folder / (f"{stem}.txt" if number == 1 else f"{stem}.{number}.txt")
        if saved_folder(path).exists():
            continue
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            raise RecordError(f"cannot create {path}: {error.strerror}.") from None
        break
    return path


@contextmanager
def saving(log: Path) -> Iterator[Path]:
    """The folder for the files that JMH saves. Afterwards they are compressed, to about a tenth."""
    folder = saved_folder(log)
    try:
        folder.mkdir()
    except OSError as error:
        raise RecordError(f"cannot create {folder}: {error.strerror}.") from None
    try:
        yield folder
    finally:
        with suppress(OSError):  # What is not compressed is read as it is.
            for path in sorted(folder.iterdir()):
                with path.open("rb") as plain, gzip.open(f"{path}.gz", "wb", _COMPRESSION) as packed:
                    shutil.copyfileobj(plain, packed)
                path.unlink()
            folder.rmdir()  # only if it is empty


def run_jmh(command: list[str], log: Path, on_fork: Callable[[Status], None]) -> Ending:
    """However this ends, the forked JVMs are gone and the log holds all that JMH printed."""
    # In a process group of its own, JMH and its forks can be stopped together.
    jmh = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert jmh.stdout
    status, results = Status(), 0
    lines: list[str] = []
    failure: int | None = None
    try:
        with log.open("ab", buffering=0) as file:
            for raw in jmh.stdout:
                file.write(raw)
                text = raw[:_LONGEST_STATUS_LINE].decode(errors="replace").rstrip()
                line = parse_log_line(text.strip())
                rule, parts = (line.data, line.children) if line else ("", [])
                failure = len(lines) if rule == "failure" and failure is None else failure
                lines += [text] if text and (failure is None or len(lines) < failure + _ERROR_LINES) else []
                results += rule == "result"
                status = _advanced(status, rule, parts)
                if rule == "fork":
                    on_fork(status)
        jmh.wait()
    except OSError as error:
        raise RecordError(f"cannot write {log}: {error.strerror}.") from None
    finally:
        _stop(jmh)
    if failure is not None:
        return Ending(
            results,
            [lines[failure], *takewhile(lambda text: not text.startswith("# "), lines[failure + 1 :])],
        )
    return Ending(results, lines[-_ERROR_LINES:] if jmh.returncode or not results else [])


def _advanced(status: Status, rule: str, parts: list[Any]) -> Status:
    match rule, parts:
        case "setting", ["Benchmark", name]:
            return status._replace(benchmark=name.strip())
        case "fork", [number, forks]:
            return status._replace(fork=f"fork {number} of {forks}")
        case "progress", [percent, left]:
            # Past a day, and in single-shot mode, JMH gives no hh:mm:ss.
            known = left.strip().replace(":", "").isdecimal()
            return status._replace(percent=percent, seconds_left=seconds(left.strip()) if known else None)
    return status


def _stop(jmh: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(jmh.pid)], capture_output=True, check=False)
    else:
        for sign in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(jmh.pid, sign)
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                jmh.wait(_GRACE_SECONDS)
    if jmh.stdout:
        jmh.stdout.close()
