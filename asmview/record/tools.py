"""Runs a short command, to find out what a machine can do. No shell is involved."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_SECONDS = 120


class Outcome(NamedTuple):
    ok: bool
    output: str

    @property
    def complaint(self) -> str:
        """Its first lines, as one."""
        lines = [
            line.strip()
            for line in self.output.splitlines()
            if line.strip() and not line.startswith("Picked up")
        ]
        return " ".join(lines[:2])[:300].rstrip(".") or "no output"


def attempt(command: Sequence[str | Path], folder: str | None = None) -> Outcome:
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_SECONDS,
            cwd=folder,
            check=False,
        )
    except OSError as error:
        return Outcome(False, f"{command[0]}: {error.strerror}")
    except subprocess.TimeoutExpired:
        return Outcome(False, f"{command[0]}: no answer in {_SECONDS} seconds")
    return Outcome(done.returncode == 0, done.stdout.decode(errors="replace"))


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="asmview-")
