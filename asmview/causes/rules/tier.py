"""Hot code that one side has not compiled with its best compiler."""

from collections.abc import Iterator

from asmview.causes.case import Case
from asmview.causes.facts import ALONE, Answers, Evidence, Facts, Found, Seen, Words
from asmview.causes.fork import SampleTest
from asmview.causes.samples import is_java, under
from asmview.code.names import symbol_of
from asmview.compare.sides import Side, contrast
from asmview.model.code import Row
from asmview.model.log import Trial
from asmview.profile.passes import compiler_name
from asmview.profile.problems import TROUBLING
from asmview.profile.results import Profile
from asmview.profile.tiers import is_steady, tier_steps, unoptimised

_NEARLY_ALL = 2 / 3  # of a side's Java samples
_TIMES = 3  # the other side's share of such code


class LowTier(Facts, frozen=True):
    slow: Row
    fast: Row
    nearly_all: bool
    trial: Trial

    def words(self) -> Words:
        what = self.routine or ("The hot code" if self.nearly_all else "Part of the hot code")
        above = f"compiled by {compiler_name(symbol_of(self.fast).compiler or '')}"
        evidence = [_cite(self.side, self.slow), _cite(self.side.other, self.fast)]
        subject = "It" if self.routine else "Java code" if self.nearly_all else "The interpreter"
        return Words(
            f"{what} is {contrast(self.side, _how(self.slow), above)}",
            evidence,
            subject,
            advice=tier_steps(self.trial),
        )


class NotOptimised(Facts, frozen=True):
    row: Row
    trial: Trial

    def words(self) -> Words:
        headline = f"Hot code is {_how(self.row)}, and not optimised"
        reason = "" if is_steady(self.trial) else "So the score says little about code that has run for long."
        return Words(
            headline, [_cite(self.side, self.row)], "Such code", reason, advice=tier_steps(self.trial)
        )


def find_alone(profile: Profile) -> Iterator[Seen]:
    is_low = unoptimised(profile)
    if rows := [row for row in profile.rows if is_low(symbol_of(row))]:
        row = max(rows, key=lambda row: (bool(row.line), row.share or 0))
        yield Seen(NotOptimised(ALONE, None, row, profile.trial), _in_low_tier(profile))


def find(case: Case) -> Answers:
    yield from case.unsampled
    is_low = case.on_each(*map(_in_low_tier, case.profiles))
    own, other = case.with_more(lambda fork: fork.share(is_low)).both
    ours, theirs = (sorted(each.profile.rows, key=lambda row: -(row.share or 0)) for each in (own, other))
    is_low_owner = unoptimised(own.profile)
    slow = next((row for row in ours if is_low_owner(symbol_of(row))), None)
    optimised = [row for row in theirs if row.tier and not symbol_of(row).is_low_tier]
    low = own.share(is_low)
    if case.unsampled or not slow or not optimised or low < max(TROUBLING, _TIMES * other.share(is_low)):
        return
    name, trial = symbol_of(slow).name, own.profile.trial
    fast = next((row for row in optimised if symbol_of(row).name == name), optimised[0])
    # The interpreter's rows name no methods, and C1 inlines other ones, so then only all Java code compares.
    if low >= _NEARLY_ALL * own.share(is_java):
        yield Found(LowTier(own.side, None, slow, fast, True, trial), is_java)
    elif not slow.tier:
        yield Found(LowTier(own.side, None, slow, fast, False, trial), is_low)
    elif name in other.profile.by_name:
        yield Found(LowTier(own.side, name, slow, fast, False, trial), under(name))


def _in_low_tier(profile: Profile) -> SampleTest:
    is_low = unoptimised(profile)
    return lambda sample: is_low(sample.owner)


def _how(row: Row) -> str:
    return "compiled by C1" if row.tier else "interpreted"


def _cite(side: Side, row: Row) -> Evidence:
    text = f"{row.share or 0:.1f}% in {' '.join(row.symbol.split())}" + (row.source and f" ({row.source})")
    return Evidence(side, row.line, text, routine=symbol_of(row).name)
