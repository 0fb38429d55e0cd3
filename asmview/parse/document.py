"""Text to trials: outline it, select benchmarks, and only then read their listings."""

from collections.abc import Callable
from dataclasses import dataclass

from asmview.model.counters import CounterBlock
from asmview.model.log import Trial
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.report import build_report
from asmview.parse.outline import Named, outline
from asmview.parse.paste.clean import clean
from asmview.parse.perfstat.blocks import perfnorm_block

Selector = Callable[[str | None, dict[str, str]], bool]


@dataclass(frozen=True)
class Document:
    """A text that is outlined, and whose listings are still unread."""

    source: str
    lines: list[str]
    trials: list[TrialDraft]
    counters: list[CounterBlock]

    @property
    def empty(self) -> bool:
        return not self.trials and not self.counters

    @property
    def profiled(self) -> bool:
        """Whether it holds more than scores."""
        return bool(self.counters) or any(
            trial.reports or trial.counters or perfnorm_block(trial) for trial in self.trials
        )

    def read(
        self, wanted: Selector = lambda *_: True, progress: Callable[[str], None] = lambda _: None
    ) -> list[Trial]:
        chosen = [trial for trial in self.trials if wanted(trial.benchmark, trial.params)]
        trials = []
        for place, draft in enumerate(chosen, 1):
            progress(f"Reading benchmark {place} of {len(chosen)}")
            trials.append(self._trial(draft))
        blocks = enumerate(self.counters, max((trial.run for trial in self.trials), default=0) + 1)
        alone = (Trial(self.source, run, each.label, each.line, (each,)) for run, each in blocks)
        return trials + [trial for trial in alone if wanted(trial.label, {})]

    def _trial(self, draft: TrialDraft) -> Trial:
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
            secondary=draft.secondary,
            iterations=tuple(draft.iterations),
            failure=draft.failure,
            reports=tuple(build_report(report, self.lines) for report in draft.reports),
            counters=tuple(filter(None, [*draft.counters, perfnorm_block(draft)])),
        )


def open_document(source: str, text: str, wanted: Named = lambda _: True) -> Document:
    """The reports of benchmarks that are not `wanted` may be left incomplete."""
    lines = clean(text)
    trials, counters = outline(lines, wanted)
    if not trials and '"primaryMetric"' in text:
        from asmview.parse.jmh.result_file import read_result_file  # pydantic is slow to import.

        trials = read_result_file(source, "\n".join(lines))
    for trial in trials:
        trial.reports = [
            report
            for report in trial.reports
            if report.columns or report.regions or report.tables or report.messages
        ]
    trials = [trial for trial in trials if _has_content(trial)]
    _number_runs(trials)
    return Document(source, lines, trials, counters)


def _has_content(trial: TrialDraft) -> bool:
    return bool(trial.score or trial.reports or trial.counters or trial.failure or perfnorm_block(trial))


def _number_runs(trials: list[TrialDraft]) -> None:
    """A run is one JMH invocation or one fragment."""
    run, jvm = 0, None
    seen: set[tuple[object, ...]] = set()
    for trial in trials:
        key = (trial.benchmark, trial.mode, *trial.params.items())
        other_jvm = jvm and trial.setup.jvm and trial.setup.jvm != jvm
        if not run or trial.opens_run or key in seen or other_jvm:
            run, seen = run + 1, set()
        trial.run, jvm = run, trial.setup.jvm
        seen.add(key)
