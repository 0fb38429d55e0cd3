"""Builds another revision of the user's repository, in a temporary worktree."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from asmview.errors import RecordError
from asmview.record.tools import Outcome, attempt, stop_group

# Git sets these for its hooks. With them, a checkout in the worktree would go to the user's own index.
_POINT_AT_THE_USERS_TREE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_SHORT_HASH = 10  # digits


def commit_of(revision: str) -> str | None:
    found = _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return found.output.split()[-1] if found.ok else None


@contextmanager
def built(
    revision: str, command: str, entries: Sequence[Path], say: Callable[[str], None]
) -> Iterator[list[Path]]:
    """The class path `entries` as that revision builds it. The worktree goes, however this ends."""
    if not (found := _git("rev-parse", "--show-toplevel")).ok:
        raise RecordError(f"--against {revision}: {found.complaint}. Run this in the repository's folder.")
    if not (commit := commit_of(revision)):
        raise RecordError(f"--against {revision}: git knows no such revision. Fetch it first.")
    top = Path(found.output.rstrip("\r\n")).resolve()
    places = {entry: _place_in(top, entry) for entry in entries}
    if not any(places.values()):
        raise RecordError(
            f"{entries[0]} is outside the repository {top}, so a build of {revision} cannot make its own. "
            "Name the jar where the build leaves it."
        )
    if not all(places.values()):
        say("note: Both sides use the same files for the parts of the class path outside the repository.")
    with _worktree(commit, top.name) as tree:
        say(f"Building {revision} ({commit[:_SHORT_HASH]}): {command}")
        _build(revision, command, tree / Path.cwd().resolve().relative_to(top))
        for entry, place in places.items():
            if place and entry.is_file() and not (tree / place).exists():
                raise RecordError(
                    f"the build of {revision} left no {place}. Check --build, or build that jar yourself "
                    "and pass it to --against."
                )
        yield [tree / place if place else entry for entry, place in places.items()]


def _place_in(top: Path, entry: Path) -> Path | None:
    """A link is followed only if it does not lie in the repository itself."""
    paths = Path(os.path.normpath(entry.absolute())), entry.resolve()
    return next((path.relative_to(top) for path in paths if path.is_relative_to(top)), None)


@contextmanager
def _worktree(commit: str, name: str) -> Iterator[Path]:
    """It has the repository's own name, after which Gradle names a project and its jars."""
    with tempfile.TemporaryDirectory(prefix="asmview-", ignore_cleanup_errors=True) as folder:
        tree = Path(folder, name or "tree")
        try:
            added = _git(
                "-c", f"core.hooksPath={os.devnull}", "worktree", "add", "--quiet", "--detach", tree, commit
            )
            if not added.ok:
                raise RecordError(f"git cannot make a worktree: {added.complaint}.")
            yield tree
        finally:
            # Twice, since git locks a worktree while it is being made.
            _git("worktree", "remove", "--force", "--force", tree)


def _build(revision: str, command: str, folder: Path) -> None:
    if not folder.is_dir():
        raise RecordError(f"{revision} has no folder {folder.name}. Run this in one that both sides have.")
    build = subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=_environment() | {"PWD": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=sys.__stderr__ or subprocess.DEVNULL,  # Standard output holds only the answer.
        process_group=0,
    )
    try:
        build.wait()
    finally:
        stop_group(build)
    if build.returncode:
        raise RecordError(
            f"the build of {revision} ended with status {build.returncode}; its output is above."
        )


def _git(*words: str | Path) -> Outcome:
    return attempt(["git", *words], env=_environment())


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _POINT_AT_THE_USERS_TREE}
