"""The tables of one profile: routines, loops, regions, and the breakdowns of --by and --routine."""

from collections.abc import Iterator, Sequence

from asmview.causes.facts import home_text
from asmview.code.catalogue import describe
from asmview.profile.breakdown import background_shares
from asmview.profile.costs import MATTERS
from asmview.profile.loops.compiled import CompiledLoop
from asmview.profile.loops.places import slow_shares
from asmview.profile.passes import compiler_name
from asmview.profile.results import WAITING, CategoryShare, Profile, Routine
from asmview.profile.uses import Mentions, matching
from asmview.render.document import Block, Cell, Column, Heading, Paragraph, Table
from asmview.render.views.calls import neighbours_tables
from asmview.render.views.code import excerpt
from asmview.render.views.common import (
    MOST_SOURCE_LINES,
    NO_SOURCE,
    SMALLEST_SHOWN,
    WORTH_A_ROW,
    ViewOptions,
    bar_cell,
    cost_cell,
    error_cell,
    line_cell,
    name_cell,
    place_name,
    share_cell,
)
from asmview.render.views.decisions import sites_table
from asmview.render.views.flames import with_frame_keys
from asmview.render.views.lens import Lens, loop_key
from asmview.units import counted, listed, percent

# With so many rows, the summary of a run fits a screen or two.
_MOST_ROUTINES = 12
_MOST_LOOPS = 4
_MOST_REGIONS = 6
_COLD_REGIONS = 3  # where none is notable
_COLD_NAMES = 6
_NOTABLE_SHARE = 1.0  # percent of the samples; a colder loop or region does not decide a score
_BAR = Column(kind="bar", optional=True)


def routines_table(profile: Profile, unit: str) -> Iterator[Block]:
    own = [routine for routine in profile.routines if not routine.background and routine.name != WAITING]
    shown = ([routine for routine in own if (routine.share or 0) >= WORTH_A_ROW] or own)[:_MOST_ROUTINES]
    rows = [
        [
            name_cell(each.name),
            Cell(each.state),
            Cell(_tier(each)),
            *_measures(each.share, each.error, each.cost, unit),
        ]
        for each in shown
    ]
    others = own[len(shown) :]
    blank = Cell("")
    if any(each.share for each in others):
        rows.append([Cell(counted(len(others), "other routine"), "dim"), blank, blank, *_total(others, unit)])
    if waiting := profile.waiting:
        rows.append([Cell(WAITING), Cell("no samples", "dim"), blank, *_measures(None, None, waiting, unit)])
    for kind, share in background_shares(profile.routines).items():
        rows.append(
            [Cell(kind, "dim"), Cell("background", "dim"), blank, *_measures(share, None, None, unit)]
        )
    if rows:
        yield Table(
            [Column("Routine", "name"), Column("State"), Column("Tier"), *_measure_columns(unit)],
            rows,
            row_keys=[[("row", each.name)] for each in shown],
        )
    hosts = (
        (each, profile.body_of[each.inline.op]) for each in others if each.inline and each.state == "inlined"
    )
    if cold := [each.name for each, body in hosts if not 0 < body.share < WORTH_A_ROW]:
        yield Paragraph(f"Also inlined: {listed(cold, _COLD_NAMES)}.", tone="dim")


def loops_table(profile: Profile, side: str = "") -> Iterator[Block]:
    loops = [x for x in profile.loops if x.share is None or x.share >= _NOTABLE_SHARE][:_MOST_LOOPS]
    columns = [
        Column("Loop", "name", side=side),
        *(Column(title, "number") for title in ("Share", "Length")),
        Column("Vectors"),
    ]
    columns += [Column("Unroll", "number"), Column("Flops", "number"), Column("Overhead")]
    if loops:
        yield Table(columns, [_loop_row(loop, side) for loop in loops])


def hottest_loop_words(profile: Profile) -> Iterator[Block]:
    if not profile.places:
        return
    place = profile.places[0]
    loop = place.description
    sentences = [
        f"It is in {place.method}, line {place.line}." if place.line else f"It is in {place.method}."
    ]
    if loop.lengths:
        shortest, longest = loop.lengths
        least = f"{shortest} to " if shortest != longest else ""
        handles = f"handles {loop.trip} in" if loop.elements else "runs"
        sentences.append(f"One trip {handles} {least}{counted(longest, 'instruction')}.")
    if counts := [counted(count, name) for name, count in loop.counts.items() if count]:
        sentences.append(f"Its paths hold {listed(counts, len(counts))}.")
    if loop.chain and (steps := len(loop.chain.steps)) > 1:
        memory = ", through a store and a load" if "memory" in loop.chain.through else ""
        sentences.append(f"The next trip waits for a chain of {counted(steps, 'instruction')}{memory}.")
    sentences += [
        f"{percent(share)} of the samples lie on or just after {name}."
        for name, share in slow_shares(profile, place).items()
        if share >= MATTERS
    ]
    yield Paragraph(" ".join(sentences), "hottest loop")


def regions_table(profile: Profile, everything: bool) -> Iterator[Block]:
    rows = list(profile.regions) or [each.title for each in profile.listings if each.title and each.share]
    notable = [row for row in rows if (row.share or 0) >= _NOTABLE_SHARE]
    hot = rows if everything else notable[:_MOST_REGIONS] or rows[:_COLD_REGIONS]
    events = profile.events[1:]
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


