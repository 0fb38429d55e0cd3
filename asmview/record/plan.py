"""Works out the JMH commands, and finds what would fail before any of them runs."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record import arguments
from asmview.record.checks import find_profiler, hsdis_check
from asmview.record.jar import Fork, Jar, inspect
from asmview.record.jvm import Jvm, find_jvm, with_options
from asmview.record.tools import attempt

# JMH's defaults of 10% and 1,000 lines hide code that a comparison needs.
_THRESHOLDS = ("hotThreshold=0.03", "tooBigThreshold=20000")


class Run(NamedTuple):
    jvm: Jvm
    command: list[str]
    stem: str  # of its log's name


class Plan(NamedTuple):
    runs: list[Run]
    notes: list[str]


def plan(path: Path, pattern: str | None, specs: Sequence[str], out: Path, jmh_args: Sequence[str]) -> Plan:
    jar = inspect(path)
    arguments.check(jmh_args)
    jvms = [find_jvm(spec) for spec in specs] or [find_jvm(None)]
    profiling, notes = _profiling(jar, jmh_args)
    runs = []
    for jvm in jvms:
        if jvm.release < jar.release:
            raise RecordError(
                f"{path} is built for Java {jar.release}, so {jvm.name} cannot run it. "
                f"Build it with --release {jvm.release}."
            )
        start = [str(jvm.java), "-jar", str(path), *([pattern] if pattern else [])]
        forks = [
            jar.forks.get(name, Fork()) for name in _benchmarks([*start, *profiling, *jmh_args], pattern)
        ]
        args = arguments.with_flags(jmh_args, jvm.flags, forks)
        args += ["-jvm", str(jvm.java)] if any(fork.jvm for fork in forks) else []
        first = arguments.fork_with(args, forks[0])
        jvm = with_options(jvm, [*first.prepend, *first.args, *first.append])
        if (hsdis := hsdis_check(jvm)).status != "ok":
            notes.append(
                f"{jvm.name} has no hsdis. Lost: {hsdis.lost[0].lower()}{hsdis.lost[1:]} See asmview doctor."
            )
        stem = re.sub(r"[^\w.-]+", "_", pattern or path.stem).strip("._-")[:60] or "run"
        runs.append(
            Run(jvm, [*start, *profiling, *args], f"{stem}.{jvm.compiler.lower() or 'jvm'}-{jvm.release}")
        )
    _check_folder(out)
    return Plan(runs, list(dict.fromkeys(notes)))


def _profiling(jar: Jar, args: Sequence[str]) -> tuple[list[str], list[str]]:
    """JMH's arguments for the profiler, and what the user should know of it."""
    if any(re.match(r"(?:x?perf|dtrace|xctrace)asm\b", x) for x in arguments.taken(args, "-prof")[0]):
        return [], []
    profiler = find_profiler(jar.has_xctrace)
    if not profiler.name:
        check = profiler.checks[0]
        raise RecordError(f"{check.name}: {check.found}. To mend it: {check.remedy}")
    notes = ["There is no cycle counter here, so the profiler samples cpu-clock."] if profiler.options else []
    return ["-prof", f"{profiler.name}:{';'.join([*profiler.options, *_THRESHOLDS])}"], notes


def _benchmarks(command: list[str], pattern: str | None) -> list[str]:
    listed = attempt([*command, "-l"])
    if not listed.ok or "Benchmarks:" not in listed.output:
        raise RecordError(
            f"JMH does not start: {listed.complaint}. Check the jar and the arguments after --."
        )
    if not (names := listed.output.partition("Benchmarks:")[2].split()):
        raise RecordError(
            f"no benchmark matches {pattern or 'these arguments'}. List them with: java -jar {command[2]} -l"
        )
    return names


def _check_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RecordError(f"--out {out}: cannot make this folder ({error.strerror}).") from None
    if not os.access(out, os.W_OK):
        raise RecordError(f"--out {out}: cannot write to this folder.")
