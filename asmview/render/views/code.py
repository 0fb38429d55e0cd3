"""Listings, alone or side by side, with unrolled copies and cold stretches folded."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.loops import holders_of
from asmview.compare.align import Aligned, Passage
from asmview.compare.sides import Both, Side
from asmview.profile.heat import HotBody, heat, line_of
from asmview.profile.loops.focus import cited_loop, rank_of
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.passes import compiler_name
from asmview.render.document import Block, Code, CodeLine, CodePair, SideBySide
from asmview.render.views.arrows import arrows_of, passing_below
from asmview.render.views.common import WORTH_A_ROW, aside
from asmview.render.views.lens import Lens
from asmview.units import commonest, counted, percent

_CONTEXT_LINES = 2  # on either side of a wanted line, to show what feeds it
_SHORTEST_FOLD = 5  # lines; folding fewer saves too little
_WHOLE_LOOP = 48  # lines; a hot loop that fits a screen is never folded
_PARTS = {"before": "Before that loop", "after": "After that loop"}


def listings(lens: Lens, bodies: Iterable[HotBody]) -> Iterator[Code]:
    """A short view starts with the loop that a finding cites."""
    cited = list(lens.cited)
    for body in sorted(bodies, key=lambda body: rank_of(body, cited)):
        folded = lens.folded_body(body)
        parts = {_title(body, lens): range(len(folded.ops))}
        if lens.extent == "short" and (loop := cited_loop(body, cited)):
            rows = [folded.rows[op] for op in loop]
            number = min(lens.cited[op] for op in loop if op in lens.cited)
            title = f"Finding {number}: {_loop_name(body, loop)}, in {_title(body, lens)}"
            parts = {
                title: range(min(rows), max(rows) + 1),
                _PARTS["before"]: range(min(rows)),
                _PARTS["after"]: range(max(rows) + 1, len(folded.ops)),
            }
        whole = set(_whole_loops(lens, body))
        for title, part in parts.items():
            wanted = [row for row in part if folded.ops[row] in whole or lens.wants(body, folded.ops[row])]
            if wanted or folded.shares[part.stop] - folded.shares[part.start] >= HOT_PLACE:
                yield Code(
                    title, _lines(lens, body, _stretches(wanted, part)), is_open=lens.extent != "sampled"
                )


def excerpt(lens: Lens, body: HotBody, ops: Iterable[Op]) -> Code:
    folded = lens.folded_body(body)
    stretches = _stretches(sorted({folded.rows[op] for op in ops}), range(len(folded.ops)))
    return Code(_title(body, lens), _lines(lens, body, stretches, "other"))


def side_by_side(passage: Passage, lenses: Both[Lens]) -> Iterator[SideBySide]:
    rows = passage.rows(without=lenses.a.folded | lenses.b.folded)
    sides = list(zip(lenses, passage.bodies, strict=True))
    wanted = [
        any(
            op and lens.wants(body, op, row.change == "same")
            for (lens, body), op in zip(sides, row.ops, strict=True)
        )
        for row in rows
    ]
    shares = (heat(ops) for ops in passage.ops)
    if not any(wanted) and max(shares) < HOT_PLACE:
        return
    is_whole = passage.part == "loop" and len(rows) <= _WHOLE_LOOP
    stretches = _stretches([row for row, own in enumerate(wanted) if own or is_whole], range(len(rows)))
    shown = [rows[row] for stretch, is_shown in stretches if is_shown for row in stretch]
    lines = [lens.lines(passage.bodies.of(side), _ops_in(shown, side)) for side, lens in lenses.items()]
    pairs = []
    for stretch, is_shown in stretches:
        group = rows[stretch.start : stretch.stop]
        if is_shown:
            pairs += [_pair(row, lines) for row in group]
        else:
            word = "identical" if all(row.change == "same" for row in group) else None
            hidden = (
                [x for op in _ops_in(group, side) for x in lens.copies(op)] for side, lens in lenses.items()
            )
            a, b = (_gap(len(ops), heat(ops), word) if ops else None for ops in hidden)
            pairs.append(CodePair(a, b, " "))
    yield SideBySide(_passage_title(passage, lenses), pairs)


def _ops_in(rows: Iterable[Aligned], side: Side) -> list[Op]:
    return [op for row in rows if (op := row.ops.of(side))]


def legend(blocks: Sequence[Code | SideBySide], lenses: Sequence[Lens]) -> Iterator[Block]:
    """Only of the marks that occur."""
    pairs = [row for block in blocks if isinstance(block, SideBySide) for row in block.rows]
    lines = [line for block in blocks if isinstance(block, Code) for line in block.lines]
    lines += [line for row in pairs for line in (row.a, row.b) if line]
    copies = commonest([line.copies for line in lines if line.copies > 1] or [1])
    cited = min((line.cited for line in lines if line.cited), default=None)
    shown = sum(line.copies for line in lines if not line.is_gap)
    is_cut = shown < sum(len(body.ops) for lens in lenses for body in lens.profile.bodies) or copies > 1
    sentences = []
    if pairs:
        sentences.append(
            "| marks a change, ~ other registers, < or - code of A alone, and > or + code of B alone."
        )
    if cited:
        sentences.append(f"{cited}▶ marks the evidence of finding {cited}.")
    if copies > 1:
        sentences.append(
            f"×{copies} stands for {copies} copies in an unrolled loop, with the sum of their shares."
        )
    if is_cut:
        sentences.append("--full shows every instruction.")
    if blocks:
        yield from aside(sentences, "code")


def _lines(
    lens: Lens, body: HotBody, stretches: list[tuple[range, bool]], word: str | None = None
) -> list[CodeLine]:
    ops, _, counts, shares, *_ = lens.folded_body(body)
    shown = [ops[row] for stretch, is_shown in stretches if is_shown for row in stretch]
    described = zip(lens.lines(body, shown), arrows_of(shown), strict=True)
    lines: list[CodeLine] = []
    for stretch, is_shown in stretches:
        start, stop = stretch.start, stretch.stop
        if not is_shown:
            gap = _gap(counts[stop] - counts[start], round(shares[stop] - shares[start], 6), word)
            lines.append(replace(gap, arrows=passing_below(lines[-1].arrows if lines else "")))
            continue
        for row, (line, arrows) in zip(stretch, described, strict=False):
            if lines and not ops[row].follows:
                lines.append(CodeLine("⋮ not in the report", is_gap=True))
            lines.append(replace(line, arrows=arrows))
    return lines


def _whole_loops(lens: Lens, body: HotBody) -> Iterator[Op]:
    for _, inside in body.innermost():
        ops = [op for op in inside if op not in lens.folded]
        if any(lens.wants(body, op) for op in ops) and (lens.extent != "short" or len(ops) <= _WHOLE_LOOP):
            yield from ops


def _pair(row: Aligned, lines: list[Iterator[CodeLine]]) -> CodePair:
    a, b = (next(own) if op else None for own, op in zip(lines, row.ops, strict=True))
    if row.change == "same":
        return CodePair(a, b, " ")
    return CodePair(a, b, "<" if not b else ">" if not a else "~" if row.registers_only else "|")


def _passage_title(passage: Passage, lenses: Sequence[Lens]) -> str:
    if passage.part != "loop":
        return _PARTS.get(passage.part) or " and ".join(
            dict.fromkeys(body.owner.name for body in passage.bodies)
        )
    sides = list(zip(lenses, passage.bodies, passage.ops, strict=True))
    number = min((lens.cited[op] for lens, _, ops in sides for op in ops if op in lens.cited), default=None)
    names = " and ".join(dict.fromkeys(_loop_name(body, ops) for _, body, ops in sides))
    return f"Finding {number}: {names}" if number else f"Hottest code: {names}"


def _loop_name(body: HotBody, ops: Sequence[Op]) -> str:
    return f"the loop of {(body.owner.name, *holders_of(ops))[-1]}"


def _title(body: HotBody, lens: Lens) -> str:
    facts = [
        compiler_name(body.owner.compiler) if body.owner.compiler else None,
        percent(body.share or body.listing.share or 0) if body.share or body.listing.share else None,
        "decoded from a hex dump" if body.listing.decoded else None,
        f"from {line_of(body.ops[0])}",
    ]
    side = f" in {lens.side.upper()}" if lens.side else ""
    return f"{body.owner.name}{side} ({', '.join(filter(None, facts))})"


def _gap(count: int, share: float, word: str | None) -> CodeLine:
    noun = f"{word or ('cold' if share < WORTH_A_ROW else 'more')} instruction"
    return CodeLine(f"⋮ {counted(count, noun)}", share or None, is_gap=True)


def _stretches(wanted: list[int], rows: range) -> list[tuple[range, bool]]:
    """All the rows, in stretches that are shown or folded. A wanted row brings its neighbours along."""
    folds, start = [], rows.start
    for before, after in [
        *((row - _CONTEXT_LINES, row + _CONTEXT_LINES + 1) for row in wanted),
        (rows.stop, rows.stop),
    ]:
        if before - start >= _SHORTEST_FOLD:
            folds += [start, before]
        start = after
    ends = pairwise([rows.start, *folds, rows.stop])
    return [(range(first, last), place % 2 == 0) for place, (first, last) in enumerate(ends) if first < last]
