"""One comparison: the verdict, the findings with their proof, then the routines and the code."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from asmview.answers.comparison import Comparison
from asmview.compare.sides import Both
from asmview.isa.syntax import Syntax
from asmview.profile.breakdown import By
from asmview.profile.costs import time_of
from asmview.profile.passes import compiler_of
from asmview.render.document import (
    Block,
    Bullets,
    Cell,
    Column,
    Elastic,
    Paragraph,
    Rank,
    ScoreChart,
    Table,
    Tone,
    Waterfall,
)
from asmview.render.screen import detail, growing
from asmview.render.views.breakdowns import breakdown_table
from asmview.render.views.calls import LONG_TREE, SHORT_TREE, call_pairs_table
from asmview.render.views.claims import claims_of, ranked
from asmview.render.views.code_pairs import aligned_code, excerpts
from asmview.render.views.common import (
    ViewOptions,
    aside,
    jvm_of,
    notes,
    optional_notes,
    score_of,
    time_beside,
    unknown_callers,
    warning,
)
from asmview.render.views.flames import inlining_graph, paired_call_graphs
from asmview.render.views.profile import loops_table
from asmview.render.views.routine_pairs import routine_cell, routines_table
from asmview.render.views.secondary import secondary_pairs_table
from asmview.units import listed, sentences, titled

T = TypeVar("T")
_LONGEST_OPTIONS = 85  # characters, which fit a line with their label
_FEW_MINOR = 2  # findings
_SMALLEST_STEP = 1e-4  # of the time; a smaller remainder is rounding


def tone_of(comparison: Comparison) -> Tone:
    score = comparison.score
    return "" if not score.significant or not score.speedup else "good" if score.speedup > 1 else "bad"


def comparison_title(comparison: Comparison) -> str:
    a, b = comparison.sides
    shared = {name: value for name, value in a.trial.params.items() if b.trial.params.get(name) == value}
    first, second = a.trial.benchmark, b.trial.benchmark
    if first and second and not (comparison.benchmark or "").endswith(second):
        same_class = first.rpartition(".")[0] == second.rpartition(".")[0]
        return titled(f"{first} vs {second.rpartition('.')[2] if same_class else second}", shared)
    unnamed = " vs ".join(dict.fromkeys(side.title for side in comparison.sides))
    return titled(comparison.benchmark, shared) if comparison.benchmark else unnamed


def sides_table(comparison: Comparison, *others: Comparison) -> Table:
    """Of one pair with its scores, or of a whole suite."""
    unit, with_scores = comparison.unit, not others
    a, b = comparison.sides
    rows = []
    for side, measurement in comparison.sides.items():
        trial, other = measurement.trial, comparison.sides.of(side.other)
        own_name = (
            (trial.benchmark or "").rpartition(".")[2] if trial.benchmark != other.trial.benchmark else ""
        )
        own_params = [
            f"{name}={value}" for name, value in trial.params.items() if other.trial.params.get(name) != value
        ]
        own = " ".join(
            [own_name if a.trial.source == b.trial.source else "", trial.label or "", *own_params]
        ).strip()
        profiles = [each.sides.of(side).clearest for each in (comparison, *others)]
        facts = [jvm_of(trial), compiler_of(*profiles)]
        forks = f"{len(measurement.forks)} forks" if len(measurement.forks) > 1 else ""
        scores = [score_of(trial, unit), time_beside(trial, unit), forks] if with_scores else [""] * 3
        texts = [trial.source, own if with_scores else trial.label or "", *facts, *scores]
        rows.append([Cell(side.letter, "strong"), *map(Cell, texts)])
    text, score = Column(), Column(kind="number")
    return Table(
        [text, Column(kind="name"), text, text, text, score, score, Column(kind="number", optional=True)],
        rows,
    )


def option_blocks(comparison: Comparison) -> Iterator[Block]:
    for side, options in comparison.options.items():
        if options:
            label = f"set only in {side.letter}"
            whole: list[Block] = [Paragraph(" ".join(options), label)]
            short = textwrap.shorten(
                " ".join(options),
                _LONGEST_OPTIONS,
                placeholder=" …",
                break_on_hyphens=False,
                break_long_words=False,
            )
            yield Elastic("options", whole, [(Rank.ALWAYS, [Paragraph(short, label)]), (Rank.REMEDY, whole)])


def answer_blocks(comparison: Comparison, syntax: Syntax | None) -> Iterator[Block]:
    explanation = sentences(comparison.location, comparison.explanation)
    outlook: list[Block] = [Paragraph(explanation)] if explanation else []
    claims = ranked(claims_of(comparison.leading, comparison.sides, syntax))
    yield from (warning(text, "not comparable") for text in comparison.warnings)
    # A doubt about the gap comes before its causes, and what they leave open comes after.
    yield from claims + outlook if comparison.score.significant else outlook + claims
    if minor := [finding.summary for finding in comparison.findings if finding.minor]:
        few, whole = (Bullets("Also differs", items) for items in (minor[:_FEW_MINOR], minor))
        yield Elastic("minor findings", [whole], [(Rank.FINDING, [few]), (Rank.ASIDE, [whole])])


def detail_blocks(comparison: Comparison, options: ViewOptions) -> Iterator[Block]:
    if options.page:
        yield from _pictures(comparison)
    tree = call_pairs_table(comparison)
    if options.by == "method" and tree:
        yield from tree(LONG_TREE)
    elif options.by:
        yield from breakdown_table(comparison, options.by, options)
    elif comparison.notable:
        yield from _where_it_differs(comparison, tree)
    a, b = (side.trial for side in comparison.sides)
    yield secondary_pairs_table(a, b, comparison.secondary, is_alone=not comparison.notable)
    if options.page:
        for name, side in comparison.sides.items():
            yield from inlining_graph(side.clearest, name)
            yield from loops_table(side.clearest, name)
    if all(side.clearest.lines for side in comparison.sides):
        for by in _further_breakdowns(comparison, options):
            yield from breakdown_table(comparison, by, options)
    if options.asm or options.page:
        yield from aligned_code(comparison, options)
    elif options.excerpts:
        yield from excerpts(comparison, options)


def _where_it_differs(comparison: Comparison, tree: Callable[[int], list[Block]] | None) -> Iterator[Block]:
    routines = partial(routines_table, comparison)
    flat = list(unknown_callers(*comparison.sides))
    yield detail("notes", flat, Rank.SUMMARY)
    if tree:
        yield growing("calls", tree, tree(SHORT_TREE))
        yield detail("routines", routines())
    elif flat:
        yield growing("routines", partial(routines, by_classes=True), routines(by_classes=True))
        yield detail("routines", routines())
    else:
        yield growing("routines", routines, routines())
    yield detail("notes", aside([] if tree else comparison.unseen_words))


def _further_breakdowns(comparison: Comparison, options: ViewOptions) -> list[By]:
    """Those that are shown without having been asked for."""
    if options.page:
        profiles = [side.clearest for side in comparison.sides]
        known: dict[By, bool] = {
            "line": all(any(each.line for each in profile.lines) for profile in profiles),
            "category": all(profile.categories for profile in profiles),
        }
        return [by for by, is_known in known.items() if is_known and by != options.by]
    if options.sources and not (options.asm or options.by):
        return ["line"]
    return []


def problem_blocks(comparison: Comparison, with_notes: bool = True) -> Iterator[Block]:
    for (code, message), sides in _with_sides(comparison.sides.map(lambda own: own.problems)):
        yield warning(message, f"{code} in {sides}")
    if with_notes:
        for note, sides in _with_sides(comparison.sides.map(lambda own: own.clearest.notes)):
            yield from optional_notes(notes([note], f"note on {sides}"))


def _with_sides(entries: Both[Sequence[T]]) -> Iterator[tuple[T, str]]:
    """Each entry once, with the letters of the sides that have it."""
    for entry in dict.fromkeys([*entries.a, *entries.b]):
        yield entry, listed([side.letter for side, own in entries.items() if entry in own])


def _pictures(comparison: Comparison) -> Iterator[Block]:
    first, second = (time_of(side.trial) for side in comparison.sides)
    if first and second:
        yield ScoreChart([("A", *first), ("B", *second)])
    yield from paired_call_graphs(comparison)
    steps = [(routine_cell(each), each.delta) for each in comparison.notable if each.delta]
    if first and second and steps:
        rests = {
            x: (b.cost or 0) - (a.cost or 0)
            for x, (a, b) in comparison.remainders(comparison.notable).items()
        }
        least = _SMALLEST_STEP * max(first.value, second.value)
        steps += [(Cell(name), delta) for name, delta in rests.items() if abs(delta) > least]
        yield Waterfall(first.value, steps, second.value)
