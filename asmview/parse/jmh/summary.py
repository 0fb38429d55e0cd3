"""JMH's tables of scores, as text or as a sheet, and how their rows join the trials above them."""

import csv
import math
import re
from collections import defaultdict
from typing import NamedTuple, cast, get_args

from asmview.model.log import Mode, Score
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.lines import Value
from asmview.parse.jmh.trials import Trials, same_benchmark, score_of, split_label
from asmview.parse.numbers import decimal


class ScoreRow(NamedTuple):
    name: str
    params: dict[str, str]
    score: Score
    threads: int | None = None


class Summary:
    """The table being read. Each public method but `close` takes a line, as those of Trials do."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._joined = 0  # the trials before this one belong to earlier tables
        self._rows: list[ScoreRow] = []
        self._parameters: list[str] = []
        self._sheet: tuple[str, list[str]] | None = None  # its delimiter and columns

    def summary_heading(self, line: int, *parameters: str) -> None:
        self.close()
        self._parameters = [name.strip("()") for name in parameters]

    def summary_row(
        self, line: int, label: str, mode: Mode, value: Value, error: float | None, unit: str
    ) -> None:
        name, *values = re.split(r"\s{2,}|\t", label.strip())
        if " " in name or len(values) != len(self._parameters):  # The paste collapsed the spaces.
            name, *values = label.split(maxsplit=len(self._parameters) or -1)
        names = self._parameters or [f"param{place}" for place in range(1, len(values) + 1)]
        if score := score_of(line, value, error, unit, cast(Mode, str(mode))):
            self._rows.append(ScoreRow(name, _used(dict(zip(names, values, strict=False))), score))

    def sheet_heading(self, line: int, text: str) -> None:
        self.close()
        delimiter = next(char for char in text.partition("Benchmark")[2] if char in ",;|\t")
        self._sheet = delimiter, _cells(text, delimiter)

    def sheet_row(self, line: int, text: str) -> bool:
        """Whether the line was a row of the open sheet."""
        if not self._sheet:
            return False
        cells = dict(zip(self._sheet[1], _cells(text, self._sheet[0]), strict=False))
        mode, value, threads = cells.get("Mode"), _number(cells.get("Score")), _number(cells.get("Threads"))
        if mode not in get_args(Mode):
            return False
        error = _number(cells.get("Score Error (99.9%)"))
        params = {
            name.removeprefix("Param: "): cell for name, cell in cells.items() if name.startswith("Param: ")
        }
        if score := score_of(line, Value(value), error, cells.get("Unit", ""), cast(Mode, mode)):
            self._rows.append(ScoreRow(cells["Benchmark"], _used(params), score, int(threads or 1)))
        return True

    def close(self) -> None:
        rows, self._rows = self._rows, []
        if not rows:
            return
        self._parameters, self._sheet = [], None
        trials = self._trials
        above = trials.drafts[self._joined :]
        alone = len({(split_label(row.name)[0], *row.params.values()) for row in rows}) == 1
        if alone and len(above) == 1 and not above[0].benchmark:  # A fragment with its score below it.
            above[0].benchmark = split_label(rows[0].name)[0]
        by_method: dict[str, list[TrialDraft]] = defaultdict(list)
        for trial in above:
            by_method[_method(trial.benchmark or "")].append(trial)
        joined: dict[tuple[object, ...], TrialDraft] = {}
        for row in rows:
            benchmark, label = split_label(row.name)
            key = (benchmark, row.score.mode, *row.params.items())
            if key not in joined or (label is None and joined[key].summarised):
                trial = _trial_of(row, benchmark, by_method[_method(benchmark)]) or trials.begin(
                    row.score.line
                )
                trial.opens_run = trial.opens_run and not (joined and trial.line == row.score.line)
                joined[key] = trial
            _fill(joined[key], row, benchmark, label)
        self._joined = len(trials.drafts)
        last = trials.drafts[-1]
        trials.run_complete(last.line)
        if alone and not last.reports and not last.settings:  # A fragment may follow its score.
            trials.current = last


def _trial_of(row: ScoreRow, benchmark: str, candidates: list[TrialDraft]) -> TrialDraft | None:
    def fits(trial: TrialDraft) -> bool:
        # A pasted result has lost its header, and so its parameters. Its score tells which row is its own.
        lost = (
            not trial.settings
            and not trial.params
            and (not trial.score or trial.score.value == row.score.value)
        )
        named = same_benchmark(trial.benchmark or "", benchmark)
        return named and trial.mode in (None, row.score.mode) and (trial.params == row.params or lost)

    trial = next(filter(fits, candidates), None)
    if trial:
        candidates.remove(trial)
    return trial


def _fill(trial: TrialDraft, row: ScoreRow, benchmark: str, label: str | None) -> None:
    trial.benchmark = max(trial.benchmark or "", benchmark, key=len)
    trial.params, trial.mode, trial.started = row.params, row.score.mode, True
    trial.setup = trial.setup._replace(threads=trial.setup.threads or row.threads)
    if label is not None:
        trial.secondary.setdefault(label, row.score)
        return
    trial.summarised = True
    if not trial.score or not trial.score.mode:
        trial.score = row.score


def _method(benchmark: str) -> str:
    return benchmark.rpartition(".")[2]


def _used(params: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in params.items() if value not in ("N/A", "")}


def _cells(text: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([text.strip("|")], delimiter=delimiter), [])]


def _number(text: str | None) -> float | None:
    try:
        value = decimal(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) and value >= 0 else None
