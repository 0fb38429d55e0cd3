"""Tables of scores, as JMH prints them and as people rework them."""

import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import analysis_of, text_of

from asmview import AsmviewError
from asmview.parse.document import open_document
from asmview.sources.text import decode

HEADING = "Benchmark  Mode  Cnt   Score   Error  Units\n"
SHEET = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n'


def read(text):
    document = open_document("test", text)
    return document.read(), [each.line for each in document.unread]


def scores(text):
    trials, unread = read(text)
    assert unread == []
    return [(each.label, each.score.value, each.score.error) for each in trials]


@pytest.mark.parametrize(
    "text",
    [
        HEADING + "A.b  avgt  5  **12.500** ± 0.250  ns/op  <-- 3 times slower than 4.0",
        HEADING + "A.b  avgt  5  12.500   0.250  ns/op",
        HEADING + "A.b  avgt  5  12,500 \ufffd 0,250  ns/op",
        HEADING + "A.b  avgt  5  12.500 +- 2%  ns/op",
        HEADING + "A.b  avgt  5  12.500 ±\n0.250  ns/op",
        HEADING + "A.b  avgt  5  12.5\n00 ± 0.250  ns/op",
        "Benchmark  Mode  Cnt   Score\nError  Units\nA.b\navgt  5  12.500 ± 0.250  ns/op",
        "Benchmark   Mode   Samples   Score  Score error    Units\nA.b   avgt   5  12.500  0.250   ns/op",
        "[info] A.b  avgt  5  12.500 ± 0.250  ns/op",
        "2024-01-01T10:00:00Z A.b avgt 5 12.500 0.250 ns/op",
        "A.b  12.5 ± 0.25 ns/op",
        "| Benchmark | Score | Error | Units |\n|:--|--:|--:|---|\n| `A.b` | 12.5 | ± 0.25 | ns/op |",
        "Benchmark | Mode | Score | | Error | Units\n-- | -- | --\nA.b | avgt | 12.5 | ± | 0.25 | ns/op",
        "||Benchmark||Mode||Cnt||Score||Error||Units||\n|A.b|avgt|5|12,500|± 0,250|ns/op|",
        "Benchmark\tMode\tCnt\tScore\tError\tUnits\nA.b\tavgt\t5\t12.5\t0.25\tns/op",
        SHEET.replace("99.9", "99,9") + '"A.b","avgt",1,5,"12,500000","0,250000","ns/op"',
        '"A.b";"avgt";1;5;12,5;0,25;"ns/op"',
        "," + SHEET.replace('"', "") + "0,A.b,avgt,1,5,12.5,0.25,ns/op\n,,,,,,,",
        ",Unnamed: 0," + SHEET + "0,0,A.b,avgt,1.0,5.0,1.25E+01,2.5e-01,ns/op",
        "\t" + SHEET.replace(",", "\t") + "0\tA.b\tavgt\t1\t5\t12,5\t0,25\tns/op",
        "Unit;Score Error (99,9%);Score;Mode;Benchmark\nns/op;0,25;12,5;avgt;A.b",
        '"","Benchmark","Mode","Score","Score.Error..99.9..","Unit"\n"1","A.b","avgt",12.5,0.25,"ns/op"',
        SHEET.replace("\n", ",JDK\n") + "A.b,avgt,1,5,12.5,0.25,ns/op,17",
        "|    | Benchmark | Score | Error | Units |\n|-|-|-|-|-|\n| 0 | A.b | 12.5 | 0.25 | ns/op |",
        HEADING + "A.b  avgt  5  12.500 ±   \n   0.250  ns/op",
    ],
)
def test_one_result_in_many_forms(text):
    (trial,), unread = read(text)

    assert (trial.benchmark, trial.params, unread) == ("A.b", {}, [])
    assert (trial.score.value, trial.score.error, trial.score.unit) == (12.5, 0.25, "ns/op")


