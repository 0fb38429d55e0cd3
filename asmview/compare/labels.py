"""Names runs by what differs between them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from asmview.errors import UsageError
from asmview.profile.measurement import Measurement
from asmview.profile.passes import compiler_of
from asmview.profile.vm_options import options_of, shown
from asmview.text import printable
from asmview.units import commonest, listed

Runs = Sequence[Sequence[Measurement]]


class Run(NamedTuple):
    position: int  # from 1
    label: str
    source: str
    jvm: str | None


def runs_of(runs: Runs, names: Sequence[str] = ()) -> list[Run]:
    """`names` are the user's own, for the first runs."""
    if len(names) > len(runs):
        raise UsageError(
            f"--label: there are {len(names)} labels for {len(runs)} runs. Give one for each run."
        )
    labels = [*map(printable, names), *_labels(runs)[len(names) :]]
    repeated = {label for label, count in Counter(labels).items() if count > 1 or not label}
    return [
        Run(
            at,
            f"{label} #{at}".strip() if label in repeated else label,
            run[0].trial.source,
            run[0].trial.setup.jvm,
        )
        for at, (label, run) in enumerate(zip(labels, runs, strict=True), 1)
    ]


def baseline_of(runs: list[Run], wanted: int | str) -> Run:
    found = [run for run in runs if wanted in (run.label, run.source)] or [
        run for run in runs if str(wanted) == str(run.position)
    ]
    if not found:
        choices = listed([f"{run.position} ({run.label})" for run in runs], 8, "or")
        raise UsageError(f"--baseline {wanted}: no run has that number or label. Pick {choices}.")
    return found[0]


def _labels(runs: Runs) -> list[str]:
    titles = [run[0].trial.label or "" for run in runs]
    if all(titles) and len(set(titles)) == len(titles):
        return titles
    releases = [f"JDK {release}" if (release := run[0].trial.setup.release) else "" for run in runs]
    compilers = [compiler_of(*(fork for each in run for fork in each.forks)) for run in runs]
    if len(set(releases)) == 1:
        labels = compilers if len(set(compilers)) > 1 else [""] * len(runs)
    else:  # The usual compiler goes without saying.
        labels = [
            f"{x} {y}".strip() if y != commonest(compilers) else x
            for x, y in zip(releases, compilers, strict=True)
        ]
    for facet in _FACETS:
        alike: dict[str, list[int]] = defaultdict(list)
        for at, label in enumerate(labels):
            alike[label].append(at)
        for group in (group for label, group in alike.items() if len(group) > 1 or not label):
            values = facet([runs[at] for at in group])
            if len(set(values)) > 1 or len(group) == 1:
                for at, value in zip(group, values, strict=True):
                    is_longer = value.startswith(f"{labels[at]}.")
                    labels[at] = value if is_longer else f"{labels[at]} {value}".strip()
    return labels


def _options(runs: Runs) -> list[str]:
    options = [options_of(run[0].trial.setup) for run in runs]
    shared = set.intersection(*map(set, options))
    own = [[shown(x).removeprefix("-XX:") for x in each if x not in shared] for each in options]
    is_known = all(run[0].trial.setup.options is not None for run in runs) and any(own)
    return [" ".join(each) or "default" if is_known else "" for each in own]


def _files(runs: Runs) -> list[str]:
    """Less the words that all the paths share."""
    paths = [
        re.split(r"[./\\]", str(PurePath(run[0].trial.source).with_suffix("")))
        if PurePath(run[0].trial.source).name
        else [""]
        for run in runs
    ]
    shared = set.intersection(*map(set, paths)) if len(runs) > 1 else set(paths[0][:-1])
    return [".".join(word for word in path if word not in shared) for path in paths]


def _each(facet: Callable[[Measurement], str | None]) -> Callable[[Runs], list[str]]:
    return lambda runs: [facet(run[0]) or "" for run in runs]


_FACETS: tuple[Callable[[Runs], list[str]], ...] = (
    _options,
    _each(lambda first: first.trial.label),
    _each(lambda first: (first.trial.setup.jvm or "").partition(",")[0].removesuffix("-internal")),
    _files,
    _each(lambda first: ((threads := first.trial.setup.threads) and f"-t {threads}") or None),
)
