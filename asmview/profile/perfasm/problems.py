"""What can be wrong with a perfasm report, and the step that mends it."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from asmview.code.names import UNKNOWN, is_kernel, symbol_of
from asmview.model.code import MISSING
from asmview.model.log import Report, Trial
from asmview.profile.advice import Step, step_from
from asmview.profile.costs import MATTERS, waiting_of
from asmview.profile.perfasm.coverage import SAMPLES_PER_SECOND, coverage_of
from asmview.profile.problems import TROUBLING, shares_by
from asmview.profile.results import Problem, Sample
from asmview.units import counted, listed, percent, sentences

_ENOUGH_SAMPLES = 1000  # Below this, a share of 1% is ten samples or fewer.
_LONG_MEASUREMENT = 10  # seconds
_PROFILERS = {"XCTrace": "xctraceasm", "DTrace": "dtraceasm", "WinPerf": "xperfasm", "LinuxPerf": "perfasm"}
_EVENT_PROFILERS = {"sampled_pc": "dtraceasm", "SampledProfile": "xperfasm"}


class Symptoms(Struct, frozen=True):
    trial: Trial
    report: Report
    samples: list[Sample]

    @property
    def profiler(self) -> str:
        named = (option for name, option in _PROFILERS.items() if name in self.trial.setup.profilers)
        return next(named, _EVENT_PROFILERS.get(self.report.event or "", "perfasm"))

    def option(self, text: str) -> str:
        """dtraceasm and xctraceasm print alike, so without the header it could be either."""
        either = self.profiler == "dtraceasm" and not self.trial.setup.profilers
        return f"-prof {self.profiler}:{text}" + (" (or xctraceasm)" if either else "")


def _no_hsdis(seen: Symptoms) -> str | None:
    report = seen.report
    install = (
        "put hsdis-<arch>.so (.dylib, .dll) in the JDK's lib folder; asmview doctor says where to get it."
    )
    save = "Use asmview record, or add savePerf=true;saveLog=true to the profiler's options"
    if any(report.files) and not report.saved.troubles:
        save = (
            "Put the .perf and .log files that JMH saved beside the report, or name their folder with --saved"
        )
    if not all(listing.measured for listing in report.listings):
        fork = next((at for at, x in enumerate(seen.trial.reports, 1) if x.saved.generated is not None), None)
        remedy = f"{save}. Or {install}" if seen.profiler == "perfasm" else f"To get them, {install}"
        return (
            "The JVM had no hsdis, so the listings are decoded from hex dumps. Regions have their shares, "
            "but instructions, lines and inlined methods have none. "
            + (f"Fork {fork} has them, since JMH keeps the saved files of one fork only." if fork else remedy)
        )
    if "no-hsdis" in report.messages:
        lost = "no listings" if report.saved.generated else "neither names nor listings"
        return (
            f"The JVM had no hsdis disassembler, so Java code has {lost}. Use JDK 17 or later, or {install}"
        )
    return None


def _saved_files(seen: Symptoms) -> str | None:
    return " ".join(seen.report.saved.troubles)


def _no_perf_data(seen: Symptoms) -> str | None:
    if seen.report.samples != 0 and "no-perf-data" not in seen.report.messages:
        return None
    if seen.profiler != "perfasm":
        return (
            "The profiler took no samples. Run it with administrator rights; on macOS, SIP can block DTrace."
        )
    use_clock = Step(
        "In a VM without hardware counters or on a hybrid Intel CPU, use -prof perfasm:events=cpu-clock.",
        seen.report.event != "cpu-clock",
    )
    return sentences(
        "perf took no samples, so a lower hotThreshold will not help.",
        step_from([use_clock], seen.trial),
        "If perf is denied: sudo sysctl kernel.perf_event_paranoid=1.",
    )


def _few_samples(seen: Symptoms) -> str | None:
    count = seen.report.samples
    if count == 0 or not ((count and count < _ENOUGH_SAMPLES) or "few-samples" in seen.report.messages):
        return None
    how_few = f"Only {count} samples: one is {100 / count:.2f}%" if count else "There are few samples"
    faster = ""
    if seen.profiler in ("perfasm", "dtraceasm"):  # The others have no such option.
        faster = f", or sample faster with -prof {seen.profiler}:frequency=5000"
    steps = [
        Step(f"Measure longer with -r 10s{faster}.", (seen.trial.setup.seconds or 0) < _LONG_MEASUREMENT),
        Step(f"Measure for more iterations with -i{faster}."),
    ]
    return sentences(f"{how_few}, so small shares are noise.", step_from(steps, seen.trial))


def _no_hot_region(seen: Symptoms) -> str | None:
    if (
        "no-hot-region" not in seen.report.messages
        or _no_perf_data(seen)
        or any(x.source for x in seen.report.listings)
    ):
        return None
    java = [row.share or 0 for row in seen.report.regions if row.tier]
    threshold = max(0.001, int(max(java, default=2) / 2) / 100 or 0.005)
    native = sum(row.share or 0 for row in seen.report.regions) > 2 * sum(java)
    caveat = " Most listed time is in native code, which has no listing at any threshold." if native else ""
    return (
        "No region was hot enough for a listing. "
        f"Lower the bar with {seen.option(f'hotThreshold={threshold:g}')}.{caveat}"
    )


def _region_too_big(seen: Symptoms) -> str | None:
    hidden = [listing for listing in seen.report.listings if listing.too_big]
    if not hidden:
        return None
    lines = max(listing.too_big or 0 for listing in hidden)
    return (
        f"JMH left out {counted(len(hidden), 'listing')} with "
        f"{percent(sum(each.share or 0 for each in hidden))} of the samples, "
        f"of up to {lines:,} lines, so what is inlined there is unseen. "
        f"Rerun with {seen.option(f'tooBigThreshold={(lines // 1000 + 2) * 1000}')}."
    )


def _truncated(seen: Symptoms) -> str | None:
    listings = seen.report.listings
    causes = [
        f"the region at line {each.line} stops before its closing rule" for each in listings if each.cut_short
    ]
    causes += [
        f"code is left out at line {mark.line}"
        for each in listings
        for mark in each.marks
        if mark.kind == "elision"
    ]
    if not causes:
        return None
    return (
        f"The text is incomplete: {listed(causes, 3)}. Loops and inlined methods may be missing; "
        "pass the whole report."
    )


def _unresolved_symbols(seen: Symptoms) -> str | None:
    shares = shares_by(seen.samples, lambda owner: owner.name if owner.kind == "unresolved" else None)
    if sum(shares.values()) < TROUBLING:
        return None
    places = [
        f"{percent(share)} in {name.removeprefix('[unknown] in ').replace('<unknown>', 'generated code')}"
        for name, share in shares.items()
        if share >= MATTERS
    ]
    return (
        f"Samples without a name: {listed(places) or percent(sum(shares.values()))}. "
        f"{_naming_advice(seen, next(iter(shares)))}"
    )


def _naming_advice(seen: Symptoms, name: str) -> str:
    if "asm-skipped" in seen.report.messages:
        return "Java methods are named from their assembly, so drop skipAsm=true."
    if name.endswith("JIT code") and any(sample.owner.compiler for sample in seen.samples):
        return "That is generated code for which the JVM printed no assembly, most often its stubs."
    if name.endswith("JIT code"):
        return "That is compiled Java, which JMH names from the output of hsdis; install it."
    if name.endswith("[vdso]"):
        return "That is the kernel's code for reading the clock, as System.nanoTime does."
    if name.endswith("kernel"):
        return "To name them: sudo sysctl kernel.kptr_restrict=0."
    if name == "<unknown>":
        is_listed = any(x.title and symbol_of(x.title) == UNKNOWN for x in seen.report.listings)
        step = Step(f"A listing can name them, so try {seen.option('hotThreshold=0.02')}.", not is_listed)
        return sentences("These are usually the JVM's stubs.", step_from([step], seen.trial))
    return (
        "That library is stripped of its symbols. This does no harm to the Java rows, but GC, runtime and "
        "background work cannot be told apart. Install its debug symbols, or use a JDK that keeps them."
    )


def _off_cpu(seen: Symptoms) -> str | None:
    coverage = coverage_of(seen.trial, seen.report, seen.samples)
    if coverage is None or not waiting_of(seen.trial, coverage):
        return None
    sees_kernel = any(is_kernel(row.source) for row in (*seen.report.sources, *seen.report.regions))
    unseen = "" if sees_kernel else "or ran in the kernel, which has no samples here, "
    return (
        f"At JMH's usual {SAMPLES_PER_SECOND:,} samples a second, those of the benchmark cover "
        f"{coverage:.0%} of the measured time. The rest is the row waiting: the thread waited, "
        f"{unseen}or the machine was busy."
    )


def _fragment(seen: Symptoms) -> str | None:
    trial, report = seen.trial, seen.report
    parts = {
        "the benchmark's name": trial.benchmark,
        "the score": trial.score,
        "the event and sample count": report.columns or report.messages,
        "the method's name": all(listing.title for listing in report.listings),
        "the tables": report.regions or report.methods or seen.report.samples == 0,
        "the instructions": all(x.mnemonic != MISSING for each in report.listings for x in each.instructions),
        "the listings": report.listings or report.messages,
    }
    missing = [name for name, present in parts.items() if not present]
    if not missing:
        return None
    total = sum(sample.share for sample in seen.samples)
    covered = f" It covers {percent(total)} of the samples, and shares are not rescaled." if total else ""
    return f"This is part of a report: it lacks {listed(missing, 6)}.{covered}"


def _columns_lost(seen: Symptoms) -> str | None:
    if not seen.report.columns_lost:
        return None
    return (
        "The paste collapsed its spaces, so a lone cell counts for the first event and may be another's. "
        "Pass the original text."
    )


def _unread_lines(seen: Symptoms) -> str | None:
    if not (unread := seen.report.unread):
        return None
    return (
        f"{counted(len(unread), 'line')} in a listing or table could not be read: "
        f"{listed(list(map(str, unread)), 6)}. Check for wrapped or mixed-in text, and for lines that "
        "are clipped at a terminal's width. Inlined methods and source lines may be missing."
    )


_RULES: dict[str, Callable[[Symptoms], str | None]] = {
    "no-perf-data": _no_perf_data,
    "no-hsdis": _no_hsdis,
    "saved-files": _saved_files,
    "few-samples": _few_samples,
    "no-hot-region": _no_hot_region,
    "region-too-big": _region_too_big,
    "truncated": _truncated,
    "unresolved-symbols": _unresolved_symbols,
    "off-cpu": _off_cpu,
    "fragment": _fragment,
    "columns-lost": _columns_lost,
    "unread-lines": _unread_lines,
}


def report_problems(seen: Symptoms) -> list[Problem]:
    return [Problem(code, message) for code, rule in _RULES.items() if (message := rule(seen))]


def report_notes(report: Report, samples: list[Sample]) -> Iterator[str]:
    if report.saved.decisions is not None and any(sample.owner.compiler == "jvmci" for sample in samples):
        yield "Graal logs no inlining decisions, so there are no reasons for the calls in its code."
