"""Collects the lines of perf stat and time into blocks, and perfnorm's scores into one."""

import math
import re
from statistics import fmean
from typing import Literal

from lark import Tree
from msgspec import Struct, field
from msgspec.structs import replace

from asmview.model.counters import Count, CounterBlock
from asmview.model.events import event_of
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.perfstat.lines import (
    Clocks,
    Group,
    LevelRow,
    LevelTitles,
    Reading,
    Remark,
    StatHeading,
    parse_counter_line,
)

# Most talk has none of these, and then the grammar need not even be loaded.
_MAY_COUNT = re.compile("[0-9]|<not |stats|counts|retiring", re.I)
# The VM prints these, most around its listings. The grammar is slow to load, and need not see them.
_ASIDE = re.compile(r"# (?:parm[0-9]|this:|\{method\}| *+\[sp\+)|<(?!not )|\[|WARNING: |.*[ \[]0x[0-9a-f]{8}")
_LIKE_A_COUNT = re.compile(r"[0-9][0-9.,]{3}|<not |.*\s\s[0-9][0-9.,]{3,}+\s\s")
_LIKE_A_ROW = re.compile(r'"?[0-9<][^,;|\t]*+[,;|\t](?:[^,;|\t]*+[,;|\t]){3,}')
_TITLED_TIME = re.compile(r"([^:]{1,40}): ++([0-9].*user.*)")
_CPU = re.compile(r"CPU[0-9SN]|[SN][0-9]++(?:-[A-Z]++[0-9]++)*+[ \t,;|]")
_RATIOS = ("CPI", "IPC")
_SAME_TOTAL_FRACTION = 0.02  # Intervals are scaled one by one, so their sum is not quite the summary's.


class _Draft(Struct, eq=False):
    line: int
    origin: Literal["perf stat", "-prof perf", "time"]
    label: str | None
    heading: StatHeading | None = None
    trial: TrialDraft | None = None
    # By cgroup, and then by event, interval, and CPU or thread.
    counts: dict[str | None, dict[tuple[str, float | None, str | None], Count]] = field(default_factory=dict)
    levels: dict[tuple[str, str], list[Count]] = field(default_factory=dict)
    clocks: dict[str, Count] = field(default_factory=dict)
    last: Reading | Group | None = None  # what a remark on a line of its own belongs to
    time: float | None = None
    titles: list[str] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)


