"""Lets the JVM print only the methods that were seen to run. Printing them all delays the compiler."""

import re
from collections.abc import Sequence
from pathlib import Path

from asmview.model.stacks import Stacks

_FEWEST_SAMPLES = 100  # in Java code. With fewer, a method with a few percent of them may be missed.
# JMH's perfasm turns these on for all methods, after any flag of ours. They would overrule "print" too.
_PRINT_NOTHING = ("quiet", "option *::* bool PrintAssembly false", "option *::* bool PrintNMethods false")
# A hidden class or a lambda has another number in each fork, and a character may mean something to the JVM.
_STABLE_CLASS = re.compile(r"(?:(?!(?<=\$\$Lambda)|[.+]0x|\.[0-9])[\w.$])*", re.ASCII)
_STABLE_METHOD = re.compile(r"<(?:cl)?init>|[\w$]*", re.ASCII)
EVERYTHING = ("*::*",)


def methods_in(recordings: Sequence[Stacks]) -> Sequence[str]:
    """Patterns for all Java methods on the stacks, since another fork may inline them differently."""
    stacks = [stack for each in recordings for stack in (*each.cpu, *each.native, *each.waits)]
    if sum(stack.weight for each in recordings for stack in each.cpu) < _FEWEST_SAMPLES:
        return EVERYTHING
    methods = {frame.method for stack in stacks for frame in stack.frames if frame.is_java}
    return sorted({_pattern(method) for method in methods if "::" in method})


def printing_only(patterns: Sequence[str], folder: Path) -> str:
    """The flag for a file of compile commands, which JMH merges with its own."""
    file = folder / "print.txt"
    lines = [*_PRINT_NOTHING, *(f"option {pattern} bool PrintAssembly true" for pattern in patterns)]
    file.write_text("".join(f"{line}\n" for line in lines), encoding="ascii")
    return f"-XX:CompileCommandFile={file}"


def _pattern(method: str) -> str:
    holder, _, name = method.rpartition("::")
    return f"{_start(_STABLE_CLASS, holder)}::{_start(_STABLE_METHOD, name)}"


def _start(stable: re.Pattern[str], name: str) -> str:
    found = stable.match(name)
    start = found[0] if found else ""
    return name if name and start == name else f"{start}*"
