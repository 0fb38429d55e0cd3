"""A JVM with its flags, and what it says about itself."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.parse.document import open_document
from asmview.record.tools import attempt, scratch_folder

_CHOOSES_COMPILER = re.compile(
    r"-X(?:int|mixed)$|-XX:[+-]?(?:Unlock|Tiered|UseCompiler|\w*JVMCI|UseGraal)|--(?:upgrade-)?module-path=|@"
)


class Jvm(NamedTuple):
    java: Path
    flags: tuple[str, ...]
    home: Path
    version: str
    release: int
    compiler: str  # C2, Graal, C1, interpreter, or "" for a JVM that is no HotSpot

    @property
    def name(self) -> str:
        return f"JDK {self.version}{f' with {self.compiler}' if self.compiler else ''}"


def find_jvm(spec: str | None) -> Jvm:
    """`spec` is "HOME [FLAGS]". Without a home, it is the java on PATH."""
    home, flags = _split(spec)
    return _probed(_executable(home), flags)


def with_options(jvm: Jvm, options: Sequence[str]) -> Jvm:
    """As it is with all the options of a fork. Only those that choose a compiler are tried."""
    joined = [f"{x}={value}" if x.endswith("module-path") else x for x, value in pairwise([*options, ""])]
    choosing = tuple(filter(_CHOOSES_COMPILER.match, joined))
    return jvm._replace(compiler=_probed(jvm.java, choosing).compiler)


@cache
def _probed(java: Path, flags: tuple[str, ...]) -> Jvm:
    answer = attempt([java, *flags, "-XX:+PrintFlagsFinal", "-XshowSettings:properties", "-version"])
    settings: dict[str, str] = dict(
        re.findall(
            r"^\s+(?:\w+ +)?([\w.]+) +:?= (.*?) *(?:\{.*)?$", answer.output.replace("\r", ""), re.MULTILINE
        )
    )
    release = re.match(r"(?:1\.)?([0-9]+)", settings.get("java.specification.version", ""))
    if not answer.ok or not release:
        complaint = attempt([java, *flags, "-version"]).complaint
        raise RecordError(f"{java} does not start: {complaint}. Check the home and the flags in --jvm.")
    version = settings.get("java.version", "unknown").removesuffix("-internal")
    return Jvm(
        java,
        flags,
        Path(settings.get("java.home", java.parent.parent)),
        version,
        int(release[1]),
        _compiler(settings),
    )


def has_hsdis(jvm: Jvm) -> bool:
    """Compile one method, and see whether instructions are printed."""
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintAssembly", "-Xcomp", "-XX:TieredStopAtLevel=1"]
    with scratch_folder() as folder:
        printed = attempt(
            [jvm.java, *flags, "-XX:CompileCommand=compileonly,java.lang.String::*", "-version"], folder
        ).output
    trials = open_document("", printed[:200_000]).read()
    return any(
        listing.instructions and not listing.decoded
        for trial in trials
        for report in trial.reports
        for listing in report.listings
    )


def _split(spec: str | None) -> tuple[str, tuple[str, ...]]:
    if spec is not None and not spec.strip():
        raise RecordError("--jvm is empty. Is the variable in it set?")
    # A home may hold spaces, so the flags start at the first word with a dash, or at an @file.
    home, *rest = re.split(r"(?:^|\s+)(?=--?\w|@)", (spec or "").strip(), maxsplit=1)
    try:
        return home.strip("'\""), tuple(shlex.split("".join(rest), posix=os.name != "nt"))
    except ValueError:
        raise RecordError(f"--jvm {spec}: a quote in the flags is not closed.") from None


def _executable(home: str) -> Path:
    folder = Path(home).expanduser()
    places = [folder / "bin" / "java", folder / "Contents/Home/bin/java", folder] if home else ["java"]
    found = next(filter(None, map(shutil.which, map(str, places))), None)
    if not found:
        where = f"in {home}: it has no bin/java" if home else "on PATH"
        raise RecordError(f"there is no Java {where}. Name the home of a JDK with --jvm.")
    return Path(found).absolute()


def _compiler(settings: dict[str, str]) -> str:
    if "UseCompiler" not in settings:
        return ""
    level = settings.get("TieredStopAtLevel", "4")
    if settings["UseCompiler"] == "false" or level == "0":
        return "interpreter"
    return "C1" if level != "4" else "Graal" if settings.get("UseJVMCICompiler") == "true" else "C2"
