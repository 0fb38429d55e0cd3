"""Builds a profile from what was captured in each fork, whichever sampler did that."""

from collections import defaultdict
from collections.abc import Collection

from msgspec.structs import asdict, replace

from asmview.code.body import Op
from asmview.code.names import is_java_method, is_jdk
from asmview.code.packages import own_code
from asmview.model.log import Report, Trial
from asmview.profile.allocations import allocations_of
from asmview.profile.breakdown import category_shares, method_tree, source_lines
from asmview.profile.calls import paths_of, totals_of, tree_of
from asmview.profile.costs import price_of, waiting_of
from asmview.profile.decisions import decided_in, refusals_of
from asmview.profile.loops.innermost import loops_of, vector_width
from asmview.profile.loops.places import places_of
from asmview.profile.loops.warmth import warm_ops
from asmview.profile.perfasm.capture import capture_of
from asmview.profile.problems import TROUBLING, notes_of, problems_of, shares_by
from asmview.profile.results import Capture, Problem, Profile, background_share
from asmview.profile.routines import routines_of, waiting_row, with_totals
from asmview.profile.stacks.capture import stack_capture
from asmview.units import commonest, listed

_COMPILERS = {"jvmci": "Graal", "c1": "C1", "c2": "C2", "falcon": "Falcon"}


def profiles_of(trial: Trial) -> list[Profile]:
    """One for each fork's report, or one for a score that has none."""
    if not trial.reports:
        is_result = (
            trial.score or trial.failure or trial.decisions or (trial.secondary and not trial.counters)
        )
        return [profile_of(trial, None, Capture())] if is_result else []
    profiles = [profile_of(trial, fork, _captured(trial, x)) for fork, x in enumerate(trial.reports, 1)]
    differ = _forks_differ(profiles)
    return [replace(x, problems=[*x.problems, *differ]) for x in profiles] if differ else profiles


def _captured(trial: Trial, report: Report) -> Capture:
    """Where two samplers ran, perfasm gives the samples and the other the callers."""
    if not report.stacks:
        troubles = " ".join(report.saved.troubles)
        lacks_its_stacks = troubles and report == Report(report.line, saved=report.saved)
        return (
            Capture(problems=[Problem("saved-files", troubles)])
            if lacks_its_stacks
            else capture_of(trial, report)
        )
    stacks = stack_capture(trial, report, report.stacks)
    if not report.samples:
        return stacks
    perfasm = capture_of(trial, report)
    problems = [each for each in stacks.problems if each.code in ("fixture", "lost-callers")]
    return replace(perfasm, traces=stacks.traces, problems=[*perfasm.problems, *problems])


def compiler_name(compiler: str) -> str:
    return _COMPILERS.get(compiler, compiler)


def compiler_of(*profiles: Profile) -> str:
    """The name of that of most of them."""
    return commonest([compiler_name(each.compiler) for each in profiles if each.compiler] or [""])


def profile_of(trial: Trial, fork: int | None, capture: Capture) -> Profile:
    samples, bodies = capture.samples, capture.bodies
    is_priced = samples and not capture.unpriced
    price = price_of(trial, capture.event, capture.coverage, background_share(samples)) if is_priced else None
    paths = paths_of(capture.traces.samples, trial.benchmark) if capture.traces else []
    root = paths[0].frames[0].method if paths else ""
    own = own_code(root if is_java_method(root) and not is_jdk(root) else trial.benchmark, trial.own)
    loops = [loop for loop in loops_of(bodies) if _is_timed(loop.ops, capture)]
    warm = frozenset(op for body in bodies if body.is_java and body.share for op in warm_ops(body))
    warm -= capture.untimed
    routines = with_totals(routines_of(capture, price), totals_of(paths), capture.traces)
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
        places=[place for place in places_of(bodies, loops, warm) if _is_timed(place.members, capture)],
        paths=paths,
        own=own,
        allocations=allocations_of(trial, capture.traces, own),
        calls=tree_of(paths, capture.traces.price if capture.traces else None),
    )


def _is_timed(loop: Collection[Op], capture: Capture) -> bool:
    """Tags are loose, so most of its instructions decide."""
    return 2 * len(capture.untimed.intersection(loop)) <= len(loop)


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
