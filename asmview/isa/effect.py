"""What an instruction does, in terms that hold on every architecture."""

from collections.abc import Hashable
from typing import Literal, Protocol

from msgspec import Struct

from asmview.model.code import Operand

OpKind = Literal[
    "integer", "float", "vector", "move", "compare", "prefetch", "nop", "other",
    "branch", "jump", "call", "return", "stop",
]  # fmt: skip
ENDS: tuple[OpKind, ...] = ("jump", "return", "stop")  # Control does not go on to the next instruction.
Area = Literal["stack", "thread", "heap", "constants"]
Crossing = Literal["to vector", "from vector"]
Condition = Literal["equal", "unsigned", "other"]


class Effect(Struct, frozen=True, cache_hash=True):
    op: str  # the mnemonic, spelled alike in every syntax
    kind: OpKind
    writes: str = ""  # registers go by family: eax is rax
    reads: frozenset[str] = frozenset()
    memory: Operand | None = None
    area: Area | None = None
    loads: bool = False
    stores: bool = False
    bits: int = 0  # the width of the access or of the first register
    constant: int | None = None
    condition: Condition | None = None
    zero_test: bool = False
    step: int | None = None  # the constant that it adds to a register
    shifts_right: bool = False
    keeps_frame: bool = False  # builds or removes a stack frame
    saves_frame_pointer: bool = False  # moves it to or from the stack, which a spill may do too
    atomic: bool = False
    slow: bool = False
    vector_bits: int | None = 0  # None for SVE, whose width is the CPU's
    lane_bits: int = 0
    flops: int = 0
    fence: bool = False  # an atomic instruction that only orders memory
    selects: bool = False  # chooses between two values without a jump
    base: str = ""  # the registers of its address, also where it only computes one
    index_register: str = ""
    last_register: str = ""  # that of its last operand, such as a divisor
    crosses: Crossing | None = None  # copies the bits of an integer register
    also_writes: str = ""
    keeps_rest_of: str = ""  # a register that it waits for, though it needs nothing of its value
    sets_flags: bool = False
    uses_flags: bool = False

    @property
    def falls_through(self) -> bool:
        return self.kind not in ENDS

    @property
    def jumps(self) -> bool:
        return self.kind in ("branch", "jump")


def crossing(are_vectors: list[bool]) -> Crossing | None:
    """That of a move, from which of its registers are vector registers. Its destination comes first."""
    return (
        "to vector"
        if are_vectors == [True, False]
        else "from vector"
        if are_vectors == [False, True]
        else None
    )


class Architecture(Hashable, Protocol):
    """One module per architecture provides this."""

    NAME: str
    TRIPLE: str  # LLVM's name for it
    CAPSTONE: tuple[str, str]  # the names of its architecture and mode constants
    ALIGNMENT: int  # instructions start at multiples of this
    LONGEST: int  # bytes in an instruction
    JUMP_ORIGINS: tuple[int, ...]  # A jump's distance counts from one of these many bytes after its start.

    def owns(self, mnemonic: str, args: tuple[Operand, ...]) -> bool:
        """Whether the instruction can only be of this architecture."""

    def effect(self, mnemonic: str, args: tuple[Operand, ...]) -> Effect: ...

    def assembler(self, lines: list[str]) -> list[str]:
        """Disassembly, respelled so that LLVM's assembler takes it."""
