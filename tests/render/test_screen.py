"""One screen for one benchmark."""

import math
import re

import pytest
from support import SAMPLES, analysis_of, diff_of, jmh_log, markdown_text, stacks_of, terminal_text, text_of

from asmview import api
from asmview.render.document import Document, Elastic, Paragraph, Rank, Section
from asmview.render.names import without_folders, wrapped_name
from asmview.render.screen import on_screens

LOGS = sorted(
    str(x.relative_to(SAMPLES)) for x in [*SAMPLES.glob("s*/*.txt"), *SAMPLES.glob("*.graal17.txt")]
)
PAIRS = [
    ("shapes.hotspot17.txt", "shapes.graal17.txt"),
    ("saved/prices.txt", "saved/prices-graal.txt"),
    ("stacks/app-pattern.a.txt", "stacks/app-pattern.b.txt"),
    ("stacks/app-lock.a.txt", "stacks/app-lock.b.txt"),
    ("walk.small-pages.txt", "walk.huge-pages.txt"),
]


def loaded(*names):
    return api.show_or_diff([str(SAMPLES / name) for name in names], api.Request())


def height(text):
    return sum(max(1, math.ceil(len(line) / 100)) for line in text.splitlines())


def table(text, title):
    rows = text[re.search(rf"(?m)^{title}  ", text).start() :].split("\n\n")[0].splitlines()[1:]
    return [row for row in rows if "  " in row.strip()]


def shares(rows, column=0):
    return [float(re.findall(r"([0-9.]+)%", row)[column]) for row in rows]


def flat_log(parser, score=100):
    """Twenty methods of one class with so much each, and forty classes with one small method."""
    rows = [(parser, "c2, level 4", f"lib.Parser{'$Node' * (at % 2)}::step{at}") for at in range(20)]
    rows += [((96 - 20 * parser) / 40, "c2, level 4", f"lib.Other{at}::run") for at in range(40)]
    return jmh_log(rows=rows, score=f"{score}.000 ±(99.9%) 1.000 ns/op")


@pytest.mark.parametrize("names", [*([name] for name in LOGS), *PAIRS], ids=" ".join)
def test_a_benchmark_fits_one_screen(names):
    screens = terminal_text(loaded(*names), selected=True).split("\n\n\n")

    assert max(map(height, screens)) <= 40


def lines(word, count):
    return [Paragraph(word, tone="dim")] * count


def test_lines_go_by_rank_and_the_last_names_what_is_missing():
    blocks = [
        Elastic("rows", lines("row", 30), [(Rank.GIST, lines("row", 3)), (Rank.ROWS, lines("row", 30))]),
        Elastic("remedies", lines("remedy", 20), [(Rank.REMEDY, lines("remedy", 20))]),
        Elastic("loops", lines("loop", 1)),
        Elastic("nothing", []),
    ]

    (section,) = on_screens(Document("", [Section("title", blocks=blocks)], set())).sections

    assert section.blocks[:-1] == lines("row", 3) + lines("remedy", 20)
    assert section.blocks[-1].text == "--details adds rows and loops."


def test_a_crowded_screen_keeps_the_verdict_the_first_finding_and_each_warning():
    flags = " ".join(f"-XX:+SomeLongOption{at}" for at in range(60))
    a = text_of("shapes.hotspot17.txt").replace("# VM options: ", f"# VM options: {flags} ")
    a = a.replace("cpu-clock (", "cycles (").replace("Blackhole mode: compiler", "Blackhole mode: full")
    diff = diff_of(a, text_of("shapes.graal17.txt"))

    text, whole = terminal_text(diff), terminal_text(diff, details=True)

    assert height(text) <= 40 < height(whole)
    for part in (
        " faster\n",
        "\n1. ",
        "\n   A  call",
        "\n   B  scope",
        "Advice:",
        "sampled event is cycles in A",
        "blackhole mode is full in A",
    ):
        assert part in text
    assert "--details" not in whole


def test_with_call_stacks_the_one_table_is_the_tree():
    for result in (loaded("stacks/one-gson.txt"), loaded(*PAIRS[2])):
        for text in (terminal_text(result), markdown_text(result)):
            assert text.index("1. ") < text.index("Call ")
            assert "Routine " not in text
        assert "Routine " in terminal_text(result, details=True)


