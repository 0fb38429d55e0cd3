"""The rules of truth, each on a few lines."""

import pytest
from support import comparison_of, diff_of, jmh_log, kinds, leading, terminal_text, timed

from asmview.answers.gate import Gate, rulings

STEP = "inc %ecx\ncmp %edx,%ecx\njl @0"
ROOT = "- t.B::run@1 (line 1)"
POLL = "mov 0x348(%r15),%r9\ntest %eax,(%r9) ; {poll}\n"


def work(count, share):
    return "".join(f"{share / count}% add %esi,%r{8 + each % 6}d\n" for each in range(count))


def test_a_trifle_never_leads_but_still_trips_the_gate():
    unknown = [(80, "libc.so.6", "[unknown]")]
    diff = diff_of(
        timed(f"{work(4, 15)}{STEP}", 100, rows=unknown),
        timed(f"{work(4, 9)}6% lock xadd %eax,(%rdx)\n{STEP}", 200, rows=unknown),
    )
    (comparison,) = diff.comparisons

    assert (kinds(comparison), leading(comparison)) == (["locks"], [])
    assert comparison.explanation.startswith("The cause of the gap is not known. Next, count")
    assert comparison.location.startswith("The gap lies in [unknown] in libc.so.6 (+80.0 ns/op)")
    assert "Also differs\n- B uses an atomic instruction, and A does not (15% of the gap)." in terminal_text(
        diff
    )
    assert rulings(diff, [Gate("locks")])[0].tripped


@pytest.mark.parametrize(("share", "minor"), [(40, False), (5, True)])
@pytest.mark.parametrize("score", ["100.500 ±(99.9%) 1.000 ns/op", "200.000 ns/op"])
def test_without_an_established_gap_a_finding_has_no_part_and_its_share_decides(share, minor, score):
    rest = [(95 - share, "libc.so.6", "memset")]
    locked = jmh_log(f"{share}% lock xadd %eax,(%rdx)\n{STEP}", rest, score)

    (finding,) = (each for each in comparison_of(jmh_log(f"{work(1, share)}{STEP}", rest), locked).findings)

    assert (finding.kind, finding.part, finding.minor) == ("locks", None, minor)


def test_time_that_only_moved_between_routines_is_taken_together():
    call = f"5% call 0x9000 ; *invokestatic inner ; {ROOT} ; {{static_call}}"
    inlined = f"2% inc %eax ; *iadd ; - t.B::inner@1 (line 9) ; {ROOT}\n88% ret ; *return ; {ROOT}"

    (finding,) = comparison_of(
        timed(call, 100, rows=[(85, "c2, level 4", "t.B::inner")]), timed(inlined, 80)
    ).findings

    assert finding.part == pytest.approx(90)


CHECK = "10% mov 0x8(%rsi),%r10d\n15% cmp $0x413b8,%r10d\n15% jne 0x9000\n"


@pytest.mark.parametrize(
    ("other", "rows", "absent"),
    [
        ("", [], "b"),
        ("", [(1, "runtime stub", "StubRoutines::slow_subtype_check")], None),
        ("", [(15, "c2, level 4", "t.B::unprinted")], None),
    ],
)
def test_absence_needs_printed_code_without_a_clue(other, rows, absent):
    (finding,) = comparison_of(
        timed(f"{work(2, 50)}{CHECK}{STEP}", 100), timed(f"{work(2, 80)}{other}{STEP}", 55, rows=rows)
    ).leading

    assert (finding.kind, finding.absent) == ("type-checks", absent)
    assert finding.words.headline.startswith("In a hot loop") == (absent is None)


def test_a_form_that_is_not_recognised_means_cannot_tell():
    tagged = f"mov 0x28(%rdi),%r11 ; *instanceof ; {ROOT}\n"
    diff = diff_of(timed(f"{work(2, 50)}{CHECK}{STEP}", 100), timed(f"{work(2, 90)}{tagged}{STEP}", 55))

    assert "type-checks" not in kinds(diff.comparisons[0])
    assert (
        "B may do the same in a form that is not recognised"
        in rulings(diff, [Gate("type-checks")])[0].message
    )


def test_a_wait_for_memory_is_not_billed_to_the_poll_that_comes_next():
    chase = "mov 0x10(%rbx,%rax,4),%eax\n"
    slow = timed(f"{chase}{work(20, 5)}85% {POLL}{STEP}", 1000)

    comparison = comparison_of(timed(f"{chase}{work(20, 90)}{STEP}", 100), slow)

    assert "safepoints" not in leading(comparison)


PACKED = "90% vpaddd 0x10(%rbx,%rcx,4),%ymm0,%ymm0\nadd $0x8,%ecx\ncmp %edx,%ecx\njl @0"
SCALAR = f"90% add 0x10(%rbx,%rcx,4),%eax\n{STEP}"


@pytest.mark.parametrize(("scalar", "leads"), [(600, True), (19500, False), (50, False)])
def test_eight_lanes_explain_only_what_eight_lanes_can(scalar, leads):
    comparison = comparison_of(timed(PACKED, 100), timed(SCALAR, scalar))

    assert ("vectors" in kinds(comparison), "vectors" in leading(comparison)) == (True, leads)


