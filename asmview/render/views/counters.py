"""Counters, alone and compared."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from asmview.answers.analysis import Counters
from asmview.answers.comparison import CounterComparison
from asmview.compare.sides import Side
from asmview.counters.change import Term
from asmview.counters.metrics import Counted, Metric
from asmview.model.counters import Count
from asmview.render.document import Block, Cell, Column, Elastic, Paragraph, Rank, Section, Table
from asmview.render.screen import detail, growing
from asmview.render.views.claims import claims_of, ranked
from asmview.render.views.common import notes, optional_notes
from asmview.units import counted, duration, figure, percent, quantity, titled

_WHOLE_FROM = 10_000  # The decimals of a larger count tell nothing.


def counter_section(counters: Counters) -> Section:
    trial = counters.trial
    title = titled(trial.benchmark, trial.params, trial.label or counters.block.origin)
    return Section(title, blocks=list(counter_blocks(counters)))


def counter_blocks(counters: Counters, is_alone: bool = True) -> Iterator[Block]:
    """Beside a profile, a screen has only their findings."""
    yield detail("counters", [Paragraph(_facts(counters), tone="dim")], Rank.ALWAYS if is_alone else None)
    yield from ranked(claims_of(counters.findings))
    metrics = [[Cell(each.name), Cell(_metric(each)), Cell(_unit(each), "dim")] for each in counters.metrics]
    yield _elastic(Table([Column("Metric"), Column("Value", "number"), Column()], metrics), is_alone)
    rows = [
        [
            Cell(name),
            Cell(_count(count), value=count.value),
            Cell(count.unit or "", "dim"),
            Cell(_noise(count)),
            Cell(percent(count.running) if count.running and count.running < 100 else ""),
        ]
        for name, count in counters.block.events.items()
        if count.value is not None
    ]
    columns = [Column("Event"), Column("Count", "number"), Column()]
    table = Table([*columns, Column("Noise", "number"), Column("Counted", "number")], rows)
    yield _elastic(table, is_alone, lambda row: row[1].value or 0)
    yield from optional_notes(notes(counters.notes))


def _elastic(table: Table, is_alone: bool, weight: Callable[[list[Cell]], float] = lambda _: 0) -> Elastic:
    """A screen has the rows of most weight, in the table's order."""

    def heaviest(most: int) -> list[Block]:
        kept = sorted(table.rows, key=weight, reverse=True)[:most]
        return [replace(table, rows=[row for row in table.rows if row in kept])] if kept else []

    whole = heaviest(len(table.rows))
    return growing("counters", heaviest, whole) if is_alone else detail("counters", whole)


def counter_comparison_blocks(
    comparison: CounterComparison, first_number: int = 1, in_full: bool = True, is_alone: bool = True
) -> Iterator[Block]:
    a, b = comparison.sides
    if comparison.explanation:
        yield Paragraph(comparison.explanation)
    yield from ranked(claims_of(comparison.findings, first=first_number))
    if not in_full:
        return
    if terms := list(filter(None, [*comparison.account, comparison.unexplained])):
        columns = [
            Column("Account"),
            Column("B − A", "prose"),
            Column("Cost", "number"),
            Column("Of the change", "number"),
            Column(kind="prose"),
        ]
        yield detail(
            "counters", [Table(columns, list(map(_term_row, terms)))], Rank.GIST if is_alone else None
        )
    rows = [
        _row(name, _with_unit(x), _with_unit(y), x.value if x else None, y.value if y else None)
        for name, (x, y) in comparison.events.items()
        if any(count and count.value for count in (x, y))
    ]
    others = {metric.name: metric for metric in b.metrics if comparison.alike or metric.unit == "s"}
    for metric in (metric for metric in a.metrics if metric.name in others):
        other = others[metric.name]
        name = f"{metric.name} ({metric.unit})" if metric.unit else metric.name
        if metric.value or other.value:
            rows.append(_row(name, figure(metric.value), figure(other.value), metric.value, other.value))
    columns = [Column("Counter"), *(Column(title, "number") for title in ("A", "B", "Change"))]
    yield _elastic(Table(columns, rows), is_alone, lambda row: row[-1].value or 0)
    remarks = notes([*comparison.notes, *(note for note in a.notes if note in b.notes)])
    remarks += notes((note for note in a.notes if note not in b.notes), "note on A")
    remarks += notes((note for note in b.notes if note not in a.notes), "note on B")
    yield from optional_notes(remarks)


def counter_sides(comparison: CounterComparison) -> Table:
    rows = [
        [Cell(side.letter, "strong"), Cell(own.trial.label or ""), Cell(_facts(own), "dim")]
        for side, own in zip(Side, comparison.sides, strict=True)
    ]
    return Table([Column(), Column(), Column()], rows)


def _facts(counters: Counted) -> str:
    block = counters.block
    command = block.command if block.command != counters.trial.label else None
    runs = counted(block.repeats, "run") if block.repeats else None
    return " · ".join(filter(None, [f"{counters.trial.source}:{block.line}", block.origin, command, runs]))


def _term_row(term: Term) -> list[Cell]:
    amount = (
        f"{quantity(term.cause.amount, signed=True)} cycles"
        if term.basis.unit == "cycles"
        else duration(term.cause.amount * 1e9, signed=True)
    )
    part = "in the noise" if term.part is None else f"{term.part:.0f}%".replace("-0%", "0%").replace("-", "−")
    remarks = ["estimate" if term.cause.estimate else "", term.cause.within and f"within {term.cause.within}"]
    return [
        Cell(term.cause.name),
        Cell(term.cause.arithmetic),
        Cell(amount),
        Cell(part),
        Cell(", ".join(filter(None, remarks)), "dim"),
    ]


def _row(name: str, first: str, second: str, a: float | None, b: float | None) -> list[Cell]:
    return [
        Cell(name),
        Cell(first),
        Cell(second),
        Cell(percent(100 * (b / a - 1), signed=True), value=abs(b - a) / max(abs(a), abs(b)))
        if a and b is not None
        else Cell(""),
    ]


def count_cell(count: Count | None) -> Cell:
    """Short enough for one of many columns."""
    return Cell(quantity(count.value) if count and count.value is not None else "unknown")


def _count(count: Count | None) -> str:
    if count is None or count.value is None:
        return "unknown"
    if count.approximate:
        return f"≈ {count.value:g}"
    if count.value % 1 == 0 or count.value >= _WHOLE_FROM:
        return f"{count.value:,.0f}"
    return f"{count.value:,.3f}".rstrip("0").rstrip(".")


def _with_unit(count: Count | None) -> str:
    return (
        f"{_count(count)} {count.unit}" if count and count.unit and count.value is not None else _count(count)
    )


def _noise(count: Count) -> str:
    return "" if count.noise is None else f"±{count.noise:.2f}%"


def _metric(metric: Metric) -> str:
    return figure(metric.value) + ("%" if metric.unit.startswith("%") else "")


def _unit(metric: Metric) -> str:
    return metric.unit.lstrip("% ")
