"""The JIT's decisions: the refused calls, and the reason at each call site of one routine."""

from collections.abc import Iterator

from asmview.model.jit import VIRTUAL
from asmview.profile.results import Profile, Routine, SiteDecision
from asmview.profile.uses import decisions_on
from asmview.render.document import Block, Cell, Column, Paragraph, Table
from asmview.render.views.common import cost_cell, name_cell, share_cell
from asmview.units import counted

_REFUSALS, _PASTED_REFUSALS, _SITES = 6, 40, 12
_WORTH_A_ROW = 0.5  # percent of the samples


def refusals_table(profile: Profile, unit: str) -> Iterator[Block]:
    # A callee's time cannot be divided among its call sites, so the hottest site stands for all.
    once = {(x.decided.callee, x.decided.reason.text): x for x in reversed(profile.refusals)}
    refusals = [x for x in profile.refusals if x is once[x.decided.callee, x.decided.reason.text]]
    refusals = [x for x in refusals if x.share is None or x.share >= _WORTH_A_ROW]
    shown = refusals[: _REFUSALS if profile.routines else _PASTED_REFUSALS]
    rows = [
        [
            name_cell(x.decided.callee),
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
        Column("Share", "number"),
        Column(f"{unit}/op", "number", optional=True),
    ]
    yield from [Table([*columns, Column("Because", "prose")], rows)] if rows else []
    if len(refusals) > len(shown):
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
        for each in decisions[:_SITES]
    ]
    yield from (
        [Table([Column("Call site", "name"), Column("The JIT"), Column("Because", "prose")], rows)]
        if rows
        else []
    )
    if len(decisions) > _SITES:
        yield Paragraph(f"For {len(decisions) - _SITES:,} more, see --format json.", tone="dim")


def _why(decided: SiteDecision) -> str:
    reason = decided.reason
    return reason.words + (
        f"; it goes to {reason.receiver_words}" if reason.receivers and reason.text != VIRTUAL else ""
    )


def _site(decided: SiteDecision) -> Cell:
    if decided.site and decided.site.line:
        return Cell(
            f"{decided.caller}:{decided.site.line}", selects=("line", decided.caller, decided.site.line)
        )
    return Cell(f"{decided.caller}@{decided.decision.path[-1][1]}")
