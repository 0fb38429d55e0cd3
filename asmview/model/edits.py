"""Which methods of one side's jar have other bytecode than those of the other side's."""

from msgspec import Struct


class Method(Struct, frozen=True):
    """Call stacks give no signatures, so the methods of one name are told apart by their lines."""

    name: str  # pkg.Class::method
    lines: tuple[int, ...]
    is_changed: bool
    size: int  # bytes of bytecode
    other_size: int | None  # None where the other side has no method of this name and signature


class Edits(Struct, frozen=True):
    against: str  # the other side's recording
    methods: tuple[Method, ...]  # all of each name that was sampled and has a change
