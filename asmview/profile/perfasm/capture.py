"""Runs the passes that turn one fork's report into samples, rows and bodies."""

from msgspec.structs import replace

from asmview.code.calls import with_callees
from asmview.code.passes import described
from asmview.model.log import Report, Trial
from asmview.profile.heat import without_common_failures
from asmview.profile.perfasm.coverage import coverage_of
from asmview.profile.perfasm.fixtures import without_fixtures
from asmview.profile.perfasm.graal import with_graal_apart
from asmview.profile.perfasm.homes import homes_in
from asmview.profile.perfasm.printing import with_printing
from asmview.profile.perfasm.problems import Symptoms, report_notes, report_problems
from asmview.profile.perfasm.regions import bodies_of
from asmview.profile.perfasm.shares import divide, rows_of
from asmview.profile.perfasm.stand_ins import stand_ins
from asmview.profile.perfasm.stubs import named_stubs
from asmview.profile.results import Capture


def capture_of(trial: Trial, report: Report) -> Capture:
    rows, bodies = rows_of(report), bodies_of(report.listings)
    bodies = [body.with_ops(ops) for body, ops in zip(bodies, with_callees(bodies), strict=True)]
    bodies = list(named_stubs(bodies))
    served = stand_ins(rows, bodies)
    bodies = [replace(body, owner=served.get(body.owner, body.owner)) for body in bodies]
    bodies = [without_common_failures(described(body)) for body in bodies]
    samples = with_graal_apart(trial, report, divide(report, rows, bodies, served))
    samples = with_printing(trial, report, samples)
    capture = Capture(
        samples=samples,
        sample_count=report.samples,
        events=tuple(column.event for column in report.columns),
        coverage=coverage_of(trial, report, samples),
        first_line=report.line,
        rows=rows,
        regions=report.regions,
        listings=report.listings,
        bodies=bodies,
        homes=list(homes_in(report, rows, bodies, samples, served)),
        jit_log=report.saved.decisions,
        has_saved_files=report.saved.generated is not None,
        problems=report_problems(Symptoms(trial, report, samples)),
        notes=list(report_notes(report, samples)),
    )
    return without_fixtures(trial, report.saved, capture)
