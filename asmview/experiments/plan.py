"""Works out the JMH commands, and finds what would fail before any of them runs."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record import arguments
from asmview.record.arguments import Arguments
from asmview.record.checks import hsdis_check
from asmview.record.flags import only
from asmview.record.jar import inspect
from asmview.record.launch import Launch, launches_of
from asmview.record.sampler import Sampler, can_save, find_sampler
from asmview.record.variant import Variant, variant_of
from asmview.units import listed

_LONGEST_STEM = 60  # characters, so that a long pattern still gives a file's name


class Job(NamedTuple):
    """What goes into one log."""

    variant: Variant
    sampler: Sampler
    args: Arguments  # without the variant's flags
    launches: list[Launch]
    stem: str  # of its log's name


class Plan(NamedTuple):
    jobs: list[Job]
    notes: list[str]


def plan(path: Path, pattern: str | None, specs: Sequence[str], out: Path, jmh_args: Sequence[str]) -> Plan:
    jar = inspect(path)
    args = arguments.parse([pattern, *jmh_args] if pattern else jmh_args)
    arguments.check(args)
    variants = [variant_of(jar, spec) for spec in specs] or [variant_of(jar, None)]
    sampler = find_sampler(args, jar.has_xctrace)
    notes = list(sampler.notes)
    if not can_save(out):
        notes.append(f"JMH cannot save its files in {out}, whose path holds a ; or a =.")
    stem = re.sub(r"[^\w.-]+", "_", pattern or path.stem).strip("._-")[:_LONGEST_STEM] or "run"
    jobs = [_job(variant, sampler, args, stem) for variant in variants]
    for job in jobs:
        notes += _notes(job, is_served=sampler.saves_samples and can_save(out))
    if result_file := _result_file(args):
        jobs = _with_own_result_files(jobs, result_file)
        files = [file for job in jobs for launch in job.launches for file in launch.args.values("-rff")]
        if len(files) > 1:
            notes.append(f"Each run of JMH writes its own result file: {listed(files, len(files))}.")
    _check_folder(out)
    return Plan(jobs, list(dict.fromkeys(notes)))


def narrowed(job: Job, benchmark: str, params: dict[str, str], mode: str | None, flags: Sequence[str]) -> Job:
    """For one benchmark alone, with further flags."""
    if job.args.warms_up_in_bulk:
        raise RecordError("with -wm, the benchmark would be warmed up in another way when it runs alone.")
    args = only(job.args, [benchmark]).replaced("-p", *(f"{name}={value}" for name, value in params.items()))
    args = args.replaced("-bm", mode) if mode else args.replaced("-bm")
    args = args.replaced("-rf").replaced("-rff")  # The result file of the first run must not be overwritten.
    variant = job.variant.with_flags(flags)
    return Job(variant, job.sampler, args, launches_of(variant, args, [benchmark]), f"{job.stem}.experiment")


def _job(variant: Variant, sampler: Sampler, args: Arguments, stem: str) -> Job:
    launches = launches_of(variant, args, variant.benchmarks(args))
    variant = variant.with_compiler_of({name: fork for each in launches for name, fork in each.forks.items()})
    jvm = variant.jvm
    return Job(variant, sampler, args, launches, f"{stem}.{jvm.compiler.lower() or 'jvm'}-{jvm.release}")


def _notes(job: Job, is_served: bool) -> Iterator[str]:
    if (hsdis := hsdis_check(job.variant.jvm, is_served)).status != "ok":
        lost = hsdis.lost[0].lower() + hsdis.lost[1:]
        yield f"{job.variant.jvm.name} has no hsdis. Lost: {lost} See asmview doctor."
    if len(job.launches) > 1:
        yield (
            f"The benchmarks differ in their @Fork, so JMH runs {len(job.launches)} times on "
            f"{job.variant.jvm.name}, "
            "and each keeps its own options."
        )
    if named := [name for launch in job.launches for name, fork in launch.forks.items() if fork.jvm]:
        yield f"The JVM that @Fork names for {listed(named, 3)} is not used. Only --jvm chooses one."


def _result_file(args: Arguments) -> Path | None:
    """The file that -rf or -rff makes JMH write. A device such as /dev/stdout is none."""
    names = [*args.values("-rff"), *(f"jmh-result.{kind.lower()}" for kind in args.values("-rf"))]
    if not names or (os.path.exists(names[0]) and not os.path.isfile(names[0])):  # noqa: PTH110, PTH113
        return None
    return Path(names[0])


def _with_own_result_files(jobs: list[Job], first: Path) -> list[Job]:
    """Each JMH would overwrite the file of the one before, so the later ones get unused numbers."""
    numbered = (first.parent / f"{first.stem}.{number}{first.suffix}" for number in count(2))
    files = chain([first], (path for path in numbered if not os.path.lexists(path)))

    def renamed(launch: Launch) -> Launch:
        return launch._replace(args=launch.args.replaced("-rff", str(next(files))))

    return [job._replace(launches=list(map(renamed, job.launches))) for job in jobs]


def _check_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RecordError(f"--out {out}: cannot make this folder ({error.strerror}).") from None
    if not os.access(out, os.W_OK):
        raise RecordError(f"--out {out}: cannot write to this folder.")
