"""The experiment of a finding: one side again, with flags that undo the cause."""

import re
import shlex
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from asmview.causes.facts import Facts, Remedy
from asmview.compare.sides import Side
from asmview.model.log import Score, Trial
from asmview.profile.measurement import Measurement
from asmview.profile.vm_options import harmless_options

_LONGEST_FLAGS = 72  # characters. Longer ones do not fit a line, and are not repeated in prose.
_JAVA_NAME = r"[^\W0-9][\w$]*+|\$[\w$]*+"
_QUALIFIED = re.compile(rf"(?:{_JAVA_NAME})(?:\.(?:{_JAVA_NAME}))*+")
_METHOD = re.compile(rf"{_QUALIFIED.pattern}::(?:{_JAVA_NAME}|<init>)")


class Experiment(Struct, frozen=True):
    remedy: Remedy
    side: Side | None  # None for one run
    helps: bool  # whether the flags should make that side faster, or else slower
    command: str | None
    score: Score | None = None
    outcome: str | None = None
    verdict: Literal["proved", "refuted"] | None = None

    @property
    def flags(self) -> tuple[str, ...]:
        return self.remedy.flags

    @property
    def words(self) -> str:
        rest = " The flag changes all compiled code, not only this." if self.remedy.is_global else ""
        flags = " ".join(self.flags)
        flags = "the flags of the command below" if self.command and len(flags) > _LONGEST_FLAGS else flags
        return (
            f"With {flags}, {self.side.letter if self.side else 'it'} should get "
            f"{'faster' if self.helps else 'slower'}.{rest}"
        )


def experiment_of(facts: Facts, sides: Sequence[Measurement]) -> Experiment | None:
    for remedy in facts.remedies():
        own = sides[-1 if remedy.side is Side.B else 0]
        is_set = set(remedy.flags) <= set((own.trial.setup.options or "").split())
        if own.clearest.compiler in remedy.compilers and not is_set:
            side = remedy.side if len(sides) > 1 else None
            return Experiment(remedy, side, remedy.side == facts.side, _command(own.trial, remedy.flags))
    return None


def compile_commands(command: str, methods: Sequence[str]) -> tuple[str, ...]:
    """None, unless all are plain Java names: they come from a report. A lambda's class has no fixed name."""
    usable = all(_METHOD.fullmatch(name) and "$$Lambda" not in name for name in methods)
    return tuple(f"-XX:CompileCommand={command},{name}" for name in methods) if usable else ()


def selection_of(trial: Trial) -> list[str] | None:
    """JMH's arguments for this benchmark alone. JMH would split a parameter's value at a comma."""
    names = [trial.benchmark or "", *trial.params]
    if not all(map(_QUALIFIED.fullmatch, names)) or any("," in value for value in trial.params.values()):
        return None
    params = (word for name, value in trial.params.items() for word in ("-p", f"{name}={value}"))
    return [names[0].replace("$", r"\$") + "$", *params]


def _command(trial: Trial, flags: tuple[str, ...]) -> str | None:
    """It keeps the run's harmless options, so that it changes one thing."""
    selection = selection_of(trial)
    if not selection:
        return None
    changed = set(map(_setting, flags))
    kept = [each for each in harmless_options(trial.setup) if _setting(each) not in changed or each in flags]
    options = " ".join(dict.fromkeys([*kept, *flags]))
    return shlex.join(["java", "-jar", "benchmarks.jar", *selection, "-jvmArgsPrepend", options])


def _setting(flag: str) -> str:
    """What a flag sets, whatever the value. CompileCommand has one setting for each method."""
    if flag.startswith("-XX:CompileCommand="):
        return flag.partition(",")[2]
    return flag.removeprefix("-XX:").lstrip("+-").partition("=")[0]
