"""The JIT's decisions: the refused calls, and the reason at each call site of one routine."""

from collections.abc import Iterator

from asmview.model.jit import VIRTUAL
from asmview.profile.results import Profile, Routine, SiteDecision
from asmview.profile.uses import decisions_on
from asmview.render.document import Block, Cell, Column, Paragraph, Table
from asmview.render.views.common import WORTH_A_ROW, cost_cell, line_cell, share_cell
from asmview.units import counted

_MOST_REFUSALS = 6  # rows beside a profile, where they are one table of several
_MOST_PASTED_REFUSALS = 40  # rows for a tree alone, where they are the whole answer
_MOST_SITES = 12  # rows, so that the routine's code stays in sight


def refusals_table(profile: Profile, unit: str, most: int | None = None) -> Iterator[Block]:
    # A callee's time cannot be divided among its call sites, so the hottest site stands for all.
    once = {(x.decided.callee, x.decided.reason.text): x for x in reversed(profile.refusals)}
    refusals = [x for x in profile.refusals if x is once[x.decided.callee, x.decided.reason.text]]
    refusals = [x for x in refusals if x.share is None or x.share >= WORTH_A_ROW]
    shown = refusals[: _MOST_REFUSALS if profile.routines else _MOST_PASTED_REFUSALS][:most]
    rows = [
        [
            Cell(x.decided.callee, selects=[("frame", "", x.decided.callee)]),
            _site(x.decided),
            share_cell(x.share),
            cost_cell(x.cost, unit),
            Cell(x.decided.reason.words),
        ]
        for x in shown
    ]
    columns = [
        Column("Not inlined", "name"),
        Column("Called at", "name"),
        Column("Total", "number"),
        Column(f"Total {unit}/op", "number", optional=True),
    ]
    if rows:
        yield Table([*columns, Column("Because", "prose")], rows)
    if len(refusals) > len(shown) and not most:
        yield Paragraph(
            f"For {len(refusals) - len(shown):,} more, see --routine NAME or --format json.",
            tone="dim",
        )
    if profile.decisions and not profile.routines:
        inlined = sum(each.inlined for each in profile.decisions)
        yield Paragraph(
            f"Of {counted(len(profile.decisions), 'call')}, {inlined:,} "
            f"{'is' if inlined == 1 else 'are'} inlined. "
            "A tree does not say which calls are hot; asmview record does.",
            tone="dim",
        )


def sites_table(profile: Profile, routine: Routine) -> Iterator[Block]:
    decisions = decisions_on(profile, routine)
    rows = [
        [_site(each), Cell("inlined" if each.inlined else "refused"), Cell(_why(each))]
        for each in decisions[:_MOST_SITES]
    ]
    if rows:
        yield Table([Column("Call site", "name"), Column("The JIT"), Column("Because", "prose")], rows)
    if len(decisions) > _MOST_SITES:
        yield Paragraph(f"For {len(decisions) - _MOST_SITES:,} more, see --format json.", tone="dim")


def _why(decided: SiteDecision) -> str:
    reason = decided.reason
    return reason.words + (
        f"; it goes to {reason.receiver_words}" if reason.receivers and reason.text != VIRTUAL else ""
    )


def _site(decided: SiteDecision) -> Cell:
    if decided.site and decided.site.line:
        return line_cell(decided.caller, decided.site.line)
    return Cell(f"{decided.caller}@{decided.decision.path[-1][1]}")
