"""The places where a profile spends its time: its hot loops, and the Java code outside them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.description import describe_loop, describe_stretch, recursion_depth
from asmview.code.harness import loads_is_done
from asmview.isa.timing import latency
from asmview.profile.heat import HotBody, heat
from asmview.profile.loops.compiled import CompiledLoop
from asmview.profile.results import Place, Profile

HOT_PLACE = 5.0  # percent of the samples
HOT_LOOP = 10.0  # of them, for a loop to be what a benchmark is about
# The loops before and after an unrolled one cover its lines, give or take a stray tag.
_SAME_LINES = 0.6
_COOL = 0.25  # of an inner loop's samples. An outer loop with fewer does no work of its own.
_MOST_PLACES = 12  # Cooler groups of loops hardly ever add up to a hot place.
_PADDING = 4  # instructions, the most nops that align a jump's target
_SLOWEST_CYCLE = 2.0  # nanoseconds, which leaves room for a few cache misses
_PRINTED = 0.8  # of the samples in Java code. JMH never prints the last few percent.


def places_of(bodies: Sequence[HotBody], loops: list[CompiledLoop], warm: frozenset[Op]) -> list[Place]:
    copies = sorted(
        (copy for body in bodies if body.is_java for copy in _copies(body)), key=lambda x: -heat(x.ops)
    )
    groups: list[list[CompiledLoop]] = []
    for copy in copies:
        if group := next((group for group in groups if _belongs(copy, group)), None):
            group.append(copy)
        elif len(groups) < _MOST_PLACES:
            groups.append([copy])
    places = (_place(group, loops, warm) for group in groups if sum(heat(x.ops) for x in group) >= HOT_PLACE)
    return sorted(places, key=lambda place: -place.share)


def outside(profile: Profile, places: list[Place]) -> Place:
    inside = {op for place in places for op in place.members}
    members = frozenset(op for body in profile.bodies if body.is_java for op in body.ops) - inside
    share = sum(x.share for x in profile.samples if x.owner.kind == "java" and x.op not in inside)
    return Place(members=members, share=share, description=describe_stretch(members & profile.warm))


def slow_shares(profile: Profile, place: Place) -> dict[str, float]:
    """For each slow instruction that runs there, by mnemonic, the share on it or just after it."""
    slow: dict[str, list[Op]] = defaultdict(list)
    for op in place.description.ops:
        if op.effect.slow:
            slow[op.effect.op].append(op)
    return {name: heat(profile.with_skid(ops)) for name, ops in slow.items()}


def is_printed(profile: Profile, part: float = _PRINTED) -> bool:
    java = [sample for sample in profile.samples if sample.owner.kind in ("java", "interpreter")]
    return sum(sample.share for sample in java if sample.is_printed) >= part * sum(x.share for x in java) > 0


def recursive_calls(profile: Profile) -> dict[str, tuple[int, Op]]:
    """For each method, its hot call to itself that is deepest in its own frames."""
    calls = sorted(
        ((recursion_depth(profile.body_of[op], op), op) for op in profile.warm if op.effect.kind == "call"),
        key=lambda call: (call[0], call[1].line),
    )
    names = Counter(body.owner.name for body in profile.bodies)
    # A call that names no class may as well go to an overload, where one is printed.
    return {
        op.stack[0]: (depth, op) for depth, op in calls if depth > 1 or (depth and names[op.stack[0]] == 1)
    }


def runs_once(profile: Profile, place: Place) -> bool:
    """Whether an operation is too short to run this code often. A loop may be printed in part."""
    if any(op in place.members for _, op in recursive_calls(profile).values()):
        return False
    jumps = (op for op in place.description.ops if op.effect.kind == "jump" and op.leads_to is None)
    if any((op.destination or 0) < (op.instruction.address or 0) for op in jumps):
        return False
    cycles = sum(max(1, latency(op.effect)) for op in place.description.ops)
    return profile.price is not None and place.share * profile.price <= cycles * _SLOWEST_CYCLE


def overlap(first: frozenset[object], second: frozenset[object]) -> float:
    return len(first & second) / max(len(first | second), 1)


def two_way_jumps(profile: Profile, place: Place) -> list[Op]:
    """The program's conditional jumps whose two arms both run here. The test that ends a loop has one."""
    running = set(place.description.ops) | (place.members & profile.warm if not place.method else set())
    found = []
    for op in place.description.having("conditional jump"):
        body = profile.body_of[op]
        starts = [*body.after(op, 1), *filter(None, [body.target(op)])]
        arms = [next((x for x in [y, *body.after(y, _PADDING)] if x.effect.kind != "nop"), y) for y in starts]
        if len(arms) == 2 and running.issuperset(arms) and op.category in ("integer", "type checks"):
            found.append(op)
    return found


