"""One comparison: the verdict, the findings with their proof, then the routines and the code."""

from collections.abc import Iterator

from asmview.analysis.code import Body, Op
from asmview.analysis.costs import time_of
from asmview.analysis.forks import Forks
from asmview.analysis.results import Evidence, Finding
from asmview.compare.results import SIDES, Comparison, RoutinePair, Standing
from asmview.render.document import (
    Block,
    Cell,
    Claim,
    Code,
    Column,
    FlameGraph,
    Key,
    Paragraph,
    ScoreChart,
    Table,
    Tone,
    Waterfall,
)
from asmview.render.views.code import listing, op_key, side_by_side
from asmview.render.views.common import (
    Options,
    bar_cell,
    compiler_of,
    cost_cell,
    error_cell,
    jvm_of,
    name_cell,
    notes,
    score_of,
    share_cell,
    time_beside,
    title_of,
)
from asmview.render.views.profile import background_shares
from asmview.units import listed, time_unit, titled

_ROUTINES = 10
_WORTH_A_ROW = 1.0  # percent of the samples
_EXCERPT = 4  # instructions on either side of a proof
_LEGEND = "A comes first. | marks a change, ~ other registers, < or - code of A alone, > or + of B alone."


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
    unnamed = " vs ".join(dict.fromkeys(title_of(side.first) for side in comparison.sides))
    return titled(comparison.benchmark, shared) if comparison.benchmark else unnamed


def sides_table(comparison: Comparison, with_scores: bool = True) -> Table:
    unit = _unit(comparison)
    a, b = comparison.sides
    rows = []
    for letter, side, other in (("A", a, b), ("B", b, a)):
        trial = side.trial
        own_name = (
            (trial.benchmark or "").rpartition(".")[2] if trial.benchmark != other.trial.benchmark else ""
        )
        own_params = [
            f"{name}={value}" for name, value in trial.params.items() if other.trial.params.get(name) != value
        ]
        own = " ".join(
            [own_name if a.first.source == b.first.source else "", trial.label or "", *own_params]
        ).strip()
        facts = [jvm_of(side.first), compiler_of(side.first)]
        forks = f"{len(side.all)} forks" if len(side.all) > 1 else ""
        scores = [score_of(trial, unit), time_beside(trial, unit), forks] if with_scores else [""] * 3
        rows.append(
            [
                Cell(letter, "strong"),
                *map(Cell, [side.first.source, own if with_scores else "", *facts, *scores]),
            ]
        )
    columns = [
        Column(),
        Column(kind="name"),
        Column(),
        Column(),
        Column(),
        Column(kind="number"),
        Column(kind="number"),
        Column(optional=True),
    ]
    return Table(columns, rows)


def answer_blocks(comparison: Comparison) -> Iterator[Block]:
    explanation: list[Block] = [Paragraph(comparison.explanation)] if comparison.explanation else []
    claims: list[Block] = [
        Claim(number, finding, [_keys(comparison, finding, each) for each in finding.evidence])
        for number, finding in enumerate(comparison.findings, 1)
    ]
    yield from (Paragraph(warning, "not comparable", "warning") for warning in comparison.warnings)
    # A doubt about the gap comes before its causes, and what they leave open comes after.
    yield from claims + explanation if comparison.score.significant else explanation + claims


def detail_blocks(comparison: Comparison, options: Options) -> Iterator[Block]:
    shown = _shown_routines(comparison)
    if options.page:
        yield from _pictures(comparison, shown)
    if shown:
        yield from _routines_table(comparison, shown)
    proofs = [
        found
        for finding in comparison.findings
        for each in finding.evidence
        if (found := _located(comparison, each))
    ]
    if options.asm or options.page:
        yield from _code(comparison, {op for _, _, op in proofs}, options)
    elif options.excerpts:
        yield from _excerpts(proofs)


