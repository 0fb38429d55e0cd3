"""Takes the call stacks out of a text, and gives each block of them to its benchmark."""

import re
from collections.abc import Iterable

from asmview.errors import InputError
from asmview.model.stacks import Stacks
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.unwanted import Named, without_unwanted
from asmview.parse.outline import Drafts, outline
from asmview.parse.paste.clean import clean, plain
from asmview.parse.paste.labels import short_label_of
from asmview.parse.stacks.collapsed import collapsed_blocks
from asmview.parse.stacks.owners import benchmarks_in, is_among
from asmview.parse.stacks.recording import read_recording
from asmview.parse.stacks.samples import Block
from asmview.parse.stacks.signs import FIRST_LINE, may_have_collapsed, may_have_summary
from asmview.parse.stacks.summaries import summary_blocks

_PATH = re.compile(r".*[/\\][^/\\]+\.(?:jfr|csv|txt|html|svg)")
_LINES_TO_LABEL = 3  # a blank line and a fence may stand between


def stacks_blocks(source: str, lines: list[str]) -> list[Block]:
    """Collapsed stacks, with the headers of a recording or without."""
    if FIRST_LINE in map(str.strip, lines[:_LINES_TO_LABEL]):
        stacks = read_recording(source, lines)
        if not stacks.every_stack:
            raise InputError(
                f"{source}: the recording holds no call stacks. Record for longer, with sampling on."
            )
        return [Block(1, len(lines), stacks)]
    return list(collapsed_blocks(source, lines))


def outline_with_stacks(source: str, text: str, wanted: Named) -> tuple[list[str], Drafts]:
    """The lines less the stacks, and their outline with the stacks."""
    text = without_unwanted(text, wanted)
    # Stacks go before cleaning, which is slow on their long lines and takes a table's numbers for a prefix.
    has_collapsed, has_summary = may_have_collapsed(text), may_have_summary(text)
    blocks: list[Block] = []
    if has_collapsed or has_summary:
        lines = plain(text).split("\n")
        blocks += stacks_blocks(source, lines) if has_collapsed else []
        blocks += summary_blocks(source, _without(blocks, lines)) if has_summary else []
        text = "\n".join(_without(blocks, lines))
    # A prefix may have hidden unwanted reports and summaries, so both are looked for again.
    lines = without_unwanted(clean(text), wanted).split("\n")
    if has_summary:
        blocks += summary_blocks(source, lines)
        lines = _without(blocks, lines)
    found = outline(lines) if any(lines) else Drafts([], [], [])
    return lines, found._replace(trials=_with_stacks(found.trials, blocks, lines))


def _without(blocks: Iterable[Block], lines: list[str]) -> list[str]:
    """Every line keeps its number."""
    rest = list(lines)
    for first, last, _ in blocks:
        rest[first - 1 : last] = [""] * (last - first + 1)
    return rest


def _with_stacks(trials: list[TrialDraft], blocks: list[Block], lines: list[str]) -> list[TrialDraft]:
    """The trials with their stacks and the names of their files, and a new one for each block of none."""
    for draft in trials:
        draft.stack_files += [path for line in draft.file_headings for path in _paths_from(lines, line)]
    alone = []
    for first, _, stacks in sorted(blocks, key=lambda block: block.first):
        if trial := _owner(trials, first, stacks):
            trial.stacks.append(stacks)
        else:
            alone.append(TrialDraft(first, opens_run=True, label=_label(lines, first), stacks=[stacks]))
    return trials + alone


def _above(trials: list[TrialDraft], number: int) -> TrialDraft | None:
    """The one whose log holds this line, if that has JMH's headings."""
    last = max((each for each in trials if each.line <= number), key=lambda each: each.line, default=None)
    return last if last and last.started else None


def _paths_from(lines: list[str], heading: int) -> list[str]:
    paths = []
    for line in filter(None, (lines[place].strip() for place in range(heading, len(lines)))):
        if not _PATH.fullmatch(line):
            break
        paths.append(line)
    return paths


def _owner(trials: list[TrialDraft], first: int, stacks: Stacks) -> TrialDraft | None:
    above = _above(trials, first)
    if above and stacks.sampler in ("stack", "summary"):
        candidates = [above]
    elif names := trials and benchmarks_in(stacks):
        named = [each for each in trials if each.benchmark and is_among(each.benchmark, names)]
        candidates = [above] if above in named and above else named
    else:
        return None
    if len(candidates) != 1:
        return None
    # A second block of one kind is another run's, except that JMH prints a summary for each fork.
    kinds = {(each.sampler, each.event) for each in candidates[0].stacks if each.sampler != "summary"}
    return None if (stacks.sampler, stacks.event) in kinds else candidates[0]


def _label(lines: list[str], first: int) -> str | None:
    above = (line.strip() for line in reversed(lines[max(0, first - 1 - _LINES_TO_LABEL) : first - 1]))
    text = next((line for line in above if line and not line.startswith("```")), "")
    return None if text == "Stack profiler:" else short_label_of(text)
