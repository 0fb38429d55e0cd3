"""The findings of one run: the few things that take much of its time and that a programmer can change."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from asmview.causes.experiment import Experiment, experiment_of
from asmview.causes.finding import RunFinding
from asmview.causes.rules import RULES
from asmview.causes.samples import is_remainder, unprinted_beside
from asmview.causes.stacks.hot_calls import signs_in
from asmview.causes.waiting import waiting_in
from asmview.profile.costs import cost_of
from asmview.profile.measurement import Measurement
from asmview.profile.results import Profile

_MOST_FINDINGS = 3  # More would not be read.
_LEAST_SHARE = 10.0  # percent of the samples


def findings_in(
    measurement: Measurement, tried: tuple[Experiment, ...]
) -> dict[int | None, list[RunFinding]]:
    """By the number of the fork. `tried` are the experiments that have been run."""
    found = {fork.fork: _ranked(list(_search(fork, measurement))) for fork in measurement.forks}
    holds = Counter(key for own in found.values() for key in {(x.kind, x.facts.topic) for x in own})
    telling = sum(bool(fork.warm) or bool(found[fork.fork]) for fork in measurement.forks)
    results = {each.remedy: each for each in tried}
    return {
        fork: [
            replace(
                each,
                forks=(holds[each.kind, each.facts.topic], telling),
                experiment=each.experiment and results.get(each.experiment.remedy, each.experiment),
            )
            for each in own
        ]
        for fork, own in found.items()
    }


def _search(profile: Profile, measurement: Measurement) -> Iterator[RunFinding]:
    """As in a diff, a sample is claimed once, and by a cause before its symptoms."""
    if measurement.is_idle:
        yield waiting_in(profile)
        return
    signs = signs_in(profile)
    price = profile.traces.price if profile.traces else None
    for kind, facts, share in signs:
        source = (profile.trial.source,)
        yield RunFinding(kind, facts, source, share=share, profiles=(profile,), time=cost_of(share, price))
    unclaimed = [sample for sample in profile.samples if not sample.owner.background]
    # A call is no cause of the slow instructions in its callee, so it gets only what the others leave.
    rules = [rule for rule in RULES if all(sign.kind != rule.kind for sign in signs)]
    for rule in sorted(rules, key=lambda rule: rule.kind == "inlining"):
        for facts, test in rule.find_alone(profile):
            share = sum(sample.share for sample in unclaimed if test(sample))
            if share >= _LEAST_SHARE:
                unprinted = unprinted_beside(profile, unclaimed, test)
                whole = sum(x.share for x in profile.samples if not x.owner.background and test(x))
                unclaimed = [sample for sample in unclaimed if not test(sample)]
                yield RunFinding(
                    rule.kind,
                    facts,
                    (profile.trial.source,),
                    share=share,
                    profiles=(profile,),
                    unprinted=unprinted,
                    is_rest=is_remainder(share, whole),
                    experiment=experiment_of(facts, [measurement]),
                    time=cost_of(share, profile.price),
                )


def _ranked(findings: list[RunFinding]) -> list[RunFinding]:
    return sorted(findings, key=lambda each: -(each.share or 0))[:_MOST_FINDINGS]
