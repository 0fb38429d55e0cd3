"""The JIT's reasons for not inlining a call: the limit behind each, and what it means."""

import re

from msgspec import Struct

from asmview.model.jit import MADE_DIRECT, VIRTUAL, Decision
from asmview.model.log import Setup
from asmview.units import listed


class _Limit(Struct, frozen=True):
    flag: str
    defaults: dict[int, int]  # on x86-64, from each release on
    words: str


_OF_BYTECODE = "{bytes:,} bytes of bytecode against a limit of {limit:,}"
_C2_LIMITS = {
    "hot method too big": _Limit("FreqInlineSize", {0: 325}, _OF_BYTECODE),
    "too big": _Limit("MaxInlineSize", {0: 35}, _OF_BYTECODE + " at a call that is not hot"),
    "already compiled into a big method": _Limit(
        "InlineSmallCode",
        {8: 2000, 17: 2500},
        "it was already compiled, to more than {limit:,} bytes of machine code",
    ),
    "inlining too deep": _Limit(
        "MaxInlineLevel", {8: 9, 11: 15}, "the call is more than {limit} inlined methods deep"
    ),
    "recursive inlining is too deep": _Limit(
        "MaxRecursiveInlineLevel", {0: 1}, "a method is inlined into itself only {limit} deep"
    ),
}


class Reason(Struct, frozen=True):
    text: str  # the JIT's own
    bytes: int | None = None
    limit: int | None = None
    flag: str | None = None
    receivers: tuple[tuple[str, float], ...] = ()

    @property
    def words(self) -> str:
        if self.flag and self.limit is not None:
            return f"{_C2_LIMITS[self.text].words.format(bytes=self.bytes, limit=self.limit)} ({self.flag})"
        if self.text == VIRTUAL and self.receivers:
            return f"it is a virtual call, which goes to {self.receiver_words}"
        if self.text == MADE_DIRECT:
            return "it found this call's one target too late to inline it, and calls that directly"
        return f"{self.text} ({self.flag})" if self.flag else self.text or "no reason is given"

    @property
    def lowered_flag(self) -> str | None:
        """The option by which the run itself has brought this about."""
        if not self.flag or self.limit is None or self.limit >= min(_C2_LIMITS[self.text].defaults.values()):
            return None
        return f"-XX:{self.flag}={self.limit}"

    @property
    def receiver_words(self) -> str:
        rest = 100 - sum(share for _, share in self.receivers)
        named = [f"{name.rpartition('.')[2]} ({share:.0f}%)" for name, share in self.receivers]
        return listed([*named, *([f"other classes ({rest:.0f}%)"] if rest >= 1 else [])])


def reason_of(decision: Decision, setup: Setup) -> Reason:
    known = None if decision.inlined or decision.compiler == "c1" else _C2_LIMITS.get(decision.text)
    if not known:
        return Reason(decision.text, decision.bytes, receivers=decision.receivers)
    limit = _limit(known, setup)
    # The logged size is that of the bytecode, so it is never set against a limit of another kind.
    size = None if known.flag == "InlineSmallCode" else decision.bytes
    if "{bytes" in known.words and (size or 0) <= (limit or 0):
        limit = None  # It was changed in a way that the report does not show.
    return Reason(decision.text, size, limit, known.flag, decision.receivers)


def hot_inlining_limit(setup: Setup) -> int | None:
    """The most bytes of bytecode that C2 inlines at a hot call."""
    return _limit(_C2_LIMITS["hot method too big"], setup)


def _limit(known: _Limit, setup: Setup) -> int | None:
    options = setup.options or ""
    if given := re.findall(rf"-XX:{known.flag}=([0-9]{{1,9}})\b", options):
        return int(given[-1])
    if known.flag == "InlineSmallCode" and "-XX:-TieredCompilation" in options:
        return None
    return next((x for since, x in reversed(known.defaults.items()) if since <= (setup.release or 0)), None)
