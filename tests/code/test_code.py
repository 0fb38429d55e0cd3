"""Loops, categories and skid."""

import pytest
from support import jmh_log, profile_of, text_of


def loops(code):
    return profile_of(jmh_log(code)).loops


def categories(code):
    return [op.category for op in profile_of(jmh_log(code + "\n1% nop")).bodies[0].ops][:-1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("vectors.hotspot17.txt", (15, 256, 8, 4, "demo.Vectors::add")),
        ("vectors.hotspot17-intel.txt", (15, 256, 8, 4, "demo.Vectors::add")),
        ("hash.inlined.txt", (27, 0, None, 4, "demo.Hash::digest")),
        ("graal.txt", (4, 0, None, None, "demo.Blend::fill")),
    ],
)
def test_hottest_loop(name, expected):
    loop = profile_of(text_of(name)).loops[0]

    assert (loop.length, loop.vector_bits, loop.lanes, loop.unroll, loop.method) == expected


def test_a_jump_back_that_cannot_come_round_is_no_loop():
    assert loops("10% jne @3\n10% inc %eax\nret\n10% dec %eax\njmp @1") == []


def test_only_innermost_loops_are_listed():
    (loop,) = loops("1% inc %ebx\n40% vaddsd %xmm1,%xmm0,%xmm0\n40% jne @1\n1% jne @0")

    assert (loop.length, loop.share, loop.flops) == (2, 80, 1)


def test_aarch64_loop():
    (loop,) = loops("30% ldr q0, [x1]\n30% fadd v0.4s, v0.4s, v1.4s\nadd w2, w2, #4\ncmp w2, w3\n1% b.lt @0")

    assert (loop.vector_bits, loop.lanes, loop.flops) == (128, 4, 4)


def test_without_a_whole_loop_packed_code_has_no_known_width():
    widths = [
        profile_of(jmh_log(code)).vector_bits
        for code in ("50% add %eax,%ebx", "50% vpaddd %ymm0,%ymm1,%ymm1")
    ]

    assert widths == [0, None]


def test_a_decoded_loop_has_a_width_but_no_share():
    profile = profile_of(text_of("vectors.hotspot21-nohsdis.txt"))

    assert (profile.vector_bits, profile.loops[0].share, profile.lines) == (256, None, [])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("cmp %r10d,%eax\njae 0x9000\nmov 0x10(%rbx,%rax,4),%r11d", ["bounds checks"] * 2 + ["memory"]),
        ("cmp eax,r10d\njae 0x9000\nmov r11d,DWORD PTR [rbx+rax*4+0x10]", ["bounds checks"] * 2 + ["memory"]),
        ("cmp w5, w19\nb.cs 0x9000\nldr w1, [x2, w5, sxtw #2]", ["bounds checks"] * 2 + ["memory"]),
        ("cmp %r10d,%eax\njae 0x9000\nadd %eax,%ebx", ["integer"] * 3),
        ("test %r10,%r10\nje 0x9000\nmov 0xc(%r10),%eax", ["null checks"] * 2 + ["memory"]),
        ("cbz x1, 0x9000\nldr w2, [x1, #12]", ["null checks", "memory"]),
        ("mov 0x8(%rsi),%r10d\ncmp $0x413b8,%r10d\njne 0x9000", ["type checks"] * 3),
        ("ldr w1, [x2, #8]\ncmp w1, w3\nb.ne 0x9000", ["type checks"] * 3),
        ("cmpb $0x0,0x38(%r15)\njne 0x9000", ["GC barriers"] * 2),
        ("ldrb w1, [x28, #56]\ncbnz w1, 0x9000", ["GC barriers"] * 2),
        ("shr $0x9,%r8\nmovb $0x0,(%r9,%r8,1)", ["GC barriers"] * 2),
        ("lsr x1, x1, #9\nstrb wzr, [x2, x1]", ["GC barriers"] * 2),
        ("mov 0x348(%r15),%r9\ntest %eax,(%r9) ; {poll}", ["safepoint polls"] * 2),
        ("ldr x8, [x28, #840]\nldr wzr, [x8] ; {poll}", ["safepoint polls"] * 2),
        (
            "mov %rbx,0x8(%rsp)\nlock xadd %eax,(%rdx)\nvaddsd %xmm0,%xmm1,%xmm1\ncpuid",
            ["spills", "locks", "floating point", "other"],
        ),
        (
            "str x1, [sp, #8]\ncasal w1, w2, [x3]\nfadd d0, d1, d2\nbl 0x9000",
            ["spills", "locks", "floating point", "calls"],
        ),
        ("sub $0x18,%rsp\nmov %rbp,0x10(%rsp)", ["calls"] * 2),
        ("inc %rbx ; - org.openjdk.jmh.infra.Blackhole::consume@1 ; - t.B::run@1", ["harness"]),
    ],
)
def test_categories(code, expected):
    assert categories(code) == expected


def test_skid_points_at_the_slow_instruction():
    profile = profile_of(text_of("asm-lines-only-skid.txt"))

    assert (profile.categories[0].name, profile.categories[0].share) == ("locks", 41.87)


def test_method_tree_has_own_and_total_shares():
    code = "30% inc %eax ; - t.B::inner@1 ; - t.B::run@1\n60% ret ; - t.B::run@2"

    tree = [(each.name, each.depth, each.own, each.total) for each in profile_of(jmh_log(code)).methods]

    assert tree == [("t.B::run", 0, 60, 90), ("t.B::inner", 1, 30, 30)]


def test_zing_names_its_polls_and_read_barriers():
    code = """
        cmpl $0, %gs:104 ; thread:[104] = _please_self_suspend
        jne 0x9000
        movq 8(%rsi), %rcx
        movl $804782152, %eax ; 804782152 = clearable_gc_phase_trap_mask
        movq %cs:(%rax), %r8
        testq %rcx, %r8
        jne 0x9000
    """

    assert categories(code) == [*["safepoint polls"] * 2, "memory", *["GC barriers"] * 4]
