"""One loop of the compiled code with its samples: vector width, unrolling, arithmetic and overhead."""

from collections import Counter, defaultdict
from functools import cached_property

from msgspec import Struct

from asmview.code.body import WORK, Category, Cycle, Op
from asmview.code.loops import holders_of, packed_ops, unroll_of
from asmview.code.names import is_harness
from asmview.profile.heat import HotBody, heat, share_of, slow_before
from asmview.units import largest_first, totals

_TIE_BREAKER = 1e-6  # percent. Without samples, the line with the most instructions is the hottest.


class CompiledLoop(Struct, frozen=True, dict=True):
    body: HotBody
    cycle: Cycle

    @cached_property
    def ops(self) -> tuple[Op, ...]:
        """Without those of inner loops."""
        return tuple(self.body.ops[position] for position in self.cycle.own)

    @property
    def length(self) -> int:
        return len(self.ops)

    @property
    def address(self) -> int | None:
        return self.ops[0].instruction.address

    @property
    def line(self) -> int:
        return self.ops[0].line

    @cached_property
    def share(self) -> float | None:
        return heat(self.ops) if self.body.measured and self.body.share else None

    @cached_property
    def holders(self) -> tuple[str, ...]:
        """The method whose loop it is, after those that it is inlined into."""
        return holders_of(self.ops)

    @property
    def method(self) -> str:
        return self.holders[-1] if self.holders else self.body.owner.name

    @cached_property
    def source_line(self) -> int | None:
        """The hottest line of that method."""
        lines: dict[int | None, float] = defaultdict(float)
        depth = len(self.holders)
        for op in self.ops:
            if 0 < depth <= len(op.frames) and (frame := op.frames[depth - 1]).method == self.method:
                lines[frame.line] += share_of(op) + _TIE_BREAKER
        return max(lines, key=lines.__getitem__, default=None)

    @cached_property
    def covers(self) -> frozenset[tuple[str, int | None]]:
        """The methods and lines that have code in it."""
        depth = max(len(self.holders) - 1, 0)
        frames = (frame for op in self.ops if op.instruction.comment.frames for frame in op.frames[depth:])
        return frozenset((frame.method, frame.line) for frame in frames if not is_harness(frame.method))

    @cached_property
    def _packed(self) -> list[Op]:
        """Those that run. A packed instruction's samples can all land on the one after it."""
        sampled = heat(self.ops)
        return [op for op in packed_ops(self.ops) if not sampled or heat([op, *self.body.after(op, 1)])]

    @cached_property
    def vector_bits(self) -> int | None:
        widths = {op.effect.vector_bits for op in self._packed}
        return None if None in widths else max(filter(None, widths), default=0)

    @property
    def lanes(self) -> int | None:
        bits, effects = self.vector_bits, (op.effect for op in self._packed)
        lane_bits = Counter(each.lane_bits for each in effects if each.lane_bits and each.vector_bits == bits)
        return bits // lane_bits.most_common(1)[0][0] if bits and lane_bits else None

    @cached_property
    def unroll(self) -> int | None:
        return unroll_of(self.ops)

    @property
    def flops(self) -> int:
        return sum(op.effect.flops for op in self.ops)

    @property
    def overhead(self) -> dict[Category, float]:
        shares = totals(((slow_before(self.body, op) or op).category, share_of(op)) for op in self.ops)
        return largest_first({name: share for name, share in shares.items() if name not in (*WORK, "other")})
