"""Divides the chosen benchmarks into the smallest parts that JMH can run alone."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from asmview.model.log import Trial
from asmview.record.annotations import Annotations
from asmview.record.arguments import Arguments
from asmview.record.flags import only
from asmview.record.variant import Variant
from asmview.units import listed, titled

_MODES = {"Throughput": "thrpt", "AverageTime": "avgt", "SampleTime": "sample", "SingleShotTime": "ss"}
_NAMED = 3  # benchmarks, in a title


class Workload(NamedTuple):
    """As a rule, one benchmark in one mode with one value of each parameter.

    It runs all the values of a parameter that -p cannot name, and all the benchmarks that warm up in bulk.
    """

    benchmarks: tuple[str, ...]
    mode: str | None = None
    params: tuple[tuple[str, str], ...] = ()

    @property
    def title(self) -> str:
        names = [".".join(name.split(".")[-2:]) for name in self.benchmarks]
        return " ".join(filter(None, [titled(listed(names, _NAMED), dict(self.params)), self.mode]))

    def chosen_in(self, args: Arguments) -> Arguments:
        """The arguments with which JMH runs nothing else."""
        names = {name for name, _ in self.params}
        others = [given for given in args.values("-p") if given.partition("=")[0] not in names]
        args = only(args, self.benchmarks).replaced("-p", *others, *map("=".join, self.params))
        return args.replaced("-bm", self.mode) if self.mode else args

    def holds(self, trial: Trial) -> bool:
        has_params = all(trial.params.get(name, "").strip() == value.strip() for name, value in self.params)
        return trial.benchmark in self.benchmarks and self.mode in (None, trial.mode) and has_params


def workloads_of(variants: Sequence[Variant], args: Arguments) -> list[list[Workload]]:
    """Those of each variant. A workload that two variants have is equal in both."""
    listings = [variant.benchmarks(args) for variant in variants]
    if args.warms_up_in_bulk:
        return [[Workload(tuple(listing))] for listing in listings]
    unnameable = {
        (name, param)
        for variant, listing in zip(variants, listings, strict=True)
        for name, listed_values in listing.items()
        for param, values in _params(variant.class_path.annotations.get(name), args).items()
        if not _can_name(values, listed_values.get(param))
    }

    def parts(name: str, own: Annotations | None) -> Iterator[Workload]:
        params = {x: values for x, values in _params(own, args).items() if (name, x) not in unnameable}
        modes: Sequence[str | None] = _modes(own, args)
        for mode, values in product(modes or [None], product(*params.values())):
            yield Workload((name,), mode, tuple(zip(params, values, strict=True)))

    return [
        list(
            dict.fromkeys(
                x for name in listing for x in parts(name, variant.class_path.annotations.get(name))
            )
        )
        for variant, listing in zip(variants, listings, strict=True)
    ]


def _modes(own: Annotations | None, args: Arguments) -> list[str]:
    given = [mode.strip() for text in args.values("-bm") for mode in text.split(",")]
    modes = given or (own.modes if own else ())
    return list(_MODES.values()) if {"all", "All"}.intersection(modes) else [_MODES.get(x, x) for x in modes]


def _params(own: Annotations | None, args: Arguments) -> dict[str, Sequence[str]]:
    given: dict[str, list[str]] = {}
    for name, _, values in (text.partition("=") for text in args.values("-p")):
        given.setdefault(name, []).extend(values.rstrip(",").split(","))
    return {name: given.get(name, values) for name, values in own.params.items()} if own else {}


def _can_name(values: Sequence[str], as_listed: str | None) -> bool:
    """JMH splits -p at commas. Its own list shows that the values were read right, and survive encoding."""
    return bool(values) and ", ".join(values) == as_listed and not any("," in x or '"' in x for x in values)