class CounterReader:
    def __init__(self) -> None:
        self.blocks: list[CounterBlock] = []
        self._draft: _Draft | None = None
        self._intervals: list[CounterBlock] = []  # the last blocks, if they are sums of intervals
        self._missed: list[int] = []  # rows of -x that fit no rule, while no block is open

    def read(self, number: int, text: str, label: str | None, trial: TrialDraft | None) -> bool:
        """Whether the line was one of counters. `label` is the text above it."""
        may_count = _MAY_COUNT.search(text) and (self._draft or not _ASIDE.match(text))
        line = parse_counter_line(text) if may_count else None
        if line is None and (titled := _TITLED_TIME.fullmatch(text)):
            line, label = parse_counter_line(titled[2]), titled[1]
        draft = self._draft if self._draft and not self._draft.clocks else None
        match line:
            case StatHeading(command=None):
                self._open(_Draft(number, "-prof perf", label, line, trial))
            case StatHeading():
                self._open(_Draft(number, "perf stat", label, line))
            case Reading():
                return self._count(number, line, label)
            case Clocks():
                self._clock(number, line, label)
            case Remark():
                if line.level and not draft:
                    draft = self._open(_Draft(number, "perf stat", label))
                return self._remark(number, line, draft)
            case Group() | LevelTitles():
                if not draft or (label and draft.levels):
                    draft = self._open(_Draft(number, "perf stat", label))
                if isinstance(line, Group):
                    draft.last = line
                    self._remark(number, line.remark, draft)
                else:
                    draft.titles = line.names
            case LevelRow() if draft and len(draft.titles) == len(line.values):
                draft.time = line.time
                for name, value in zip(draft.titles, line.values, strict=True):
                    draft.levels.setdefault(("", name), []).append(Count(value, number, "%"))
            case Tree(data="started"):
                self.close()
            case None | LevelRow():
                is_row = _LIKE_A_ROW.match(text)
                if draft and (line or is_row or _LIKE_A_COUNT.match(text)):
                    draft.unread.append(number)
                if is_row and not draft:
                    self._missed.append(number)
                else:
                    self._missed = []
                return False
        return True

    def close(self) -> None:
        draft, self._draft, self._missed = self._draft, None, []
        if not draft or not (draft.counts or draft.levels or len(draft.clocks) > 1):
            return
        if draft.time:
            draft.clocks.setdefault("elapsed", Count(value=draft.time, unit="seconds", line=draft.line))
        blocks = [_block(draft, cgroup) for cgroup in draft.counts or [None]]
        kept = draft.trial.counters if draft.trial else self.blocks
        intervals, self._intervals = self._intervals, blocks if draft.time else []
        if (
            intervals
            and not draft.time
            and kept[-len(blocks) :] == intervals
            and _is_summary(blocks[0], intervals[0])
        ):
            del kept[-len(blocks) :]
            blocks = [
                replace(x, clocks=y.clocks | x.clocks, label=y.label or x.label)
                for x, y in zip(blocks, intervals, strict=True)
            ]
        kept += blocks

    def _open(self, draft: _Draft) -> _Draft:
        draft.unread = self._missed
        self.close()
        self._draft = draft
        return draft

    def _count(self, number: int, reading: Reading, label: str | None) -> bool:
        draft, key, remark = self._draft, (reading.event, reading.time, reading.part), reading.remark
        # "3 times" and "5 cycles later" have the shape of a count, so after talk it takes more than that.
        is_known = event_of(reading.event).known and (not reading.cgroup or remark.rate is not None)
        sure = is_known or reading.value is None or remark.running is not None
        if not sure and (not draft or draft.clocks or (label and draft.counts)):
            return False
        earlier = draft.counts.get(reading.cgroup, {}).get(key) if draft else None
        # A hybrid CPU may print an event twice in a row, once for each kind of core, under one name.
        is_twin = (
            draft
            and isinstance(draft.last, Reading)
            and draft.last.event == reading.event
            and (remark.running or draft.last.remark.running)
        )
        restarted = draft and (reading.time or 0) < (draft.time or 0)
        if not draft or draft.clocks or restarted or (earlier and (label or not (draft.heading or is_twin))):
            draft, earlier = self._open(_Draft(number, "perf stat", label)), None
        count = Count(reading.value, number, reading.unit, remark.noise, remark.running, remark.rate)
        counts = draft.counts.setdefault(reading.cgroup, {})
        counts[key] = max(
            filter(None, [earlier, count]), key=lambda x: (x.value is not None, x.running or 100)
        )
        draft.last, draft.time = reading, reading.time
        if not reading.is_whole:
            draft.unread.append(number)
        return self._remark(number, Remark(level=remark.level), draft)

    def _remark(self, number: int, remark: Remark, draft: _Draft | None) -> bool:
        if not draft or not (draft.last or remark.level):
            return False
        last = draft.last
        if remark.level:
            core = event_of(last.event).core if isinstance(last, Reading) else last.core if last else ""
            name, value = remark.level
            draft.levels.setdefault((core, name), []).append(Count(value, number, "%"))
        if isinstance(last, Reading):
            counts, key = draft.counts[last.cgroup], (last.event, last.time, last.part)
            count = counts[key]
            counts[key] = replace(
                count, noise=remark.noise or count.noise, running=count.running or remark.running
            )
        return True

    def _clock(self, number: int, line: Clocks, label: str | None) -> None:
        draft = self._draft
        if not draft or draft.clocks.keys() & line.seconds or (line.from_shell and draft.origin != "time"):
            draft = self._open(_Draft(number, "time" if line.from_shell else "perf stat", label))
        for clock, value in line.seconds.items():
            draft.clocks[clock] = Count(value=value, unit="seconds", noise=line.noise, line=number)


def _block(draft: _Draft, cgroup: str | None) -> CounterBlock:
    """Cgroups are different programs, or hold each other, so each is a block of its own."""
    command, repeats = draft.heading or (None, None)
    counts = draft.counts.get(cgroup, {})
    events: dict[str, Count] = {}
    for (event, _, _), count in counts.items():
        events[event] = _added(events.get(event), count)
    by_cpu = any(_CPU.match(part or "") for _, _, part in counts)
    return CounterBlock(
        origin=draft.origin,
        label=" ".join(filter(None, [draft.label, cgroup])) or command,
        command=command,
        line=draft.line,
        repeats=repeats,
        whole_cpus=by_cpu or (command or "").startswith(("system wide", "CPU(s) ")),
        unread=tuple(draft.unread),
        events=events,
        clocks=draft.clocks,
        levels={key: replace(x[0], value=fmean(y.value or 0 for y in x)) for key, x in draft.levels.items()},
    )


def _is_summary(block: CounterBlock, intervals: CounterBlock) -> bool:
    """--summary prints the totals after the intervals."""
    return block.events.keys() == intervals.events.keys() and all(
        math.isclose(
            count.value or 0, intervals.events[name].value or 0, rel_tol=_SAME_TOTAL_FRACTION, abs_tol=1
        )
        for name, count in block.events.items()
    )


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


def _added(total: Count | None, count: Count) -> Count:
    """Intervals, CPUs and threads are summed. One in which the task never ran adds nothing."""
    if total and total.value is not None:
        return replace(total, value=total.value + (count.value or 0), rate=None)
    return count
