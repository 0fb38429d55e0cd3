import re

import pytest
from support import RULE, jmh_log, log_of, report_of, text_of

from asmview import AsmviewError
from asmview.parse.document import open_document
from asmview.parse.jmh.lines import GRAMMAR
from asmview.parse.jmh.sections import Sections
from asmview.parse.jmh.trials import Trials
from asmview.parse.outline import handlers

SUMMARY = """\
Benchmark            (kind)  (size)   Mode  Cnt     Score    Error   Units
Sort.quick        two words      64   avgt    5    12,500 ±  0,250   us/op
Sort.quick:cycles  two words     64   avgt       4100,000             #/op
Sort.none               N/A     N/A  thrpt        ≈ 10⁻⁶            ops/ns
"""


def test_header_score_and_report_of_a_real_log():
    (trial,) = log_of(text_of("hotspot.txt")).trials

    assert (trial.benchmark, trial.mode, trial.setup.threads, trial.setup.seconds) == (
        "demo.Blend.fill",
        "avgt",
        1,
        8,
    )
    assert (trial.score.value, trial.score.error, trial.score.unit) == (1216155.716, 141315.232, "ns/op")
    (report,) = trial.reports
    assert [(column.event, column.samples) for column in report.columns] == [("cpu-clock", 8058)]
    assert [len(listing.instructions) for listing in report.listings] == [0, 101]
    assert (len(report.regions), len(report.methods), len(report.sources), report.unread) == (20, 20, 10, ())


def test_a_suite_is_one_run_with_a_report_for_each_fork():
    trials = log_of(text_of("suite.graal17.txt")).trials

    assert [(each.run, each.params, len(each.reports)) for each in trials] == [
        (1, {}, 2),
        (1, {"size": "64"}, 2),
        (1, {"size": "4096"}, 2),
    ]


def test_two_logs_in_one_text_are_two_runs():
    assert [each.run for each in log_of(text_of("hotspot.txt") + text_of("shapes.graal17.txt")).trials] == [
        1,
        2,
    ]


def test_two_fragments_keep_their_labels():
    trials = log_of(text_of("before-after-in-one-markdown-comment.txt")).trials

    assert [(each.run, each.label) for each in trials] == [(1, "before"), (2, "after")]


def test_closing_table_alone_gives_scores_and_counters():
    quick, none = log_of(SUMMARY).trials

    assert (quick.params, quick.score.value, quick.score.error) == (
        {"kind": "two words", "size": "64"},
        12.5,
        0.25,
    )
    assert quick.counters[0].events["cycles"].value == 4100
    assert (none.params, none.score.value, none.score.approximate) == ({}, 1e-6, True)


@pytest.mark.parametrize(
    ("mode", "result", "expected"),
    [
        ("Throughput, ops/time", "5.000 ±(99.9%) 0.500 ops/s [Average]", ("thrpt", 5, 0.5)),
        ("Average time, time/op", "5,000 ?(99.9%) 0,500 ns/op", ("avgt", 5, 0.5)),
        ("Sampling time", "N = 321\n  mean =      5.000 ±(99.9%) 0.500 us/op", ("sample", 5, 0.5)),
        ("Single shot invocation time", "5.000 ms/op", ("ss", 5, None)),
    ],
)
def test_scores_in_every_mode(mode, result, expected):
    score = log_of(jmh_log(score=result, header=f"# Benchmark mode: {mode}")).trials[0].score

    assert (score.mode, score.value, score.error) == expected


def test_a_failure_keeps_its_exception():
    text = (
        "# Benchmark: t.B.run\n# Fork: 1 of 1\n# Warmup Iteration   1: <failure>\n\n"
        "java.lang.IllegalStateException: no\n"
    )

    assert log_of(text).trials[0].failure == "java.lang.IllegalStateException: no"


def test_last_output_of_a_crashed_fork_is_no_listing():
    text = (
        "# Benchmark: t.B.run\n<forked VM failed with exit code 134>\n<stdout last='20 lines'>\n  0x7f00: "
        "mov %eax,%ebx\n</stdout>\n"
    )

    (trial,) = log_of(text).trials

    assert (trial.failure, trial.reports) == ("forked VM failed with exit code 134", ())


