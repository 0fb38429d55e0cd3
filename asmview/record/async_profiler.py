"""Finds async-profiler's library, and fetches it when the user asks."""

import hashlib
import io
import os
import platform
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from asmview.errors import RecordError
from asmview.record.jvm import Jvm
from asmview.record.tools import attempt, scratch_folder
from asmview.trust import is_private

VARIABLE = "ASMVIEW_ASYNC_PROFILER"
VERSION = "4.6"
SHA_256 = "a5d3d9f4582c2033fa9db518046e73ef97219801f3e7542b82e3e09261ebe493"
_FIRST_WITH_ADDRESSES = 4  # the major version
_FETCH = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:get"
_FETCH_SECONDS = 900  # An empty repository needs the plugin too, which is some fifty files.
_LINUX_FOLDERS = {"x86_64": "linux-x64", "aarch64": "linux-arm64"}  # in the jar
_INSTALL = "asmview doctor --install"


class Library(NamedTuple):
    origin: Path  # the library itself, or the jar that holds it
    packed: bytes | None = None  # what that jar holds, which has passed the check
    version: str = ""

    def placed(self, folder: Path) -> Path:
        """Where a JVM can load it. One from a jar is unpacked into `folder`."""
        if self.packed is None:
            return self.origin
        path = folder / "libasyncProfiler.so"
        if not is_private(folder):
            raise RecordError(f"others can write to {folder.parent}, where it would be unpacked.")
        path.touch(0o700)
        path.write_bytes(self.packed)
        return path


class Absence(NamedTuple):
    why: str
    remedy: str = _INSTALL


def cpu_event() -> str:
    """On a Mac, "cpu" is taken from the wall clock, which then cannot sample the waits as well."""
    return "itimer" if platform.system() == "Darwin" else "cpu"


def find_library(jvms: Sequence[Jvm]) -> Library | Absence:
    """The first that is safe to load and samples on all these JVMs, or what is wrong with the first."""
    if platform.system() == "Windows":
        return Absence("it does not run on Windows", "Run asmview in WSL.")
    absences = []
    for candidate in _candidates():
        found = _tried(candidate, jvms) if isinstance(candidate, Library) else candidate
        if isinstance(found, Library):
            return found
        absences.append(found)
    return absences[0] if absences else Absence("it is not installed")


def install() -> Path:
    """The jar, which the user's own Maven has fetched into its local repository."""
    if not _folder_in_jar():
        raise RecordError(f"async-profiler {VERSION} has no build for this system.")
    jar = _jar()
    if not jar.exists():
        if not (maven := shutil.which("mvn")):
            raise RecordError(
                f"--install needs mvn on PATH. Or unpack async-profiler yourself, and name it in {VARIABLE}."
            )
        options = [f"-Dartifact=tools.profiler:async-profiler:{VERSION}", "-Dtransitive=false"]
        options.append(f"-Dmaven.repo.local={_repository()}")
        with scratch_folder() as folder:
            # Maven would otherwise run the extensions of any .mvn folder above this one.
            Path(folder, ".mvn").mkdir()
            done = attempt(
                [Path(maven).absolute(), "-B", "-q", _FETCH, *options], folder, seconds=_FETCH_SECONDS
            )
        if not done.ok:
            raise RecordError(f"Maven cannot fetch async-profiler: {done.complaint}. Check its settings.")
    if isinstance(found := _from_jar(jar), Absence):
        raise RecordError(f"{found.why}. {found.remedy}")
    return jar


def _candidates() -> Iterator[Library | Absence]:
    if named := os.environ.get(VARIABLE):
        yield _installed(Path(named)) or Absence(
            f"{VARIABLE} names no library", f"Set {VARIABLE} to async-profiler's folder, or unset it."
        )
        return
    if (asprof := shutil.which("asprof")) and (found := _installed(Path(asprof).resolve().parent.parent)):
        yield found
    if not _folder_in_jar():
        yield Absence("it is not installed", f"Build async-profiler, and name its folder in {VARIABLE}.")
    elif os.path.exists(jar := _jar()):  # noqa: PTH110
        yield _from_jar(jar)


