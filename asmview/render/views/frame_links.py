"""Ties the rows of a call tree and the paths of findings to their frames in a flame graph."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from asmview.compare.calls import key_of
from asmview.render.document import Block, Claim, Document, Flame, FlameGraph, Key, Table


def stack_key(methods: Iterable[str]) -> Key:
    """That of the frame at the end of these calls, from the benchmark down."""
    return "stack", *map(key_of, methods)


def with_frame_links(document: Document) -> Document:
    """A frame gets its key only if something selects it, since a graph has thousands."""
    wanted = {key for each in document.sections for block in each.blocks for key in _selected(block)}

    def linked(block: Block) -> Block:
        if isinstance(block, FlameGraph) and block.is_of_calls:
            return replace(block, flames=list(_keyed(block.flames, wanted)))
        return block

    return replace(
        document, sections=[replace(x, blocks=list(map(linked, x.blocks))) for x in document.sections]
    )


def _selected(block: Block) -> Iterable[Key]:
    if isinstance(block, Table):
        return (key for row in block.rows for cell in row for key in cell.selects)
    return block.selects if isinstance(block, Claim) else ()


def _keyed(flames: list[Flame], wanted: set[Key]) -> Iterator[Flame]:
    path: list[str] = []
    for flame in flames:
        path[flame.depth :] = [flame.name]
        key = stack_key(path)
        yield replace(flame, keys=[*flame.keys, key]) if key in wanted else flame
