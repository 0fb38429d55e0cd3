"""What an instruction does, and the decoding of hex dumps."""

from collections.abc import Sequence
from functools import lru_cache

from asmview.isa import aarch64, x86
from asmview.isa.effect import Architecture, Effect
from asmview.model.code import Instruction, Operand

ARCHITECTURES: dict[str, Architecture] = {x86.NAME: x86, aarch64.NAME: aarch64}
_BALLOT = 40


def architecture_of(instructions: Sequence[Instruction]) -> Architecture:
    voters = instructions[:_BALLOT]
    return max(
        ARCHITECTURES.values(), key=lambda isa: sum(isa.owns(voter.mnemonic, voter.args) for voter in voters)
    )


@lru_cache(maxsize=1 << 14)
def effect_of(architecture: Architecture, mnemonic: str, args: tuple[Operand, ...]) -> Effect:
    return architecture.effect(mnemonic, args)
