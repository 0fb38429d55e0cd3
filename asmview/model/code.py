"""Instructions, and what the VM says about them."""

from typing import Literal

from msgspec import Struct


class Operand(Struct, frozen=True, cache_hash=True):
    kind: Literal["register", "immediate", "memory", "shift", "symbol", "unreadable"]
    name: str = ""  # a register, the base of an address, a kind of shift, or a symbol
    value: int = 0  # a constant or a displacement
    index_register: str = ""
    scale: int = 1
    bits: int = 0  # the width of a memory access, where it is spelled out
    segment: str = ""
    masks: tuple[str, ...] = ()  # of AVX-512, such as k1, z or 1to8


class Frame(Struct, frozen=True, cache_hash=True):
    method: str
    bci: int
    line: int | None


class Bytecode(Struct, frozen=True):
    opcode: str
    detail: str  # the field or method that it names


class Relocation(Struct, frozen=True):
    kind: str
    detail: str


class Comment(Struct, frozen=True, gc=False):
    """Everything that the VM printed after one instruction."""

    bytecode: Bytecode | None = None
    frames: tuple[Frame, ...] = ()  # innermost first
    frame_lines: tuple[int, ...] = ()
    relocations: tuple[Relocation, ...] = ()
    target: int | None = None  # where Zing's relative jump leads

    def relocation(self, *kinds: str) -> Relocation | None:
        for found in self.relocations:
            if found.kind in kinds:
                return found
        return None


NO_COMMENT = Comment()
MISSING = "(missing)"  # the mnemonic of a line that has a share and a comment, but no instruction


class Instruction(Struct, frozen=True, gc=False):
    address: int | None
    mnemonic: str
    operands: str
    share: float | None
    line: int
    args: tuple[Operand, ...]  # destination first, whatever the syntax
    comment: Comment
    # One per event. In a report's hex dump they are few of the samples, and `share` is None.
    cells: tuple[float | None, ...]
    source: str = ""  # the file of its line, if that is not the report

    @property
    def text(self) -> str:
        return f"{self.mnemonic} {self.operands}".rstrip()


class Mark(Struct, frozen=True):
    """A line between two instructions that tells where code starts, or that some is missing."""

    kind: Literal["stub", "method", "blob", "section", "elision", "gap"]
    before: int  # the index of the next instruction
    line: int
    name: str = ""
    end: int | None = None  # where a stub ends


class Tier(Struct, frozen=True):
    compiler: str
    level: int | None


class Row(Struct, frozen=True, gc=False):
    """A row of a table, or the title of a region with its total."""

    share: float | None
    symbol: str
    source: str
    tier: Tier | None
    line: int
    cells: tuple[float | None, ...] = ()
    compile_id: int | None = None


class Listing(Struct, frozen=True):
    """A hot region as printed, a run of pasted instruction lines, or sampled code from a saved log."""

    title: Row | None
    share: float | None
    line: int
    decoded: bool
    instructions: tuple[Instruction, ...]
    measured: bool  # whether the samples of single instructions are known
    marks: tuple[Mark, ...]
    lead: Comment = NO_COMMENT  # the end of a comment whose instruction is above the margin
    number: int | None = None
    native: bool = False
    too_big: int | None = None  # the number of lines that JMH refused to print
    cut_short: bool = False
    source: str = ""  # the file of its lines, if that is not the report
