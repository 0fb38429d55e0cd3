"""One side builds or unwinds exceptions, and the other returns a value or reuses an exception."""

import re
from collections.abc import Iterator
from functools import partial

from asmview.causes.case import Case
from asmview.causes.facts import ALONE, Answers, Facts, Found, Remedy, Seen, Site, Words, cite, cite_routine
from asmview.code.body import Op
from asmview.code.catalogue import BUILDS_EXCEPTION, UNWINDS
from asmview.code.names import is_jdk
from asmview.compare.sides import Side
from asmview.profile.advice import Advice, Edit
from asmview.profile.costs import MATTERS
from asmview.profile.results import Profile, Routine, Sample

_NOTABLE = 3.0  # percent of the samples
_TIMES = 3  # the other side's cost
_CONSTRUCTOR = re.compile(r"(?:Throwable|Exception|Error)::(?:<init>|fillInStackTrace)$")
_CONSTANT = re.compile(r"'[\w/$]*(?:Exception|Error)'")
_MADE_BY_THE_JVM = re.compile(
    r"lang/(?:NullPointer|Arithmetic|ArrayIndexOutOfBounds|ArrayStore|ClassCast)Exception"
)
# Compiled code may throw by trapping into the interpreter, which then costs more than the exception itself.
_TRAPS = re.compile(r"^(?:Deoptimization|vframeArray\w*|RegisterMap)::|javaSignalHandler")
_BUILDING = "For each exception the JVM walks the stack, which is far slower than returning a value."
_UNWINDING = "For each exception the JVM looks for a handler, which is far slower than returning a value."
_AVOID = "If this happens often, test for the case first, or return a value that stands for it."
_NO_TRACE = (
    "An exception that has to stay is far cheaper without a stack trace, which Throwable's constructor can "
    "turn off."
)


class Throws(Facts, frozen=True):
    builds: bool  # and so does not only unwind
    work: Routine
    other_work: Routine | None
    preallocated: Op | None  # on the other side
    other_hottest: Routine | None

    def words(self) -> Words:
        this, other, evidence = self.side.letter, self.side.other, cite_routine(self.side, self.work)
        does = (
            "builds exceptions with their stack traces"
            if self.builds
            else "unwinds exceptions through the JVM"
        )
        instead = "shows no such work"
        if self.preallocated:
            instead = "uses one that was made beforehand"
            evidence.append(cite(other, self.preallocated, "the address of an exception that already exists"))
        elif shown := self.other_work or self.other_hottest:
            evidence += cite_routine(other, shown)
        if self.other_work and not self.preallocated:
            only_unwinds = self.builds and not BUILDS_EXCEPTION.search(self.other_work.name)
            instead = "only unwinds them" if only_unwinds else "spends far less on that"
        return Words(
            f"{this} {does}, and {other.letter} {instead}",
            evidence,
            "With the JVM's work for them, that",
            _BUILDING if self.builds else _UNWINDING,
            advice=_advice(self.site, self.builds),
        )

    def remedies(self) -> Iterator[Remedy]:
        if self.preallocated and _MADE_BY_THE_JVM.search(
            str(self.preallocated.instruction.comment.relocations)
        ):
            yield Remedy(self.side.other, ("-XX:-OmitStackTraceInFastThrow",))
        if self.builds:
            yield _no_traces(self.side)


class ThrowsOften(Facts, frozen=True):
    builds: bool
    work: Routine

    def words(self) -> Words:
        headline = "Exceptions are " + (
            "built with their stack traces" if self.builds else "unwound by the JVM"
        )
        return Words(
            headline,
            cite_routine(self.side, self.work),
            "The JVM's work for them",
            _BUILDING if self.builds else _UNWINDING,
            advice=_advice(self.site, self.builds),
        )

    def remedies(self) -> Iterator[Remedy]:
        if self.builds:
            yield _no_traces(self.side)


def _advice(site: Site | None, builds: bool) -> list[Advice]:
    """What the JDK throws is brought about by its caller."""
    thrower = site.method if site and not is_jdk(site.method) else None
    return [Edit(f"{_AVOID} {_NO_TRACE}", thrower, builds and thrower is not None), Edit(_AVOID, thrower)]


def _no_traces(side: Side) -> Remedy:
    return Remedy(side, ("-XX:-StackTraceInThrowable",), ("c1", "c2", "jvmci"))


def find_alone(profile: Profile) -> Iterator[Seen]:
    for pattern in (BUILDS_EXCEPTION, UNWINDS):
        work = _routine(profile, pattern)
        if work and sum(x.share for x in profile.samples if _is_for(pattern, x)) >= _NOTABLE:
            yield Seen(
                ThrowsOften(ALONE, None, pattern is BUILDS_EXCEPTION, work, site=_site(profile)),
                _is_consequence,
            )


def find(case: Case) -> Answers:
    if case.unsampled:
        yield from case.unsampled
        return
    for pattern in (BUILDS_EXCEPTION, UNWINDS):
        test = partial(_is_in, pattern)
        own, other = (case.turned if case.excess(test) < 0 else case).both
        is_notable = own.share(partial(_is_for, pattern)) >= _NOTABLE
        work, fast = _routine(own.profile, pattern), other.profile
        if work and is_notable and own.amount(test) >= _TIMES * other.amount(test):
            java = (each for each in fast.routines if each.kind == "java" and each.called_share)
            facts = Throws(
                own.side,
                None,
                builds=pattern is BUILDS_EXCEPTION,
                work=work,
                other_work=_routine(fast, BUILDS_EXCEPTION) or _routine(fast, UNWINDS),
                preallocated=_preallocated(fast),
                other_hottest=max(java, key=lambda each: each.called_share, default=None),
                site=_site(own.profile),
            )
            yield Found(facts, _is_consequence)
            return


def _is_for(pattern: re.Pattern[str], sample: Sample) -> bool:
    return _is_in(pattern, sample) or _is_in(_TRAPS, sample)


def _is_in(pattern: re.Pattern[str], sample: Sample) -> bool:
    return pattern.search(sample.owner.name) is not None


def _routine(profile: Profile, pattern: re.Pattern[str]) -> Routine | None:
    return next((x for x in profile.routines if x.called_share >= MATTERS and pattern.search(x.name)), None)


def _is_consequence(sample: Sample) -> bool:
    """The JVM's stack walking, allocation and logging go by many names, but named stubs are the program's."""
    if sample.owner.kind == "java":
        return any(map(_CONSTRUCTOR.search, sample.stack))
    is_stub = sample.owner.kind == "runtime" and sample.owner.name != "allocation"
    return not sample.owner.background and not is_stub and sample.owner.kind not in ("interpreter", "kernel")


def _preallocated(profile: Profile) -> Op | None:
    constants = (
        op
        for op in profile.warm
        if (x := op.instruction.comment.relocation("oop")) and _CONSTANT.search(x.detail)
    )
    return min(constants, key=lambda op: op.line, default=None)


def _site(profile: Profile) -> Site | None:
    """The method that makes the exception, where its constructor is inlined or called in printed code."""
    for op in sorted(profile.warm, key=lambda op: op.line):
        for caller, callee in zip(op.frames, op.frames[1:], strict=False):
            if _CONSTRUCTOR.search(callee.method) and not _CONSTRUCTOR.search(caller.method):
                return Site(caller.method, caller.line)
    return None
