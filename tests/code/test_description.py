"""The step of a loop's counter, its chain, and what it holds, in each syntax."""

import pytest
from support import jmh_log, profile_of, text_of

from asmview.code.flow import routes


def description(code):
    return profile_of(jmh_log(code)).places[0].description


@pytest.mark.parametrize(
    ("code", "step"),
    [
        ("90% add 0x10(%rbx,%rcx,4),%eax\nadd $0x8,%ecx\ncmp %edx,%ecx\njl @0", 8),
        ("90% add eax,DWORD PTR [rbx+rcx*4+0x10]\ninc ecx\ncmp ecx,edx\njl @0", 1),
        ("90% add eax,dword ptr [rbx+rcx*4+10h]\nadd ecx,0fffffffffffffffch\ncmp ecx,edx\njnle @0", 4),
        ("90% add 0x10(%rbx,%rcx,4),%eax\nadd $0xfffffffc,%ecx\ncmp %edx,%ecx\njg @0", 4),
        ("90% add x4, x1, w2, sxtw #2\nldr w5, [x4, #16]\nadd w2, w2, #0x4\ncmp w2, w3\nb.lt @0", 4),
        # The counter is copied, spilled, or kept in a field.
        ("90% lea 0x2(%r9),%ecx\nimul %eax,%eax\nmov %ecx,%r9d\ncmp %r9d,%edx\njg @0", 2),
        ("90% mov 0x8(%rsp),%ecx\nadd $0x10,%ecx\nmov %ecx,0x8(%rsp)\ncmp %edx,%ecx\njl @0", 16),
        ("90% incl 0xc(%rsi)\ncmp 0xc(%rsi),%edx\njg @0", 1),
        # A sum that grows by a constant is no counter, and neither is a pointer or a loaded value.
        ("90% add $0x3,%eax\nadd $0x8,%ecx\ncmp %edx,%ecx\njl @0", 8),
        ("90% mov (%rsi),%rax\nadd $0x8,%rsi\ncmp %rdx,%rsi\njb @0", None),
        ("90% mov 0xc(%rsi),%esi\ntest %esi,%esi\njne @0", None),
        ("90% add $0x1,%eax\ncmp %ebx,%eax\njge 0x9000\nadd $0x2,%ecx\ncmp %edx,%ecx\njl @0", None),
    ],
)
def test_step_of_the_counter(code, step):
    assert description(code).elements == step


COUNT = "\ninc %ecx\ncmp %edx,%ecx\njl @0"


@pytest.mark.parametrize(
    ("code", "length", "link"),
    [
        ("90% vaddsd %xmm1,%xmm0,%xmm0\nvaddsd %xmm2,%xmm0,%xmm0", 2, "register"),
        ("90% vaddsd %xmm1,%xmm0,%xmm0\nvaddsd %xmm2,%xmm3,%xmm3", 1, "register"),
        ("90% imul %ebx,%eax\nimul %ebx,%eax\nxor %eax,%eax", 1, "register"),
        (
            "90% movslq %ecx,%r8\nmov 0xc(%rsi,%r8,4),%eax\nadd %ebx,%eax\nmov %eax,0x10(%rsi,%rcx,4)",
            2,
            "memory",
        ),
        ("90% mov 0x10(%rsi,%rcx,4),%eax\nadd %ebx,%eax\nmov %eax,0x10(%rsi,%rcx,4)", 1, "register"),
        ("90% mov 0x10(%rsi,%rax,4),%eax", 1, "address"),
        ("90% vcvtsi2sd %ecx,%xmm1,%xmm1\nvdivsd %xmm1,%xmm3,%xmm1", 2, "partial"),
        ("90% vxorpd %xmm1,%xmm1,%xmm1\nvcvtsi2sd %ecx,%xmm1,%xmm1\nvdivsd %xmm1,%xmm3,%xmm1", 1, "register"),
        ("90% cltd\nidiv %ebx", 2, "register"),
        ("90% cmp %ebx,%eax\ncmovl %esi,%eax", 2, "register"),
    ],
)
def test_chain(code, length, link):
    chain = description(code + COUNT).chain

    assert (len(chain.steps), {each for _, each in chain.links} - {"register"} or {"register"}) == (
        length,
        {link},
    )


def test_chain_on_aarch64():
    chain = description("90% fmul d0, d0, d1\nfadd d0, d0, d2\nadd w2, w2, #1\ncmp w2, w3\nb.lt @0").chain

    assert [op.effect.op for op in chain.steps] == ["fmul", "fadd"]


def test_a_call_hides_the_chain_but_not_the_step():
    found = description("90% call 0x9000\ninc %ebp\ncmp 0x8(%rsp),%ebp\njl @0")

    assert (found.elements, found.chain, len(found.having("call"))) == (1, None, 1)


def test_a_short_arm_runs_where_the_jump_and_the_join_do_but_a_call_does_not():
    def lengths(arm):
        return description(f"40% cmp %ebx,%eax\njl @3\n{arm}\n50% nop{COUNT}").lengths

    assert (lengths("add %ebx,%eax"), lengths("call 0x9000")) == ((5, 6), (5, 5))


def test_a_loop_through_a_jump_table_is_found():
    code = "30% inc %ecx\ncmp %edx,%ecx\njge 0x9000\n30% jmp *(%rax,%r8,8)\n"
    code += "15% inc %ebx\njmp @0\n15% dec %ebx\njmp @0"

    assert description(code).lengths == (6, 6)


def test_a_jump_to_itself_is_no_way_round_the_loop_that_holds_it():
    body = profile_of(jmh_log("50% inc %ecx\njne @1\n40% cmp %edx,%ecx\njl @0")).bodies[0]

    shortest, longest = routes(body, body.cycles[0], {0, 1, 2, 3})

    assert shortest == longest == list(body.ops[:4])


def test_the_loop_that_polls_between_strips_is_not_part_of_the_inner_one():
    profile = profile_of(text_of("sums.increment-vectors.txt"))

    assert (profile.vector_bits, profile.places[0].description.elements) == (256, 64)


def test_jmhs_loop_is_no_place_and_the_work_in_it_is_not_jmhs():
    stub = "t.B_jmhTest::run_avgt_jmhStub"
    code = "movzbl 0x94(%r9),%r10d\n90% vdivsd %xmm1,%xmm0,%xmm0\ninc %rbp\n"
    code += f"test %r10d,%r10d\nje @0 ; *ifeq ; - {stub}@9"
    profile = profile_of(jmh_log(code, root=stub))

    assert profile.places == []
    assert [op.category for op in profile.bodies[0].ops] == ["harness", "floating point", *["harness"] * 3]


def test_loads_through_loaded_addresses_and_loads_that_repeat():
    code = "90% mov 0xc(%rsi),%r8\nmov 0x10(%r8,%rcx,8),%r9\nadd 0x10(%r9,%rdi,4),%eax"

    found = description(code + COUNT)

    assert ([op.position for op in found.reloads], [op.position for op in found.indirect]) == ([0], [2])
