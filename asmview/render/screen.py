"""Fits each section into one screen. Its elastic blocks share the lines, in the order of their ranks."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from asmview.render.document import Block, Code, Document, Elastic, Paragraph, Rank, Section, SideBySide
from asmview.render.names import Names
from asmview.render.terminal import Writer
from asmview.units import listed

# The same rows are chosen for every terminal and for Markdown, so that all readers talk about one answer.
SCREEN_LINES, SCREEN_WIDTH = 40, 100
_MOST_NOUNS = 6  # in the last line, which should stay one
_ROWS = {3: Rank.GIST, 5: Rank.ROWS, 8: Rank.ROWS, 12: Rank.MORE_ROWS}


def detail(noun: str, blocks: Iterable[Block], rank: Rank | None = None) -> Elastic:
    """Blocks that a screen has all or none of. Without a rank it has none."""
    whole = list(blocks)
    return Elastic(noun, whole, [] if rank is None else [(rank, whole)])


def growing(noun: str, table: Callable[[int], Iterable[Block]], whole: Iterable[Block]) -> Elastic:
    """A table that has as many rows as there is room for. `table` makes it with so many."""
    forms, longest = [(rank, list(table(rows))) for rows, rank in _ROWS.items()], list(whole)
    return Elastic(noun, longest, [*forms, (Rank.ASIDE, longest)])


def in_full(document: Document) -> Document:
    def blocks(section: Section) -> list[Block]:
        return [x for each in section.blocks for x in (each.whole if isinstance(each, Elastic) else [each])]

    return replace(document, sections=[replace(each, blocks=blocks(each)) for each in document.sections])


def on_screens(document: Document) -> Document:
    writer = Writer(SCREEN_WIDTH, Names(document.names))
    return replace(document, sections=[_fitted(each, writer) for each in document.sections])


def _fitted(section: Section, writer: Writer) -> Section:
    elastic = {at: each for at, each in enumerate(section.blocks) if isinstance(each, Elastic)}
    offers = [(rank, at, form) for at, each in elastic.items() for rank, form in each.forms]
    chosen: dict[int, Sequence[Block]] = {}
    for rank, at, form in sorted(offers, key=lambda offer: offer[:2]):
        if form != chosen.get(at, []) and (
            rank is Rank.ALWAYS or _fits(section, chosen | {at: form}, writer)
        ):
            chosen[at] = form
    return _with(section, chosen)


def _fits(section: Section, chosen: dict[int, Sequence[Block]], writer: Writer) -> bool:
    # A listing that is not elastic is one that Markdown folds away.
    blocks = [Elastic("", []) if isinstance(each, Code | SideBySide) else each for each in section.blocks]
    return writer.height(_with(replace(section, blocks=blocks), chosen)) <= SCREEN_LINES


def _with(section: Section, chosen: dict[int, Sequence[Block]]) -> Section:
    """With these forms, and a last line about all that they leave out."""
    blocks: list[Block] = []
    missing: dict[str, None] = {}
    for at, each in enumerate(section.blocks):
        if not isinstance(each, Elastic):
            blocks.append(each)
            continue
        blocks += chosen.get(at, ())
        if chosen.get(at, []) != each.whole:
            missing[each.noun] = None
    if missing:
        blocks.append(Paragraph(f"--details adds {listed(list(missing), _MOST_NOUNS)}.", tone="dim"))
    return replace(section, blocks=blocks)
