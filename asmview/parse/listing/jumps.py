"""Turns the distances that LLVM's disassembler prints for jumps and calls into addresses."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from asmview.isa import architecture_of, effect_of
from asmview.model.code import Instruction, Operand

# The last operand, without the leading zeros of binutils, the h of fcml, or the dots of a cut address.
_DISTANCE = re.compile(r"(?:.*, *)?#?-?(?:0x(?:0|[1-9a-f][0-9a-f]{0,7})|[0-9]{1,10})")
_LOWEST_CODE = 1 << 20  # A lower address has been shortened by hand, so its size tells nothing.


def with_targets(instructions: Sequence[Instruction]) -> tuple[Instruction, ...]:
    """The instructions, with an address as the last argument of each direct jump. Their text stays."""
    direct = [
        place
        for place, each in enumerate(instructions)
        if each.args and each.args[-1].kind == "immediate"
        if each.address is not None and each.comment.target is None and _DISTANCE.fullmatch(each.operands)
    ]
    if not direct:
        return tuple(instructions)
    architecture = architecture_of(instructions)
    direct = [
        place
        for place in direct
        if effect_of(architecture, instructions[place].mnemonic, instructions[place].args).kind
        in ("branch", "jump", "call")
    ]
    verdicts = [_is_distance(instructions[place]) for place in direct]
    if verdicts.count(True) <= verdicts.count(False):
        return tuple(instructions)
    found, addresses = list(instructions), {each.address for each in instructions}
    for place in direct:
        jump = found[place]
        address, origins = jump.address or 0, architecture.JUMP_ORIGINS
        lengths = [(each.address or 0) - address for each in found[place + 1 : place + 2]]
        # Where no next line gives the jump's length, it is the one that leads to an instruction.
        targets = [address + x + jump.args[-1].value for x in set(lengths) & set(origins) or origins]
        guess = Operand("immediate", value=targets[0]) if len(targets) == 1 else Operand("unreadable")
        target = next((Operand("immediate", value=x) for x in targets if x in addresses), guess)
        found[place] = replace(jump, args=(*jump.args[:-1], target))
    return tuple(found)


def _is_distance(jump: Instruction) -> bool | None:
    """A distance is nearer to zero than to the jump's own address. None where that cannot be told."""
    value, address = jump.args[-1].value, jump.address or 0
    if value < 0:
        return True
    return value < abs(address - value) if address >= _LOWEST_CODE else None
