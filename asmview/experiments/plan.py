"""Works out what each side runs, and finds what would fail before any fork starts."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.experiments.workloads import Workload, workloads_of
from asmview.model.log import Trial
from asmview.record.arguments import PATTERN, Arguments
from asmview.record.checks import hsdis_check
from asmview.record.choice import Samplers, choose_samplers
from asmview.record.launch import launches_of
from asmview.record.result_file import ResultFile, result_file_of
from asmview.record.sampler import OwnProfilers, without_samplers
from asmview.record.variant import Variant
from asmview.units import listed

_LONGEST_STEM = 60  # characters, so that a long pattern still gives a file's name
_NAMED = 3  # benchmarks, in a note


class Goal(NamedTuple):
    """What the answer is needed for."""

    baseline: int = 0  # the place of the side that the others are set against
    limit: float | None = None  # the gate's, in percent
    budget: float | None = None  # seconds for measuring
    needs_profiles: bool = False  # of all benchmarks, and not only of those that differ


class Job(NamedTuple):
    """What goes into the log of one side."""

    variant: Variant
    workloads: list[Workload]
    stem: str  # of the log's name
    result_file: ResultFile | None = None


class Plan(NamedTuple):
    jobs: list[Job]
    args: Arguments  # JMH's, without a sampler or a result file
    samplers: Samplers
    goal: Goal
    out: Path
    notes: Sequence[str] = ()

    def experiment(self, job: Job, trial: Trial, flags: Sequence[str]) -> "Plan":
        """Sets the workload of a trial against itself with further flags."""
        workloads = [workload for workload in job.workloads if workload.holds(trial)]
        jobs = [
            Job(job.variant, workloads, f"{job.stem}.control"),
            Job(job.variant.with_flags(flags), workloads, f"{job.stem}.experiment"),
        ]
        return Plan(jobs, self.args, self.samplers, Goal(budget=self.goal.budget), self.out)


def plan(
    variants: Sequence[Variant],
    roles: Sequence[str],
    args: Arguments,
    goal: Goal,
    out: Path,
    sampler: str | None,
) -> Plan:
    """`roles` tell the logs of the variants apart, where their JVMs do not."""
    files = _result_files(args, len(variants))
    samplers, notes = choose_samplers(variants, args, sampler), []
    if len(paths := [str(file.path) for file in files if file]) > 1:
        notes.append(f"Each side gets its own result file: {listed(paths, len(paths))}.")
    args = without_samplers(args).replaced("-rf").replaced("-rff")
    name = next(iter(args.values(PATTERN)), variants[-1].class_path.entries[0].stem)
    stem = re.sub(r"[^\w.-]+", "_", name).strip("._-")[:_LONGEST_STEM] or "run"
    jobs = []
    for variant, workloads, role, file in zip(
        variants, workloads_of(variants, args), roles, files, strict=True
    ):
        names = list(dict.fromkeys(name for workload in workloads for name in workload.benchmarks))
        forks = {
            name: fork for each in launches_of(variant, args, names) for name, fork in each.forks.items()
        }
        jvm = (own := variant.with_compiler_of(forks)).jvm
        parts = [stem, role, f"{jvm.compiler.lower() or 'jvm'}-{jvm.release}"]
        jobs.append(Job(own, workloads, ".".join(filter(None, parts)), file))
        if samplers.code:
            notes += _hsdis_notes(own, is_served=samplers.saves_addresses)
        if named := [name for name, fork in forks.items() if fork.jvm]:
            notes.append(
                f"The JVM that @Fork names for {listed(named, _NAMED)} is not used. Only --jvm chooses one."
            )
    _check_folder(out)
    goal = goal._replace(needs_profiles=goal.needs_profiles or isinstance(samplers.code, OwnProfilers))
    return Plan(jobs, args, samplers, goal, out, list(dict.fromkeys(notes)))


def _hsdis_notes(variant: Variant, is_served: bool) -> Iterator[str]:
    if (hsdis := hsdis_check(variant.jvm, is_served)).status != "ok":
        lost = hsdis.lost[0].lower() + hsdis.lost[1:]
        yield f"{variant.jvm.name} has no hsdis. Lost: {lost} See asmview doctor."


def _result_files(args: Arguments, sides: int) -> list[ResultFile | None]:
    """The first side gets the file that the user names, and the others get unused numbers."""
    if not (file := result_file_of(args)):
        return [None] * sides
    first = file.path
    if first.is_dir() or not os.access(first if first.exists() else first.parent, os.W_OK):
        raise RecordError(f"-rff {first}: cannot write there. Check that its folder exists.")
    if first.exists() and not first.is_file():  # A device takes them all.
        return [file] * sides
    numbered = (first.with_name(f"{first.stem}.{number}{first.suffix}") for number in count(2))
    unused = (path for path in numbered if not os.path.lexists(path))
    return [file, *(file._replace(path=next(unused)) for _ in range(sides - 1))]


def _check_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RecordError(f"--out {out}: cannot make this folder ({error.strerror}).") from None
    if not os.access(out, os.W_OK):
        raise RecordError(f"--out {out}: cannot write to this folder.")
