"""What a compiler says that it did with a call."""

from typing import NamedTuple

VIRTUAL, INTRINSIC = "virtual call", "intrinsic"
MADE_DIRECT = "made direct after parsing"


class Decision(NamedTuple):
    path: tuple[tuple[str, int], ...]  # the methods down to the caller, root first, each with its call's bci
    callee: str
    inlined: bool
    text: str
    bytes: int | None  # of the callee's bytecode
    compiler: str | None
    line: int
    source: str = ""  # the file of that line, if it is not the report
    compile_id: int | None = None
    calls: int = 0  # as the JVM had counted them when it compiled
    receivers: tuple[tuple[str, float], ...] = ()  # the commonest classes, with their percent of the calls
    is_static: bool = False  # the callee