def problem_blocks(comparison: Comparison, with_notes: bool = True) -> Iterator[Block]:
    problems = [[(each.code, each.message) for each in side.problems] for side in comparison.sides]
    remarks = [[("note", note) for note in side.first.notes if with_notes] for side in comparison.sides]
    for entries, tone in ((problems, "warning"), (remarks, "dim")):
        for label, message in dict.fromkeys([*entries[0], *entries[1]]):
            letters = [letter for letter, own in zip("AB", entries, strict=True) if (label, message) in own]
            yield Paragraph(
                message,
                f"{label} {'on' if label == 'note' else 'in'} {listed(letters)}",
                "warning" if tone == "warning" else "dim",
            )


def _unit(comparison: Comparison) -> str:
    return time_unit(max(side.first.time or 0 for side in comparison.sides))


def _shown_routines(comparison: Comparison) -> list[RoutinePair]:
    named = {finding.routine for finding in comparison.findings}
    own = [each for each in comparison.routines if not each.background]
    notable = [
        each
        for each in own
        if max(each.a.share or 0, each.b.share or 0) >= _WORTH_A_ROW or each.name in named
    ]
    return [each for place, each in enumerate(notable) if place < _ROUTINES or each.name in named] or own[
        :_ROUTINES
    ]


def _routines_table(comparison: Comparison, shown: list[RoutinePair]) -> Iterator[Block]:
    unit = _unit(comparison)
    priced = all(side.price for side in comparison.sides)
    rows = [
        [name_cell(each.name), *_standing(each.a, unit), *_standing(each.b, unit), _delta(each, unit)]
        for each in shown
    ]
    blank = [Cell("")] * 4
    if priced:
        rest = [
            (side.first.time or 0) - sum(getattr(each, name).cost or 0 for each in shown)
            for name, side in zip(SIDES, comparison.sides, strict=True)
        ]
        rows.append(
            [
                Cell("rest", "dim"),
                *blank,
                cost_cell(rest[0], unit),
                *blank,
                cost_cell(rest[1], unit),
                cost_cell(rest[1] - rest[0], unit, True),
            ]
        )
    background = [background_shares(list(side.routines.values())) for side in comparison.sides]
    for kind in background[0] | background[1]:
        if max(side.get(kind, 0) for side in background) >= 3 * _WORTH_A_ROW:
            cells = [
                cell
                for side in background
                for cell in _standing(Standing(state="called", share=side.get(kind)), unit, "background")
            ]
            rows.append([Cell(kind, "dim"), *cells, Cell("")])
    per_side = [
        Column("", "number"),
        Column("", "text", optional=True),
        Column(kind="bar", optional=True),
        Column(f"{unit}/op", "number"),
    ]
    columns = [
        Column("Routine", "name"),
        Column("A"),
        *per_side,
        Column("B"),
        *per_side,
        Column(f"Δ {unit}/op", "number"),
    ]
    yield Table(columns, rows, row_keys=[[("row", each.name)] for each in shown])
    if asides := " ".join(_asides(comparison, shown)):
        yield Paragraph(asides, tone="dim")


def _asides(comparison: Comparison, shown: list[RoutinePair]) -> Iterator[str]:
    if any(each.within_noise and each.delta for each in shown):
        yield "A difference in parentheses is inside the sampling error."
    if side := comparison.undivided:
        yield f"In {side.upper()}, a method without sampled instructions includes what is inlined into it, so Java rows do not compare one by one."
    named = [each for each in shown if not each.name.startswith(("<", "["))]
    alone = {
        "A": [each.name for each in named if (each.a.state, each.b.state) == ("called", "unseen")],
        "B": [each.name for each in named if (each.a.state, each.b.state) == ("unseen", "called")],
    }
    if any(alone.values()) and all(side.first.parts for side in comparison.sides):
        yield from (f"Only seen in {letter}: {listed(names)}." for letter, names in alone.items() if names)
        yield "Unseen code may be inlined without a trace, removed, or too cold to print."


def _standing(standing: Standing, unit: str, word: str = "") -> list[Cell]:
    state = Cell(
        (word if standing.share else "") if word else standing.state,
        "dim" if word or standing.state == "unseen" else "",
    )
    return [
        state,
        share_cell(standing.share),
        error_cell(standing.error),
        bar_cell(standing.share),
        cost_cell(standing.cost, unit),
    ]


