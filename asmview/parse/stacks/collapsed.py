"""Collapsed stacks: a line for each stack, with its frames root first and then its weight."""

import re
from collections.abc import Iterator

from asmview.model.stacks import StackFrame, Stacks
from asmview.parse.stacks.frames import parse_frame
from asmview.parse.stacks.samples import Block, Frames, Sample, event_in_name, with_samples

# Before 2.0, async-profiler left the semicolons in a signature.
_SIGNATURE = re.compile(r"\([\w$/;\[]*+\)(?:\[*+L[\w$/]++;)?")
# One symbol can be all of a stack, as in "vtable stub 3" or "syscall 20". "JDK 17" is none.
_SYMBOL_WITH_SPACES = re.compile(r"^[\[<]|\w::[\w~]|\b(?:stub|blob|adapters?|Runtime1?)\b|^\S+ in \S+$")
_NUMBERED_TITLE = re.compile(r"(?!Interpreter)[A-Z][A-Za-z]*:?|jdk|java|run|fork|version|.*:|#+")
_LONGEST_WEIGHT = 19  # digits
_MOST_STRAYS = 2  # lines in a row; more of them are another text, and no damage


def collapsed_blocks(source: str, lines: list[str]) -> Iterator[Block]:
    for samples, damaged in _runs(lines):
        if not any(map(_is_unmistakable, samples)):
            continue
        # The rest of a wrapped line looks like a stack, but starts where no other does.
        rests = {number + 1 for number in damaged}
        roots = {sample.names[0] for sample in samples if sample.line not in rests}
        damaged += [each.line for each in samples if each.names[0] not in roots]
        first, last = min([samples[0].line, *damaged]), max([samples[-1].line, *damaged])
        stacks = Stacks(source, "collapsed", event_in_name(source), unread=tuple(damaged))
        frames = Frames(is_annotated=any("_[0]" in line for line in lines[first - 1 : last]))
        whole = [each for each in samples if each.names[0] in roots and each.weight]
        yield Block(first, last, with_samples(stacks, whole, frames))


def sample_of(line: str, number: int) -> Sample | None:
    text, _, weight = line.rpartition(" ")
    if not (text and weight.isascii() and weight.isdigit() and len(weight) <= _LONGEST_WEIGHT):
        return None
    if "(" in text:
        text = _SIGNATURE.sub(lambda found: found[0].replace(";", "|"), text)
    return Sample(text.rstrip().split(";"), int(weight), number)


def _runs(lines: list[str]) -> Iterator[tuple[list[Sample], list[int]]]:
    """The samples that stand together, and the damaged lines among them."""
    samples: list[Sample] = []
    damaged: list[int] = []
    strays: list[int] = []
    for number, raw in enumerate(lines, 1):
        if not (line := raw.lstrip("> \t").rstrip()):
            continue
        sample = sample_of(line, number)
        if sample and not _is_prose(sample):
            samples.append(sample)
            damaged += strays
            strays = []
        elif re.search(r"\S;\S", line) and not line.startswith("#"):
            damaged += [*strays, number]
            strays = []
        elif len(strays) == _MOST_STRAYS or not samples or _is_title(line, lines[number - 2]):
            if samples:
                yield samples, damaged
            samples, damaged, strays = [], [], []
        else:
            strays.append(number)
    if samples:
        yield samples, damaged


def _is_prose(sample: Sample) -> bool:
    if len(sample.names) > 1:
        return sample.names[1].startswith(" ") or sample.names[0].endswith(" ")
    name = sample.names[0]
    return not _SYMBOL_WITH_SPACES.search(name) if " " in name else bool(_NUMBERED_TITLE.fullmatch(name))


def _is_title(line: str, above: str) -> bool:
    """Whether a line that is no stack is set off, so that the stacks below it are another run's."""
    if line.startswith(("```", "#", "**")) or line.endswith(":"):
        return True
    return not above.strip("> \t") or bool(_NUMBERED_TITLE.fullmatch(line.rstrip("0123456789. ")))


def _is_unmistakable(sample: Sample) -> bool:
    names = sample.names
    if len(names) > 1 and all(re.fullmatch(r"[^\W\d][\w.:@-]*|\[\w+\]", name) for name in names):
        return True
    is_java = any(isinstance(frame, StackFrame) and frame.is_java for frame in map(parse_frame, names))
    return is_java and (len(names) > 1 or "::" in names[0])
