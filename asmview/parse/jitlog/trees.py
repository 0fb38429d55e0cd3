"""The decisions in a pasted tree of -XX:+PrintInlining."""

import re
from collections.abc import Callable
from typing import Any

from lark import Tree

from asmview.model.jit import INTRINSIC, Decision
from asmview.parse.grammar import Grammar
from asmview.parse.jmh.trials import Trials

UNKNOWN_CALLER = "<unknown caller>"
_parse: Callable[[str], Tree[Any] | None] = Grammar("inlining", ["line"]).parser("line")
_REFUSED = "failed to inline: "
# Before JDK 22 only the words tell a success from a refusal. C1 once gave none for a success.
_SUCCESS = re.compile(
    r"inline\b|accessor|force (?:\(incremental\) )?inline|many throws|\(intrinsic|intrinsic$|$"
)
# C2 can come back to a call, and adds to its line. This says only that it did, whatever came of it.
_REVISITED = re.compile(r"[;\s]*late inline succeeded(?: \([\w ]++\))?")
_NEW_CALLEE = re.compile(r".*callee changed to ++(\S++) ++(\([0-9]{1,9} bytes\))?")
_BETWEEN_VERDICTS = re.compile(r"\s{2,}+|\s(?=failed to inline)")
_DEEPEST_CALLS = 100  # HotSpot stops at 15 by default. Each decision holds its whole path.


class Trees:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._root, self._compiler = UNKNOWN_CALLER, ""
        self._is_new = False  # The next call is the first of its compilation.
        self._above: list[tuple[int, Decision]] = []  # the calls that hold the next, each with its column

    def read(self, number: int, line: str) -> bool:
        """Whether the line was part of a tree."""
        may_be = " bytes)" in line or "TypeProfile" in line or "(not loaded)" in line
        tree = _parse(line.strip()) if may_be else None
        parts: list[Any] = tree.children if tree else []
        match tree and tree.data, parts:
            case "compilation", [_, _, tier, method, *_, remark] if "made " not in (remark or ""):
                self._root, self._compiler = str(method), "c1" if tier in ("1", "2", "3") else "c2"
                self._is_new, self._above = True, []
            case "call", [_, bci, callee, *size, text]:
                column = line.expandtabs().index("@")
                self._call(number, column, int(bci[:9]), str(callee), size, (text or "").strip())
            case "receiver", [count, total, name] if self._above and int(total[:18]):
                self._receiver(name.strip().replace("/", "."), 100 * int(count[:18]) / int(total[:18]))
        return tree is not None

    def _call(self, number: int, column: int, bci: int, callee: str, size: list[str], text: str) -> None:
        self._above = [each for each in self._above if each[0] < column][:_DEEPEST_CALLS]
        outer = self._above[-1][1] if self._above else None
        if changed := _NEW_CALLEE.match(text):
            callee, size, text = changed[1], [changed[2]] if changed[2] else [], text[changed.end() :]
        text = _BETWEEN_VERDICTS.split(_REVISITED.sub("", text).strip())[-1] or text.strip()
        inlined = _SUCCESS.match(text) is not None or _REVISITED.fullmatch(text) is not None
        decision = Decision(
            (*outer.path, (outer.callee, bci)) if outer else ((self._root, bci),),
            callee,
            inlined,
            INTRINSIC if text.startswith("(intrinsic") else text.removeprefix(_REFUSED),
            (int(size[0][1:].split()[0]) or None) if size else None,
            self._compiler or None,
            number,
        )
        trial = self._trials.current or self._trials.begin(number, opens_run=True)
        if self._is_new:  # It replaces any earlier compilation of its method.
            trial.decisions[self._root], self._is_new = [], False
        trial.decisions.setdefault(self._root, []).append(decision)
        self._above.append((column, decision))

    def _receiver(self, name: str, share: float) -> None:
        decisions = self._trials.current.decisions.get(self._root) if self._trials.current else None
        if decisions:
            decisions[-1] = decisions[-1]._replace(receivers=(*decisions[-1].receivers, (name, share)))
