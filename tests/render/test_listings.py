"""Code in the terminal: one syntax, the source, and what is folded."""

import json
import re

import pytest
from support import (
    SAMPLES,
    analysis_of,
    diff_of,
    jmh_log,
    profile_of,
    published,
    terminal_text,
    text_of,
    widest_line,
)

from asmview import api
from asmview.render.names import cut_apart

SOURCE = (api.source_lines(SAMPLES / "jmh"),)
UNROLLED = ("sums.leadingZeros.txt", "sums.leadingZeros-java.txt")


def pair(a="hotspot.txt", b="graal.txt"):
    return diff_of(text_of(a), text_of(b), asm=True)


def code_of(result, width=160, **options):
    return terminal_text(result, width, asm=True, **options).partition("\ncode: ")[2]


def test_both_sides_are_in_the_syntax_of_a():
    assert "PTR" not in code_of(pair()) and "fstsw   %ax" in code_of(pair())
    assert "%r" not in code_of(pair("graal.txt", "hotspot.txt"))


def test_evidence_follows_the_syntax_but_json_keeps_the_report():
    text = terminal_text(pair(), syntax="intel")
    answer = json.loads(published(pair("graal.txt", "hotspot.txt")).model_dump_json())

    assert "A  call r10 → SharedRuntime::drem" in text
    assert answer["comparisons"][0]["findings"][0]["evidence"][1]["text"].startswith("call *%r10")


def test_an_instruction_that_keeps_its_syntax_is_marked():
    text = terminal_text(analysis_of(jmh_log("50% fsubr %st,%st(1)\n40% inc %eax")), asm=True, syntax="intel")

    assert re.search(r"fsubr +%st,%st\(1\) +AT&T syntax\n.* inc +eax", text)


@pytest.mark.parametrize("width", [80, 120, 160])
def test_a_java_line_stands_above_its_instructions(width):
    lines = code_of(pair(), width, sources=SOURCE).splitlines()

    above = next(place for place, line in enumerate(lines) if "// return red + green + blue;" in line)
    assert "vaddsd" in lines[above + 1]
    assert widest_line("\n".join(lines)) <= width


def test_each_side_can_have_its_own_source():
    sources = (lambda *_: "before();", lambda *_: "after();")

    assert re.search(r"// before\(\);.*// after\(\);", code_of(pair(), sources=sources))
    assert "A: before();  B: after();" in terminal_text(pair(), 160, by="line", sources=sources)


def test_unrolled_copies_are_folded_with_their_summed_share():
    ops = profile_of(text_of("sums.oneProduct.txt")).loops[0].ops
    share = sum(op.instruction.share or 0 for op in ops if op.effect.op == "vmulsd")

    lines = [x for x in code_of(analysis_of(text_of("sums.oneProduct.txt"))).splitlines() if "vmulsd" in x]

    assert [line.split()[:2] for line in lines if "×" in line] == [[f"{share:.2f}%", "×16"]]


def test_full_shows_every_instruction():
    result = analysis_of(text_of("sums.oneProduct.txt"))
    text = terminal_text(result, 160, asm=True, full=True)

    shown = re.findall(r"^.{7,16} [0-9a-f]{4}  [a-z]", text, re.MULTILINE)
    assert len(shown) == sum(len(body.ops) for body in result.profiles[0].bodies)
    assert code_of(result).count("vmulsd") < text.count("vmulsd") - 14


def test_a_diff_starts_at_the_cited_loop_and_marks_its_evidence():
    lines = code_of(pair(*UNROLLED)).split("\n\n")[1].splitlines()

    assert lines[0] == "Finding 1: the loop of Sums::leadingZeros"
    assert any("1▶ lzcnt" in line for line in lines)


def test_a_cited_loop_goes_before_a_hotter_one():
    code = "20% add (%rsi),%eax\n30% dec %ecx\n9% jne @0\nnop\n1% idiv %ebx\n30% dec %edx\n1% jne @4"

    first = code_of(analysis_of(jmh_log(code))).split("\n\n")[1]

    assert first.startswith("Finding 1") and "1▶" in first and "add" not in first


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("store.g1.txt", "G1 barrier"),
        ("hotspot.txt", "spill"),
        ("store.parallel.txt", "Parallel barrier"),
        ("store.z.txt", "ZGC barrier"),
        ("heap.check.txt", "type check"),
    ],
)
def test_known_sequences_are_named(name, words):
    text = code_of(analysis_of(text_of(name)))

    assert words in text
    assert set(re.findall(r"\w+ barrier", text)) <= {words, "G1 barrier" * (name == "hotspot.txt")}


def test_cut_labels_keep_what_tells_them_apart():
    labels = [
        "first-of-the-labels",
        "a-long-common-start-1-and-end",
        "a-long-common-start-2-and-end",
        "short",
    ]

    assert list(map(cut_apart(labels, 8).get, labels)) == ["first-o…", "…t-1-an…", "…t-2-an…", "short"]


def test_long_code_that_both_sides_share_is_folded():
    shared = "\n".join(f"0.8% add ${number},%eax" for number in range(100))
    a, b = (jmh_log(f"{shared}\n9% {last}") for last in ("inc %ebx", "neg %ebx"))

    assert "⋮ 98 identical instructions" in code_of(diff_of(a, b, asm=True))
