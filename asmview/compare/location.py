"""Where a gap lies, whether or not its cause is known."""

from collections import defaultdict

from asmview.code.names import NAMELESS_STUBS, is_harness, is_jmh_stub
from asmview.compare.places import pair_places
from asmview.compare.routines import RoutinePair, undivided_side
from asmview.profile.measurement import Measurement
from asmview.units import duration, listed

MOST_PART = 1.5  # of the gap. What seems to explain more has only moved time about.
LEAST_PART = 0.2  # What explains less is a trifle.
_MOST_OF_GAP, _NOTABLE = 0.5, 0.1
_MOST_NAMED = 3  # routines
_JAVA, _OWN_CODE, _NAMELESS = "compiled Java code", "the benchmark's own code", "code without a name"


def locate(a: Measurement, b: Measurement, routines: list[RoutinePair], gap: float, unit: str) -> str | None:
    """In one loop if that holds most of it, and otherwise in up to three routines."""
    deltas = _in_loop(a, b, gap) or _netted(a, b, routines, gap)
    largest = sorted(
        (name for name in deltas if deltas[name] / gap >= _NOTABLE), key=lambda x: -deltas[x] / gap
    )
    named = [f"{name} ({duration(deltas[name], unit, signed=True)}/op)" for name in largest[:_MOST_NAMED]]
    if not named:
        return "The gap is spread over many routines." if deltas else None
    partly = "" if sum(deltas[name] for name in largest[:_MOST_NAMED]) / gap > _MOST_OF_GAP else "partly "
    return f"The gap lies {partly}in {listed(named)}."


def _in_loop(a: Measurement, b: Measurement, gap: float) -> dict[str, float]:
    if not a.price or not b.price:
        return {}
    for places, _ in pair_places(a.clearest, b.clearest)[:-1]:
        delta, slower = places.b.share * b.price - places.a.share * a.price, places.b if gap > 0 else places.a
        if _MOST_OF_GAP < delta / gap <= MOST_PART and not is_harness(slower.method or ""):
            line = f" at line {slower.line}" if slower.line else ""
            return {f"the loop{'s' if slower.siblings else ''} of {slower.method}{line}": delta}
    return {}


def _netted(a: Measurement, b: Measurement, routines: list[RoutinePair], gap: float) -> dict[str, float]:
    """The difference by routine. Work that has only changed its form is netted with its other form."""
    kinds = {name: each.kind for side in (a, b) for name, each in side.routines.items()}
    java = [each for each in routines if kinds.get(each.name) == "java"]
    deltas: dict[str, float] = defaultdict(float)
    for each in routines:
        if each.delta and not each.within_noise:
            # C2 often tags the benchmark's instructions as those of JMH's stub.
            deltas[_OWN_CODE if each.counterpart or is_jmh_stub(each.name) else each.name] += each.delta
    # Java methods compare one by one, unless one side is undivided or time has moved between them.
    against = -sum(min(0, (each.delta or 0) / gap) for each in java)
    if undivided_side(a, b) or against > MOST_PART - 1:
        deltas = {x: delta for x, delta in deltas.items() if x != _OWN_CODE and kinds.get(x) != "java"}
        deltas[_JAVA] = sum(each.delta or 0 for each in java)
    stubs = [name for name in deltas if kinds.get(name) == "runtime"]
    deltas[_NAMELESS] = sum(deltas.pop(name, 0) for name in NAMELESS_STUBS)
    for other in (_NAMELESS, _JAVA):
        opposed = [name for name in stubs if name in deltas and deltas[name] * deltas.get(other, 0) < 0]
        stub = max(opposed, key=lambda name: abs(deltas[name]), default=None)
        if stub and min(abs(deltas[stub]), abs(deltas[other])) >= _NOTABLE * abs(gap):
            deltas[f"{stub} together with {other}"] = deltas.pop(stub) + deltas.pop(other)
    return {name: delta for name, delta in deltas.items() if delta}