@pytest.mark.parametrize("words", [["show", "hotspot.txt"], ["hotspot.txt"], ["diff", *PAIRS[2]]])
def test_details_give_the_rest(asmview, words):
    words = [SAMPLES / word if "." in word else word for word in words]

    brief, whole = asmview(*words).stdout, asmview(*words, "--details").stdout

    assert brief.splitlines()[-1].startswith("--details adds ")
    assert "--details" not in whole
    assert height(whole) > height(brief)


def test_shares_add_up():
    shown = terminal_text(analysis_of(text_of("hotspot.txt")))
    compared = table(terminal_text(diff_of(flat_log(1), flat_log(2, 200))), "Class or routine")

    for column in (
        shares(table(shown, "Routine")),
        shares(table(shown, "Region")),
        *(shares(compared, x) for x in (0, 1)),
    ):
        assert sum(column) == pytest.approx(100, abs=0.2)


def test_a_tree_has_a_row_for_the_calls_that_it_leaves_out():
    small = "".join(f"t/B.small{at} 2\n" for at in range(15))

    rows = table(terminal_text(stacks_of(f"t/B.large 60\n t/B.own 10\n{small}")), "Call")

    assert [(row.split()[0], share) for row, share in zip(rows, shares(rows), strict=True)] == [
        ("t.B::run", 100),
        ("t.B::large", 60),
        ("t.B::own", 10),
        ("other", 30),
    ]


def test_the_paired_tree_counts_no_stack_twice():
    a = stacks_of("t/B.read;t/B.step 60\n t/B.old;t/B.step 40", 100)
    b = stacks_of("t/B.read;t/B.step 60\n t/B.fresh;t/B.step 40", 100)

    rows = table(terminal_text(api.diff(a, b)), "Call")

    assert sum(float(row.split()[1]) for row in rows if re.match(r"  \S", row)) == 100


def test_a_flat_profile_is_summed_by_class_and_says_how_to_get_its_callers():
    shown, compared = (
        terminal_text(analysis_of(flat_log(1))),
        terminal_text(diff_of(flat_log(1), flat_log(2, 200))),
    )

    assert re.match(r"lib.Parser::\* +20 methods +C2 +20.0%", table(shown, "Class or routine")[0])
    assert re.match(r"lib.Parser::\* .* 20.0% .* 40.0% .*\+60.0", table(compared, "Class or routine")[0])
    for text in (shown, compared):
        assert re.search(r"callers are unknown.*asmview record.*-prof jfr", " ".join(text.split()))


def test_a_profile_with_a_hot_spot_or_with_callers_is_not_called_flat():
    for analysis in (analysis_of(text_of("graal.txt")), loaded("stacks/one-gson.txt")):
        assert "flat profile" not in terminal_text(analysis, details=True)


def test_rows_that_are_zero_on_both_sides_are_dropped():
    assert "cpu-migrations" in terminal_text(loaded(PAIRS[-1][0]))
    assert "cpu-migrations" not in terminal_text(loaded(*PAIRS[-1]), details=True)


def test_a_suite_lists_its_changes_with_both_scores_and_counts_the_others():
    diff = loaded("suite.graal17.txt", "suite.hotspot21.txt")

    text = terminal_text(diff)

    assert re.search(r"size=4096 +0.408 ops/µs +1.33 ops/µs +3.25× faster", text)
    assert "2.38× to 4.36× faster" in text
    assert "No gap is established in 1 other benchmark, where B could be up to 9.4% slower." in text
    assert "Hash.digest" not in text
    assert "Hash.digest" in terminal_text(diff, details=True)


@pytest.mark.parametrize("width", [40, 60, 100])
def test_a_long_name_loses_its_package_and_is_then_wrapped(width):
    name = "DateTimeFormatterBuilder$InstantPrinterParserOfTheLocalizedKind::formatWithTheZoneAndTheOffset"
    log = jmh_log(rows=[(90, "c2, level 4", f"java.time.format.{name}")])

    rows = terminal_text(analysis_of(log), width).split("\nRoutine ")[1].split("\nrest")[0].splitlines()[1:]

    assert "".join(row.split()[0] for row in rows) == name


def test_a_name_breaks_between_its_parts_and_a_path_keeps_its_end():
    assert wrapped_name("Formatter$Parser::formatNumber", 20) == ["Formatter$Parser", "  ::formatNumber"]
    assert without_folders("/home/ann/work/before/report.txt", 20) == "…/before/report.txt"
    assert without_folders("logs/a-very-long-name.txt", 10) == "…/a-very-long-name.txt"
