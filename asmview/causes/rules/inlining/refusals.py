"""Why the JIT did not inline a call, and what undoes that."""

from collections.abc import Iterator

from asmview.causes.experiment import compile_commands
from asmview.causes.facts import Evidence, Remedy, cite_decision
from asmview.code.names import is_jdk
from asmview.compare.sides import Side
from asmview.model.code import Frame
from asmview.model.jit import VIRTUAL
from asmview.profile.decisions import is_target
from asmview.profile.passes import compiler_name
from asmview.profile.results import Profile, Routine, SiteDecision

GRAAL_IS_SILENT = "Graal does not log why."
ONE_CLASS = (
    "Give each class a call site of its own: group the objects by class, or test for the commonest first."
)
NO_RECURSION = "Turn the recursion into a loop."
_SMALLER = (
    "Unless it is kept from being inlined on purpose, make it smaller: move its rare paths into a "
    "method of their own."
)
# By the JIT's own reason.
_ADVICE = {
    "hot method too big": (
        "Move the method's rare paths into a method of their own, so that the rest fits the limit."
    ),
    "inlining too deep": "Take some layers out of this chain of calls, or move the loop further down in it.",
    "recursive inlining is too deep": NO_RECURSION,
    "disallowed by CompileCommand": (
        "Drop the dontinline command or @CompilerControl, unless you mean to measure a call."
    ),
    VIRTUAL: ONE_CLASS,
}
_DEFAULT_DEPTH = 15  # MaxInlineLevel, from JDK 14 on
_MORE_LEVELS = 3  # of a recursion. Each one more can double the code.


def refusal_of(profile: Profile, routine: Routine, site: Frame | None = None) -> SiteDecision | None:
    """One callee can be refused at two sites for two reasons. Then only the site that is meant counts."""
    own = [each.decided for each in profile.refusals if is_target(routine, each.decided)]
    own = [x for x in own if site and (x.caller, x.decision.path[-1][1]) == (site.method, site.bci)] or own
    return own[0] if len({each.reason.text for each in own}) == 1 else None


def refusal_words(refusal: SiteDecision | None, what: str = "it") -> str:
    if not refusal:
        return ""
    return f"{compiler_name(refusal.decision.compiler or 'The JIT')} refused {what}: {refusal.reason.words}."


def cite_refusal(side: Side, refusal: SiteDecision | None) -> list[Evidence]:
    return [cite_decision(side, refusal.decision)] if refusal else []


def advice_for(refusal: SiteDecision | None, callee: Routine) -> str:
    if is_jdk(callee.name):
        return (
            "This method is the JDK's. Where it matters, write the hot loop without it, or try another JVM."
        )
    return _ADVICE.get(refusal.reason.text if refusal else "", _SMALLER)


def deeper_recursion(side: Side, limit: int | None) -> Remedy:
    return Remedy(side, (f"-XX:MaxRecursiveInlineLevel={(limit or 1) + _MORE_LEVELS}",))


def forcing(side: Side, names: list[str], refusal: SiteDecision | None, callee: Routine) -> Iterator[Remedy]:
    """The inline command overrules a limit of size, but not one of depth, nor a dontinline."""
    reason, depth = refusal.reason if refusal else None, len(callee.call.frames) if callee.call else 0
    if (reason.flag == "MaxInlineLevel") if reason else depth > _DEFAULT_DEPTH:
        yield Remedy(side, (f"-XX:MaxInlineLevel={2 * ((reason and reason.limit) or _DEFAULT_DEPTH)}",))
    elif reason and reason.flag == "MaxRecursiveInlineLevel":
        yield deeper_recursion(side, reason.limit)
    elif (not reason or reason.flag) and (flags := compile_commands("inline", names)):
        yield Remedy(side, flags, is_global=False)