def _copies(body: HotBody) -> Iterator[CompiledLoop]:
    """Its sampled loops, without JMH's own."""
    loops = {header: CompiledLoop(body, cycle) for header, cycle in body.cycles.items()}
    loops = {
        at: x for at, x in loops.items() if heat(x.ops) and not any(loads_is_done(body, op) for op in x.ops)
    }
    for header, outer in list(loops.items()):
        inner = loops.get(outer.cycle.children[0]) if len(outer.cycle.children) == 1 else None
        if inner and _is_arm(inner, outer):
            own = tuple(sorted(inner.cycle.own + outer.cycle.own))
            loops[header] = CompiledLoop(body, replace(inner.cycle, own=own))
            del loops[outer.cycle.children[0]]
    return iter(loops.values())


def _is_arm(inner: CompiledLoop, outer: CompiledLoop) -> bool:
    """Two arms that each jump back look like a nest, but the hotter outer one never restarts the counter."""
    compared = {name for op in inner.ops if op.effect.kind == "compare" for name in op.effect.reads}
    counters = {op.effect.writes for op in inner.ops if op.effect.step} & compared
    is_left_alone = all(op.effect.writes not in counters and op.effect.kind != "call" for op in outer.ops)
    return bool(counters) and is_left_alone and heat(outer.ops) > heat(inner.ops)


def _belongs(copy: CompiledLoop, group: list[CompiledLoop]) -> bool:
    """Another copy of the same lines, or a cool loop around one, as C2 adds to poll for safepoints."""
    around = any(each.body is copy.body and each.cycle.header in copy.cycle.children for each in group)
    return (
        _is_copy(copy, group[0])
        or _is_copy(group[0], copy)
        or (around and heat(copy.ops) < _COOL * heat(group[0].ops))
    )


def _is_copy(copy: CompiledLoop, loop: CompiledLoop) -> bool:
    """A stray tag can make a copy seem the loop of the method that its own is inlined into."""
    if copy.holders[-1:] == loop.holders[-1:]:
        return overlap(copy.covers, loop.covers) >= _SAME_LINES
    if copy.cycle.children or loop.cycle.children:
        return False
    inlined = frozenset(each for each in copy.covers if each[0] != copy.method)
    return (
        any(method == loop.method for method, _ in inlined) and overlap(inlined, loop.covers) >= _SAME_LINES
    )


def _nested(group: list[CompiledLoop]) -> Iterator[Op]:
    """The ops of other loops inside these. Each loop is visited once, however deep they nest."""
    own = {copy.ops[0] for copy in group}
    waiting = [(copy.body, header) for copy in group for header in copy.cycle.children]
    for body, header in waiting:
        cycle = body.cycles[header]
        if body.ops[cycle.own[0]] not in own:
            yield from (body.ops[position] for position in cycle.own)
            waiting += [(body, child) for child in cycle.children]


def _place(group: list[CompiledLoop], loops: list[CompiledLoop], warm: frozenset[Op]) -> Place:
    hottest, members = group[0], frozenset(op for copy in group for op in copy.ops)
    named = next((x for x in group if x.method != hottest.method and _is_copy(hottest, x)), hottest)
    return Place(
        root=hottest.body.owner.name,
        method=named.method,
        line=named.source_line,
        covers=named.covers,
        members=members,
        nested=frozenset(_nested(group)),
        share=heat(members),
        description=describe_loop(hottest.body, hottest.cycle, warm),
        loops=[loop for loop in loops if loop.ops[0] in members],
    )
