"""One comparison: the verdict, the findings with their proof, then the routines and the code."""

from collections.abc import Iterator

from asmview.code.body import Op
from asmview.compare.sides import SIDES
from asmview.findings.comparison import Comparison
from asmview.profile.costs import time_of
from asmview.profile.heat import HotBody
from asmview.render.document import (
    Block,
    Bullets,
    Cell,
    Code,
    Column,
    FlameGraph,
    Paragraph,
    ScoreChart,
    Table,
    Tone,
    Waterfall,
)
from asmview.render.views.claims import body_of, claims_of
from asmview.render.views.code import listing, side_by_side
from asmview.render.views.common import (
    Options,
    compiler_of,
    jvm_of,
    notes,
    score_of,
    time_beside,
)
from asmview.render.views.routine_pairs import routines_table
from asmview.render.views.secondary import secondary_pairs_table
from asmview.units import listed, titled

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
    unnamed = " vs ".join(dict.fromkeys(side.title for side in comparison.sides))
    return titled(comparison.benchmark, shared) if comparison.benchmark else unnamed


def sides_table(comparison: Comparison, *others: Comparison) -> Table:
    """Of one pair with its scores, or of a whole suite."""
    unit, with_scores = comparison.unit, not others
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
            [own_name if a.trial.source == b.trial.source else "", trial.label or "", *own_params]
        ).strip()
        profiles = [each.sides[letter == "B"].clearest for each in (comparison, *others)]
        facts = [jvm_of(trial), compiler_of(*profiles)]
        forks = f"{len(side.forks)} forks" if len(side.forks) > 1 else ""
        scores = [score_of(trial, unit), time_beside(trial, unit), forks] if with_scores else [""] * 3
        rows.append(
            [
                Cell(letter, "strong"),
                *map(Cell, [side.trial.source, own if with_scores else trial.label or "", *facts, *scores]),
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


def option_blocks(comparison: Comparison) -> Iterator[Block]:
    for letter, options in zip("AB", comparison.options, strict=True):
        yield from [Paragraph(" ".join(options), f"set only in {letter}")] if options else []


def answer_blocks(comparison: Comparison) -> Iterator[Block]:
    explanation = " ".join(filter(None, [comparison.location, comparison.explanation]))
    outlook: list[Block] = [Paragraph(explanation)] if explanation else []
    claims: list[Block] = [*claims_of(comparison.leading, comparison.sides)]
    yield from (Paragraph(warning, "not comparable", "warning") for warning in comparison.warnings)
    # A doubt about the gap comes before its causes, and what they leave open comes after.
    yield from claims + outlook if comparison.score.significant else outlook + claims
    if minor := [finding.summary for finding in comparison.findings if finding.minor]:
        yield Bullets("Also differs", minor)


def detail_blocks(comparison: Comparison, options: Options) -> Iterator[Block]:
    if options.page:
        yield from _pictures(comparison)
    if comparison.notable:
        yield from routines_table(comparison)
    yield from secondary_pairs_table(comparison.sides.a.trial, comparison.sides.b.trial, comparison.secondary)
    evidence = (each for finding in comparison.leading for each in finding.evidence)
    proofs = [(str(x.side), body_of(comparison.sides, x), x.op) for x in evidence if x.op]
    if options.asm or options.page:
        yield from _code(comparison, {op for _, _, op in proofs}, options)
    elif options.excerpts:
        yield from _excerpts(proofs)


def problem_blocks(comparison: Comparison, with_notes: bool = True) -> Iterator[Block]:
    problems = [[(each.code, each.message) for each in side.problems] for side in comparison.sides]
    remarks = [[("note", note) for note in side.clearest.notes if with_notes] for side in comparison.sides]
    for entries, tone in ((problems, "warning"), (remarks, "dim")):
        for label, message in dict.fromkeys([*entries[0], *entries[1]]):
            letters = [letter for letter, own in zip("AB", entries, strict=True) if (label, message) in own]
            yield Paragraph(
                message,
                f"{label} {'on' if label == 'note' else 'in'} {listed(letters)}",
                "warning" if tone == "warning" else "dim",
            )


def _pictures(comparison: Comparison) -> Iterator[Block]:
    first, second = (time_of(side.trial) for side in comparison.sides)
    if first and second:
        yield ScoreChart([("A", *first), ("B", *second)])
        if steps := [(each.name, each.delta) for each in comparison.notable if each.delta]:
            steps += [(name, b - a) for name, (a, b) in comparison.remainders.items()]
            yield Waterfall(first.value, steps, second.value)


def _code(comparison: Comparison, keep: set[Op], options: Options) -> Iterator[Block]:
    if options.page:
        for letter, side in zip("AB", comparison.sides, strict=True):
            yield from (
                [FlameGraph(f"Inline tree of {letter}", side.clearest.methods)]
                if side.clearest.methods
                else []
            )
    if comparison.passages:
        yield Paragraph(_LEGEND, "code", "dim")
        yield from (side_by_side(passage, keep) for passage in comparison.passages)
    elif options.asm:
        yield from notes(["There is no code to align: a side has no listing of a method that the other has."])
    aligned = {op for passage in comparison.passages or () for row in passage.rows for op in row.ops}
    for name, side in zip(SIDES, comparison.sides, strict=True):
        bodies = [
            body
            for fork in side.sampled
            for body in fork.bodies
            if fork is side.clearest or not keep.isdisjoint(body.ops)
        ]
        for body in (body for body in bodies if options.page or body.ops[0] not in aligned):
            yield _of_side(listing(body, name, keep=keep), name)


def _excerpts(proofs: list[tuple[str, HotBody, Op]]) -> Iterator[Block]:
    near: dict[tuple[str, int], tuple[HotBody, set[Op]]] = {}
    for name, body, op in sorted(proofs, key=lambda proof: proof[0]):
        near.setdefault((name, body.ops[0].line), (body, set()))[1].update(
            body.ops[max(0, op.position - _EXCERPT) : op.position + _EXCERPT + 1]
        )
    return (
        _of_side(listing(body, name, wanted=ops.__contains__), name)
        for (name, _), (body, ops) in near.items()
    )


def _of_side(code: Code, name: str) -> Code:
    return Code(f"{name.upper()}: {code.title}", code.lines)
