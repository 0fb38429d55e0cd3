"""Advice with its preconditions. A caller lists what might help, and the first that fits is given."""

import re
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from asmview.code.body import Op
from asmview.code.names import is_jdk, is_jmh_stub
from asmview.code.packages import OwnCode, is_jmh
from asmview.model.events import SOFTWARE, event_of
from asmview.model.log import Trial
from asmview.profile.results import Profile
from asmview.profile.vm_options import options_of

MISSES = ("branch-misses", "L1-dcache-load-misses")  # what -prof perfnorm is suggested for
# Each of these stands for one operation, which is the choice of its caller.
_OPERATIONS = re.compile(
    r"java\.util\.concurrent\.atomic\.Atomic|(?:jdk\.internal|sun)\.misc\.Unsafe|java\.lang\.invoke\.VarHandle"
    r"|java\.lang\.(?:(?:Strict)?Math|Integer|Long|Double|Float|Short|Character)::(?!parse|toString|getChars)"
)
_CONSTRUCTOR = "java.lang.Object::<init>"  # It is empty, and inlined for every object.
_OTHER_SYSTEMS = re.compile(r"DTrace|XCTrace|WinPerf|sampled_pc|SampledProfile")  # They have no perf.


class Edit(Struct, frozen=True):
    """A change to the source, which has to be the reader's own."""

    text: str
    where: Op | str | None  # an instruction or a method. None stands for the hot code as a whole.
    fits: bool = True
    when: Callable[[Profile], bool] = lambda _: True
    # It only makes the source easier to optimise, which is needless if another JVM optimises it as it is.
    helps_compiler: bool = False

    def suits(self, own: Profile, others: Sequence[Profile] = ()) -> bool:
        if self.helps_compiler and any(_differs_in_jvm(own, other) for other in others):
            return False
        return self.fits and self.when(own) and self._is_own(own)

    def _is_own(self, profile: Profile) -> bool:
        code = profile.own
        if self.where is None:
            return _is_mostly(code, profile)
        methods = _authors(profile, self.where) if isinstance(self.where, Op) else {self.where}
        # C2 often tags the benchmark's instructions as those of JMH's stub.
        return all(code.holds(method) or is_jmh_stub(method) for method in methods)


class Step(Struct, frozen=True):
    """Another way to run or to look."""

    text: str
    fits: bool = True
    when: Callable[[Trial], bool] = lambda _: True
    sets: str | None = None  # the VM option that it asks for
    counts: tuple[str, ...] = ()  # the events that it asks perf for

    def suits(self, trial: Trial) -> bool:
        is_new = self.sets not in options_of(trial.setup) and (
            not self.counts or bool(countable(self.counts, trial))
        )
        return self.fits and self.when(trial) and is_new


Advice = Edit | Step


def advice_from(options: Iterable[Advice], own: Profile, *others: Profile) -> str | None:
    """`own` is the run that has the cause, and `others` are those that it is compared with."""
    for option in options:
        if option.suits(own, others) if isinstance(option, Edit) else option.suits(own.trial):
            return option.text
    return None


def step_from(options: Iterable[Step], *trials: Trial) -> str | None:
    """The first that is still to be taken for one of these runs."""
    return next((each.text for each in options if any(map(each.suits, trials))), None)


def countable(events: Iterable[str], trial: Trial) -> list[str]:
    """Those that the run has not tried to count, and that its machine can count for all that is known."""
    counts = [(event_of(name).name, x.value) for block in trial.counters for name, x in block.events.items()]
    sampled = [report.event or "" for report in trial.reports]
    if any(map(_OTHER_SYSTEMS.search, [trial.setup.profilers, *sampled])):
        return []
    worked = any(name not in SOFTWARE and value is not None for name, value in counts)
    # Nobody samples the clock where cycles can be counted.
    failed = ("cycles", None) in counts or any(event_of(each).name == "task-clock" for each in sampled)
    tried = {name for name, _ in counts}
    return [x for x in events if x not in tried and (x in SOFTWARE or worked or not failed)]


def author_of(op: Op) -> str:
    """The method whose source asks for this instruction."""
    methods = [frame.method for frame in op.frames] or [op.stack[0]]
    return next((name for name in reversed(methods) if not _OPERATIONS.match(name)), methods[0])


def _authors(profile: Profile, op: Op) -> set[str]:
    """An instruction without frames may be of any method that is inlined around it."""
    if op.frames:
        return {author_of(op)}
    around = {author_of(each) for each in profile.warm if each.stack[0] == op.stack[0]}
    return {op.stack[0], *(name for name in around if not is_jmh(name) and name != _CONSTRUCTOR)}


def _differs_in_jvm(own: Profile, other: Profile) -> bool:
    """Whether they run one benchmark on the same input, under other compilers or options."""
    if (own.trial.benchmark, own.trial.params) != (other.trial.benchmark, other.trial.params):
        return False
    ours, theirs = ((x.compiler, x.trial.setup.jvm, set(options_of(x.trial.setup))) for x in (own, other))
    return ours != theirs


def _is_mostly(code: OwnCode, profile: Profile) -> bool:
    """Whether it has as many samples as all libraries. The JDK works for either, so it is left out."""
    lead = 0.0
    for sample in profile.samples:
        named = [name for name in sample.stack if "::" in name and not is_jdk(name) and not is_jmh(name)]
        if named and sample.owner.kind == "java":
            lead += sample.share if code.holds(named[-1]) else -sample.share
    return lead >= 0
