"""Collects the headers and results of a log into trials."""

import re

from msgspec.structs import replace

from asmview.model.log import Mode, Score, Setup, Unread
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.iterations import Iterations
from asmview.parse.jmh.lines import Value
from asmview.parse.jmh.names import same_benchmark, split_label
from asmview.parse.scores.words import is_unit
from asmview.units import NANOSECONDS

_MODES: dict[str, Mode] = {"Throughput": "thrpt", "Average": "avgt", "Sampling": "sample", "Single": "ss"}
_FILES_HEADING = " profiler results:"  # after Async or JFR
_FAILURE_CHARS = 300  # enough for an exception and the start of its message
_NO_PROGRESS = re.compile(r":\s*+[0.,]++\s*+%")
_PLAN = re.compile(
    r"(?P<count>[0-9]{1,9}) iterations?, +(?:(?P<time>[0-9]{1,9}) (?P<unit>\w+)|single-shot) each"
    r"(?:, +(?P<batch>[1-9][0-9]{0,9}) calls per op)?"
)


class Trials:
    """A method that is named for a rule of log.lark takes a line of that rule, and its number."""

    def __init__(self) -> None:
        self.drafts: list[TrialDraft] = []
        self.current: TrialDraft | None = None
        self.unread: list[Unread] = []
        self.title: str | None = None  # of a log that starts next
        self.in_verbose_fork = False  # where the JVM's whole output stands between JMH's lines
        self._iterations = Iterations(TrialDraft(0))
        self._recording: str | None = None
        self._recorded_from = 0  # the place of the first trial below the line that names it
        self._run_ended = False
        self._awaited: str | None = None  # the label of the next measure; "" for the primary one

    def begin(self, line: int, opens_run: bool = False) -> TrialDraft:
        self.current = TrialDraft(line, opens_run=opens_run or self._run_ended, recording=self._recording)
        self._iterations, self.in_verbose_fork = Iterations(self.current), False
        self.drafts.append(self.current)
        self._run_ended, self._awaited = False, None
        return self.current

    def recording(self, line: int, name: str) -> None:
        self.run_complete(line)
        self._recording, self._recorded_from = name.strip() or None, len(self.drafts)

    def setting(self, line: int, name: str, text: str) -> None:
        name, text, trial = str(name), text.strip(), self.current
        if name != "Preparing profilers" and (not trial or trial.started or name in trial.settings):
            trial = self.begin(line)
            trial.label = self.title
        if not trial:
            return
        trial.settings.add(name)
        if name == "Benchmark":
            trial.benchmark = text
        elif name == "Benchmark mode":
            trial.mode = _MODES.get(text.replace(",", " ").partition(" ")[0])
        else:
            trial.setup = _with_setting(trial.setup, name, text)

    def parameters(self, line: int, *params: tuple[str, str]) -> None:
        trial = self.current if self.current and not self.current.started else self.begin(line)
        trial.params = dict(params)

    def progress(self, line: int, text: str) -> None:
        if self.current and not self.current.started and _NO_PROGRESS.search(text):
            self.current.opens_run = True
            if len(self.drafts) > self._recorded_from + 1:  # The recorded invocation broke off.
                self._recording = self.current.recording = None

    def forking(self, line: int, _command: str) -> None:
        self.in_verbose_fork = True

    def fork(self, line: int, *_place: int) -> None:
        if self._start():
            self._iterations.begin_fork()

    def warmup_fork(self, line: int, *_place: int) -> None:
        if self._start():
            self._iterations.begin_fork(is_warmup=True)

    def iteration(self, line: int, text: str) -> None:
        if self._start():
            self._iterations.iteration(text)

    def failure(self, line: int, text: str) -> None:
        self._iterations.end_fork()
        if trial := self._start():
            trial.failure = trial.failure or text.rpartition("<")[2].rstrip(">").removeprefix("failure: ")

    def result(self, line: int, name: str) -> None:
        self._end_forks()
        trial = self.current
        if not trial or trial.score or trial.reports or not _names(trial, name):
            trial = self.begin(line)
        trial.benchmark, trial.started, self._awaited = trial.benchmark or name, True, ""

    def secondary(self, line: int, name: str) -> None:
        self._end_forks()
        benchmark, label = split_label(name)
        benchmark, label = ("", name) if label is None else (benchmark, label)
        trial = self.current
        if not trial or (benchmark and not _names(trial, benchmark)) or (label == "asm" and trial.reports):
            trial = self.begin(line)
        trial.benchmark, trial.started = trial.benchmark or benchmark or None, True
        trial.forks_follow = label == "asm"
        self._awaited = label

    def measure(self, line: int, value: Value, error: float | None, unit: str) -> None:
        trial, label = self.current, self._awaited
        if self._iterations.awaits_score and error is None and is_unit(unit) and not value.approximate:
            self._iterations.score(value.number or 0.0)
            return
        if trial and label is None and not trial.score and error is not None and trial.benchmark:
            # Before JMH 1.5 there is no heading above it. Later, a cut has taken the heading.
            label = None if "JMH version" in trial.settings else ""
        if label == "" and not is_unit(unit):  # It is a profiler's, and a cut has taken its heading.
            label = None
        if trial and label == "" and trial.mode and (trial.mode == "thrpt") != unit.startswith("ops/"):
            # The log is cut, and the header is of another mode.
            benchmark, trial = trial.benchmark, self.begin(line)
            trial.benchmark, trial.started = benchmark, True
        if trial and label is not None and (score := score_of(line, value, error, unit, trial.mode)):
            if label:
                trial.secondary[label] = score
            else:
                trial.score = score
        elif label is None and error is not None:
            self.unread.append(Unread(line, "the heading that names its benchmark is missing"))
        self._awaited = None

    def stray(self, line: int, text: str) -> None:
        """Take a line that fits no rule."""
        self._iterations.secondary(text)
        if self.current and self.current.started and _FILES_HEADING in text:
            self.current.file_headings.append(line)
        if self.current and self.current.failure == "failure":  # JMH prints the exception next.
            self.current.failure = text[:_FAILURE_CHARS]
        elif self._awaited == "" and text[0].isdecimal():
            self.unread.append(Unread(line, "it is cut short, or is not in JMH's form"))
            self._awaited = None

    def run_complete(self, line: int, *_total_time: str) -> None:
        self._end_forks()
        self._run_ended = True
        self.current = self._recording = None

    def _start(self) -> TrialDraft | None:
        """The current trial, whose header is hereby over."""
        if self.current:
            self.current.started = True
        return self.current

    def _end_forks(self) -> None:
        self._iterations.end_fork()
        self.in_verbose_fork = False


