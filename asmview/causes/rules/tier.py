"""Hot code that one side has not compiled with its best compiler."""

from collections.abc import Iterator

from asmview.causes.case import Case, is_java, on_both
from asmview.causes.facts import Answers, CannotTell, Evidence, Facts, Found, Seen, Words
from asmview.code.names import symbol_of
from asmview.compare.sides import SIDES, contrast
from asmview.model.code import Row
from asmview.profile.passes import compiler_name
from asmview.profile.perfasm.shares import rows_of
from asmview.profile.problems import TROUBLING, limiting_flag
from asmview.profile.results import Profile, Sample

_MOST = 2 / 3
_ADVICE = (
    "Warm up longer with -wi 10. If that does not help, look for a flag that holds the compiler back, "
    "or for a method that is too large to compile and has to be split."
)


class LowTier(Facts, frozen=True):
    slow: Row
    fast: Row
    nearly_all: bool

    def words(self) -> Words:
        what = self.routine or ("The hot code" if self.nearly_all else "Part of the hot code")
        below = "compiled by C1" if self.slow.tier else "interpreted"
        above = f"compiled by {compiler_name(symbol_of(self.fast).compiler or '')}"
        evidence = [_cite(self.side, self.slow), _cite(1 - self.side, self.fast)]
        subject = "It" if self.routine else "Java code" if self.nearly_all else "The interpreter"
        return Words(f"{what} is {contrast(self.side, below, above)}", evidence, subject, advice=_ADVICE)


class NotOptimised(Facts, frozen=True):
    row: Row
    flag: str | None  # that holds the compiler back

    def words(self) -> Words:
        headline = f"Hot code is {'compiled by C1' if self.row.tier else 'interpreted'}, and not optimised"
        reason = "So the score says little about code that has run for long."
        return Words(
            headline,
            [_cite(0, self.row)],
            "Such code",
            reason,
            advice=f"Drop {self.flag}." if self.flag else _ADVICE,
        )


def find_alone(profile: Profile) -> Iterator[Seen]:
    has_any = any(owner.is_low_tier for owner in {sample.owner for sample in profile.samples})
    if has_any and (rows := [row for row in rows_of(profile.report) if symbol_of(row).is_low_tier]):
        row = max(rows, key=lambda row: (bool(row.line), row.share or 0))
        yield Seen(NotOptimised(0, None, row, limiting_flag(profile.trial)), _is_low)


def find(case: Case) -> Answers:
    if not all(profile.samples for profile in case.sides):
        yield CannotTell("a side has no samples")
        return
    low = [case.peek(side, _is_low).share for side in (0, 1)]
    side = int(low[1] > low[0])
    rows = [sorted(rows_of(each.report), key=lambda row: -(row.share or 0)) for each in case.sides]
    slow = next((row for row in rows[side] if symbol_of(row).is_low_tier), None)
    optimised = [row for row in rows[1 - side] if row.tier and not symbol_of(row).is_low_tier]
    if not slow or not optimised or low[side] < TROUBLING or low[1 - side] > low[side] / 3:
        return
    name = symbol_of(slow).name
    fast = next((row for row in optimised if symbol_of(row).name == name), optimised[0])
    # The interpreter's rows name no methods, and C1 inlines other ones, so then only all Java code compares.
    if low[side] >= _MOST * case.peek(side, is_java).share:
        yield Found(LowTier(side, None, slow, fast, True), on_both(is_java))
    elif not slow.tier:
        yield Found(LowTier(side, None, slow, fast, False), on_both(_is_low))
    elif name in case.sides[1 - side].by_name:
        yield Found(LowTier(side, name, slow, fast, False), on_both(lambda sample: name in sample.stack))


def _is_low(sample: Sample) -> bool:
    return sample.owner.is_low_tier


def _cite(side: int, row: Row) -> Evidence:
    text = f"{row.share or 0:.1f}% in {' '.join(row.symbol.split())}" + (row.source and f" ({row.source})")
    return Evidence(SIDES[side], row.line, text, routine=symbol_of(row).name)
