"""The state of each routine, and the lines that prove it."""

from collections import defaultdict

from msgspec import Struct, field
from msgspec.structs import replace

from asmview.code.body import Op
from asmview.code.calls import bytecode_of
from asmview.code.catalogue import BY_NAME, COLD_CALLS
from asmview.code.names import NAMELESS_JAVA, SymbolKind, java_name, method_part
from asmview.code.scopes import frames_of
from asmview.model.code import Comment, Frame
from asmview.profile.costs import cost_of
from asmview.profile.decisions import logged_inlining
from asmview.profile.heat import SKID, HotBody, heat, is_hot, share_of
from asmview.profile.results import WAITING, Capture, Home, Routine, Sample, Sighting, State, Traces
from asmview.profile.statistics import sampling_error
from asmview.units import totals

# A row this small, of a method that the hot code inlines, is a leftover of the warm-up.
_LEFTOVER = 0.5
_WORTH_NAMING = 0.1  # percent of the samples, for a method that only calls others


class _Presence(Struct, eq=False):
    kind: SymbolKind
    background: str | None = None
    own: float = 0.0
    called: float = 0.0
    compilers: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    home: Home | None = None
    call: Sighting | None = None
    call_is_hot: bool = False
    inline: Sighting | None = None
    inline_weight: float = -1.0
    host: str | None = None  # the compiler of the code that it is inlined into
    in_other_roots: bool = False
    as_root: set[Frame] = field(default_factory=set)
    in_itself: set[Frame] = field(default_factory=set)
    calls_itself: bool = False
    is_static: bool = False
    # A call stack shows these without a line or an instruction to cite.
    tops_a_stack: bool = False
    inlined_in_a_stack: bool = False

    @property
    def state(self) -> State:
        # A bridge or an overload is inlined into a method of its own name, but at other bytecodes.
        recursive = self.calls_itself or bool(self.as_root & self.in_itself)
        called = self.home is not None or self.call_is_hot or self.tops_a_stack
        inlined = self.inline is not None or self.inlined_in_a_stack
        if inlined and not called:
            return "inlined"
        if inlined and (self.in_other_roots or recursive):
            return "both" if self.called >= _LEFTOVER or self.call_is_hot else "inlined"
        return "called" if called else "unseen"


def routines_of(capture: Capture, price: float | None) -> list[Routine]:
    found, samples = _Survey(capture).routines, capture.samples
    estimated = all(body.measured for body in capture.bodies if body.is_java)
    routines = []
    for name, each in found.items():
        state = each.state
        if state == "unseen" or name == NAMELESS_JAVA.name:
            continue
        share = each.own if each.own or each.home or (estimated and each.inline and samples) else None
        compilers = sorted(each.compilers, key=lambda compiler: -each.compilers[compiler]) or (
            [each.host] if each.host else []
        )
        routines.append(
            Routine(
                name=name,
                state=state,
                share=share if samples else None,
                cost=None if each.background else cost_of(share, price),
                error=None if share is None else sampling_error(share, capture.sample_count),
                kind=each.kind,
                compilers=tuple(compilers),
                background=each.background,
                called_share=each.called,
                home=each.home,
                call=each.call,
                inline=each.inline if state != "called" else None,
                is_static=each.is_static,
            )
        )
    return sorted(routines, key=lambda routine: (-(routine.share or 0), routine.name))


def with_totals(routines: list[Routine], totals: dict[str, float], traces: Traces | None) -> list[Routine]:
    """With the methods that only call others, which have no samples of their own."""
    if not traces:
        return routines

    def completed(routine: Routine) -> Routine:
        is_unknown = routine.kind == "java" and not traces.shows_inlining and not routine.home
        state = "seen" if is_unknown or routine.name.startswith("[") else routine.state
        return replace(routine, state=state, total=totals.get(routine.name))

    named = {routine.name for routine in routines}
    java = {frame.method for sample in traces.samples if sample.frames for frame in sample.callers}
    callers = [
        Routine(name, "seen", 0.0, None, None, "java" if name in java else "native", total=total)
        for name, total in sorted(totals.items(), key=lambda item: -item[1])
        if name not in named and total >= _WORTH_NAMING and not name.startswith("[")
    ]
    return [*map(completed, routines), *callers]


def waiting_row(cost: float) -> Routine:
    return Routine(WAITING, "unseen", share=None, cost=cost, error=None, kind="unresolved")


def _is_cold_copy(body: HotBody, op: Op) -> bool:
    """Any loop that loads and stores may follow the frame of an arraycopy, so only a sampled one counts."""
    loops = (ops for _, ops in body.innermost() if op in ops)
    return op.routine == "arraycopy" and body.measured and not any(map(heat, loops))


def _line_of(method: str, comment: Comment) -> int | None:
    printed = zip(comment.frames, comment.frame_lines, strict=True)
    return next((line for frame, line in printed if java_name(frame.method) == method), None)


def _static_methods(capture: Capture) -> set[str]:
    """By the JIT's log. Without it, a static call is taken to stay in its caller's class or an outer one."""
    if capture.jit_log:
        statics = {java_name(each.callee) for each in capture.jit_log if each.is_static}
        return statics - {java_name(each.callee) for each in capture.jit_log if not each.is_static}
    found = set()
    for op in (op for body in capture.bodies for op in body.ops if op.frames):
        if (tag := op.instruction.comment.bytecode) and tag.opcode == "invokestatic":
            holder = op.frames[-1].method.partition("::")[0]
            found |= {f"{each}::{tag.detail}" for each in (holder, holder.partition("$")[0])}
    return found


