"""Finds and reads the files of savePerf and saveLog."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from asmview.model.log import Report, Trial
from asmview.model.stacks import Stacks
from asmview.parse.jitlog.index import Log
from asmview.parse.jitlog.perf_script import samples_of
from asmview.parse.jitlog.samples import Samples
from asmview.parse.jitlog.saved import are_its_samples, is_its_log, with_saved
from asmview.sources.files import opened, own_name
from asmview.text import printable

MOST_LOG_BYTES = 1_000_000_000  # It is read by blocks, so this bounds only time and temporary space.
MOST_PERF_BYTES = 100_000_000  # It is held whole. This is over a million samples.
# Without the file of savePerf, and without that of saveLog.
_LOSSES = ("instructions have only the shares that JMH printed", "the JIT's reasons are missing")


def with_saved_files(trial: Trial, folders: Sequence[Path]) -> Trial:
    """With what the files add to the report that names them."""
    troubles: list[str] = []
    named = next((report for report in trial.reports if any(report.files)), Report())
    perf_path, log_path = paths = [_find(name, folders) for name in named.files]
    with opened(perf_path, MOST_PERF_BYTES, troubles) as file:
        perf = (printable(str(perf_path)), file.read()) if file else None
    with open_log(log_path, troubles) as log:
        for name, path, loss in zip(named.files, paths, _LOSSES, strict=True):
            if name and not path and any(paths):
                troubles.append(f"{printable(own_name(name))} is not with the other saved file, so {loss}.")
        return _joined(trial, perf, log, troubles)


def with_jvm_log(
    trial: Trial, folders: Sequence[Path], addresses_in: Callable[[Trial, Stacks, Log], Samples | None]
) -> Trial:
    """With the code at the addresses of its call stacks, from the file that -XX:LogFile names."""
    names = re.findall(r"-XX:LogFile=(.+?) *(?= -|$)", trial.setup.options or "")
    report = trial.reports[-1] if trial.reports else Report()
    if not names or not report.stacks or report.samples or all(x.address is None for x in report.stacks.cpu):
        return trial
    troubles: list[str] = []
    beside = Path(report.stacks.source).parent
    with open_log(path := _find(names[-1], [beside, *folders]), troubles) as log:
        if log and (samples := addresses_in(trial, report.stacks, log)):
            report = with_saved(report, samples, log)
        elif log:
            troubles.append(
                f"{log.source} is not used, because the sampled code is not in it. A later run may have "
                "overwritten it; asmview record keeps the files of each run apart."
            )
    if not path:
        name = printable(own_name(names[-1]))
        troubles.append(
            f"{name} is not beside the report, so instructions and the JIT's reasons are missing."
        )
    troubles = list(dict.fromkeys([*trial.reports[-1].saved.troubles, *troubles, *report.saved.troubles]))
    report = replace(report, saved=replace(report.saved, troubles=tuple(troubles)))
    return replace(trial, reports=(*trial.reports[:-1], report))


@contextmanager
def open_log(path: Path | None, troubles: list[str]) -> Iterator[Log | None]:
    """HotSpot's log, plain or in gzip. Why it is not there, or only in part, is added to `troubles`."""
    with opened(path, MOST_LOG_BYTES, troubles) as file:
        yield Log(printable(str(path)), file) if file else None


def _joined(trial: Trial, perf: tuple[str, bytes] | None, log: Log | None, troubles: list[str]) -> Trial:
    """Every fork writes to the same two names, so at most one fork has them, usually the last."""
    reports, owner = list(trial.reports), None
    for place, report in reversed(list(enumerate(reports))):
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


def _find(path: str | None, folders: Sequence[Path]) -> Path | None:
    """A report can name any path, so only the file's own name counts."""
    name = own_name(path or "")
    places = (folder / f"{name}{ending}" for folder in folders for ending in ("", ".gz"))
    try:
        return next((place for place in places if place.is_file()), None) if name else None
    except OSError:  # such as a name that is too long
        return None
