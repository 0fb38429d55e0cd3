"""The iterations, forks and heap of a workload, where neither the user nor the benchmark sets them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from asmview.experiments.workloads import Workload
from asmview.model.log import Trial
from asmview.record.annotations import Annotations
from asmview.record.arguments import Arguments
from asmview.record.flags import options_of
from asmview.record.variant import Variant

# Forks differ more than iterations do, so many short forks tell more than a few long ones.
MEASURED_TIME = "400ms"
# Printing assembly delays the compiler, and five seconds give the samples to see a share of 1%.
PROFILED_TIME = "1s"
FIRST_WARMUPS, MOST_WARMUPS = 5, 40  # iterations; the number doubles while a fork is still speeding up
_ITERATIONS = 5
_STILL_FASTER = 1.1  # times. The best of a few steady iterations seldom improves by as much.
_MEGABYTE = 2**20
_HEAP_MEGABYTES = 1024  # With less, G1 still grows the heap under most benchmarks that allocate.
_SIZES_THE_HEAP = re.compile(r"-Xm[nsx]|-XX:\S*(?:HeapSize|NewSize|RAM|PreTouch|VMOptionsFile)|@")


class Pace(NamedTuple):
    """What all the sides of a workload share."""

    warmups: int
    heap: tuple[str, ...]  # flags


def heap_flags(args: Arguments, variants: Sequence[Variant], workload: Workload) -> tuple[str, ...]:
    """A short warm-up ends before the heap has been touched, and page faults then slow a fork severalfold."""
    if args.warms_up_in_bulk or not all(
        is_free(x, args, each, workload) for each in variants for x in ("-wi", "-w")
    ):
        return ()
    options = [flag for variant in variants for flag in variant.flags]
    options += [
        x for each in variants for own in _annotations(each, workload) for x in options_of(args, own.fork)
    ]
    megabytes = min(_HEAP_MEGABYTES, *(variant.jvm.max_heap // _MEGABYTE for variant in variants))
    if not megabytes or any(map(_SIZES_THE_HEAP.match, options)):
        return ()
    return f"-Xms{megabytes}m", "-XX:+AlwaysPreTouch"


def paced(
    args: Arguments, variant: Variant, workload: Workload, warmups: int, warmup: str, time: str
) -> Arguments:
    wanted = {"-wi": str(warmups), "-w": warmup, "-i": str(_ITERATIONS), "-r": time}
    for option, value in wanted.items():
        if is_free(option, args, variant, workload):
            args = args.replaced(option, value)
    return args


def is_free(option: str, args: Arguments, variant: Variant, workload: Workload) -> bool:
    """A single shot is meant to run cold, and annotations that cannot be read may set anything."""
    declared = _annotations(variant, workload)
    if args.values(option) or len(declared) < len(workload.benchmarks) or workload.mode in (None, "ss"):
        return False
    return not any(option in own.pace for own in declared)


def forks_set(args: Arguments, variants: Iterable[Variant], workload: Workload) -> int | None:
    """The number of forks that the user asks for, or else the largest that a @Fork does."""
    if given := args.values("-f"):
        return int(given[0])
    declared = (own.fork.forks for variant in variants for own in _annotations(variant, workload))
    return max(filter(None, declared), default=None)


def is_speeding_up(trial: Trial) -> bool:
    """Whether the later half of the measurement beats all before it. Noise only slows, so the best counts."""
    if not trial.iterations or not trial.warmups:
        return False
    scores = [*trial.warmups[0], *trial.iterations[0]]
    if len(scores) < 2 or min(scores) <= 0:
        return False
    times = [1 / score for score in scores] if trial.mode == "thrpt" else scores
    later = (len(trial.iterations[0]) + 1) // 2
    return min(times[:-later]) > _STILL_FASTER * min(times[-later:])


def _annotations(variant: Variant, workload: Workload) -> list[Annotations]:
    known = variant.class_path.annotations
    return [known[name] for name in workload.benchmarks if name in known]
