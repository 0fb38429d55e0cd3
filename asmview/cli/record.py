"""asmview record"""

import os
import re
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from asmview import api
from asmview.answers.analysis import Analysis
from asmview.answers.gate import UNJUDGED, Gate, gate_of
from asmview.causes.rules import KINDS
from asmview.cli import INTERRUPTED
from asmview.cli import options as shared
from asmview.cli.gating import GATE_TRIPPED, AllowUnjudgedOption, FailOnOption, emit_gated
from asmview.cli.options import Format, flag, format_of, option, repeated, request_of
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


def record(
    context: typer.Context,
    jar: Annotated[str, typer.Argument(metavar="JAR")],
    pattern: Annotated[str | None, typer.Argument(metavar="PATTERN")] = None,
    *,
    against: Annotated[
        str | None,
        option("--against", "OLD", "Side A: another jar or class path, or with --build a git revision."),
    ] = None,
    build: Annotated[
        str | None,
        option("--build", "COMMAND", "The command that builds that revision, in a temporary worktree."),
    ] = None,
    jvm: Annotated[
        list[str],
        repeated(
            "--jvm",
            '"HOME [FLAGS]"',
            "A JDK to run on; give two or more to compare them. By default, the java on PATH.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the logs are saved.")] = Path(
        "asmview-logs"
    ),
    budget: Annotated[
        str | None,
        option(
            "--budget",
            "TIME",
            "When to stop measuring, such as 90s or 10m. By default a minute for each benchmark, and at "
            "least four.",
        ),
    ] = None,
    fail_on: FailOnOption,
    allow_unjudged: AllowUnjudgedOption = False,
    prove: Annotated[
        bool, flag("--prove", "Test the findings: run again with flags that undo their causes.")
    ] = False,
    label: shared.LabelOption,
    baseline: shared.BaselineOption = None,
    output_format: shared.FormatOption = None,
    output: shared.OutputOption = None,
) -> None:
    """Run JMH benchmarks, and say whether a change or a JVM makes them slower, and why.

    JAR is usually target/benchmarks.jar, and may be a class path. PATTERN is JMH's pattern for the
    benchmarks to run. The sides take turns until each benchmark is settled, and what differs is then
    profiled. Each side's log is saved. Arguments after -- go to JMH.
    """
    check_output(output, [jar])
    if output and not os.access(output if output.exists() else output.parent, os.W_OK):
        raise UsageError(f"-o {output}: cannot write there. Check that its folder exists.")
    roles = [""] * max(len(jvm), 1) if against is None else ["base", "head"]
    gates, chosen = list(map(gate_of, fail_on)), format_of(output_format, output)
    goal = _goal(len(roles), gates, budget, label, baseline)
    args = arguments.parse([pattern, *context.obj] if pattern else context.obj)
    arguments.check(args)
    _stop_on_signals()
    with variants_of(jar, jvm, against, build, say) as variants:
        planned = plan(variants, roles, args, goal, out)
        for note in planned.notes:
            say(f"note: {note}")
        with recording_progress() as listener:
            recording = recorder.record(planned, listener)
        logs, is_interrupted = list(recording.logs), recording.is_interrupted
        if not logs:
            _end_without_answer(recording)
        with progress(logs) as report:
            request = request_of(None, (), (), report, chosen is Format.html, label, baseline)
            result = api.diff_sources(logs, request) if gates else api.show_or_diff(logs, request)
        if prove and not is_interrupted:
            with recording_progress() as listener:
                prover = Prover(planned, recording.logs, listener, api.load)
                result, is_interrupted = prover.prove(result), prover.is_interrupted
    if is_interrupted:
        emit(result, chosen, output, ViewOptions())
        say("Stopped, so this is the answer so far." + (" The gate has not passed." if gates else ""))
        raise typer.Exit(INTERRUPTED)
    for title in recording.unmeasured:
        say(f"{title} is not judged: the budget left no time for it.")
    if isinstance(result, Analysis) or not gates:
        emit(result, chosen, output, ViewOptions())
        if recording.failures:
            raise RecordError("; ".join(recording.failures))
        return
    for failure in recording.failures:
        say(failure)
    emit_gated(result, gates, allow_unjudged, chosen, output, ViewOptions())
    if recording.unmeasured and (UNJUDGED in gates or not allow_unjudged):
        say(f"--fail-on {UNJUDGED}: FAILED: not all benchmarks were measured. Give a larger --budget.")
        raise typer.Exit(GATE_TRIPPED)


def _goal(
    sides: int, gates: Sequence[Gate], budget: str | None, labels: list[str], baseline: str | None
) -> Goal:
    if gates and sides == 1:
        raise UsageError("--fail-on needs two sides. Add --against, or give --jvm twice.")
    places = {str(place + 1): place for place in range(sides)} | {x: labels.index(x) for x in labels}
    if len(labels) > sides or (baseline and baseline not in places):
        raise UsageError("give one --label for each side, and as --baseline one of those labels or a number.")
    return Goal(
        baseline=places[baseline] if baseline else 0,
        limit=min((gate.percent for gate in gates if gate.kind == "slower"), default=None),
        budget=None if budget is None else _seconds(budget),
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
