"""Which instructions run. Samples land late and in clusters, so this is decided for whole blocks."""

from collections import defaultdict

from asmview.code.body import Op
from asmview.code.flow import blocks_of, successors
from asmview.profile.heat import HotBody, heat

# Percent of the samples. Less than this is a stray sample or two, or a path too rare to matter.
WARM = 0.1
# An arm of up to this many instructions can retire without ever being sampled.
_SHORT_ARM = 8


def warm_ops(body: HotBody) -> set[Op]:
    blocks = {block[0].position: block for block in blocks_of(body)}
    exits = {start: [op.position for op in successors(body, block[-1])] for start, block in blocks.items()}
    entries: dict[int, list[int]] = defaultdict(list)
    for start, targets in exits.items():
        for target in targets:
            entries[target].append(start)
    warm = {start for start, block in blocks.items() if heat(block) >= WARM}
    arms = (target for start in warm if not blocks[start][-1].switches for target in exits[start])
    warm |= {each for start in arms for each in _arm(start, _SHORT_ARM, blocks, exits, warm)}
    waiting = list(warm)
    while waiting:  # What a warm block cannot avoid runs too: its only way out, and its only way in.
        start = waiting.pop()
        last = blocks[start][-1]
        only_out = exits[start] if len(exits[start]) == 1 and last.effect.kind != "branch" else []
        if last.category == "safepoint polls" and body.following(last):  # A poll hardly ever jumps.
            only_out = exits[start][:1]
        only_in = entries[start] if len(entries[start]) == 1 and blocks[start][0].follows else []
        for forced in (each for each in [*only_out, *only_in] if each in blocks and each not in warm):
            if not any(op.effect.kind == "call" for op in blocks[forced]):
                warm.add(forced)
                waiting.append(forced)
    # Only a call through an inline cache runs the check before the verified entry, and leaves samples there.
    first = 0 if heat(body.ops[: body.entry]) >= WARM else body.entry
    return {op for start in warm for op in blocks[start] if op.position >= first}


def _arm(
    start: int, room: int, blocks: dict[int, list[Op]], exits: dict[int, list[int]], warm: set[int]
) -> list[int]:
    """The unsampled blocks from here to a warm one, if they are few and cheap."""
    if start in warm or not (block := blocks.get(start)):
        return []
    room -= max(1, sum(op.effect.kind != "nop" for op in block))
    if room < 0 or any(op.effect.kind == "call" for op in block):
        return []
    # A slow instruction leaves its samples on the one after it, so that has to be the join.
    if any(op.effect.slow for op in block[:-1]):
        return []
    onward = [each for target in exits[start][:2] for each in _arm(target, room, blocks, exits, warm)]
    return [start, *onward] if onward or warm.intersection(exits[start]) else []
