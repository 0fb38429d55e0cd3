"""Two analyses to one diff."""

from collections.abc import Callable

from asmview.analysis.forks import Forks, by_trial
from asmview.analysis.results import Analysis, Counters
from asmview.compare.counter_runs import averaged
from asmview.compare.counters import compare_counters
from asmview.compare.pairing import Identity, Varied, pair
from asmview.compare.profiles import compare_profiles
from asmview.compare.results import SIDES, Diff, Unpaired


def compare(a: Analysis, b: Analysis, asm: bool, varied: Varied, progress: Callable[[str], None]) -> Diff:
    trials = pair(by_trial(a.profiles), by_trial(b.profiles), _trial_identity, varied)
    blocks = pair(averaged(a.counters), averaged(b.counters), _block_identity, varied)
    comparisons = []
    for place, both in enumerate(trials.pairs, 1):
        progress(f"Comparing benchmark {place} of {len(trials.pairs)}")
        comparisons.append(compare_profiles(*both, asm))
    unpaired = []
    for side, forks, counters in zip(
        SIDES, (trials.only_a, trials.only_b), (blocks.only_a, blocks.only_b), strict=True
    ):
        alone = [
            *map(_trial_identity, forks),
            *(_block_identity(each) for each in counters if not each.trial or not each.trial.score),
        ]
        unpaired += [Unpaired(side=side, benchmark=each.benchmark, params=each.params) for each in alone]
    counters_compared = tuple(compare_counters(*both) for both in blocks.pairs)
    return Diff(comparisons=tuple(comparisons), unpaired=tuple(unpaired), counters=counters_compared)


def _trial_identity(forks: Forks) -> Identity:
    trial = forks.trial
    hottest = next((body.owner.name for body in forks.first.bodies if body.is_java), "")
    return Identity(trial.benchmark, trial.params, trial.mode, "" if trial.benchmark else hottest)


def _block_identity(counters: Counters) -> Identity:
    return Identity(
        counters.benchmark, counters.params, counters.trial.mode if counters.trial else None, counters.origin
    )
