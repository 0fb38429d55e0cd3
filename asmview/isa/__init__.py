"""What an instruction does, and the decoding of hex dumps."""

from collections.abc import Sequence
from functools import lru_cache

from asmview.isa import aarch64, x86
from asmview.isa.effect import Architecture, Effect
from asmview.model.code import Instruction, Operand

ARCHITECTURES: dict[str, Architecture] = {x86.NAME: x86, aarch64.NAME: aarch64}
_BALLOT = 40  # instructions that vote on the architecture
_CLEAR_LEAD = 4  # votes, which a few damaged lines cannot give


def architecture_of(instructions: Sequence[Instruction]) -> Architecture:
    votes = dict.fromkeys(ARCHITECTURES.values(), 0)
    for voter in instructions[:_BALLOT]:
        for each in votes:
            votes[each] += each.owns(voter.mnemonic, voter.args)
        if max(votes.values()) - min(votes.values()) >= _CLEAR_LEAD:
            break
    return max(votes, key=votes.__getitem__)


@lru_cache(maxsize=1 << 14)
def effect_of(architecture: Architecture, mnemonic: str, args: tuple[Operand, ...]) -> Effect:
    return architecture.effect(mnemonic, args)
