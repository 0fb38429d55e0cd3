"""Causes that show only in a sum, and those that hide behind another."""

import pytest
from support import analysis_of, comparison_of, leading, profile_of, timed

AT = " ; - t.B::run@1 (line 3)"
END = f"inc %ecx\ncmp %r9d,%ecx\njl @0 ; *if_icmplt{AT}"
LOAD = f"mov 0x10(%rdx,%rcx,4),%r10d{AT}\n"


def kinds_alone(log):
    (run,) = analysis_of(log).measurements
    return [each.kind for each in run.findings[1]]


def test_integers_parked_in_vector_registers_are_spills():
    parks = "".join(f"10% vmovd %r8d,%xmm{n}\n" for n in range(3))
    fetches = "".join(f"10% vmovd %xmm{n},%r1{n}d\n" for n in range(3))

    comparison = comparison_of(timed(f"99% {LOAD}{END}", 100), timed(f"39% {LOAD}{parks}{fetches}{END}", 200))

    assert leading(comparison) == ["spills"]
    assert "B parks integers in vector registers" in comparison.leading[0].message


@pytest.mark.parametrize("between", ["vpaddd %xmm1,%xmm0,%xmm0", "vmulss %xmm1,%xmm0,%xmm0"])
def test_a_value_that_is_worked_on_there_is_not_parked(between):
    profile = profile_of(timed(f"40% vmovd %eax,%xmm0\n{between}\n40% vmovd %xmm0,%eax\n{END}", 100))

    assert "spills" not in [each.name for each in profile.categories]


def locking(count, nanoseconds, **about):
    """Straight code that runs too long to run only once."""
    lock = f"lock xadd %eax,0xc(%rbx)\n{90 / count}% add %eax,%edx\n"
    return timed(f"{lock * count}9% ret", nanoseconds, **about)


@pytest.mark.parametrize(("threads", "kinds"), [(1, ["locks"]), (4, [])])
def test_locks_are_weighed_where_it_is_not_known_how_often_the_code_runs(threads, kinds):
    header = f"# Threads: {threads} threads, will synchronize iterations"

    assert leading(comparison_of(locking(2, 2000, header=header), locking(3, 9000, header=header))) == kinds


def loops(count, extra, nanoseconds):
    code = ""
    for n in range(count):
        at, start = f" ; - t.B::part{n}@1 (line {n}){AT}", code.count("\n")
        code += f"{96 / count}% add (%rdx,%rcx,4),%eax{at}\n{f'lea 0x1(%rdi),%esi{at}{chr(10)}' * extra}"
        code += f"inc %ecx\ncmp %r9d,%ecx\njl @{start} ; *if_icmplt{at}\n"
    return timed(code, nanoseconds)


def test_trifles_of_one_sort_lead_as_their_sum():
    (finding,) = comparison_of(loops(6, 0, 100), loops(6, 3, 170)).findings

    assert (finding.kind, finding.minor, round(finding.part)) == ("loop-shape", False, 96)
    assert "the sum over the 6 places" in finding.message


def test_the_fallback_of_the_vector_api_leads_before_its_allocations():
    api = " ; - jdk.incubator.vector.IntVector::lanewise@1 (line 7)"
    rows = [
        (60, "jvmci, level 4", "jdk.incubator.vector.IntVector::lambda$binaryOperations$3, version 1"),
        (20, "libjvm.so", "MemAllocator::allocate"),
    ]
    slow = timed(f"19% mov (%rdx),%eax{api}{AT}\n{END}", 900, rows=rows, tier="jvmci, level 4")

    first = comparison_of(timed(f"99% vpaddd %ymm0,%ymm1,%ymm0{api}{AT}\n{END}", 100), slow).leading[0]

    assert first.words.headline.endswith("becomes vector instructions in A and runs as plain Java code in B")
    assert kinds_alone(slow) == ["intrinsic"]
    assert leading(comparison_of(timed(f"99% {LOAD}{END}", 100), slow)) == ["intrinsic"]


def test_a_search_of_supertypes_is_not_hidden_behind_the_recursion_around_it():
    at = " ; - t.B::walk@1 (line 3)"
    code = f"""
        8% push %rbp ; *synchronization entry{at}
        4% call @0 ; *invokestatic walk{at} ; {{static_call}}
        45% mov (%rdi),%ecx
        repnz scas %es:(%rdi),%rax
        35% jne 0x9000 ; *checkcast{at}
        add %eax,%ebx
        7% ret"""

    assert kinds_alone(timed(code, 100, root="t.B::walk")) == ["slow-instruction", "inlining"]


def test_spills_lead_in_code_without_a_loop_and_are_named_for_one_run():
    work = "".join(f"{share}% add %esi,%r{8 + n % 6}d\n" for n, share in enumerate([2] * 20))
    spills = "".join(f"3% mov %r8,0x{n}0(%rsp)\n3% mov 0x{n}0(%rsp),%r9\n" for n in range(1, 10))
    few = "1% mov %r8,0x10(%rsp)\n1% mov 0x10(%rsp),%r9\n"
    slow, fast = timed(f"{work}{spills}ret", 400_000), timed(f"{work.replace('2%', '4.8%')}{few}ret", 170_000)

    (finding,) = comparison_of(slow, fast).leading

    assert (finding.words.headline, round(finding.part)) == ("A spends far longer than B on spills", 92)
    assert kinds_alone(slow) == ["spills"]


def test_calls_are_weighed_where_no_comment_shows_the_levels_of_a_recursion():
    def recursion(frame, work, nanoseconds):
        code = f"{frame}% push %rbp\n{work}% add %esi,%eax\ncall @0\n{frame}% pop %rbp\nret"
        return timed(code, nanoseconds, root="t.B::walk")

    (finding,) = comparison_of(recursion(40, 19, 1500), recursion(20, 59, 500)).leading

    assert finding.words.headline == "A spends far longer than B on calling, entering and leaving methods"
