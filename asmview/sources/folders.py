"""Which files of a folder may be reports, and where `record` keeps a report's saved files."""

import re
from pathlib import Path

from asmview.errors import InputError
from asmview.text import printable

MOST_FILES = 200  # in a folder; one with more was probably named by mistake
_STACK_FILE = re.compile(r".+\.jfr(?:\.txt)?(?:\.gz)?|(?:collapsed-.+\.csv|summary-.+\.txt)(?:\.gz)?")
_NO_REPORTS = (".gz", ".perf", ".perfbin", ".jar", ".zip", ".class", ".java", ".html", ".png", ".svg")


def saved_folder(report: Path) -> Path:
    return report.parent / f"{report.stem}.saved"


def reports_in(folder: Path) -> list[Path]:
    name = printable(str(folder))
    try:
        paths = [
            x for x in sorted(folder.iterdir()) if x.suffix not in _NO_REPORTS and not x.name.startswith(".")
        ]
        if len(paths) > MOST_FILES:
            raise InputError(
                f"{name}: more than the limit of {MOST_FILES} files. Name the reports that you want."
            )
        return [path for path in paths if path.is_file() and not _is_hotspot_log(path)]
    except OSError as error:
        raise InputError(f"{name}: cannot read all of it ({error.strerror}). Name a report in it.") from None


def is_saved_file(path: Path) -> bool:
    return path.suffix in (".gz", ".perf", ".perfbin") or _is_hotspot_log(path)


def is_stack_file(path: Path) -> bool:
    """Whether it has a name that JMH gives to call stacks."""
    return bool(_STACK_FILE.fullmatch(path.name))


def _is_hotspot_log(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<hotspot_log" in file.read(200)
