"""Pairs the measurements of two sides by benchmark, mode and parameters."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from asmview.model.log import Mode
from asmview.parse.jmh.trials import same_benchmark
from asmview.profile.measurement import Measurement

# Where a measurement has no partner, the other one is None.
Match = tuple[Measurement | None, Measurement | None]


class Identity(NamedTuple):
    benchmark: str | None
    params: dict[str, str]
    mode: Mode | None
    hint: str = ""  # what else must agree: the hottest method of a fragment, or the origin of counters


class Varied(NamedTuple):
    """What differs on purpose between two parts of one log."""

    benchmark: bool = False
    params: frozenset[str] = frozenset()


def pair(a: Sequence[Measurement], b: Sequence[Measurement], varied: Varied) -> list[Match]:
    """Counters without a score pair among themselves, unless they are all that a side has."""
    if len(a) == len(b) == 1:
        return [(a[0], b[0])]
    classes = ([[x for x in side if bool(x.forks) == scored] for side in (a, b)] for scored in (True, False))
    return [match for first, second in classes for match in _pair(first, second, varied)]


def _identity(measurement: Measurement) -> Identity:
    trial = measurement.trial
    roots = (body.owner.name for fork in measurement.sampled for body in fork.bodies if body.is_java)
    hint = trial.counters[0].origin if not measurement.forks else "" if trial.benchmark else next(roots, "")
    return Identity(trial.benchmark, trial.params, trial.mode, hint)


def _pair(a: list[Measurement], b: list[Measurement], varied: Varied) -> list[Match]:
    if len(a) == len(b) == 1:
        return [(a[0], b[0])]
    ids_a, ids_b = list(map(_identity, a)), list(map(_identity, b))
    one_name_each = all(len({each.benchmark for each in ids}) == 1 for ids in (ids_a, ids_b))

    def key(each: Identity) -> tuple[object, ...]:
        method = "" if varied.benchmark and one_name_each else (each.benchmark or "").rpartition(".")[2]
        return (
            method,
            each.hint,
            frozenset(item for item in each.params.items() if item[0] not in varied.params),
        )

    def fits(one: Identity, other: Identity) -> bool:
        named_alike = varied.benchmark or same_benchmark(one.benchmark or "", other.benchmark or "")
        return named_alike and (one.mode == other.mode or not one.mode or not other.mode)

    waiting: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for index, each in enumerate(ids_b):
        waiting[key(each)].append(index)
    partners: dict[int, int] = {}
    for index, each in enumerate(ids_a):
        candidates = waiting[key(each)]
        if (found := next((other for other in candidates if fits(each, ids_b[other])), None)) is not None:
            candidates.remove(found)
            partners[index] = found
    taken = set(partners.values())
    nameless_a = [index for index, each in enumerate(ids_a) if not each.benchmark and index not in partners]
    nameless_b = [index for index, each in enumerate(ids_b) if not each.benchmark and index not in taken]
    if len(nameless_a) == len(nameless_b):  # Their order is all that is known of them.
        partners.update(zip(nameless_a, nameless_b, strict=True))
        taken.update(nameless_b)
    alone: list[Match] = [(None, each) for index, each in enumerate(b) if index not in taken]
    return [*((each, b[partners[at]] if at in partners else None) for at, each in enumerate(a)), *alone]
