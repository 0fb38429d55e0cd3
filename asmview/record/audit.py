"""Holds the log of a run against what was asked for."""

import os
from collections.abc import Iterator

from asmview.model.log import Setup
from asmview.record.arguments import overruled
from asmview.record.jvm import Jvm, with_options


def departures(jvm: Jvm, setups: dict[Setup, str | None]) -> Iterator[str]:
    """`setups` are the headers of the log, each with a benchmark that has it."""
    homes = {os.path.realpath(jvm.java), os.path.realpath(jvm.home / "bin" / jvm.java.name)}
    for setup, benchmark in setups.items():
        if setup.invoker and os.path.realpath(setup.invoker) not in homes:
            yield f"{benchmark} ran on {setup.invoker}, and not on {jvm.java}."
        if setup.options is None:
            continue
        options = setup.options.split()
        for flag, instead in overruled([x for x in jvm.flags if " " not in x], options).items():
            yield (
                f"{benchmark} ran with {instead} in place of {flag}. Its own @Fork has the last word "
                "where the benchmarks differ in theirs, so record it by itself."
                if instead
                else f"{benchmark} ran without {flag}."
            )
        if (compiler := with_options(jvm, options).compiler) != jvm.compiler:
            yield f"{benchmark} ran with {compiler}, and not with {jvm.compiler}, because of its VM options."
