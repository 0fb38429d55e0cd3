"""The methods on a hot path whose bytecode differs between the jars. They never choose a finding."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from asmview.causes.facts import Site
from asmview.code.reasons import hot_inlining_limit
from asmview.compare.pair import Pair
from asmview.compare.sides import Side
from asmview.model.edits import Method
from asmview.units import listed, sentences, totals

_NAMED = 3  # methods, in a sentence
_MOST_STACKS = 50.0  # percent of the samples. A method on fewer cannot slow nearly all of them.


class Edited(NamedTuple):
    methods: tuple[str, ...] = ()
    words: str = ""


def edited_on(path: Sequence[Site], pair: Pair, side: Side) -> Edited:
    """`path` is that of this side."""
    own, other = pair.sides.of(side), pair.sides.of(side.other)
    edits = own.trial.edits
    if not edits or edits.against != other.trial.recording:
        return Edited()
    methods = list(_changed(path, edits.methods))
    if not (names := tuple(dict.fromkeys(each.name for each in methods))):
        return Edited()
    # The last on the path are the nearest to the cost.
    words = [f"The bytecode of {listed(list(reversed(names)), _NAMED)} differs between the jars."]
    limit = None if own.clearest.compiler == "jvmci" else hot_inlining_limit(own.trial.setup)
    words += [
        f"{each.name} has {each.size:,} bytes in {side.letter} and {each.other_size:,} in "
        f"{side.other.letter}, and C2 inlines no more than {limit:,}."
        for each in dict.fromkeys(methods)
        if limit and each.other_size and each.other_size <= limit < each.size
    ]
    return Edited(names, sentences(*words))


def edited_above_all(pair: Pair) -> Edited:
    """Of the methods that most of the slower side's stacks pass through."""
    slower = pair.sides.of(pair.slower)
    if not slower.traced or not slower.trial.edits:
        return Edited()
    shares = totals(
        (site, path.sample.share)
        for path in slower.traced.paths
        for site in dict.fromkeys(Site(frame.method, frame.line) for frame in path.frames)
    )
    return edited_on([site for site, share in shares.items() if share >= _MOST_STACKS], pair, pair.slower)


def _changed(path: Sequence[Site], methods: Sequence[Method]) -> Iterator[Method]:
    """Where the line does not tell which of several methods of one name ran, all have to differ."""
    for site in path:
        named = [each for each in methods if each.name == site.method]
        candidates = [each for each in named if site.line in each.lines] or named
        if candidates and all(each.is_changed for each in candidates):
            yield candidates[0] if len(candidates) == 1 else replace(candidates[0], other_size=None)
