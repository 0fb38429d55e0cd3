"""Finds and reads the files of savePerf and saveLog."""

import gzip
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from asmview.model.log import Report, Trial
from asmview.parse.jitlog.index import Log
from asmview.parse.jitlog.samples import samples_of
from asmview.parse.jitlog.saved import are_its_samples, is_its_log, with_saved
from asmview.sources.text import MOST_BYTES
from asmview.text import printable

_CHUNK = 1 << 18
# Without the file of savePerf, and without that of saveLog.
_LOSSES = ("instructions have only the shares that JMH printed", "the JIT's reasons are missing")


def with_saved_files(trial: Trial, folders: Sequence[Path]) -> Trial:
    """Every fork writes to the same two names, so at most one fork has them, usually the last."""
    troubles: list[str] = []
    named = next((report for report in trial.reports if any(report.files)), Report())
    paths = [_find(name, folders) for name in named.files]
    perf, text = (_read(path, troubles) if path else None for path in paths)
    for name, path, loss in zip(named.files, paths, _LOSSES, strict=True):
        if name and not path and any(paths):
            troubles.append(f"{printable(_own_name(name))} is not with the other saved file, so {loss}.")
    log = Log(*text) if text else None
    reports, owner = list(trial.reports), None
    for place, report in reversed(list(enumerate(reports)) if perf or log else []):
        samples = samples_of(perf[1], report) if perf else None
        samples = samples if samples and are_its_samples(samples, report, log) else None
        own_log = log if log and is_its_log(log, report, samples) else None
        if samples or own_log:
            owner, reports[place] = place, with_saved(report, samples, own_log)
            if perf and samples and samples.is_cut(report):
                troubles.append(
                    f"{perf[0]} has only {samples.taken:,} of the {report.samples:,} samples, "
                    "so the shares of compiled code are estimated from those."
                )
            perf, log = None if samples else perf, None if own_log else log
            break
    if strangers := [name for name in (perf and perf[0], log and log.source) if name]:
        troubles.append(
            f"{' and '.join(strangers)} {'are' if len(strangers) > 1 else 'is'} not used, because "
            "the samples or addresses of this report are not there. A copy may be cut short, or a later run "
            "may have overwritten the files; asmview record keeps those of each run apart."
        )
    if troubles:
        at = -1 if owner is None else owner
        saved = reports[at].saved
        reports[at] = replace(reports[at], saved=replace(saved, troubles=(*troubles, *saved.troubles)))
    return replace(trial, reports=tuple(reports))


def _own_name(path: str) -> str:
    return re.split(r"[/\\:]", path)[-1]


def _find(path: str | None, folders: Sequence[Path]) -> Path | None:
    """A report can name any path, so only the file's own name counts."""
    name = _own_name(path or "")
    places = (folder / f"{name}{ending}" for folder in folders for ending in ("", ".gz"))
    try:
        return next((place for place in places if place.is_file()), None) if name else None
    except OSError:  # such as a name that is too long
        return None


def _read(path: Path, troubles: list[str]) -> tuple[str, bytes] | None:
    name, chunks, size = printable(str(path)), [], 0
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            while chunk := file.read1(_CHUNK):
                chunks.append(chunk)
                if (size := size + len(chunk)) > MOST_BYTES:
                    troubles.append(f"{name} is not used: it is past the limit of {MOST_BYTES // 10**6} MB.")
                    return None
        if not chunks:
            troubles.append(f"{name} is empty. Copy the whole file, or run the benchmark again.")
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is cut or damaged"
        troubles.append(f"{name} {'is read only in part' if chunks else 'cannot be read'}: {cause}.")
    return (name, b"".join(chunks)) if chunks else None
