"""The code of a comparison: aligned where both sides have it, and alone where one has."""

from collections.abc import Iterator

from asmview.answers.comparison import Comparison
from asmview.code.body import Op
from asmview.compare.sides import Both, Side
from asmview.profile.heat import HotBody
from asmview.profile.loops.focus import rank_of
from asmview.render.document import Block, Code, Heading, SideBySide
from asmview.render.views.claims import body_of
from asmview.render.views.code import excerpt, legend, listings, side_by_side
from asmview.render.views.common import ViewOptions, notes
from asmview.render.views.lens import Extent, Lens

_EXCERPT_CONTEXT = 4  # instructions on either side of the evidence, few enough for a comment


def aligned_code(comparison: Comparison, options: ViewOptions) -> Iterator[Block]:
    lenses = _lenses(comparison, options, "all" if options.full else "short")
    passages = comparison.passages or []
    cited = [each.op for finding in comparison.leading for each in finding.evidence if each.op]
    ranked: list[tuple[int, Code | SideBySide]] = [
        (min(rank_of(body, cited) for body in passage.bodies), block)
        for passage in passages
        for block in side_by_side(passage, lenses)
    ]
    for side, lens in lenses.items():
        aligned = {passage.bodies.of(side).ops[0] for passage in passages}
        alone = (body for body in _bodies(comparison, side, lens) if body.ops[0] not in aligned)
        ranked += [(rank_of(body, cited), block) for body in alone for block in listings(lens, [body])]
    blocks = [block for _, block in sorted(ranked, key=lambda each: each[0])]
    if options.page and blocks:
        yield Heading("The code")
    yield from legend(blocks, lenses)
    if options.asm and not passages:
        yield from notes(["There is no code to align: a side has no listing of a method that the other has."])
    yield from blocks
    if options.page and blocks and not options.full:
        yield Heading("Every sampled instruction")
        for side, lens in _lenses(comparison, options, "sampled").items():
            yield from listings(lens, _bodies(comparison, side, lens))


def excerpts(comparison: Comparison, options: ViewOptions) -> Iterator[Block]:
    for lens in _lenses(comparison, options, "sampled"):
        near: dict[Op, tuple[HotBody, set[Op]]] = {}
        for each in (x for finding in comparison.leading for x in finding.evidence if x.side == lens.side):
            if op := each.op:
                body = body_of(comparison.sides, each)
                around = body.ops[max(0, op.position - _EXCERPT_CONTEXT) : op.position + _EXCERPT_CONTEXT + 1]
                near.setdefault(body.ops[0], (body, set()))[1].update(around)
        yield from (excerpt(lens, body, ops) for body, ops in near.values())


def _lenses(comparison: Comparison, options: ViewOptions, extent: Extent) -> Both[Lens]:
    a, b = (
        Lens(own.clearest, options, extent, comparison.leading, side)
        for side, own in comparison.sides.items()
    )
    return Both(a, b)


def _bodies(comparison: Comparison, side: Side, lens: Lens) -> list[HotBody]:
    """Those of the clearest fork, and any of another that is cited."""
    forks = comparison.sides.of(side).sampled
    return [x for fork in forks for x in fork.bodies if fork is lens.profile or any(map(x.holds, lens.cited))]
