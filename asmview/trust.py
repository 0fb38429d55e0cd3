"""Whether a file can be trusted with running code."""

import os
import stat
import sys
from pathlib import Path

_ROOT = 0


def is_private(path: Path) -> bool:
    """Whether nobody but the user and root can change what is at this path, or will be."""
    if sys.platform == "win32":  # A user's folders there are guarded by access lists, and have no such modes.
        return True
    path = path.resolve()
    return all(_is_guarded(each, is_above=each != path) for each in (path, *path.parents) if each.exists())


def _is_guarded(path: Path, is_above: bool) -> bool:
    status = path.stat()
    # In a sticky folder such as /tmp, others can add files, but cannot replace the user's.
    is_sticky = is_above and bool(status.st_mode & stat.S_ISVTX)
    is_open = bool(status.st_mode & (stat.S_IWGRP | stat.S_IWOTH))
    return status.st_uid in (os.getuid(), _ROOT) and (is_sticky or not is_open)
