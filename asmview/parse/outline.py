"""The first pass over a log: headers, scores, tables, counters, and the spans of the listings."""

import re
from collections.abc import Callable, Iterable
from itertools import chain
from types import MethodType
from typing import NamedTuple

from asmview.model.code import Bytecode, Frame
from asmview.model.counters import CounterBlock
from asmview.model.log import Unread
from asmview.parse.jitlog.trees import Trees
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.lines import parse_log_line
from asmview.parse.jmh.sections import Sections
from asmview.parse.jmh.summary import Summary
from asmview.parse.jmh.symbols import Total, parse_bare_row, parse_row, parse_title
from asmview.parse.jmh.trials import Trials
from asmview.parse.listing.cells import cells_of
from asmview.parse.listing.lines import cut_code, parse_comment, parse_vm_line, patterns
from asmview.parse.paste.labels import is_title, label_of
from asmview.parse.perfstat.blocks import CounterReader
from asmview.parse.scores.tables import Tables

# JMH's shares have two decimals; those of its stack profiler, and of prose, do not.
_SHARE = re.compile(r"[.,][0-9]{2}%")


class Drafts(NamedTuple):
    trials: list[TrialDraft]
    counters: list[CounterBlock]  # those of no benchmark
    unread: list[Unread]


def outline(lines: list[str]) -> Drafts:
    return _Outliner(lines).read()


def handlers(trials: Trials, sections: Sections) -> dict[str, Callable[..., None] | None]:
    """What takes a line of each rule of log.lark, with that line's number. No rule may be missing."""
    header = (trials.recording, trials.setting, trials.parameters)
    forks = (
        trials.progress,
        trials.forking,
        trials.fork,
        trials.warmup_fork,
        trials.iteration,
        trials.failure,
    )
    results = (trials.result, trials.secondary, trials.measure, trials.run_complete)
    preamble = (sections.assembly_read, sections.assembly_missing, sections.perf_read, sections.column)
    headings = (sections.hot_heading, sections.count_kind, sections.region_heading, sections.table_heading)
    endings = (sections.rule, sections.warning, sections.saved, sections.fence)
    methods: Iterable[Callable[..., None]] = chain(header, forks, results, preamble, headings, endings)
    unused = dict.fromkeys(("crash", "crash_end", "statistics", "notice"))
    return unused | {each.__name__: each for each in methods}


def _has_cell(gutter: str) -> bool:
    return "%" in gutter or bool(cells_of(gutter))


