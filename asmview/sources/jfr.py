"""A .jfr file to text, through the JDK's own reader."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from asmview.errors import InputError
from asmview.text import printable
from asmview.trust import is_private

_PROGRAM = Path(__file__).with_name("JfrStacks.java")
_DAMAGED = 3  # the program's status for a file that it cannot read
_MOST_SECONDS = (
    120  # The JDK's reader can loop on a damaged file. The largest good one takes a tenth of this.
)
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
# These are meant for the user's own programs, and may add an agent or another collector.
_JAVA_SETTINGS = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS", "CLASSPATH")
_REMEDY = "Set JAVA_HOME to a JDK of version 11 or later, or record with -prof async:output=collapsed."


def recording_text(name: str, recording: bytes, java: Path | None = None) -> str:
    """The call stacks of a recording, as text that opens without a JDK and has none of its environment."""
    java = java or find_java()
    if not java:
        raise InputError(f"{name}: reading a .jfr file takes a JDK, and there is none on PATH. {_REMEDY}")
    try:
        # The folder is also where Java runs, so that it finds no classes but the program's.
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "recording.jfr").write_bytes(recording)
            classes = _compiled(java, folder)
            program = ["-cp", str(classes), _PROGRAM.stem] if classes else [str(_PROGRAM)]
            done = _run([str(java), *_QUICK_START, *program, "recording.jfr", "stacks.txt"], folder)
            if done.returncode == 0:
                return (Path(folder) / "stacks.txt").read_text(encoding="utf-8")
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{name}: the JDK did not finish reading it in {_MOST_SECONDS} s, so it may be damaged. "
            "Record again."
        ) from None
    except OSError as error:
        raise InputError(f"{name}: cannot run Java to read it ({error.strerror}). {_REMEDY}") from None
    if done.returncode == _DAMAGED:
        raise InputError(f"{name}: this .jfr file is cut or damaged. Copy the whole file, or record again.")
    cause = (done.stderr or done.stdout).decode(errors="replace").strip().partition("\n")[0][:200]
    raise InputError(f"{name}: {printable(f'{java} cannot read it ({cause})')}. {_REMEDY}")


def find_java() -> Path | None:
    home = os.environ.get("JAVA_HOME")
    found = (home and shutil.which("java", path=Path(home) / "bin")) or shutil.which("java")
    return Path(found).absolute() if found else None


def _compiled(java: Path, folder: str) -> Path | None:
    """The folder of the program's classes. They are kept where nobody else can write, or nowhere."""
    digest = hashlib.sha256(_PROGRAM.read_bytes()).hexdigest()[:16]
    with suppress(OSError):
        cache = user_cache_path("asmview").resolve()
        classes = cache / f"jfr-{digest}"
        if not is_private(classes):
            return None
        if not classes.exists():
            _compile(java, classes, folder)
        if (classes / f"{_PROGRAM.stem}.class").exists() and all(map(is_private, classes.iterdir())):
            return classes
    return None


def _compile(java: Path, classes: Path, folder: str) -> None:
    javac = shutil.which("javac", path=java.resolve().parent)
    if not javac:
        return
    for each in reversed(classes.parents):
        if not each.exists():
            each.mkdir(mode=0o700, exist_ok=True)
    # Another process may compile at the same time, so the classes appear all at once.
    with tempfile.TemporaryDirectory(dir=classes.parent) as draft:
        built = Path(draft) / "classes"
        built.mkdir(mode=0o700)
        options = ["--release", "11", "-proc:none", "-XDstringConcat=inline", "-d", str(built)]
        if _run([javac, *options, str(_PROGRAM)], folder).returncode == 0:
            for file in built.iterdir():
                file.chmod(0o600)
            with suppress(OSError):
                built.rename(classes)


def _run(command: list[str], folder: str) -> subprocess.CompletedProcess[bytes]:
    environment = {name: value for name, value in os.environ.items() if name not in _JAVA_SETTINGS}
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=folder,
        env=environment,
        timeout=_MOST_SECONDS,
    )
