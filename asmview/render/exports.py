"""Profiles in the formats of other tools."""

import json
from collections.abc import Iterable

from asmview.answers.analysis import Analysis
from asmview.code.body import Op
from asmview.errors import InputError
from asmview.isa import ARCHITECTURES
from asmview.profile.breakdown import stack_shares
from asmview.profile.measurement import Measurement
from asmview.profile.results import Profile
from asmview.units import counted, totals

_UNLISTED = "[not in the report]"
_SMALLEST_REMAINDER = 0.005  # percent of the samples; less is the rounding of the printed shares


def speedscope(analysis: Analysis) -> str:
    frames: dict[str, int] = {}
    profiles = [
        {
            "type": "sampled",
            "name": title,
            "unit": "none",
            "startValue": 0,
            "endValue": sum(stacks.values()),
            "samples": [[frames.setdefault(name, len(frames)) for name in stack] for stack in stacks],
            "weights": list(stacks.values()),
        }
        for title, stacks in _stacks(analysis)
    ]
    file = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "asmview",
        "shared": {"frames": [{"name": name} for name in frames]},
        "profiles": profiles,
    }
    return json.dumps(file) + "\n"


def folded(analysis: Analysis) -> str:
    """Weights are hundredths of a percent, since the tools want whole numbers.

    What rounding takes from a stack goes to the next, so thousands of thin ones add up in their callers.
    """
    trials = _stacks(analysis)
    lines = []
    for title, stacks in trials:
        exact = 0.0
        for stack, share in sorted(stacks.items()):
            before, exact = round(exact), exact + 100 * share
            frames = [name.replace(";", ",") for name in ((title, *stack) if len(trials) > 1 else stack)]
            if weight := round(exact) - before:
                lines.append(f"{';'.join(frames)} {weight}\n")
    return "".join(lines)


def mca(analysis: Analysis) -> str:
    trials = [each for each in analysis.measurements if each.forks and each.clearest.loops]
    if not trials:
        raise InputError(
            "no loop is printed whole, so there is none to export. Try -prof perfasm:mergeMargin=256."
        )
    if len(trials) > 1:
        raise InputError(
            f"{counted(len(trials), 'benchmark')} have loops, and mca takes one. "
            "Pick it with --benchmark and --param."
        )
    loop = trials[0].clearest.loops[0]
    ops, architecture = loop.ops, ARCHITECTURES[loop.body.architecture]
    targets = sorted({op.leads_to for op in ops} & set(loop.cycle.own), key=lambda place: place or 0)
    labels = {place: f".L{number}" for number, place in enumerate(targets)}
    lines = architecture.assembler([_with_label(op, labels) for op in ops])
    directives = lines[: len(lines) - len(ops)]
    body = [
        f"{labels[op.position]}:\n    {line}" if op.position in labels else f"    {line}"
        for op, line in zip(ops, lines[len(directives) :], strict=True)
    ]
    comment = f"/* The hottest loop, from line {loop.line}: llvm-mca -mtriple={architecture.TRIPLE} */"
    return "\n".join([comment, *directives, *body, ".Lout:"]) + "\n"


def _with_label(op: Op, labels: dict[int | None, str]) -> str:
    instruction = op.instruction
    direct = (
        (op.effect.jumps or op.effect.kind == "call")
        and instruction.args
        and instruction.args[-1].kind not in ("register", "memory")
    )
    if not direct:
        return instruction.text
    others = "".join(instruction.operands.rpartition(",")[:2])
    # Old binutils print jmpq, which LLVM takes for indirect jumps alone.
    mnemonic = instruction.mnemonic.replace("jmpq", "jmp")
    return f"{mnemonic} {others}{labels.get(op.leads_to, '.Lout')}"


def _stacks(analysis: Analysis) -> list[tuple[str, dict[tuple[str, ...], float]]]:
    trials = [each for each in analysis.measurements if each.forks and each.clearest.samples]
    if not trials:
        raise InputError("there are no samples to export. Run JMH with -prof async or -prof perfasm.")
    return [(each.title, _averaged(each)) for each in trials]


def _shares(profile: Profile) -> Iterable[tuple[tuple[str, ...], float]]:
    """Each stack with its share: with its callers where they are known, or else with its inline frames."""
    traced = [(tuple(frame.method for frame in path.frames), path.sample.share) for path in profile.paths]
    return traced or stack_shares(profile.samples).items()


def _averaged(measurement: Measurement) -> dict[tuple[str, ...], float]:
    profiles = [each for each in measurement.sampled if each.paths] or measurement.sampled
    stacks = totals((stack, share / len(profiles)) for each in profiles for stack, share in _shares(each))
    # Without the remainder, a viewer would rescale a fragment to 100%.
    if (unlisted := 100 - sum(stacks.values())) >= _SMALLEST_REMAINDER:
        stacks[(_UNLISTED,)] = unlisted
    return stacks
