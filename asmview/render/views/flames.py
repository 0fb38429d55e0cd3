"""Flame graphs: of one side's calls, of both sides' with the change in cost, and of what is inlined."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest

from asmview.code.names import is_jdk
from asmview.code.packages import OwnCode, own_code
from asmview.compare.call_pairs import CallPair, paired_calls
from asmview.compare.pair import Pair
from asmview.compare.sides import Both
from asmview.profile.calls import DEEPEST, walk
from asmview.profile.measurement import Measurement
from asmview.profile.results import Call, Method, Profile
from asmview.render.document import DEEPEST_FRAME, Flame, FlameGraph, Key
from asmview.units import duration, figure

_SHADES = 3  # that tell one row from the next
_MOST_FRAMES = 20_000  # of a graph, which then packs into about 300 kB
_PALEST = 0.25  # of a colour; any paler would be taken for grey
_ROUNDING = 1e-9  # percent of the samples, which a difference of sums can leave
_CODE_LEGEND = {
    "own": "your code",
    "library": "libraries",
    "jdk": "the JDK",
    "": "the JVM, the system and waits",
}
_CHANGE_LEGEND = {
    "dearer": "more in B",
    "cheaper": "less in B",
    "": "inside the sampling error",
    "alone": "sampled here on one side only",
}


def paired_call_graphs(pair: Pair) -> Iterator[FlameGraph]:
    """One graph for both sides where both have call stacks."""
    profiles, is_established = pair.sides.map(_with_calls), bool(pair.score.significant)
    if top := paired_calls(profiles, is_established):
        yield _change_graph(top, profiles, is_established)
    else:
        for side, profile in profiles.items():
            yield from call_graph(profile, side)


def _with_calls(measurement: Measurement) -> Profile:
    return next((fork for fork in measurement.sampled if fork.calls), measurement.clearest)


def call_graph(profile: Profile, side: str = "") -> Iterator[FlameGraph]:
    if not profile.calls or not profile.traces:
        return
    own = own_code(profile.trial.benchmark, profile.trial.own)
    flames = [
        _flame(call.method, depth, [call], _whose(call.method, own), remark=_line_words(call))
        for depth, call in walk(profile.calls)
    ]
    title = f"{_of('Flame graph', side)}. Below each method is what it calls. Click one to zoom in."
    yield _graph(title, flames, [profile], _CODE_LEGEND)


def _change_graph(top: CallPair, profiles: Both[Profile], is_established: bool) -> FlameGraph:
    is_priced = all(call and call.cost for call in top.sides)
    flames = [
        _flame(x.method, depth, x.sides, _colour(x), max(_PALEST, abs(x.growth)), _change_words(x, is_priced))
        for depth, x in _walk(top)
    ]
    sentences = [
        f"Flame graph of both sides, coloured by the change in {'cost' if is_priced else 'share'}.",
        "Below each method is what it calls. Click one to zoom in.",
        "" if is_established else "No gap is established, so a colour needs a change in share too.",
    ]
    return _graph(" ".join(filter(None, sentences)), flames, profiles, _CHANGE_LEGEND)


def _colour(pair: CallPair) -> str:
    if pair.within_noise:
        return ""
    colour = "dearer" if pair.delta > 0 else "cheaper"
    return colour if all(pair.sides) or pair.is_moved else f"{colour} alone"


def _change_words(pair: CallPair, is_priced: bool) -> str:
    change = f"{duration(pair.delta, signed=True)}/op" if is_priced else f"{figure(pair.delta, True)} points"
    moved = f"{'B' if pair.sides.a else 'A'} reaches it by another path. With that, " if pair.is_moved else ""
    return f"{moved}B − A is {change}{', which may be chance' if pair.within_noise else ''}."


def _walk(pair: CallPair, depth: int = 0) -> Iterator[tuple[int, CallPair]]:
    yield depth, pair
    for each in pair.calls:
        yield from _walk(each, depth + 1)


def _flame(
    name: str, depth: int, calls: Sequence[Call | None], colour: str, strength: float = 1.0, remark: str = ""
) -> Flame:
    totals = tuple(call.share if call else 0.0 for call in calls)
    owns = tuple(call.share - sum(each.share for each in call.calls) if call else 0.0 for call in calls)
    if depth + 1 == DEEPEST:
        remark = f"{remark} Deeper calls count as its own.".strip()
    keys: list[Key] = [("own", name)] if max(owns) > _ROUNDING else []
    return Flame(name, depth, totals, owns, colour, strength, remark, keys)


def _graph(
    title: str, flames: list[Flame], profiles: Sequence[Profile], legend: dict[str, str]
) -> FlameGraph:
    """No frame is wider than the one above it, so the widest of them are still a tree."""
    widest = nlargest(_MOST_FRAMES, range(len(flames)), key=lambda at: (sum(flames[at].totals), -at))
    kept = [flames[at] for at in sorted(widest)]
    colours = {colour for flame in kept for colour in flame.colour.split(" ")}
    if any(each.waiting for each in profiles):
        title += " It lacks the time that has no samples."
    return FlameGraph(
        title,
        kept,
        tuple(each.traces.price if each.traces else None for each in profiles),
        [(colour, meaning) for colour, meaning in legend.items() if colour in colours],
        is_of_calls=True,
        is_whole=len(kept) == len(flames),
    )


def _whose(method: str, own: OwnCode) -> str:
    if own.holds(method):
        return "own"
    if is_jdk(method):
        return "jdk"
    return "library" if "." in method.partition("::")[0] and "::" in method else ""


def _line_words(call: Call) -> str:
    return f"Its hottest line here is {call.line}." if call.line else ""


def _of(title: str, side: str) -> str:
    return f"{title} of {side.upper()}" if side else title


def inlining_graph(profile: Profile, side: str = "") -> Iterator[FlameGraph]:
    """Beside a graph of the calls, this one is worth its room only as the way to the instructions."""
    if profile.calls and not profile.bodies:
        return
    flames = [
        Flame(
            each.name,
            each.depth,
            (each.total,),
            (each.own,),
            f"shade{each.depth % _SHADES}",
            selects=[key] if each.depth else [key, ("call", side, each.name)],
        )
        for each, key in with_frame_keys(profile.methods, side)
    ]
    if flames:
        title = (
            f"{_of('Compiled methods' if profile.calls else 'Flame graph', side)}. "
            "Below each method is what is inlined into it. Click one to zoom in and see its code."
        )
        yield FlameGraph(title, flames, (profile.price,))


def with_frame_keys(methods: Iterable[Method], side: str = "") -> Iterator[tuple[Method, Key]]:
    """Each with the key of its instructions, which has the path from the compiled method down to it."""
    path: list[str] = []
    for method in methods:
        path[method.depth :] = [method.name]
        yield method, ("frame", side, *path[: DEEPEST_FRAME + 1])
