"""What a JMH jar says about itself."""

import re
import string
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError

_FIRST_CLASS_VERSION = 44  # plus the Java release
_LIST = "META-INF/BenchmarkList"
_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_ENCODED = re.compile(r"(?:[A-Za-z0-9+/=]{8})+")
_FORK_FIELDS = slice(13, 19)  # of a line of that list


class ForkOptions(NamedTuple):
    """A benchmark's own @Fork."""

    jvm: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    prepend: tuple[str, ...] = ()
    append: tuple[str, ...] = ()
    forks: int | None = None

    @property
    def options(self) -> tuple[str, ...]:
        """In the order in which the JVM gets them."""
        return *self.prepend, *self.args, *self.append


class Jar(NamedTuple):
    path: Path
    release: int  # the Java that its benchmarks need
    has_xctrace: bool
    forks: dict[str, ForkOptions]  # by benchmark


def inspect(path: Path) -> Jar:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            generated = next((name for name in names if name.endswith("_jmhTest.class")), None)
            if not generated or _LIST not in names:
                raise RecordError(
                    f"{path}: this jar has no JMH benchmarks. "
                    "Pass the shaded one, usually target/benchmarks.jar."
                )
            version = int.from_bytes(archive.read(generated)[6:8], "big")
            lines = archive.read(_LIST).decode(errors="replace").splitlines()
    except FileNotFoundError:
        raise RecordError(f"{path}: no such file. Build it first, as with mvn package.") from None
    except (OSError, zipfile.BadZipFile):
        raise RecordError(f"{path}: this is not a jar. Pass JMH's, usually target/benchmarks.jar.") from None
    has_xctrace = any(name.endswith("/XCTraceAsmProfiler.class") for name in names)
    return Jar(path, version - _FIRST_CLASS_VERSION, has_xctrace, dict(filter(None, map(_entry, lines))))


def _entry(line: str) -> tuple[str, ForkOptions] | None:
    """None for the layout of an old JMH."""
    try:
        fields = list(_fields(line.removeprefix("JMH ")))
        forks, _warmups, jvm, args, prepend, append = fields[_FORK_FIELDS]
        return f"{fields[0][0]}.{fields[2][0]}", ForkOptions(
            jvm, args, prepend, append, int(forks[0]) if forks else None
        )
    except (ValueError, IndexError):
        return None


def _fields(text: str) -> Iterator[tuple[str, ...]]:
    """E is empty, A and L are lists with their length, and any other tag has one value. Parameters end it."""
    while text and (tag := text[0]) != "M":
        count, text = "0" if tag == "E" else "1", text[2:]
        if tag in "AL":
            count, text = text.split(" ", 1)
        values = []
        for _ in range(int(count)):
            length, text = text.split(" ", 1)
            value, text = text[: int(length)], text[int(length) + 1 :]
            values.append(_decoded(value) if tag == "L" and _ENCODED.fullmatch(value) else value)
        yield tuple(values)


def _decoded(text: str) -> str:
    """JMH's own base64 packs 16-bit characters, with the lowest bits first."""
    digits = text.rstrip("=")
    number = sum(_DIGITS.index(digit) << 6 * place for place, digit in enumerate(digits))
    return number.to_bytes(len(text), "little")[: 6 * len(digits) // 16 * 2].decode("utf-16-le")
