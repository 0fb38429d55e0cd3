"""The tables of one profile: routines, loops, regions, and the breakdowns of --by and --routine."""

from collections.abc import Iterator
from functools import partial

from asmview.analysis.heat import share_of, slow_before
from asmview.analysis.profile import compiler_name
from asmview.analysis.results import Loop, Profile, Routine
from asmview.analysis.uses import belongs_to, matching, uses_of
from asmview.code.catalogue import describe
from asmview.render.document import Block, Cell, Column, Heading, Paragraph, Table
from asmview.render.views.code import listing
from asmview.render.views.common import Options, bar_cell, cost_cell, error_cell, name_cell, share_cell
from asmview.units import counted, listed, percent, time_unit

WORTH_A_ROW = 0.5  # percent of the samples
_ROUTINES = 12
_LOOPS = 4
_REGIONS = 6
_LINES = 25
_COLD_NAMES = 6
_BAR = Column(kind="bar", optional=True)


def unit_of(profile: Profile) -> str:
    return time_unit(profile.time or 0)


def routines_table(profile: Profile) -> Iterator[Block]:
    unit = unit_of(profile)
    own = [routine for routine in profile.routines if not routine.background]
    shown = [routine for routine in own if (routine.share or 0) >= WORTH_A_ROW][:_ROUTINES] or own[:_ROUTINES]
    rows = [
        [
            name_cell(each.name),
            Cell(each.state),
            Cell(_tier(each)),
            *_measures(each.share, each.error, each.cost, unit),
        ]
        for each in shown
    ]
    if others := sum(each.share or 0 for each in own) - sum(each.share or 0 for each in shown):
        cost = None if profile.price is None else others * profile.price
        rows.append(
            [
                Cell(counted(len(own) - len(shown), "other routine"), "dim"),
                Cell(""),
                Cell(""),
                *_measures(others, None, cost, unit),
            ]
        )
    for kind, share in background_shares(profile.routines).items():
        rows.append(
            [Cell(kind, "dim"), Cell("background", "dim"), Cell(""), *_measures(share, None, None, unit)]
        )
    if rows:
        yield Table(
            [Column("Routine", "name"), Column("State"), Column("Tier"), *_measure_columns(unit)], rows
        )
    if cold := [each.name for each in own[len(shown) :] if each.state == "inlined"]:
        yield Paragraph(f"Also inlined: {listed(cold, _COLD_NAMES)}.", tone="dim")


def background_shares(routines: tuple[Routine, ...] | list[Routine]) -> dict[str, float]:
    shares: dict[str, float] = {}
    for routine in routines:
        if routine.background:
            shares[routine.background] = shares.get(routine.background, 0) + (routine.share or 0)
    return {kind: share for kind, share in shares.items() if share >= 1}


def loops_table(profile: Profile) -> Iterator[Block]:
    loops = [loop for loop in profile.loops if loop.share is None or loop.share >= 1][:_LOOPS]
    columns = [
        Column("Loop", "name"),
        *(Column(title, "number") for title in ("Share", "Length")),
        Column("Vectors"),
    ]
    columns += [Column("Unroll", "number"), Column("Flops", "number"), Column("Overhead")]
    if loops:
        yield Table(columns, list(map(_loop_row, loops)))


def skid_note(profile: Profile) -> Iterator[Block]:
    skids = [(op, slow) for body in profile.bodies for op in body.ops if (slow := slow_before(body, op))]
    for op, slow in sorted(skids, key=lambda each: -share_of(each[0]))[:1]:
        text = (
            f"The {percent(share_of(op))} on {op.instruction.mnemonic} at line {op.line} most likely "
            f"belongs to the instruction before it, since samples land late: {slow.instruction.text}"
        )
        yield Paragraph(text, "skid", "dim")


def regions_table(profile: Profile, everything: bool) -> Iterator[Block]:
    rows = list(profile.regions) or [each.title for each in profile.listings if each.title and each.share]
    hot = rows if everything else [row for row in rows if (row.share or 0) >= 1][:_REGIONS] or rows[:3]
    events = [column.event for column in profile.report.columns[1:]] if profile.report else []
    cells = [
        [
            Cell(" ".join(row.symbol.split())),
            Cell(row.source),
            share_cell(row.share),
            *(
                share_cell(row.cells[column] if column < len(row.cells) else None)
                for column in range(1, len(events) + 1)
            ),
            Cell(str(row.line), "dim"),
        ]
        for row in hot
    ]
    if cells:
        numbers = (Column(title, "number") for title in ("Share", *events, "Line"))
        yield Table([Column("Region", "name"), Column("Source"), *numbers], cells)


def methods_table(profile: Profile) -> Iterator[Block]:
    unit, price = unit_of(profile), profile.price
    rows = [
        [
            name_cell(each.name, each.depth),
            share_cell(each.own or None),
            share_cell(each.total),
            bar_cell(each.total),
            cost_cell(price and each.total * price, unit),
        ]
        for each in profile.methods
        if each.total >= WORTH_A_ROW or (each.depth and each.total >= WORTH_A_ROW / 5)
    ]
    columns = [Column("Method", "name"), Column("Own", "number"), Column("Total", "number")]
    yield Table([*columns, _BAR, Column(f"{unit}/op", "number")], rows) if rows else _nothing(profile)


