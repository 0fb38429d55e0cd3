"""Each kind on a recorded pair that has its cause planted, and on a near miss that has not."""

import re

import pytest
from support import (
    CAUSES,
    compared,
    diff_of,
    html_text,
    kinds,
    markdown_text,
    published,
    terminal_text,
    text_of,
    widest_line,
)

from asmview.answers.gate import Gate, rulings

# The kind, A, B, words of its finding, the source line, and the mnemonic of each side's evidence.
PLANTED = [
    ("work-removed", "unused.returned", "unused.dropped", "B only runs JMH's own loop", "Unused::stir", None),
    (
        "work-removed",
        "unused.counted",
        "unused.counted-graal",
        "B runs a loop, and A gets its result",
        "line 48",
        None,
    ),
    ("exceptions", "parsing.throwing", "parsing.returning", "A builds exceptions", "", None),
    (
        "branching",
        "picks.move",
        "picks.jump",
        "A chooses with a conditional move; B branches",
        "line 30",
        ("cmovle", "jle"),
    ),
    ("branching", "picks.jump", "picks.never", "goes both ways in A", "line 30", ("jle", "jg")),
    (
        "slow-instruction",
        "sums.byField",
        "sums.byConstant",
        "division, and B multiplies",
        "line 21",
        ("idiv", "imul"),
    ),
    (
        "intrinsic",
        "sums.reversed",
        "sums.reversed-java",
        "replaced by the instruction bswap in A",
        "line 58",
        None,
    ),
    (
        "intrinsic",
        "sums.leadingZeros",
        "sums.leadingZeros-java",
        "Long::numberOfLeadingZeros",
        "line 49",
        None,
    ),
    (
        "dependency",
        "sums.oneProduct",
        "sums.fourProducts",
        "A's loop carries a longer",
        "line 67",
        ("vmulsd", "vmulsd"),
    ),
    (
        "dependency",
        "grid.byRow",
        "grid.byColumn",
        "B reads from addresses that it has to load",
        "line 31",
        None,
    ),
    (
        "loop-shape",
        "sums.reversed",
        "sums.reversed-rolled",
        "3.4 instructions in A and 6 in B",
        "line 58",
        ("add", "inc"),
    ),
    ("loop-shape", "unused.looped", "unused.counted", "B's hot code has none", "line 40", None),
    ("extra-work", "words.byHand", "words.byPattern", "B spends time in regular expressions", "", None),
    ("same-code", "hops.near", "hops.far", "suspects are cache misses", "line 33", None),
    (
        "inlining",
        "calls.shallow",
        "calls.deep",
        "covers 1 level in A and 6 in B",
        "line 48",
        ("call", "call"),
    ),
    ("inlining", "calls.one-class", "calls.three-classes", "reaches 3 classes", "line 55", None),
    ("allocation", "heap.one", "heap.four", "B allocates more often than A", "line 58", ("mov", "mov")),
    ("allocation", "heap.one", "heap.local", "Heap$Pair, and B does not.", "line 53", None),
    ("locks", "heap.lockOnce", "heap.lockThrice", "B takes and releases monitors more often", "", None),
    ("locks", "heap.lockOnce", "heap.contend", "contending", "", None),
    ("barriers", "store.g1", "store.parallel", "A runs longer or more GC barriers than B", "line 36", None),
    (
        "vectors",
        "sums.increment",
        "sums.increment-vectors",
        "scalar in A and vectorised",
        "line 8",
        ("xor", "vpxor"),
    ),
]
NEAR_MISSES = [
    ("work-removed", "unused.returned", "unused.little"),
    ("work-removed", "unused.looped", "unused.counted"),
    ("exceptions", "parsing.neverThrowing", "parsing.returning"),
    ("branching", "picks.move", "picks.never"),
    ("slow-instruction", "sums.byField", "sums.byOtherField"),
    ("intrinsic", "sums.reversed", "sums.reversed-rolled"),
    ("dependency", "sums.reversed", "sums.reversed-rolled"),
    ("loop-shape", "hops.near", "hops.far"),
    ("extra-work", "sums.byField", "sums.byConstant"),
    ("same-code", "sums.oneProduct", "sums.fourProducts"),
    ("same-code", "heap.lockOnce", "heap.lockThrice"),
    ("inlining", "heap.lockOnce", "heap.lockThrice"),
    ("allocation", "heap.one", "heap.one-graal"),
    ("allocation", "heap.one", "heap.one-compact"),
    ("vectors", "heap.one", "heap.one-graal"),
    ("locks", "heap.lockOnce", "heap.lockOnce-graal"),
    ("barriers", "heap.lockOnce", "heap.lockOnce-graal"),
    ("barriers", "store.g1", "store.g1-graal"),
    ("spills", "sums.increment", "sums.increment-vectors"),
    ("type-checks", "heap.check", "heap.check-compact"),
]


