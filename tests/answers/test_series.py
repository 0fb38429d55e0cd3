"""Three runs or more."""

import json

import pytest
from support import SAMPLES, analysis_of, html_text, jmh_log, markdown_text, published, terminal_text, text_of

import asmview as library
from asmview import api
from asmview.answers.gate import gate_of, rulings
from asmview.compare.labels import runs_of

BLENDS = ("hotspot.txt", "graal.txt", "blend.hotspot17-nohsdis.txt")


def table(label, **scores):
    return f"{label}:\n" + "".join(
        f"B.{name}  avgt  5  {x:.3f} ± 1.000  ns/op\n" for name, x in scores.items()
    )


def series(*texts, **request):
    return api.diff_runs(list(map(analysis_of, texts)), api.Request(**request))


PASTE = table("old", x=40, y=90, z=10) + table("new", x=10, y=90) + table("newer", x=80, y=180, w=5)


def test_one_paste_with_three_tables_is_compared_with_or_without_a_command(asmview):
    for words in (["diff", "-"], ["-"]):
        answer = json.loads(asmview(*words, "--format", "json", stdin=PASTE).stdout)

        assert [(x["label"], x["speedup"] and round(x["speedup"], 3)) for x in answer["runs"]] == [
            ("old", None),
            ("new", 2),
            ("newer", 0.5),
        ]
        assert [tuple(x["runs"].values()) for x in answer["comparisons"]] == [(1, 2), (1, 2), (1, 3), (1, 3)]


def test_the_table_marks_gaps_and_what_is_not_significant():
    rows = [" ".join(line.split()) for line in terminal_text(series(PASTE)).splitlines()]

    assert {"z, ns/op 10.0 ±10% – –", "w, ns/op – – 5.00 ±20%"} <= set(rows)
    assert "against baseline baseline (0% faster) 2.0× slower" in rows
    assert any(row.startswith("What stands in parentheses is not established.") for row in rows)
    assert "geomean baseline 2.0× faster 2.0× slower" in rows


def runs(**scores):
    text = "".join(
        f"{label}:\nB.x  avgt  5  {x:.3f} ± {error:.3f}  ns/op\n" for label, (x, error) in scores.items()
    )
    return [" ".join(line.split()) for line in terminal_text(series(text)).splitlines()]


@pytest.mark.parametrize(
    ("third", "verdict", "row"),
    [
        (80, "B.x new is fastest", "against new 2.0× slower fastest 1.6× slower"),
        (52, "B.x inconclusive: new seems fastest", "against new 2.0× slower (fastest) (4% slower)"),
    ],
)
def test_a_run_is_fastest_only_if_it_is_faster_than_each_other(third, verdict, row):
    lines = runs(old=(100, 1), new=(50, 1), newer=(third, 1))

    assert lines[0] == verdict
    assert row in lines


def test_a_suite_counts_where_each_run_is_fastest():
    first = terminal_text(series(PASTE)).splitlines()[0]

    assert first.endswith("fastest: new in 1; not established in 3")


@pytest.mark.parametrize("noisy", [100, 60])
def test_the_others_are_compared_where_the_baseline_is_too_noisy(noisy):
    lines = runs(old=(noisy, 3 * noisy), new=(80, 1), newer=(120, 1))

    assert "The baseline, old, is too noisy to establish anything." in " ".join(lines)
    assert "inconclusive" in lines[0]
    assert next(line for line in lines if line.startswith("against new")).endswith(" 1.5× slower")


def test_a_steady_baseline_is_not_blamed_for_runs_that_are_alike():
    assert "too noisy" not in " ".join(runs(old=(100, 1), new=(101, 1), newer=(99, 1)))


def test_the_gate_judges_every_run_against_the_baseline():
    def tripped(*conditions, **request):
        found = rulings(series(PASTE, **request), list(map(gate_of, conditions)), allow_unjudged=True)
        return [each.message for each in found if each.tripped]

    assert [message.split(": ")[1] for message in tripped("slower")] == ["with newer as B"] * 2
    assert tripped("slower", baseline="newer") == []
    assert len(tripped("slower", "unjudged", baseline=3)) == 1


def log(jvm="JDK 17.0.1", options="<none>", tier="c2, level 4"):
    return jmh_log("99% nop", header=f"# VM version: {jvm}, VM\n# VM options: {options}", tier=tier)


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        ([log("JDK 11.0.2"), log(), log(tier="jvmci, level 4")], ["JDK 11", "JDK 17", "JDK 17 Graal"]),
        ([log(), log(tier="jvmci, level 4")], ["C2", "Graal"]),
        ([log(options=f"-Xmx1g {x}") for x in ("", "-XX:+UseZGC", "-Xint")], ["default", "+UseZGC", "-Xint"]),
        ([log(), log("JDK 17.0.9"), log("JDK 21")], ["JDK 17.0.1", "JDK 17.0.9", "JDK 21"]),
        ([f"Before:\n{log()}", f"## After\n{log()}"], ["Before", "After"]),
        ([log()] * 3, ["#1", "#2", "#3"]),
    ],
)
def test_runs_are_labelled_by_what_differs(texts, labels):
    assert [run.label for run in runs_of([analysis_of(text).measurements for text in texts])] == labels


def test_runs_that_share_a_finding_are_named_together():
    text = " ".join(
        terminal_text(series(*map(text_of, BLENDS[:2] + BLENDS[1:2]), labels=("C2", "one", "two"))).split()
    )

    assert "With C2 as A, and one or two as B 1. drem (% on doubles) is called in A and inlined in B" in text
    assert "drem called inlined inlined µs/op 856 443 443" in text


@pytest.mark.parametrize("count", [5, 12])
def test_it_fits_80_columns(count):
    lines = terminal_text(series(*(text_of(BLENDS[at % 3]) for at in range(count))), 80).splitlines()

    assert max(len(line) for line in lines if "$ " not in line) <= 80
    assert sum(line.startswith("Benchmark") for line in lines) == (1 if count == 5 else 4)


def test_markdown_and_the_page_have_the_table_and_the_page_a_chart():
    result = series(PASTE)

    assert "| Benchmark | old | new | newer |" in markdown_text(result)
    assert html_text(result).count('aria-label="newer: ') == 3


def test_two_runs_give_the_answer_of_a_pair():
    a, b = (SAMPLES / name for name in BLENDS[:2])

    assert (
        library.diff_many([a, b])
        == library.diff(a, b)
        == published(api.diff_sources([str(a), str(b)], api.Request()))
    )
    assert (
        library.diff_many([a, b], baseline=2).comparisons[0].score == library.diff(b, a).comparisons[0].score
    )


def test_counters_of_three_runs():
    text = terminal_text(series(*(text_of(f"walk.{name}-pages.txt") for name in ("small", "huge", "huge"))))

    assert (
        text.count("The cause is most likely paging") + text.count("Part of the cause is likely paging") == 2
    )
    assert len(next(line for line in text.splitlines() if line.startswith("page-faults")).split()) == 4


@pytest.mark.parametrize("request_", [{"baseline": "oldest"}, {"baseline": 4}, {"labels": tuple("abcd")}])
def test_a_wrong_baseline_or_label_is_refused(request_):
    with pytest.raises(library.AsmviewError, match=r"--baseline|--label"):
        series(PASTE, **request_)
