"""Who calls or inlines one routine, and which instructions are its own."""

from collections import defaultdict
from itertools import groupby
from typing import Literal

from msgspec import Struct

from asmview.code.body import Op
from asmview.code.calls import bytecode_of
from asmview.code.names import method_part
from asmview.profile.decisions import is_target
from asmview.profile.heat import HotBody, heat, is_hot
from asmview.profile.results import Profile, Routine, SiteDecision


class Use(Struct, frozen=True):
    how: Literal["inlined into", "called by"]
    method: str
    source_line: int | None
    share: float | None  # of the inlined code. A callee's time cannot be divided among its callers.
    op: Op


def matching(profile: Profile, text: str) -> list[Routine]:
    """The routines of that name, of that method name, or failing those with that text in their name."""
    routines, wanted = profile.routines, text.lower()
    return (
        [routine for routine in routines if routine.name == text]
        or [routine for routine in routines if routine.name.endswith((f"::{text}", f".{text}", f"${text}"))]
        or [
            routine
            for routine in routines
            if wanted in routine.name.lower() or wanted in routine.name.lower().replace("::", ".")
        ]
    )


class Mentions:
    """The instructions that have to do with each routine, found in one pass."""

    def __init__(self, profile: Profile) -> None:
        self._own: dict[str, list[tuple[HotBody, Op]]] = defaultdict(list)
        self._invoking: dict[str, list[tuple[HotBody, Op]]] = defaultdict(list)  # by the method alone
        self._decided = {each.call: each for each in profile.decisions if each.call}
        for body in profile.bodies:
            for op in body.ops:
                for name in {*op.stack, op.callee or op.stack[0]}:
                    self._own[name].append((body, op))
                if op.effect.kind == "call" and not op.callee and (bytecode := bytecode_of(body, op)):
                    self._invoking[bytecode.detail].append((body, op))

    def code_of(self, routine: Routine) -> list[tuple[HotBody, list[Op]]]:
        """Its own instructions and the calls that name it, body by body."""
        groups = (list(own) for _, own in groupby(self._own[routine.name], key=lambda each: each[0].ops[0]))
        return [(own[0][0], [op for _, op in own]) for own in groups]

    def uses_of(self, routine: Routine) -> list[Use]:
        sites: dict[tuple[str, int | None], list[Op]] = defaultdict(list)
        for _, op in self._own[routine.name]:
            if routine.state != "called" and routine.name in op.stack[1:]:
                depth = op.stack.index(routine.name, 1)
                sites[op.stack[depth - 1], op.frames[depth - 1].line if op.frames else None].append(op)
        inlined = [Use("inlined into", *site, heat(ops) or None, ops[0]) for site, ops in sites.items()]
        return [*sorted(inlined, key=lambda use: -(use.share or 0)), *self.calls_of(routine)]

    def calls_of(self, routine: Routine) -> list[Use]:
        calls: dict[tuple[str, int | None], Use] = {}
        named = [each for each in self._own[routine.name] if each[1].callee == routine.name]
        invoking = [x for x in self._invoking[method_part(routine.name)] if self._may_call(*x, routine)]
        for body, op in [*named, *invoking]:
            if routine.state != "inlined" and (is_hot(body, op) or not body.measured):
                site = (op.frames[-1].method, op.frames[-1].line) if op.frames else (body.owner.name, None)
                calls.setdefault(site, Use("called by", *site, None, op))
        return list(calls.values())

    def _may_call(self, body: HotBody, call: Op, routine: Routine) -> bool:
        """A call's tag names no class, so it may be to another method of that name."""
        if decided := self._decided.get(call):
            return is_target(routine, decided)
        tag = bytecode_of(body, call)
        return not routine.is_static or (tag is not None and tag.opcode == "invokestatic")


def decisions_on(profile: Profile, routine: Routine) -> list[SiteDecision]:
    """One for each call site and outcome. Hot calls come first, then the other sites in sampled code."""
    own = sorted(
        (x for x in profile.decisions if is_target(routine, x)), key=lambda x: (not x.call, not x.site)
    )
    sites: dict[object, SiteDecision] = {}
    for each in own:
        sites.setdefault((each.decision.path[-1], each.inlined, each.reason.text), each)
    return list(sites.values())
