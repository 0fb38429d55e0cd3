"""Works out the JMH commands, and finds what would fail before any of them runs."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record import arguments
from asmview.record.arguments import PATTERN, Arguments
from asmview.record.checks import Profiler, find_profiler, hsdis_check
from asmview.record.flags import fork_with, only, with_flags
from asmview.record.jar import Fork, Jar, inspect
from asmview.record.jvm import Jvm, find_jvm, with_options
from asmview.record.tools import attempt
from asmview.units import listed

# JMH's defaults of 10% and 1,000 lines hide code that a comparison needs.
_THRESHOLDS = ("hotThreshold=0.03", "tooBigThreshold=20000")
_ASM_PROFILER = re.compile(r"(?:(?:x?perf|dtrace|xctrace)asm|[\w.]+AsmProfiler)(?::|$)")


class Launch(NamedTuple):
    """One JMH process."""

    args: Arguments
    forks: dict[str, Fork]  # the benchmarks that it runs, each with the VM options that it is to get


class Run(NamedTuple):
    """What goes into one log."""

    jvm: Jvm
    jar: Jar
    profiler: Profiler | None  # None where the user's arguments name their own
    args: Arguments  # without the JVM's flags
    launches: list[Launch]
    stem: str  # of its log's name

    def command(self, launch: Launch, saved: Path) -> list[str]:
        """JMH splits a profiler's options at ; and =, so a folder with either in its path gets no files."""
        start = [str(self.jvm.java), "-jar", str(self.jar.path)]
        if not self.profiler:
            return [*start, *launch.args.words]
        kinds = ("Perf", "Log") if self.profiler.name == "perfasm" else ("Log",)
        saving = [
            x for kind in kinds for x in (f"save{kind}=true", f"save{kind}To={saved}") if can_save(saved)
        ]
        options = ";".join([*self.profiler.options, *_THRESHOLDS, *saving])
        return [*start, "-prof", f"{self.profiler.name}:{options}", *launch.args.words]

    @property
    def uses_sudo(self) -> bool:
        """Whether JMH starts the profiler as root."""
        names = [self.profiler.name or ""] if self.profiler else self.args.values("-prof")
        return any("dtraceasm" in name.lower() for name in names)


class Plan(NamedTuple):
    runs: list[Run]
    notes: list[str]


def plan(path: Path, pattern: str | None, specs: Sequence[str], out: Path, jmh_args: Sequence[str]) -> Plan:
    jar = inspect(path)
    args = arguments.parse([*([pattern] if pattern else []), *jmh_args])
    arguments.check(args)
    jvms = [find_jvm(spec) for spec in specs] or [find_jvm(None)]
    profiler, notes = _profiler(jar, args)
    notes += [] if can_save(out) else [f"JMH cannot save its files in {out}, whose path holds a ; or a =."]
    is_served = profiler is not None and profiler.name == "perfasm" and can_save(out)
    stem = re.sub(r"[^\w.-]+", "_", pattern or path.stem).strip("._-")[:60] or "run"
    runs = [_run(jvm, jar, profiler, args, stem) for jvm in jvms]
    for run in runs:
        notes += _notes(run, is_served)
    if result_file := _result_file(args):
        runs = _with_own_result_files(runs, result_file)
        files = [file for run in runs for launch in run.launches for file in launch.args.values("-rff")]
        if len(files) > 1:
            notes.append(f"Each run of JMH writes its own result file: {listed(files, len(files))}.")
    _check_folder(out)
    return Plan(runs, list(dict.fromkeys(notes)))


def narrowed(run: Run, benchmark: str, params: dict[str, str], mode: str | None, flags: Sequence[str]) -> Run:
    """For one benchmark alone, with further flags."""
    if run.args.warms_up_in_bulk:
        raise RecordError("with -wm, the benchmark would be warmed up in another way when it runs alone.")
    args = (
        only(run.args, [benchmark])
        .replaced("-p", *(f"{name}={value}" for name, value in params.items()))
        .replaced("-bm", *([mode] if mode else []))
        .replaced("-rf")  # The result file of the first run must not be overwritten.
        .replaced("-rff")
    )
    jvm = run.jvm._replace(flags=(*run.jvm.flags, *flags))
    launches = _launches(jvm, run.jar, args, [benchmark])
    return run._replace(jvm=jvm, args=args, launches=launches, stem=f"{run.stem}.experiment")


def can_save(folder: Path) -> bool:
    return not {";", "="}.intersection(str(folder))


def _run(jvm: Jvm, jar: Jar, profiler: Profiler | None, args: Arguments, stem: str) -> Run:
    if jvm.release < jar.release:
        raise RecordError(
            f"{jar.path} is built for Java {jar.release}, so {jvm.name} cannot run it. "
            f"Build it with --release {jvm.release}."
        )
    launches = _launches(jvm, jar, args, _benchmarks(jvm, jar, args))
    jvm = _with_compiler(jvm, {name: fork for launch in launches for name, fork in launch.forks.items()})
    return Run(jvm, jar, profiler, args, launches, f"{stem}.{jvm.compiler.lower() or 'jvm'}-{jvm.release}")


