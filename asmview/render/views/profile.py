"""The tables of one profile: routines, loops, regions, and the breakdowns of --by and --routine."""

from collections.abc import Iterator, Sequence

from asmview.causes.facts import home_text
from asmview.code.catalogue import describe
from asmview.code.names import method_part
from asmview.profile.breakdown import background_shares
from asmview.profile.costs import MATTERS, cost_of, time_of
from asmview.profile.flat import by_class
from asmview.profile.loops.compiled import CompiledLoop
from asmview.profile.loops.places import slow_shares
from asmview.profile.passes import compiler_name
from asmview.profile.results import WAITING, CategoryShare, Profile, Routine
from asmview.profile.statistics import sampling_error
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
from asmview.units import counted, largest_first, listed, percent

# With more rows, a table would hide the others.
_MOST_ROUTINES = 12
_MOST_LOOPS = 4
_MOST_REGIONS = 6
_COLD_REGIONS = 3  # where none is notable
_COLD_NAMES = 6
_NOTABLE_SHARE = 1.0  # percent of the samples; a colder loop or region does not decide a score
_BAR = Column(kind="bar", optional=True)


def routines_table(
    profile: Profile, unit: str, most: int = _MOST_ROUTINES, by_classes: bool = False
) -> Iterator[Block]:
    """Its shares add up to all the samples."""
    own = {x.name: x for x in profile.routines if not x.background and x.name != WAITING}
    shares = {name: each.share or 0 for name, each in own.items()}
    groups = by_class(shares) if by_classes else {name: [name] for name in own}
    sums = largest_first({row: sum(shares[name] for name in names) for row, names in groups.items()})
    shown = ([row for row, share in sums.items() if share >= WORTH_A_ROW] or list(sums))[:most]
    rows = [_routine_row(row, [own[name] for name in groups[row]], profile, unit) for row in shown]

    def add(name: str, state: str, measures: list[Cell]) -> None:
        rows.append(
            [Cell(name, "" if name == WAITING else "dim"), Cell(state, "dim"), Cell(""), *measures, Cell("")]
        )

    others = [own[name] for row, names in groups.items() if row not in shown for name in names]
    if any(each.share for each in others):
        add(counted(sum(1 for each in others if each.share), "other routine"), "", _total(others, unit))
    if waiting := profile.waiting:
        add(WAITING, "no samples", _measures(None, None, waiting, unit))
    background = background_shares(profile.routines)
    for kind, share in background.items():
        add(kind, "background", _measures(share, None, None, unit))
    if (
        any(shares.values())
        and (rest := 100 - sum(shares.values()) - sum(background.values())) >= SMALLEST_SHOWN
    ):
        time = time_of(profile.trial) if profile.price else None
        cost = time.value - sum(each.cost or 0 for each in profile.routines) if time else None
        add("rest", "", _measures(rest, None, cost, unit))
    columns = [
        Column("Class or routine" if by_classes else "Routine", "name"),
        Column("State"),
        Column("Tier"),
    ]
    columns += [
        *_measure_columns(unit, "Own" if profile.paths else "Share"),
        Column("Most in", optional=True),
    ]
    if rows:
        yield Table(columns, rows, row_keys=[[("row", name) for name in groups[row]] for row in shown])


def _routine_row(name: str, members: list[Routine], profile: Profile, unit: str) -> list[Cell]:
    hottest, *others = members
    if not others:
        measures = _measures(hottest.share, hottest.error, hottest.cost, unit)
        return [name_cell(name), Cell(hottest.state), Cell(_tier(hottest)), *measures, Cell("")]
    share = sum(each.share or 0 for each in members)
    return [
        Cell(name, selects=[("own", each.name) for each in members]),
        Cell(counted(len(members), "method")),
        Cell("+".join(dict.fromkeys(compiler_name(x) for each in members for x in each.compilers))),
        *_measures(share, sampling_error(share, profile.sample_count), cost_of(share, profile.price), unit),
        Cell(method_part(hottest.name), "dim"),
    ]


def cold_inlined(profile: Profile) -> Iterator[Block]:
    """The routines without a row of their own. Too many to name would tell nothing."""
    cold = [
        each.name
        for each in profile.routines
        if each.inline and each.state == "inlined" and (each.share or 0) < WORTH_A_ROW
        if not 0 < profile.body_of[each.inline.op].share < WORTH_A_ROW
    ]
    if any(each.share for each in profile.routines) and 0 < len(cold) <= _COLD_NAMES:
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


def regions_table(profile: Profile, most: int | None = None) -> Iterator[Block]:
    rows = list(profile.regions) or [each.title for each in profile.listings if each.title and each.share]
    notable = [row for row in rows if (row.share or 0) >= _NOTABLE_SHARE]
    # A pasted table is all that there is to show.
    is_alone = not profile.listings and not profile.sample_count
    hot = (rows if is_alone else notable[:_MOST_REGIONS] or rows[:_COLD_REGIONS])[:most]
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
            Cell(str(row.line or ""), "dim"),
        ]
        for row in hot
    ]
    if any(row.share for row in hot) and (rest := 100 - sum(row.share or 0 for row in hot)) >= SMALLEST_SHOWN:
        cells.append([Cell("rest", "dim"), Cell(""), share_cell(rest), *[Cell("")] * (len(events) + 1)])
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
    yield Table([*columns, _BAR, Column(f"Total {unit}/op", "number")], rows) if rows else _nothing(profile)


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
    if rows and (rest := 100 - sum(x.share for x in profile.lines[:MOST_SOURCE_LINES])) >= SMALLEST_SHOWN:
        rows.append([Cell("rest", "dim"), *_measures(rest, None, None, unit), Cell("")])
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
