"""The second pass: the lines of one listing to instructions, comments and marks."""

from bisect import bisect_left
from typing import Any

from lark import Tree
from msgspec import Struct, field
from msgspec.structs import replace

from asmview.model.code import (
    MISSING,
    NO_COMMENT,
    Bytecode,
    Comment,
    Frame,
    Instruction,
    Mark,
    Operand,
    Relocation,
)
from asmview.parse.listing.cells import Cells
from asmview.parse.listing.lines import (
    CodeText,
    Remark,
    Resolved,
    cut_code,
    parse_comment,
    parse_vm_line,
    patterns,
)
from asmview.parse.numbers import integer


class Entry(Struct):
    """A line with an instruction, bytes or an address, and the comments that go with it."""

    line: int
    gutter: str
    address: int | None
    code: CodeText
    remarks: list[tuple[int, object]]

    def instruction(self, cells: Cells, in_dump: bool = False, source: str = "") -> Instruction:
        code, comment = self.code, comment_of(self.remarks) if self.remarks else NO_COMMENT
        args = code.args
        if code.relative and len(args) == 1 and args[0].kind == "immediate":
            args = (
                (Operand("immediate", value=comment.target),) if comment.target else (Operand("unreadable"),)
            )
        share = cells[0] if cells and not in_dump else None
        mnemonic = code.mnemonic or MISSING
        return Instruction(
            self.address, mnemonic, code.operands, share, self.line, args, comment, cells, source
        )


class Lines(Struct, eq=False):
    """Marks count entries here, and instructions in the model."""

    entries: list[Entry] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    lead: list[tuple[int, object]] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)
    native: bool = False
    too_big: int | None = None

    @property
    def is_dump(self) -> bool:
        dumps = len([x for x in self.entries if x.code.dump])
        return dumps > 0 and 2 * dumps > len([x for x in self.entries if x.code.mnemonic])

    def instructions(self) -> tuple[list[Entry], list[Mark]]:
        printed = {entry.address for entry in self.entries if entry.code.mnemonic} - {None}
        kept = [
            index
            for index, entry in enumerate(self.entries)
            if entry.code.mnemonic or ("%" in entry.gutter and entry.address not in printed)
        ]
        marks = [replace(mark, before=bisect_left(kept, mark.before)) for mark in self.marks]
        return [self.entries[index] for index in kept], marks


def read_lines(lines: list[str], first: int, found: Lines | None = None) -> Lines:
    """`first` is the number of the first line. With `found`, these go on after a gap in it."""
    found = found or Lines()
    remarks = [] if found.entries else found.lead
    if found.entries:
        found.marks.append(Mark("gap", len(found.entries), first))
    cut = patterns().opening.match
    known: dict[str, Remark] = {}  # Half of the lines are comments, and most of those repeat.
    for number, line in enumerate(lines, first):
        if line in known:
            remarks.append((number, known[line]))
            continue
        opening = cut(line)
        assert opening  # Every part of the pattern is optional.
        gutter, address, is_comment = opening.groups()
        rest = line[opening.end() :].rstrip()
        if is_comment and "%" in gutter and isinstance(parse_comment(rest), Bytecode | Frame):
            remarks = [(number, parse_comment(rest))]
            found.entries.append(Entry(number, gutter, None, cut_code(rest), remarks))
        elif is_comment:
            remarks.append((number, remark := parse_comment(rest)))
            if remark is not None:
                known[line] = remark
            elif rest.startswith("; - "):  # a clipped frame
                found.unread.append(number)
        elif address:
            code = cut_code(rest)
            if code.mnemonic or code.dump or (code.comment and not code.note):
                remarks = [(number, parse_comment(code.comment))] if code.comment else []
                found.entries.append(Entry(number, gutter, integer(address), code, remarks))
            elif code.note and not code.note.startswith("0x"):  # Those are words of the constant pool.
                found.unread.append(number)
        elif vm_line := parse_vm_line(rest):
            if _take(found, number, vm_line):
                remarks = []
        elif (code := cut_code(rest)).unmistakable:
            remarks = [(number, parse_comment(code.comment))] if code.comment else []
            found.entries.append(Entry(number, gutter, None, code, remarks))
        elif rest:
            found.unread.append(number)
    return found


def comment_of(remarks: list[tuple[int, object]]) -> Comment:
    bytecode = target = None
    frames, frame_lines, relocations = [], [], []
    for line, remark in remarks:
        if isinstance(remark, Frame):
            frames.append(remark)
            frame_lines.append(line)
        elif isinstance(remark, Bytecode):
            if bytecode:  # The instruction of this second scope is missing from the paste.
                break
            bytecode = remark
        elif isinstance(remark, Relocation):
            relocations.append(remark)
        elif isinstance(remark, Resolved):
            target = remark.address
            if remark.name:
                relocations.append(Relocation("runtime_call", remark.name))
    return Comment(bytecode, tuple(frames), tuple(frame_lines), tuple(relocations), target)


def _take(found: Lines, line: int, vm_line: Tree[Any]) -> bool:
    """Note what a line of the VM says. The answer is whether it parts the instructions around it."""
    before = len(found.entries)
    parts: list[Any] = vm_line.children
    match vm_line.data:
        case "stub":
            end = parts[-1].stop if isinstance(parts[-1], range) else None
            found.marks.append(Mark("stub", before, line, str(parts[0]), end))
        case "method":
            name, holder = (part.strip("'") for part in parts)
            found.marks.append(Mark("method", before, line, f"{holder.replace('/', '.')}::{name}"))
        case "blob":
            found.marks.append(Mark("blob", before, line))
        case "section":
            found.marks.append(Mark("section", before, line, str(parts[0])))
        case "elision":
            found.marks.append(Mark("elision", before, line))
        case "no_assembly":
            found.native = True
        case "too_big":
            found.too_big = int(parts[0][:9])
        case _:
            return False
    return True
