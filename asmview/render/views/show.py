"""The document of `show`: the findings, where the time goes, then the problems."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from asmview.answers.analysis import Analysis, Examined
from asmview.causes.finding import Finding
from asmview.profile.flat import is_flat
from asmview.profile.heat import skid_note
from asmview.profile.measurement import Measurement
from asmview.profile.passes import compiler_of
from asmview.profile.results import Profile
from asmview.profile.sweeps import Sweep
from asmview.render.document import (
    Block,
    Cell,
    Column,
    Document,
    Elastic,
    Heading,
    Paragraph,
    Rank,
    Section,
    SweepChart,
    Table,
)
from asmview.render.screen import detail, growing
from asmview.render.views import profile as tables
from asmview.render.views.calls import LONG_TREE, SHORT_TREE, allocations_table, calls_table
from asmview.render.views.claims import claims_of, ranked
from asmview.render.views.code import legend, listings
from asmview.render.views.common import (
    ViewOptions,
    cost_cell,
    jvm_of,
    notes,
    optional_notes,
    params_cell,
    score_of,
    share_cell,
    shared_class,
    suite_title,
    time_beside,
    unknown_callers,
    unread_blocks,
    varying_params,
    warning,
)
from asmview.render.views.counters import counter_blocks, counter_section
from asmview.render.views.decisions import refusals_table
from asmview.render.views.flames import call_graph, inlining_graph
from asmview.render.views.lens import Lens
from asmview.render.views.secondary import HEADLINES, secondary_cell, secondary_table
from asmview.units import counted, listed, time_unit

# Up to this many fragments or runs are shown in full: only benchmarks can be picked by name.
_FEW_RUNS = 4
_MAIN_LOOP = 50.0  # percent of the samples. Such a loop is what the benchmark is about.
_LONGEST_SNIPPET = 40  # instructions, which fit a screen


def show_document(analysis: Analysis, options: ViewOptions) -> Document:
    trials, runs = [each for each in analysis.measurements if each.forks], analysis.runs
    one_each = len(trials) == len({measurement.trial.run for measurement in trials}) <= _FEW_RUNS
    asked = options.selected or options.asm or options.by or options.routine
    opens_all = bool(one_each or asked or options.page)
    sections = [] if one_each else [_overview(trials, analysis.sweeps, has_more=not opens_all)]
    for place, each in enumerate(trials):
        if opens_all or not each.trial.benchmark or each.tried:
            sections.append(_section(each, f"run{place}", options.of_runs([runs.index(each.trial.run) + 1])))
            is_alone = not each.shown.routines
            sections[-1].blocks += [x for own in each.counters for x in counter_blocks(own, is_alone)]
    sections += [
        counter_section(x) for each in analysis.measurements if not each.forks for x in each.counters
    ]
    names = {routine.name for profile in analysis.profiles for routine in profile.routines}
    return Document(
        sections[0].title, sections, names | {measurement.trial.benchmark or "" for measurement in trials}
    )


def _overview(measurements: Sequence[Examined], sweeps: list[Sweep], has_more: bool) -> Section:
    trials = [each.trial for each in measurements]
    sources = list(dict.fromkeys(trial.source for trial in trials))
    several_runs = len({trial.run for trial in trials}) > 1
    jvms = list(dict.fromkeys(jvm_of(trial) for trial in trials if trial.setup.jvm))
    several_modes = len({trial.mode for trial in trials}) > 1
    params = varying_params(trials)
    holder = shared_class(trial.benchmark for trial in trials)
    rows = []
    for place, measurement in enumerate(measurements):
        trial = measurement.trial
        hottest = next((routine for routine in measurement.routines.values() if not routine.background), None)
        codes = [problem.code for problem in measurement.problems if problem.code != "fragment"]
        rows.append(
            [
                Cell(trial.label or str(trial.run) if several_runs else ""),
                Cell((trial.benchmark or measurement.title).removeprefix(holder), link=f"run{place}"),
                params_cell(trial.params, params),
                Cell(trial.mode or "" if several_modes else ""),
                Cell(score_of(trial), value=measurement.time),
                *(secondary_cell(trial.secondary.get(name)) for name in HEADLINES),
                Cell(hottest.name if hottest else ""),
                share_cell(hottest.share if hottest else None),
                Cell(" ".join(dict.fromkeys(x.kind for x in measurement.findings[measurement.shown.fork]))),
                Cell(" ".join(codes), "warning"),
            ]
        )
    columns = [
        Column("Run"),
        Column("Benchmark", "name"),
        Column("Parameters"),
        Column("Mode"),
        Column("Score", "number"),
        *(Column(title, "number") for title in HEADLINES.values()),
    ]
    columns += [
        Column("Hottest routine", "name", optional=True),
        Column("Share", "number", optional=True),
        Column("Findings"),
        Column("Problems"),
    ]
    facts = Paragraph(" · ".join([listed(sources), *jvms[:3]]), tone="dim")
    blocks: list[Block] = [facts, Table(columns, rows, sortable=True)]
    blocks += unread_blocks(measurements)
    for sweep in sweeps:
        about = [f"run{place}" for place, trial in enumerate(trials) if trial.benchmark == sweep.benchmark]
        blocks += _sweep(sweep, about)
    if has_more and any(trial.benchmark for trial in trials):
        blocks.append(Paragraph("Open one with --benchmark TEXT or --param NAME=VALUE.", tone="dim"))
    title = suite_title(len(trials), holder)
    return Section(title, blocks=blocks)


def _sweep(sweep: Sweep, about: list[str]) -> Iterator[Block]:
    steps = sweep.steps
    if not any(step.growth or step.costs for step in steps):
        return
    varying = [name for name in steps[0].params if len({step.params.get(name) for step in steps}) > 1]
    unit = time_unit(max(step.time or 0 for step in steps))
    routines = list(steps[0].costs)
    columns = [
        *(Column(name, "number") for name in varying),
        Column(f"{unit}/op", "number"),
        Column("Growth"),
    ]
    rows = [
        [
            *(Cell(step.params.get(name, "")) for name in varying),
            cost_cell(step.time, unit),
            Cell(
                f"{step.growth:,.1f}× (n^{step.exponent:.2f})"
                if step.growth and step.exponent is not None
                else ""
            ),
            *(cost_cell(step.costs[name], unit) for name in routines),
        ]
        for step in steps
    ]
    title = f"{sweep.benchmark} by {', '.join(varying)}"
    yield Heading(title, about=about)
    columns += [Column(name, "number", optional=place > 1) for place, name in enumerate(routines)]
    yield Table(columns, rows, about=about)
    labels = [" ".join(step.params.get(name, "") for name in varying) for step in steps]
    yield SweepChart(
        title,
        labels,
        {"time per operation": [step.time for step in steps]}
        | {name: [step.costs[name] for step in steps] for name in routines},
        about=about,
    )


def _section(measurement: Examined, anchor: str, options: ViewOptions) -> Section:
    profile, trial = measurement.shown, measurement.trial
    fork = f"fork {profile.fork} of {len(trial.reports)}" if len(trial.reports) > 1 else ""
    samples = counted(profile.sample_count, "sample") if profile.sample_count else "samples"
    facts = [
        trial.source,
        trial.label if trial.benchmark else "",
        jvm_of(trial),
        compiler_of(profile),
        f"{samples} of {profile.event}" if profile.events else "",
        fork,
    ]
    blocks: list[Block] = [
        Paragraph(" · ".join(filter(None, facts)), tone="dim"),
        *_profile_blocks(measurement, profile, options),
        secondary_table(trial, is_alone=not profile.routines),
    ]
    if len(measurement.forks) > 1:
        blocks.append(detail("forks", _other_forks(measurement)))
    # Someone who pastes a few lines and no tables wants to see those lines explained.
    snippet = (
        not profile.regions
        and sum(len(body.ops) for body in profile.bodies) <= _LONGEST_SNIPPET
        and not options.routine
    )
    if options.asm or options.page or snippet:
        findings = measurement.findings[profile.fork]
        whole = list(_code(profile, findings, replace(options, full=options.full or snippet)))
        blocks.append(
            Elastic(
                "code",
                whole,
                [(Rank.GIST, list(_code(profile, findings, options))), (Rank.ROWS, whole)]
                if options.is_brief
                else [],
            )
        )
        if options.asm and not profile.bodies:
            blocks += notes(["This report has no listings."])
    problems = dict([*measurement.problems, *profile.problems])
    blocks += [warning(message, code) for code, message in problems.items()]
    blocks += optional_notes(notes(profile.notes))
    if not profile.fork and trial.score and not trial.counters and not trial.failure:
        blocks += notes(["There is a score but no profile. To get one, run JMH with -prof perfasm."])
    is_tree = trial.decisions and not trial.benchmark
    verdict = "" if is_tree else f"{score_of(trial)} {time_beside(trial)}".strip()
    return Section(measurement.title, verdict, anchor=anchor, blocks=blocks)


def _code(profile: Profile, findings: Sequence[Finding], options: ViewOptions) -> Iterator[Block]:
    lens = Lens(profile, options, "all" if options.full else "short", findings)
    blocks = list(listings(lens, profile.bodies))
    if options.page and blocks:
        yield Heading("The code")
    yield from legend(blocks, [lens])
    yield from blocks
    if options.page and profile.bodies and not options.full:
        yield Heading("Every sampled instruction")
        yield from listings(Lens(profile, options, "sampled", findings), profile.bodies)


def _profile_blocks(measurement: Examined, profile: Profile, options: ViewOptions) -> Iterator[Block]:
    unit = time_unit(measurement.time or 0)
    if not profile.fork:
        yield growing("refusals", partial(refusals_table, profile, unit), refusals_table(profile, unit))
        return
    if options.routine:
        yield from tables.routine_details(profile, unit, options)
    if options.by == "method" and (tree := calls_table(profile, unit)):
        yield from tree(LONG_TREE)
    elif options.by == "method":
        yield from tables.methods_table(profile, unit)
    if options.by == "category":
        yield from tables.categories_table(profile, unit)
    if options.by == "line":
        yield from tables.lines_table(profile, unit, options)
    if not options.by and not options.routine:
        yield from _summary(measurement, profile, unit, options)


def _summary(measurement: Examined, profile: Profile, unit: str, options: ViewOptions) -> Iterator[Block]:
    yield from ranked(claims_of(measurement.findings[profile.fork], [measurement], options.syntax))
    yield detail("notes", unknown_callers(measurement), Rank.SUMMARY)
    if options.page:
        yield from call_graph(profile)
    routines = partial(tables.routines_table, profile, unit)
    if tree := calls_table(profile, unit):
        yield growing("calls", tree, tree(SHORT_TREE))
        yield detail("allocations", allocations_table(profile))
        yield detail("routines", routines())
    elif is_flat(profile.routines):
        yield growing("routines", partial(routines, by_classes=True), routines(by_classes=True))
        yield detail("routines", routines())
    else:
        yield growing("routines", routines, routines())
    yield detail("routines", tables.cold_inlined(profile), None if profile.calls else Rank.ASIDE)
    if options.page:
        yield from inlining_graph(profile)
    yield detail("refusals to inline", refusals_table(profile, unit))
    yield detail("loops", tables.loops_table(profile))
    is_about_a_loop = any(place.share >= _MAIN_LOOP for place in profile.places[:1])
    yield detail("loops", tables.hottest_loop_words(profile), Rank.ASIDE if is_about_a_loop else None)
    yield detail("notes", notes(filter(None, [skid_note(profile.bodies, options.syntax)]), "skid"))
    if profile.lines and (options.sources or options.page):
        yield from tables.lines_table(profile, unit, options)
    if options.page and profile.categories:
        yield from tables.categories_table(profile, unit)
    yield growing("regions", partial(tables.regions_table, profile), tables.regions_table(profile))


def _other_forks(measurement: Measurement) -> Iterator[Block]:
    rows = []
    for profile in measurement.forks:
        hottest = next((routine for routine in profile.routines if not routine.background), None)
        described = (
            [Cell(hottest.name), Cell(hottest.state), share_cell(hottest.share)]
            if hottest
            else [Cell("")] * 3
        )
        rows.append([Cell(str(profile.fork)), Cell(f"{profile.sample_count or 0:,}"), *described])
    columns = [
        Column("Fork", "number"),
        Column("Samples", "number"),
        Column("Hottest routine", "name", optional=True),
        Column("State"),
        Column("Share", "number"),
    ]
    yield Table(columns, rows)
    yield Paragraph("Open another fork with --fork N.", tone="dim")
