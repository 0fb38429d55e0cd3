"""The command of one JMH process."""

from collections.abc import Sequence
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record.annotations import ForkOptions
from asmview.record.arguments import Arguments
from asmview.record.flags import fork_with, with_flags
from asmview.record.variant import Variant
from asmview.units import listed


class Launch(NamedTuple):
    variant: Variant
    args: Arguments  # with the variant's flags
    forks: dict[str, ForkOptions]  # the benchmarks that it runs, each with the VM options that it is to get

    @property
    def command(self) -> list[str]:
        return [*self.variant.command, *self.args.words]


def launches_of(variant: Variant, args: Arguments, benchmarks: Sequence[str]) -> list[Launch]:
    """One, unless the benchmarks cannot take the variant's flags together."""
    class_path = variant.class_path
    declared = {name: each.fork for name, each in class_path.annotations.items()}
    if variant.flags and (unknown := [name for name in benchmarks if name not in declared]):
        raise RecordError(
            f"{class_path.name}: the @Fork of {unknown[0]} cannot be read, so flags might replace its "
            "options. "
            "Build the jar with JMH 1.37."
        )
    forks = {name: declared.get(name, ForkOptions()) for name in benchmarks}
    unforked = [name for name, fork in forks.items() if fork.forks == 0]
    if unforked and not args.values("-f"):
        raise RecordError(
            f"with @Fork(0) on {listed(unforked, 3)}, JMH applies no flags and prints no profile. "
            "Add -f 1 after the --."
        )
    if any(fork.jvm for fork in forks.values()):
        args = args.replaced("-jvm", str(variant.jvm.java))
    return [
        Launch(variant, own, {name: fork_with(own, forks[name]) for name in group})
        for group, own in with_flags(args, variant.flags, forks)
    ]