class _Survey:
    def __init__(self, capture: Capture) -> None:
        self.routines: dict[str, _Presence] = {}
        bodies = capture.bodies
        for sample in capture.samples:
            self._count(sample)
        for symbol, home in capture.homes:
            each = self._get(symbol.name, symbol.kind)
            each.home = each.home or home
        by_method = defaultdict(list)
        for name, each in self.routines.items():
            if each.kind == "java" and each.home:
                by_method[method_part(name)].append(each)
        for name in _static_methods(capture):
            self._get(name, "java").is_static = True
        for body in bodies:
            if body.is_java:
                self._note_frames(body)
            for op in body.ops:
                if op.idiom and op.routine and not _is_cold_copy(body, op):
                    weight = heat([op, *body.after(op, SKID)])
                    self._inlined(
                        op.routine, "runtime", Sighting(op.line, op, op.frames), weight, body
                    ).in_other_roots = True
                elif op.effect.kind == "call":
                    self._note_call(body, op, by_method)
        for body, proof in logged_inlining(capture.jit_log or (), bodies):
            if not (each := self._get(proof.frames[-1].method, "java")).inline:
                self._inlined(proof.frames[-1].method, "java", proof, 0, body)
                each.in_other_roots = proof.frames[-1].method != body.owner.name

    def _get(self, name: str, kind: SymbolKind) -> _Presence:
        if name not in self.routines:
            self.routines[name] = _Presence(kind)
        return self.routines[name]

    def _count(self, sample: Sample) -> None:
        owner = self._get(sample.owner.name, sample.owner.kind)
        owner.called += sample.share
        owner.background = sample.owner.background
        if sample.owner.compiler:
            owner.compilers[sample.owner.compiler] += sample.share
        kind: SymbolKind = "runtime" if sample.op and sample.op.routine else "java"
        self._get(sample.stack[-1], kind).own += sample.share
        if not sample.op and (sample.frames or sample.callers or sample.owner.kind in ("gc", "untimed")):
            owner.tops_a_stack = True
            for frame in sample.frames[1:]:
                inlined = self._get(frame.method, "java")
                inlined.inlined_in_a_stack = True
                inlined.in_other_roots |= inlined is not owner

    def _note_frames(self, body: HotBody) -> None:
        weights = totals((op.scope, share_of(op)) for op in body.sampled)
        lead = body.listing.lead
        self._note_scope(body, body.ops[0], lead, frames_of(body, lead.frames, False), 0.0)
        for op in body.ops:
            comment = op.instruction.comment
            if comment.frames:
                self._note_scope(body, op, comment, op.frames, weights[op.position])

    def _note_scope(
        self, body: HotBody, op: Op, comment: Comment, frames: tuple[Frame, ...], weight: float
    ) -> None:
        if not frames:
            return
        root = self._get(frames[0].method, "java")
        root.as_root.add(frames[0])
        for depth, frame in enumerate(frames[1:], 1):
            each = self._get(frame.method, "java")
            if weight > each.inline_weight and (line := _line_of(frame.method, comment)):
                self._inlined(frame.method, "java", Sighting(line, op, frames, depth), weight, body)
            if each is root:
                if frame.bci >= 0:
                    each.in_itself.add(frame)
            else:
                each.in_other_roots = True

    def _inlined(
        self, name: str, kind: SymbolKind, proof: Sighting, weight: float, body: HotBody
    ) -> _Presence:
        each = self._get(name, kind)
        if weight > each.inline_weight:
            each.inline, each.inline_weight, each.host = proof, weight, body.owner.compiler
        return each

    def _note_call(self, body: HotBody, op: Op, by_method: dict[str, list[_Presence]]) -> None:
        hot = is_hot(body, op)
        tagged = next((each for each in [op, *body.after(op, 1)] if each.scope is not None), op)
        proof = Sighting(op.line, op, tagged.frames)
        bytecode = bytecode_of(body, op)
        if op.callee and not COLD_CALLS.search(op.callee):
            callees = [self._get(op.callee, "runtime" if op.callee in BY_NAME else "native")]
            # A slow path's call counts only if its target has samples, and so a row, of its own.
            callees[0].call_is_hot |= hot and not (op.callee in BY_NAME and BY_NAME[op.callee].slow_path)
        elif not op.callee and bytecode and bytecode.opcode.startswith("invoke"):
            # The tag names no class, so it shows where a method with a row is called, and no more.
            callees = by_method.get(bytecode.detail, [])
            if any(each.is_static for each in callees):
                callees = [x for x in callees if x.is_static == (bytecode.opcode == "invokestatic")]
            if (
                op.frames[1:]
                and op.frames[-1].method == op.frames[0].method
                and method_part(op.frames[0].method) == bytecode.detail
            ):
                self._get(op.frames[0].method, "java").calls_itself = True
        else:
            return
        for each in callees:
            if not each.call and (hot or not body.measured):
                each.call = proof