@pytest.mark.parametrize(
    "text",
    [
        "| Benchmark | old | new | Change |\n|-|-|-|-|\n| A.b | 10 ± 1 ns/op | **8 ± 2 ns/op** | -20% |",
        "Benchmark  Unit  old  Error  new  Error  Uplift\nA.b  ns/op  10.0  1.0  8.0  2.0  1.25",
        "Benchmark  Mode  Cnt  Score (old)  Error  Score (new)  Error  Units\nA.b avgt 5 10 ± 1 8 ± 2 ns/op",
        "  old    new\nBenchmark  Score  Error  Units  Score  Error  Units\nA.b  10 ± 1 ns/op  8 ± 2 ns/op",
        "| | old | new |\n|-|-|-|\n| Test | Score (ns) | Score (ns) |\n| A.b | 10 ± 1 | 8 ± 2 |",
        HEADING + "A.b  avgt  5  10.0 ± 1.0  ns/op  (old)\nA.b  avgt  5  8.0 ± 2.0  ns/op  (new)",
        HEADING + "old: A.b  avgt  5  10.0 ± 1.0  ns/op\nnew: A.b  avgt  5  8.0 ± 2.0  ns/op",
        HEADING + "old\nA.b  avgt  5  10.0 ± 1.0  ns/op\nnew\nA.b  avgt  5  8.0 ± 2.0  ns/op",
        f"<summary>old</summary>\n\n```\n{HEADING}A.b avgt 5 10.0 ± 1.0 ns/op\n```\n"
        "### new\nA.b avgt 5 8.0 ± 2.0 ns/op",
    ],
)
def test_two_runs_with_their_labels(text):
    assert scores(text) == [("old", 10, 1), ("new", 8, 2)]


@pytest.mark.parametrize(
    "text",
    [
        "A.b  avgt  5  10.0  8.0  ns/op",
        "Benchmark  Before  Error  After  Error  Gain  Units\nA.b  10.1  0.2  8.1  1.2  ns/op",
        "| Benchmark | Before | After |\n| A.b | 12.1 | 11.0 |",
        "| Benchmark | load | After (ns/op) |\n| A.b | 0.75 | 11.0 |",
        "| Benchmark | Score (ns/op) |\n| A.b | 1,234 |",
        HEADING + "A.b  avgt  5  12.500 ± 0.250  ns/o",
        SHEET + '"A.b","avgt",1,5,123',
        SHEET + '"A.b","avgt",1,5,12,5,0,25,"ns/op"',
        'Result "A.b":\n  12.5',
        "| Benchmark | Score (ops/s) |\n| A.b | 1.2 million |",
        "| Mode | Score | Units |\n| avgt | 1.2 | ns/op |",
        "demo.A.b  64\n12.5 ± 0.2 ns/op",
        "12,500 ± 1,250 ns/op",
    ],
)
def test_what_would_take_a_guess_is_reported(text):
    assert read(text) == ([], [text.count("\n") + 1])


def test_talk_and_other_tables_are_no_results():
    text = "Benchmark results before the change:\nIt took 41.2 ns/op.\n| CPU | cores |\n|-|-|\n| M1 | 8 |\n"

    assert read(text) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        "| Benchmark | Score | Error | Units |\n| A.b | 77.57K | ± 1.5k | ops/s |",
        "| Benchmark | Score (ops/s) |\n| A.b | 77.57 K ± 1,500 |",
        HEADING + "A.b  thrpt  5  0.07757M ± 1.5K  ops/s",
        "A.b  77.57K ± 1.5K ops/s",
    ],
)
def test_thousands_and_millions_as_letters(text):
    assert scores(text) == [(None, 77570, 1500)]


