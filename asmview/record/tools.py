"""Starts and stops other programs."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_TIMEOUT_SECONDS = 120  # far more than a JVM needs to start on a busy machine
_LONGEST_COMPLAINT = 300  # characters, since it is part of a one-line message
_GRACE_SECONDS = 3  # for a JVM to run its shutdown hooks


class Outcome(NamedTuple):
    ok: bool
    output: str

    @property
    def complaint(self) -> str:
        """Its first lines, as one."""
        lines = [x for x in map(str.strip, self.output.splitlines()) if x and not x.startswith("Picked up")]
        return " ".join(lines[:2])[:_LONGEST_COMPLAINT].rstrip(".") or "no output"


def attempt(
    command: Sequence[str | Path],
    folder: str | None = None,
    env: Mapping[str, str] | None = None,
    seconds: int = _TIMEOUT_SECONDS,
) -> Outcome:
    """Run a short command, with no shell."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
            cwd=folder,
            env=env,
            check=False,
        )
    except OSError as error:
        return Outcome(False, f"{command[0]}: {error.strerror}")
    except subprocess.TimeoutExpired:
        return Outcome(False, f"{command[0]}: no answer in {seconds} seconds")
    return Outcome(done.returncode == 0, done.stdout.decode(errors="replace"))


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="asmview-")


def quoted(command: Sequence[str]) -> str:
    """As it would be typed in this system's shell."""
    return subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)


def stop_group(process: "subprocess.Popen[bytes]") -> None:
    """Stop a process that leads a group of its own, and all that it started."""
    if sys.platform == "win32":
        attempt(["taskkill", "/T", "/F", "/PID", str(process.pid)])
        return
    for sign in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, sign)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
