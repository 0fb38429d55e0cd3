"""Chooses the best samplers that this machine has."""

import platform
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record.arguments import Arguments
from asmview.record.checks import Check, async_check, find_profiler, flight_recorder_check, jfr_reader
from asmview.record.sampler import (
    AsmProfiler,
    AsyncProfiler,
    FlightRecorder,
    OwnProfilers,
    Sampler,
    samplers_in,
)
from asmview.record.variant import Variant


class Samplers(NamedTuple):
    """Each runs in a fork of its own, so that neither samples the other."""

    callers: Sampler | None  # It goes first, and shows which methods are worth printing.
    code: Sampler | None
    reader: Path | None  # the java that turns a .jfr file into text
    words: str  # what they are, and what more would need

    @property
    def exist(self) -> bool:
        return bool(self.callers or self.code)

    @property
    def saves_addresses(self) -> bool:
        """These make up for hsdis."""
        code = self.code
        return isinstance(code, AsyncProfiler) or (isinstance(code, AsmProfiler) and code.saves_samples)


def choose_samplers(variants: Sequence[Variant], args: Arguments, wanted: str | None) -> Samplers:
    """All sides get the same ones. `wanted` is perf, async or jfr, and it is an error if that cannot run."""
    jvms = [variant.jvm for variant in variants]
    reader = jfr_reader(jvms)
    if own := samplers_in(args):
        if wanted:
            raise RecordError(f"--sampler and JMH's -prof {own[0]} both choose the sampler. Leave out one.")
        more = "" if "saveLog" in " ".join(own) else " Leave it out to get callers and the JIT's reasons."
        return Samplers(None, OwnProfilers(tuple(own)), reader, f"Profiles come from your own -prof.{more}")
    recorder = flight_recorder_check(jvms)
    if wanted == "jfr":
        _require(recorder)
        return Samplers(FlightRecorder(), None, reader, "Profiles come from Flight Recorder.")
    library, installed = async_check(jvms)
    if wanted == "async":
        _require(installed)
    # On a Mac, DTrace needs root and hsdis for what async-profiler gives without them.
    if library and (wanted == "async" or (not wanted and platform.system() == "Darwin")):
        return _async_alone(AsyncProfiler(library), reader)
    system = find_profiler(all(variant.class_path.has_xctrace for variant in variants))
    if wanted == "perf":
        _require(system.checks[0])
    more = "" if library else f" {_gain(installed, has_code=bool(system.name))}"
    callers = AsyncProfiler(library) if library else FlightRecorder() if recorder.status == "ok" else None
    if system.name:
        tool = system.checks[0].name + (" on cpu-clock" if system.options else "")
        source = f"with callers from {callers.name}" if callers else "without callers"
        words = f"Profiles come from {tool}, {source}.{more}"
        return Samplers(callers, AsmProfiler(system.name, system.options), reader, words)
    if library:
        return _async_alone(AsyncProfiler(library), reader, " Only hardware events would need perf.")
    if platform.system() == "Windows":
        more = f" {_gain(system.checks[0], has_code=False)}"
    if not callers:
        words = f"There will be scores, but no profiles or causes. {_lack(recorder)}"
        return Samplers(None, None, reader, words)
    return Samplers(callers, None, reader, f"Profiles come from Flight Recorder.{more}")


def _async_alone(sampler: AsyncProfiler, reader: Path | None, more: str = "") -> Samplers:
    return Samplers(
        sampler, sampler, reader, f"Profiles come from async-profiler {sampler.library.version}.{more}"
    )


def _gain(check: Check, has_code: bool) -> str:
    gain = "native callers and short waits" if has_code else "instructions, loops and the JIT's reasons"
    return f"{check.name} would add {gain}, but {check.found}. To mend it: {check.remedy}"


def _lack(check: Check) -> str:
    return f"{check.name}: {check.found.removeprefix(f'{check.name}: ')}. To mend it: {check.remedy}"


def _require(check: Check) -> None:
    if check.status == "missing":
        raise RecordError(f"--sampler cannot be obeyed. {_lack(check)}")
