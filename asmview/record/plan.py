"""Works out the JMH commands, and finds what would fail before any of them runs."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record import arguments
from asmview.record.checks import Profiler, find_profiler, hsdis_check
from asmview.record.jar import Fork, Jar, inspect
from asmview.record.jvm import Jvm, find_jvm, with_options
from asmview.record.tools import attempt

# JMH's defaults of 10% and 1,000 lines hide code that a comparison needs.
_THRESHOLDS = ("hotThreshold=0.03", "tooBigThreshold=20000")


class Run(NamedTuple):
    jvm: Jvm
    start: list[str]  # of JMH's command: java, the jar and the pattern
    profiler: Profiler | None  # None where the user's arguments name their own
    args: list[str]
    forks: dict[str, Fork]  # the benchmarks that it runs, each with its own @Fork
    stem: str  # of its log's name

    def command(self, saved: Path) -> list[str]:
        """JMH splits a profiler's options at ; and =, so a folder with either in its path gets no files."""
        if not self.profiler:
            return [*self.start, *self.args]
        kinds = ("Perf", "Log") if self.profiler.name == "perfasm" else ("Log",)
        saving = [
            x for kind in kinds for x in (f"save{kind}=true", f"save{kind}To={saved}") if can_save(saved)
        ]
        options = ";".join([*self.profiler.options, *_THRESHOLDS, *saving])
        return [*self.start, "-prof", f"{self.profiler.name}:{options}", *self.args]


class Plan(NamedTuple):
    runs: list[Run]
    notes: list[str]


def plan(path: Path, pattern: str | None, specs: Sequence[str], out: Path, jmh_args: Sequence[str]) -> Plan:
    jar = inspect(path)
    arguments.check(jmh_args)
    jvms = [find_jvm(spec) for spec in specs] or [find_jvm(None)]
    profiler, notes = _profiler(jar, jmh_args)
    notes += [] if can_save(out) else [f"JMH cannot save its files in {out}, whose path holds a ; or a =."]
    runs = []
    for jvm in jvms:
        if jvm.release < jar.release:
            raise RecordError(
                f"{path} is built for Java {jar.release}, so {jvm.name} cannot run it. "
                f"Build it with --release {jvm.release}."
            )
        start = [str(jvm.java), "-jar", str(path), *([pattern] if pattern else [])]
        chosen = {name: jar.forks.get(name, Fork()) for name in _benchmarks([*start, *jmh_args], pattern)}
        forks = list(chosen.values())
        args = arguments.with_flags(jmh_args, jvm.flags, forks)
        args += ["-jvm", str(jvm.java)] if any(fork.jvm for fork in forks) else []
        first = arguments.fork_with(args, forks[0])
        jvm = with_options(jvm, [*first.prepend, *first.args, *first.append])
        is_served = profiler and profiler.name == "perfasm" and can_save(out)
        if (hsdis := hsdis_check(jvm, is_served=bool(is_served))).status != "ok":
            notes.append(
                f"{jvm.name} has no hsdis. Lost: {hsdis.lost[0].lower()}{hsdis.lost[1:]} See asmview doctor."
            )
        stem = re.sub(r"[^\w.-]+", "_", pattern or path.stem).strip("._-")[:60] or "run"
        runs.append(
            Run(jvm, start, profiler, args, chosen, f"{stem}.{jvm.compiler.lower() or 'jvm'}-{jvm.release}")
        )
    _check_folder(out)
    return Plan(runs, list(dict.fromkeys(notes)))


def narrowed(run: Run, benchmark: str, selection: list[str], mode: str | None, flags: Sequence[str]) -> Run:
    """For one benchmark alone, with further flags. `selection` is its pattern, and then its parameters."""
    args = run.args
    for option in ("-p", "-bm", "-rf", "-rff"):  # A result file of the first run must not be overwritten.
        args = arguments.taken(args, option)[1]
    fork = run.forks.get(benchmark, Fork())
    args = arguments.with_flags([*args, *selection[1:], *(["-bm", mode] if mode else [])], flags, [fork])
    return run._replace(
        jvm=run.jvm._replace(flags=(*run.jvm.flags, *flags)),
        start=[*run.start[:3], f"^{selection[0]}"],
        args=args,
        stem=f"{run.stem}.experiment",
    )


def can_save(folder: Path) -> bool:
    return not {";", "="}.intersection(str(folder))


def _profiler(jar: Jar, args: Sequence[str]) -> tuple[Profiler | None, list[str]]:
    """With what the user should know of it."""
    own = [x for x in arguments.taken(args, "-prof")[0] if re.match(r"(?:x?perf|dtrace|xctrace)asm\b", x)]
    if own:
        note = (
            "Your own -prof saves no files, so there will be no reasons for calls. Leave it out to get them."
        )
        return None, [] if "saveLog" in own[0] else [note]
    profiler = find_profiler(jar.has_xctrace)
    if not profiler.name:
        check = profiler.checks[0]
        raise RecordError(f"{check.name}: {check.found}. To mend it: {check.remedy}")
    notes = ["There is no cycle counter here, so the profiler samples cpu-clock."] if profiler.options else []
    return profiler, notes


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
