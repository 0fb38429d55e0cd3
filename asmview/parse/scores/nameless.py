"""Scores that someone quoted without their benchmark's name, such as "before: 63.4 ± 0.9 ops/ms"."""

import re
from typing import cast

from asmview.model.log import Mode, Unread
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.lines import parse_log_line
from asmview.parse.jmh.trials import score_of
from asmview.parse.outline import Drafts
from asmview.parse.paste.labels import label_of
from asmview.parse.scores.results import primary_unit, values_of
from asmview.parse.scores.rows import Unreadable
from asmview.parse.scores.words import Figure, decimal_mark, digits_of, figures_of, without_marks

_LINE = re.compile(
    r"(?:(?P<label>[^:]{1,60}):\s)?\s*+(?:(?P<mode>thrpt|avgt|sample|ss)\s++(?:[0-9]++\s++(?=[0-9]))?)?"
    r"(?P<score>[0-9][^/]{0,80}(?:/-[^/]{1,40})?/\w++)(?: \[\w++\])?"
)
# Above or before a score, this is the start of a wrapped row or another benchmark, and names no run.
_BENCHMARK = re.compile(r"[A-Za-z_$][\w$]*+\.[A-Za-z_$]")


def nameless_scores(lines: list[str], unread: list[Unread]) -> Drafts:
    """Each is a run of one benchmark. Among other results it could be anyone's, so then none is read."""
    found: list[tuple[TrialDraft, Figure]] = []
    above = ""
    for number, line in enumerate(lines, 1):
        text = without_marks(line).strip()
        parts = _LINE.fullmatch(text)
        figures = figures_of(parts["score"]) if parts else []
        if parts and len(figures) == 1 and figures[0].unit:
            title, above = parts["label"] or above, ""
            if _BENCHMARK.match(title) or (found and not title):
                return Drafts([], [], unread)
            mode = cast(Mode | None, parts["mode"])
            found.append((TrialDraft(number, opens_run=True, label=label_of(title), mode=mode), figures[0]))
        elif text and not ((rule := parse_log_line(text)) and rule.data == "fence"):
            above = text
    if not {each.line for each in unread} <= {trial.line for trial, _ in found}:
        return Drafts([], [], unread)
    numbers = [digits_of(text) for _, figure in found for text in (figure.word.text, figure.error)]
    mark, unread = decimal_mark(numbers), []
    for trial, figure in found:
        try:
            value, error = values_of(figure, figure.error, mark)
            trial.score = score_of(trial.line, value, error, primary_unit(figure.unit), trial.mode)
        except Unreadable as reason:
            unread.append(Unread(trial.line, str(reason)))
    return Drafts([trial for trial, _ in found if trial.score], [], unread)