def lines_table(profile: Profile, options: Options) -> Iterator[Block]:
    unit, source = unit_of(profile), options.source_line
    rows = [
        [
            Cell(
                f"{each.method}:{each.line}" if each.line else each.method,
                selects=("line", each.method, each.line),
            ),
            *_measures(each.share, None, each.cost, unit),
            Cell((source and source(each.method, each.line)) or ""),
        ]
        for each in profile.lines[:_LINES]
    ]
    yield (
        Table([Column("Line", "name"), *_measure_columns(unit), Column("Source")], rows)
        if rows
        else _nothing(profile)
    )
    if source and rows and not any(row[-1].text for row in rows):
        yield Paragraph("--source has no file for any of these classes.", "note", "dim")


def categories_table(profile: Profile) -> Iterator[Block]:
    unit, price = unit_of(profile), profile.price
    groups = {
        "useful work": [each for each in profile.categories if not each.overhead and each.name != "other"],
        "overhead": [each for each in profile.categories if each.overhead],
    }
    rows = []
    for title, members in groups.items():
        if share := sum(each.share for each in members):
            rows.append([Cell(title, "strong"), *_measures(share, None, price and share * price, unit)])
            rows += [
                [Cell(each.name, indent=1), *_measures(each.share, None, each.cost, unit)] for each in members
            ]
    rows += [
        [Cell(each.name, "strong"), *_measures(each.share, None, each.cost, unit)]
        for each in profile.categories
        if each.name == "other"
    ]
    if not rows:
        yield _nothing(profile)
        return
    unlisted = 100 - sum(each.share for each in profile.categories)
    rows += [[Cell("no listing", "dim"), *_measures(unlisted, None, None, unit)]] if unlisted >= 0.05 else []
    yield Table([Column("Category"), *_measure_columns(unit)], rows)


def routine_details(profile: Profile, options: Options) -> Iterator[Block]:
    routines, unit = matching(profile, options.routine or ""), unit_of(profile)
    for routine in routines:
        yield Heading(describe(routine.name))
        row = [
            Cell(routine.state),
            Cell(_tier(routine)),
            *_measures(routine.share, routine.error, routine.cost, unit),
        ]
        yield Table([Column("State"), Column("Tier"), *_measure_columns(unit)], [row])
        uses = [
            [
                Cell(use.how),
                Cell(f"{use.method}:{use.source_line}" if use.source_line else use.method),
                share_cell(use.share),
                Cell(str(use.line), "dim"),
            ]
            for use in uses_of(profile, routine)
        ]
        if uses:
            yield Table(
                [Column("How"), Column("Where", "name"), Column("Share", "number"), Column("Line", "number")],
                uses,
            )
        wanted = partial(belongs_to, routine=routine)
        bodies = [body for body in profile.bodies if any(map(wanted, body.ops))]
        yield from (listing(body, source_line=options.source_line, wanted=wanted) for body in bodies)
        if routine.row and not any(body.owner.name == routine.name for body in bodies):
            yield Paragraph(
                f"The report has no listing of its own code, {routine.row.text} (line {routine.row.line}).",
                tone="dim",
            )


def _measure_columns(unit: str) -> list[Column]:
    return [
        Column("Share", "number"),
        Column("", "text", optional=True),
        _BAR,
        Column(f"{unit}/op", "number"),
    ]


def _measures(share: float | None, error: float | None, cost: float | None, unit: str) -> list[Cell]:
    return [share_cell(share), error_cell(error), bar_cell(share), cost_cell(cost, unit)]


def _tier(routine: Routine) -> str:
    kinds = {"java": "", "runtime": "runtime", "gc": "native", "unresolved": "", "interpreter": ""}
    return "+".join(map(compiler_name, routine.compilers[:2])) or kinds.get(routine.kind, routine.kind)


def _loop_row(loop: Loop) -> list[Cell]:
    width = (
        "scalable"
        if loop.vector_bits is None
        else f"{loop.vector_bits}-bit"
        if loop.vector_bits
        else "scalar"
    )
    overhead = [f"{name} {percent(share)}" for name, share in loop.overhead.items() if share >= WORTH_A_ROW][
        :2
    ]
    return [
        Cell(
            f"{loop.method}:{loop.source_line}" if loop.source_line else loop.method,
            selects=("line", loop.method, loop.source_line),
        ),
        share_cell(loop.share),
        Cell(str(loop.length)),
        Cell(f"{width}, {loop.lanes} lanes" if loop.lanes else width),
        Cell(f"{loop.unroll}×" if loop.unroll else ""),
        Cell(str(loop.flops) if loop.flops else ""),
        Cell(", ".join(overhead)),
    ]


def _nothing(profile: Profile) -> Paragraph:
    cause = (
        "a hex dump has no samples for single instructions"
        if any(each.decoded for each in profile.listings)
        else "the report has no sampled listing with scope comments"
    )
    return Paragraph(f"There is nothing to break down: {cause}.", tone="dim")
