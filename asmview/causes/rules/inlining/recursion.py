"""A recursive method of which one side inlines fewer levels."""

from collections.abc import Iterator

from asmview.causes.case import Case
from asmview.causes.facts import Answers, Facts, Found, Remedy, Words, cite, site_of
from asmview.causes.rules.inlining.callees import HOT_CALLEE
from asmview.causes.rules.inlining.refusals import NO_RECURSION, refusal_of, refusal_words
from asmview.causes.samples import under
from asmview.code.body import Op
from asmview.compare.sides import Both, Side, contrast
from asmview.profile.advice import Edit
from asmview.profile.loops.places import recursive_calls
from asmview.units import counted, sentences


class Shallower(Facts, frozen=True):
    calls: Both[tuple[int, Op]]  # on each side, the depth at its recursive call

    def words(self) -> Words:
        levels = contrast(Side.A, counted(self.calls.a[0], "level"), str(self.calls.b[0]))
        evidence = [
            cite(side, op, f"{counted(depth, 'frame')} of it at this call")
            for side, (depth, op) in self.calls.items()
        ]
        reason = f"The levels between two calls are inlined, so {self.side.letter} needs more calls."
        reason = sentences(reason, refusal_words(self.refusal, "the next"))
        headline = f"Each call of the recursive {self.routine} covers {levels}"
        return Words(headline, evidence, "It", reason, advice=[Edit(NO_RECURSION, self.routine)])

    def remedies(self) -> Iterator[Remedy]:
        depth, _ = self.calls.of(self.side.other)
        yield Remedy(self.side, (f"-XX:MaxRecursiveInlineLevel={depth - 1}",))


def find(case: Case) -> Answers:
    ours, theirs = map(recursive_calls, case.profiles)
    for name in sorted(ours.keys() & theirs.keys()):
        routines = (each.by_name[name] for each in case.profiles if name in each.by_name)
        if ours[name][0] != theirs[name][0] and all(each.called_share >= HOT_CALLEE for each in routines):
            calls = case.own.side.both(ours[name], theirs[name])
            fork = case.own if ours[name][0] < theirs[name][0] else case.other
            routine = fork.profile.by_name.get(name)
            refusal = refusal_of(fork.profile, routine) if routine else None
            site = site_of(calls.of(fork.side)[1])
            yield Found(Shallower(fork.side, name, calls, site=site, refusal=refusal), under(name))
