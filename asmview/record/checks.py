"""The checks of `doctor`: what works, what is lost without it, and the command that mends it."""

import os
import platform
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from asmview.errors import RecordError
from asmview.record import perf
from asmview.record.async_profiler import Library, find_library
from asmview.record.jvm import Jvm, find_jvm, has_hsdis, home_and_flags
from asmview.record.tools import attempt
from asmview.sources.jfr import find_java

_HEX_DUMPS_FROM = 17  # the JDK that prints code as hex without hsdis
# Debian's disassembler has only hsdis's first interface, which JDK 17 no longer loads.
_LAST_WITH_FCML = 11
_LAST_WITH_ARCH_FOLDER = 8  # the JDK that keeps its libraries in lib/amd64
_LIBRARY_PLACES = {"Darwin": ("lib", "dylib"), "Windows": ("bin", "dll")}  # folder and ending
_FCML = ("sudo apt-get install libhsdis0-fcml", "/usr/lib/x86_64-linux-gnu/libhsdis.so.0")
_GRAAL_HSDIS = (
    "micromamba create -y -p ~/graalpy -c conda-forge --no-deps graalpy=23.0.0",
    "~/graalpy/lib/jvm/lib/hsdis-amd64.so",
)
_FLIGHT_RECORDER_FROM = 11  # the JDK
_A_NEWER_JDK = "Install a JDK of version 11 or later, and name it with --jvm HOME."
_NAMED_ENOUGH = 0.5  # of libjvm's samples; a stripped one still names its few exported functions
_PARANOID_FOR_OWN_CODE = 2  # the highest perf_event_paranoid at which a user may sample


class Check(NamedTuple):
    name: str
    status: Literal["ok", "limited", "missing"]
    found: str
    lost: str = ""
    remedy: str = ""


class Profiler(NamedTuple):
    """JMH's profiler for this machine. `name` is None where none can work."""

    name: str | None
    options: tuple[str, ...]
    checks: list[Check]


def find_profiler(has_xctrace: bool = False) -> Profiler:
    """`has_xctrace` tells whether the jar's JMH knows xctraceasm, which 1.37 does not."""
    if platform.system() == "Darwin":
        return _macos(has_xctrace)
    return _windows() if platform.system() == "Windows" else _linux()


def check_machine(spec: str | None) -> list[Check]:
    profiler = find_profiler()
    try:
        jvm = find_jvm(*home_and_flags(spec))
    except RecordError as error:
        remedy = (
            "Install a JDK, as with sudo apt-get install default-jdk-headless, or name one with --jvm HOME."
        )
        return [Check("Java", "missing", str(error), "Every run.", remedy), *profiler.checks]
    library, installed = async_check([jvm])
    own = _jvm_checks(jvm, profiler, has_async=bool(library))
    return [*own, *profiler.checks, installed, flight_recorder_check([jvm])]


def async_check(jvms: Sequence[Jvm]) -> tuple[Library | None, Check]:
    name, found = "async-profiler", find_library(jvms)
    lost = "Native callers and short waits. Without perf, also instructions, loops and the JIT's reasons."
    if not isinstance(found, Library):
        return None, Check(name, "missing", found.why, lost, found.remedy)
    if not jfr_reader(jvms):
        return None, Check(name, "missing", "no JDK here can read its files", lost, _A_NEWER_JDK)
    return found, Check(name, "ok", f"{found.version} from {found.origin} takes samples")


def flight_recorder_check(jvms: Sequence[Jvm]) -> Check:
    """JMH starts it with jcmd."""
    name, lost = "Flight Recorder", "Callers and lines, where there is no async-profiler."
    for jvm in jvms:
        if not (jvm.compiler and _reads_jfr(jvm) and jvm.tool("jcmd")):
            return Check(name, "missing", f"{jvm.name} is no full OpenJDK 11 or later", lost, _A_NEWER_JDK)
    if " " in (folder := tempfile.gettempdir()):
        variable = "TEMP" if platform.system() == "Windows" else "TMPDIR"
        found = f"JMH cannot start it in {folder}, whose path holds a space"
        return Check(name, "missing", found, lost, f"Set {variable} to a folder without one.")
    return Check(name, "ok", "the JDK has it")