@pytest.mark.parametrize(
    "text",
    [
        "old:\n63,410 ± 0,872 ops/ms\n\nnew:\n21,905 ± 0,310 ops/ms",
        "I measured this.\nold: 63.41 +/- 0.872 ops/ms\nnew: **21.905** +/- 0.31 ops/ms",
        "old\n```\nthrpt 5 63.410 ± 0.872 ops/ms\n```\nnew\n```\nthrpt 5 21.905 ± 0.310 ops/ms\n```",
        "old\n63.410 ±(99.9%) 0.872 ops/ms [Average]\nnew\n21.905 ±(99.9%) 0.310 ops/ms [Average]",
    ],
)
def test_scores_without_names_are_runs_of_one_benchmark(text):
    assert scores(text) == [("old", 63.41, 0.872), ("new", 21.905, 0.31)]
    assert [(x.benchmark, x.run) for x in read(text)[0]] == [(None, 1), (None, 2)]


def test_a_score_without_a_name_is_reported_where_it_could_be_anyones():
    assert read("1,5 ± 0,1 ns/op\n2,5 ± 0,1 ns/op") == ([], [1, 2])
    assert read("A.b avgt 5 1,500 ± 0,100 ns/op\nand then:\n2,5 ± 0,1 ns/op")[1] == [3]


def test_a_column_that_was_added_to_a_sheet_tells_the_runs():
    rows = [("old", "A.a", 1), ("new", "A.a", 2), ("new", "A.b", 3), ("old", "A.b", 4)]
    text = f"build,{SHEET}" + "".join(f"{tag},{name},avgt,1,5,{x}.0,NaN,ns/op\n" for tag, name, x in rows)

    behind = SHEET[:-1] + ",build\n"
    behind += "".join(f"{name},avgt,1,5,{x}.0,NaN,ns/op,{tag}\n" for tag, name, x in rows)

    assert [x[:2] for x in scores(text)] == [("old", 1), ("old", 4), ("new", 2), ("new", 3)]
    assert scores(behind) == scores(text)


def test_a_column_that_was_added_to_a_sheet_may_hold_a_second_run():
    text = "Benchmark,size,Mode,Unit,Score,Patched\nA.b,64,avgt,ns/op,10.5,8.5"

    assert scores(text) == [(None, 10.5, None), ("Patched", 8.5, None)]
    assert read(text)[0][0].params == {"size": "64"}


def test_a_score_with_nine_decimals_is_no_timestamp():
    text = SHEET + "A.b, avgt, 1, 5, 1.123456789, 0.5, ns/op\nA.b, avgt, 2, 5, 2.123456789, 0.5, ns/op"

    assert [x[1] for x in scores(text)] == [1.123456789, 2.123456789]


def test_a_row_never_takes_the_name_of_another_benchmark():
    heading = "| # | Benchmark | n | Mode | Score | Units |\n| 1 | A.a | 1 | avgt | 1.5 | ns/op |\n"
    remark, _ = read(heading + "| 2 | A.b | 1 | avgt | 2.5 | ns/op | slow |")
    lost, unread = read(heading + "| 2 | A.b | 1 | avgt | 2.5\n| 3 | | 2 | avgt | 3.5 | ns/op |")

    assert [(x.benchmark, x.params) for x in remark] == [("A.a", {"n": "1"}), ("A.b", {"n": "1"})]
    assert ([x.benchmark for x in lost], unread) == (["A.a"], [3, 4])


@pytest.mark.parametrize("name", ["A.b", "b"])
def test_the_end_of_one_wrapped_row_does_not_start_the_next(name):
    trials, _ = read(f"{HEADING}0.076  ns/op\n{name}  avgt  5  12.500 ±\n0.250  ns/op")

    assert [x.benchmark for x in trials] == [name]


def test_thousands_in_a_hand_made_table():
    text = "| Benchmark | n | Score (ops/s) |\n| a | 1 | 1,200,300 |\n| a | 2 | 12,003 |\n| | 3 | 9 001 |"

    assert [(x.benchmark, x.params["n"], x.score.value) for x in read(text)[0]] == [
        ("a", "1", 1200300),
        ("a", "2", 12003),
        ("a", "3", 9001),
    ]


