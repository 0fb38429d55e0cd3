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
    ],
)
def test_what_would_take_a_guess_is_reported(text):
    assert read(text) == ([], [text.count("\n") + 1])


def test_talk_and_other_tables_are_no_results():
    text = "Benchmark results before the change:\nIt took 41.2 ns/op.\n| CPU | cores |\n|-|-|\n| M1 | 8 |\n"

    assert read(text) == ([], [])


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
    starts = {name: number for number, line in enumerate(lines, 1) for name in wanted if name in line}
    assert [name for name in wanted if name not in found and starts[name] not in unread] == []
