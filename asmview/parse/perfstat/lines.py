"""One line of perf stat or time, through counters.lark."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from lark import Transformer, Tree, v_args

from asmview.parse.grammar import Grammar
from asmview.parse.numbers import amount, decimal, seconds
from asmview.text import printable

_PER_SECOND = {"CPUs utilized": 1, "/sec": 1, "K/sec": 1e3, "M/sec": 1e6, "G/sec": 1e9, "GHz": 1e9}
_RATE = re.compile(rf"[#\"',;|\s]++([0-9]++[.,][0-9]{{3,}}+)[\"',;|\s]++({'|'.join(_PER_SECOND)})")


class Heading(NamedTuple):
    command: str | None
    repeats: int | None


class Reading(NamedTuple):
    event: str
    value: float | None
    unit: str | None
    noise: float | None
    running: float | None
    rate: float | None
    time: float | None  # the end of its interval
    cpu: str | None


class Continuation(NamedTuple):
    noise: float | None
    running: float | None
    rate: float | None = None


class Clocks(NamedTuple):
    seconds: dict[str, float]
    noise: float | None = None
    from_shell: bool = False


@v_args(inline=True)
class _Readings(Transformer[Any, Any]):
    def heading(self, command: str, repeats: str | None) -> Heading:
        return Heading(command.strip("'"), int(amount(repeats)) if repeats else None)

    def jmh_heading(self) -> Heading:
        return Heading(None, None)

    def noise(self, percent: str) -> float:
        return amount(percent)

    running = noise

    def count(
        self, time: str | None, cpu: str | None, value: str, unit: str | None, event: str, *rest: Any
    ) -> Reading:
        metric, noise, running = rest
        tail = Continuation(noise, running, _rate(metric))
        return _reading(event, value, amount, unit, tail, time and decimal(time), cpu)

    def continuation(self, _metric: str, noise: float | None, running: float | None) -> Continuation:
        return Continuation(noise, running)

    def csv_count(
        self, time: str | None, cpu: str | None, value: str, unit: str | None, event: str, tail: str | None
    ) -> Reading:
        rest = _parse_csv_tail(str(tail or "")) or Continuation(None, None)
        return _reading(event, value, decimal, unit, rest, time and decimal(time), cpu)

    def csv_tail(self, noise: str | None, running: str, metric: str | None) -> Continuation:
        return Continuation(decimal(noise) if noise else None, decimal(running), _rate(metric))

    def json_count(self, text: str) -> Reading:
        # As text, its numbers get the same checks as those of the other forms.
        line = {key: printable(str(value)) for key, value in json.loads(text).items() if value is not None}
        noise, running, time = (
            decimal(line[key]) if key in line else None for key in ("variance", "pcnt-running", "interval")
        )
        metric = f"#{line.get('metric-value')} {line.get('metric-unit')}"
        if "event" not in line:
            raise ValueError(text)
        value, rest = line.get("counter-value", ""), Continuation(noise, running, _rate(metric))
        return _reading(line["event"], value, decimal, line.get("unit"), rest, time, line.get("cpu"))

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


def _rate(metric: str | None) -> float | None:
    found = _RATE.match(metric or "")
    return decimal(found[1]) * _PER_SECOND[found[2]] if found else None


def _reading(
    event: str,
    printed: str,
    number: Callable[[str], float],
    unit: str | None,
    rest: Continuation,
    time: float | str | None,
    cpu: str | None,
) -> Reading:
    value = None if printed.startswith("<") else number(printed)
    if value is not None and event.startswith(("task-clock", "cpu-clock")):
        # With no unit, a whole number is nanoseconds. Old versions of perf print milliseconds with decimals.
        whole = value % 1 == 0 and not printed.endswith("000000")
        value, unit = value / 1e6 if unit == "ns" or (not unit and whole) else value, "msec"
    return Reading(str(event), value, str(unit) if unit else None, *rest, float(time) if time else None, cpu)


_GRAMMAR = Grammar("counters", ["line", "csv_tail"], _Readings())
_parse_csv_tail: Callable[[str], Continuation | None] = _GRAMMAR.parser("csv_tail")
parse_counter_line: Callable[[str], Heading | Reading | Continuation | Clocks | Tree[Any] | None] = (
    _GRAMMAR.parser("line")
)
