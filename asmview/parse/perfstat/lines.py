"""One line of perf stat or time, through counters.lark."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from lark import Transformer, Tree, v_args
from msgspec import Struct

from asmview.model.events import LEVEL_NAMES, level_of
from asmview.parse.grammar import Grammar
from asmview.parse.numbers import amount, decimal, seconds
from asmview.parse.perfstat.sheets import as_printed
from asmview.text import printable

_PER_SECOND = {"CPUs utilized": 1, "/sec": 1, "K/sec": 1e3, "M/sec": 1e6, "G/sec": 1e9, "GHz": 1e9}
_RATE = rf"[#\"',;|\s]++([0-9]++[.,][0-9]{{3,}}+)[\"',;|\s]++({'|'.join(_PER_SECOND)})"
_LEVEL = r"(?<![0-9.])([0-9]{1,3}[.,][0-9]++)[\"',;|\s]*+(?:%|percent of slots)\s*+([A-Za-z][\w ]*+)"
_LEVEL_TITLE = (
    rf"(?i)tma_\w++|\b(?:{'|'.join(sorted(LEVEL_NAMES, key=len, reverse=True)).replace(' ', '[ _]')})\b"
)
_NO_NUMBER = r": *+-?(?:nan|inf)\b"  # perf prints these bare, which is no JSON.


class StatHeading(NamedTuple):
    command: str | None
    repeats: int | None


class Remark(Struct, frozen=True):
    """What follows a count on its line, or stands alone on a later one."""

    noise: float | None = None
    running: float | None = None
    rate: float | None = None
    level: tuple[str, float] | None = None


class Reading(Struct, frozen=True):
    event: str
    value: float | None
    unit: str | None
    remark: Remark
    time: float | None  # the end of its interval
    part: str | None  # the CPU or thread that it was counted on
    cgroup: str | None
    is_whole: bool = True  # False if what follows its event could not be read


class Group(Struct, frozen=True):
    """The first of some metrics that belong to no count."""

    core: str
    remark: Remark


class LevelTitles(Struct, frozen=True):
    names: list[str]


class LevelRow(Struct, frozen=True):
    values: list[float]
    time: float | None


class Clocks(Struct, frozen=True):
    seconds: dict[str, float]
    noise: float | None = None
    from_shell: bool = False


@v_args(inline=True)
class _Readings(Transformer[Any, Any]):
    def heading(self, command: str, repeats: str | None) -> StatHeading:
        return StatHeading(command.strip("'"), int(amount(repeats)) if repeats else None)

    def jmh_heading(self) -> StatHeading:
        return StatHeading(None, None)

    def noise(self, percent: str) -> float:
        return amount(percent)

    running = noise

    def count(
        self, time: str | None, part: str | None, value: str, unit: str | None, event: str, *rest: Any
    ) -> Reading:
        cgroup, metric, noise, running = rest
        counted, remark = _counted(event, value, amount, unit), _remark(metric, noise, running)
        return Reading(*counted, remark, _time(time), part, cgroup and str(cgroup))

    def continuation(self, _time: str | None, _cpu: str | None, *remark: Any) -> Remark:
        return _remark(*remark)

    def group(self, _time: str | None, _cpu: str | None, core: str | None, *remark: Any) -> Group:
        return Group(str(core or ""), _remark(*remark))

    def level_titles(self, text: str) -> LevelTitles:
        return LevelTitles([level_of(title) or title for title in re.findall(_LEVEL_TITLE, text)])

    def level_row(self, time: str | None, _cpu: str | None, text: str) -> LevelRow:
        return LevelRow(list(map(decimal, text.replace("%", " ").split())), _time(time))

    def csv_count(
        self, time: str | None, part: str | None, value: str, unit: str | None, event: str, tail: str | None
    ) -> Reading:
        tail = (tail or "").rstrip('",;| \t')
        rest = _parse_csv_tail(tail) if tail else (None, Remark())
        cgroup, remark = rest or (None, Remark())
        return Reading(*_counted(event, value, decimal, unit), remark, _time(time), part, cgroup, bool(rest))

    def csv_tail(
        self, cgroup: str | None, noise: str | None, running: str | None, metric: str | None
    ) -> tuple[str | None, Remark]:
        percents = (decimal(each) if each else None for each in (noise, running))
        return cgroup and str(cgroup), _remark(metric, *percents)

    def csv_metric(self, _time: str | None, metric: str) -> Remark:
        return _remark(metric, None, None)

    def json_count(self, text: str) -> Reading | Remark:
        # As text, its numbers get the same checks as those of the other forms.
        fields = json.loads(re.sub(_NO_NUMBER, ": null", text))
        line = {key: printable(str(value)) for key, value in fields.items() if value is not None}
        noise, running = (decimal(line[key]) if key in line else None for key in ("variance", "pcnt-running"))
        metric = f"#{line.get('metric-value')} {line.get('metric-unit')}"
        if "event" not in line or "counter-value" not in line:
            return _remark(metric, None, None)
        counted = _counted(line["event"], line["counter-value"], decimal, line.get("unit"))
        parts = (f"CPU{line[key]}" for key in ("cpu", "core", "die", "socket", "node") if key in line)
        time = _time(line.get("interval") or line.get("timestamp"))
        part = next(parts, line.get("thread"))
        return Reading(*counted, _remark(metric, noise, running), time, part, line.get("cgroup"))

    def elapsed(self, time: str, _error: str | None, noise: float | None) -> Clocks:
        return Clocks({"elapsed": seconds(time)}, noise)

    def cpu_time(self, time: str, clock: str) -> Clocks:
        return Clocks({str(clock): seconds(time)})

    def shell_time(self, clock: str, time: str) -> Clocks:
        return Clocks({"elapsed" if clock == "real" else str(clock): seconds(time)}, from_shell=True)

    def gnu_time(self, user: str, system: str, elapsed: str, *_rest: str) -> Clocks:
        return Clocks(
            {"elapsed": seconds(elapsed), "user": seconds(user), "sys": seconds(system)}, from_shell=True
        )

    def bsd_time(self, elapsed: str, user: str, system: str) -> Clocks:
        return self.gnu_time(user, system, elapsed)


def _remark(metric: str | None, noise: float | None, running: float | None) -> Remark:
    rate, level = re.match(_RATE, metric or ""), re.search(_LEVEL, metric or "")
    name = level and level_of(level[2])
    return Remark(
        noise,
        running,
        decimal(rate[1]) * _PER_SECOND[rate[2]] if rate else None,
        (name, decimal(level[1])) if level and name else None,
    )


def _time(text: str | None) -> float | None:
    return decimal(text) if text else None


def _counted(
    event: str, printed: str, number: Callable[[str], float], unit: str | None
) -> tuple[str, float | None, str | None]:
    value = None if printed.startswith("<") else number(printed)
    if value is not None and event.startswith(("task-clock", "cpu-clock")):
        # With no unit, a whole number is nanoseconds. Old versions of perf print milliseconds with decimals.
        whole = value % 1 == 0 and not printed.endswith("000000")
        value, unit = value / 1e6 if unit == "ns" or (not unit and whole) else value, "msec"
    return str(event), value, str(unit) if unit else None


Line = StatHeading | Reading | Remark | Group | LevelTitles | LevelRow | Clocks | Tree[Any]
_GRAMMAR = Grammar("counters", ["line", "csv_tail"], _Readings())
_parse_csv_tail: Callable[[str], tuple[str | None, Remark] | None] = _GRAMMAR.parser("csv_tail")
_parse_line: Callable[[str], Line | None] = _GRAMMAR.parser("line")


def parse_counter_line(text: str) -> Line | None:
    return _parse_line(as_printed(text))
