"""The benchmarks' code, in a JMH jar or on a class path."""

import os
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record.annotations import Annotations, annotations_in

_FIRST_CLASS_VERSION = 44  # plus the Java release
_LIST, _MANIFEST = "META-INF/BenchmarkList", "META-INF/MANIFEST.MF"
_XCTRACE = "org/openjdk/jmh/profile/XCTraceAsmProfiler.class"
_FOR_ONE_RELEASE = re.compile(r"^META-INF/versions/[0-9]+/")
_MAIN = "org.openjdk.jmh.Main"


class ClassPath(NamedTuple):
    """A jar that holds everything is a class path of one entry."""

    entries: tuple[Path, ...]
    has_main: bool  # whether it is one jar that names its main class
    release: int  # the Java that its benchmarks need
    has_xctrace: bool
    annotations: dict[str, Annotations]  # by benchmark

    @property
    def name(self) -> str:
        return _name(self.entries)

    @property
    def words(self) -> list[str]:
        """The arguments with which java starts JMH."""
        joined = os.pathsep.join(map(str, self.entries))
        return ["-jar", joined] if self.has_main else ["-cp", joined, _MAIN]


def entries_of(text: str) -> list[Path]:
    """Those of a class path as java takes it. The name of one file may hold the separator."""
    parts = [text] if os.path.exists(text) else text.strip().split(os.pathsep)  # noqa: PTH110
    if not any(parts):
        raise RecordError("the name of the jar is empty. Is the variable in it set?")
    return [Path(part) for part in parts if part]


def inspect(entries: Sequence[Path]) -> ClassPath:
    lines: list[str] = []
    versions: list[int] = []
    has_main = has_xctrace = False
    for path in _present(entries):
        with _opened(path) as root:
            has_xctrace = has_xctrace or (root / _XCTRACE).exists()
            if entries == [path] and path.is_file() and (root / _MANIFEST).exists():
                has_main = b"Main-Class:" in (root / _MANIFEST).read_bytes()
            if (root / _LIST).exists():
                lines += (root / _LIST).read_text(encoding="utf-8", errors="replace").splitlines()
            if generated := next(_generated(root), None):
                versions.append(int.from_bytes(generated.read_bytes()[6:8], "big"))
    if not lines or not versions:
        raise RecordError(
            f"{_name(entries)}: it has no JMH benchmarks. Pass the shaded jar, usually "
            f"target/benchmarks.jar, or a class path with the generated classes and {_LIST}."
        )
    release = max(versions) - _FIRST_CLASS_VERSION
    return ClassPath(tuple(entries), has_main, release, has_xctrace, annotations_in(lines))


def _name(entries: Sequence[Path]) -> str:
    return str(entries[0]) if len(entries) == 1 else f"the class path that starts with {entries[0]}"


def _present(entries: Sequence[Path]) -> Iterator[Path]:
    """Build tools also list folders that they had no reason to make, but a jar has to be there."""
    for entry in entries:
        if entry.name == "*":
            yield from sorted(entry.parent.glob("*.[jJ][aA][rR]"))
        elif os.path.exists(entry):  # noqa: PTH110
            yield entry
        elif len(entries) == 1 or entry.suffix == ".jar":
            raise RecordError(f"{entry}: no such file. Build it first, as with mvn package.")


@contextmanager
def _opened(path: Path) -> Iterator[Path | zipfile.Path]:
    try:
        if path.is_dir():
            yield path
        else:
            with zipfile.ZipFile(path) as archive:
                yield zipfile.Path(archive)
    except (OSError, zipfile.BadZipFile):
        raise RecordError(f"{path}: this is not a jar. Pass JMH's, usually target/benchmarks.jar.") from None


def _generated(root: Path | zipfile.Path) -> Iterator[Path | zipfile.Path]:
    """The classes that JMH made for the benchmarks."""
    return (root / name for name in _class_names(root) if name.endswith("_jmhTest.class"))


def class_files(class_path: ClassPath, holders: Collection[str]) -> dict[str, bytes]:
    """By name, these classes and those nested in them. Where a jar has one for each Java, none is given."""
    found: dict[str, bytes] = {}
    versioned = set()
    for path in _present(class_path.entries):
        with _opened(path) as root:
            for file in _class_names(root):
                name = _FOR_ONE_RELEASE.sub("", file).removesuffix(".class").replace("/", ".")
                if _FOR_ONE_RELEASE.match(file):
                    versioned.add(name)
                elif name.partition("$")[0] in holders and name not in found:
                    found[name] = (root / file).read_bytes()
    return {name: content for name, content in found.items() if name not in versioned}


def _class_names(root: Path | zipfile.Path) -> Iterator[str]:
    if isinstance(root, Path):
        return (path.relative_to(root).as_posix() for path in root.rglob("*.class"))
    return (name for name in root.root.namelist() if name.endswith(".class"))
