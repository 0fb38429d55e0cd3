"""Collapsed stacks: a line for each stack, with its frames root first and then its weight."""

import re
from collections.abc import Iterator

from asmview.model.stacks import StackFrame, Stacks
from asmview.parse.paste.labels import label_of
from asmview.parse.stacks.frames import parse_frame
from asmview.parse.stacks.samples import Block, Frames, Sample, event_in_name, with_samples

# Prose and listings have a space beside a semicolon. A lone frame counts only as asmview exports it.
_LAST_FRAME = re.compile(r";(?<=\S;)[^\s;][^;\n]*? [0-9]++ *+$", re.MULTILINE)
_LONE_METHODS = re.compile(r"\s*+[\w$.]++::\S++ [0-9]++\s*+(?:\S[^\n]* [0-9]++\s*+)*+")
# Before 2.0, async-profiler left the semicolons in a signature.
_SIGNATURE = re.compile(r"\([\w$/;\[]*+\)(?:\[*+L[\w$/]++;)?")
_LONGEST_WEIGHT = 19  # digits
_MOST_STRAYS = 2  # lines in a row; more of them are another text, and no damage


def may_have_collapsed(text: str) -> bool:
    return bool(_LAST_FRAME.search(text) or _LONE_METHODS.fullmatch(text))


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
        if sample and not _is_prose(sample, is_among_stacks=bool(samples) and not strays):
            samples.append(sample)
            damaged += strays
            strays = []
        elif re.search(r"\S;\S", line):
            damaged += [*strays, number]
            strays = []
        elif len(strays) == _MOST_STRAYS or line.startswith("```") or not samples or label_of(line):
            if samples:
                yield samples, damaged
            samples, damaged, strays = [], [], []
        else:
            strays.append(number)
    if samples:
        yield samples, damaged


def _is_prose(sample: Sample, is_among_stacks: bool) -> bool:
    if len(sample.names) > 1:
        return sample.names[1].startswith(" ") or sample.names[0].endswith(" ")
    name = sample.names[0]
    # A stub or a function of C++ can be all of a stack: "vtable stub 3". A sentence is longer.
    return " " in name and not (is_among_stacks and ("::" in name or name.count(" ") == 1) and name[0] != "#")


def _is_unmistakable(sample: Sample) -> bool:
    names = sample.names
    if len(names) > 1 and all(re.fullmatch(r"[^\W\d][\w.:@-]*|\[\w+\]", name) for name in names):
        return True
    is_java = any(isinstance(frame, StackFrame) and frame.is_java for frame in map(parse_frame, names))
    return is_java and (len(names) > 1 or "::" in names[0])
