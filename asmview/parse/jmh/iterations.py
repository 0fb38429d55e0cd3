"""The scores of the iterations of a log, by fork."""

import re

from asmview.parse.jmh.drafts import ForkDraft, TrialDraft
from asmview.parse.jmh.lines import tiny_value
from asmview.parse.jmh.names import method_of, split_label
from asmview.parse.numbers import decimal

_NUMBER = r"[0-9]{1,20}[.,][0-9]{1,9}"
_ITERATION = re.compile(
    rf"(?P<warmup># Warmup )?Iteration +(?P<number>[0-9]{{1,9}})[0-9]*:(?: +(?P<score>{_NUMBER}) .*/)?"
)
# gc.alloc.rate.norm: 16816.088 B/op
_SECONDARY = re.compile(rf"(?P<label>\S+): +(?:(?P<score>{_NUMBER})|(?P<tiny>[^ -~]+ (?:10\S*|0))) +\S.*")


class Iterations:
    """Fills in the forks of one trial."""

    def __init__(self, trial: TrialDraft) -> None:
        self._trial = trial
        self._fork: ForkDraft | None = None
        self._last = (False, 0)  # whether the last iteration was measured, and its number
        self._unscored: list[float] | None = None  # where its score belongs, if that is still to come

    def begin_fork(self, is_warmup: bool = False) -> ForkDraft:
        self._fork, self._last, self._unscored = ForkDraft(), (False, 0), None
        if not is_warmup:
            self._trial.forks.append(self._fork)
        return self._fork

    def end_fork(self) -> None:
        self._fork = self._unscored = None

    def iteration(self, text: str) -> None:
        if not (parts := _ITERATION.match(text)):
            return
        place = (not parts["warmup"], int(parts["number"]))
        # Where the line that opens a fork is lost, the numbers start again.
        fork = self._fork if self._fork and place > self._last else self.begin_fork()
        self._last, self._unscored = place, fork.warmups if parts["warmup"] else fork.iterations
        if parts["score"]:
            self.score(decimal(parts["score"]))

    @property
    def awaits_score(self) -> bool:
        """What a benchmark prints pushes the score of its iteration to a later line."""
        return self._unscored is not None

    def score(self, value: float) -> None:
        if self._unscored is not None:
            self._unscored.append(value)
        self._unscored = None

    def secondary(self, text: str) -> None:
        """Take a line that may be a secondary result of the last iteration."""
        is_measured, _ = self._last
        if self._fork and is_measured and (parts := _SECONDARY.fullmatch(text)):
            value = decimal(parts["score"]) if parts["score"] else tiny_value(parts["tiny"]).number
            label = secondary_label(self._trial.benchmark or "", parts["label"])
            self._fork.secondary.setdefault(label, []).append(value or 0.0)


def secondary_label(benchmark: str, label: str) -> str:
    """As the closing table has it: without the method's name or the dot that older JMH puts before it."""
    return split_label(f"{method_of(benchmark)}:{label}")[1] or label
