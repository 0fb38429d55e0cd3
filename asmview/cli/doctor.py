"""asmview doctor"""

from typing import Annotated

from asmview.cli.options import option
from asmview.cli.output import print_document, progress
from asmview.record.checks import check_machine
from asmview.render.views.doctor import doctor_document


def doctor(
    jvm: Annotated[
        str | None, option("--jvm", "HOME", "The JDK to check. By default, the java on PATH.")
    ] = None,
) -> None:
    """Check what recording needs, and say how to mend it."""
    with progress([]) as report:
        report("Trying Java and the profiler")
        checks = check_machine(jvm)
    print_document(doctor_document(checks))
