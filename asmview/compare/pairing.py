"""Pairs the measurements of two sides by benchmark, mode and parameters."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from asmview.model.log import UNNAMED, Mode
from asmview.parse.jmh.names import method_of, same_benchmark
from asmview.profile.measurement import Measurement
from asmview.profile.passes import profiles_of

_WHOLE_NUMBER = re.compile(r"(-?[0-9]+|-?[0-9]{1,3}(?:,[0-9]{3})+)(?:\.0+)?")


class Partners(NamedTuple):
    a: Measurement | None  # None where the other has no partner
    b: Measurement | None
    mismatch: str | None = None  # how the two differ, other than on purpose
    row: int | None = None  # the place of `a` among the measurements of its side


class Varied(Struct, frozen=True):
    """What differs on purpose between two parts of one log."""

    benchmark: bool = False
    params: frozenset[str] = frozenset()


class _Identity(Struct, frozen=True):
    benchmark: str
    params: dict[str, str]
    mode: Mode | None
    threads: int | None
    hint: str  # what else must agree: the hottest method of a fragment, or the origin of counters

    @property
    def key(self) -> tuple[object, ...]:
        return self.benchmark, frozenset(self.params.items()), self.mode, self.threads


_Group = dict[int, _Identity]  # by the place on its side


def pair(a: Sequence[Measurement], b: Sequence[Measurement], varied: Varied) -> list[Partners]:
    """Counters without a score pair among themselves, unless they are all that a side has."""
    classes = [[[x for x in side if bool(x.forks) == scored] for side in (a, b)] for scored in (True, False)]
    pairs = (
        [(a[0], b[0])]
        if len(a) == len(b) == 1
        else [x for first, second in classes for x in _pair(first, second, varied)]
    )
    # Every measurement of A comes up once, and in the order of its class.
    rows = iter(sorted(range(len(a)), key=lambda at: not a[at].forks))
    return [
        Partners(_with_threads(x, y), _with_threads(y, x), _mismatch(x, y, varied), next(rows))
        if x and y
        else Partners(x, y, None, next(rows) if x else None)
        for x, y in pairs
    ]


def _with_threads(own: Measurement, other: Measurement) -> Measurement:
    """A table does not give its threads, and a throughput is that of all of them."""
    threads = other.trial.setup.threads
    if own.trial.setup.threads or threads in (None, 1):
        return own
    trial = replace(own.trial, setup=replace(own.trial.setup, threads=threads))
    return Measurement(trial, tuple(profiles_of(trial)))


def _mismatch(a: Measurement, b: Measurement, varied: Varied) -> str | None:
    one, other = _identity(a, varied), _identity(b, varied)
    differences = {
        "is another benchmark": one.benchmark
        and other.benchmark
        and not same_benchmark(one.benchmark, other.benchmark),
        "has other parameters": one.benchmark and other.benchmark and not _same_params(one, other),
        "has another mode": one.mode and other.mode and one.mode != other.mode,
        "has another thread count": one.threads and other.threads and one.threads != other.threads,
    }
    return next((f"B {words}" for words, differs in differences.items() if differs), None)


def _identity(measurement: Measurement, varied: Varied) -> _Identity:
    trial = measurement.trial
    roots = (body.owner.name for fork in measurement.sampled for body in fork.bodies if body.is_java)
    hint = trial.counters[0].origin if not measurement.forks else "" if trial.benchmark else next(roots, "")
    params = {name.lower(): _plain(x) for name, x in trial.params.items() if x and name not in varied.params}
    return _Identity(
        "" if varied.benchmark else trial.benchmark or "", params, trial.mode, trial.setup.threads, hint
    )


def _plain(value: str) -> str:
    """A parameter as JMH prints it, where pandas or a spreadsheet has written 4096.0, 4,096 or TRUE."""
    if whole := _WHOLE_NUMBER.fullmatch(value):
        return whole[1].replace(",", "")
    return value.lower() if value.lower() in ("true", "false") else value


def _same_params(one: _Identity, other: _Identity) -> bool:
    """Rows without their heading have only the values, in JMH's order."""
    is_unnamed = any(name == f"{UNNAMED}1" or " " in name for name in [*one.params, *other.params])
    return one.params == other.params or (is_unnamed and _values(one) == _values(other))


