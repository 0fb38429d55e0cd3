"""JMH's own arguments, and where among them a JVM's flags take effect."""

import re
from collections.abc import Sequence

from asmview.errors import RecordError
from asmview.record.jar import Fork

_PREPEND, _ARGS, _APPEND = "-jvmArgsPrepend", "-jvmArgs", "-jvmArgsAppend"
_REFUSED = {"-o": "asmview saves the log itself; use --out", "-jvm": "use asmview's --jvm, before the --"}
_OPTION_NAME = re.compile(r"-XX:[+-]?(\w+)|(-D[^=]+|-X(?:m[nsx]|ss))|-X(int|mixed|comp)$")
_REPEATABLE = ("CompileCommand", "CompileOnly")


def check(args: Sequence[str]) -> None:
    for name, reason in _REFUSED.items():
        if taken(args, name)[0]:
            raise RecordError(f"JMH's {name} cannot be passed on: {reason}.")
    for name, value in (("-f", "0"), ("-v", "SILENT")):
        if value in map(str.upper, taken(args, name)[0]):
            raise RecordError(f"with {name} {value}, JMH prints no profile. Leave it out.")


def taken(args: Sequence[str], name: str) -> tuple[list[str], list[str]]:
    """The values of an option in any of its spellings, and the other arguments."""
    values, rest, remaining = [], [], iter(args)
    for arg in remaining:
        own, equals, value = arg.partition("=")
        if own in (name, f"-{name}"):
            values.append(value if equals else next(remaining, ""))
        else:
            rest.append(arg)
    return values, rest


def fork_with(args: Sequence[str], own: Fork) -> Fork:
    """Each of JMH's options replaces its part of a benchmark's own @Fork."""
    parts = zip((_ARGS, _PREPEND, _APPEND), own[1:], strict=True)
    return Fork(
        own.jvm, *(_flags(values) if (values := taken(args, name)[0]) else part for name, part in parts)
    )


def with_flags(args: Sequence[str], flags: Sequence[str], forks: Sequence[Fork]) -> list[str]:
    """The last setting of a flag wins, and an option can only be given alike to all the benchmarks."""
    if not flags:
        return list(args)
    forks = [fork_with(args, fork) for fork in forks or [Fork()]]
    prepends, appends = {fork.prepend for fork in forks}, {fork.append for fork in forks}
    is_overruled = any(overruled(flags, [*flags, *fork.args, *fork.append]) for fork in forks)
    at_end = len(appends) == 1 and (is_overruled or len(prepends) > 1)
    name, own = (_APPEND, appends) if at_end else (_PREPEND, prepends)
    # JMH splits the value on spaces only where the option is given once.
    words = [*(own.pop() if len(own) == 1 else ()), *flags]
    return [name, " ".join(f'"{word}"' if " " in word else word for word in words), *taken(args, name)[1]]


def overruled(flags: Sequence[str], options: Sequence[str]) -> dict[str, str | None]:
    """Those of the flags that do not hold among all a JVM's options, with what is set in their place."""
    last = {_setting(option): option for option in options}
    wanted = {_setting(flag): flag for flag in flags}
    return {flag: last.get(setting) for setting, flag in wanted.items() if last.get(setting) != flag}


def _setting(flag: str) -> str:
    name = _OPTION_NAME.match(flag)
    return flag if not name or name[1] in _REPEATABLE else name[1] or name[2] or "-Xmixed"


def _flags(values: list[str]) -> tuple[str, ...]:
    if len(values) > 1:
        return tuple(values)
    return tuple(word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|\S)+', values[0]))