def jfr_reader(jvms: Sequence[Jvm]) -> Path | None:
    """The java that is to read .jfr files: the newest of these, or else the one that `show` would use."""
    usable = list(filter(_reads_jfr, jvms))
    if not usable and (java := find_java()):
        with suppress(RecordError):
            usable = list(filter(_reads_jfr, [find_jvm(str(java), ())]))
    return max(usable, key=lambda jvm: jvm.release).tool("java") if usable else None


def _reads_jfr(jvm: Jvm) -> bool:
    return jvm.release >= _FLIGHT_RECORDER_FROM and bool(jvm.tool("javac"))


def _jvm_checks(jvm: Jvm, profiler: Profiler, has_async: bool) -> Iterator[Check]:
    yield Check("Java", "ok", f"JDK {jvm.version} in {jvm.home}")
    if jvm.compiler in ("C2", "Graal"):
        yield Check("JIT compiler", "ok", jvm.compiler)
    elif jvm.compiler:
        remedy = "Drop -Xint or -XX:TieredStopAtLevel, also from JAVA_TOOL_OPTIONS."
        yield Check("JIT compiler", "limited", f"{jvm.compiler} only", "The optimised code.", remedy)
    else:
        lost = "All listings: perfasm reads HotSpot's log."
        yield Check("JIT compiler", "limited", "not HotSpot's", lost, "Use an OpenJDK or a GraalVM.")
    yield hsdis_check(jvm, is_served=has_async or profiler.name == "perfasm")
    if profiler.name == "perfasm":
        yield _symbols(jvm)


def hsdis_check(jvm: Jvm, is_served: bool) -> Check:
    """`is_served` tells whether the address of each sample is saved, which makes up for hsdis."""
    if has_hsdis(jvm):
        return Check("hsdis", "ok", "it disassembles")
    if is_served and jvm.release >= _HEX_DUMPS_FROM:
        return Check("hsdis", "ok", "none, and asmview record needs none: it decodes the JVM's hex dumps")
    arch = "aarch64" if platform.machine().lower() in ("arm64", "aarch64") else "amd64"
    folder, ending = _LIBRARY_PLACES.get(platform.system(), ("lib", "so"))
    if jvm.release <= _LAST_WITH_ARCH_FOLDER and ending == "so":
        folder = f"lib/{arch}"
    library = jvm.home / folder / f"hsdis-{arch}.{ending}"
    remedy = (
        f"Copy {library.name} from a GraalVM's lib folder, or build it from OpenJDK's src/utils/hsdis, "
        f"to {library}"
    )
    if (arch, ending) == ("amd64", "so"):
        fetch, source = _FCML if jvm.release <= _LAST_WITH_FCML and shutil.which("apt-get") else _GRAAL_HSDIS
        remedy = f"{fetch} && sudo cp {source} {shlex.quote(str(library))}"
    if jvm.release >= _HEX_DUMPS_FROM:
        lost = "The samples of single instructions, lines and inlined methods."
        return Check("hsdis", "limited", "none, so asmview decodes the hex dumps", lost, remedy)
    lost = f"The names and listings of all Java code: hex dumps need JDK {_HEX_DUMPS_FROM}."
    return Check("hsdis", "limited", "none", lost, remedy)


def _symbols(jvm: Jvm) -> Check:
    samples = perf.sample("cpu-clock", [jvm.java, "-Xshare:off", "-version"]).samples
    in_jvm = [line for line in samples if "libjvm" in line]
    named = sum("[unknown]" not in line for line in in_jvm)
    found = f"{named} of {len(in_jvm)} samples have names"
    if in_jvm and named >= _NAMED_ENOUGH * len(in_jvm):
        return Check("libjvm symbols", "ok", found)
    remedy = "Use a JDK that keeps them, such as Temurin."
    if shutil.which("apt-get") and jvm.home.is_relative_to("/usr/lib/jvm"):
        remedy = f"sudo apt-get install openjdk-{jvm.release}-dbg"
    lost = "The names of GC and runtime code, which shows as [unknown] in libjvm.so."
    return Check("libjvm symbols", "limited", found, lost, remedy)


