import pytest
from support import compared, comparison_of, timed

from asmview.compare.breakdown import breakdown, remainder


def rows(comparison, by):
    return {(x.name, x.line): x for x in breakdown(comparison.sides, by)}


@pytest.mark.parametrize("by", ["method", "line", "category"])
def test_a_routine_that_one_side_does_not_list_has_one_row(by):
    comparison = compared("hotspot.txt", "graal.txt")
    parts = breakdown(comparison.sides, by)

    assert (parts[0].name, round(parts[0].delta / 1000)) == ("drem", -413)
    total = sum(x.delta for x in parts if not x.depth) + remainder(comparison.sides, parts).delta
    assert total == pytest.approx(comparison.gap)


def test_the_line_that_calls_drem_is_not_billed_for_inlining_it():
    assert rows(compared("hotspot.txt", "graal.txt"), "line")["demo.Blend::fill", 40].within_noise


def test_a_method_includes_what_is_inlined_into_it():
    code = (
        "{}% inc %eax ; - t.B::leaf@1 (line 3) ; - t.B::run@1 (line 9)\n{}% dec %eax ; - t.B::run@2 (line 10)"
    )
    comparison = comparison_of(timed(code.format(50, 50), 100), timed(code.format(75, 25), 200))

    methods, lines = rows(comparison, "method"), rows(comparison, "line")

    assert [(x.name, x.depth, round(x.delta)) for x in methods.values()] == [
        ("t.B::run", 0, 100),
        ("t.B::leaf", 1, 100),
    ]
    assert {key: round(x.delta) for key, x in lines.items()} == {("t.B::leaf", 3): 100, ("t.B::run", 10): 0}


def test_a_hex_dump_has_no_lines_to_compare():
    assert rows(compared("hotspot.txt", "blend.hotspot17-nohsdis.txt"), "line") == {}
