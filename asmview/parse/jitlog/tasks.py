"""The inlining decisions in the log's record of one compilation."""

import codecs
from collections.abc import Callable
from contextlib import suppress
from xml.parsers import expat

from asmview.model.jit import INTRINSIC, MADE_DIRECT, VIRTUAL, Decision
from asmview.parse.jitlog.index import CodeBlob, Log
from asmview.text import printable

_STATIC = 0x8  # among the access flags of a method


def decisions_of(log: Log, code: CodeBlob) -> list[Decision]:
    span = log.task_of(code.compile_id or 0)
    parser, first_line = expat.ParserCreate(), log.file.line_at(span.start)
    task = _Task(log.source, code, lambda: first_line + parser.CurrentLineNumber - 1)
    parser.StartElementHandler, parser.EndElementHandler = task.start, task.end
    # What follows the task is no XML document, and a damaged task counts as far as it goes.
    with suppress(expat.ExpatError, LookupError, ValueError):
        for text in codecs.iterdecode(log.file.blocks(span), "utf-8", "replace"):
            parser.Parse(text)
        parser.Parse("", True)
    # Commands run without the garbage collector, which alone would free the circle of these two.
    parser.StartElementHandler = parser.EndElementHandler = None
    return list(task.decisions.values())


class _Task:
    def __init__(self, source: str, code: CodeBlob, line: Callable[[], int]) -> None:
        self.decisions: dict[tuple[object, ...], Decision] = {}  # A site can appear twice.
        self._source, self._code, self._line = source, code, line
        self._names: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        self._statics: set[str] = set()
        self._path: list[tuple[str, int]] = []
        self._late: list[tuple[str, int]] | None = None  # the callers of a method that is inlined afterwards
        self._outer: list[list[tuple[str, int]]] = []
        self._call: dict[str, str] = {}  # the one that awaits its decision
        self._virtual: dict[str, str] = {}  # the virtual call at this bytecode, with its receivers
        self._in_late = False

    def start(self, tag: str, given: dict[str, str]) -> None:
        match tag:
            case "klass":
                self._names[given["id"]] = printable(given["name"].replace("/", "."))
            case "method":
                self._names[given["id"]] = f"{self._names[given['holder']]}::{printable(given['name'])}"
                self._sizes[given["id"]] = int(given.get("bytes", 0))
                if int(given.get("flags", 0)) & _STATIC:
                    self._statics.add(given["id"])
            case "late_inline":
                self._late, self._in_late = [], True
            case "jvms" if self._in_late and self._late is not None:
                self._late.insert(0, (self._names[given["method"]], int(given["bci"])))
            case "parse":
                if not self._path and not self._late:  # C2 starts again after some failures.
                    self.decisions.clear()
                self._devirtualise(given["method"], inlined=True)
                self._outer.append(self._path)
                self._path = [*(self._late or self._path), (self._names[given["method"]], -1)]
                self._late = None
            case "bc" if self._path:
                self._path[-1], self._virtual = (self._path[-1][0], int(given["bci"])), {}
            case "call":
                self._call, self._virtual = given, given if "virtual" in given else self._virtual
            case "inline_success" | "inline_fail":
                self._decide(tag == "inline_success", given.get("reason", ""))
            case "intrinsic":
                self._decide(True, INTRINSIC)
            case "virtual_call":
                self._decide(False, VIRTUAL)
            case "direct_call" if self._late and self._call:
                self._devirtualise(self._call["method"], inlined=False)
                self._late = None

    def end(self, tag: str) -> None:
        self._in_late = self._in_late and tag != "late_inline"
        if tag == "parse":
            self._path = self._outer.pop()

    def _devirtualise(self, method: str, inlined: bool) -> None:
        """C2 may learn the receiver's class after it has logged a call as virtual."""
        if not self._late:
            return
        for key, each in self.decisions.items():
            if each.text == VIRTUAL and each.path == tuple(self._late):
                self.decisions[key] = each._replace(
                    callee=self._names[method],
                    inlined=inlined,
                    text=MADE_DIRECT,
                    bytes=self._sizes[method] or None,
                    line=self._line(),
                    receivers=(),
                )

    def _decide(self, inlined: bool, text: str) -> None:
        call, self._call = self._virtual if text == VIRTUAL else self._call, {}
        if not call or not self._path:
            return
        site, count = self._virtual, int(self._virtual.get("count", 0))
        receivers = [name for name in ("receiver", "receiver2") if name in site and count > 0]
        decision = Decision(
            tuple(self._path),
            self._names[call["method"]],
            inlined,
            printable(text).removeprefix("failed to inline: "),
            self._sizes[call["method"]] or None,
            self._code.tier.compiler if self._code.tier else None,
            self._line(),
            self._source,
            self._code.compile_id,
            int(call.get("count", 0)),
            tuple((self._names[site[x]], min(100, 100 * int(site[f"{x}_count"]) / count)) for x in receivers),
            call["method"] in self._statics,
        )
        self.decisions.setdefault(decision[:3], decision)
