"""When a benchmark has had enough forks. The verdict is always the plain test's, as `diff` gives it."""

from collections.abc import Sequence

from asmview.profile.statistics import ENOUGH_FORKS, Gap

LOOKS = (ENOUGH_FORKS, 5, 8, 12)  # forks on each side
# Each look is one more chance of a false gap. At this confidence, the early ones add under 0.3% together.
_EARLY_CONFIDENCE = 0.999
_USUAL_LIMIT = 5.0  # percent. A smaller gap takes many more forks to see.


def is_settled(gaps: Sequence[Gap | None], forks: int, limit: float | None) -> bool:
    """`limit` is the gate's, in percent. More forks cannot help where the scores do not compare."""
    return forks >= LOOKS[-1] or (forks in LOOKS and all(_is_clear(gap, limit) for gap in gaps if gap))


def _is_clear(gap: Gap, limit: float | None) -> bool:
    low, high = gap.interval()
    if not gap.is_established:
        ratio = 1 + (limit or _USUAL_LIMIT) / 100
        return 1 / ratio < low and high < ratio
    surely_low, surely_high = gap.interval(_EARLY_CONFIDENCE)
    is_near_limit = limit is not None and low <= 1 + limit / 100 <= high
    return not surely_low <= 1 <= surely_high and not is_near_limit
