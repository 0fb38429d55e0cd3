"""Collects the lines of perf stat and time into blocks, and perfnorm's scores into one."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from asmview.model.counters import Count, CounterBlock
from asmview.model.events import event_of
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.perfstat.lines import Clocks, Continuation, Heading, Reading, parse_counter_line

# Most talk has none of these, and then the grammar need not even be loaded.
_MAY_COUNT = re.compile("[0-9]|<not |stats|time +counts")
_LIKE_A_COUNT = re.compile(r"[0-9][0-9.,]{3}|<not ")
_RATIOS = ("CPI", "IPC")


@dataclass
class _Draft:
    line: int
    origin: Literal["perf stat", "-prof perf", "time"]
    label: str | None
    heading: Heading | None = None
    trial: TrialDraft | None = None
    events: dict[str, Count] = field(default_factory=dict)
    clocks: dict[str, Count] = field(default_factory=dict)
    seen: set[tuple[str, float | None, str | None]] = field(default_factory=set)
    last: Reading | None = None
    unread: list[int] = field(default_factory=list)


class CounterReader:
    def __init__(self) -> None:
        self.blocks: list[CounterBlock] = []
        self._draft: _Draft | None = None

    def read(self, number: int, text: str, label: str | None, trial: TrialDraft | None) -> bool:
        """Whether the line was one of counters. `label` is the text above it."""
        line = parse_counter_line(text) if _MAY_COUNT.search(text) else None
        if isinstance(line, Heading):
            self._open(
                _Draft(number, "perf stat", label, line)
                if line.command
                else _Draft(number, "-prof perf", label, line, trial)
            )
        elif isinstance(line, Reading):
            return self._count(number, line, label)
        elif isinstance(line, Clocks):
            self._clock(number, line, label)
        elif isinstance(line, Continuation):
            return self._continue(line)
        elif line is not None:
            self.close()
        elif self._draft and not self._draft.clocks and _LIKE_A_COUNT.match(text):
            self._draft.unread.append(number)
        return line is not None

    def close(self) -> None:
        draft, self._draft = self._draft, None
        if not draft or not (draft.events or len(draft.clocks) > 1):
            return
        if draft.last and draft.last.time:
            draft.clocks.setdefault("elapsed", Count(value=draft.last.time, unit="seconds", line=draft.line))
        command, repeats = draft.heading or (None, None)
        block = CounterBlock(
            origin=draft.origin,
            label=draft.label or command,
            command=command,
            line=draft.line,
            repeats=repeats,
            whole_cpus=any(cpu for *_, cpu in draft.seen)
            or (command or "").startswith(("system wide", "CPU(s) ")),
            unread=tuple(draft.unread),
            events=draft.events,
            clocks=draft.clocks,
        )
        (draft.trial.counters if draft.trial else self.blocks).append(block)

    def _open(self, draft: _Draft) -> _Draft:
        self.close()
        self._draft = draft
        return draft

    def _count(self, number: int, reading: Reading, label: str | None) -> bool:
        draft, key = self._draft, (reading.event, reading.time, reading.cpu)
        # "3 times" has the shape of a count, so after talk only an event that is known goes on or starts
        # a block.
        sure = event_of(reading.event).known or reading.value is None or reading.running is not None
        if not sure and (not draft or draft.clocks or (label and draft.events)):
            return False
        restarted = draft and draft.last and (reading.time or 0) < (draft.last.time or 0)
        if not draft or draft.clocks or restarted or (key in draft.seen and (label or not draft.heading)):
            draft = self._open(_Draft(number, "perf stat", label))
        if key not in draft.seen:
            draft.seen.add(key)
            draft.events[reading.event] = _added(draft.events.get(reading.event), reading, number)
        draft.last = reading
        return True

    def _continue(self, line: Continuation) -> bool:
        draft = self._draft
        if not draft or not draft.last or draft.clocks or not any(line):
            return False
        known = {name: value for name, value in line._asdict().items() if value is not None}
        draft.events[draft.last.event] = replace(draft.events[draft.last.event], **known)
        return True

    def _clock(self, number: int, line: Clocks, label: str | None) -> None:
        draft = self._draft
        if not draft or draft.clocks.keys() & line.seconds or (line.from_shell and draft.origin != "time"):
            draft = self._open(_Draft(number, "time" if line.from_shell else "perf stat", label))
        for clock, value in line.seconds.items():
            draft.clocks[clock] = Count(value=value, unit="seconds", noise=line.noise, line=number)


def perfnorm_block(trial: TrialDraft) -> CounterBlock | None:
    if not any(score.unit == "#/op" for score in trial.secondary.values()):
        return None
    events = {
        label: Count(
            value=score.value,
            unit=score.unit,
            noise=100 * score.error / score.value if score.error is not None and score.value else None,
            approximate=score.approximate,
            line=score.line,
        )
        for label, score in trial.secondary.items()
        if score.unit == "#/op" or label in _RATIOS
    }
    line = min(count.line for count in events.values())
    return CounterBlock(origin="perfnorm", label=None, line=line, events=events, clocks={})


def _added(count: Count | None, reading: Reading, line: int) -> Count:
    """Intervals and CPUs are summed. One in which the task never ran is not counted, and adds nothing."""
    if count and count.value is not None:
        return replace(count, value=count.value + (reading.value or 0), rate=None)
    return Count(reading.value, line, reading.unit, reading.noise, reading.running, reading.rate)
