"""The one table of problems: what triggers each, and the step that mends it."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from asmview.code.names import Symbol, is_kernel, plain_name, symbol_of
from asmview.code.threads import PAGE_FAULTS, PRINTING
from asmview.model.code import MISSING
from asmview.model.log import Report, Trial
from asmview.profile.costs import (
    NOTABLE_BACKGROUND,
    SAMPLES_PER_SECOND,
    background_share,
    coverage_of,
    waiting_of,
    why_unpriced,
)
from asmview.profile.results import Problem, Sample
from asmview.units import counted, listed, percent

TROUBLING = 10.0  # percent of the samples
_ENOUGH_SAMPLES = 1000
_PROFILERS = {"XCTrace": "xctraceasm", "DTrace": "dtraceasm", "WinPerf": "xperfasm", "LinuxPerf": "perfasm"}
_EVENT_PROFILERS = {"sampled_pc": "dtraceasm", "SampledProfile": "xperfasm"}


class Symptoms(Struct, frozen=True, dict=True):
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

    @cached_property
    def _owners(self) -> dict[Symbol, float]:
        shares: dict[Symbol, float] = defaultdict(float)
        for sample in self.samples:
            shares[sample.owner] += sample.share
        return shares

    def shares(self, key: Callable[[Symbol], str | None]) -> dict[str, float]:
        """Shares by the `key` of their owners, largest first."""
        shares: dict[str, float] = defaultdict(float)
        for owner, share in self._owners.items():
            if name := key(owner):
                shares[name] += share
        return dict(sorted(shares.items(), key=lambda item: -item[1]))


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
    return (
        "perf took no samples, so a lower hotThreshold will not help. "
        "In a VM without hardware counters or on a "
        "hybrid Intel CPU, use -prof perfasm:events=cpu-clock. If perf is denied: "
        "sudo sysctl kernel.perf_event_paranoid=1."
    )


def _few_samples(seen: Symptoms) -> str | None:
    count = seen.report.samples
    if count == 0 or not ((count and count < _ENOUGH_SAMPLES) or "few-samples" in seen.report.messages):
        return None
    how_few = f"Only {count} samples: one is {100 / count:.2f}%" if count else "There are few samples"
    faster = ""
    if seen.profiler in ("perfasm", "dtraceasm"):  # The others have no such option.
        faster = f", or sample faster with -prof {seen.profiler}:frequency=5000"
    return f"{how_few}, so small shares are noise. Measure longer with -r 10s{faster}."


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
    shares = seen.shares(lambda owner: owner.name if owner.kind == "unresolved" else None)
    if sum(shares.values()) < TROUBLING:
        return None
    places = [
        f"{percent(share)} in {name.removeprefix('[unknown] in ').replace('<unknown>', 'generated code')}"
        for name, share in shares.items()
        if share >= 1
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
    if name.endswith("kernel"):
        return "To name them: sudo sysctl kernel.kptr_restrict=0."
    if name == "<unknown>":
        return (
            "These are usually the JVM's stubs; "
            f"a listing can name them, so try {seen.option('hotThreshold=0.02')}."
        )
    return (
        "That library is stripped of its symbols. This does no harm to the Java rows, but GC, runtime and "
        "background work cannot be told apart. Install its debug symbols, or use a JDK that keeps them."
    )


def _not_top_tier(seen: Symptoms) -> str | None:
    shares = seen.shares(
        lambda owner: ("C1 code" if owner.compiler else "the interpreter") if owner.is_low_tier else None
    )
    if sum(shares.values()) < TROUBLING:
        return None
    places = listed(
        [f"{percent(share)} of the samples are in {name}" for name, share in shares.items() if share >= 1]
    )
    flag = limiting_flag(seen.trial)
    remedy = (
        f"Drop {flag}"
        if flag
        else "Warm up longer with -wi 10, and look for deoptimisation or a method "
        "too large to compile with -XX:+PrintCompilation"
    )
    return f"{places}, so this is not the optimised code. {remedy}."


def limiting_flag(trial: Trial) -> str | None:
    limits = re.compile(r"-Xint|-XX:TieredStopAtLevel=[0-3]|-XX:CompileCommand=exclude")
    return next(filter(limits.match, (trial.setup.options or "").split()), None)


def _page_faults(seen: Symptoms) -> str | None:
    share = sum(
        x.share for x in seen.samples if x.owner.kind == "kernel" and PAGE_FAULTS.search(x.owner.name)
    )
    if share < TROUBLING or "-XX:+AlwaysPreTouch" in (seen.trial.setup.options or ""):
        return None
    return (
        f"{percent(share)} of the samples are in page faults, most likely because the heap is touched for "
        "the first time. That makes a short run noisy. Run with -XX:+AlwaysPreTouch, and with "
        "-Xms equal to -Xmx."
    )


def _background_work(seen: Symptoms) -> str | None:
    shares = seen.shares(lambda owner: owner.background)
    if sum(shares.values()) < TROUBLING:
        return None
    kinds = listed(
        [f"{name} ({percent(share)})" for name, share in shares.items() if share >= 1] or list(shares)
    )
    compiling = PRINTING in next(iter(shares)) or "JIT" in next(iter(shares))
    # The JVM refuses to start with two collectors.
    chosen = [
        flag for flag in (seen.trial.setup.options or "").split() if re.fullmatch(r"-XX:\+Use\w+GC", flag)
    ]
    step = f"replace {chosen[-1]} with" if chosen else "run with -jvmArgsAppend"
    remedy = f"To be rid of it, {step} -XX:+UseParallelGC."
    if compiling or "-XX:+UseParallelGC" in chosen:
        remedy = "The JIT was still at work: warm up longer with -wi 10."
    return (
        f"Other threads took {percent(sum(shares.values()))} of the samples: {kinds}. "
        f"That is kept apart from the benchmark's own costs. {remedy}"
    )


def _off_cpu(seen: Symptoms) -> str | None:
    coverage = coverage_of(seen.trial, seen.report, seen.samples)
    if coverage is None or not waiting_of(seen.trial, seen.report, seen.samples):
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


_RULES: dict[str, Callable[[Symptoms], str | None]] = {
    "no-perf-data": _no_perf_data,
    "no-hsdis": _no_hsdis,
    "saved-files": _saved_files,
    "few-samples": _few_samples,
    "no-hot-region": _no_hot_region,
    "region-too-big": _region_too_big,
    "truncated": _truncated,
    "unresolved-symbols": _unresolved_symbols,
    "not-top-tier": _not_top_tier,
    "background-work": _background_work,
    "page-faults": _page_faults,
    "off-cpu": _off_cpu,
    "fragment": _fragment,
    "columns-lost": _columns_lost,
}


def problems_of(seen: Symptoms, has_report: bool) -> list[Problem]:
    rules = {"failed": _failed} | (_RULES if has_report else {}) | {"unread-lines": _unread_lines}
    return [Problem(code=code, message=message) for code, rule in rules.items() if (message := rule(seen))]


def _failed(seen: Symptoms) -> str | None:
    trial = seen.trial
    return trial.failure and f"A fork failed: {trial.failure}. Its output follows line {trial.line}."


def _unread_lines(seen: Symptoms) -> str | None:
    reasons: dict[str, list[str]] = defaultdict(list)
    for line, why in seen.trial.unread:
        reasons[why].append(str(line))
    sentences = [
        f"Line {lines[0]} looks like a result and is not read, because {why}."
        + (
            f" The same goes for {'line' if len(lines) == 2 else 'lines'} {listed(lines[1:], 12)}."
            if lines[1:]
            else ""
        )
        for why, lines in reasons.items()
    ]
    sentences += ["JMH's own table, with its heading, is always read."] if sentences else []
    if unread := seen.report.unread:
        sentences.append(
            f"{counted(len(unread), 'line')} in a listing or table could not be read: "
            f"{listed(list(map(str, unread)), 6)}. Check for wrapped or mixed-in text, and for lines that "
            "are clipped at a terminal's width. Inlined methods and source lines may be missing."
        )
    return " ".join(sentences)


def notes_of(seen: Symptoms) -> list[str]:
    """Gaps that are harmless, and how the costs were worked out."""
    notes = []
    titles = [listing.title for listing in seen.report.listings if listing.native and listing.title]
    if native := list(
        dict.fromkeys(plain_name(title.symbol) for title in titles if symbol_of(title).kind != "unresolved")
    ):
        notes.append(
            f"There is no assembly for {listed(native)}. That is normal: it is native code, not JIT code."
        )
    compilers = {sample.owner.compiler for sample in seen.samples}
    if seen.report.saved.decisions is not None and "jvmci" in compilers:
        notes.append("Graal logs no inlining decisions, so there are no reasons for the calls in its code.")
    reason = why_unpriced(seen.trial, seen.report)
    if seen.samples and seen.trial.score and reason:
        notes.append(f"There are shares but no costs, because {reason}.")
    if not reason and NOTABLE_BACKGROUND <= (background := background_share(seen.samples)) < TROUBLING:
        notes.append(f"Costs leave out the {percent(background)} of samples that background threads took.")
    return notes