@pytest.mark.parametrize(
    ("row", "source", "symbol", "tier"),
    [
        ("c2, level 4  a.B::c, version 3, compile id 5", "c2, level 4", "a.B::c", ("c2", 4)),
        ("JVMCI  a.B::&lt;init&gt;, version 97 (22 bytes)", "JVMCI", "a.B::<init>", ("jvmci", None)),
        ("interpreter  ldiv  109 ldiv  (8 bytes)", "interpreter", "ldiv  109 ldiv", None),
        (
            "jvm.dll  G1::copy<int, 2>(char const*, ...)",
            "jvm.dll",
            "G1::copy<int, 2>(char const*, ...)",
            None,
        ),
        ("java  main", "java", "main", None),
        ("<unknown>", "", "<unknown>", None),
        ("[0x10:0x20] in vfprintf (libc-2.21.so)", "libc-2.21.so", "vfprintf", None),
        ("[0x10:0x20] in a.B::c[Falcon]", "", "a.B::c[Falcon]", ("falcon", None)),
    ],
)
def test_rows(row, source, symbol, tier):
    (found,) = report_of(f"....[Hottest Regions]{RULE}\n 12.50%  {row} \n").regions

    assert (found.share, found.source, found.symbol) == (12.5, source, symbol)
    assert (found.tier and (found.tier.compiler, found.tier.level)) == tier


@pytest.mark.parametrize("name", ["hash.raw-counts.txt", "hash.norm-counts.txt"])
def test_counts_become_percent_of_the_totals(name):
    assert 94 < sum(row.share for row in report_of(text_of(name)).regions[:2]) < 99


def test_a_second_event_has_its_own_column():
    first, second = report_of(text_of("copy.two-events.txt")).regions[:2]

    assert (first.cells, second.cells) == ((62.48, None), (5.43, 99.7))


def test_prose_with_percentages_is_no_table():
    assert log_of("It took\n 12.50% of the time, and\n 48.4%    WAITING\n").trials == []


def test_result_file_gives_scores():
    (trial,) = log_of(text_of("shapes.json-run.json")).trials

    assert (trial.benchmark, round(trial.score.value), trial.setup.jvm[:11]) == (
        "demo.Shapes.totalArea",
        9482,
        "JDK 21.0.10",
    )


def test_result_file_that_breaks_off_is_named():
    with pytest.raises(AsmviewError, match=r"-rf json file, but the result at line 4 .* cut short"):
        log_of(text_of("shapes.json-run.json")[:-200])


@pytest.mark.parametrize("delimiter", [",", ";", "|"])
def test_result_sheet(delimiter):
    rows = [
        '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: n"',
        '"t.B.run","thrpt",4,5,2.5,0.5,"ops/us",7',
        '"t.B.run:cycles","thrpt",4,1,30.5,NaN,"#/op",7',
    ]

    (trial,) = log_of("\n".join(rows).replace(",", delimiter)).trials

    assert (trial.params, trial.setup.threads, trial.score.error) == ({"n": "7"}, 4, 0.5)
    assert trial.counters[0].events["cycles"].value == 30.5


@pytest.mark.parametrize("cut", [False, True])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n[INFO] "])
def test_skipping_other_benchmarks_changes_nothing_of_the_wanted_one(cut, line_end):
    first = text_of("hotspot.txt")
    text = (first[: first.index("....[Hottest Regions]")] if cut else first) + text_of("hash.inlined.txt")
    text = f"\n{text}".replace("\n", line_end)

    skipping = open_document("test", text, lambda name: "Hash" in (name or ""))

    assert skipping.read()[1] == log_of(text).trials[1]
    assert bool(skipping.trials[0].reports[0].regions) == cut


def test_a_report_is_not_skipped_for_the_bare_method_that_old_jmh_puts_above_it():
    text = re.sub(r'result "[\w.]+\.(\w+:)', r'result "\1', text_of("hash.inlined.txt"))

    (trial,) = open_document("test", text, lambda name: "Hash" in (name or "")).read()

    assert trial.reports[0].listings


def test_every_kind_of_line_has_a_handler():
    rules = GRAMMAR._lark.rules
    choices = {rule.expansion[0].name for rule in rules if rule.origin.name == "line"}
    kinds = {rule.alias or rule.origin.name for rule in rules if rule.origin.name in choices}
    trials = Trials()

    assert kinds == set(handlers(trials, Sections(trials, [])))


def test_a_notice_of_jmh_is_not_the_label_of_what_follows():
    table = "Benchmark  Mode  Cnt  Score  Error  Units\nA.b  avgt  5  1.000 ± 0.100  ns/op\n"

    labels = [
        open_document("paste", f"# {title}: perfasm\n{table}").trials[0].label
        for title in ("Processing profiler results", "Before")
    ]

    assert labels == [None, "Before: perfasm"]
