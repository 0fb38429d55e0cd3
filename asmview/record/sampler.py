"""What takes the samples of a profile, and how JMH is told to use it."""

import re
from pathlib import Path
from typing import NamedTuple

from asmview.record.arguments import Arguments
from asmview.record.checks import find_profiler

# JMH's defaults of 10% and 1,000 lines hide code that a comparison needs.
_THRESHOLDS = ("hotThreshold=0.03", "tooBigThreshold=20000")
_ASM_PROFILER = re.compile(r"(?:(?:x?perf|dtrace|xctrace)asm|[\w.]+AsmProfiler)(?::|$)")


class Sampler(NamedTuple):
    name: str  # JMH's
    options: tuple[str, ...] = ()
    is_own: bool = False  # whether the user's arguments name it; then `name` has all its options
    notes: tuple[str, ...] = ()  # what the user should know of it

    def words(self, folder: Path) -> list[str]:
        """JMH's arguments, with which it saves its files in `folder`."""
        if self.is_own:
            return ["-prof", self.name]
        options = [*self.options, *_THRESHOLDS]
        if can_save(folder):
            for kind in ("Perf", "Log") if self.saves_samples else ("Log",):
                options += [f"save{kind}=true", f"save{kind}To={folder}"]
        return ["-prof", f"{self.name}:{';'.join(options)}"]

    @property
    def saves_samples(self) -> bool:
        return self.name == "perfasm" and not self.is_own

    @property
    def uses_sudo(self) -> bool:
        """Whether JMH starts it as root."""
        return "dtraceasm" in self.name.lower()


def find_sampler(args: Arguments, has_xctrace: bool) -> Sampler | str:
    """A text says why this machine has none."""
    if own := next(filter(_ASM_PROFILER.match, args.values("-prof")), None):
        note = (
            "Your own -prof saves no files, so there will be no reasons for calls. Leave it out to get them."
        )
        return Sampler(own, is_own=True, notes=() if "saveLog" in own else (note,))
    profiler = find_profiler(has_xctrace)
    if not profiler.name:
        check = profiler.checks[0]
        return f"{check.name}: {check.found.removeprefix(f'{check.name}: ')}. To mend it: {check.remedy}"
    note = "There is no cycle counter here, so the profiler samples cpu-clock."
    return Sampler(profiler.name, profiler.options, notes=(note,) if profiler.options else ())


def without_sampler(args: Arguments) -> Arguments:
    return args.replaced("-prof", *(x for x in args.values("-prof") if not _ASM_PROFILER.match(x)))


def can_save(folder: Path) -> bool:
    """JMH splits a profiler's options at ; and =."""
    return not {";", "="}.intersection(str(folder))
