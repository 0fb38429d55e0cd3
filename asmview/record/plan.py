"""Works out the JMH commands, and finds what would fail before any of them runs."""

import os
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record.checks import find_profiler, hsdis_check
from asmview.record.jvm import Jvm, find_jvm
from asmview.record.tools import attempt

# JMH's defaults of 10% and 1,000 lines hide code that a comparison needs.
_THRESHOLDS = ("hotThreshold=0.03", "tooBigThreshold=20000")
_FIRST_CLASS_VERSION = 44  # plus the Java release
_PREPEND = "-jvmArgsPrepend"


class Run(NamedTuple):
    jvm: Jvm
    command: list[str]
    stem: str  # of its log's name


class Plan(NamedTuple):
    runs: list[Run]
    notes: list[str]


class _Jar(NamedTuple):
    release: int  # the Java that its benchmarks need
    has_xctrace: bool


def plan(jar: Path, pattern: str | None, specs: Sequence[str], out: Path, jmh_args: Sequence[str]) -> Plan:
    contents = _inspect(jar)
    _check_arguments(jmh_args)
    jvms = [find_jvm(spec) for spec in specs] or [find_jvm(None)]
    profiling, notes = _profiling(contents, jmh_args)
    runs = []
    for jvm in jvms:
        if jvm.release < contents.release:
            raise RecordError(
                f"{jar} is built for Java {contents.release}, so {jvm.name} cannot run it. "
                f"Build it with --release {jvm.release}."
            )
        command = [
            str(jvm.java),
            "-jar",
            str(jar),
            *([pattern] if pattern else []),
            *profiling,
            *_with_flags(jmh_args, jvm.flags),
        ]
        _check_benchmarks(command, pattern)
        if (hsdis := hsdis_check(jvm)).status != "ok":
            notes.append(
                f"{jvm.name} has no hsdis. Lost: {hsdis.lost[0].lower()}{hsdis.lost[1:]} See asmview doctor."
            )
        stem = re.sub(r"[^\w.-]+", "_", pattern or jar.stem).strip("._-")[:60] or "run"
        runs.append(Run(jvm, command, f"{stem}.{jvm.compiler.lower() or 'jvm'}-{jvm.release}"))
    _check_folder(out)
    return Plan(runs, list(dict.fromkeys(notes)))


def _inspect(jar: Path) -> _Jar:
    try:
        with zipfile.ZipFile(jar) as archive:
            names = archive.namelist()
            generated = next((name for name in names if name.endswith("_jmhTest.class")), None)
            if not generated or "META-INF/BenchmarkList" not in names:
                raise RecordError(
                    f"{jar}: this jar has no JMH benchmarks. "
                    "Pass the shaded one, usually target/benchmarks.jar."
                )
            version = int.from_bytes(archive.read(generated)[6:8], "big")
    except FileNotFoundError:
        raise RecordError(f"{jar}: no such file. Build it first, as with mvn package.") from None
    except (OSError, zipfile.BadZipFile):
        raise RecordError(f"{jar}: this is not a jar. Pass JMH's, usually target/benchmarks.jar.") from None
    return _Jar(
        version - _FIRST_CLASS_VERSION, any(name.endswith("/XCTraceAsmProfiler.class") for name in names)
    )


def _check_arguments(args: Sequence[str]) -> None:
    reasons = {"-o": "asmview saves the log itself; use --out", "-jvm": "use asmview's --jvm, before the --"}
    for arg, value in zip(args, [*args[1:], ""], strict=False):
        if arg in reasons:
            raise RecordError(f"JMH's {arg} cannot be passed on: {reasons[arg]}.")
        if (arg, value) in (("-f", "0"), ("-v", "SILENT")):
            raise RecordError(f"with {arg} {value}, JMH prints no profile. Leave it out.")


def _profiling(jar: _Jar, args: Sequence[str]) -> tuple[list[str], list[str]]:
    """JMH's arguments for the profiler, and what the user should know of it."""
    if any(re.match(r"(?:-prof=)?(?:x?perf|dtrace|xctrace)asm\b", arg) for arg in args):
        return [], []
    profiler = find_profiler(jar.has_xctrace)
    if not profiler.name:
        check = profiler.checks[0]
        raise RecordError(f"{check.name}: {check.found}. To mend it: {check.remedy}")
    notes = ["There is no cycle counter here, so the profiler samples cpu-clock."] if profiler.options else []
    return ["-prof", f"{profiler.name}:{';'.join([*profiler.options, *_THRESHOLDS])}"], notes


def _with_flags(args: Sequence[str], flags: Sequence[str]) -> list[str]:
    """Flags are prepended: -jvmArgs and -jvmArgsAppend would replace those of a benchmark's @Fork."""
    args = list(args)
    if not flags:
        return args
    joined = " ".join(f'"{flag}"' if " " in flag else flag for flag in flags)
    if _PREPEND in args[:-1]:
        args[args.index(_PREPEND) + 1] += f" {joined}"
        return args
    return [_PREPEND, joined, *args]


def _check_benchmarks(command: list[str], pattern: str | None) -> None:
    listed = attempt([*command, "-l"])
    if not listed.ok or "Benchmarks:" not in listed.output:
        raise RecordError(
            f"JMH does not start: {listed.complaint}. Check the jar and the arguments after --."
        )
    if not listed.output.partition("Benchmarks:")[2].strip():
        raise RecordError(
            f"no benchmark matches {pattern or 'these arguments'}. List them with: java -jar {command[2]} -l"
        )


def _check_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RecordError(f"--out {out}: cannot make this folder ({error.strerror}).") from None
    if not os.access(out, os.W_OK):
        raise RecordError(f"--out {out}: cannot write to this folder.")
