"""What Linux's perf can sample here, found by trying."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asmview.record.tools import attempt, scratch_folder

_BUSY = [sys.executable, "-S", "-c", "sum(range(3_000_000))"]
_PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")


class Sampling(NamedTuple):
    samples: list[str]  # perf script's lines: event, address, symbol and (library)
    complaint: str = ""


def executable() -> str:
    """The perf that JMH will start. A relative path is made absolute, since it is tried in another folder."""
    name = os.environ.get("JMH_PERF", "perf")
    return str(Path(name).absolute()) if os.sep in name else name


def sample(event: str, command: Sequence[str | Path] = tuple(_BUSY)) -> Sampling:
    perf = executable()
    with scratch_folder() as folder:
        # Without --no-buildid-cache, perf would copy the sampled libraries into the user's home.
        recorded = attempt(
            [perf, "record", "--no-buildid-cache", "-e", event, "-F", "2000", "-o", "data", "--", *command],
            folder,
        )
        if not recorded.ok:
            return Sampling([], recorded.complaint)
        script = attempt([perf, "script", "-i", "data", "-F", "event,ip,sym,dso"], folder)
    # perf falls back to cpu-clock by itself, and a hybrid CPU renames cycles. JMH then finds no samples.
    samples = [line for line in script.output.splitlines() if line.strip().startswith(f"{event}:")]
    return Sampling(samples, "it took no samples")


def paranoid_level() -> int | None:
    try:
        return int(_PARANOID.read_text())
    except (OSError, ValueError):
        return None
