"""The terminal and Markdown."""

import re

import pytest
from markdown_it import MarkdownIt
from support import analysis_of, diff_of, jmh_log, markdown_text, terminal_text, text_of, widest_line

from asmview.render.markdown import LIMIT
from asmview.render.names import Names

HOSTILE = "a<img/src=x>[bold]|`$x$`*b*_@ann[l](http://example.org)"


@pytest.mark.parametrize("width", [80, 120])
@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("hotspot.txt", "graal.txt"),
        ("streams.hotspot17.txt", "streams.graal17.txt"),
        ("suite.hotspot21.txt", "suite.graal17.txt"),
    ],
)
def test_output_fits_the_terminal(a, b, width):
    for result in (diff_of(text_of(a), text_of(b), asm=True), analysis_of(text_of(a))):
        for asm in (False, True):
            assert widest_line(terminal_text(result, width, asm=asm)) <= width


def test_a_narrow_terminal_gets_a_unified_view():
    diff = diff_of(text_of("hotspot.txt"), text_of("graal.txt"), asm=True)

    wide, narrow = (terminal_text(diff, width, asm=True).splitlines() for width in (120, 80))

    assert any("call    *%r10" in line and "fprem" in line for line in wide)
    call = next(index for index, line in enumerate(narrow) if "- call    *%r10" in line)
    assert "+ fprem" in narrow[call + 1]


def test_listing_has_heat_arrows_and_methods_and_folds_cold_code():
    lines = terminal_text(analysis_of(text_of("graal.txt")), asm=True).splitlines()

    assert any(line.startswith(" 0.33%") and "↗" in line and "fprem" in line for line in lines)
    assert any("vaddsd" in line and "Blend$Tint::mix:22" in line for line in lines)
    assert any(re.match(r" 0.86% +⋮ 36 more instructions", line) for line in lines)


def test_names_are_never_shortened_alike():
    names = ["alpha.one.Parser::read", "alpha.other.Parser::read", "beta.Lexer::next"]

    assert Names(names).fitted(names, 14) == [*names[:2], "Lexer::next"]


def test_a_symbol_stays_text_in_the_terminal():
    assert HOSTILE in terminal_text(analysis_of(jmh_log(rows=[(50, "libc.so.6", HOSTILE)])), 200)


def test_a_symbol_stays_text_in_markdown():
    log = jmh_log(
        f"50% inc %eax ; - t.B::x@1 ; - t.B::run@1\n1% mov ```,{HOSTILE}",
        [(40, "libc.so.6", HOSTILE)],
        benchmark=HOSTILE,
    )

    tokens = MarkdownIt("commonmark").enable("table").parse(markdown_text(analysis_of(log), asm=True))

    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert sum(HOSTILE.rstrip(")") in child.content for child in inline if child.type == "code_inline") >= 2
    assert not any("@ann" in child.content for child in inline if child.type == "text")
    assert not any("<img" in token.content for token in tokens if token.type == "html_block")


def test_markdown_has_the_verdict_first_and_assembly_folded():
    text = markdown_text(diff_of(text_of("hotspot.txt"), text_of("graal.txt")))

    assert text.startswith("### demo.Blend.fill: B is 2.28× faster\n")
    assert text.index("<details>") < text.index("fstsw")


@pytest.mark.parametrize(("copies", "left_out"), [(16, "listings"), (70, "sections")])
def test_markdown_says_what_it_left_out_to_fit(copies, left_out):
    log = "".join(
        text_of("hotspot.txt").replace("demo.Blend.fill", f"demo.Blend.fill{copy}") for copy in range(copies)
    )

    text = markdown_text(analysis_of(log), asm=True)

    assert len(text) <= LIMIT
    assert text.count("<details>") == text.count("</details>")
    assert left_out in text.splitlines()[-1]


def test_a_crowded_overview_fits_and_keeps_parameters_whole():
    runs = (
        jmh_log(
            "90% nop",
            root="t.MandelbrotBenchmark::vectorized",
            benchmark=f"t.B.{name}WithALongName",
            samples=9,
            parameters=f"# Parameters: (iterations = {count})",
        )
        for name in "ab"
        for count in (10000, 20000)
    )

    text = terminal_text(analysis_of("".join(runs)), 80)

    assert max(map(len, text.splitlines())) <= 80
    assert text.count("iterations=10000") == 2


def test_show_opens_the_first_fork_that_has_samples():
    forks = [jmh_log(code, samples=count) for code, count in (("", 0), ("90% ret", 2000), ("80% ret", 3000))]
    log = forks[0] + "".join(each[each.index("PrintAssembly") :] for each in forks[1:])

    assert "2,000 samples of cycles · fork 2 of 3" in terminal_text(analysis_of(log))


def test_show_describes_the_hottest_loop():
    text = " ".join(terminal_text(analysis_of(text_of("sums.oneProduct.txt"))).split())

    assert (
        "hottest loop: It is in causes.Sums::oneProduct, line 67. One trip handles 16 elements in 19 "
        "instructions. Its paths hold 16 loads and 1 conditional jump. "
        "The next trip waits for a chain of 16 instructions."
    ) in text


def test_secondary_results_are_shown_and_compared():
    before = text_of("gc-bytes.txt")
    after = before.replace("176.000", " 88.000")

    assert re.search(r"gc.alloc.rate.norm +176 B/op", terminal_text(analysis_of(before)))
    assert re.search(
        r"gc.alloc.rate.norm +176 B/op +88.0 B/op +−50.0%", terminal_text(diff_of(before, after))
    )


def test_a_large_change_of_a_secondary_result_is_a_factor():
    before = text_of("gc-bytes.txt")

    assert "250× as much" in terminal_text(diff_of(before, before.replace("176.000", "44000.0")))


def test_a_profile_that_does_not_count_its_samples_is_not_said_to_have_none():
    assert "· samples of wall" in terminal_text(analysis_of(text_of("stack-profiler.txt")))


def test_an_overview_gives_the_lines_that_it_could_not_read():
    text = text_of("annotated-row.txt") + "TreeWalk.descend  64  avgt  10  25"

    assert "Line 6 looks like a result" in terminal_text(analysis_of(text))
