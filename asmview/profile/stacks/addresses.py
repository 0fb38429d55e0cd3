"""The sampled addresses of call stacks, which stand in for perf's."""

import math
from collections import Counter, defaultdict

from asmview.code.names import java_name
from asmview.model.log import Trial
from asmview.model.stacks import Stack, Stacks
from asmview.parse.jitlog.index import Log, owners_of
from asmview.parse.jitlog.samples import Samples
from asmview.profile.stacks.weights import weights_of

_MOST = 0.5  # of the samples in compiled Java. In its own log nearly all lie in the method that they name.


def addresses_in(trial: Trial, stacks: Stacks, log: Log) -> Samples | None:
    """Those of the timed work, with its shares. None if the log is of another process."""
    weights = weights_of(trial, stacks)
    counts: Counter[int] = Counter()
    named: dict[int, set[str]] = defaultdict(set)
    for each in weights.timed:
        if (address := each.stack.address) is not None and not each.wait:
            counts[address] += each.stack.weight
            named[address].update(_compiled_method(each.stack))
    # Only the measurement is sampled, so each address is that of the last code which lay there.
    latest = dict.fromkeys(counts, math.inf)
    owners = owners_of(log.compilations, latest)
    fitting = sum(counts[address] for address, code in owners if java_name(code.name) in named[address])
    if fitting <= _MOST * sum(count for address, count in counts.items() if named[address]):
        return None
    return Samples([counts], [weights.total], counts.total(), latest, Counter(), log.process)


def _compiled_method(stack: Stack) -> list[str]:
    """The one that ran, unless that was the interpreter or native code."""
    running = next((frame for frame in reversed(stack.frames) if frame.kind != "inlined"), None)
    return [java_name(running.method)] if running and running.kind in ("compiled", "c1") else []
