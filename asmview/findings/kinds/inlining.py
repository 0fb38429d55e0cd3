"""What one side calls and the other inlines."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from asmview.code.calls import bytecode_of
from asmview.code.catalogue import BY_NAME, describe
from asmview.code.names import is_harness, is_jmh_stub, method_part
from asmview.compare.ledger import Ledger
from asmview.compare.sides import SIDES, contrast
from asmview.findings.facts import (
    NO_ASSEMBLY,
    Answers,
    Evidence,
    Facts,
    Found,
    Words,
    cite,
    cite_home,
    home_text,
)
from asmview.model.code import Frame
from asmview.profile.costs import MATTERS, matters
from asmview.profile.heat import is_hot
from asmview.profile.results import Profile, Proof, Routine, Sample
from asmview.units import listed

_HOT_LOOP = 10.0
_MOST_PROOFS = 4
_STUBS = {"invokeinterface": "itable", "invokevirtual": "vtable"}


class _Change(NamedTuple):
    called: Routine
    inlined: Routine
    proof: Proof  # that it is inlined


@dataclass(frozen=True)
class Called(Facts):
    changes: list[_Change]  # at one call site
    stub: Routine | None

    def words(self) -> Words:
        names, first = [change.called.name for change in self.changes], self.changes[0]
        one, site = len(names) == 1, first.proof.site
        states = contrast(
            self.side, "called" if first.called.state == "called" else "partly called", "inlined"
        )
        what = describe(names[0]) if one else f"{len(names)} implementations of {method_part(names[0])}"
        what = what if len(set(map(method_part, names))) == 1 else listed(names)
        subject = f"With the {self.stub.name} stub, the call" if self.stub else "It" if one else "The call"
        remark = (
            "" if not site else f"At {site.method}, line {site.line}." if site.line else f"At {site.method}."
        )
        return Words(f"{what} {'is' if one else 'are'} {states}", list(self._evidence()), subject, remark)

    def _evidence(self) -> Iterator[Evidence]:
        side, first, stub = self.side, self.changes[0].called, self.stub
        if first.call:
            target = home_text(first.home) if first.home and first.kind != "java" else method_part(first.name)
            yield cite(side, first.call.op, f"{' '.join(first.call.op.instruction.text.split())} → {target}")
        if stub and stub.home:
            yield cite_home(side, stub.name, stub.home, f"{stub.called_share:.1f}% in ")
        for called, _, (line, op, frames, depth) in self.changes[:_MOST_PROOFS]:
            if called.home and (called.kind == "java" or not called.call):
                yield cite_home(
                    side, called.name, called.home, f"{called.called_share:.1f}% in its own code: "
                )
            text = f"scope frame {called.name}@{frames[depth].bci}" if depth else op.idiom or ""
            yield Evidence(SIDES[1 - side], line, text, op)


def find(ledger: Ledger) -> Answers:
    if not all(profile.bodies for profile in ledger.sides):
        yield NO_ASSEMBLY
    sites: dict[tuple[int, Frame | str], list[_Change]] = defaultdict(list)
    for side in (0, 1):
        for change in _changes(ledger.sides[side], ledger.sides[1 - side]):
            site = change.proof.site
            shared = site if site and site.bci >= 0 and change.called.kind == "java" else None
            sites[side, shared or change.called.name].append(change)
    changed = {change.called.name for changes in sites.values() for change in changes}
    for (side, _), changes in sites.items():
        names = [change.called.name for change in changes]
        stub = _dispatch_stub(ledger.sides[side], names) if changes[0].called.kind == "java" else None
        priced = all(change.inlined.share is not None for change in changes)
        yield Found(
            Called(side, names[0], changes, stub), partial(_is_its, names, stub, changed), None, priced
        )


def _is_its(names: list[str], stub: Routine | None, changed: set[str], sample: Sample) -> bool:
    """What is inlined into a routine is its cost, unless that has a finding of its own."""
    innermost = next((name for name in reversed(sample.stack) if name in changed), None)
    return innermost in names or (stub is not None and sample.stack == (stub.name,))


def _changes(calling: Profile, inlining: Profile) -> Iterator[_Change]:
    for routine in calling.routines:
        other = inlining.by_name.get(routine.name)
        if not other or not other.inline or not matters(routine.called_share, calling.report):
            continue
        if other.called_share >= min(MATTERS, routine.called_share / 5):
            continue
        if routine.kind == "java":
            changed = not _root_moved(routine.name, other.inline, inlining, calling)
        else:
            # A slow path with samples is still no sign that the fast path was a call.
            slow_path = routine.name in BY_NAME and BY_NAME[routine.name].slow_path
            changed = other.share != 0 and (
                not slow_path or (routine.state == "called" and bool(routine.call))
            )
        if changed:
            yield _Change(routine, other, other.inline)


def _root_moved(name: str, proof: Proof, inlining: Profile, calling: Profile) -> bool:
    """Which method around the hot loop is compiled as the root varies between runs of the same code."""
    method, site = method_part(name), proof.site
    in_stub = site and is_jmh_stub(site.method) and not is_harness(name)
    is_benchmark = (inlining.trial.benchmark or "").endswith(f".{method}") and not (site and site.bci >= 0)
    # Where the inlining side's loop is not printed whole, the same loop on the calling side has to tell.
    printed = inlining.loops and (inlining.loops[0].share or 0) >= _HOT_LOOP
    forks = [inlining] if printed else [inlining, calling]
    return bool(in_stub) or is_benchmark or any(_holds_hottest_loop(name, fork) for fork in forks)


def _holds_hottest_loop(name: str, profile: Profile) -> bool:
    loop = profile.loops[0] if profile.loops else None
    total = sum(sample.share for sample in profile.parts if name in sample.stack)
    return loop is not None and name in loop.holders and 3 * (loop.share or 0) >= total


def _dispatch_stub(calling: Profile, names: list[str]) -> Routine | None:
    """The stub in which a virtual call looks up these methods, unless other call sites share it."""
    sites = {
        (bytecode.opcode, bytecode.detail)
        for body in calling.bodies
        for op in body.ops
        if op.instruction.comment.relocation("virtual_call")
        and is_hot(body, op)
        and (bytecode := bytecode_of(body, op))
    }
    for opcode, name in _STUBS.items():
        methods = {method for each, method in sites if each == opcode}
        is_theirs = methods == {method_part(names[0])} if sites else len(names) > 1
        if is_theirs and name in calling.by_name:
            return calling.by_name[name]
    return None