def pair(a, b):
    return compared(f"{a}.txt", f"{b}.txt")


@pytest.mark.parametrize(("kind", "a", "b", "words", "line", "mnemonics"), PLANTED)
def test_a_planted_cause_leads(kind, a, b, words, line, mnemonics):
    first = pair(a, b).findings[0]

    assert (first.kind, first.minor, {each.side for each in first.evidence}) == (kind, False, {"a", "b"})
    assert 50 <= first.part <= 125
    assert words in first.message
    assert line in first.message
    assert ("likely" in first.message) == (first.certainty == "likely")
    for each in (each for each in first.evidence if each.op and each.op.line == each.line):
        assert (
            each.op.instruction.mnemonic
            in text_of(f"{a if each.side == 'a' else b}.txt").splitlines()[each.line - 1]
        )
    assert not mnemonics or tuple(each.op.effect.op for each in first.evidence) == mnemonics


@pytest.mark.parametrize(("kind", "a", "b"), [each[:3] for each in PLANTED])
def test_every_format_and_the_gate_have_it(kind, a, b):
    diff = diff_of(text_of(f"{a}.txt"), text_of(f"{b}.txt"), asm=True)
    part = f"{diff.comparisons[0].findings[0].part:.0f}% of the gap"

    for text in (terminal_text(diff, 80), markdown_text(diff), html_text(diff)):
        assert part in " ".join(text.split())
    assert widest_line(terminal_text(diff, 80)) <= 80
    assert published(diff).comparisons[0].findings[0].kind == kind
    assert rulings(diff, [Gate(kind)])[0].tripped


@pytest.mark.parametrize(("a", "b"), [each[1:3] for each in PLANTED])
def test_swapping_the_sides_mirrors_the_answer(a, b):
    forth, back = pair(a, b).findings, pair(b, a).findings

    assert [(x.kind, x.minor, x.facts.side, x.cost, x.facts.site) for x in forth] == [
        (x.kind, x.minor, x.facts.side.other, x.cost and pytest.approx(-x.cost), x.facts.site) for x in back
    ]


@pytest.mark.parametrize(("kind", "a", "b"), NEAR_MISSES)
def test_a_near_miss_does_not_give_it(kind, a, b):
    assert kind not in kinds(pair(a, b))


@pytest.mark.parametrize("name", ["sums.increment", "words.byPattern"])
def test_two_runs_of_the_same_code(name):
    assert set(kinds(pair(name, f"{name}-again"))) <= {"same-code"}


@pytest.mark.parametrize("name", sorted(path.name for path in CAUSES.glob("*.txt")))
def test_one_report_with_two_scores_gives_nothing_but_same_code(name):
    a, b = (re.sub(r"\S+ ±\(99.9%\) \S+", f"{x}.000 ±(99.9%) 1.000", text_of(name)) for x in (100, 180))

    assert set(kinds(diff_of(a, b).comparisons[0])) <= {"same-code"}


def test_spills_against_values_in_vector_registers():
    found = pair("registers.c2", "registers.fpu").findings

    assert ("spills", "a", None) in [(each.kind, each.facts.side, each.absent) for each in found]
