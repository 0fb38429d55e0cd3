"""Loops that wait, so that their samples do not lie on the cause."""

import pytest
from support import comparison_of, kinds, leading, timed

STEP = "inc %ecx\ncmp %edx,%ecx\njl @0"
ALONG_A_ROW = f"90% add 0x10(%rbx,%rcx,4),%eax\n{STEP}"
BOUNDS = "cmp %r9d,%edi\njae 0x9000\n"
DOWN_A_COLUMN = (
    f"2% mov 0x10(%rbx,%rcx,4),%r8d\nmov 0xc(%r12,%r8,8),%r9d\n60% {BOUNDS}lea (%r12,%r8,8),%r10\n"
    f"add 0x10(%r10,%rdi,4),%eax\n28% {STEP}"
)
WORK = "".join(f"add %esi,%r{8 + each % 6}d\n" for each in range(10))
BUMP = "mov 0x108(%r15),%rax\nlea 0x10(%rax),%rdi\ncmp 0x118(%r15),%rdi\njae 0x9000\n"
BUMP += "5% mov %rdi,0x108(%r15)\n"


def test_a_cache_miss_is_not_billed_to_the_bounds_check_that_waits_for_it():
    comparison = comparison_of(timed(ALONG_A_ROW, 100), timed(DOWN_A_COLUMN, 3000))

    assert leading(comparison) == ["dependency"]
    assert "B reads from addresses that it has to load first" in comparison.leading[0].words.headline


def test_loads_are_not_said_to_miss_where_the_longer_trip_is_enough():
    assert "dependency" not in kinds(comparison_of(timed(ALONG_A_ROW, 100), timed(DOWN_A_COLUMN, 200)))


@pytest.mark.parametrize(("skip", "expected"), [("", True), ("test $0xff,%ecx\njne @6\nnop\nnop\n", False)])
def test_a_division_on_every_trip_takes_the_loop_wherever_its_samples_land(skip, expected):
    def loop(code, time):
        return timed(f"0.5% mov %ecx,%eax\n{skip}{code}\n{WORK}89% {STEP}", time)

    comparison = comparison_of(loop("and %ebx,%eax", 100), loop("0.5% idiv %ebx", 500))

    assert ("slow-instruction" in leading(comparison)) == expected


def test_an_atomic_instruction_that_each_trip_waits_for_takes_the_loop():
    def loop(code, time):
        return timed(f"1% mov 0x10(%rbx),%rax\nadd %rbp,%rax\n{code}\n9% {WORK}80% {STEP}", time)

    (finding,) = comparison_of(loop("mov %rax,%r14", 100), loop("lock cmpxchg %rax,0x10(%rbx)", 500)).leading

    assert (finding.kind, round(finding.part)) == ("locks", 90)


def test_an_allocation_that_fills_a_loop_takes_it():
    work = "imul %esi,%r8d\n" * 6
    allocating = timed(f"{BUMP}{work}85% {STEP}", 900)

    (finding,) = comparison_of(timed(f"{work}90% {STEP}", 300), allocating).leading

    assert (finding.kind, round(finding.part)) == ("allocation", 90)


def test_the_copying_of_a_clone_belongs_to_its_allocation():
    copy = "mov 0x10(%r11),%r8d\nmov %r8d,0x10(%rax) ; *invokevirtual clone ; - t.B::run@1 (line 1)\n" * 3
    cloning = timed(f"{BUMP}{copy}{WORK}85% {STEP}", 900)

    (finding,) = comparison_of(timed(f"{WORK}90% {STEP}", 300), cloning).leading

    assert (finding.kind, round(finding.part)) == ("allocation", 90)


def test_what_one_side_does_in_a_loop_is_not_missing_from_it():
    once = timed("45% lock xadd %eax,(%rdx)\n45% ret", 100)
    looped = timed(f"45% lock xadd %eax,(%rdx)\n{STEP}\n45% ret", 50)

    assert "locks" not in kinds(comparison_of(once, looped))


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        ("'java/lang/Integer'", "an object of java.lang.Integer"),
        ("'java/lang/Object'[]", "an array of java.lang.Object"),
        ("{type array int}", "an array of int"),
        ("{type array bool}", "an array of boolean"),
        ("{type array int}[]", "an array of int[]"),
    ],
)
def test_an_allocation_names_its_class(metadata, words):
    allocating = timed(f"{BUMP}85% movl $0x6c38,0x8(%rax) ; {{metadata({metadata})}}\nret", 900)

    (finding,) = comparison_of(timed("90% inc %eax\nret", 100), allocating).leading

    assert f"B allocates {words}," in finding.words.headline
