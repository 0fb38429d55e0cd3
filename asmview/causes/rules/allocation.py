"""One side allocates more, or more often."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from asmview.causes.case import HOLDS_PLACE, Case, Match
from asmview.causes.excess import Excess, Pattern, excesses
from asmview.causes.facts import (
    ALONE,
    Answers,
    CannotTell,
    Evidence,
    Facts,
    Found,
    Remedy,
    Seen,
    Site,
    Words,
    cite,
    cite_routine,
    site_in,
    site_of,
)
from asmview.causes.samples import either
from asmview.code.allocations import New, made_by
from asmview.code.body import WORK, Op
from asmview.code.description import FEATURES
from asmview.code.flow import on_every_trip
from asmview.code.idioms import ALLOCATING
from asmview.code.threads import GC, PAGE_FAULTS
from asmview.compare.sides import Both, Side, contrast
from asmview.model.log import ALLOCATED, Score
from asmview.profile.advice import Advice, Edit
from asmview.profile.costs import MATTERS
from asmview.profile.heat import HotBody, heat
from asmview.profile.loops.places import HOT_LOOP, is_printed
from asmview.profile.results import Profile, Routine, Sample
from asmview.units import figure

_SMALLEST_OBJECT = 16  # bytes
_MORE_BYTES = 0.1  # of the larger volume. -prof gc varies by less between runs.
_RARE = 0.25  # of the other side's cost of allocation
_BEFORE_BUMP, _AFTER_BUMP = 4, 8  # instructions around the step of the free pointer that make an allocation
_SUBJECT = "With zeroing, barriers and GC, allocation"
_BOXING = re.compile(r"java\.lang\.(?:Integer|Long|Double|Float|Short|Character)::valueOf")
_COMPILES_PATTERN = re.compile(
    r"java\.util\.regex\.Pattern::(?:<init>|compile|expr|sequence|atom|clazz|group0)"
)
_is_bump = FEATURES["allocation"]


def _may_allocate(op: Op) -> bool:
    """An allocation that was removed keeps its tag, but not its prefetch or its slow path."""
    return op.callee == "allocation" or op.effect.kind == "prefetch"


class _Bump(NamedTuple):
    op: Op
    every_trip: bool | None  # None outside a hot loop
    allocated: New


class MoreBytes(Facts, frozen=True):
    volumes: Both[Score]
    bump: _Bump | None  # the hottest of the side with more

    def words(self) -> Words:
        evidence = [
            Evidence(side, each.line, f"{figure(each.value)} bytes per operation")
            for side, each in self.volumes.items()
        ]
        sizes = contrast(Side.A, *(f"{round(each.value):,} bytes" for each in self.volumes))
        return Words(
            f"Each operation allocates {sizes}",
            evidence,
            _SUBJECT,
            advice=_advice(self.bump.allocated) if self.bump else (),
        )


class EveryTrip(Facts, frozen=True):
    bumps: Both[_Bump]
    rarely: bool  # on the other side

    def words(self) -> Words:
        path = "only on a rare path" if self.rarely else "only on some paths"
        evidence = [cite(side, bump.op, f"allocates {bump.allocated}") for side, bump in self.bumps.items()]
        return Words(
            f"The hot loop allocates {contrast(self.side, 'on every trip', path)}",
            evidence,
            _SUBJECT,
            advice=_advice(self.bumps.of(self.side).allocated),
        )


class MoreBumps(Facts, frozen=True):
    excess: Excess
    allocated: New
    is_same_source: bool  # Then it is the other side's compiler that has done away with some.

    def words(self) -> Words:
        headline = self.excess.headline(f"allocates {self.allocated}", "allocates more often")
        reason = "A compiler can take the memory for several objects at once, or leave some of them out."
        return Words(
            headline,
            self.excess.evidence("allocation"),
            _SUBJECT,
            reason if self.excess.fewest and self.is_same_source else "",
            advice=_advice(self.allocated),
        )

    def remedies(self) -> Iterator[Remedy]:
        if self.is_same_source:
            yield Remedy(self.side.other, ("-XX:-DoEscapeAnalysis",))


class Allocates(Facts, frozen=True):
    bump: _Bump | None
    routine_of_jvm: Routine | None
    volume: Score | None
    is_all: bool  # Nothing else is allocated, for all that the listings show.

    def words(self) -> Words:
        evidence = [cite(self.side, self.bump.op, f"allocates {self.bump.allocated}")] if self.bump else []
        if self.routine_of_jvm:
            evidence += cite_routine(self.side, self.routine_of_jvm)
        what = "objects"
        if self.bump:
            new = self.bump.allocated
            what = (
                str(new) if self.is_all else f"objects, such as {new}" if new.name or new.is_array else what
            )
        if self.volume:
            what = f"{round(self.volume.value):,} bytes for each operation"
        return Words(
            f"The hot code allocates {what}",
            evidence,
            "With GC, allocation",
            advice=_advice(self.bump.allocated) if self.bump else (),
        )


def _advice(new: New) -> list[Advice]:
    op = new.maker
    boxes, compiles = (any(map(each.fullmatch, op.stack)) for each in (_BOXING, _COMPILES_PATTERN))
    return [
        Edit(
            "These objects box numbers. Keep the numbers in primitive variables, arrays and streams.",
            op,
            boxes,
        ),
        Edit(
            "This is part of compiling a regular expression. Compile it once, into a static final Pattern.",
            None,
            compiles,
        ),
        Edit("Reuse the array, if each one is done with before the next is made.", op, new.is_array),
        Edit(
            "Reuse the object, or keep it within the methods that are inlined here. "
            "The JIT can leave out an object that is never stored or passed on.",
            op,
            not boxes,
            helps_compiler=True,
        ),
    ]


def find_alone(profile: Profile) -> Iterator[Seen]:
    bump = _hottest_bump(profile)
    in_jvm = [
        x for name in ("allocation", GC) if (x := profile.by_name.get(name)) and x.called_share >= MATTERS
    ]
    largest = max(in_jvm, key=lambda each: each.called_share, default=None)
    if (bump and bump.op in profile.warm) or largest:
        made = {str(made_by(profile.body_of[op], op)) for op in profile.warm if _is_bump(op)}
        # One bump can take the memory for several objects, and each of them then gets its class.
        headers = sum(
            x.effect.stores and bool(x.instruction.comment.relocation("metadata")) for x in profile.warm
        )
        is_all = len(made) == 1 and headers <= sum(map(_is_bump, profile.warm)) and is_printed(profile)
        facts = Allocates(
            ALONE,
            "allocation",
            bump,
            largest,
            profile.trial.secondary.get(ALLOCATED),
            is_all,
            site=bump and _site(bump.allocated),
        )
        yield Seen(facts, lambda sample: _allocates(sample) or sample.owner.kind == "gc")


def find(case: Case) -> Answers:
    answers = list(excesses(case, Pattern(_is_bump, _may_allocate, ("allocation", GC), share=0)))
    found = [x for x in answers if isinstance(x, Excess) and x.match.own.fork.share(_allocates) >= MATTERS]
    facts = _more_bytes(case) or _on_more_trips(case) or _more_bumps(case, found)
    if not facts:
        if not all(ALLOCATED in each.trial.secondary for each in case.profiles):
            yield from (each for each in answers if isinstance(each, CannotTell))
        return
    test = either(_allocates, lambda sample: sample.owner.kind == "gc", _is_paging)
    for excess in (each for each in found if each.side is facts.side):
        holds = 0 if _fills_loop(excess) else HOLDS_PLACE
        test = excess.match.with_consequences(either(test, partial(_follows_from, excess.match)), holds)
    yield Found(
        facts, test, priced=all(x.samples and all(body.measured for body in x.bodies) for x in case.profiles)
    )


def _more_bytes(case: Case) -> Facts | None:
    own, other = (each.trial.secondary.get(ALLOCATED) for each in case.profiles)
    if not own or not other:
        return None
    if abs(own.value - other.value) < max(_SMALLEST_OBJECT / 2, _MORE_BYTES * max(own.value, other.value)):
        return None
    more = case.own if own.value > other.value else case.other
    return MoreBytes(more.side, "allocation", case.own.side.both(own, other), _hottest_bump(more.profile))


def _on_more_trips(case: Case) -> Facts | None:
    own, other = map(_hottest_bump, case.profiles)
    if not own or not other or {own.every_trip, other.every_trip} != {True, False}:
        return None
    bumps = case.own.side.both(own, other)
    more, fewer = (case if own.every_trip else case.turned).both
    rarely = fewer.amount(_allocates) <= _RARE * more.amount(_allocates)
    return EveryTrip(more.side, "allocation", bumps, rarely, site=_site(bumps.of(more.side).allocated))


def _more_bumps(case: Case, found: list[Excess]) -> Facts | None:
    if not found:
        return None
    excess = max(found, key=lambda each: each.match.own.fork.amount(each.samples))
    allocated = made_by(excess.match.own.profile.body_of[excess.most[0]], excess.most[0])
    return MoreBumps(
        excess.side,
        "allocation",
        excess,
        allocated,
        case.same_benchmark,
        site=_site(allocated) or site_in(excess.match.own.place),
        absent=excess.absent,
    )


def _site(new: New) -> Site | None:
    return site_of(new.maker) if new.maker.frames else None


def _allocates(sample: Sample) -> bool:
    return sample.stack[-1] == "allocation"


def _is_paging(sample: Sample) -> bool:
    return sample.owner.kind == "kernel" and PAGE_FAULTS.search(sample.owner.name) is not None


def _follows_from(match: Match, sample: Sample) -> bool:
    return sample.op is not None and match.holds(sample) and _serves(sample.op)


def _serves(op: Op) -> bool:
    """A new object is filled in, published and stored."""
    return (
        op.category in ("allocation", "GC barriers")
        or op.tag in ALLOCATING
        or (op.tag == "clone" and op.effect.kind != "call")
        or op.stack[-1].endswith("<init>")
    )


def _fills_loop(excess: Excess) -> bool:
    """Its stores wait for memory, and the samples of that wait can land anywhere in the loop."""
    ops = excess.match.own.ops
    return excess.match.is_loop and not excess.fewest and sum(map(_serves, ops)) >= HOLDS_PLACE * len(ops)


def _hottest_bump(profile: Profile) -> _Bump | None:
    def share_near(body: HotBody, op: Op) -> float:
        near = [*body.before(op, _BEFORE_BUMP), *body.after(op, _AFTER_BUMP), op]
        return heat(each for each in near if each.routine == "allocation")

    printed = [(body, op) for body in profile.bodies for op in filter(_is_bump, body.ops)]
    bumps = [(share_near(body, op), body, op) for body, op in printed if op not in profile.untimed]
    if not bumps:
        return None
    share, body, op = max(bumps, key=lambda bump: bump[0])
    return _Bump(op, _on_every_trip(body, op), made_by(body, op)) if share or not body.measured else None


def _on_every_trip(body: HotBody, op: Op) -> bool | None:
    cycle = body.cycle_of(op)
    ops = body.inside(cycle) if cycle else []
    if not cycle or heat(ops) < HOT_LOOP:
        return None
    if not on_every_trip(body, cycle, {x for x in ops if x.routine == "allocation" and x.effect.jumps}):
        return False
    # One branch ends the loop. Any other that leaves the listing may come back past the allocation.
    leaving = [each for each in ops if each.effect.jumps and each.leads_to is None and each.category in WORK]
    return True if len(leaving) <= 1 else None