def methods_table(profile: Profile, unit: str) -> Iterator[Block]:
    rows = [
        [
            Cell(each.name, selects=[key], indent=each.depth),
            share_cell(each.own or None),
            share_cell(each.total),
            bar_cell(each.total),
            cost_cell(each.cost, unit),
        ]
        for each, key in with_frame_keys(profile.methods)
        if each.total >= WORTH_A_ROW or (each.depth and each.total >= WORTH_A_ROW / 5)
    ]
    columns = [Column("Method", "name"), Column("Own", "number"), Column("Total", "number")]
    yield Table([*columns, _BAR, Column(f"{unit}/op", "number")], rows) if rows else _nothing(profile)


def lines_table(profile: Profile, unit: str, options: ViewOptions) -> Iterator[Block]:
    source = options.source_of(0)
    rows = [
        [
            line_cell(each.method, each.line),
            *_measures(each.share, None, each.cost, unit),
            Cell((source and source(each.method, each.line)) or ""),
        ]
        for each in profile.lines[:MOST_SOURCE_LINES]
    ]
    yield (
        Table([Column("Line", "name"), *_measure_columns(unit), Column("Source", "code")], rows)
        if rows
        else _nothing(profile)
    )
    if source and rows and not any(row[-1].text for row in rows):
        yield Paragraph(NO_SOURCE, "note", "dim")


def categories_table(profile: Profile, unit: str) -> Iterator[Block]:
    groups = {
        "useful work": [each for each in profile.categories if not each.overhead and each.name != "other"],
        "overhead": [each for each in profile.categories if each.overhead],
    }
    rows = []
    for title, members in groups.items():
        if members:
            rows.append([Cell(title, "strong"), *_total(members, unit)])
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
    if unlisted >= SMALLEST_SHOWN:
        rows.append([Cell("no listing", "dim"), *_measures(unlisted, None, None, unit)])
    yield Table([Column("Category"), *_measure_columns(unit)], rows)


def routine_details(profile: Profile, unit: str, options: ViewOptions) -> Iterator[Block]:
    lens = Lens(profile, options, "all" if options.full else "short")
    mentions = Mentions(profile)
    for routine in matching(profile, options.routine or ""):
        yield Heading(describe(routine.name))
        row = [
            Cell(routine.state),
            Cell(_tier(routine)),
            *_measures(routine.share, routine.error, routine.cost, unit),
        ]
        columns = [
            Column("State"),
            Column("Tier"),
            *_measure_columns(unit, "Own" if profile.paths else "Share"),
        ]
        yield Table([*columns, Column("Total", "number")], [[*row, share_cell(routine.total)]])
        yield from neighbours_tables(profile, routine.name, unit)
        uses = [
            [
                Cell(use.how),
                Cell(place_name(use.method, use.source_line)),
                share_cell(use.share),
                Cell(f"{use.op.line}{' of the log' if use.op.instruction.source else ''}", "dim"),
            ]
            for use in mentions.uses_of(routine)
        ]
        if uses:
            yield Table(
                [Column("How"), Column("Where", "name"), Column("Share", "number"), Column("Line", "number")],
                uses,
            )
        yield from sites_table(profile, routine)
        code = mentions.code_of(routine)
        yield from (excerpt(lens, body, ops) for body, ops in code)
        if routine.home and not any(body.owner.name == routine.name for body, _ in code):
            home = f"{home_text(routine.home)} (line {routine.home.line})"
            yield Paragraph(f"The report has no listing of its own code, {home}.", tone="dim")


def _measure_columns(unit: str, title: str = "Share") -> list[Column]:
    return [
        Column(title, "number"),
        Column("", "text", optional=True),
        _BAR,
        Column(f"{unit}/op", "number"),
    ]


def _measures(share: float | None, error: float | None, cost: float | None, unit: str) -> list[Cell]:
    return [share_cell(share), error_cell(error), bar_cell(share), cost_cell(cost, unit)]


def _total(rows: Sequence[Routine | CategoryShare], unit: str) -> list[Cell]:
    cost = sum(each.cost or 0 for each in rows) or None
    return _measures(sum(each.share or 0 for each in rows), None, cost, unit)


def _tier(routine: Routine) -> str:
    kinds = {"java": "", "runtime": "runtime", "gc": "native", "unresolved": "", "interpreter": ""}
    return "+".join(map(compiler_name, routine.compilers[:2])) or kinds.get(routine.kind, routine.kind)


def _loop_row(loop: CompiledLoop, side: str) -> list[Cell]:
    width = {None: "scalable", 0: "scalar"}.get(loop.vector_bits, f"{loop.vector_bits}-bit")
    overhead = [f"{name} {percent(share)}" for name, share in loop.overhead.items() if share >= WORTH_A_ROW]
    return [
        Cell(
            place_name(loop.method, loop.source_line),
            selects=[loop_key(side, loop.body, loop.cycle.header)],
        ),
        share_cell(loop.share),
        Cell(str(loop.length)),
        Cell(f"{width}, {loop.lanes} lanes" if loop.lanes else width),
        Cell(f"{loop.unroll}×" if loop.unroll else ""),
        Cell(str(loop.flops) if loop.flops else ""),
        Cell(", ".join(overhead[:2])),
    ]


def _nothing(profile: Profile) -> Paragraph:
    cause = (
        "a hex dump has no samples for single instructions"
        if not profile.is_measured
        else "the report has no sampled listing with scope comments"
    )
    return Paragraph(f"There is nothing to break down: {cause}.", tone="dim")