def test_an_empty_parameter_is_known_by_its_gap_or_not_guessed():
    text = "Benchmark  (flags)  (level)  Mode  Cnt  Score  Units\n"
    text += "A.b                       9  avgt    8  1.000  ms/op"

    assert read(text)[0][0].params == {"level": "9"}
    assert read(" ".join(text.split(" ")).replace("9  avgt", "9 avgt"))[0][0].params == {"flags level": "9"}


PARAMS = "Benchmark  (size)  (kind)  Mode  Cnt  Score   Error  Units\n"


@pytest.mark.parametrize(
    "text",
    [
        " ".join(PARAMS.split()) + "\nA.b 64 SMALL avgt 5 1.000 ± 0.100 ns/op",
        PARAMS.replace("  (kind)", "\n(kind)") + "A.b            64\nSMALL  avgt    5  1.000 ± 0.100  ns/op",
        PARAMS + "A.b            64\nSMALL  avgt    5  1.000 ± 0.100  ns/op",
    ],
)
def test_parameters_stay_apart_where_a_paste_leaves_one_space_between_them(text):
    assert [(x.benchmark, x.params) for x in read(text)[0]] == [("A.b", {"size": "64", "kind": "SMALL"})]


def test_a_row_that_is_wrapped_after_a_long_name_keeps_its_parameter():
    name = "c.a.CallBenchmark.throughAnInterfaceWithOneImplementation"
    text = f"Benchmark\n(kind)  Mode  Cnt  Score   Error  Units\n{name}\nONE  avgt    5  1.000 ± 0.100  ns/op"

    assert [(x.benchmark, x.params) for x in read(text)[0]] == [(name, {"kind": "ONE"})]


@pytest.mark.parametrize("width", range(58, 72))
def test_a_terminal_may_break_the_heading_inside_a_title(width):
    lines = [
        f"{'Benchmark':56}(kind)  Mode  Cnt  Score   Error  Units",
        f"{'A.b':56} SMALL  avgt    5  1.000 ± 0.100  ns/op",
    ]

    trials, _ = read("".join(f"{line[:width]}\n{line[width:]}\n" for line in lines))

    assert [(x.benchmark, x.params, x.score.value) for x in trials] == [("A.b", {"kind": "SMALL"}, 1)]


def test_the_start_of_a_broken_number_is_not_the_unit_of_a_secondary_result():
    rows = "A.b      avgt   10  2.000 ± 0.100  ns/op\nA.b:CPI  avgt    2  1.\n601  #/op"

    assert read(HEADING + rows)[0][0].secondary["CPI"].value == 1.601


def test_the_rest_of_a_wrapped_row_is_reported_and_not_named_after_a_parameter():
    trials, unread = read(
        PARAMS + "A.b  64  BIG  avgt  5  2.000 ± 0.100  ns/op\nSMALL  avgt  5  1.000 ± 0.100  ns/op"
    )

    assert ([x.benchmark for x in trials], unread) == (["A.b"], [3])


def test_rows_after_a_remark_stay_in_their_run_and_tables_join_by_label():
    row = "{}  avgt  5  1.000 ± 0.100  ns/op\n".format
    parts = [("Before", "A.a"), ("After", "A.a"), ("Before", "A.b"), ("After", "A.b")]
    text = "".join(f"{label}:\n{HEADING}{row(name)}" for label, name in parts)

    assert [(x.run, x.label) for x in read(text)[0]] == [(1, "Before"), (2, "After")] * 2
    assert [x.run for x in read(f"{row('A.a')}and for large ones:\n{row('A.b')}")[0]] == [1, 1]


@pytest.mark.parametrize("name", ["A.b:p0.99", "A.b·p0.99", "A.b:b·p0.99", "A.b:b?p0.99", "A.b:·p0.99"])
def test_a_secondary_result_belongs_to_its_benchmark(name):
    (trial,), _ = read(f"{HEADING}A.b  sample  90  5.000 ± 0.100  ns/op\n{name}  sample  880.000  ns/op")

    assert {label: score.value for label, score in trial.secondary.items()} == {"p0.99": 880}


