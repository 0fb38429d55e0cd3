"""A document as Markdown for a GitHub comment: the verdict first, and within GitHub's limit."""

import html
import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from asmview.render.document import (
    Block,
    Bullets,
    Cell,
    Claim,
    Code,
    Document,
    Heading,
    Paragraph,
    Section,
    SideBySide,
    Table,
)
from asmview.render.listings import code_lines, side_by_side_lines
from asmview.render.names import Names
from asmview.render.tables import Span, used_columns
from asmview.units import counted, listed

LIMIT = 65_536  # UTF-16 units in a GitHub comment
_ROOM_FOR_NOTICE = 600  # UTF-16 units, for saying what was left out
_CODE_WIDTH = 120  # characters, about what a comment shows without scrolling
# A word that GitHub could take for markup, a link, a mention, an issue, an emoji or maths goes in a code
# span.
_UNSAFE_WORD = re.compile(
    r"(?<!\S)\(?(?P<word>(?=\S*?(?:[\\`*_\[\]<>|$~&#@!]|:[\w:/]|www\.|GH-))\S+?)[.,;:)]*+(?!\S)"
)
_BLOCK_START = re.compile(r"^(?=[-+=] |[-=]+$)|(?<=^[0-9])(?=[.)] )")


class _Part(Struct, frozen=True):
    text: str
    section: int
    is_code: bool = False


def markdown(document: Document) -> str:
    names = Names(document.names)
    parts = [
        part for place, section in enumerate(document.sections) for part in _section(section, place, names)
    ]
    room = LIMIT - _ROOM_FOR_NOTICE
    kept: dict[int, str] = {}
    cut_sections: set[int] = set()
    # Words and tables take their room first. Assembly gets what is left.
    for index, part in sorted(enumerate(parts), key=lambda each: each[1].is_code):
        text = part.text
        if not part.is_code and not cut_sections and _size(text) > room:
            text = _first_lines(text, room)
            cut_sections.add(part.section)
        elif not part.is_code and cut_sections:
            text = ""
            cut_sections.add(part.section)
        if text and _size(text) <= room and not (part.is_code and cut_sections):
            kept[index] = text
            room -= _size(text)
    listings = sum(1 for index, part in enumerate(parts) if part.is_code and index not in kept)
    texts = [kept[index] for index in sorted(kept)]
    missing = []
    if listings:
        missing.append(counted(listings, "listing"))
    if cut_sections:
        missing.append(f"all or part of the last {counted(len(cut_sections), 'section')}")
    if missing:
        texts.append(
            f"_Left out to fit a GitHub comment: {listed(missing)}. "
            "Pick benchmarks with `--benchmark`, or use `--format html`._"
        )
    return "\n\n".join(texts) + "\n"


def _size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2 + len("\n\n")


def _first_lines(text: str, room: int) -> str:
    lines = []
    for line in text.split("\n"):
        room -= _size(line)
        if room < 0:
            break
        lines.append(line)
    return "\n".join(lines)


def _section(section: Section, place: int, names: Names) -> Iterable[_Part]:
    title = _inline(section.title, names)
    yield _Part(
        f"### {title}: {_inline(section.verdict, names)}" if section.verdict else f"### {title}", place
    )
    for block in section.blocks:
        if text := _block(block, names):
            yield _Part(text, place, isinstance(block, Code | SideBySide))


def _block(block: Block, names: Names) -> str:
    match block:
        case Paragraph(text, "", _):
            return _BLOCK_START.sub(r"\\", _inline(text, names))
        case Paragraph(text, label, _):
            return f"**{_inline(label, names)}:** {_inline(text, names)}"
        case Heading(text):
            return f"#### {_inline(text, names)}"
        case Bullets(title, items):
            return "\n".join([f"**{title}**\n", *(f"- {_block(Paragraph(item), names)}" for item in items)])
        case Table() if block.rows:
            return _table(block, names)
        case Claim(number, summary=summary) if summary:
            return f"**{number}.** {_inline(summary, names)}"
        case Claim():
            return _claim(block, names)
        case Code():
            return _details(block.title, code_lines(block, _CODE_WIDTH, names), names)
        case SideBySide():
            return _details(block.title, side_by_side_lines(block, _CODE_WIDTH, names), names)
    return ""


def _claim(claim: Claim, names: Names) -> str:
    finding = claim.finding
    evidence = []
    for each in claim.citations:
        side = f"{each.side.upper()}: " if each.side else ""
        place = _code_span(each.source + each.at_line)
        evidence.append(f"- {side}{_code_span(names.in_prose(each.text))} at {place}")
    headline = f"**{claim.number}. {_inline(finding.words.headline, names)}**"
    parts = [headline, _inline(finding.outcome or "", names), _inline(finding.detail, names)]
    parts += [_commands(finding.words.commands), "\n".join(evidence)]
    parts += [_block(Paragraph(text, label), names) for label, text in finding.next_steps]
    return "\n\n".join(filter(None, [*parts, _commands([finding.command] if finding.command else [])]))


def _commands(commands: Sequence[str]) -> str:
    fence = _longer_fence(" ".join(commands), 3)
    return "\n".join([f"{fence}sh", *commands, fence]) if commands else ""


def _table(table: Table, names: Names) -> str:
    kept = [index for index in used_columns(table) if table.columns[index].kind != "bar"]
    if not any(table.columns[index].title for index in kept):
        rows = ([_inline(row[index].text, names) for index in kept if row[index].text] for row in table.rows)
        return "\n".join(f"- **{first}** {' · '.join(others)}" for first, *others in rows)
    lines = [
        [_cell(Cell(table.columns[index].title), names) for index in kept],
        ["--:" if table.columns[index].kind == "number" else ":--" for index in kept],
        *([_cell(row[index], names) for index in kept] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(cell: Cell, names: Names) -> str:
    # Such as "[unknown] in kernel", which would otherwise fall into several spans.
    is_one_span = cell.text.removeprefix("… ").startswith("[")
    text = (_code_span(" ".join(cell.text.split())) if is_one_span else _inline(cell.text, names)).replace(
        "|", "\\|"
    )
    return "&emsp;" * min(cell.indent, 20) + (
        f"**{text}**" if cell.tone in ("good", "bad", "strong") and text else text
    )


def _details(title: str, lines: Iterable[list[Span]], names: Names) -> str:
    code = "\n".join("".join(text for text, _ in line).rstrip() for line in lines)
    fence = _longer_fence(code, 3)
    return (
        f"<details><summary><code>{html.escape(names.in_prose(title))}</code></summary>\n\n{fence}text\n"
        f"{code}\n{fence}\n\n</details>"
    )


def _inline(text: str, names: Names) -> str:
    def guard(found: re.Match[str]) -> str:
        word, (start, end) = found["word"], (place - found.start() for place in found.span("word"))
        return (
            found[0][:start] + (f"&lt;{word[1:]}" if word == "<0.1%" else _code_span(word)) + found[0][end:]
        )

    return _UNSAFE_WORD.sub(guard, " ".join(names.in_prose(text).split()))


def _code_span(text: str) -> str:
    fence = _longer_fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _longer_fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, *(len(run) + 1 for run in re.findall("`+|$", text)))
