"""What takes the samples of a profile, and how JMH is told to use it."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from msgspec import Struct

from asmview.record.arguments import Arguments
from asmview.record.async_profiler import Library, cpu_event
from asmview.record.printing import printing_only

JVM_LOG = "hotspot.log"
# JMH's defaults of 10% and 1,000 lines hide code that a comparison needs.
_THRESHOLDS = ("hotThreshold=0.03", "tooBigThreshold=20000")
_SAMPLER = re.compile(
    r"(?:(?:x?perf|dtrace|xctrace)asm|async|jfr|stack|[\w.]+(?:Asm|Async|FlightRecorder|Stack)Profiler)(?::|$)"
)
_SETTINGS = Path(__file__).with_name("samples.jfc")
_STACK_DEPTH = 1024  # frames. Flight Recorder's 64 lose the benchmark under a recursive parser.


class Sampling(NamedTuple):
    """What one JMH process gets."""

    profilers: Sequence[str]  # the values of -prof
    flags: Sequence[str] = ()  # for its forks


class AsmProfiler(Struct, frozen=True):
    """perfasm, or its like on another system."""

    name: str  # JMH's
    options: tuple[str, ...] = ()

    def sampling(self, folder: Path, hot: Sequence[str] | None) -> Sampling:
        """Its files go into `folder`. Only the `hot` methods are printed, if they are known."""
        options = [*self.options, *_THRESHOLDS]
        for kind in ("Perf", "Log") if self.saves_samples else ("Log",):
            options += [f"save{kind}=true", f"save{kind}To={folder / 'saved'}"]
        (folder / "saved").mkdir()
        return Sampling([f"{self.name}:{';'.join(options)}"], [printing_only(hot, folder)] if hot else [])

    @property
    def saves_samples(self) -> bool:
        return self.name == "perfasm"


class AsyncProfiler(Struct, frozen=True):
    name: ClassVar = "async-profiler"
    library: Library

    def sampling(self, folder: Path, hot: Sequence[str] | None) -> Sampling:
        """With `hot` methods it also takes addresses, and the JVM logs the code of those methods."""
        addresses = ",features=pcaddr" if hot else ""
        profiler = (
            f"async:libPath={self.library.placed(folder)};dir={folder};output=jfr;event={cpu_event()};"
            f"interval=1000000;alloc=4m;rawCommand=wall=10ms{addresses}"
        )
        if not hot:
            return Sampling([profiler])
        log = ["-XX:+LogCompilation", f"-XX:LogFile={folder / JVM_LOG}", "-XX:-DisplayVMOutput"]
        return Sampling([profiler], ["-XX:+UnlockDiagnosticVMOptions", *log, printing_only(hot, folder)])


class FlightRecorder(Struct, frozen=True):
    name: ClassVar = "Flight Recorder"

    def sampling(self, folder: Path, hot: Sequence[str] | None) -> Sampling:
        settings = shutil.copyfile(_SETTINGS, folder / _SETTINGS.name)
        # JMH starts it only after the warm-up. Its first start throws compiled code away, so that comes here.
        flags = [
            f"-XX:FlightRecorderOptions=stackdepth={_STACK_DEPTH},repository={folder}",
            f"-XX:StartFlightRecording=settings={settings}",
        ]
        return Sampling([f"jfr:dir={folder};configName={settings}"], flags)


class OwnProfilers(Struct, frozen=True):
    """Those that the user's arguments name."""

    name: ClassVar = "your own -prof"
    profilers: tuple[str, ...]

    def sampling(self, folder: Path, hot: Sequence[str] | None) -> Sampling:
        return Sampling(self.profilers)


Sampler = AsmProfiler | AsyncProfiler | FlightRecorder | OwnProfilers


def samplers_in(args: Arguments) -> list[str]:
    return list(filter(_SAMPLER.match, args.values("-prof")))


def without_samplers(args: Arguments) -> Arguments:
    return args.replaced("-prof", *(x for x in args.values("-prof") if not _SAMPLER.match(x)))
