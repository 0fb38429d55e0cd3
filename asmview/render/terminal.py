"""A document as the lines of a terminal."""

import math
import textwrap
from collections.abc import Iterator

from rich.cells import cell_len

from asmview.render.document import (
    OUTCOME_TONES,
    Block,
    Bullets,
    Claim,
    Code,
    Command,
    Document,
    Heading,
    Paragraph,
    Section,
    SideBySide,
    Table,
)
from asmview.render.listings import code_lines, side_by_side_lines
from asmview.render.names import Names, without_folders, wrapped_name
from asmview.render.tables import Span, table_lines

_PROSE_WIDTH = 100  # characters; longer lines are hard to read


def lines_of(document: Document, width: int) -> Iterator[list[Span]]:
    """A span is never parsed as markup, so a report's text stays text."""
    writer = Writer(width, Names(document.names))
    for place, section in enumerate(document.sections):
        if place:
            yield from ([], [])
        for line in writer.section(section):
            while line and not line[-1][0].strip():
                line.pop()
            yield [*line[:-1], *((text.rstrip(), tone) for text, tone in line[-1:])]


class Writer:
    def __init__(self, width: int, names: Names) -> None:
        self._width, self._prose, self._names = width, min(width, _PROSE_WIDTH), names
        self._drawn: dict[
            int, tuple[Block, list[list[Span]]]
        ] = {}  # The block is kept, so its id stays its own.

    def height(self, section: Section) -> int:
        """In lines of the terminal, which wraps a long command."""
        widths = (cell_len("".join(text for text, _ in line).rstrip()) for line in self.section(section))
        return sum(max(1, math.ceil(each / self._width)) for each in widths)

    def section(self, section: Section) -> Iterator[list[Span]]:
        title, verdict = self._names.in_prose(section.title), (section.verdict, section.tone or "strong")
        if cell_len(title) + cell_len(section.verdict) + 2 > self._prose:
            title = self._names.bare(section.title)
        gap = self._prose - cell_len(title) - cell_len(section.verdict)
        if gap >= 2:
            yield [(title, "strong"), (" " * gap, ""), verdict]
        else:
            yield from self._wrapped(title, "strong")
            yield from self._wrapped(*verdict)
        previous: Block | None = None
        for block in section.blocks:
            if id(block) not in self._drawn:
                self._drawn[id(block)] = block, list(self._block(block))
            if lines := self._drawn[id(block)][1]:
                if not _is_tight(previous, block):
                    yield []
                yield from map(list, lines)
                previous = block

    def _block(self, block: Block) -> Iterator[list[Span]]:
        match block:
            case Paragraph(text, label, tone) if label:
                first, *rest = self._wrapped(f"{label}: {text}", "dim" if tone == "dim" else "", "", "  ")
                end = first[0][0].find(": ") + 1
                yield [(first[0][0][:end], tone or "strong"), (first[0][0][end:], first[0][1])]
                yield from rest
            case Paragraph(text, _, tone):
                yield from self._wrapped(text, tone)
            case Command(label, text):
                yield [(f"{label}:", "strong"), (f" {text}", "")]
            case Heading(text):
                yield from self._wrapped(text, "strong")
            case Bullets(title, items):
                yield from self._wrapped(title, "strong")
                yield from (
                    line for item in items for line in self._wrapped(self._names.bare(item), "", "- ", "  ")
                )
            case Table() if block.rows:
                yield from table_lines(block, self._width, self._names)
            case Claim(number, summary=summary) if summary:
                yield from self._wrapped(summary, "", f"{number}. ", " " * len(f"{number}. "))
            case Claim():
                yield from self._claim(block)
            case Code():
                yield from self._wrapped(self._names.bare(block.title), "strong")
                yield from code_lines(block, self._width, self._names)
            case SideBySide():
                yield from self._wrapped(self._names.bare(block.title), "strong")
                yield from side_by_side_lines(block, self._width, self._names)

    def _claim(self, claim: Claim) -> Iterator[list[Span]]:
        finding, margin = claim.finding, " " * len(f"{claim.number}. ")
        yield from self._wrapped(finding.words.headline, "strong", f"{claim.number}. ", margin)
        if finding.outcome:
            yield from self._wrapped(finding.outcome, OUTCOME_TONES[finding.certainty], margin, margin)
        yield from self._wrapped(finding.detail, "", margin, margin)
        yield from ([(f"{margin}$ ", "dim"), (command, "")] for command in finding.words.commands)
        for evidence in claim.citations:
            side = f"{evidence.side.upper()}  " if evidence.side else ""
            *above, last = self._wrapped(
                evidence.text.expandtabs(1), "", margin + side, margin + " " * len(side)
            )
            room = self._prose - cell_len(last[0][0]) - len(evidence.at_line) - 2
            short = without_folders(evidence.source, min(room, self._prose // 2))
            # A path of the usual length stays whole, so that a click opens it.
            is_whole = len(short) > room or len(evidence.source) <= self._prose // 2
            place = (
                without_folders(evidence.source, self._prose // 2) if is_whole else short
            ) + evidence.at_line
            gap = self._prose - cell_len(last[0][0]) - cell_len(place)
            yield from above
            if gap >= 2:
                yield [*last, (" " * gap, ""), (place, "place")]
            else:
                yield last
                for part in map(str.strip, wrapped_name(place, self._prose)):
                    yield [(" " * (self._prose - cell_len(part)), ""), (part, "place")]
        for label, text in finding.next_steps:
            yield from self._wrapped(f"{label}: {text}", "", margin, margin)
        if finding.command:
            yield [(f"{margin}$ ", "dim"), (finding.command, "")]

    def _wrapped(self, text: str, tone: str, first: str = "", others: str = "") -> list[list[Span]]:
        # A word is never broken, as it may be a flag to copy. One that is longer than a line is a name.
        room = self._prose - len(others)
        words = self._names.in_prose(text).split(" ")
        lines = textwrap.wrap(
            " ".join(
                word
                if len(word) <= room or word.startswith("-XX:")
                else " ".join(
                    map(str.strip, wrapped_name(without_folders(self._names.bare(word), room), room))
                )
                for word in words
            ),
            self._prose,
            initial_indent=first,
            subsequent_indent=others,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return [[(line, tone)] for line in lines or [first]]


def _is_tight(previous: Block | None, block: Block) -> bool:
    """Whether a block follows with no blank line above it."""
    is_aside = isinstance(block, Paragraph) and block.tone == "dim" and not block.label
    if previous is None:
        return is_aside or (isinstance(block, Table) and not any(column.title for column in block.columns))
    both_labelled = all(isinstance(each, Paragraph) and each.label for each in (previous, block))
    both_summaries = all(isinstance(each, Claim) and each.summary for each in (previous, block))
    return (
        is_aside
        or both_labelled
        or both_summaries
        or isinstance(previous, Heading)
        or isinstance(block, Command)
    )
