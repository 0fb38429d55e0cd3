"""Why the JIT did not inline a call, and what undoes that."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from asmview.causes.experiment import compile_commands
from asmview.causes.facts import Evidence, Remedy, cite_decision
from asmview.compare.sides import Side
from asmview.model.code import Frame
from asmview.model.jit import VIRTUAL
from asmview.model.log import Trial
from asmview.profile.advice import Advice, Edit, Step
from asmview.profile.decisions import is_target
from asmview.profile.loops.places import recursive_calls
from asmview.profile.passes import compiler_name
from asmview.profile.results import Profile, Routine, SiteDecision

GRAAL_IS_SILENT = "Graal does not log why."
ONE_CLASS = (
    "Give each class a call site of its own: group the objects by class, or test for the commonest first."
)
NO_RECURSION = "Turn the recursion into a loop."
_FOR_SIZE = ("hot method too big", "too big", "already compiled into a big method")
_DEFAULT_DEPTH = 15  # MaxInlineLevel, from JDK 14 on
_MORE_LEVELS = 3  # of a recursion. Each one more can double the code.


def refusal_of(profile: Profile, routine: Routine, site: Frame | None = None) -> SiteDecision | None:
    """One callee can be refused at two sites for two reasons. Then only the site that is meant counts."""
    own = [each.decided for each in profile.refusals if is_target(routine, each.decided)]
    if site:
        own = [each for each in own if each.caller == site.method]
        own = [each for each in own if each.decision.path[-1][1] == site.bci] or own  # An edit moves it.
    return own[0] if len({each.reason.text for each in own}) == 1 else None


def refusal_words(refusal: SiteDecision | None, what: str = "it") -> str:
    if not refusal:
        return ""
    return f"{compiler_name(refusal.decision.compiler or 'The JIT')} refused {what}: {refusal.reason.words}."


def cite_refusal(side: Side, refusal: SiteDecision | None) -> list[Evidence]:
    return [cite_decision(side, refusal.decision)] if refusal else []


def advice_for(refusal: SiteDecision | None, callee: Routine) -> list[Advice]:
    """Without the JIT's reason, nothing is guessed about the method's size."""
    name, why = callee.name, refusal.reason.text if refusal else None
    call = refusal.caller if refusal else callee.call.op if callee.call else None
    lowered = refusal.reason.lowered_flag if refusal else None
    return [
        Step(f"Drop {lowered}, which is below the JVM's default.", lowered is not None),
        Step(
            "Drop the dontinline command, unless you mean to measure a call.",
            when=lambda x: _is_banned(name, x),
        ),
        Step(
            "Drop the dontinline command or @CompilerControl, unless you mean to measure a call.",
            why == "disallowed by CompileCommand",
        ),
        Edit(NO_RECURSION, name, when=lambda profile: is_recursive(profile, name)),
        Edit(NO_RECURSION, name, why == "recursive inlining is too deep"),
        Edit(
            "Move the method's rare paths into a method of their own, so that the rest fits the limit.",
            name,
            why in _FOR_SIZE,
        ),
        Edit(
            "Take some layers out of this chain of calls, or move the loop further down in it.",
            call,
            why == "inlining too deep",
        ),
        Edit(ONE_CLASS, call, why == VIRTUAL),
        Step(
            "Run the benchmark with asmview record, which gets the JIT's reason for not inlining it.",
            not refusal and "c2" in callee.compilers,
            lambda trial: all(report.saved.decisions is None for report in trial.reports),
        ),
    ]


def is_recursive(profile: Profile, name: str) -> bool:
    """Overloads that call each other share a name too, but not a line."""
    frames = ([frame for frame in op.frames[:-1] if frame.method == name] for op in profile.warm)
    return name in recursive_calls(profile) or any(len(set(own)) < len(own) for own in frames)


def _is_banned(method: str, trial: Trial) -> bool:
    patterns = re.findall(r"CompileCommand=dontinline,(\S+)", trial.setup.options or "")
    return any(fnmatchcase(method.replace("::", "."), re.sub(r"::|/", ".", each)) for each in patterns)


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
