"""What -prof async and -prof stack print into JMH's log. Both list only the hottest stacks, leaf first."""

import re
from collections.abc import Iterator

from lark import Tree
from msgspec.structs import replace

from asmview.model.stacks import ALLOC, LOCK, WALL, Stack, StackFrame, Stacks
from asmview.parse.stacks.frames import GRAMMAR, parse_class, parse_frame
from asmview.parse.stacks.samples import Block, Frames, Sample, event_in_name, section_of, with_samples

_parse_summary, _parse_states = GRAMMAR.parser("summary"), GRAMMAR.parser("states")
_SUMMARY_START = re.compile(
    r"\s*+(?:--- (?:Execution profile|[0-9]++ \w++ \()|\w++ ++percent ++samples ++top)"
)
_STATES_START = re.compile(r"\s*+\.++\[Thread state")
_NAMED_FILE = re.compile(r"summary-\S+\.txt$")
_LINES_TO_FILES = 12  # JMH names the summary's file, and so its event, within so many lines after it
_WHOLE = 1000  # tenths of a percent


def summary_blocks(source: str, lines: list[str]) -> Iterator[Block]:
    last = 0
    for number, line in enumerate(lines, 1):
        if number <= last:
            continue
        if _SUMMARY_START.match(line):
            block = _async_summary(source, lines, number)
        elif _STATES_START.match(line):
            block = _thread_states(source, lines, number)
        else:
            continue
        last = block.last
        if block.stacks.every_stack:
            yield block


def _parts(line: Tree[str]) -> tuple[str, list[str]]:
    return line.data, [str(child) for child in line.children]


def _from(lines: list[str], first: int) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with runs of spaces made one."""
    for number in range(first, len(lines) + 1):
        if text := " ".join(lines[number - 1].split()):
            yield number, text


def _summary_lines(lines: list[str], first: int) -> tuple[list[tuple[int, Tree[str]]], list[int]]:
    """The lines of one summary, and the damaged ones among them. Two foreign lines in a row end it."""
    read: list[tuple[int, Tree[str]]] = []
    damaged, stray = [], None
    for number, text in _from(lines, first):
        line = _parse_summary(text)
        if (line is None and stray) or (line and line.data == "opening" and read):
            break
        if line is None:
            stray = number
            continue
        if stray:
            damaged.append(stray)
        read.append((number, line))
        stray = None
    return read, damaged


def _async_summary(source: str, lines: list[str], first: int) -> Block:
    read, damaged = _summary_lines(lines, first)
    last = read[-1][0] if read else first
    traces: list[Sample] = []
    tops: list[Sample] = []
    amounts: dict[int, int] = {}  # in the unit of the event, by line
    total: int | None = None
    unit: str | None = None
    for number, line in read:
        match _parts(line):
            case "total", [count]:
                total = int(count)
            case "trace", [amount, unit, count]:
                traces.append(Sample([], int(count), number))
                amounts[number] = int(amount)
            case "call", [name] if traces:
                traces[-1].names.insert(0, name)
            case "flat", [unit]:
                pass
            case "top", [amount, count, name]:
                tops.append(Sample([name], int(count), number))
                amounts[number] = int(amount)
    damaged += [each.line for each in traces if not each.names]
    traces = [each for each in traces if each.names]
    event = _event_of(unit, source, lines[last : last + _LINES_TO_FILES], traces or tops)
    samples = sum(each.weight for each in tops or traces)
    interval = round(sum(amounts[each.line] for each in tops or traces) / samples) if samples else None
    if event == ALLOC:
        traces, tops = ([x._replace(weight=amounts[x.line]) for x in each] for each in (traces, tops))
    frames = Frames()
    stacks = Stacks(
        source,
        "summary",
        event,
        tops=tuple(
            filter(None, (frames.stack(x, is_truncated=True) for x in tops if event not in (ALLOC, LOCK)))
        ),
        interval=interval if unit == "ns" and section_of(event) == "cpu" else None,
        wall_interval=interval if event == WALL else None,
        total=None if event == ALLOC else total,
        unread=tuple(damaged),
    )
    return Block(first, last, with_samples(stacks, traces or tops, frames, is_truncated=not traces))


def _event_of(unit: str | None, source: str, following: list[str], samples: list[Sample]) -> str | None:
    names = [source, *(line.strip() for line in following if _NAMED_FILE.search(line.rstrip()))]
    if named := next(filter(None, map(event_in_name, names)), None):
        return named
    if unit != "ns":
        return ALLOC if unit == "bytes" else "unnamed events"
    classes = [parse_class(each.names[-1]) for each in samples]
    return LOCK if all(classes) and any("." in name for name in classes) else None


def _thread_states(source: str, lines: list[str], first: int) -> Block:
    stacks: list[Stack] = []
    states: dict[str, int] = {}
    state: str | None = None
    last = first
    for number, text in _from(lines, first):
        line = _parse_states(text)
        match _parts(line) if line else None:
            case "distribution", [] if number == first:
                pass
            case "state_share", [share, name]:
                states[name] = _tenths(share)
            case "state", [state]:
                pass
            case "row", [share, _, name]:
                if not name.startswith("<"):  # such as <other> and <stack is empty>
                    frame = _java_frame(name) or StackFrame("::".join(name.rsplit(".", 1)), None, "java")
                    stacks.append(
                        Stack((frame,), _tenths(share), line=number, state=state, is_truncated=True)
                    )
            case None if stacks and (caller := _java_frame(text)):
                stacks[-1] = replace(stacks[-1], frames=(caller, *stacks[-1].frames))
            case _:
                break
        last = number
    wall = tuple(each for each in stacks if each.weight)
    return Block(first, last, Stacks(source, "stack", WALL, wall=wall, states=states, total=_WHOLE))


def _java_frame(name: str) -> StackFrame | None:
    frame = parse_frame(name)
    return frame if isinstance(frame, StackFrame) and frame.is_java else None


def _tenths(share: str) -> int:
    return int(re.sub("[.,%]", "", share))
