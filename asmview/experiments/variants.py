"""The variants that a recording sets against each other."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from asmview.errors import UsageError
from asmview.record.jar import entries_of, inspect
from asmview.record.revision import built, commit_of
from asmview.record.variant import Variant, variant_of


@contextmanager
def variants_of(
    code: str, jvms: Sequence[str], against: str | None, build: str | None, say: Callable[[str], None]
) -> Iterator[list[Variant]]:
    """The code on each JVM, or the other code and then this. A revision's build goes with the block."""
    if build is not None and against is None:
        raise UsageError("--build needs the revision to build, as in --against main.")
    if against is not None and len(jvms) > 1:
        raise UsageError("--against compares two builds on one JVM. Give --jvm at most once.")
    specs: Sequence[str | None] = jvms or [None]
    class_path = inspect(entries_of(code))
    own = [variant_of(class_path, spec) for spec in specs]
    if against is None:
        yield own
    else:
        with _other_code(against, build, class_path.entries, say) as entries:
            yield [variant_of(inspect(entries), specs[0]), *own]


@contextmanager
def _other_code(
    against: str, build: str | None, entries: Sequence[Path], say: Callable[[str], None]
) -> Iterator[list[Path]]:
    if build is not None:
        with built(against, build, entries, say) as other:
            yield other
    elif not os.path.isfile(against) and commit_of(against) and not os.path.exists(f"{against}/META-INF"):  # noqa: PTH110, PTH113
        raise UsageError(
            f"--against {against} is a revision. Say how to build it, as with --build 'mvn -q package'."
        )
    else:
        yield entries_of(against)