def _launches(jvm: Jvm, jar: Jar, args: Arguments, benchmarks: list[str]) -> list[Launch]:
    if jvm.flags and (unknown := [name for name in benchmarks if name not in jar.forks]):
        raise RecordError(
            f"{jar.path}: the @Fork of {unknown[0]} cannot be read, so flags might replace its options. "
            "Build the jar with JMH 1.37."
        )
    forks = {name: jar.forks.get(name, Fork()) for name in benchmarks}
    unforked = [name for name, fork in forks.items() if fork.forks == 0]
    if unforked and not args.values("-f"):
        raise RecordError(
            f"with @Fork(0) on {listed(unforked, 3)}, JMH applies no flags and prints no profile. "
            "Add -f 1 after the --."
        )
    if any(fork.jvm for fork in forks.values()):
        args = args.replaced("-jvm", str(jvm.java))
    return [
        Launch(own, {name: fork_with(own, forks[name]) for name in group})
        for group, own in with_flags(args, jvm.flags, forks)
    ]


def _with_compiler(jvm: Jvm, forks: dict[str, Fork]) -> Jvm:
    """With the compiler that the benchmarks' own options choose, if they agree and the flags choose none."""
    compilers = {name: with_options(jvm, fork.options).compiler for name, fork in forks.items()}
    others = [name for name, compiler in compilers.items() if compiler != jvm.compiler]
    if others and with_options(jvm, jvm.flags).compiler != with_options(jvm, ()).compiler:
        raise RecordError(
            f"the flags in --jvm choose {jvm.compiler}, but the VM options of {others[0]} choose "
            f"{compilers[others[0]]}. Change either, or leave that benchmark out with -e after the --."
        )
    chosen = set(compilers.values())
    return jvm._replace(compiler=chosen.pop()) if len(chosen) == 1 else jvm


def _notes(run: Run, is_served: bool) -> Iterator[str]:
    if (hsdis := hsdis_check(run.jvm, is_served)).status != "ok":
        lost = hsdis.lost[0].lower() + hsdis.lost[1:]
        yield f"{run.jvm.name} has no hsdis. Lost: {lost} See asmview doctor."
    if len(run.launches) > 1:
        yield (
            f"The benchmarks differ in their @Fork, so JMH runs {len(run.launches)} times on {run.jvm.name}, "
            "and each keeps its own options."
        )
    if named := [name for launch in run.launches for name, fork in launch.forks.items() if fork.jvm]:
        yield f"The JVM that @Fork names for {listed(named, 3)} is not used. Only --jvm chooses one."


def _result_file(args: Arguments) -> Path | None:
    """The file that -rf or -rff makes JMH write. A device such as /dev/stdout is none."""
    names = [*args.values("-rff"), *(f"jmh-result.{kind.lower()}" for kind in args.values("-rf"))]
    if not names or (os.path.exists(names[0]) and not os.path.isfile(names[0])):  # noqa: PTH110, PTH113
        return None
    return Path(names[0])


def _with_own_result_files(runs: list[Run], first: Path) -> list[Run]:
    """Each JMH would overwrite the file of the one before, so the later ones get unused numbers."""
    numbered = (first.parent / f"{first.stem}.{number}{first.suffix}" for number in count(2))
    files = chain([first], (path for path in numbered if not os.path.lexists(path)))

    def renamed(launch: Launch) -> Launch:
        return launch._replace(args=launch.args.replaced("-rff", str(next(files))))

    return [run._replace(launches=list(map(renamed, run.launches))) for run in runs]


def _profiler(jar: Jar, args: Arguments) -> tuple[Profiler | None, list[str]]:
    """With what the user should know of it."""
    own = list(filter(_ASM_PROFILER.match, args.values("-prof")))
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


def _benchmarks(jvm: Jvm, jar: Jar, args: Arguments) -> list[str]:
    listing = attempt([jvm.java, "-jar", jar.path, *args.words, "-l"])
    if not listing.ok or "Benchmarks:" not in listing.output:
        raise RecordError(
            f"JMH does not start: {listing.complaint}. Check the jar and the arguments after --."
        )
    # An agent or a logging option can make the JVM print more below the list.
    lines = listing.output.partition("Benchmarks:")[2].splitlines()
    if not (names := [line for line in lines if re.fullmatch(r"[\w$]+(?:\.[\w$]+)+", line)]):
        patterns = " or ".join(args.values(PATTERN)) or "these arguments"
        raise RecordError(f"no benchmark matches {patterns}. List them with: java -jar {jar.path} -l")
    return list(dict.fromkeys(names))


def _check_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RecordError(f"--out {out}: cannot make this folder ({error.strerror}).") from None
    if not os.access(out, os.W_OK):
        raise RecordError(f"--out {out}: cannot write to this folder.")