def _linux() -> Profiler:
    version = attempt([perf.executable(), "--version"])
    if not version.ok:
        remedy = (
            "sudo apt-get install linux-perf (Ubuntu: linux-tools-$(uname -r); Fedora: sudo dnf install perf)"
        )
        if "JMH_PERF" in os.environ:
            remedy = "Set JMH_PERF to the path of a perf that runs, or unset it."
        return _missing("perf", version.complaint, remedy)
    clock, level = perf.sample("cpu-clock"), perf.paranoid_level()
    lower = "sudo sysctl kernel.perf_event_paranoid=1"
    if not clock.samples:
        is_denied = level is not None and level > _PARANOID_FOR_OWN_CODE
        allow = "In a container, start it with --cap-add PERFMON (before Linux 5.8, SYS_ADMIN)."
        return _missing("perf", f"it cannot sample: {clock.complaint}", lower if is_denied else allow)
    checks = [Check("perf", "ok", f"{version.output.strip()} takes samples")]
    if any(":u:" in line for line in clock.samples):
        found, lost = f"{level}: only user code is sampled", "Time in the kernel, such as page faults."
        checks.append(Check("perf_event_paranoid", "limited", found, lost, lower))
    else:
        checks.append(Check("perf_event_paranoid", "ok", f"{level}: this user can sample the kernel too"))
    if perf.sample("cycles").samples:
        return Profiler("perfasm", (), [*checks, Check("hardware counters", "ok", "cycles can be sampled")])
    lost = "IPC, cache and branch counters, and -prof perfnorm. Profiles sample cpu-clock instead."
    remedy = (
        "Run on bare metal, or give the VM a virtual PMU (QEMU: -cpu host). "
        "On a hybrid CPU, cpu-clock is the way."
    )
    checks.append(Check("hardware counters", "limited", "cycles cannot be sampled", lost, remedy))
    return Profiler("perfasm", ("events=cpu-clock",), checks)


def _macos(has_xctrace: bool) -> Profiler:
    if has_xctrace and attempt(["xcrun", "xctrace", "version"]).ok:
        return Profiler("xctraceasm", (), [Check("xctrace", "ok", "it runs")])
    # JMH starts DTrace through sudo, which must not ask for a password.
    probe = attempt(["sudo", "-n", "dtrace", "-q", "-n", "BEGIN { exit(0); }"])
    if probe.ok:
        return Profiler("dtraceasm", (), [Check("dtrace", "ok", "it traces through sudo")])
    remedy = (
        "Run sudo -v in this terminal, and then asmview again."
        if probe.complaint.startswith("sudo:")
        else "If System Integrity Protection blocks it, run csrutil enable --without dtrace in Recovery."
    )
    return _missing("dtrace", probe.complaint, remedy)


def _windows() -> Profiler:
    if not shutil.which("xperf"):
        remedy = "winget install Microsoft.WindowsADK, and put its Windows Performance Toolkit on PATH"
        return _missing("xperf", "it is not on PATH", remedy)
    if not attempt(["net", "session"]).ok:
        return _missing(
            "xperf", "it needs an elevated prompt", "Start the terminal with Run as administrator."
        )
    return Profiler("xperfasm", (), [Check("xperf", "ok", "on PATH, in an elevated prompt")])


def _missing(tool: str, found: str, remedy: str) -> Profiler:
    lost = "Hardware events. Without async-profiler, also instructions, loops and the JIT's reasons."
    return Profiler(None, (), [Check(tool, "missing", found, lost, remedy)])
