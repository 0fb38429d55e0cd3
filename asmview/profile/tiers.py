"""Why hot code may not be optimised, and what to do about it."""

import re
from collections.abc import Callable
from statistics import median

from asmview.code.body import Body
from asmview.code.calls import is_java_call
from asmview.code.names import Symbol, symbol_of
from asmview.model.log import Trial
from asmview.profile.advice import Step
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.results import Capture
from asmview.profile.vm_options import options_of

_LIMITS = re.compile(r"-Xint|-XX:TieredStopAtLevel=[0-3]|-XX:CompileCommand=exclude")
_STEADY = 1.25  # times the median, at most. Optimised code is several times as fast as the rest.
_FEWEST_ITERATIONS = 3  # for a trend
_LONG_ENOUGH = 5.0  # seconds of warm-up, in which any hot method is queued for compiling
_LONGEST_ACCESSOR = 100  # instructions, with its entry, its GC barriers and their slow paths
_USUAL_WARMUPS = 5  # JMH's default


def unoptimised(capture: Capture) -> Callable[[Symbol], bool]:
    """A test of an owner. C1's level 1 is the best that a getter or a setter ever gets."""
    rows = [(symbol_of(row), row.tier.level, row.share or 0) for row in capture.rows if row.tier]
    optimised = sum(share for owner, _, share in rows if not owner.is_low_tier)
    first = {owner for owner, level, _ in rows if owner.is_low_tier and level in (1, None)}
    printed = {body.owner: _is_accessor(body) for body in capture.bodies if body.owner in first}
    # Without its code, a method is taken for one where the better compiler is seen at work.
    final = {owner for owner in first if optimised and printed.get(owner, optimised >= HOT_PLACE)}
    return lambda owner: owner.is_low_tier and owner not in final


def _is_accessor(body: Body) -> bool:
    returns = any(op.effect.kind == "return" for op in body.ops)
    return len(body.ops) <= _LONGEST_ACCESSOR and returns and not any(map(is_java_call, body.ops))


def is_steady(trial: Trial) -> bool:
    """Whether every fork ran for long, and at one speed from its last warm-up on."""
    if not trial.iterations or any((each.skipped or _LONG_ENOUGH) < _LONG_ENOUGH for each in trial.reports):
        return False
    warmups = trial.warmups or ((),) * len(trial.iterations)
    forks = [[*before[-1:], *own] for before, own in zip(warmups, trial.iterations, strict=False)]
    return all(
        len(own) >= _FEWEST_ITERATIONS and max(own) <= _STEADY * median(own) <= _STEADY**2 * min(own)
        for own in forks
    )


def longer_warmup(trial: Trial) -> str:
    return f"Warm up longer with -wi {2 * max([_USUAL_WARMUPS, *map(len, trial.warmups)])}."


def tier_steps(trial: Trial) -> list[Step]:
    flag = next(filter(_LIMITS.match, options_of(trial.setup)), None)
    if flag:
        return [Step(f"Drop {flag}.")]
    if not is_steady(trial):
        return [Step(longer_warmup(trial))]
    return [
        Step(
            "The score is steady, so more warm-up will not help. The JIT has most likely given up on a "
            "method, and -XX:+PrintCompilation says which."
        )
    ]
