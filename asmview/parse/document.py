"""Text to trials: outline it, select benchmarks, and only then read their listings."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from asmview.model.counters import CounterBlock
from asmview.model.log import Score, Trial, Unread
from asmview.parse.jmh.drafts import ForkDraft, TrialDraft
from asmview.parse.jmh.report import build_report
from asmview.parse.jmh.unwanted import Named
from asmview.parse.perfstat.blocks import perfnorm_block
from asmview.parse.scores.nameless import nameless_scores
from asmview.parse.stacks.blocks import outline_with_stacks
from asmview.parse.stacks.forks import with_fork_stacks

RESULT_FILE = '"primaryMetric"'  # what gives JMH's -rf json away
Selector = Callable[[str | None, dict[str, str]], bool]


class OutlinedText(Struct, frozen=True):
    """A text that is outlined, and whose listings are still unread."""

    source: str
    lines: list[str]
    trials: list[TrialDraft]
    counters: list[CounterBlock]
    unread: list[Unread]
    folders: tuple[Path, ...] = ()  # where its saved files may be

    @property
    def empty(self) -> bool:
        return not self.trials and not self.counters

    @property
    def profiled(self) -> bool:
        """Whether it holds more than scores."""
        return bool(self.counters) or any(
            trial.reports or trial.counters or trial.stacks or trial.stack_files or perfnorm_block(trial)
            for trial in self.trials
        )

    def read(
        self, wanted: Selector = lambda *_: True, progress: Callable[[str], None] = lambda _: None
    ) -> list[Trial]:
        chosen = [trial for trial in self.trials if wanted(trial.benchmark, trial.params)]
        trials, starts = [], [draft.line for draft in chosen]
        near: dict[int, list[Unread]] = defaultdict(list)
        for each in self.unread:
            near[max(1, bisect_right(starts, each.line))].append(each)
        for place, draft in enumerate(chosen, 1):
            progress(f"Reading benchmark {place} of {len(chosen)}")
            trials.append(self._trial(draft, tuple(near[place])))
        blocks = enumerate(self.counters, max((trial.run for trial in self.trials), default=0) + 1)
        alone = (Trial(self.source, run, each.label, each.line, (each,)) for run, each in blocks)
        return trials + [trial for trial in alone if wanted(trial.label, {})]

    def _trial(self, draft: TrialDraft, unread: tuple[Unread, ...]) -> Trial:
        forks = [fork for fork in draft.forks if fork.iterations]
        reports = [build_report(report, self.lines) for report in draft.reports]
        return Trial(
            source=self.source,
            run=draft.run,
            label=draft.label,
            line=draft.line,
            benchmark=draft.benchmark,
            params=draft.params,
            mode=draft.mode or (draft.score.mode if draft.score else None),
            setup=draft.setup,
            score=draft.score,
            secondary={label: _with_forks(score, label, forks) for label, score in draft.secondary.items()},
            iterations=tuple(tuple(fork.iterations) for fork in forks),
            warmups=tuple(tuple(fork.warmups) for fork in forks),
            recording=draft.recording,
            failure=draft.failure,
            unread=unread,
            decisions=tuple(each for tree in draft.decisions.values() for each in tree),
            reports=with_fork_stacks(reports, draft.stacks, draft.stack_troubles, draft.line),
            counters=tuple(filter(None, [*draft.counters, perfnorm_block(draft)])),
        )


def open_document(source: str, text: str, wanted: Named = lambda _: True) -> OutlinedText:
    """The reports of benchmarks that are not `wanted` may be left incomplete."""
    if RESULT_FILE in text:
        from asmview.parse.jmh.result_file import with_result_files  # pydantic is slow to import.

        lines, (trials, counters, unread) = with_result_files(
            source, text, lambda log: outline_with_stacks(source, "\n".join(log), wanted)[1]
        )
    else:
        lines, (trials, counters, unread) = outline_with_stacks(source, text, wanted)
    for trial in trials:
        trial.reports = [
            report
            for report in trial.reports
            if report.columns or report.regions or report.tables or report.messages
        ]
    unread += [
        Unread(trial.line, "its benchmark has iterations, but the log lacks its score")
        for trial in trials
        if trial.iterations and not _has_content(trial)
    ]
    trials = [trial for trial in trials if _has_content(trial)]
    if not trials and not counters:
        trials, counters, unread = nameless_scores(lines, unread)
    _number_runs(trials)
    return OutlinedText(source, lines, trials, counters, sorted(set(unread)))


def _with_forks(score: Score, label: str, forks: list[ForkDraft]) -> Score:
    logged = tuple(tuple(fork.secondary[label]) for fork in forks if label in fork.secondary)
    return replace(score, forks=logged or score.forks)


def _has_content(trial: TrialDraft) -> bool:
    return bool(trial.stacks or trial.stack_files) or bool(
        trial.score or trial.reports or trial.counters or trial.failure or trial.secondary or trial.decisions
    )


def _number_runs(trials: list[TrialDraft]) -> None:
    """A run is a recording, a JMH invocation, a fragment, or tables of one label that share no benchmark."""
    runs: list[dict[tuple[object, ...], TrialDraft]] = []
    jvm = None
    for trial in trials:
        key = (trial.benchmark, trial.mode, *trial.params.items())
        other_jvm = jvm and trial.setup.jvm and trial.setup.jvm != jvm
        if not runs or trial.opens_run or key in runs[-1] or other_jvm:
            runs.append({})
        runs[-1][key], jvm = trial, trial.setup.jvm
    labelled: dict[str, tuple[int, set[tuple[object, ...]]]] = {}
    recorded: dict[str, tuple[int, str | None]] = {}
    for number, run in enumerate(runs, 1):
        first = next(iter(run.values()))
        label = first.label
        earlier, keys = labelled.get((label or "").lower(), (number, set()))
        if first.recording:
            number, label = recorded.setdefault(first.recording, (number, label))
        elif label and keys.isdisjoint(run):
            labelled[label.lower()] = earlier, keys
            keys.update(run)
            number = earlier
        for trial in run.values():
            trial.run, trial.label = number, label
