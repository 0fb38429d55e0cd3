"""Holds what JMH printed against what was asked for."""

import os
import signal
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from asmview.parse.jmh.names import same_benchmark
from asmview.record.annotations import ForkOptions
from asmview.record.flags import overruled
from asmview.record.jmh import Ending, Header
from asmview.record.jvm import Jvm
from asmview.record.launch import Launch
from asmview.record.sampler import samplers_in


def departures(launch: Launch, ending: Ending) -> Iterator[str]:
    """The ways in which the log is not what was asked for."""
    if ending.status < 0:
        yield f"JMH was stopped by a signal ({signal.strsignal(-ending.status)})"
    elif ending.status:
        yield f"JMH ended with status {ending.status}"
    elif ending.rows is None:
        yield "JMH ended without its closing table"
    else:
        started = {header.benchmark for header in ending.headers}
        yield from (f"{name} did not run" for name in launch.forks if name not in started)
        for header in ending.headers:
            if (fork := launch.forks.get(header.benchmark)) is None:
                yield f"{header.benchmark} ran, though it was not chosen"
            else:
                yield from (f"{header.benchmark} ran {how}" for how in _differences(launch, fork, header))


def failures(ending: Ending) -> list[str]:
    """The benchmarks that lack a row in the closing table, for some mode or parameters.

    Only that table tells: a short single-shot run has its score nowhere else.
    """
    started = Counter(header.benchmark for header in ending.headers)
    scored = Counter(row for row in ending.rows or () if ":" not in row)
    return [
        name
        for name, times in started.items()
        if sum(count for row, count in scored.items() if same_benchmark(name, row)) < times
    ]


def _differences(launch: Launch, fork: ForkOptions, header: Header) -> Iterator[str]:
    variant, jvm = launch.variant, launch.variant.jvm
    if _is_legible(header.invoker) and not _is_java_of(jvm, header.invoker):
        yield f"on {header.invoker}, and not on {jvm.java}"
    # JMH joins the options with spaces, so one that holds a space can only be looked for as a whole.
    for option in filter(_is_legible, fork.options):
        if f" {option.strip()} " not in f" {header.options} ":
            yield f"without {option}"
    for flag, instead in overruled(variant.flags, header.options.split()).items():
        if instead and _is_legible(flag) and " " not in flag:
            yield f"with {instead} in place of {flag}"
    if (
        any("asm" in name.partition(":")[0].lower() for name in samplers_in(launch.args))
        and "Asm" not in header.profilers
    ):
        yield "without the profiler"


def _is_legible(text: str) -> bool:
    """JMH prints in the platform's encoding, which may have no way to write other characters."""
    return bool(text) and text.isascii() and "?" not in text


def _is_java_of(jvm: Jvm, invoker: str) -> bool:
    """`jvm.java` may be a script that starts the JVM in `jvm.home`."""
    real = os.path.realpath
    return real(invoker) == real(jvm.java) or real(Path(invoker).parent.parent) == real(jvm.home)
