"""asmview doctor"""

from typing import Annotated

from asmview.cli.options import flag, option
from asmview.cli.output import print_document, progress, say


def doctor(
    jvm: Annotated[
        str | None, option("--jvm", "HOME", "The JDK to check. By default, the java on PATH.")
    ] = None,
    install: Annotated[
        bool, flag("--install", "First fetch async-profiler with your Maven, and check it.")
    ] = False,
) -> None:
    """Check what recording needs, and say how to mend it."""
    from asmview.record import async_profiler
    from asmview.record.checks import check_machine
    from asmview.render.views.doctor import doctor_document

    if install:
        with progress([]) as report:
            report("Fetching async-profiler with Maven")
            jar = async_profiler.install()
        say(f"{jar} has the right SHA-256.")
    with progress([]) as report:
        report("Trying Java and the samplers")
        checks = check_machine(jvm)
    print_document(doctor_document(checks))
