"""The threads of a Graal that is no native library. It is Java code, and starts in the interpreter."""

from collections.abc import Sequence

from msgspec.structs import replace

from asmview.code.names import Symbol
from asmview.code.threads import COMPILING
from asmview.model.log import Report, Trial
from asmview.profile.perfasm.coverage import coverage_of
from asmview.profile.results import Sample, background_share

_GRAAL = Symbol("Graal's compiler threads", "untimed", background=COMPILING)
_PACKAGES = ("org.graalvm.compiler.", "jdk.graal.compiler.", "com.oracle.graal.", "jdk.vm.ci.")
_LAST_IN_JAVA = 16  # the last JDK that came with such a Graal
_TOO_MANY = 1.2  # times the samples that the benchmark's threads have time for. JMH's window is rough.
_BUSY = 0.8  # of the measured time, which code that never waits has samples for


def with_graal_apart(trial: Trial, report: Report, samples: Sequence[Sample]) -> list[Sample]:
    """The interpreter names no methods, so Graal gets those of its samples for which the time has no room."""
    if (trial.benchmark or "").startswith(_PACKAGES):
        return list(samples)
    named = [_of_graal(x.share) if x.owner.name.startswith(_PACKAGES) else x for x in samples]
    interpreted = sum(sample.share for sample in named if sample.owner.kind == "interpreter")
    coverage = coverage_of(trial, report, named) or 0
    if not interpreted or coverage < _TOO_MANY or not _runs_as_java(trial, report, named):
        return named
    own = 100 - background_share(named)
    is_busy = coverage * (1 - interpreted / own) >= _BUSY  # without any of the interpreter
    moved = interpreted if is_busy else min(interpreted, own * (1 - 1 / coverage))
    left = 1 - moved / interpreted
    kept = (replace(x, share=x.share * left) if x.owner.kind == "interpreter" else x for x in named)
    return [*(sample for sample in kept if sample.share), _of_graal(moved)]


def _of_graal(share: float) -> Sample:
    return Sample(share, _GRAAL, (_GRAAL.name,))


def _runs_as_java(trial: Trial, report: Report, samples: Sequence[Sample]) -> bool:
    setup, options = trial.setup, trial.setup.options or ""
    if "-XX:-UseJVMCINativeLibrary" in options or any(sample.owner == _GRAAL for sample in samples):
        return True
    is_graal = "jvmci" in (setup.jvm or "") or "-XX:+UseJVMCICompiler" in options
    is_native = any("jvmcicompiler" in row.source for row in report.sources)
    return is_graal and not is_native and (setup.release or 0) <= _LAST_IN_JAVA
