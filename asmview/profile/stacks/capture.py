"""Runs the passes that turn one fork's call stacks into samples. Shares are those of the timed work."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from asmview.code.names import GC_PAUSE
from asmview.model.log import Report, Trial
from asmview.model.stacks import ALLOC, Stacks
from asmview.profile.costs import price_of
from asmview.profile.perfasm.capture import capture_of
from asmview.profile.results import Capture, Sample, Traces
from asmview.profile.stacks.problems import stack_notes, stack_problems, why_no_costs
from asmview.profile.stacks.samples import LOST, allocation_of, sample_of, top_compiler
from asmview.profile.stacks.threads import Roles
from asmview.profile.stacks.weights import Weighed, Weights, weighed, weights_of


def stack_capture(trial: Trial, report: Report, stacks: Stacks) -> Capture:
    weights, compiler = weights_of(trial, stacks), top_compiler(trial.setup, stacks)
    unlisted = list(_unlisted(stacks))
    whole = weights.total + sum(each.weight for each in unlisted)
    timed = [each for each in weights.timed if each.weight]
    samples = [sample_of(each, 100 * each.weight / whole, compiler) for each in timed]
    for each in unlisted:
        sample = sample_of(each, 100 * each.weight / whole, compiler)
        samples.append(Sample(sample.share, sample.owner, sample.stack, sample.frames, (LOST,)))
    if weights.paused:
        samples.append(Sample(100 * weights.paused / whole, GC_PAUSE, (GC_PAUSE.name,)))
    count = None if stacks.sampler == "stack" or stacks.event == ALLOC else _count(weights, unlisted)
    unpriced = why_no_costs(stacks, weights)
    price = None if unpriced else price_of(trial, _event(stacks), weights.coverage, 0)
    code = capture_of(trial, report) if report.listings else Capture()
    return replace(
        code,
        samples=_on_instructions(samples, timed, code),
        sample_count=count,
        events=(_event(stacks),),
        coverage=weights.coverage,
        unpriced=unpriced,
        first_line=report.line,
        traces=replace(_traces(stacks, samples, count), price=price),
        problems=stack_problems(report, stacks, weights, samples),
        notes=list(stack_notes(stacks, weights)),
    )


def _on_instructions(samples: list[Sample], timed: list[Weighed], code: Capture) -> list[Sample]:
    """The first samples are those of `timed`. One whose address is in the JVM's log gets its instruction."""
    at_address = {each.op.instruction.address: each for each in code.samples if each.op}
    placed = list(samples)
    for place, (sample, each) in enumerate(zip(samples, timed, strict=False)):
        if not each.wait and (there := at_address.get(each.stack.address)):
            placed[place] = replace(there, share=sample.share, callers=sample.callers)
    return placed


def _count(weights: Weights, unlisted: list[Weighed]) -> int:
    return weights.count + round(sum(each.weight for each in unlisted))


def _event(stacks: Stacks) -> str:
    if stacks.event:
        return "cpu" if stacks.event in ("itimer", "ctimer") else stacks.event
    return "cpu" if stacks.is_time else ALLOC if stacks.allocations else "events"


def _unlisted(stacks: Stacks) -> Iterator[Weighed]:
    """What a summary's flat table has beyond the stacks that it lists. The callers of that are unknown."""
    listed: Counter[str] = Counter()
    for stack in stacks.cpu or stacks.wall:
        listed[stack.frames[-1].method] += stack.weight
    roles = Roles(Stacks(stacks.source, stacks.sampler))
    for each in weighed(stacks.tops if stacks.is_time else (), roles):
        if each.role.kind == "timed" and (left := each.weight - listed[each.stack.frames[-1].method]) > 0:
            yield each._replace(weight=left)


def _traces(stacks: Stacks, samples: list[Sample], count: int | None) -> Traces:
    allocated = [each for each in weighed(stacks.allocations, Roles(stacks)) if each.role.kind == "timed"]
    size = sum(each.weight for each in allocated)
    kinds = {frame.kind for stack in stacks.cpu or stacks.wall for frame in stack.frames[-1:]}
    return Traces(
        stacks.source,
        samples,
        count,
        shows_inlining=not kinds.isdisjoint(("inlined", "compiled", "c1", "interpreted")),
        shows_waits=bool(stacks.wall or stacks.waits),
        shows_stubs=stacks.sampler not in ("jfr", "stack"),
        allocations=[allocation_of(each, 100 * each.weight / size) for each in allocated if each.weight],
        allocated=size if stacks.sampler in ("async", "jfr") else None,
    )
