"""Advice is about the reader's own code, fits the case, and has not been followed."""

import pytest
from support import analysis_of, compared, comparison_of, timed

from asmview.profile.advice import countable

AT = " ; - t.B::run@1 (line 3)"
END = f"inc %ecx\ncmp %r9d,%ecx\njl @0 ; *if_icmplt{AT}"


def first_of(log):
    (run,) = analysis_of(log).measurements
    return run.findings[1][0]


@pytest.mark.parametrize(
    ("frames", "has_advice"),
    [
        ("", True),
        (" ; - java.lang.Math::floorMod@1 (line 9)", True),
        (" ; - java.util.Hashtable::get@1 (line 9)", False),
        (" ; - org.library.Ring::index@1 (line 9)", False),
    ],
)
def test_only_own_code_is_to_be_changed(frames, has_advice):
    finding = first_of(timed(f"idiv %r8d ; *irem{frames}{AT}\n90% add %edx,%ebx\n{END}", 100))

    assert (finding.kind, bool(finding.advice)) == ("slow-instruction", has_advice)


@pytest.mark.parametrize(("before", "has_advice"), [("nop", True), ("vcvtsi2sd %ecx,%xmm1,%xmm1", False)])
def test_a_divisor_that_changes_is_not_to_be_hoisted(before, has_advice):
    code = f"{before}\nvdivsd %xmm1,%xmm2,%xmm3 ; *ddiv{AT}\n90% vaddsd %xmm3,%xmm0,%xmm0\n{END}"

    assert bool(first_of(timed(code, 100)).advice) == has_advice


@pytest.mark.parametrize(
    ("options", "warmups", "scores", "advice"),
    [
        ("<none>", 5, (300, 200, 100), "Warm up longer with -wi 10."),
        ("<none>", 20, (300, 200, 100), "Warm up longer with -wi 40."),
        ("<none>", 5, (100, 101, 100), "The score is steady, so more warm-up will not help."),
        ("-Xint", 5, (100, 101, 100), "Drop -Xint."),
    ],
)
def test_more_warm_up_is_advised_only_while_the_score_moves(options, warmups, scores, advice):
    lines = [f"# Warmup Iteration {n + 1:3}: {scores[0]}.000 ns/op\n" for n in range(warmups)]
    lines += [f"Iteration {n:3}: {x}.000 ns/op\n" for n, x in enumerate(scores, 1)]
    log = timed("", 100, rows=[(90, "interpreter", "iload  21 iload")], header=f"# VM options: {options}")

    finding = first_of(
        log.replace("Result", "".join(lines) + "Result", 1).replace("skipped 1.", "skipped 50.")
    )

    assert finding.advice.startswith(advice)


@pytest.mark.parametrize(
    ("event", "offered"), [("cycles", True), ("cpu-clock", False), ("sampled_pc", False)]
)
def test_perfnorm_needs_counters(event, offered):
    a, b = (timed(f"90% add (%rdx,%rcx,4),%eax{AT}\n{END}", time, event=event) for time in (100, 300))

    (finding,) = comparison_of(a, b).leading

    assert (finding.kind, "perfnorm" in f"{finding.message} {finding.advice}") == ("same-code", offered)


@pytest.mark.parametrize(
    ("cycles", "left"), [("1,000", ["cache-misses", "page-faults"]), ("<not supported>", ["page-faults"])]
)
def test_an_event_is_not_asked_for_twice_or_without_counters(cycles, left):
    text = f" Performance counter stats for 'x':\n\n {cycles} cycles\n {cycles} branch-misses\n 5 cs\n"

    (run,) = analysis_of(text).measurements

    assert countable(["branch-misses", "cache-misses", "page-faults"], run.trial) == left


def test_source_that_another_compiler_optimises_is_not_to_be_simplified():
    finding = compared("vectors.hotspot17.txt", "vectors.graal17.txt").leading[0]

    assert (finding.kind, finding.advice) == ("vectors", None)


def test_a_call_is_not_blamed_on_its_size_without_the_jits_reason():
    finding = compared("hash.inlined.txt", "hash.dontinline.txt").leading[0]

    assert finding.advice.startswith("Drop the dontinline command")


@pytest.mark.parametrize(("inlined", "has_advice"), [("t.B::next", True), ("java.io.Reader::read", False)])
def test_an_instruction_without_a_comment_may_be_the_jdks(inlined, has_advice):
    at = f" ; - {inlined}@1 (line 2) ; - t.B::run@1 (line 3)"
    code = f"9% inc %eax{at}\nlock cmpxchg %rbx,(%rsi)\n90% sete %al"

    (run,) = analysis_of(timed(code, 100)).measurements

    assert bool(run.findings[1][0].advice) == has_advice


@pytest.mark.parametrize(("method", "has_advice"), [("t.B::read", True), ("java.io.Reader::read", False)])
def test_an_untagged_lock_belongs_to_the_method_that_it_enters(method, has_advice):
    lock = "lock cmpxchg %rbx,(%rdi)\n80% jne 0x9000"
    code = f"mov %r9,%rdi ; *getfield in{AT}\n{lock}\n10% inc %eax ; *iadd ; - {method}@1 (line 9){AT}\n{END}"

    assert bool(first_of(timed(code, 100)).advice) == has_advice
