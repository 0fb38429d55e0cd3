"""Sets forks of A against forks of B, then merges, prices and ranks what the rules found."""

from collections import defaultdict

from msgspec.structs import replace

from asmview.causes.case import open_case
from asmview.causes.edits import edited_on
from asmview.causes.experiment import experiment_of
from asmview.causes.finding import PricedFinding
from asmview.causes.rules import KINDS
from asmview.causes.search import Hit, search
from asmview.causes.stacks.search import left_to_stacks, with_stacks
from asmview.causes.waiting import waiting_between
from asmview.compare.location import LEAST_PART, MOST_PART
from asmview.compare.pair import Pair
from asmview.compare.sides import Both, Side
from asmview.profile.results import WAITING
from asmview.profile.statistics import within_sampling_error

ForkPair = Both[int]
_LEAST_SHARE = 10.0  # percent of a side's samples, for a cause to lead whose part of the gap is not known
_LEAST_DIFFERENCE = 20.0  # and for a difference to lead without a gap, on its own samples
_MOST_PAIRS = 25  # of forks, or as many as a side has forks. All against all would grow with their square.


def findings_of(pair: Pair) -> tuple[list[PricedFinding], dict[str, str]]:
    """Those that lead first, each part by effect; and why each kind that no fork can tell is open."""
    in_code, reasons = findings_in_code(pair)
    ranked = [_with_edits(each, pair) for each in (*waiting_between(pair), *with_stacks(pair, in_code))]
    if not all(side.traced and side.traced.traces and side.traced.traces.shows_waits for side in pair.sides):
        reasons[WAITING] = "a side has no call stacks of its waits"
    told = {each.kind for each in ranked}
    return ranked, {kind: why for kind, why in reasons.items() if kind not in told}


def findings_in_code(pair: Pair) -> tuple[list[PricedFinding], dict[str, str]]:
    """The same for the rules alone, before call stacks have chosen among their findings."""
    hits: dict[tuple[str, str | None, int], dict[ForkPair, Hit]] = defaultdict(dict)
    telling: dict[str, set[ForkPair]] = defaultdict(set)
    reasons: dict[str, str] = {}
    a, b = pair.sides.a.sampled, pair.sides.b.sampled
    for forks in _fork_pairs(len(a), len(b)):
        case = open_case(Both(a[forks.a], b[forks.b]), pair.sampled_gap if pair.score.significant else None)
        for kind, found, doubt in search(case, left_to_stacks(pair)):
            for place, hit in enumerate(found):
                earlier = sum(each.facts.topic == hit.facts.topic for each in found[:place])
                hits[kind, hit.facts.topic, earlier][forks] = hit
            if doubt:
                reasons.setdefault(kind, doubt.why)
            else:
                telling[kind].add(forks)
    findings = (_merged(pair, kind, own, telling[kind]) for (kind, *_), own in hits.items())
    ranked = sorted(filter(None, findings), key=_by_effect)
    return ranked, {kind: why for kind, why in reasons.items() if not telling[kind]}


def _with_edits(finding: PricedFinding, pair: Pair) -> PricedFinding:
    side = pair.slower if pair.score.significant else finding.facts.side
    return replace(finding, edited=edited_on(finding.path, pair, side)) if side else finding


def _fork_pairs(in_a: int, in_b: int) -> list[ForkPair]:
    """Every fork is in some. They are numbered by clarity, so their order in the log decides nothing."""
    many, few = max(in_a, in_b), min(in_a, in_b)
    steps = range(min(few, max(1, _MOST_PAIRS // many)))
    side = Side.A if in_a >= in_b else Side.B
    return sorted(
        side.both(each, (each * few // many + step) % few) for each in range(many) for step in steps
    )


def _merged(pair: Pair, kind: str, hits: dict[ForkPair, Hit], telling: set[ForkPair]) -> PricedFinding | None:
    """Forks that show the same cause on opposite sides cancel out."""
    fewer, most = sorted(([x for x in hits if hits[x].facts.side is side] for side in Side), key=len)
    if len(fewer) == len(most):
        return None
    # The pairs that can price it speak for it.
    first = min((hits[x] for x in most), key=lambda hit: (hit.unpriced is not None, not hit.facts.refusal))
    facts = replace(first.facts, refusal=next(filter(None, (hits[x].facts.refusal for x in most)), None))
    alike = [hit for hit in hits.values() if hit.unpriced == first.unpriced]
    count = len(telling) - sum(hit.unpriced == "unmeasured" != first.unpriced for hit in hits.values())
    a, b = (pair.sides.of(side).amount(sum(hit.shares.of(side) for hit in alike) / count) for side in Side)
    cost, part, unpriced = None, None, first.unpriced
    gap = pair.sampled_gap if pair.score.significant else None
    if gap and not unpriced and a.cost is not None and b.cost is not None:
        if within_sampling_error(a, b):
            unpriced = "noise"
        else:
            cost = b.cost - a.cost
            part = cost / gap if cost / gap <= MOST_PART else None
    is_sampled = all(side.clearest.samples for side in pair.sides)
    if part is not None:
        minor = part < LEAST_PART
    elif unpriced in ("noise", "no cause") or (gap and facts.side is not pair.slower):
        minor = True
    elif gap:
        minor = is_sampled and max(a.share or 0, b.share or 0) < _LEAST_SHARE
    else:
        minor = is_sampled and sum(hit.core_share for hit in alike) / count < _LEAST_DIFFERENCE
    return PricedFinding(
        kind,
        facts,
        pair.sides.map(lambda side: side.trial.source),
        cost,
        part and 100 * part,
        minor,
        pair.gap_words,
        experiment=experiment_of(facts, pair.sides) if gap and not minor else None,
        is_cause=bool(gap),
        profiles=(pair.sides.of(facts.side).clearest, pair.sides.of(facts.side.other).clearest),
        amounts=Both(a, b),
        unpriced=unpriced,
        widened=first.widened,
        unprinted=Both(*(sum(hit.unprinted.of(side) for hit in alike) / count for side in Side)),
        split=first.split,
        is_rest=first.is_rest,
        unit=pair.unit,
        pairs=(len(alike), count),
        forks={side: (len({x.of(side) for x in most}), len({x.of(side) for x in telling})) for side in Side},
    )


def _by_effect(finding: PricedFinding) -> tuple[bool, bool, float, int, str]:
    weight = max(each.share or 0 for each in finding.amounts) if finding.cost is None else abs(finding.cost)
    return finding.minor, finding.cost is None, -weight, KINDS.index(finding.kind), finding.routine or ""
