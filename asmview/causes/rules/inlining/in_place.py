"""One side calls a stub for a bytecode, and the other has instructions of its own for the same bytecode."""

from asmview.causes.case import Case
from asmview.causes.facts import Answers, Facts, Found, Words, cite, cite_routine, hottest, site_of
from asmview.causes.forms import Forms, forms_of
from asmview.causes.rules.inlining.callees import HOT_CALLEE
from asmview.causes.samples import in_code_of
from asmview.code.body import Op
from asmview.code.catalogue import describe
from asmview.code.names import is_jdk, method_part
from asmview.compare.sides import contrast
from asmview.model.code import Frame
from asmview.profile.costs import MATTERS
from asmview.profile.heat import heat
from asmview.profile.results import Profile, Routine

_LEFT_CALLED = 1 / 3  # of the calling side's cost may still be in the stub on the other side


class InPlace(Facts, frozen=True):
    stub: Routine
    bytecode: Frame
    call: Op
    expanded: Op

    def words(self) -> Words:
        where = f"for {method_part(self.bytecode.method)}@{self.bytecode.bci}"
        evidence = [
            cite(self.side, self.call, f"the call {where}"),
            *cite_routine(self.side, self.stub),
            cite(self.side.other, self.expanded, f"in the code {where}, which makes no hot call"),
        ]
        states = contrast(self.side, f"a call to {describe(self.stub.name)}", "done in place")
        return Words(
            f"The same work of {self.bytecode.method} is {states}",
            evidence,
            "In all its forms, and with any stubs that have no name, it",
        )


def find(case: Case, reported: set[str]) -> Answers:
    """A bytecode's number means the same on both sides only in the same source."""
    # Two compilers are taken to be tried on one build.
    is_one_source = case.same_benchmark and case.own.profile.compiler != case.other.profile.compiler
    for stub in case.own.profile.routines:
        if stub.kind not in ("runtime", "native") or stub.called_share < HOT_CALLEE or stub.name in reported:
            continue
        if case.other.amount(in_code_of(stub.name)) > _LEFT_CALLED * case.own.amount(in_code_of(stub.name)):
            continue
        forms = forms_of(case, stub)
        if expanded := _expanded(case.other.profile, forms, is_one_source):
            bytecode = max(expanded, key=lambda each: heat(expanded[each]))
            call, proof = forms.calls[bytecode], hottest(expanded[bytecode])
            facts = InPlace(case.own.side, stub.name, stub, bytecode, call, proof, site=site_of(call))
            yield Found(facts, forms.holds)


def _expanded(profile: Profile, forms: Forms, is_one_source: bool) -> dict[Frame, list[Op]]:
    """The sampled code for each of those bytecodes, unless it makes a call too."""
    code = {
        each: [op for op in profile.warm if each in op.frames]
        for each in forms.calls
        if is_one_source or is_jdk(each.method)
    }
    return {
        bytecode: ops
        for bytecode, ops in code.items()
        if heat(ops) >= MATTERS and not any(op.effect.kind == "call" for op in ops)
    }
