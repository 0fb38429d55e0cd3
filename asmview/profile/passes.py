"""Runs the passes of the analysis over each report of a trial."""

from collections import defaultdict

from msgspec.structs import replace

from asmview.code.calls import with_callees
from asmview.code.passes import described
from asmview.model.log import Report, Trial
from asmview.profile.breakdown import category_shares, method_tree, source_lines
from asmview.profile.costs import price_of, waiting_of
from asmview.profile.decisions import decided_in, refusals_of
from asmview.profile.heat import HotBody, without_common_failures
from asmview.profile.loops.innermost import loops_of, vector_width
from asmview.profile.loops.places import places_of
from asmview.profile.loops.warmth import warm_ops
from asmview.profile.perfasm.printing import with_printing
from asmview.profile.perfasm.regions import bodies_of
from asmview.profile.perfasm.shares import divide, rows_of
from asmview.profile.perfasm.stand_ins import stand_ins
from asmview.profile.perfasm.stubs import named_stubs
from asmview.profile.problems import TROUBLING, Symptoms, notes_of, problems_of
from asmview.profile.results import Problem, Profile, Sample
from asmview.profile.routines import routines_of, waiting_row
from asmview.units import listed

_COMPILERS = {"jvmci": "Graal", "c1": "C1", "c2": "C2", "falcon": "Falcon"}


def profiles_of(trial: Trial) -> list[Profile]:
    """One for each fork's report, or one for a score that has none."""
    if not trial.reports:
        is_result = (
            trial.score or trial.failure or trial.decisions or (trial.secondary and not trial.counters)
        )
        return [_profile(trial, None, Report())] if is_result else []
    profiles = [_profile(trial, fork, report) for fork, report in enumerate(trial.reports, 1)]
    differ = _forks_differ(profiles)
    return [replace(x, problems=[*x.problems, *differ]) for x in profiles] if differ else profiles


def compiler_name(compiler: str) -> str:
    return _COMPILERS.get(compiler, compiler)


def _profile(trial: Trial, fork: int | None, report: Report) -> Profile:
    bodies = bodies_of(report.listings)
    bodies = list(named_stubs(list(map(HotBody.with_ops, bodies, with_callees(bodies)))))
    served = stand_ins(rows := rows_of(report), bodies)
    bodies = [replace(x, owner=served[x.owner]) if x.owner in served else x for x in bodies]
    bodies = [without_common_failures(described(body)) for body in bodies]
    samples = with_printing(trial, report, divide(report, rows, bodies, served))
    price, loops, symptoms = (
        price_of(trial, report, samples),
        loops_of(bodies),
        Symptoms(trial, report, samples),
    )
    warm = frozenset(op for body in bodies if body.is_java and body.share for op in warm_ops(body))
    routines = routines_of(report, rows, bodies, samples, served, price)
    if waiting := waiting_of(trial, report, samples):
        routines.append(waiting_row(waiting))
    decided = decided_in(report.saved.decisions or trial.decisions, bodies, trial.setup)
    return Profile(
        *(trial, fork, report, rows, bodies, samples, price, waiting),
        compiler=_compiler(samples, report),
        vector_bits=vector_width(bodies, loops, report.listings),
        routines=routines,
        lines=source_lines(samples, price),
        methods=method_tree(samples, price),
        categories=category_shares(samples, price),
        loops=loops,
        warm=warm,
        decisions=decided,
        refusals=refusals_of(decided, routines, price),
        places=places_of(bodies, loops, warm),
        problems=problems_of(symptoms, has_report=fork is not None),
        notes=notes_of(symptoms),
    )


def _compiler(samples: list[Sample], report: Report) -> str | None:
    """The source column tells it. The VM's banner says OpenJDK under Graal too."""
    shares: dict[str, float] = defaultdict(float)
    for sample in samples:
        if compiler := sample.owner.compiler or (
            "interpreter" if sample.owner.kind == "interpreter" else None
        ):
            shares[compiler] += sample.share
    if shares.get("interpreter", 0) < TROUBLING:  # Some of it always runs, and may be all that has a name.
        shares.pop("interpreter", None)
    titled = (
        listing.title.tier.compiler for listing in report.listings if listing.title and listing.title.tier
    )
    return max(shares, key=shares.__getitem__, default=next(titled, None))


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
