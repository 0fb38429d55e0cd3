"""The frames of a sample to a stack, and the stacks of one event to the model."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from asmview.model.stacks import ALLOC, CPU_EVENTS, LOCK, WALL, Stack, StackFrame, Stacks
from asmview.parse.stacks.frames import Note, parse_class, parse_frame

# JMH puts the event into the name, and from 1.38 the fork's process too: collapsed-cpu.4711.csv
_FILE_NAME = re.compile(r"(?:^|[/\\])(?:collapsed|summary)-([^/\\]+?)(?:\.[0-9]+)?\.(?:csv|txt)(?:\.gz)?$")
# People rename these files to collapsed-before.csv, so only the names of events count.
_EVENT = re.compile(
    r"wall|alloc|lock|nativemem|nativelock|instructions|branches|branch-\w+|\w+-faults|context-switches|cs"
    r"|[\w-]+-(?:misses|loads|stores|references|cycles)|r[0-9a-f]{3,}|\w+:\w+|(?:\w+\.){2,}\w+"
)
_LOCK_CLASS = re.compile(r"java\.util\.concurrent\..*Sync")
_NO_FRAMES = (StackFrame("[unknown]", None, "c++"),)


class Sample(NamedTuple):
    names: list[str]  # root first
    weight: int
    line: int


class Block(NamedTuple):
    """Stacks, and the numbers of their first and last lines in the text."""

    first: int
    last: int
    stacks: Stacks


class Frames(dict[str, StackFrame | Note | None]):
    """The meaning of each name in one text. None is a name that fits no rule."""

    def __init__(self, is_annotated: bool = False) -> None:
        self._is_annotated = is_annotated

    def __missing__(self, name: str) -> StackFrame | Note | None:
        frame: StackFrame | Note | None = parse_frame(name)
        # async-profiler marks every Java frame but that of a native method.
        if self._is_annotated and isinstance(frame, StackFrame) and frame.kind == "java":
            frame = replace(frame, kind="native")
        self[name] = frame
        return frame

    def stack(self, sample: Sample, **fields: Any) -> Stack | None:
        """None for a sample with a damaged frame."""
        parts: list[Any] = list(map(self.__getitem__, sample.names))
        for end in (0, -1):
            while parts and isinstance(parts[end], Note) and (end or parts[0].field != "address"):
                fields.setdefault(*parts.pop(end))
        kinds = set(map(type, parts))
        if type(None) in kinds:
            return None
        if Note in kinds:  # perf prints an address for a caller that has no symbol.
            parts = [_NO_FRAMES[0] if isinstance(part, Note) else part for part in parts]
        return Stack(tuple(parts) or _NO_FRAMES, sample.weight, line=sample.line, **fields)


def event_in_name(source: str) -> str | None:
    found = _FILE_NAME.search(source)
    return found[1] if found and (found[1] in CPU_EVENTS or _EVENT.fullmatch(found[1])) else None


def with_samples(stacks: Stacks, samples: Sequence[Sample], frames: Frames, **fields: Any) -> Stacks:
    """The samples of one event, in the field for that event. Each of their stacks gets the `fields`."""
    event = stacks.event
    has_classes = all(parse_class(sample.names[-1]) for sample in samples) and bool(samples)
    if has_classes and event not in (ALLOC, LOCK):
        event = _event_of_classes(samples) or event
    read, unread = [], list(stacks.unread)
    for sample in samples:
        if has_classes and event in (ALLOC, LOCK, f"{ALLOC} or {LOCK}"):
            subject = parse_class(sample.names[-1])
            stack = frames.stack(sample._replace(names=sample.names[:-1]), subject=subject, **fields)
        else:
            stack = frames.stack(sample, **fields)
        if stack:
            read.append(stack)
        else:
            unread.append(sample.line)
    return replace(stacks, event=event, unread=tuple(sorted(unread)), **{section_of(event): tuple(read)})


def section_of(event: str | None) -> str:
    if event is None or event in CPU_EVENTS:
        return "cpu"
    return {WALL: "wall", ALLOC: "allocations"}.get(event, "counts")


def _event_of_classes(samples: Sequence[Sample]) -> str | None:
    """For samples that all end in what may be a class."""
    classes = {parse_class(sample.names[-1]) for sample in samples}
    if any(name.endswith("[]") for name in classes):
        return ALLOC
    if not any("." in name for name in classes):  # such as the stub Interpreter
        return None
    return LOCK if any(map(_LOCK_CLASS.fullmatch, classes)) else f"{ALLOC} or {LOCK}"
