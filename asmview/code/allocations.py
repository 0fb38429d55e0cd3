"""What a bump of the allocation buffer makes, and which line of the source asks for that."""

import re
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from asmview.code.body import Body, Op
from asmview.code.idioms import ALLOCATING, BUMP, LONGEST_INITIALISATION
from asmview.model.code import Frame

_CLASS = re.compile(r"(?:'(?P<name>.+)'|\{type array (?P<primitive>\w+)\})(?P<brackets>(?:\[\])*)")
_TO_HEADER = 8  # instructions from the bump to the store of the class


class New(NamedTuple):
    maker: Op  # the bump, with the frames of the code that asks for it, if those are known
    name: str | None  # of its class, or of that of its elements
    is_array: bool

    def __str__(self) -> str:
        return ("an array" if self.is_array else "an object") + (f" of {self.name}" if self.name else "")


def made_by(body: Body, bump: Op) -> New:
    after = [bump, *takewhile(lambda op: op.idiom != BUMP, body.after(bump, LONGEST_INITIALISATION))]
    tagged = next((op for op in after if op.tag in ALLOCATING), None)
    name, is_array = _class_in(after[: _TO_HEADER + 1]) or (None, bool(tagged and tagged.tag != "new"))
    # The next comment may be that of any later bytecode.
    frames = tagged.frames if tagged else _above_constructor(after, name)
    stack = tuple(frame.method for frame in frames) or bump.stack[:1]
    return New(replace(bump, frames=frames, stack=stack), name, is_array)


def _class_in(ops: list[Op]) -> tuple[str, bool] | None:
    classes = (op.instruction.comment.relocation("metadata") for op in ops)
    named = next((_CLASS.search(found.detail) for found in classes if found), None)
    if not named:
        return None
    if primitive := named["primitive"]:
        return ("boolean" if primitive == "bool" else primitive) + named["brackets"], True
    return named["name"].replace("/", ".") + named["brackets"][2:], bool(named["brackets"])


def _above_constructor(ops: list[Op], name: str | None) -> tuple[Frame, ...]:
    inside = (op for op in ops if f"{name}::<init>" in op.stack[1:])
    return next((op.frames[: op.stack.index(f"{name}::<init>", 1)] for op in inside), ())
