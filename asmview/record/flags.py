"""Adds a JVM's flags to the options of benchmarks, so that the flags hold and no option is lost."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from asmview.errors import RecordError
from asmview.record.annotations import ForkOptions
from asmview.record.arguments import PATTERN, Arguments

_PREPEND, _ARGS, _APPEND = "-jvmArgsPrepend", "-jvmArgs", "-jvmArgsAppend"
_OPTION_NAME = re.compile(r"-XX:[+-]?(\w+)|(-D[^=]+|-X(?:m[nsx]|ss))|-X(int|mixed|comp)$")
_REPEATABLE = ("CompileCommand", "CompileOnly", "CompileCommandFile")  # JMH merges those files.
_LONG_NAMES = {"-Xms": "InitialHeapSize", "-Xmx": "MaxHeapSize", "-Xmn": "NewSize", "-Xss": "ThreadStackSize"}
_INHERITED = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS")  # JMH hands these on in place of a missing jvmArgs.
_READ_LAST = "_JAVA_OPTIONS"  # A JVM reads this after its command line.


def fork_with(args: Arguments, own: ForkOptions) -> ForkOptions:
    """Each of JMH's options replaces its part of a benchmark's own @Fork."""

    def part(name: str, default: tuple[str, ...]) -> tuple[str, ...]:
        return _words(values) if (values := args.values(name)) else default

    return own._replace(
        prepend=part(_PREPEND, own.prepend), args=part(_ARGS, own.args), append=part(_APPEND, own.append)
    )


def with_flags(
    args: Arguments, flags: Sequence[str], forks: Mapping[str, ForkOptions]
) -> list[tuple[list[str], Arguments]]:
    """The benchmarks that can run together, each group with its arguments.

    JMH's option for flags replaces a part of every @Fork, so only those that agree in that part can share it.
    """
    if not flags:
        return [(list(forks), args)]
    if lost := overruled(flags, [*flags, *os.environ.get(_READ_LAST, "").split()]):
        flag, instead = next(iter(lost.items()))
        raise RecordError(f"{instead} in the variable {_READ_LAST} would overrule {flag}. Take it out.")
    early: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    late: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    inherited = [word for name in _INHERITED for word in os.environ.get(name, "").split()]
    for benchmark, own in forks.items():
        fork = fork_with(args, own)
        first, last = (_PREPEND, fork.prepend), (_APPEND, fork.append)
        is_overruled = overruled(flags, [*flags, *(fork.args or inherited), *fork.append])
        early[last if is_overruled else first].append(benchmark)
        late[last].append(benchmark)
    groups = min(early, late, key=len)
    if len(groups) > 1 and args.warms_up_in_bulk:
        raise RecordError(
            "these benchmarks differ in their @Fork, so they can take flags only in separate runs, "
            "and -wm needs them in one. Leave out -wm, or choose benchmarks with the same @Fork."
        )
    runs = []
    for (option, own_words), benchmarks in groups.items():
        chosen = only(args, benchmarks) if len(groups) > 1 else args
        runs.append((benchmarks, chosen.replaced(option, *_values([*own_words, *flags]))))
    return runs


def options_of(args: Arguments, own: ForkOptions) -> list[str]:
    """All that a fork's JVM may get from its benchmark, from JMH's arguments and from the environment."""
    inherited = (word for name in (*_INHERITED, _READ_LAST) for word in os.environ.get(name, "").split())
    return [*inherited, *fork_with(args, own).options]


def only(args: Arguments, benchmarks: Sequence[str]) -> Arguments:
    """With patterns that match just these benchmarks."""
    return args.replaced(PATTERN, *(f"^{re.escape(name)}$" for name in benchmarks))


def overruled(flags: Sequence[str], options: Sequence[str]) -> dict[str, str | None]:
    """Those of the flags that do not hold among all a JVM's options, with what is set in their place."""
    last = {_setting(option): option for option in options}
    wanted = {_setting(flag): flag for flag in flags}
    return {flag: last.get(setting) for setting, flag in wanted.items() if last.get(setting) != flag}


def _setting(flag: str) -> str:
    name = _OPTION_NAME.match(flag)
    if not name or name[1] in _REPEATABLE:
        return flag
    return name[1] or _LONG_NAMES.get(name[2], name[2]) or "-Xmixed"


def _words(values: list[str]) -> tuple[str, ...]:
    """JMH splits the value of an option that is given once, and takes those of a repeated one as they are."""
    if len(values) > 1:
        return tuple(values)
    words = (word.replace('"', "") for word in re.findall(r'(?:"[^"]*"?|[^ ])+', values[0]))
    return tuple(filter(None, words))


def _values(words: list[str]) -> list[str]:
    """The values that JMH reads as these words. A double quote survives only in a repeated option."""
    if any('"' in word for word in words):
        return words if len(words) > 1 else [*words, *words]
    return [" ".join(f'"{word}"' if " " in word else word for word in words)]