def _installed(place: Path) -> Library | Absence | None:
    """`place` is the library, or the folder of an installation."""
    name = f"libasyncProfiler.{'dylib' if platform.system() == 'Darwin' else 'so'}"
    found = next(filter(os.path.isfile, [place, place / "lib" / name, place / name]), None)
    if not found:
        return None
    if is_private(path := found.resolve()):
        return Library(path)
    return Absence(
        f"others can change {path}, so it is not loaded",
        f"Move it to a folder that only you can write to, or do without it and run {_INSTALL}.",
    )


def _from_jar(jar: Path) -> Library | Absence:
    """The bytes that are checked are the ones that are loaded, whoever can write to the repository."""
    again = f"Delete it, and run {_INSTALL}."
    try:
        content = jar.read_bytes()
    except OSError as error:
        return Absence(f"{jar} cannot be read ({error.strerror})", again)
    if hashlib.sha256(content).hexdigest() != SHA_256:
        return Absence(f"{jar} has the wrong SHA-256, so it is not loaded", again)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return Library(jar, archive.read(f"{_folder_in_jar()}/libasyncProfiler.so"))


def _tried(library: Library, jvms: Sequence[Jvm]) -> Library | Absence:
    other = f"Use version {_FIRST_WITH_ADDRESSES} or later, on an OpenJDK or a GraalVM."
    with scratch_folder() as folder:
        try:
            agent = f"-agentpath:{library.placed(Path(folder))}"
        except RecordError as error:
            return Absence(str(error).rstrip("."), "Set TMPDIR to a folder of your own.")
        said = attempt([jvms[0].java, f"{agent}=version", "-version"], folder)
        # It ends its answer with no line break, so the JVM's own may follow at once.
        version = re.search(r"^([0-9]+)(?:\.[0-9]+)+", said.output, re.MULTILINE)
        if not said.ok or not version:
            is_unpacked = library.packed is not None and "map segment" in said.output
            remedy = "Set TMPDIR to a folder that is not mounted noexec." if is_unpacked else other
            return Absence(f"{library.origin} does not load: {said.complaint}", remedy)
        if int(version[1]) < _FIRST_WITH_ADDRESSES:
            return Absence(f"{library.origin} is version {version[0]}, which gives no addresses", other)
        for jvm in dict.fromkeys(jvms):
            started = attempt(
                [jvm.java, f"{agent}=start,event={cpu_event()},wall=10ms,file=tried.jfr", "-version"], folder
            )
            if not started.ok or not jvm.compiler:
                return Absence(f"it cannot sample {jvm.name}: {started.complaint}", other)
    return library._replace(version=version[0])


def _folder_in_jar() -> str | None:
    if platform.system() == "Darwin":
        return "macos"  # one library for both processors
    return _LINUX_FOLDERS.get(platform.machine()) if platform.system() == "Linux" else None


def _jar() -> Path:
    return _repository() / f"tools/profiler/async-profiler/{VERSION}/async-profiler-{VERSION}.jar"


def _repository() -> Path:
    """Maven's local one: that of its options, or else of the user's settings."""
    home = os.path.expanduser("~")  # noqa: PTH111  Path's own fails for a user without a home.
    options = " ".join(os.environ.get(name, "") for name in ("MAVEN_OPTS", "MAVEN_ARGS"))
    named = re.findall(r"-Dmaven\.repo\.local=(\S+)", options)
    if not named:
        with suppress(OSError, ElementTree.ParseError):
            settings = ElementTree.parse(Path(home, ".m2/settings.xml"))
            named = settings.findtext("{*}localRepository", "").strip().splitlines()
    if not named:
        return Path(home, ".m2/repository")
    return Path(
        os.path.expandvars(named[-1].replace("${user.home}", home).replace("${env.", "${"))
    ).absolute()
