"""Where a gap lies, whether or not its cause is known."""

from collections import defaultdict

from asmview.code.names import is_harness, is_jmh_stub
from asmview.compare.places import pair_places
from asmview.compare.routines import RoutinePair, undivided_side
from asmview.profile.measurement import Measurement
from asmview.units import duration, listed

MOST_PART = 1.5  # of the gap. What seems to explain more has only moved time about.
LEAST_PART = 0.2  # What explains less is a trifle.
_MOST_OF_GAP, _NOTABLE = 0.5, 0.1
_MOST_NAMED = 3  # routines


def locate(a: Measurement, b: Measurement, routines: list[RoutinePair], gap: float, unit: str) -> str | None:
    """In one loop if that holds most of it, and otherwise in up to three routines."""
    java = {name for side in (a, b) for name, each in side.routines.items() if each.kind == "java"}
    # Java methods compare one by one, unless one side is undivided or time has only moved between them.
    moved = any((x.delta or 0) / gap > MOST_PART for x in routines if x.name in java)
    apart = undivided_side(a, b) is None and not moved
    deltas: dict[str, float] = defaultdict(float)
    for each in routines:
        if each.name in java and not apart:
            deltas["compiled Java code"] += each.delta or 0
        elif each.delta and not each.within_noise:
            # C2 often tags the benchmark's instructions as those of JMH's stub.
            deltas[
                "the benchmark's own code" if each.counterpart or is_jmh_stub(each.name) else each.name
            ] += each.delta
    if a.price and b.price:
        for places, _ in pair_places(a.clearest, b.clearest)[:-1]:
            delta, slower = (
                places.b.share * b.price - places.a.share * a.price,
                places.b if gap > 0 else places.a,
            )
            if delta / gap > _MOST_OF_GAP and not is_harness(slower.method or ""):
                line = f" at line {slower.line}" if slower.line else ""
                deltas = {f"the loop of {slower.method}{line}": delta}
    largest = sorted(
        (name for name in deltas if deltas[name] / gap >= _NOTABLE), key=lambda x: -deltas[x] / gap
    )
    named = [f"{name} ({duration(deltas[name], unit, signed=True)}/op)" for name in largest[:_MOST_NAMED]]
    if not named:
        return "The gap is spread over many routines." if deltas else None
    partly = "" if sum(deltas[name] for name in largest[:_MOST_NAMED]) / gap > _MOST_OF_GAP else "partly "
    return f"The gap lies {partly}in {listed(named)}."
