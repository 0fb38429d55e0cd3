"""The document of `diff`: one comparison in full, or a suite's overview and then its findings."""

from collections.abc import Iterator

from asmview.answers.comparison import Comparison, CounterComparison
from asmview.answers.diff import Diff
from asmview.compare.scores import HIDDEN_FORKS, basis_words, change_words, interval_words
from asmview.compare.sides import Side
from asmview.profile.statistics import CONFIDENCE
from asmview.render.document import (
    Block,
    Cell,
    Column,
    Document,
    Heading,
    Paragraph,
    Section,
    SweepChart,
    Table,
)
from asmview.render.views.common import (
    MOST_NAMES,
    ViewOptions,
    params_cell,
    score_of,
    shared_class,
    suite_title,
    unread_blocks,
    varying_params,
)
from asmview.render.views.comparison import (
    answer_blocks,
    comparison_title,
    detail_blocks,
    option_blocks,
    problem_blocks,
    sides_table,
    tone_of,
)
from asmview.render.views.counters import counter_comparison_blocks, counter_sides
from asmview.render.views.secondary import HEADLINES, change_cell
from asmview.units import counted, listed, titled


def diff_document(diff: Diff, options: ViewOptions) -> Document:
    comparisons = diff.by_change
    options = options.of_runs(run.position for run in diff.runs).in_syntax_of(
        x.sides.of(side) for side in Side for x in comparisons
    )
    is_suite = len(comparisons) > 1
    nameless = not any(each.benchmark for each in comparisons)  # --benchmark could not open these.
    in_full = not is_suite or nameless or options.selected or options.asm or options.page or bool(options.by)
    rows = [each for each in comparisons if in_full or options.details or not _is_unchanged(each)]
    sections = [_overview(diff, comparisons, rows, has_more=not in_full)] if is_suite else []
    for place, comparison in enumerate(rows):
        if in_full or _has_answer(comparison):
            sections.append(pair_section(comparison, f"pair{place}", options, in_full))
    sections += [counter_pair_section(each) for each in diff.counters_alone]
    if not sections:
        advice = (
            "Benchmarks pair by name, mode and parameters. "
            "Narrow each side to one with --benchmark and --param, and they pair whatever their names."
        )
        sections.append(Section("Nothing to compare", blocks=[Paragraph(advice)]))
    sections[0].blocks += _unpaired(diff)
    names = {routine.name for each in comparisons for routine in each.routines} | {
        each.benchmark or "" for each in comparisons
    }
    return Document(f"{sections[0].title}: {sections[0].verdict}".rstrip(": "), sections, names)


def pair_section(comparison: Comparison, anchor: str, options: ViewOptions, in_full: bool = True) -> Section:
    blocks: list[Block] = []
    if in_full:
        basis = basis_words(comparison.score)
        blocks += [sides_table(comparison), *([Paragraph(basis, tone="dim")] if basis else [])]
        blocks += option_blocks(comparison)
    if not comparison.counters or any(side.trial.reports for side in comparison.sides) or comparison.warnings:
        blocks += answer_blocks(comparison, options.syntax)
    if in_full:
        blocks += detail_blocks(comparison, options)
    for each in comparison.counters:
        blocks.append(Heading(f"Counters: {each.verdict}"))
        blocks += counter_comparison_blocks(
            each, len(comparison.leading) + 1, in_full, not comparison.notable
        )
    blocks += problem_blocks(comparison, with_notes=in_full)
    return Section(comparison_title(comparison), comparison.verdict, tone_of(comparison), anchor, blocks)


def counter_pair_section(comparison: CounterComparison) -> Section:
    faster = comparison.speedup and comparison.speedup > 1
    blocks: list[Block] = [counter_sides(comparison), *counter_comparison_blocks(comparison)]
    a, b = comparison.sides
    title = titled(a.trial.benchmark or b.trial.benchmark, a.trial.params, a.block.origin)
    return Section(
        title,
        comparison.verdict,
        "" if not comparison.significant else "good" if faster else "bad",
        blocks=blocks,
    )


def _has_answer(comparison: Comparison) -> bool:
    """Call stacks say something of a gap even where they give no finding."""
    is_traced = comparison.score.significant and all(side.traced for side in comparison.sides)
    return bool(comparison.leading or is_traced or any(each.findings for each in comparison.counters))


def _is_unchanged(comparison: Comparison) -> bool:
    """Whether nothing about it is established, and the gate has nothing against it."""
    others = (comparison.secondary.get(name) for name in HEADLINES)
    return (
        comparison.score.significant is False
        and comparison.gate in (None, "passed")
        and not any(each and each.significant for each in others)
        and not any(side.trial.failure for side in comparison.sides)
    )


def _unchanged_line(comparisons: list[Comparison], are_all: bool) -> Iterator[Block]:
    if comparisons:
        worst = change_words(min(min(each.score.low or 1 for each in comparisons), 1))
        count = counted(len(comparisons), "benchmark" if are_all else "other benchmark")
        yield Paragraph(f"No gap is established in {count}, where B could be up to {worst}. See --details.")


