import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, SAMPLES, analysis_of, comparison_of, diff_of, every_output, published, text_of

from asmview import AsmviewError

NAMES = sorted(path.name for folder in (SAMPLES, DATA) for path in folder.glob("*.*") if path.suffix != ".md")
SMALL = [name for name in NAMES if len(text_of(name)) < 25_000]
SCORED = [name for name in SMALL if "Hottest Region 1" in text_of(name) and "\nResult" in text_of(name)]


def outputs_of(text, original):
    """A damaged text gives a result or a clear error in every command and format, and no other exception."""
    outputs = []
    try:
        analysis = analysis_of(text)
        for output in every_output(analysis, analysis_of(original)) if analysis.runs else ():
            outputs.append(output)
    except AsmviewError as error:
        outputs.append(str(error))
    return outputs


@given(st.sampled_from(SMALL), st.floats(0, 1), st.booleans())
def test_a_report_cut_at_any_byte(name, where, keep_start):
    data = text_of(name).encode()
    cut = round(where * len(data))

    outputs = outputs_of((data[:cut] if keep_start else data[cut:]).decode(errors="replace"), text_of(name))

    assert all(outputs)


@given(st.sampled_from(SMALL), st.randoms(use_true_random=False))
def test_a_report_with_lines_dropped_doubled_or_swapped(name, random):
    lines = text_of(name).splitlines()
    for _ in range(1 + len(lines) // 10):
        here, there = random.randrange(len(lines)), random.randrange(len(lines))
        edit = random.choice(["drop", "double", "swap"])
        if edit == "swap":
            lines[here], lines[there] = lines[there], lines[here]
        else:
            lines[here : here + 1] = [lines[here]] * (2 if edit == "double" else len(lines) == 1)

    assert all(outputs_of("\n".join(lines), text_of(name)))


@pytest.mark.parametrize("name", NAMES)
def test_a_report_compared_with_itself_has_no_findings(name):
    diff = diff_of(text_of(name), text_of(name), asm=True)

    assert diff.comparisons or diff.counters
    assert [finding for each in (*diff.comparisons, *diff.counters) for finding in each.findings] == []
    assert {row.change for each in published(diff).comparisons for row in each.alignment} <= {"same"}


@given(st.sampled_from(SCORED), st.sampled_from(SCORED))
def test_swapping_the_sides_mirrors_the_result(first, second):
    forth, back = (
        comparison_of(text_of(first), text_of(second)),
        comparison_of(text_of(second), text_of(first)),
    )

    assert forth.score.speedup * back.score.speedup == pytest.approx(1)
    assert forth.score.significant == back.score.significant
    assert {each.name: (each.a, each.b) for each in forth.routines} == {
        each.counterpart or each.name: (each.b, each.a) for each in back.routines
    }
    assert [(each.kind, each.routine, each.cost) for each in forth.findings] == [
        (each.kind, each.routine, each.cost and -each.cost) for each in back.findings
    ]


@given(st.sampled_from([name for name in SCORED if "nohsdis" not in name]), st.integers(1, 1 << 24))
def test_shifting_every_address_changes_nothing(name, pages):
    text = text_of(name)
    shifted = re.sub(
        r"0x(?:0000)?7f[0-9a-f]{10}\b",
        lambda found: f"{int(found[0], 16) + 4096 * pages:#0{len(found[0])}x}",
        text,
    )

    before, after = (published(analysis_of(each)).profiles[0] for each in (text, shifted))

    assert before.routines == after.routines
    assert (before.lines, before.categories, before.problems) == (
        after.lines,
        after.categories,
        after.problems,
    )
    assert [(each.share, each.length) for each in before.loops] == [
        (each.share, each.length) for each in after.loops
    ]
    assert {row.change for row in published(diff_of(text, shifted, asm=True)).comparisons[0].alignment} <= {
        "same"
    }
