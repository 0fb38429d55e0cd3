"""Patterns that cost little at import. A usual diff is nearly all start-up."""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)  # From now on it is found without this detour.
        return method


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As re.compile, but only when it is first used. Most runs use under half of the patterns."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))