def _overview(
    diff: Diff,
    comparisons: list[Comparison],
    listed_ones: list[Comparison],
    has_more: bool,
) -> Section:
    several_modes = len({each.sides.a.trial.mode for each in comparisons}) > 1
    params = varying_params([each.sides.a.trial for each in comparisons])
    holder = shared_class(side.trial.benchmark for each in comparisons for side in each.sides)
    rows = []
    for place, each in enumerate(listed_ones):
        unit, trial = each.unit, each.sides.a.trial
        name = comparison_title(each).partition(" (")[0]
        flags = {problem.code for side in each.sides for problem in side.problems} - {"fragment"}
        rows.append(
            [
                Cell(name.removeprefix(holder), link=f"pair{place}"),
                params_cell(trial.params, params),
                Cell(trial.mode or "" if several_modes else ""),
                *(Cell(score_of(side.trial, unit, has_error=False), value=side.time) for side in each.sides),
                _change(each),
                Cell(interval_words(each.score), "dim"),
                *(change_cell(each.secondary.get(name)) for name in HEADLINES),
                Cell(
                    " ".join(
                        [
                            *dict.fromkeys(finding.kind for finding in each.leading),
                            *(f"!{flag}" for flag in sorted(flags)),
                        ]
                    )
                ),
            ]
        )
    columns = [
        Column("Benchmark", "name"),
        Column("Parameters", stacks=True),
        Column("Mode"),
        *(Column(side.upper(), "number", side=side, meaning="score") for side in Side),
        Column("B is"),
        Column(f"{CONFIDENCE:.0%} interval", stacks=True),
        *(Column(title, "number") for title in HEADLINES.values()),
        Column("Findings"),
    ]
    shown = set(map(id, listed_ones))
    blocks: list[Block] = [
        sides_table(*comparisons),
        *_shared_options(comparisons),
        Table(columns, rows, sortable=True),
        *_unchanged_line([x for x in comparisons if id(x) not in shown], are_all=not rows),
        *unread_blocks(side for each in comparisons for side in each.sides),
        *_sweeps(diff, listed_ones),
    ]
    warnings = dict.fromkeys(warning for each in comparisons for warning in each.warnings)
    blocks += [Paragraph(warning, "not comparable", "warning") for warning in warnings]
    if any(each.score.gap and not each.score.forks for each in comparisons):
        blocks.append(Paragraph(HIDDEN_FORKS, tone="dim"))
    if has_more:
        legend = "! marks a problem of a report. " if any("!" in row[-1].text for row in rows) else ""
        blocks.append(
            Paragraph(f"{legend}Open a pair with --benchmark TEXT or --param NAME=VALUE.", tone="dim")
        )
    title = suite_title(len(comparisons), holder)
    tones = [tone_of(each) if each.score.speedup else None for each in comparisons]
    tally = [
        f"{tones.count(tone)} {word}"
        for tone, word in (
            ("good", "faster"),
            ("bad", "slower"),
            ("", "inconclusive"),
            (None, "without scores to compare"),
        )
        if tone in tones
    ]
    return Section(title, f"in B: {', '.join(tally)}", blocks=blocks)


def _shared_options(comparisons: list[Comparison]) -> Iterator[Block]:
    for side, options in comparisons[0].options.items():
        if options and all(each.options.of(side) == options for each in comparisons):
            yield Paragraph(" ".join(options), f"set only in {side.letter}")


def _change(comparison: Comparison) -> Cell:
    speedup, significant = comparison.score.speedup, comparison.score.significant
    if not speedup:
        return Cell("too rough" if comparison.score.a and comparison.score.b else "no score", "dim")
    text = "inconclusive" if significant is False else change_words(speedup) + ("" if significant else "?")
    return Cell(text, tone_of(comparison) or "dim", speedup)


def _sweeps(diff: Diff, comparisons: list[Comparison]) -> Iterator[Block]:
    """The speed-up for each parameter value, in the order of the log."""
    charts, anchors = [], {each.row: f"pair{place}" for place, each in enumerate(comparisons)}
    for group in diff.sweeps:
        trials = [each.sides.a.trial for each in group]
        varying = varying_params(trials)
        if varying and any(each.row in anchors for each in group):
            labels = [" ".join(each.params.get(name, "") for name in varying) for each in trials]
            changes = "; ".join(
                f"{_change(each).text} at {label}" for label, each in zip(labels, group, strict=True)
            )
            title = f"{group[0].benchmark} by {', '.join(varying)}"
            about = [anchors[each.row] for each in group if each.row in anchors]
            if len(varying) == 1 and all(label.replace("_", "").isdigit() for label in labels):
                yield Paragraph(f"{changes}.", title, about=about)
            times = {side.letter: [each.sides.of(side).time for each in group] for side in Side}
            charts.append(SweepChart(title, labels, times, about=about))
    yield from charts


def _unpaired(diff: Diff) -> Iterator[Block]:
    for side in Side:
        if names := [
            titled(each.trial.benchmark, each.trial.params, "a run without a name")
            for own, each in diff.unpaired
            if own == side
        ]:
            yield Paragraph(f"{listed(names, MOST_NAMES)}.", f"only in {side.letter}", "warning")
    yield from unread_blocks(each for _, each in diff.unpaired)
