"""asmview doctor"""

import click

from asmview.cli.output import print_document, progress


@click.command()
@click.option("--jvm", metavar="HOME", help="The JDK to check. By default, the java on PATH.")
def doctor(jvm: str | None) -> None:
    """Check what recording needs, and say how to mend it."""
    from asmview.record.checks import check_machine
    from asmview.render.views.doctor import doctor_document

    with progress([]) as report:
        report("Trying Java and the profiler")
        checks = check_machine(jvm)
    print_document(doctor_document(checks))
