"""The Vector API's fallback: Java code that works lane by lane, where the compiler has no intrinsic."""

import re
from collections.abc import Iterator
from functools import lru_cache

from asmview.causes.case import Case
from asmview.causes.facts import ALONE, Answers, Facts, Found, Seen, Words, cite, cite_routine, hottest
from asmview.causes.fork import SampleTest
from asmview.causes.samples import is_java
from asmview.code.body import Op
from asmview.code.names import is_vector_api
from asmview.compare.sides import contrast
from asmview.profile.advice import Edit, Step
from asmview.profile.loops.places import HOT_PLACE
from asmview.profile.results import Profile, Routine

# The API hands these to each intrinsic, which drops them. stOp is not here, since C2 keeps its frame.
_FALLBACK = re.compile(r"\$\$Lambda|::(?:lambda\$|[ubtr]v?Op|bTest|ldOp)")
_NOTABLE = 10.0  # percent of the samples
_SCALAR = 0.2  # of those may be on vector instructions. With more, the compiler has vectorised the fallback.
_REASON = (
    "Where the compiler has no vector instruction for an operation, Java code does it lane by lane, and may "
    "make an object of each vector."
)


class Fallback(Facts, frozen=True):
    proof: Op | Routine
    compiler: str | None
    packed: Op | None = None  # on the other side
    plain: Op | None = None  # there, if it shows nothing of the API

    def words(self) -> Words:
        side, proof, what = self.side, self.proof, "runs as plain Java code"
        evidence = (
            [cite(side, proof, "in its Java code")] if isinstance(proof, Op) else cite_routine(side, proof)
        )
        if self.packed:
            evidence.append(cite(side.other, self.packed, "one of its vector instructions"))
            what = contrast(side, what, "becomes vector instructions")
        elif self.plain:
            evidence.append(cite(side.other, self.plain, "no frame of the API in the hot code"))
            what = f"{what} in {side.letter}, and {side.other.letter}'s hot code does not use it"
        advice = (
            Step("Use a compiler that has intrinsics for the Vector API, such as C2.", self.compiler != "c2"),
            Edit("Keep the species in a static final field, and use one that this CPU has.", None),
        )
        subject = "With the code that uses it and its allocations, it"
        return Words(f"The Vector API {what}", evidence, subject, _REASON, advice=advice)


def find_alone(profile: Profile) -> Iterator[Seen]:
    if proof := _fallback_in(profile):
        yield Seen(Fallback(ALONE, None, proof, profile.compiler), _users(profile))


def find(case: Case) -> Answers:
    for each in case.both_ways:
        slow, fast = each.profiles
        packed = [op for op in fast.warm if op.effect.kind == "vector" and any(map(is_vector_api, op.stack))]
        proof = _fallback_in(slow)
        # Where it is all inlined into a loop that both have, that loop is simply scalar.
        is_paired = any(proof in match.own.ops for match in each.loops)
        if packed and proof and not is_paired and not _fallback_in(fast):
            facts = Fallback(each.own.side, None, proof, slow.compiler, hottest(packed))
            yield Found(facts, each.on_each(_users(slow), _users(fast)))
        elif proof and each.other.is_printed and fast.warm and not _uses_api(fast):
            facts = Fallback(each.own.side, None, proof, slow.compiler, plain=hottest(fast.warm))
            yield Found(facts, each.on_each(_users(slow), is_java))


def _uses_api(profile: Profile) -> bool:
    """A few samples outside the listings may be of a fixture that checks the result."""
    samples = [sample for sample in profile.samples if any(map(is_vector_api, sample.stack))]
    return any(x.op in profile.warm for x in samples) or sum(x.share for x in samples) >= HOT_PLACE


@lru_cache(maxsize=1 << 12)
def _is_fallback(stack: tuple[str, ...]) -> bool:
    return any(is_vector_api(name) and _FALLBACK.search(name) for name in stack)


def _fallback_in(profile: Profile) -> Op | Routine | None:
    """Its hottest compiled method, or else its hottest instruction, if it takes much of the time."""
    samples = [sample for sample in profile.samples if _is_fallback(sample.stack)]
    share = sum(sample.share for sample in samples)
    if share < _NOTABLE or sum(x.share for x in samples if x.category == "vector") > _SCALAR * share:
        return None
    top = max(samples, key=lambda sample: sample.share)
    return top.op or profile.by_name.get(top.owner.name)


def _users(profile: Profile) -> SampleTest:
    """The methods that hold any of the API, and the JVM's work for new objects."""
    holders = {sample.owner.name for sample in profile.samples if any(map(is_vector_api, sample.stack))}
    return lambda sample: sample.owner.name in {*holders, "allocation"} or sample.owner.kind == "gc"