def test_allocation_takes_its_barrier_its_gc_and_the_vectors_that_it_prevents():
    bump = "mov 0x108(%r15),%rax\nlea 0x10(%rax),%rdi\ncmp 0x118(%r15),%rdi\njae 0x9000\n"
    bump += "5% mov %rdi,0x108(%r15)\n"
    barrier = "lock addl $0x0,-0x40(%rsp)\n70% cmpb $0x0,(%rdi)\nje 0x9000\n"
    boxed = timed(
        f"{bump}{barrier}{STEP}", 1500, rows=[(20, "libjvm.so", "G1ParScanThreadState::trim_queue")]
    )

    (finding,) = comparison_of(timed(PACKED, 100), boxed).findings

    assert (finding.kind, round(finding.part)) == ("allocation", 95)


def test_zeros_in_a_vector_register_are_no_vectorised_loop():
    assert "vectors" not in kinds(
        comparison_of(
            timed(f"40% vpxor %ymm0,%ymm0,%ymm0\n{SCALAR}".replace("90%", "50%"), 100), timed(SCALAR, 300)
        )
    )


@pytest.mark.parametrize(("second", "expected"), [("vmulsd", []), ("vdivsd", ["implementation"])])
def test_stubs_with_the_same_instructions_are_one_implementation(second, expected):
    def stub(op, name, time):
        return timed(f"90% {op} %xmm1,%xmm0,%xmm0\nret", time, root=name, tier="runtime stub")

    comparison = comparison_of(
        stub("vmulsd", "StubRoutines::libmTan", 100), stub(second, "Stub<AMD64MathStub.tan>", 200)
    )

    assert kinds(comparison) == expected


@pytest.mark.parametrize(
    ("extra", "expected"),
    [("", "same-code"), ("mov %ebx,%edi\n", "same-code"), ("lock addl $0x0,-0x40(%rsp)\n", "locks")],
)
def test_likeness_alone_does_not_make_the_same_code(extra, expected):
    def loop(more, time):
        return timed(f"{work(20, 20)}mov %eax,0xc(%rbx)\n{more}70% {STEP}", time)

    assert leading(comparison_of(loop("", 100), loop(extra, 900))) == [expected]


def test_loops_pair_by_line_and_not_by_heat():
    def loops(first, second, shares, time):
        one = f"{shares[0]}% {first}\n{STEP} ; *goto ; - t.B::run@2 (line 10)"
        two = f"{shares[1]}% {second}\n{STEP.replace('@0', '@4')} ; *goto ; - t.B::run@4 (line 20)"
        return timed(f"{one}\n{two}", time)

    comparison = comparison_of(
        loops("add %ebx,%eax", "imul %ebx,%edi", (30, 60), 100),
        loops("idiv %ebx", "imul %ebx,%edi", (75, 15), 400),
    )

    assert [(each.kind, each.facts.site.line) for each in comparison.findings] == [("slow-instruction", 10)]


def test_aarch64_is_explained_like_x86():
    step = "add w2, w2, #1\ncmp w2, w3\nb.lt @0"
    move = timed(f"90% cmp w5, #0x80\nadd w6, w4, w5\ncsel w4, w6, w4, ge\n{step}", 100)
    jump = timed(f"30% cmp w5, #0x80\nb.lt @3\n30% add w4, w4, w5\n30% {step}", 500)
    division = timed(
        f"1% cmp w5, #0x80\nadd w6, w4, w5\ncsel w4, w6, w4, ge\nsdiv w7, w5, w8\n89% {step}", 500
    )

    assert [leading(comparison_of(move, each)) for each in (jump, division)] == [
        ["branching"],
        ["slow-instruction"],
    ]


def test_a_jump_table_against_compares():
    arms = "10% inc %ebx\njmp @0\n10% dec %ebx\njmp @0\n10% neg %ebx\njmp @0\n10% not %ebx\njmp @0"
    head = "30% inc %ecx\ncmp %edx,%ecx\njge 0x9000\n"
    compares = "5% cmp $0x1,%eax\nje @11\n5% cmp $0x2,%eax\nje @13\n5% cmp $0x3,%eax\nje @15\n"

    (finding,) = comparison_of(
        timed(f"{head}20% jmp *(%rax,%r8,8)\n{arms}", 600), timed(head + compares + arms, 100)
    ).leading

    assert finding.words.headline.endswith("jumps through a table in A and compares case by case in B")

    classes = compares.replace(",%eax", ",%eax ; {metadata('t/C')}")
    slow = timed(f"{head}20% jmp *(%rax,%r8,8)\n{arms}", 600)
    assert "branching" not in kinds(comparison_of(slow, timed(head + classes + arms, 100)))


def test_calls_through_a_stub_that_one_side_lacks_are_not_the_same_code():
    code = SCALAR
    slow = timed(code.replace("90%", "78%"), 400, rows=[(12, "runtime stub", "vtable stub")])
    assert "same-code" not in kinds(comparison_of(timed(code, 100), slow))


def test_a_routine_is_not_extra_where_the_other_side_spends_as_long_in_nameless_code():
    named = timed("15% nop", 120, rows=[(85, "runtime stub", "StubRoutines::libmTan")])
    nameless = timed("12% nop", 95, rows=[(88, "", "<unknown>")])
    assert "extra-work" not in kinds(comparison_of(named, nameless))
    assert "extra-work" in kinds(comparison_of(named, timed("100% nop", 18)))
