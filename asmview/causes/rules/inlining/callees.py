"""How much a called method does for each call."""

from asmview.profile.heat import heat
from asmview.profile.results import Profile, Routine

HOT_CALLEE = 10.0  # percent of the samples
# A method with this much of its samples on its entry and exit is called for each element, not for each loop.
ENTERED_OFTEN = 0.05
_MUCH = 0.15  # of its samples are there, for the call to be much of its cost. Its caller pays as much again.
_SMALL_CALLEE = 60  # instructions that run. A call and its frame take about fifteen.


def is_small(profile: Profile, routine: Routine) -> bool:
    """Whether the call is much of its work. A method that loops, or does much, gains nothing inlined."""
    own = [op for op in profile.warm if op.stack[0] == routine.name]
    loops = any(place.root == routine.name for place in profile.places)
    return not loops and 0 < len(own) <= _SMALL_CALLEE and entering(profile, routine.name) >= _MUCH


def entering(profile: Profile, name: str) -> float:
    """The part of a method's own samples that lies on building and removing its frame."""
    ops = [op for body in profile.bodies if body.owner.name == name for op in body.ops]
    frames = (op for op in ops if op.category == "calls" and op.effect.kind != "call")
    return heat(frames) / (heat(ops) or 1)
