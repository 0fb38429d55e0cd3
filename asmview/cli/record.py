"""asmview record"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from asmview.cli import options as shared
from asmview.cli.gating import AllowUnjudgedOption, FailOnOption
from asmview.cli.options import flag, format_of, option, repeated
from asmview.render.views.common import ViewOptions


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
            "When to stop measuring, such as 90s or 10m. By default 50s for each benchmark, and at "
            "least 200s.",
        ),
    ] = None,
    sampler: Annotated[
        Literal["perf", "async", "jfr"] | None,
        option(
            "--sampler", None, "perf, async-profiler or Flight Recorder. By default the best that is here."
        ),
    ] = None,
    fail_on: FailOnOption,
    allow_unjudged: AllowUnjudgedOption = False,
    prove: Annotated[
        bool, flag("--prove", "Test the findings: run again with flags that undo their causes.")
    ] = False,
    details: shared.DetailsOption = False,
    own: shared.OwnOption,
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
    # The other commands do not wait for rich's live display, zipfile and all that runs JMH.
    from asmview.cli.recording import Answer, Order, record_and_answer

    record_and_answer(
        Order(
            jar,
            against,
            build,
            jvm,
            [pattern, *context.obj] if pattern else context.obj,
            out,
            budget,
            sampler,
            prove,
        ),
        Answer(
            fail_on,
            allow_unjudged,
            own,
            label,
            baseline,
            format_of(output_format, output),
            output,
            ViewOptions(details=details),
        ),
    )
