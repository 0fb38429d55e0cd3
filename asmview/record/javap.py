"""The bytecode of methods, as the JDK's javap prints it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from asmview.errors import RecordError
from asmview.record.tools import attempt, scratch_folder

_AT_ONCE = 1000  # classes, whose files' names fit a command line on Windows
_MEMBER = re.compile(r"^(?=  \S)", re.MULTILINE)
_INSTRUCTION = re.compile(r"^ +([0-9]+): ([a-z]\w*) *(.*)", re.MULTILINE)
_CASE = re.compile(r"^ +(-?[0-9]+|default): ([0-9]+)$", re.MULTILINE)
_HANDLER = re.compile(r"^ +([0-9]+) +([0-9]+) +([0-9]+) +(any|Class .*)$", re.MULTILINE)
_LINE = re.compile(r"^ +line ([0-9]+): ", re.MULTILINE)
# A place in the constant pool, or among the bootstrap methods. javap's comment says what is there.
_PLACE = re.compile(r"^#[0-9]+(?:, +[0-9]+)? *// *(?:((?:Invoke)?Dynamic) #[0-9]+:)?")
_NUMBERED = re.compile(r"\$[0-9]+")
_JUMP_BYTES = {"goto": 3, "goto_w": 5}  # A method ends with one of these, or with an instruction of one byte.


class Bytecode(NamedTuple):
    name: str  # pkg.Class::method
    descriptor: str
    code: tuple[object, ...]  # equal wherever an edit elsewhere in the class has only renumbered things
    size: int
    lines: tuple[int, ...]


def unnumbered(name: str) -> str:
    """The compiler numbers lambdas and anonymous classes through the file, so any new one renames others."""
    return _NUMBERED.sub("$", name)


def methods_of(classes: dict[str, bytes], javap: Path) -> list[Bytecode]:
    names = list(classes)
    methods: list[Bytecode] = []
    for start in range(0, len(names), _AT_ONCE):
        part = names[start : start + _AT_ONCE]
        for name, text in zip(part, _printed([classes[each] for each in part], javap), strict=True):
            methods += methods_in(name, text)
    return methods


def methods_in(holder: str, text: str) -> Iterator[Bytecode]:
    """Those that have code, in what javap -p -c -l -s prints for one class."""
    for member in _MEMBER.split(text):
        head, descriptor = member.partition("\n")[0], re.search(r"descriptor: (.*)", member)
        if not descriptor or not (instructions := _INSTRUCTION.findall(member)):
            continue
        *modifiers, name = head.partition("(")[0].split()
        name = "<init>" if name == holder else name if "(" in head else "<clinit>"
        size = int(instructions[-1][0]) + _JUMP_BYTES.get(instructions[-1][1], 1)
        code = ("synchronized" in modifiers, *_code(member, instructions))
        lines = tuple(sorted(set(map(int, _LINE.findall(member)))))
        yield Bytecode(f"{holder}::{name}", descriptor[1], code, size, lines)


def _code(member: str, instructions: list[tuple[str, str, str]]) -> Iterator[object]:
    """A larger pool makes an ldc longer, so a jump's target is given as the number of an instruction."""
    places = {offset: place for place, (offset, _, _) in enumerate(instructions)}
    for _, name, operands in instructions:
        if name.startswith(("if", "goto", "jsr")):
            yield name.removesuffix("_w"), places.get(operands)
        else:
            text = _PLACE.sub(r"\1", operands)
            yield name.removesuffix("_w"), text if text.startswith("String ") else unnumbered(text)
    yield from ((value, places.get(target)) for value, target in _CASE.findall(member))
    yield from ((*map(places.get, offsets), caught) for *offsets, caught in _HANDLER.findall(member))


def _printed(classes: Sequence[bytes], javap: Path) -> list[str]:
    files = [f"{number}.class" for number in range(len(classes))]
    with scratch_folder() as folder:
        for file, content in zip(files, classes, strict=True):
            Path(folder, file).write_bytes(content)
        done = attempt([javap, "-p", "-c", "-l", "-s", *files], folder)
    texts = done.output.replace("\r\n", "\n").split("\n}\n")[:-1]
    if not done.ok or len(texts) != len(classes):
        raise RecordError(f"javap cannot read the classes: {done.complaint}.")
    return texts