def _delta(routine: RoutinePair, unit: str) -> Cell:
    cell = cost_cell(routine.delta, unit, signed=True)
    if not routine.delta:
        return cell
    return (
        cell._replace(text=f"({cell.text})", tone="dim")
        if routine.within_noise
        else cell._replace(tone="good" if routine.delta < 0 else "bad")
    )


def _pictures(comparison: Comparison, shown: list[RoutinePair]) -> Iterator[Block]:
    first, second = (time_of(side.trial) for side in comparison.sides)
    if first and second:
        yield ScoreChart([("A", *first), ("B", *second)])
        steps = [(each.name, each.delta) for each in shown if each.delta]
        if steps:
            rest = second.value - first.value - sum(delta for _, delta in steps)
            yield Waterfall(first.value, [*steps, ("rest", rest)], second.value)


def _code(comparison: Comparison, keep: set[Op], options: Options) -> Iterator[Block]:
    if options.page:
        for letter, side in zip("AB", comparison.sides, strict=True):
            yield from (
                [FlameGraph(f"Inline tree of {letter}", side.first.methods)] if side.first.methods else []
            )
    if comparison.passages:
        yield Paragraph(_LEGEND, "code", "dim")
        yield from (side_by_side(passage, keep) for passage in comparison.passages)
    elif options.asm:
        yield from notes(["There is no code to align: a side has no listing of a method that the other has."])
    aligned = {op for passage in comparison.passages for row in passage.rows for op in row.ops}
    for name, side in zip(SIDES, comparison.sides, strict=True):
        bodies = [
            body
            for fork in side.sampled
            for body in fork.bodies
            if fork is side.first or not keep.isdisjoint(body.ops)
        ]
        for body in (body for body in bodies if options.page or body.ops[0] not in aligned):
            yield _of_side(listing(body, name, keep=keep), name)


def _excerpts(proofs: list[tuple[str, Body, Op]]) -> Iterator[Block]:
    near: dict[tuple[str, Body], set[Op]] = {}
    for name, body, op in sorted(proofs, key=lambda proof: proof[0]):
        near.setdefault((name, body), set()).update(
            body.ops[max(0, op.index - _EXCERPT) : op.index + _EXCERPT + 1]
        )
    return (
        _of_side(listing(body, name, wanted=ops.__contains__), name) for (name, body), ops in near.items()
    )


def _of_side(code: Code, name: str) -> Code:
    return Code(f"{name.upper()}: {code.title}", code.lines)


def _side(comparison: Comparison, evidence: Evidence) -> Forks:
    return comparison.sides[evidence.side == "b"]


def _located(comparison: Comparison, evidence: Evidence) -> tuple[str, Body, Op] | None:
    """The instruction that a line of evidence is, or is the comment of."""
    bodies = [body for fork in _side(comparison, evidence).sampled for body in fork.bodies]
    found = [
        (body, op)
        for body in bodies
        for op in body.ops
        if op.line == evidence.line or evidence.line in op.instruction.comment.frame_lines
    ]
    found = found or [(body, body.ops[0]) for body in bodies if body.line == evidence.line]
    # A line of a hex dump holds many instructions.
    best = max(
        found,
        key=lambda each: evidence.text.startswith(each[1].instruction.text) or bool(each[1].proof),
        default=None,
    )
    return (evidence.side or "", *best) if best else None


def _keys(comparison: Comparison, finding: Finding, evidence: Evidence) -> list[Key]:
    located = _located(comparison, evidence)
    if not located:
        named = [
            each.name
            for each in comparison.routines
            if each.name in evidence.text or each.name == finding.routine
        ]
        return [("row", name) for name in sorted(named, key=lambda name: name not in evidence.text)[:1]]
    side, body, op = located
    idiom = [
        each
        for each in [*body.before(op, 8), *body.after(op, 8)]
        if op.routine and each.routine == op.routine
    ]
    return [op_key(side, each) for each in [op, *idiom]]
