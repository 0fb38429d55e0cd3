"""Each kind of overhead, on one side only and on both."""

import pytest
from support import comparison_of, jmh_log, kinds

WORK = "20% inc %eax\n1% inc %ebx\n1% inc %ecx\n1% inc %edx\n"
OVERHEADS = {
    "barriers": "20% cmpb $0x0,0x38(%r15)\n20% jne 0x9000",
    "bounds-checks": "20% cmp %r10d,%eax\n20% jae 0x9000\nmov 0x10(%rbx,%rax,4),%r11d",
    "null-checks": "20% test %r10,%r10\n20% je 0x9000\nmov 0xc(%r10),%eax",
    "type-checks": "10% mov 0x8(%rsi),%r10d\n15% cmp $0x413b8,%r10d\n15% jne 0x9000",
    "safepoints": "20% mov 0x348(%r15),%r9\n20% test %eax,(%r9) ; {poll}",
    "spills": "\n".join(f"7% mov %rbx,{8 * slot:#x}(%rsp)" for slot in range(1, 7)),
    "locks": "40% lock xadd %eax,(%rdx)",
}


def loop(extra, time):
    return jmh_log(f"{WORK}{extra}\n{37 if extra else 77}% jne @0", score=f"{time}.000 ±(99.9%) 1.000 ns/op")


@pytest.mark.parametrize("kind", OVERHEADS)
def test_overhead_that_one_side_pays(kind):
    comparison = comparison_of(loop(OVERHEADS[kind], 100), loop("", 60))

    assert kinds(comparison)[:1] == [kind]
    assert comparison.findings[0].cost == pytest.approx(-40, abs=3)


@pytest.mark.parametrize("kind", OVERHEADS)
def test_overhead_that_both_pay_is_no_finding(kind):
    assert kind not in kinds(comparison_of(loop(OVERHEADS[kind], 100), loop(OVERHEADS[kind], 60)))


@pytest.mark.parametrize(("tag", "is_claimed"), [("if_acmpne", True), ("invokevirtual size", False)])
def test_a_class_may_be_compared_with_one_in_a_register(tag, is_claimed):
    check = OVERHEADS["type-checks"]
    both = f"{check}\nmov 0x8(%rdi),%r10d\ncmp $0x413b8,%r10d\njne 0x9000"
    one = f"{check}\ncmp %r8,%r9\njne 0x9000 ; *{tag} ; - t.B::run@1 (line 3)"
    a, b = (loop(f"{code}\ncmp %r11d,%eax", time) for code, time in ((both, 100), (one, 80)))

    assert ("type-checks" in kinds(comparison_of(a, b))) == is_claimed
