"""The tables that call stacks give: the hot calls, callers and callees, and the lines that allocate."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import NamedTuple, TypeVar

from asmview.code.names import is_java_method, is_jdk
from asmview.compare.calls import Branch, stops_of
from asmview.compare.pair import Pair
from asmview.model.code import Frame
from asmview.profile.calls import neighbours, tree_of, without_rounds
from asmview.profile.costs import cost_of
from asmview.profile.results import Call, CallPath, Profile
from asmview.render.document import Block, Cell, Column, Table
from asmview.render.views.common import WORTH_A_ROW, bar_cell, cost_cell, delta_cell, place_name, share_cell
from asmview.render.views.frame_links import stack_key
from asmview.units import counted, figure, listed

T = TypeVar("T")
SHORT_TREE, LONG_TREE = 12, 60  # rows
_PASSES_ON = 0.9  # of its time to one callee: such a method of others' code is left out
_PER_LEVEL = (
    0.9  # A call weighs this much less for each level, so that one deep chain does not fill the tree.
)
_LEAST_ROW = 0.03  # of the whole, in a short tree
_LEAST_REST = 2.0  # percent of the whole. Less would put such a row below nearly every call.
_ROUNDING = 1e-9  # percent of the samples, by which two sums of the same shares can differ
_MOST_NEIGHBOURS = 8
_MOST_ALLOCATIONS = 3
_BAR = Column(kind="bar", optional=True)


class _Node(NamedTuple):
    method: str
    weight: float
    is_key: bool  # It is always shown, and so is what it calls.


def _outline(
    root: T, describe: Callable[[T], _Node], callees: Callable[[T], list[T]], most: int
) -> list[tuple[T, int, bool]]:
    """The heaviest calls, each with its depth and whether some are left out above it."""
    least = describe(root).weight * _LEAST_ROW * min(SHORT_TREE / most, 1)
    rows: list[tuple[T, int, bool, float]] = []

    def visit(call: T, caller: _Node, depth: int, is_far: bool, ceiling: float, is_inside: bool) -> None:
        node, below = describe(call), callees(call)
        is_again = node.method == caller.method  # an overload or a recursion
        passes_on = bool(below) and describe(below[0]).weight >= _PASSES_ON * node.weight
        is_inside = is_inside and (is_jdk(node.method) or not is_java_method(node.method))
        is_shown = not is_again and not is_inside and (node.is_key or caller.is_key or not passes_on)
        if is_shown:
            ceiling = min(node.weight * _PER_LEVEL**depth, ceiling)
            rows.append((call, depth, is_far, ceiling))
        # The insides of the JDK and of the JVM tell little, but what a sort or a stream calls back does.
        is_deep = is_jdk(node.method) and is_jdk(caller.method) and most <= SHORT_TREE
        is_inside = is_inside or (is_shown and is_deep)
        if not is_shown or node.method.startswith("[") or is_java_method(node.method):
            for each in (each for each in below if describe(each).weight >= least):
                is_below_far = not is_shown and (is_far or not is_again)
                visit(each, node, depth + is_shown, is_below_far, ceiling, is_inside)

    visit(root, _Node("", 0, is_key=True), 0, False, describe(root).weight, False)
    kept = sorted(sorted(range(len(rows)), key=lambda place: -rows[place][3])[:most])
    return [rows[place][:3] for place in kept]


def _with_rests(
    shown: list[tuple[T, int, bool]],
    row: Callable[[T, int, bool], list[Cell]],
    rest: Callable[[T, list[T], int], list[Cell] | None],
) -> list[list[Cell]]:
    """The rows. Below the callees of each call is one for what they leave of it, if `rest` makes that."""
    rows: list[list[Cell] | None] = []
    callers: list[tuple[T, list[T]]] = []

    def close(depth: int) -> None:
        while len(callers) > depth:
            caller, callees = callers.pop()
            rows.append(rest(caller, callees, len(callers) + 1) if callees else None)

    for call, depth, is_far in shown:
        close(depth)
        if callers:
            callers[-1][1].append(call)
        callers.append((call, []))
        rows.append(row(call, depth, is_far))
    close(0)
    return list(filter(None, rows))


def _name(text: str, stacks: Iterable[Iterable[str]], depth: int, is_far: bool) -> Cell:
    return Cell(f"… {text}" if is_far else text, selects=list(map(stack_key, stacks)), indent=depth)


def _stack_of(call: Call, root: Call) -> list[str]:
    """The methods from the root down to a call, or none. No call is heavier than its caller."""
    if root is call:
        return [root.method]
    below = (_stack_of(call, each) for each in root.calls if each.share >= call.share - _ROUNDING)
    return next(([root.method, *stack] for stack in below if stack), [])


def _has(root: Call, stack: list[str], share: float) -> bool:
    """Whether the call at the end of this stack has this share."""
    if len(stack) == 1:
        return abs(root.share - share) <= _ROUNDING
    return any(_has(each, stack[1:], share) for each in root.calls if each.method == stack[1])


def calls_table(profile: Profile, unit: str) -> Callable[[int], list[Block]] | None:
    """What makes it with so many rows. All levels of a recursion are one row, or they would fill it."""
    paths = [CallPath(without_rounds(each.frames), each.sample) for each in profile.paths]
    whole, root = profile.calls, tree_of(paths, profile.traces.price if profile.traces else None)
    if not whole or not root:
        return None

    def describe(call: Call) -> _Node:
        return _Node(call.method, call.share, profile.own.holds(call.method))

    def row(call: Call, depth: int, is_far: bool) -> list[Cell]:
        own = call.share - sum(each.share for each in call.calls)
        # Beside the total of several lines, the hottest of them would seem to have it all.
        is_one_line = any(each.share >= _PASSES_ON * call.share for each in call.calls)
        line = call.line if is_one_line and profile.own.holds(call.method) else None
        # A link leads to the figure that it shows, and no one frame of the flame graph is a whole recursion.
        stacks = [stack for stack in [_stack_of(call, root)] if _has(whole, stack, call.share)]
        name = _name(place_name(call.method, line), stacks, depth, is_far)
        total = [share_cell(call.share), bar_cell(call.share), cost_cell(call.cost, unit)]
        return [name, *total, share_cell(own if own >= WORTH_A_ROW / 10 else None)]

    def rest(call: Call, shown: list[Call], depth: int) -> list[Cell] | None:
        left = sum(each.share for each in call.calls) - sum(each.share for each in shown)
        cost = cost_cell(call.cost and call.cost * left / call.share, unit)
        cells = [Cell("other calls", "dim", indent=depth), share_cell(left), bar_cell(left), cost, Cell("")]
        return cells if left >= _LEAST_REST else None

    def table(most: int) -> list[Block]:
        shown = _outline(root, describe, lambda call: list(call.calls), most)
        totals = [Column("Total", "number"), _BAR, Column(f"Total {unit}/op", "number")]
        return [
            Table([Column("Call", "name"), *totals, Column("Own", "number")], _with_rests(shown, row, rest))
        ]

    return table


def call_pairs_table(pair: Pair) -> Callable[[int], list[Block]] | None:
    """What makes it with so many rows: the calls whose total differs most, in cost or else in share."""
    slow, fast = (pair.sides.of(side).traced for side in (pair.slower, pair.slower.other))
    if not slow or not fast:
        return None
    prices = [side.traces.price if side.traces else None for side in (slow, fast)]
    is_priced, by_gap = all(prices), all(prices) and pair.score.significant
    nodes: dict[int, _Node] = {}
    root = Branch(
        *(
            stops_of(x, price if is_priced and price else 1)
            for x, price in zip((slow, fast), prices, strict=True)
        )
    )

    def describe(branch: Branch) -> _Node:
        if id(branch) not in nodes:  # Every length of the table walks the same branches.
            nodes[id(branch)] = node_of(branch)
        return nodes[id(branch)]

    def node_of(branch: Branch) -> _Node:
        """The sides part where a method that both have calls one that only one has."""
        largest = max(branch.paired_callees, key=lambda each: abs(each.gap), default=branch)
        parts = all(branch.costs) and not all(largest.costs)
        weight = abs(branch.gap) if by_gap else max(branch.costs)
        return _Node(branch.method, weight, parts or slow.own.holds(branch.method))

    def callees(branch: Branch) -> list[Branch]:
        return sorted(branch.paired_callees, key=lambda each: -describe(each).weight)

    def amounts(*costs: float) -> list[Cell]:
        a, b = pair.slower.both(*costs)
        if not is_priced:
            return [share_cell(a), share_cell(b)]
        return [cost_cell(a, pair.unit), cost_cell(b, pair.unit), delta_cell(b - a, False, pair.unit)]

    def row(branch: Branch, depth: int, is_far: bool) -> list[Cell]:
        stacks = dict.fromkeys(stop.keys[: stop.at + 1] for stop in (*branch.slow, *branch.fast))
        return [_name(branch.method, stacks, depth, is_far), *amounts(*branch.costs)]

    def rest(branch: Branch, shown: list[Branch], depth: int) -> list[Cell] | None:
        left = reduce(Branch.without, shown, branch)
        weight = abs(left.gap) if by_gap else max(left.costs)
        is_notable = 100 * weight >= _LEAST_REST * describe(root).weight
        return [Cell("rest", "dim", indent=depth), *amounts(*left.costs)] if is_notable else None

    measure = f"{pair.unit}/op" if is_priced else "share"
    columns = [Column("Call", "name"), *(Column(f"Total in {x}, {measure}", "number") for x in "AB")]
    columns += [Column("Δ", "number")] if is_priced else []
    return lambda most: [Table(columns, _with_rests(_outline(root, describe, callees, most), row, rest))]


def neighbours_tables(profile: Profile, method: str, unit: str) -> Iterator[Block]:
    """Shares are of all the samples, so each table adds up to the method's total, with its own time."""
    callers, callees = neighbours(profile.paths, method)
    price = profile.traces.price if profile.traces else None

    def rows(shares: dict[Frame, float], noun: str) -> Iterator[list[Cell]]:
        ranked = sorted(shares.items(), key=lambda item: -item[1])
        for frame, own in ranked[:_MOST_NEIGHBOURS]:
            name = Cell(frame.method, selects=[("method", frame.method)])
            yield [name, Cell(str(frame.line or "")), share_cell(own), cost_cell(cost_of(own, price), unit)]
        if rest := sum(own for _, own in ranked[_MOST_NEIGHBOURS:]):
            name = Cell(counted(len(ranked) - _MOST_NEIGHBOURS, f"other {noun}"), "dim")
            yield [name, Cell(""), share_cell(rest), cost_cell(cost_of(rest, price), unit)]

    measures = [Column("Total", "number"), Column(f"Total {unit}/op", "number")]
    if callers:
        yield Table(
            [Column("Caller", "name"), Column("At its line", "number"), *measures],
            list(rows(callers, "caller")),
        )
    if callees:
        yield Table(
            [Column("Callee", "name"), Column("From line", "number"), *measures],
            list(rows(callees, "callee")),
        )


def allocations_table(profile: Profile, title: str = "Allocates") -> Iterator[Block]:
    lines = profile.allocations
    rows = [
        [
            Cell(place_name(each.method, each.line), selects=[("line", each.method, each.line)]),
            share_cell(each.share),
            Cell(figure(each.bytes) if each.bytes else "", value=each.bytes),
            Cell(listed([name.rpartition(".")[2] for name in each.classes], _MOST_ALLOCATIONS)),
        ]
        for each in lines[:_MOST_ALLOCATIONS]
    ]
    if rest := lines[_MOST_ALLOCATIONS:]:
        size = sum(each.bytes or 0 for each in rest)
        name = Cell(counted(len(rest), "other line"), "dim")
        rows.append(
            [name, share_cell(sum(x.share for x in rest)), Cell(figure(size) if size else ""), Cell("")]
        )
    if rows:
        columns = [Column(title, "name"), Column("Of the bytes", "number"), Column("B/op", "number")]
        yield Table([*columns, Column("Classes", optional=True)], rows)