def _values(identity: _Identity) -> tuple[str, ...]:
    return tuple(word for value in identity.params.values() for word in value.split())


def _pair(
    a: list[Measurement], b: list[Measurement], varied: Varied
) -> list[tuple[Measurement | None, Measurement | None]]:
    if len(a) == len(b) == 1:
        return [(a[0], b[0])]
    one_name_each = all(len({each.trial.benchmark for each in side}) == 1 for side in (a, b))
    ids_a, ids_b = (
        [_identity(x, replace(varied, benchmark=varied.benchmark and one_name_each)) for x in side]
        for side in (a, b)
    )
    has_classes = not varied.benchmark and all(
        "." in each.benchmark for each in [*ids_a, *ids_b] if each.benchmark
    )

    def holder(each: _Identity) -> str:
        return method_of(each.benchmark.rpartition(".")[0]) if has_classes else ""

    groups: dict[tuple[object, ...], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, ids in enumerate((ids_a, ids_b)):
        for index, each in enumerate(ids):
            groups[method_of(each.benchmark), holder(each), each.hint, *sorted(_values(each))][side].append(
                index
            )
    partners: dict[int, int] = {}
    for firsts, seconds in groups.values():
        for both in _by_package({x: ids_a[x] for x in firsts}, {x: ids_b[x] for x in seconds}, varied):
            partners |= _best(*both, varied)
    taken = set(partners.values())
    nameless_a = [at for at, each in enumerate(a) if not each.trial.benchmark and at not in partners]
    nameless_b = [at for at, each in enumerate(b) if not each.trial.benchmark and at not in taken]
    if len(nameless_a) == len(nameless_b):  # Their order is all that is known of them.
        partners.update(zip(nameless_a, nameless_b, strict=True))
        taken.update(nameless_b)
    alone = [(None, each) for index, each in enumerate(b) if index not in taken]
    return [*((each, b[partners[at]] if at in partners else None) for at, each in enumerate(a)), *alone]


def _by_package(a: _Group, b: _Group, varied: Varied) -> Iterable[tuple[_Group, _Group]]:
    """Splits a group by each part of the package that none of its names leaves out or cuts to a letter."""
    names = [each.benchmark.split(".")[::-1] for each in (*a.values(), *b.values())]
    whole = [at for at, parts in enumerate(zip(*names, strict=False)) if min(map(len, parts)) > 1]
    groups: dict[tuple[str, ...], tuple[_Group, _Group]] = defaultdict(lambda: ({}, {}))
    for side, own in enumerate((a, b)):
        for index, each in own.items():
            parts = each.benchmark.split(".")[::-1]
            groups[() if varied.benchmark else tuple(parts[at] for at in whole)][side][index] = each
    return groups.values()


def _best(a: _Group, b: _Group, varied: Varied) -> dict[int, int]:
    """Exact names and thread counts first. After those, only where nothing else would fit as well."""
    partners: dict[int, int] = {}
    exact: dict[object, deque[int]] = defaultdict(deque)
    for index, each in b.items():
        exact[each.key].append(index)
    for index, each in a.items():
        if waiting := exact[each.key]:
            partners[index] = waiting.popleft()
    for is_close in _CLOSENESS:
        taken = set(partners.values())
        free = {index: each for index, each in b.items() if index not in taken}
        fitting = {
            first: [
                second for second, other in free.items() if _fits(one, other, varied) and is_close(one, other)
            ]
            for first, one in a.items()
            if first not in partners
        }
        wanted = Counter(second for seconds in fitting.values() for second in seconds)
        partners |= {first: x[0] for first, x in fitting.items() if len(x) == 1 and wanted[x[0]] == 1}
    return partners


_CLOSENESS: tuple[Callable[[_Identity, _Identity], bool], ...] = (
    lambda one, other: one.benchmark == other.benchmark and one.threads == other.threads,
    lambda one, other: one.threads == other.threads,
    lambda one, other: one.benchmark == other.benchmark,
    lambda one, other: True,
)


def _fits(one: _Identity, other: _Identity, varied: Varied) -> bool:
    named_alike = varied.benchmark or same_benchmark(one.benchmark, other.benchmark)
    return (
        named_alike
        and _same_params(one, other)
        and (one.mode == other.mode or not one.mode or not other.mode)
    )
