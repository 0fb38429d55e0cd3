"""Small reports from a few lines, and whole ones from files."""

import os
from pathlib import Path
from types import SimpleNamespace

from msgspec.structs import replace

from asmview import api
from asmview.answers.analysis import Analysis, examine
from asmview.parse.document import open_document
from asmview.profile.measurement import measure
from asmview.render import exports
from asmview.render.html import html
from asmview.render.markdown import markdown
from asmview.render.terminal import lines_of
from asmview.render.views import document_of
from asmview.render.views.common import ViewOptions
from asmview.report import diff as diff_report
from asmview.report import json_of
from asmview.report import show as show_report

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "samples"
CAUSES = SAMPLES / "causes"
SAVED = SAMPLES / "saved"
DATA = ROOT / "tests" / "data"
RULE = "." * 100


def path_of(name):
    return next(folder / name for folder in (SAMPLES, CAUSES, DATA) if (folder / name).exists())


def text_of(name):
    return path_of(name).read_text(encoding="utf-8")


def keep_current(path, text):
    if os.environ.get("REWRITE"):
        path.write_text(text, encoding="utf-8")
    assert path.read_text(encoding="utf-8") == text, "run make docs snapshots, and review the change"


def published(result):
    return (show_report if isinstance(result, Analysis) else diff_report).publish(result)


def log_of(text):
    """The trials of benchmarks, and the blocks of counters that belong to none."""
    document = open_document("test", text)
    return SimpleNamespace(trials=document.read()[: len(document.trials)], counters=document.counters)


def report_of(text):
    return log_of(text).trials[0].reports[0]


def examined(*trials):
    return examine(measure([list(trials)], lambda _: None))


def analysis_of(text):
    return examined(*open_document("test", text).read())


def profile_of(text):
    return analysis_of(text).profiles[0]


def diff_of(a, b, asm=False):
    return api.diff(analysis_of(a), analysis_of(b), api.Request(asm=asm))


def comparison_of(a, b, asm=False):
    return diff_of(a, b, asm).comparisons[0]


def compared(a, b, asm=False):
    return comparison_of(text_of(a), text_of(b), asm)


def widest_line(text):
    """A command is left on one line, so that it can be copied."""
    return max(len(line) for line in text.splitlines() if not line.lstrip().startswith("$ "))


def states(profile):
    return {routine.name: routine.state for routine in profile.routines}


def kinds(comparison):
    return [finding.kind for finding in comparison.findings]


def leading(comparison):
    return [finding.kind for finding in comparison.leading]


def timed(code, nanoseconds, **about):
    return jmh_log(code, score=f"{nanoseconds:.3f} ±(99.9%) {nanoseconds / 100:.3f} ns/op", **about)


def forked(*forks, unit="ns/op"):
    """A log whose forks have these means."""
    lines = ["# Benchmark: t.B.run"]
    for number, mean in enumerate(forks, 1):
        lines.append(f"# Fork: {number} of {len(forks)}")
        lines += [f"Iteration   {n}: {mean * x:.3f} {unit}" for n, x in enumerate((0.999, 1, 1.001), 1)]
    return "\n".join([*lines, 'Result "t.B.run":', f"  {sum(forks) / len(forks):.3f} ±(99.9%) 0.100 {unit}"])


def stacks_of(text, nanoseconds=None):
    """Collapsed stacks below t.B::run, as the profile of a benchmark that takes so long."""
    analysis = analysis_of("".join(f"t/B.run;{line.strip()}\n" for line in text.strip().splitlines()))
    if not nanoseconds:
        return analysis
    scored = log_of(timed("", nanoseconds)).trials[0]
    trial = replace(scored, reports=analysis.measurements[0].trial.reports)
    return examined(trial)


def listing(code, start=0x1000):
    """Lines of "[SHARE%] CODE [; COMMENT]...", four bytes each. @N is the address of instruction N."""
    lines, address = [], start
    for line in filter(None, map(str.strip, code.splitlines())):
        first, _, rest = line.partition(" ")
        share, line = (float(first[:-1]), rest) if first.endswith("%") else (None, line)
        instruction, *comments = line.split(" ; ")
        head, at, number = instruction.partition(" @")
        instruction = f"{head} {start + 4 * int(number):#x}" if at else instruction
        cell = "" if share is None else f"{share:.2f}%"
        lines.append(f"{cell:>8}    {address:#018x}:   {instruction}")
        lines += [f"{'':50};{'' if comment.startswith('*') else ' '}{comment}" for comment in comments]
        address += 4
    return "\n".join(lines) + "\n"


def jmh_log(code="", rows=(), score="100.000 ±(99.9%) 1.000 ns/op", root="t.B::run", header="", **about):
    """A whole log with one C2 region. `rows` are further (share, source, symbol) of its table."""
    body, tier = listing(code), about.get("tier", "c2, level 4")
    total = sum(float(line.split("%")[0]) for line in body.splitlines() if line[:8].strip())
    region = (
        f"....[Hottest Region 1]{RULE}\n{tier}, {root}, version 1\n\n{body}{RULE}\n"
        f"{total:7.2f}%  <total for region 1>\n"
    )
    table = sorted([*([(total, tier, f"{root}, version 1")] if code else []), *rows], reverse=True)
    name = about.get("benchmark", "t.B.run")
    return (
        f"# JMH version: 1.37\n{header}\n# Benchmark: {name}\n{about.get('parameters', '')}\n# Fork: 1 of 1\n"
        f'Result "{name}":\n  {score}\n\nSecondary result "{name}:asm":\n'
        "PrintAssembly processed: 1 total address lines.\nPerf output processed (skipped 1.000 seconds):\n"
        f" Column 1: {about.get('event', 'cycles')} ({about.get('samples', 10000)} events)\n\n"
        f"{region if code else ''}\n....[Hottest Regions]{RULE}\n"
        + "".join(f"{share:7.2f}%  {source:>20}  {symbol} \n" for share, source, symbol in table)
        + f"{RULE}\n 100.00%  <totals>\n\n"
    )


def terminal_text(result, width=100, **options):
    lines = lines_of(document_of(result, ViewOptions(**options)), width)
    return "".join("".join(text for text, _ in line) + "\n" for line in lines)


def markdown_text(result, **options):
    return markdown(document_of(result, ViewOptions(excerpts=True, **options)))


def html_text(result):
    return html(document_of(result, ViewOptions(page=True)))


def every_output(analysis, other):
    """All that the commands can print for a text, alone and against another."""
    diff = api.diff(analysis, other, api.Request(asm=True))
    for result in (analysis, diff):
        yield from (
            b"".join(json_of(result)).decode(),
            terminal_text(result, 80, asm=True),
            markdown_text(result),
            html_text(result),
        )
    yield from (terminal_text(analysis, asm=True, full=True, syntax=syntax) for syntax in ("att", "intel"))
    for by in ("method", "line", "category"):
        yield from (terminal_text(result, by=by, routine="e") for result in (analysis, diff))
    yield from (export(analysis) for export in (exports.folded, exports.speedscope, exports.mca))