def test_the_closing_table_corrects_a_log_that_is_cut():
    trials, _ = read(text_of("cut-in-the-middle.b.txt"))

    assert {x.params["size"]: (x.score.value, x.run) for x in trials} == {"64": (20, 1), "4096": (3000, 1)}


SINGLE_SHOT = """# Measurement: 2 iterations, single-shot each
# Benchmark mode: Single shot invocation time
# Benchmark: p.S.a
# Fork: 1 of 1
Iteration   1: 2.081 ms/op
Iteration   2: 2.075 ms/op
"""


@pytest.mark.parametrize("count", ["2", " "])
def test_a_short_single_shot_run_takes_its_score_from_the_closing_table(count):
    (trial,), unread = read(f"{SINGLE_SHOT}# Run complete.\n{HEADING}S.a    ss    {count}  2.078      ms/op")

    assert (trial.benchmark, trial.score.value, trial.failure, unread) == ("p.S.a", 2.078, None, [])


@pytest.mark.parametrize("header", ["", "# JMH version: 1.37\n# Fork: 1 of 1\n"])
def test_what_follows_a_cut_is_not_given_to_the_benchmark_before_it(header):
    rest = 'Iteration   2: 9.000 ms/op\nSecondary result "p.S.a:gc.count":\n  7.000 counts\n'
    table = "S.a  1  ss  2  2.078  ms/op\nS.a:gc.count  1  ss  2  3.000  counts\n"
    table += "S.a  2  ss  2  9.000  ms/op\nS.a:gc.count  2  ss  2  7.000  counts"
    start = SINGLE_SHOT.replace("# Fork", "# Parameters: (n = 1)\n# Fork")

    trials, _ = read(f"{start}...\n{header}{rest}{HEADING.replace('Mode', '(n)  Mode')}{table}")

    assert [(x.params["n"], x.secondary["gc.count"].value) for x in trials] == [("1", 3), ("2", 7)]
    assert not any(9 in fork for fork in trials[0].iterations)


@pytest.mark.parametrize(
    "rest",
    [
        'Result "p.S.a":\n  4.000 ±(99.9%) 0.1 us/op',
        'Result "p.S.a":\n...\n  2.5 ±(99.9%) 0.1 MB/sec',
        "  2.5 ±(99.9%) 0.1 ops/us",
    ],
)
def test_a_header_takes_no_score_that_cannot_be_its_own(rest):
    header = "# JMH version: 1.37\n# Benchmark mode: Throughput, ops/time\n# Benchmark: p.S.a\n...\n"
    table = "S.a  thrpt  5  0.250 ± 0.1  ops/us\nS.a  avgt  5  4.000 ± 0.1  us/op"

    trials, _ = read(f"{header}{rest}\n{HEADING}{table}")

    assert [(x.mode, x.score.value) for x in trials] == [("thrpt", 0.25), ("avgt", 4)]


def test_a_benchmark_whose_score_is_cut_off_is_reported():
    assert read(SINGLE_SHOT) == ([], [1])


def test_a_table_below_a_log_with_other_scores_is_another_run():
    text = f'# Benchmark: p.q.A.b\nResult "p.q.A.b":\n  9.000 ±(99.9%) 0.1 ns/op\n{HEADING}'

    assert [x.run for x in read(text + "A.b avgt 5 3.000 ± 0.1 ns/op")[0]] == [1, 2]
    assert [x.run for x in read(text + "A.b avgt 5 9.000 ± 0.1 ns/op")[0]] == [1]


def test_packages_that_jmh_cut_to_a_letter():
    text = (
        f'# Benchmark: org.demo.A.b\nResult "org.demo.A.b":\n  9.000 ns/op\n{HEADING}o.d.A.b avgt 9.000 ns/op'
    )

    assert [x.benchmark for x in read(text)[0]] == ["org.demo.A.b"]


