"""Builds a profile from what was captured in each fork, whichever sampler did that."""

from collections import defaultdict

from msgspec.structs import asdict, replace

from asmview.model.log import Trial
from asmview.profile.breakdown import category_shares, method_tree, source_lines
from asmview.profile.costs import price_of, waiting_of
from asmview.profile.decisions import decided_in, refusals_of
from asmview.profile.loops.innermost import loops_of, vector_width
from asmview.profile.loops.places import places_of
from asmview.profile.loops.warmth import warm_ops
from asmview.profile.perfasm.capture import capture_of
from asmview.profile.problems import TROUBLING, notes_of, problems_of, shares_by
from asmview.profile.results import Capture, Problem, Profile, background_share
from asmview.profile.routines import routines_of, waiting_row
from asmview.units import listed

_COMPILERS = {"jvmci": "Graal", "c1": "C1", "c2": "C2", "falcon": "Falcon"}


def profiles_of(trial: Trial) -> list[Profile]:
    """One for each fork's report, or one for a score that has none."""
    if not trial.reports:
        is_result = (
            trial.score or trial.failure or trial.decisions or (trial.secondary and not trial.counters)
        )
        return [profile_of(trial, None, Capture())] if is_result else []
    profiles = [
        profile_of(trial, fork, capture_of(trial, report)) for fork, report in enumerate(trial.reports, 1)
    ]
    differ = _forks_differ(profiles)
    return [replace(x, problems=[*x.problems, *differ]) for x in profiles] if differ else profiles


def compiler_name(compiler: str) -> str:
    return _COMPILERS.get(compiler, compiler)


def profile_of(trial: Trial, fork: int | None, capture: Capture) -> Profile:
    samples, bodies = capture.samples, capture.bodies
    price = price_of(trial, capture.event, capture.coverage, background_share(samples)) if samples else None
    loops = loops_of(bodies)
    warm = frozenset(op for body in bodies if body.is_java and body.share for op in warm_ops(body))
    routines = routines_of(capture, price)
    if waiting := waiting_of(trial, capture.coverage):
        routines.append(waiting_row(waiting))
    decided = decided_in(capture.jit_log or trial.decisions, bodies, trial.setup)
    capture = replace(capture, problems=problems_of(trial, capture), notes=list(notes_of(trial, capture)))
    return Profile(
        **asdict(capture),
        trial=trial,
        fork=fork,
        price=price,
        waiting=waiting,
        compiler=_compiler(capture),
        vector_bits=vector_width(bodies, loops, capture.listings),
        routines=routines,
        lines=source_lines(samples, price),
        methods=method_tree(samples, price),
        categories=category_shares(samples, price),
        loops=loops,
        warm=warm,
        decisions=decided,
        refusals=refusals_of(decided, routines, price),
        places=places_of(bodies, loops, warm),
    )


def _compiler(capture: Capture) -> str | None:
    """That of most samples. The VM's banner says OpenJDK under Graal too."""
    shares = shares_by(
        capture.samples,
        lambda owner: owner.compiler or ("interpreter" if owner.kind == "interpreter" else None),
    )
    if shares.get("interpreter", 0) < TROUBLING:  # Some of it always runs, and may be all that has a name.
        shares.pop("interpreter", None)
    titled = (
        listing.title.tier.compiler for listing in capture.listings if listing.title and listing.title.tier
    )
    return next(iter(shares), next(titled, None))


def _forks_differ(profiles: list[Profile]) -> list[Problem]:
    if len(profiles) < 2:
        return []
    states: dict[str, dict[str, int | None]] = defaultdict(dict)
    for profile in profiles:
        for routine in profile.routines:
            if routine.state == "inlined" or (
                routine.state == "called" and routine.called_share >= TROUBLING / 2
            ):
                states[routine.name].setdefault(routine.state, profile.fork)
    differences = [
        f"{name} is called in fork {forks['called']} and inlined in fork {forks['inlined']}"
        for name, forks in states.items()
        if len(forks) > 1
    ]
    widths = {
        profile.vector_bits: profile.fork for profile in reversed(profiles) if profile.vector_bits is not None
    }
    if len(widths) > 1:
        kinds = [
            f"{f'{bits}-bit' if bits else 'scalar'} in fork {fork}" for bits, fork in reversed(widths.items())
        ]
        differences.append(f"the hottest loop is {listed(kinds)}")
    message = (
        f"The forks compiled differently: {'; '.join(differences[:3])}. The score is their mean; "
        "see each with show --fork N."
    )
    return [Problem(code="forks-differ", message=message)] if differences else []
