"""JMH's jump arrows, drawn anew for the lines that are shown."""

from collections.abc import Sequence

from asmview.code.body import Op

_MOST_LANES = 5  # columns of arrows; the eye cannot follow more


def arrows_of(ops: Sequence[Op]) -> list[str]:
    """Loops get a lane first, and then the shortest jumps."""
    rows = {op.position: row for row, op in enumerate(ops)}
    jumps = [(rows[op.position], rows[op.leads_to]) for op in ops if op.leads_to in rows]
    lanes: list[list[str]] = []
    taken: list[bytearray] = []
    for source, target in sorted(jumps, key=lambda jump: (jump[1] > jump[0], abs(jump[1] - jump[0]))):
        top, bottom = sorted((source, target))
        lane = next(
            (lane for lane, used in enumerate(taken) if used.find(1, top, bottom + 1) < 0), len(lanes)
        )
        if lane == _MOST_LANES:
            continue
        if lane == len(lanes):
            lanes.append([" "] * len(ops))
            taken.append(bytearray(len(ops)))
        taken[lane][top : bottom + 1] = b"\1" * (bottom + 1 - top)
        lanes[lane][top : bottom + 1] = "│" * (bottom + 1 - top)
        lanes[lane][top], lanes[lane][bottom] = "╭↘" if target > source else "↗╰"
    return list(map("".join, zip(*reversed(lanes), strict=True))) or [""] * len(ops)


def passing_below(arrows: str) -> str:
    return "".join("│" if char in "│╭↗" else " " for char in arrows)
