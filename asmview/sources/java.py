"""The source lines of methods, for --source."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from asmview.errors import InputError
from asmview.sources.text import read_file
from asmview.text import printable

_EXTENSIONS = (".java", ".kt", ".scala", ".groovy")


class SourceTree:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(
                f"{printable(str(folder))}: no such folder. Give --source the root of the Java sources."
            )
        self._folder = folder
        self._lines: dict[str, list[str]] = {}

    def line(self, method: str, number: int | None) -> str | None:
        holder = method.partition("::")[0].partition("$")[0]
        if holder not in self._lines:
            self._lines[holder] = self._read(holder)
        lines = self._lines[holder]
        return printable(lines[number - 1].strip().expandtabs(4)) if number and number <= len(lines) else None

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for path in sorted(self._folder.rglob("*")):
            if path.suffix in _EXTENSIONS and path.is_file():
                files[path.stem].append(path)
        return files

    def _read(self, holder: str) -> list[str]:
        """A file counts only if it declares the class's package: java.util.List is not anyone's List.java."""
        package, _, name = holder.rpartition(".")
        for path in self._files.get(name) or self._files.get(name.removesuffix("Kt"), []):
            lines = read_file(str(path)).text.replace("\r\n", "\n").split("\n")
            declared = [
                line.split()[1].rstrip(";") for line in map(str.strip, lines) if line.startswith("package ")
            ]
            if ".".join(declared) == package:
                return lines
        return []
