"""The text that is made of a .jfr file: collapsed stacks under headers."""

from collections import defaultdict
from typing import Any

from asmview.errors import InputError
from asmview.model.stacks import Stack, Stacks
from asmview.parse.stacks.frames import GRAMMAR
from asmview.parse.stacks.samples import Frames, Sample
from asmview.parse.stacks.signs import FIRST_LINE

LAST_LINE = "# End of the stacks"
_parse_header = GRAMMAR.parser("header")


def read_recording(source: str, lines: list[str]) -> Stacks:
    fields: dict[str, Any] = {}
    sections: dict[str, list[Stack]] = defaultdict(list)
    frames, section, unread = Frames(), None, []
    lines = [line.strip() for line in lines]
    for number, line in enumerate(lines, 1):
        if line in ("", FIRST_LINE, LAST_LINE):
            continue
        if header := line.startswith("#") and _parse_header(line):
            if header.data == "section":
                section = str(header.children[0])
            else:
                fields |= _fields_of(header.data, header.children)
        elif section and (stack := _stack_of(line, frames)):
            sections[section].append(stack)
        else:
            unread.append(number)
    if LAST_LINE not in lines or "sampler" not in fields:
        raise InputError(f"{source}: these call stacks are cut short. Copy the whole file.")
    fields |= {name: tuple(stacks) for name, stacks in sections.items()}
    return Stacks(source, unread=tuple(unread), **fields)


def _stack_of(line: str, frames: Frames) -> Stack | None:
    names, _, weight = line.rpartition(" ")
    try:
        return frames.stack(Sample(names.split(";"), int(weight), 0)) if weight.isdigit() else None
    except ValueError:  # such as a number of 5,000 digits
        return None


def _fields_of(rule: str, values: list[str]) -> dict[str, Any]:
    match rule, values:
        case "sampler", [name]:
            return {"sampler": str(name)}
        case "words", [key, words]:
            return {str(key): str(words)}
        case "number", ["nanoseconds", number]:
            return {"seconds": int(number) / 1e9 or None}
        case "number", [key, number]:
            return {str(key): int(number) or None}
    return {"pauses": tuple(map(int, values))}
