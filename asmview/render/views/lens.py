"""How one side's instructions become lines: their syntax, their source, and what is folded."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import accumulate
from typing import Literal, NamedTuple

from asmview.causes.finding import Finding
from asmview.code.body import Op
from asmview.code.copies import Copies, copies_in
from asmview.code.labels import collector_in, label_of
from asmview.compare.sides import Side
from asmview.isa.syntax import SYNTAX_NAMES, spelled
from asmview.profile.heat import HotBody, heat, slow_before
from asmview.profile.results import Profile
from asmview.render.document import DEEPEST_FRAME, CodeLine, Key
from asmview.render.views.common import ViewOptions, place_name

Extent = Literal["short", "sampled", "all"]
# A short view has the hottest lines of a profile, each with its neighbours. This many fill a screen or two.
_HOTTEST_LINES = 16
_WARM_SHARE = 0.2  # percent of the samples; below it, a line is a stray sample or two
_HOT_SHARE = 2.0  # percent of the samples; such a line is shown however many there are
_ADDRESS_DIGITS = 4  # hex digits, which tell apart the instructions of most methods
_MNEMONIC_WIDTH = 7  # characters, so that most operands line up


def op_key(side: str, op: Op) -> Key:
    return ("at", side, op.line, op.instruction.address)


def loop_key(side: str, body: HotBody, header: int) -> Key:
    return ("loop", *op_key(side, body.ops[header]))


class FoldedBody(NamedTuple):
    """A body as rows, without the folded copies. The sums run up to each row, and give what a gap holds."""

    ops: list[Op]
    rows: dict[Op, int]  # A folded copy has that of the first.
    counts: list[int]
    shares: list[float]
    collector: str
    loops: dict[int, Key]  # by position


class Lens:
    def __init__(
        self,
        profile: Profile,
        options: ViewOptions,
        extent: Extent,
        findings: Sequence[Finding] = (),
        side: str = "",
    ) -> None:
        self.profile, self.extent, self.side = profile, extent, side
        self._syntax, self._source = options.syntax, options.source_on(Side(side or Side.A))
        self._is_page = options.page
        self._folded_bodies: dict[Op, FoldedBody] = {}
        self.cited: dict[Op, int] = {}  # with the number of the finding, in the order of the findings
        for number, finding in enumerate(findings, 1):
            for each in finding.evidence:
                if each.op and (each.side or "") == side:
                    self.cited.setdefault(each.op, number)

    @cached_property
    def _copies(self) -> Copies:
        if self.extent != "short":
            return {}
        return {
            op: own for body in self.profile.bodies for op, own in copies_in(body, self.profile.warm).items()
        }

    @cached_property
    def folded(self) -> set[Op]:
        """The copies for which another line stands."""
        return {op for own in self._copies.values() for op in own[1:]}

    @cached_property
    def _hottest(self) -> set[Op]:
        ops = (op for body in self.profile.bodies for op in body.ops if op not in self.folded)
        heats = {op: heat(self.copies(op)) for op in ops}
        hottest = set(nlargest(_HOTTEST_LINES, heats, key=heats.__getitem__))
        return {op for op, share in heats.items() if share >= (_WARM_SHARE if op in hottest else _HOT_SHARE)}

    def copies(self, op: Op) -> list[Op]:
        return self._copies.get(op, [op])

    def folded_body(self, body: HotBody) -> FoldedBody:
        if body.ops[0] not in self._folded_bodies:
            ops = [op for op in body.ops if op not in self.folded]
            self._folded_bodies[body.ops[0]] = FoldedBody(
                ops,
                {each: row for row, op in enumerate(ops) for each in self.copies(op)},
                list(accumulate((len(self.copies(op)) for op in ops), initial=0)),
                list(accumulate((heat(self.copies(op)) for op in ops), initial=0.0)),
                collector_in(body, self.profile.trial.setup.collector),
                {at: loop_key(self.side, body, x.header) for x in body.cycles.values() for at in x.own},
            )
        return self._folded_bodies[body.ops[0]]

    def wants(self, body: HotBody, op: Op, is_shared: bool = False) -> bool:
        """Without the samples of single instructions, none is cold. What both sides share has to be hot."""
        if self.extent == "all" or not body.share or any(each in self.cited for each in self.copies(op)):
            return True
        if self.extent == "sampled":
            return op.instruction.share is not None
        return op in self._hottest and (not is_shared or heat(self.copies(op)) >= _HOT_SHARE)

    def lines(self, body: HotBody, ops: Sequence[Op]) -> Iterator[CodeLine]:
        """Of ops that are shown one below the other. The method and line are named only where they change."""
        span = (body.ops[-1].instruction.address or 0) - (body.ops[0].instruction.address or 0)
        digits, previous = max(_ADDRESS_DIGITS, len(f"{span:x}")), None
        folded = self.folded_body(body)
        for op in ops:
            instruction, copies = op.instruction, self.copies(op)
            frame = op.frames[-1] if op.frames else None
            place = ("line", frame.method, frame.line) if frame else None
            changed, previous = frame if place != previous else None, place
            mnemonic, operands, foreign = spelled(instruction, self._syntax)
            if op.destination is not None and op.effect.jumps and instruction.address is not None:
                others = operands.rpartition(",")[0]
                target = _short(op.destination, digits)
                operands = f"{others}, {target}" if others else target
            slow = slow_before(body, op)
            remarks = [
                f"↑ skid: {spelled(slow.instruction, self._syntax).mnemonic} above"
                if slow
                else label_of(body, op, folded.collector),
                foreign and f"{SYNTAX_NAMES[foreign]} syntax",
            ]
            share, *others_shares = _cells(copies)
            yield CodeLine(
                text=f"{mnemonic:{_MNEMONIC_WIDTH}} {operands.expandtabs(1)}".rstrip(),
                share=share,
                others=tuple(others_shares),
                address="" if instruction.address is None else _short(instruction.address, digits),
                place=place_name(changed.method, changed.line) if changed else "",
                source=(changed and self._source and self._source(changed.method, changed.line)) or "",
                remark=", ".join(filter(None, remarks)),
                copies=len(copies),
                cited=min((self.cited[each] for each in copies if each in self.cited), default=None),
                keys=tuple(self._keys(copies, folded)) if self._is_page else (),
                selects=place,
                side=self.side,
            )

    def _keys(self, copies: list[Op], folded: FoldedBody) -> list[Key]:
        """A line with the sum of several copies answers only to what holds for each that has samples."""
        counted = [op for op in copies if op.instruction.share] or copies[:1]
        first, *others = (list(self._keys_of(op, folded)) for op in counted)
        shared = (key for key in first if all(key in keys for keys in others))
        return [*(op_key(self.side, op) for op in copies), *shared]

    def _keys_of(self, op: Op, folded: FoldedBody) -> Iterator[Key]:
        yield from (("own", name) for name in op.stack[-1:])
        yield from (("method", name) for name in dict.fromkeys(op.stack))
        depth = min(len(op.stack), DEEPEST_FRAME)
        yield from (("frame", self.side, *op.stack[:end]) for end in range(1, depth + 1))
        yield from (("line", frame.method, frame.line) for frame in op.frames[-1:])
        if op.callee:
            yield ("call", self.side, op.callee)
        if op.position in folded.loops:
            yield folded.loops[op.position]


def _cells(copies: list[Op]) -> list[float | None]:
    """For each event, the sum over the copies. A hex dump's cells are no shares."""
    rows = [x.cells for op in copies if (x := op.instruction).share is not None or x.cells[:1] == (None,)]
    columns = (
        [row[at] for row in rows if at < len(row) and row[at] is not None]
        for at in range(max(map(len, rows), default=1))
    )
    return [sum(filter(None, column)) if column else None for column in columns] or [None]


def _short(address: int, digits: int) -> str:
    return f"{address:0{digits}x}"[-digits:]
