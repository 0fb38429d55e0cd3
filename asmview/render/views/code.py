"""Listings, alone or side by side, with unrolled copies and cold stretches folded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, groupby

from asmview.code.body import Op
from asmview.code.loops import holders_of
from asmview.compare.align import Aligned, Passage
from asmview.profile.focus import cited_loop, rank_of, span_of
from asmview.profile.heat import HotBody, heat, line_of
from asmview.profile.passes import compiler_name
from asmview.profile.places import HOT_PLACE
from asmview.render.document import Block, Code, CodeLine, CodePair, Paragraph, SideBySide
from asmview.render.views.arrows import arrows_of, passing_below
from asmview.render.views.lens import Lens
from asmview.units import commonest, counted, percent

_CONTEXT = 2
_SHORTEST_FOLD = 5
_WHOLE_LOOP = 48  # A hot loop that fits a screen is never folded.
_COLD = 0.5  # percent of the samples
_PARTS = {"before": "Before that loop", "after": "After that loop"}


def listings(lens: Lens, bodies: Iterable[HotBody]) -> Iterator[Code]:
    """A short view starts with the loop that a finding cites."""
    cited = list(lens.cited)
    for body in sorted(bodies, key=lambda body: rank_of(body, cited)):
        parts = {_title(body, lens): body.ops}
        if lens.extent == "short" and (loop := cited_loop(body, cited)):
            span = span_of(loop)
            number = min(lens.cited[op] for op in loop if op in lens.cited)
            parts = {f"Finding {number}: {_loop_name(body, loop)}, in {_title(body, lens)}": body.ops[span]}
            parts |= {_PARTS["before"]: body.ops[: span.start], _PARTS["after"]: body.ops[span.stop :]}
        for title, ops in parts.items():
            if heat(ops) >= HOT_PLACE or any(op not in lens.folded and lens.wants(body, op) for op in ops):
                yield Code(title, _lines(lens, body, ops), is_open=lens.extent != "sampled")


def excerpt(lens: Lens, body: HotBody, wanted: Callable[[Op], bool]) -> Code:
    return Code(_title(body, lens), _lines(lens, body, body.ops, wanted))


def side_by_side(passage: Passage, lenses: Sequence[Lens]) -> Iterator[SideBySide]:
    rows = passage.rows(without=lenses[0].folded | lenses[1].folded)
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
    shown = _unfolded([True] * len(rows) if passage.part == "loop" and len(rows) <= _WHOLE_LOOP else wanted)
    lines = [
        lens.lines(body, [op for row in compress(rows, shown) if (op := row.ops[at])])
        for at, (lens, body) in enumerate(sides)
    ]
    pairs = []
    for is_shown, stretch in groupby(zip(rows, shown, strict=True), key=lambda each: each[1]):
        group = [row for row, _ in stretch]
        if is_shown:
            pairs += [_pair(row, lines) for row in group]
        else:
            word = "identical" if all(row.change == "same" for row in group) else None
            a, b = (
                _gap(lens, [op for row in group if (op := row.ops[at])], word)
                for at, lens in enumerate(lenses)
            )
            pairs.append(CodePair(a, b, " "))
    yield SideBySide(_passage_title(passage, lenses), pairs)


def legend(blocks: Sequence[Code | SideBySide], lenses: Sequence[Lens]) -> Iterator[Block]:
    """Only of the marks that occur."""
    pairs = [row for block in blocks if isinstance(block, SideBySide) for row in block.rows]
    lines = [line for block in blocks if isinstance(block, Code) for line in block.lines]
    lines += [line for row in pairs for line in row[:2] if line]
    copies = commonest([line.copies for line in lines if line.copies > 1] or [1])
    cited = min((line.cited for line in lines if line.cited), default=None)
    shown = sum(line.copies for line in lines if not line.is_gap)
    is_cut = shown < sum(len(body.ops) for lens in lenses for body in lens.profile.bodies) or copies > 1
    sentences = [
        "| marks a change, ~ other registers, < or - code of A alone, and > or + code of B alone."
        * bool(pairs),
        f"{cited}▶ marks the evidence of finding {cited}." * bool(cited),
        f"×{copies} stands for {copies} copies in an unrolled loop, with the sum of their shares."
        * (copies > 1),
        "--full shows every instruction." * is_cut,
    ]
    yield from (
        [Paragraph(" ".join(filter(None, sentences)), "code", "dim")] if blocks and any(sentences) else []
    )


def _lines(
    lens: Lens, body: HotBody, part: Sequence[Op], wanted: Callable[[Op], bool] | None = None
) -> list[CodeLine]:
    ops = [op for op in part if op not in lens.folded]
    whole = set() if wanted else set(_whole_loops(lens, body))
    shown = _unfolded([wanted(op) if wanted else op in whole or lens.wants(body, op) for op in ops])
    arrows, described = arrows_of(ops, shown), lens.lines(body, list(compress(ops, shown)))
    lines = []
    for is_shown, stretch in groupby(range(len(ops)), key=shown.__getitem__):
        rows = list(stretch)
        if not is_shown and (gap := _gap(lens, [ops[row] for row in rows], "other" if wanted else None)):
            lines.append(gap._replace(arrows=passing_below(arrows[rows[-1]])))
        for row in rows if is_shown else ():
            if row and not ops[row].follows:
                lines.append(CodeLine("⋮ not in the report", is_gap=True))
            lines.append(next(described)._replace(arrows=arrows[row]))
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
    side = f" in {lens.side.upper()}" * bool(lens.side)
    return f"{body.owner.name}{side} ({', '.join(filter(None, facts))})"


def _gap(lens: Lens, folded: list[Op], word: str | None = None) -> CodeLine | None:
    ops = [each for op in folded for each in lens.copies(op)]
    share = heat(ops)
    noun = f"{word or ('cold' if share < _COLD else 'more')} instruction"
    return CodeLine(f"⋮ {counted(len(ops), noun)}", share or None, is_gap=True) if ops else None


def _unfolded(wanted: list[bool]) -> list[bool]:
    near = [any(wanted[max(0, index - _CONTEXT) : index + _CONTEXT + 1]) for index in range(len(wanted))]
    runs = ((is_near, len(list(run))) for is_near, run in groupby(near))
    return [is_near or length < _SHORTEST_FOLD for is_near, length in runs for _ in range(length)]
