"""What `record` does with its arguments: it records, answers, and gives the exit status."""

import os
import re
import signal
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import typer

from asmview import api
from asmview.answers.analysis import Analysis
from asmview.answers.diff import Diff
from asmview.answers.gate import UNJUDGED, Gate, gate_of
from asmview.answers.series import Series
from asmview.causes.rules import KINDS
from asmview.cli import INTERRUPTED
from asmview.cli.gating import GATE_TRIPPED, emit_gated
from asmview.cli.options import Format, request_of
from asmview.cli.output import check_output, emit, progress, say
from asmview.cli.progress import recording_progress
from asmview.errors import RecordError, UsageError
from asmview.experiments import recorder
from asmview.experiments.plan import Goal, plan
from asmview.experiments.recorder import Prover, Recording
from asmview.experiments.variants import variants_of
from asmview.record import arguments
from asmview.render.views.common import ViewOptions

_SECONDS = {"s": 1, "m": 60, "h": 3600}
_STOPPING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Order(NamedTuple):
    """What is to be run."""

    jar: str
    against: str | None
    build: str | None
    jvms: list[str]
    jmh_words: list[str]
    out: Path
    budget: str | None
    sampler: str | None
    prove: bool


class Answer(NamedTuple):
    """How the result is to be judged and printed."""

    fail_on: list[str]
    allow_unjudged: bool
    own: list[str]
    labels: list[str]
    baseline: str | None
    format: Format
    output: Path | None
    view: ViewOptions


def record_and_answer(order: Order, answer: Answer) -> None:
    _check_output(answer.output, order.jar)
    roles = [""] * max(len(order.jvms), 1) if order.against is None else ["base", "head"]
    gates = list(map(gate_of, answer.fail_on))
    goal, args = _goal(len(roles), gates, order, answer), arguments.parse(order.jmh_words)
    arguments.check(args)
    _stop_on_signals()
    with variants_of(order.jar, order.jvms, order.against, order.build, say) as variants:
        planned = plan(variants, roles, args, goal, order.out, order.sampler)
        say(planned.samplers.words)
        for note in planned.notes:
            say(f"note: {note}")
        with recording_progress() as listener:
            recording = recorder.record(planned, listener)
        if not recording.logs:
            _end_without_answer(recording)
        result, is_interrupted = _read(list(recording.logs), answer), recording.is_interrupted
        if order.prove and not is_interrupted:
            with recording_progress() as listener:
                prover = Prover(
                    planned,
                    recording.logs,
                    listener,
                    partial(api.load, request=api.Request(own=tuple(answer.own))),
                )
                result, is_interrupted = prover.prove(result), prover.is_interrupted
    if is_interrupted:
        emit(result, answer.format, answer.output, answer.view)
        say("Stopped, so this is the answer so far." + (" The gate has not passed." if gates else ""))
        raise typer.Exit(INTERRUPTED)
    _conclude(result, recording, gates, answer)


def _check_output(output: Path | None, jar: str) -> None:
    check_output(output, [jar])
    if output and not os.access(output if output.exists() else output.parent, os.W_OK):
        raise UsageError(f"-o {output}: cannot write there. Check that its folder exists.")


def _read(logs: list[str], answer: Answer) -> Analysis | Diff | Series:
    with progress(logs) as report:
        request = request_of(
            None, (), (), report, answer.format is Format.html, answer.labels, answer.baseline, answer.own
        )
        return api.diff_sources(logs, request) if answer.fail_on else api.show_or_diff(logs, request)


def _conclude(
    result: Analysis | Diff | Series, recording: Recording, gates: list[Gate], answer: Answer
) -> None:
    for title in recording.unmeasured:
        say(f"{title} is not judged: the budget left no time for it.")
    if isinstance(result, Analysis) or not gates:
        emit(result, answer.format, answer.output, answer.view)
        if recording.failures:
            raise RecordError("; ".join(recording.failures))
        return
    for failure in recording.failures:
        say(failure)
    emit_gated(result, gates, answer.allow_unjudged, answer.format, answer.output, answer.view)
    if recording.unmeasured and (UNJUDGED in gates or not answer.allow_unjudged):
        say(f"--fail-on {UNJUDGED}: FAILED: not all benchmarks were measured. Give a larger --budget.")
        raise typer.Exit(GATE_TRIPPED)


def _goal(sides: int, gates: Sequence[Gate], order: Order, answer: Answer) -> Goal:
    labels, baseline = answer.labels, answer.baseline
    if gates and sides == 1:
        raise UsageError("--fail-on needs two sides. Add --against, or give --jvm twice.")
    places = {str(place + 1): place for place in range(sides)} | {x: labels.index(x) for x in labels}
    if len(labels) > sides or (baseline and baseline not in places):
        raise UsageError("give one --label for each side, and as --baseline one of those labels or a number.")
    return Goal(
        baseline=places[baseline] if baseline else 0,
        limit=min((gate.percent for gate in gates if gate.kind == "slower"), default=None),
        budget=None if order.budget is None else _seconds(order.budget),
        needs_profiles=any(gate.kind in KINDS for gate in gates),
    )


def _seconds(budget: str) -> float:
    parts = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([smh])(?:in)?", budget.strip())
    if not parts or not float(parts[1]):
        raise UsageError(f"--budget {budget}: give a time with its unit, such as 90s, 10m or 1h.")
    return float(parts[1]) * _SECONDS[parts[2]]


def _end_without_answer(recording: Recording) -> None:
    if not recording.is_interrupted:
        raise RecordError("the budget ended before every side had a fork. Give a larger --budget.")
    say("Stopped before every side had a fork, so there is no answer.")
    raise typer.Exit(INTERRUPTED)


def _stop_on_signals() -> None:
    """JMH and the build lead process groups of their own, so signals reach them only through asmview."""

    def stop(*_: object) -> None:
        for each in _STOPPING_SIGNALS:  # A second one would cut short the cleaning up.
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for each in _STOPPING_SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN:  # as under nohup
            signal.signal(each, stop)
