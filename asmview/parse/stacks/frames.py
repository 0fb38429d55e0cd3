"""One frame, in each sampler's spelling."""

import re
from typing import Any, NamedTuple

from lark import Token, Transformer, v_args

from asmview.model.stacks import FrameKind, StackFrame
from asmview.parse.grammar import Grammar

_KINDS: dict[str | None, FrameKind] = {
    "_[0]": "interpreted",
    "_[1]": "c1",
    "_[j]": "compiled",
    "_[i]": "inlined",
    "_[n]": "native",
    "_[c]": "c++",
    "_[k]": "kernel",
}
_PACKAGE_SLASH = re.compile(r"/(?![0-9])")  # One before a number belongs to the name of a hidden class.
_DESCRIPTOR = re.compile(r"^L(?=[a-z]\w*/)")


class Note(NamedTuple):
    """What stands in the place of a frame, and sets a field of the stack."""

    field: str
    value: Any


@v_args(inline=True)
class _Frames(Transformer[Token, Any]):
    def method(self, name: str, line: str | None, mark: str | None) -> StackFrame:
        if ":" in name:
            holder, _, method = _DESCRIPTOR.sub("", name).rpartition("::")
        else:
            holder, _, method = name.rpartition(".")
        number = int(line[1:]) if line else 0
        spelled = f"{_PACKAGE_SLASH.sub('.', holder.rstrip(':'))}::{method}"
        return StackFrame(spelled, number if number > 0 else None, _KINDS.get(mark, "java"))

    def symbol(self, name: str, mark: str | None) -> StackFrame:
        kind = _KINDS.get(mark, "c++")
        if kind in ("c++", "kernel"):
            return StackFrame(str(name), None, kind)
        # Kotlin and Groovy allow nearly any name. But perf's tools mark stubs as compiled code, too.
        found = re.fullmatch(r"([^ ]+(?:\.|:::?)[^.:]+)(:-?[0-9]+)?", name)
        if not found:
            return StackFrame(str(name), None, "c++")
        return self.method(found[1], found[2], mark)

    def thread(self, text: str) -> Note:
        return Note("thread", text[1:].rpartition(" tid=")[0] or text[1:-1])

    def address(self, text: str) -> Note:
        return Note("address", int(text, 16))

    def truncated(self) -> Note:
        return Note("is_truncated", True)

    def subject(self, name: str) -> Note:
        return Note("subject", str(name))

    def wait(self, kind: str) -> Note:
        return Note("wait", str(kind))

    def class_name(self, name: str, mark: str | None) -> str:
        return str(name)


GRAMMAR = Grammar("stacks", ["frame", "class_name", "header", "summary", "states"], _Frames())
parse_frame = GRAMMAR.parser("frame")
parse_class = GRAMMAR.parser("class_name")
