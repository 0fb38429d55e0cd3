"""A JVM, and what it says about itself."""

import os
import platform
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
_SETTING = re.compile(r"^\s+(?:\w+ +)?([\w.]+) +:?= (.*?) *(?:\{.*)?$", re.MULTILINE)  # a flag or property
_ENOUGH_PRINTED = 200_000  # characters, which hold several methods


class Jvm(NamedTuple):
    java: Path
    home: Path
    version: str
    release: int
    compiler: str  # C2, Graal, C1, interpreter, or "" for a JVM that is no HotSpot
    max_heap: int  # in bytes; 0 if it does not say

    @property
    def name(self) -> str:
        return f"JDK {self.version} with {self.compiler}" if self.compiler else f"JDK {self.version}"

    def tool(self, name: str) -> Path | None:
        """One of its JDK's programs. Up to JDK 8, the home is a folder inside the JDK."""
        jdk = self.home.parent if self.home.name == "jre" else self.home
        found = shutil.which(str(jdk / "bin" / f"{name}{'.exe' if platform.system() == 'Windows' else ''}"))
        return Path(found) if found else None


def find_jvm(home: str, flags: tuple[str, ...]) -> Jvm:
    """Without a home, it is the java on PATH."""
    return _probed(_executable(home), flags)


def compiler_with(jvm: Jvm, options: Sequence[str]) -> str:
    """Of all the options of a fork, only those that choose a compiler are tried."""
    joined = [f"{x}={value}" if x.endswith("module-path") else x for x, value in pairwise([*options, ""])]
    choosing = tuple(filter(_CHOOSES_COMPILER.match, joined))
    return _probed(jvm.java, choosing).compiler


@cache
def _probed(java: Path, flags: tuple[str, ...]) -> Jvm:
    answer = attempt([java, *flags, "-XX:+PrintFlagsFinal", "-XshowSettings:properties", "-version"])
    settings: dict[str, str] = dict(_SETTING.findall(answer.output.replace("\r", "")))
    release = re.match(r"(?:1\.)?([0-9]+)", settings.get("java.specification.version", ""))
    if not answer.ok or not release:
        complaint = attempt([java, *flags, "-version"]).complaint
        raise RecordError(f"{java} does not start: {complaint}. Check the home and the flags in --jvm.")
    version = settings.get("java.version", "unknown").removesuffix("-internal")
    home = Path(settings.get("java.home", java.parent.parent))
    return Jvm(java, home, version, int(release[1]), _compiler(settings), int(settings.get("MaxHeapSize", 0)))


def has_hsdis(jvm: Jvm) -> bool:
    """Compile one method, and see whether instructions are printed."""
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintAssembly", "-Xcomp", "-XX:TieredStopAtLevel=1"]
    with scratch_folder() as folder:
        printed = attempt(
            [jvm.java, *flags, "-XX:CompileCommand=compileonly,java.lang.String::*", "-version"], folder
        ).output
    trials = open_document("", printed[:_ENOUGH_PRINTED]).read()
    listings = (each for trial in trials for report in trial.reports for each in report.listings)
    return any(listing.instructions and not listing.decoded for listing in listings)


def home_and_flags(spec: str | None) -> tuple[str, tuple[str, ...]]:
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
    if level != "4":
        return "C1"
    return "Graal" if settings.get("UseJVMCICompiler") == "true" else "C2"