def score_of(
    line: int, value: Value, error: float | None, unit: str, mode: Mode | None, count: int | None = None
) -> Score | None:
    if value.number is None:
        return None
    mode = mode or ("thrpt" if unit.startswith("ops/") else None)
    return Score(value.number, error, str(unit), mode, line, value.approximate, count)


def _names(trial: TrialDraft, name: str) -> bool:
    return same_benchmark(trial.benchmark, name) if trial.benchmark else not trial.reports


def _with_setting(setup: Setup, name: str, text: str) -> Setup:
    match name:
        case "VM version":
            return replace(setup, jvm=text)
        case "VM invoker":
            return replace(setup, invoker=text)
        case "VM options":
            return replace(setup, options=text)
        case "Blackhole mode":
            return replace(setup, blackhole=re.split("[(;]", text)[0].strip())
        case "Preparing profilers":
            return replace(setup, profilers=text)
        case "Threads" if threads := re.match("[1-9][0-9]{0,5}", text):
            return replace(setup, threads=int(threads[0]), grouped=" in each group" in text)
        case "Measurement" if plan := _PLAN.match(text):
            unit = NANOSECONDS.get(plan["unit"])
            seconds = int(plan["count"]) * int(plan["time"]) * unit / 1e9 if unit else None
            return replace(setup, seconds=seconds, batch=int(plan["batch"] or 1))
    return setup