def test_a_fork_that_is_killed_during_an_iteration():
    (trial,), _ = read(
        "# Benchmark: A.b\n# Fork: 1 of 1\nIteration   2: <forked VM failed with exit code 137>"
    )

    assert trial.failure == "forked VM failed with exit code 137"


@pytest.mark.parametrize(
    ("header", "batch"),
    [
        ("# Measurement: 5 iterations, 300 ms each, 100 calls per op", 100),
        ("# Measurement: 5 iterations, single-shot each, 5000 calls per op", 5000),
        ("# Warmup: 5 iterations, 1 s each, 7 calls per op\n# Measurement: 5 iterations, 1 s each", 1),
        ("", None),
    ],
)
def test_the_batch_size_of_a_header(header, batch):
    (trial,), _ = read(f'{header}\n# Benchmark: A.b\nResult "A.b":\n  9.000 ns/op')

    assert trial.setup.batch == batch


def result_file(*names, **fields):
    metric = {"score": 1, "scoreUnit": "ns/op"}
    return json.dumps([{"benchmark": x, "mode": "avgt", "primaryMetric": metric, **fields} for x in names])


def test_the_batch_size_of_a_result_file():
    trials, _ = read(result_file("a", measurementBatchSize=100) + result_file("b", warmupBatchSize=7))

    assert [x.setup.batch for x in trials] == [100, 1]


def test_several_arrays_and_one_that_is_cut():
    trials, unread = read(f"{result_file('a')}\n{result_file('b')}\n{result_file('c')[:-20]}")

    assert ([(x.benchmark, x.run) for x in trials], unread) == ([("a", 1), ("b", 1)], [3])


def test_json_is_never_cleaned():
    metric = {"score": 2.123456789, "scoreUnit": "ns/op", "rawData": [[1.123456789, 3.123456789]]}
    metric["scorePercentiles"] = {f"{x}.0": 1.123456789 for x in range(9)}
    params = {"text": "&lt;a\xa0b… # Benchmark: x"}
    text = json.dumps(
        json.loads(result_file("a", primaryMetric=metric, params=params)), indent=1, ensure_ascii=False
    )

    for whole in (text, text + text, f"Here it is:\n```json\n{text}\n```", text.replace("\n", "\r\n")):
        trials, unread = read(whole)
        assert (trials[-1].score.value, trials[-1].params, unread) == (2.123456789, params, [])


@pytest.mark.parametrize(
    "save",
    [
        lambda result: json.dumps([{"commit": {"id": "abc"}, **result}]),
        lambda result: json.dumps([dict(reversed(result.items()))], indent=2),
        lambda result: json.dumps({"date": "today", "results": [result]}, indent=2),
        lambda result: json.dumps([result | {"params": {"n": 64}}]),
        lambda result: json.dumps([result]).replace('"score"', '"scoreError": NaN, "score"'),
        lambda result: json.dumps([result]).replace('"score"', '"scoreError": null, "score"'),
        lambda result: textwrap.indent(json.dumps([result], indent=2), "> "),
    ],
)
def test_json_as_other_tools_save_it(save):
    (trial,), unread = read(save(json.loads(result_file("a", params={"n": "64"}))[0]))

    assert (trial.benchmark, trial.params, trial.label, unread) == ("a", {"n": "64"}, None, [])
    assert (trial.score.value, trial.score.error) == (1, None)


def test_json_in_sample_mode():
    metric = {"score": 2, "scoreUnit": "us/op", "scorePercentiles": {"99.0": 5}}
    metric["rawDataHistogram"] = [[[[1, 3], [5, 1]], [[3, 2]]]]
    (trial,), _ = read(result_file("a", mode="sample", primaryMetric=metric))

    assert (trial.secondary["p0.99"].value, trial.iterations) == (5, ((2, 3),))


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"mode": "fast"}, "its mode is not as JMH writes it"),
        ({"primaryMetric": {"score": 1}}, "it lacks primaryMetric.scoreUnit"),
        ({"primaryMetric": {"score": "NaN", "scoreUnit": "ns/op"}}, "its score is no number"),
    ],
)
def test_a_result_that_cannot_be_read_names_the_cause(fields, why):
    assert open_document("test", f"{result_file('a')}\n{result_file('b', **fields)}").unread == [(2, why)]
    with pytest.raises(AsmviewError, match=why):
        read(result_file("b", **fields))


