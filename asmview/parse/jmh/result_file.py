"""JMH's -rf json file, which holds scores and no assembly."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Annotated, Any

from msgspec.structs import replace
from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, with_config

from asmview.errors import InputError
from asmview.model.log import ByFork, Mode, Score, Setup, Unread
from asmview.parse.jmh.drafts import ForkDraft, TrialDraft
from asmview.parse.jmh.iterations import secondary_label
from asmview.parse.jmh.lines import Value
from asmview.parse.jmh.summary import agree
from asmview.parse.jmh.trials import score_of
from asmview.parse.numbers import LARGEST_NUMBER
from asmview.parse.outline import Drafts
from asmview.parse.paste.clean import clean, plain, with_line_feeds
from asmview.parse.paste.labels import label_of
from asmview.text import LONGEST_LINE, printable

_OBJECT = re.compile(r'\{(?=\s*+")')
_PERCENTILES = {"50.0": "p0.50", "90.0": "p0.90", "99.0": "p0.99", "99.9": "p0.999", "100.0": "p1.00"}
_MOST_PASSES = 100  # over the text. Each object that is broken costs one.
# As JMH spells them, and as the tools do that load and save its file.
_NO_NUMBERS = ("NaN", "+INF", "-INF", "Infinity", "-Infinity")
_Finite = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
_Number = Annotated[_Finite | None, BeforeValidator(lambda value: None if value in _NO_NUMBERS else value)]
_Histogram = list[tuple[_Finite, Annotated[int, Field(ge=1, le=1 << 63)]]]  # times, and how many had each


@dataclass(frozen=True, kw_only=True)
class _Metric:
    score: _Number
    scoreError: _Number = None
    scoreUnit: str
    scorePercentiles: dict[str, _Number] = field(default_factory=dict)
    rawData: list[list[_Number]] = field(default_factory=list)
    rawDataHistogram: list[list[_Histogram]] = field(default_factory=list)  # in sample mode


@with_config(ConfigDict(coerce_numbers_to_str=True))
@dataclass(frozen=True, kw_only=True)
class _Result:
    benchmark: str
    mode: Mode
    threads: Annotated[int, Field(ge=1, le=1 << 20)] | None = None
    measurementBatchSize: Annotated[int, Field(ge=1, le=1 << 31)] = 1
    jdkVersion: str | None = None
    vmName: str | None = None
    vmVersion: str | None = None
    jvmArgs: list[str] | None = None
    params: dict[str, str] | None = None
    primaryMetric: _Metric
    secondaryMetrics: dict[str, _Metric] = field(default_factory=dict)


_RESULT = TypeAdapter(_Result)


def with_result_files(
    source: str, text: str, outline: Callable[[list[str]], Drafts]
) -> tuple[list[str], Drafts]:
    """The lines around the results, and the outline of both.

    Each result is read by itself, so a file may hold several arrays, be cut, or have text around it.
    """
    results: list[TrialDraft] = []
    unread: list[Unread] = []
    # Cleaning could only harm what is JSON already. It may repair the rest, such as a quoted file.
    rest = _without_results(with_line_feeds(text), results, unread)
    rest = _without_results(clean(rest), results, unread)
    lines = rest.split("\n")
    unread += [Unread(number, "it is cut short, or is not valid JSON") for number in _remains(lines)]
    trials, counters, others = outline([each if len(each) <= LONGEST_LINE else "" for each in lines])
    if unread and not results and not trials:
        line, why = min(unread)
        raise InputError(
            f"{source}: this looks like JMH's -rf json file, but the result at line {line} "
            f"cannot be read: {why}. Pass the whole file, as JMH wrote it."
        )
    # The file may follow the log of the same run.
    logged = {(x.benchmark, x.mode, *sorted(x.params.items())): x.score for x in trials}
    for each in results:
        score = logged.get((each.benchmark, each.mode, *sorted(each.params.items())))
        if not (score and each.score and agree(score, each.score)):
            trials.append(each)
    return lines, Drafts(sorted(trials, key=lambda trial: trial.line), counters, others + unread)


def _without_results(text: str, results: list[TrialDraft], unread: list[Unread]) -> str:
    """The text with blank lines in their place. Each is added to `results` or to `unread`."""
    rest, position, line = [], 0, 1
    for start, end, fields in _objects(text):
        before, breaks = text[position:start], text.count("\n", start, end)
        line += before.count("\n")
        try:
            trial = _trial(_RESULT.validate_python(fields), line)
        except ValidationError as error:
            unread.append(Unread(line, _fault(error)))
        else:
            trial.label = _label(before)
            if trial.score:
                results.append(trial)
            else:
                unread.append(Unread(line, "its score is no number"))
        rest += [before, "\n" * breaks]
        position, line = end, line + breaks
    return "".join(rest) + text[position:]


def _objects(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """The start, end and fields of each whole result, however deep in other JSON it lies."""
    decoder, position, budget = json.JSONDecoder(parse_constant=str), 0, _MOST_PASSES * len(text)
    while budget > 0 and (found := _OBJECT.search(text, position)):
        start, position = found.span()
        try:
            fields, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            budget -= len(text)
            continue
        budget -= end - start
        if "primaryMetric" in fields:
            yield start, end, fields
            position = end


def _remains(lines: list[str]) -> list[int]:
    """A line of each result that is not whole, by the first of these keys that any has left."""
    for key in ("benchmark", "primaryMetric", "jmhVersion"):
        if numbers := [number for number, line in enumerate(lines, 1) if f'"{key}"' in line]:
            return numbers
    return []


def _fault(error: ValidationError) -> str:
    first = error.errors()[0]
    name = printable(".".join(map(str, first["loc"])))
    return f"it lacks {name}" if first["type"] == "missing" else f"its {name} is not as JMH writes it"


def _label(before: str) -> str | None:
    """From the line above an array, unless that is a fence or more JSON."""
    above = re.sub(r"```\w*+$", "", before.rstrip("[ \n\t")).rstrip().rpartition("\n")[2]
    return label_of(plain(above)) if "[" in before and '"' not in above else None


def _trial(result: _Result, line: int) -> TrialDraft:
    version = [result.jdkVersion and f"JDK {result.jdkVersion}", result.vmName, result.vmVersion]
    trial = TrialDraft(line, benchmark=printable(result.benchmark), mode=result.mode)
    trial.params = {printable(name): printable(value) for name, value in (result.params or {}).items()}
    trial.setup = Setup(
        jvm=printable(", ".join(filter(None, version))) or None,
        options=printable(" ".join(result.jvmArgs or [])),
        threads=result.threads,
        batch=result.measurementBatchSize,
    )
    trial.score = _score(result.primaryMetric, result.mode, line)
    trial.forks = [ForkDraft(list(fork)) for fork in _iterations(result.primaryMetric)]
    if result.mode == "sample" and trial.score:
        for percent, value in result.primaryMetric.scorePercentiles.items():
            if percent in _PERCENTILES and value is not None:
                trial.secondary[_PERCENTILES[percent]] = replace(
                    trial.score, value=value, error=None, count=None
                )
    for label, metric in result.secondaryMetrics.items():
        if score := _score(metric, result.mode, line):
            name = printable(secondary_label(result.benchmark, label))
            trial.secondary[name] = replace(score, forks=_iterations(metric))
    return trial


def _iterations(metric: _Metric) -> ByFork:
    """The score of each. That of a histogram is its mean, as in the log."""
    means = [[fmean(*zip(*each, strict=True)) for each in fork if each] for fork in metric.rawDataHistogram]
    forks = means or [[each for each in fork if each is not None] for fork in metric.rawData]
    return tuple(tuple(fork) for fork in forks if fork)


def _score(metric: _Metric, mode: Mode, line: int) -> Score | None:
    samples = sum(count for fork in metric.rawDataHistogram for each in fork for _, count in each)
    count = samples or sum(map(len, metric.rawData)) or None
    return score_of(line, Value(metric.score), metric.scoreError, printable(metric.scoreUnit), mode, count)
