"""The only code that chains sources, parsing, analysis and comparison."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from asmview.answers.analysis import Analysis, examine, joined
from asmview.answers.diff import Diff, explain
from asmview.answers.series import Series
from asmview.compare.labels import Run, baseline_of, runs_of
from asmview.compare.pairing import Varied, pair
from asmview.compare.sides import Both
from asmview.errors import InputError, UsageError
from asmview.model.log import Trial
from asmview.parse.document import OutlinedText
from asmview.profile.forks import one_fork
from asmview.profile.measurement import Measurement, measure
from asmview.profile.passes import profiles_of
from asmview.profile.results import Profile
from asmview.profile.stacks.addresses import addresses_in
from asmview.profile.uses import matching
from asmview.sources.edits import read_edits
from asmview.sources.java import SourceTree
from asmview.sources.reader import Progress, Reader
from asmview.sources.saved import with_jvm_log, with_saved_files
from asmview.sources.stacks import read_stack_files
from asmview.units import counted, listed, titled

# So many names fit an error message of a line or two.
_OFFERED_ROUTINES = 5  # of each profile
_OFFERED_BENCHMARKS = 8


class Request(Struct, frozen=True):
    """Which benchmarks are wanted, and where to say what is being done."""

    benchmark: str | None = None  # part of the name; a final $ ties it to the end
    params: dict[str, list[str]] = field(default_factory=dict)
    asm: bool = False
    progress: Progress = lambda _: None
    saved: tuple[Path, ...] = ()  # further folders with the files of savePerf and saveLog
    labels: tuple[str, ...] = ()  # of the runs of a diff
    baseline: int | str = 1  # the label or the number of the run that the others are set against
    own: tuple[str, ...] = ()  # the packages of the user's own code, in place of the benchmark's

    def names(self, benchmark: str | None) -> bool:
        return not self.benchmark or self.benchmark.lower() in f"{benchmark or ''}$".lower()

    def wants(self, benchmark: str | None, params: dict[str, str]) -> bool:
        return self.names(benchmark) and all(
            params.get(name) in values for name, values in self.params.items()
        )


EVERYTHING = Request()


def load(sources: Sequence[str], request: Request = EVERYTHING) -> Analysis:
    return _analyse([document for group in _read(sources, request) for document in group], request)


def diff(a: Analysis, b: Analysis, request: Request = EVERYTHING, varied: Varied | None = None) -> Diff:
    _, (only,) = _diffs([a, b], request, varied)
    return only


def diff_runs(runs: Sequence[Analysis], request: Request = EVERYTHING) -> Diff | Series:
    """Each against the baseline. A single analysis has to hold several runs."""
    if len(runs := runs[0].apart() if len(runs) == 1 else runs) < 2:
        name = runs[0].measurements[0].trial.source if runs else "the list of sources"
        raise UsageError(
            f"{name}: it holds {counted(len(runs), 'run')}, and diff needs two. "
            "Give a second source, or pick two benchmarks or parameter values with --a and --b."
        )
    named, diffs = _diffs(runs, request, None)
    return (
        diffs[0]
        if len(runs) == 2
        else Series(named, list(runs[diffs[0].runs.a.position - 1].measurements), diffs)
    )


def _diffs(runs: Sequence[Analysis], request: Request, varied: Varied | None) -> tuple[list[Run], list[Diff]]:
    named = runs_of([each.measurements for each in runs], request.labels)
    sides = [each.measurements for each in runs]
    sides[: len(request.labels)] = [
        [replace(x, trial=replace(x.trial, label=label)) for x in side]
        for side, label in zip(sides, request.labels, strict=False)
    ]
    base = baseline_of(named, request.baseline)
    return named, [
        explain(
            pair(sides[base.position - 1], side, varied or Varied()),
            Both(base, run),
            request.asm,
            request.progress,
        )
        for run, side in zip(named, sides, strict=True)
        if run != base
    ]


def diff_sources(sources: Sequence[str], request: Request) -> Diff | Series:
    return diff_runs([_analyse(group, request) for group in _read(sources, request)], request)


def diff_within(source: str, a: str, b: str, request: Request) -> Diff:
    """Two benchmarks, or two parameter values, of one log."""
    analysis = load([source], request)
    first, second = _pick(analysis, "--a", a), _pick(analysis, "--b", b)
    if any(each in second.measurements for each in first.measurements):
        raise UsageError(f"--a {a} and --b {b} match some of the same benchmarks. Spell them out further.")
    terms = [term for text in (a, b) for term in text.split(",")]
    params = frozenset(term.partition("=")[0].strip() for term in terms if "=" in term)
    return diff(first, second, request, Varied(any("=" not in term for term in terms), params))


def show_or_diff(sources: Sequence[str], request: Request) -> Analysis | Diff | Series:
    """Runs are compared if they have something to compare, and otherwise shown."""
    parts = [_analyse(group, request) for group in _read(sources, request)]
    runs = parts if len(parts) > 1 else parts[0].apart()
    if len(runs) > 1 and (result := diff_runs(runs, request)).has_something:
        return result
    return joined(parts)


def narrowed(analysis: Analysis, fork: int | None, routine: str | None) -> Analysis:
    """The profiles of one fork, and those that show a routine."""
    if fork:
        forks = max((profile.fork or 0 for profile in analysis.profiles), default=0)
        if fork > forks:
            raise InputError(f"--fork {fork}: the log has reports of {counted(forks, 'fork')}.")
        analysis = _only(analysis, lambda profile: profile.fork == fork)
    if routine:
        names = dict.fromkeys(
            each.name for profile in analysis.profiles for each in profile.routines[:_OFFERED_ROUTINES]
        )
        analysis = _only(analysis, lambda profile: bool(matching(profile, routine)))
        if not analysis.profiles:
            hottest = listed(list(names), _OFFERED_ROUTINES + 1) or "none"
            raise InputError(f"--routine {routine}: no such routine is seen. The hottest are: {hottest}.")
    return analysis


def _only(analysis: Analysis, wanted: Callable[[Profile], bool]) -> Analysis:
    kept = (replace(x, forks=tuple(filter(wanted, x.forks)), counters=[]) for x in analysis.measurements)
    return Analysis([each for each in kept if each.forks])


def source_lines(folder: Path) -> Callable[[str, int | None], str | None]:
    return SourceTree(folder).line


def _read(sources: Sequence[str], request: Request) -> list[list[OutlinedText]]:
    with Reader(request.progress, request.names, request.saved) as reader:
        groups = reader.read(sources)
    documents = [document for group in groups for document in group]
    if any(trial.stack_files for document in documents for trial in document.trials):
        request.progress("Reading call stacks")
        read_stack_files(documents, request.wants)
    return groups


def _analyse(documents: list[OutlinedText], request: Request) -> Analysis:
    logs = (_trials(document, request) for document in documents)
    analysis = examine(measure(logs, request.progress))
    if not analysis.measurements:
        trials = [trial for document in documents for trial in document.trials if trial.benchmark]
        names = [titled(trial.benchmark, trial.params if request.params else {}) for trial in trials]
        raise InputError(f"{documents[0].source}: nothing matches --benchmark or --param. {_choices(names)}")
    return analysis


def _trials(document: OutlinedText, request: Request) -> list[Trial]:
    trials = [replace(each, own=request.own) for each in document.read(request.wants, request.progress)]
    if not document.folders:
        return trials
    edits = {name: read_edits(name, document.folders) for name in {x.recording for x in trials} if name}
    trials = [replace(each, edits=edits.get(each.recording or "")) for each in trials]
    for place, trial in enumerate(trials):
        if any(name for report in trial.reports for name in report.files):
            request.progress(f"Reading the saved files of benchmark {place + 1} of {len(trials)}")
            trials[place] = with_saved_files(trial, document.folders)
        else:
            trials[place] = with_jvm_log(trial, document.folders, addresses_in)
    return trials


def _pick(analysis: Analysis, flag: str, text: str) -> Analysis:
    """`text` is a benchmark, NAME=VALUE, or several with commas. A whole name beats a part of one."""
    picked = analysis
    for term in map(str.strip, text.split(",")):
        parts = (picked.part(test) for test in _tests(term))
        found = next((part for part in parts if part.measurements), None) or _fork(picked, term)
        if not found:
            names = [
                titled(x.trial.benchmark, x.trial.params if "=" in term else {}, x.trial.label or "")
                for x in analysis.measurements
            ]
            raise InputError(f"{flag} {text}: nothing matches. {_choices(names)}")
        picked = found
    return picked


def _fork(analysis: Analysis, term: str) -> Analysis | None:
    """Each benchmark's fork N alone, for fork=N."""
    if not (number := re.fullmatch(r"fork *= *([0-9]{1,6})", term)):
        return None
    trials = list(filter(None, (one_fork(each.trial, int(number[1])) for each in analysis.measurements)))
    if not trials:
        raise InputError(f"{term}: the log has no iterations of such a fork. Pass JMH's whole output.")
    return examine(Measurement(trial, tuple(profiles_of(trial))) for trial in trials)


def _tests(term: str) -> list[Callable[[Measurement], bool]]:
    name, equals, value = term.partition("=")
    if equals:
        return [lambda each: each.trial.params.get(name.strip()) == value.strip()]
    return [
        lambda each: f".{each.trial.benchmark or each.trial.label}".endswith(f".{term}"),
        lambda each: Request(term).names(each.trial.benchmark or each.trial.label),
    ]


def _choices(names: list[str]) -> str:
    short = list(
        dict.fromkeys(
            ".".join(name.partition(" (")[0].split(".")[-2:]) + "".join(name.partition(" (")[1:])
            for name in names
            if name
        )
    )
    return (
        f"There {'is' if len(short) == 1 else 'are'} {listed(short, _OFFERED_BENCHMARKS)}."
        if short
        else "It names no benchmark."
    )