def test_minified_json_may_pass_the_line_limit():
    text = decode("test", [result_file(*map(str, range(2000))).encode()]).text

    assert len(text) > 100_000
    assert len(read(text)[0]) == 2000


def test_frames_that_a_terminal_clipped_are_reported():
    text = "\n".join(line[:100] for line in text_of("hotspot.txt").splitlines())

    assert "clipped" in dict(analysis_of(text).profiles[0].problems)["unread-lines"]


def test_a_text_whose_only_result_is_unread_names_the_line(tmp_path):
    from asmview import load

    (tmp_path / "a.txt").write_text("talk\nA.b  avgt  5  10.0  8.0  ns/op")

    with pytest.raises(AsmviewError, match="line 2 looks like a result, but it is not clear"):
        load(tmp_path / "a.txt")


def markdown(lines):
    return ["| " + " | ".join(line.replace(" ± ", " ±").split()) + " |" for line in lines]


DAMAGE = {
    "no heading": lambda lines, _: lines[1:],
    "prefix": lambda lines, _: [f"[info] {line}" for line in lines],
    "remark": lambda lines, _: [*lines[:-1], lines[-1] + "  <-- 2x"],
    "lost sign": lambda lines, _: [line.replace("±", " ") for line in lines],
    "wrong encoding": lambda lines, _: [line.replace("±", "Â±") for line in lines],
    "bold": lambda lines, _: [*lines[:-1], lines[-1].replace("ns/op", "**ns/op**")],
    "collapsed": lambda lines, _: [" ".join(line.split()) for line in lines],
}
LAST_DAMAGE = {
    "none": lambda lines, _: lines,
    "markdown": lambda lines, _: markdown(lines),
    "wrapped": lambda lines, width: [
        x for line in lines for x in textwrap.wrap(line, width, break_on_hyphens=False)
    ],
    "folded": lambda lines, width: [
        line[at : at + width] for line in lines for at in range(0, len(line), width)
    ],
    "cut short": lambda lines, width: [*lines[:-1], lines[-1][:width]],
}


@settings(max_examples=400)
@given(
    st.lists(st.integers(1000, 10**9), min_size=1, max_size=4, unique=True),
    st.sets(st.sampled_from(sorted(DAMAGE)), max_size=3),
    st.sampled_from(sorted(LAST_DAMAGE)),
    st.integers(44, 76),
)
def test_in_a_damaged_table_each_result_is_read_with_its_value_or_reported(values, kinds, last, width):
    wanted = {f"Bench.case{'abcd'[place]}": value / 1000 for place, value in enumerate(values)}
    lines = [f"Benchmark    {'(size)':>8}  Mode  Cnt {'Score':>12}   {'Error':>10}  Units"]
    lines += [f"{name}  {64:8}  avgt   10 {x:12.3f} ± {x / 50:10.3f}  ns/op" for name, x in wanted.items()]
    for damage in (*(DAMAGE[kind] for kind in sorted(kinds)), LAST_DAMAGE[last]):
        lines = damage(lines, width)

    trials, unread = read("\n".join(lines))

    found = {trial.benchmark: trial.score.value for trial in trials}
    assert found.items() <= wanted.items()
    assert len(found) == len(trials)
    assert all(list(trial.params.values()) == ["64"] for trial in trials)
    assert all(trial.score.error == pytest.approx(trial.score.value / 50, abs=0.001) for trial in trials)
    starts = {name: number for number, line in enumerate(lines, 1) for name in wanted if name in line}
    assert [name for name in wanted if name not in found and starts[name] not in unread] == []
