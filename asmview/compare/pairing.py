"""Pairs the trials of two sides by benchmark, mode and parameters."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from asmview.model.log import Mode
from asmview.parse.jmh.trials import same_benchmark

T = TypeVar("T")


class Identity(NamedTuple):
    benchmark: str | None
    params: dict[str, str]
    mode: Mode | None
    hint: str = ""  # what else must agree: the hottest method of a fragment, or the origin of counters


class Varied(NamedTuple):
    """What differs on purpose between two parts of one log."""

    benchmark: bool = False
    params: frozenset[str] = frozenset()


class Pairs(NamedTuple, Generic[T]):
    pairs: list[tuple[T, T]]
    only_a: list[T]
    only_b: list[T]


def pair(a: Sequence[T], b: Sequence[T], identify: Callable[[T], Identity], varied: Varied) -> Pairs[T]:
    if len(a) == len(b) == 1:
        return Pairs([(a[0], b[0])], [], [])
    ids_a, ids_b = list(map(identify, a)), list(map(identify, b))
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
    return Pairs(
        [(a[index], b[partners[index]]) for index in sorted(partners)],
        [each for index, each in enumerate(a) if index not in partners],
        [each for index, each in enumerate(b) if index not in taken],
    )