class _Outliner:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._trials = Trials()
        self._tables = Tables(Summary(self._trials).take, self._trials.unread)
        self._sections = Sections(self._trials, lines)
        self._counters, self._trees = CounterReader(), Trees(self._trials)
        self._handlers = handlers(self._trials, self._sections)
        self._in_crash = False
        self._above = ""  # the last line, if it was part of nothing
        # The first of some instructions that have nothing to vouch for them.
        self._plain_code: int | None = None

    def read(self) -> Drafts:
        sections, cut = self._sections, patterns().opening.match
        for number, line in enumerate(self._lines, 1):
            if not line:
                continue
            # Listings and tables under their headings are nearly all of a log, and wait for the second pass.
            region = sections.region
            if region and region.margin and line.startswith(region.margin) and "....." not in line:
                region.last = number
                continue
            opening = cut(line)
            assert opening  # Every part of the pattern is optional.
            if region and region.number is not None and opening.lastgroup != "gutter":
                region.last, region.address = number, opening["address"] or region.address
                region.begin_listing()
            elif not (text := line.strip()):
                continue
            elif (
                sections.expects_row
                and opening.lastgroup == "gutter"
                and _has_cell(gutter := opening["gutter"])
            ):
                self._read_row(number, gutter, line[opening.end() :].rstrip())
            else:
                self._read(number, text, opening)
        self._tables.close()
        self._counters.close()
        return Drafts(self._trials.drafts, self._counters.blocks, self._trials.unread)

    def _read_row(self, number: int, gutter: str, text: str) -> None:
        if text.startswith("<") and isinstance(total := parse_row(text), Total):
            self._sections.total(number, gutter, total)
        else:
            self._sections.row(number, gutter, text)

    def _read(self, number: int, text: str, opening: re.Match[str]) -> None:
        plain_code, self._plain_code = self._plain_code, None
        sections, rest = self._sections, opening.string[opening.end() :].rstrip()
        may_be_log_line = not opening["address"] and not _SHARE.search(opening["gutter"])
        if may_be_log_line and self._read_log_line(number, text):
            return
        if self._in_crash:
            return
        if self._trials.in_verbose_fork:
            if not self._trees.read(number, opening.string):
                self._trials.stray(number, text)
            return
        if (
            may_be_log_line
            and not opening["comment"]
            and self._tables.read(number, opening.string, self._above)
        ):
            sections.close()
            self._counters.close()
        elif self._read_symbol(number, text, opening, rest) or self._read_code(
            number, opening, rest, plain_code
        ):
            pass
        elif self._trees.read(number, opening.string):
            self._tables.close()
        elif self._counters.read(number, text, sections.label, self._trials.current):
            self._tables.close()
            sections.close()
        else:
            self._read_foreign(number, text, rest)
            return
        sections.label, self._above = None, ""

    def _read_log_line(self, number: int, text: str) -> bool:
        line = parse_log_line(text)
        if line is None or (line.data == "measure" and self._tables.is_open):  # the end of a wrapped row
            return False
        rule = str(line.data)
        self._in_crash = rule == "crash"
        handle = self._handlers[rule]
        reader = handle.__self__ if isinstance(handle, MethodType) else None
        self._tables.close()
        self._trials.title = label_of(self._above) if self._above and is_title(self._above) else None
        if rule == "recording":  # A title above it is that of the log below it.
            self._sections.close()
        elif reader is not self._sections:
            self._sections.close()
            self._sections.label, self._above = None, ""
        self._counters.close()
        if handle:
            handle(number, *line.children)
        return True

    def _read_symbol(self, number: int, text: str, opening: re.Match[str], rest: str) -> bool:
        """A title, a total, or a row without its heading."""
        if opening.lastgroup != "gutter":
            return False
        sections, gutter = self._sections, opening["gutter"]
        has_share = _SHARE.search(gutter) is not None
        if not has_share and (title := parse_title(text)) and (sections.awaits_title or title.tier):
            self._tables.close()
            sections.title(number, text)
            return True
        row = parse_bare_row(rest) if has_share or rest.startswith("<") else None
        if isinstance(row, Total):
            sections.total(number, gutter, row)
        elif row and has_share:
            self._tables.close()
            sections.row(number, gutter, rest)
        else:
            return False
        return True

    def _read_code(self, number: int, opening: re.Match[str], rest: str, plain_code: int | None) -> bool:
        listing_is_open = self._sections.region is not None
        code = cut_code(rest)
        scoped = code.comment is not None and isinstance(parse_comment(code.comment), Bytecode | Frame)
        if opening["address"]:
            is_code = listing_is_open or bool(code.mnemonic or code.dump or code.comment)
        elif opening["comment"]:
            is_code = listing_is_open or scoped
        else:
            is_code = code.unmistakable and (
                listing_is_open or scoped or bool(_SHARE.search(opening["gutter"]))
            )
            if code.unmistakable and not is_code:
                self._plain_code = plain_code or number
        if is_code:
            self._tables.close()
            self._sections.code(number, opening["address"], plain_code)
        return is_code

    def _read_foreign(self, number: int, text: str, rest: str) -> None:
        sections = self._sections
        if sections.region and (vm_line := parse_vm_line(rest)) and vm_line.data != "chatter":
            sections.region.last = number
            return
        self._tables.pause()
        sections.stray(number)
        self._trials.stray(number, text)
        if not self._plain_code:
            sections.label, self._above = label_of(text), text
