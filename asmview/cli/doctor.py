"""asmview doctor"""

from typing import Annotated

import typer

from asmview.cli.output import print_document, progress


def doctor(
    jvm: Annotated[
        str | None, typer.Option(metavar="HOME", help="The JDK to check. By default, the java on PATH.")
    ] = None,
) -> None:
    """Try out what recording needs, and say how to mend what is missing."""
    from asmview.record.checks import check_machine
    from asmview.render.views.doctor import doctor_document

    with progress([]) as report:
        report("Trying Java and the profiler")
        checks = check_machine(jvm)
    print_document(doctor_document(checks))
