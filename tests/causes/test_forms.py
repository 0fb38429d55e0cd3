"""One piece of work has several forms, only like things are paired, and a figure is what its line says."""

import pytest
from support import analysis_of, comparison_of, kinds, leading, profile_of, timed

from asmview.causes.facts import cite_routine
from asmview.compare.sides import Side
from asmview.profile.uses import Mentions

RUN = " ; - t.B::run@1 (line 3)"
END = f"inc %ecx\ncmp %r9d,%ecx\njl @0 ; *if_icmplt{RUN}"
BUMP = "mov 0x1b8(%r15),%rax\nlea 0x10(%rax),%rdi\ncmp 0x1c8(%r15),%rdi\njae 0x9000\nmov %rdi,0x1b8(%r15)"
COPY = "StubRoutines::jbyte_disjoint_arraycopy"


def messages(comparison):
    return " ".join(each.message for each in comparison.findings)


def test_a_biased_lock_is_a_monitor_too():
    enter = f" ; *monitorenter{RUN}"
    atomic = timed(f"10% mov (%rsi),%rax\nlock cmpxchg %rbx,(%rsi)\n85% jne 0x9000{enter}\n{END}", 300)
    biased = timed(f"45% mov (%rsi),%rax\nand $0xffffffffffffff87,%rax\n50% jne 0x9000{enter}\n{END}", 100)

    (finding,) = comparison_of(atomic, biased).leading

    assert finding.words.headline.endswith("with an atomic instruction in A and as a biased lock in B")
    assert finding.absent is None


@pytest.mark.parametrize(("callee", "is_claimed"), [("grow", False), ("other", True)])
def test_what_one_side_inlines_the_other_may_do_in_its_callee(callee, is_claimed):
    new = f"60% prefetchnta 0xc0(%rdi) ; *new ; - t.B::grow@1 (line 9){RUN}"
    inlined = timed(f"35% {BUMP}\n{new}\n{END}", 300)
    call = f"93% call 0x9000 ; *invokevirtual {callee}{RUN} ; {{optimized virtual_call}}"
    calling = timed(f"{call}\n{END}", 100, rows=[(0.9, "c2, level 4", f"t.B::{callee}")])

    assert ("allocation" in kinds(comparison_of(inlined, calling))) == is_claimed


@pytest.mark.parametrize(("comment", "is_claimed"), [(RUN, True), ("", False)])
def test_code_without_comments_is_not_said_to_lack_a_class_check(comment, is_claimed):
    check = f"20% mov 0x8(%rsi),%r10d\n20% cmp $0x413b8,%r10d\n20% jne 0x9000 ; *checkcast{RUN}\n"
    rest = "add %esi,%eax\ninc %ecx\ncmp %r9d,%ecx\njl @0"

    comparison = comparison_of(timed(f"{check}39% {rest}{RUN}", 170), timed(f"99% {rest}{comment}", 100))

    assert ("type-checks" in kinds(comparison)) == is_claimed


def test_a_stub_against_the_same_bytecode_done_in_place():
    at = f" ; *invokestatic arraycopy ; - java.util.Arrays::copyOf@14 (line 9){RUN}"
    calling = timed(f"9% call *%r10{at}\n10% {END}", 300, rows=[(80, "runtime stub", COPY)])
    in_place = timed(f"30% mov (%rsi),%rax\n39% mov %rax,(%rdi){at}\n30% {END}", 100)

    (finding,) = comparison_of(calling, in_place).leading

    assert (finding.kind, round(finding.part)) == ("inlining", 99)


def test_samples_on_the_return_from_a_call_are_the_calls():
    at = f" ; *invokestatic tax{RUN} ; {{static_call}}"
    call = f"2% mov (%rsi),%edx{RUN}\ncall 0x9000{at}\n85% add %eax,%ebx{RUN}\n3% {END}"
    calling = timed(call, 800, rows=[(10, "c2, level 4", "t.B::tax")])
    inlined = timed(f"30% mov (%rsi),%edx{RUN}\n50% sar $2,%edx ; - t.B::tax@1 (line 9){RUN}\n20% {END}", 100)

    (finding,) = comparison_of(calling, inlined).leading

    assert (finding.kind, finding.routine, round(finding.part)) == ("inlining", "t.B::tax", 100)


def test_graals_stub_for_an_intrinsic_against_the_same_method_inlined():
    at, stub = " ; - t.B::run@23 (line 8)", "Stub<IntrinsicStubsGen.arrayRegionEqualsS1S1>"
    call = f"9% mov %eax,%r9d ; - java.lang.String::equals@-3{at}\ncall 0x9000 ; {{runtime_call {stub}}}"
    calling = timed(f"{call}\n10% {END}", 300, rows=[(80, "runtime stub", stub)], tier="jvmci, level 4")
    inlined = timed(f"69% cmp (%rsi),%rax ; - java.lang.String::equals@44 (line 9){at}\n30% {END}", 100)

    (finding,) = comparison_of(calling, inlined).leading

    assert finding.words.headline.endswith("arrayRegionEqualsS1S1 in A and done in place in B")
    assert round(finding.part) == 99


def test_a_stub_without_a_name_is_netted_with_the_named_one():
    named = timed("15% nop", 1200, rows=[(85, "runtime stub", "StubRoutines::libmTan")])
    nameless = timed("12% nop", 900, rows=[(88, "", "<unknown>")])

    assert "tan together with code without a name (−228 ns/op)" in comparison_of(named, nameless).location


def test_a_method_that_an_edit_has_moved_is_not_extra():
    before = timed("9% nop", 400, rows=[(90, "c2, level 4", "t.Machine::add")])
    after = timed("35% nop", 100, rows=[(32, "c2, level 4", f"t.{name}::add") for name in ("Alt", "Cap")])

    (finding,) = comparison_of(before, after).findings

    assert (
        finding.words.headline == "A spends 5.6× as long in t.Machine::add as B in t.Alt::add and t.Cap::add"
    )


def test_what_replaces_a_method_is_netted_with_it_and_no_advice_is_made_up():
    slow = timed("5% nop", 1000, rows=[(94, "c2, level 4", "t.Slow::sort")])
    fast = timed("20% nop", 250, rows=[(79, "c2, level 4", "u.Quick::order")])

    (finding,) = comparison_of(slow, fast).leading

    assert finding.words.headline == "A spends time in t.Slow::sort, where B runs other code"
    assert (finding.cost, finding.advice) == (pytest.approx(197.5 - 940), None)


@pytest.mark.parametrize(("unprinted", "is_bound"), [(60, True), (1, False)])
def test_a_figure_from_a_method_that_is_printed_in_part_is_a_bound(unprinted, is_bound):
    code = "2% mov (%rsi),%rax\nlock xadd %eax,0xc(%rbx)\n30% add %eax,%edx"
    (run,) = analysis_of(
        timed(code, 100, rows=[(unprinted, "c2, level 4", "t.B::run, version 1")])
    ).measurements

    assert ("has at least 30.0% of the samples" in run.findings[1][0].message) == is_bound


def chained(lines, share, start=0):
    """A loop whose every trip loads what the one before has stored."""
    steps = (
        f"{share / len(lines)}% add %esi,0x{line}(%rbx) ; *putfield ; - t.B::run@{line} (line {line})\n"
        for line in lines
    )
    back = f"jl @{start} ; *goto ; - t.B::run@{lines[0]} (line {lines[0]})"
    return f"{''.join(steps)}inc %ecx\ncmp %r9d,%ecx\n{back}\n"


def test_a_fused_loop_stands_against_both_halves():
    split, fused = timed(chained([10], 49) + chained([20], 49, 4), 200), timed(chained([10, 20], 98), 100)

    (finding,) = comparison_of(split, fused).leading

    assert finding.words.headline == "A waits for the chains of several loops in turn, and B for that of one"
    assert finding.part == pytest.approx(98)


@pytest.mark.parametrize(
    ("test", "expected"), [("cmp %esi,%eax", True), ("cmp $0x413b8,%r10d ; {metadata('t/C')}", False)]
)
def test_a_conditional_move_does_not_stand_for_a_class_check(test, expected):
    move = timed(f"99% cmp %esi,%eax\ncmovl %esi,%ebx\n{END}", 100)
    jump = timed(f"30% {test}\njne @3\n30% mov %esi,%ebx\n39% {END}", 500)

    assert ("conditional move" in messages(comparison_of(move, jump))) == expected


def virtual(line):
    return f"5% call 0x9000 ; *invokevirtual area ; - t.B::run@{line} (line {line}) ; {{virtual_call}}\n"


@pytest.mark.parametrize(
    ("lines", "expected"), [([4], "that call reaches 3"), ([4, 5], "2 calls to area reach 3")]
)
def test_two_call_sites_are_not_one(lines, expected):
    names = [f"t.{name}::area" for name in "CDE"]
    rows = [(20, "c2, level 4", name) for name in names] + [(25, "runtime stub", "vtable stub")]
    calling = timed("".join(map(virtual, lines)) + END, 900, rows=rows)
    inlined = "".join(f"33% add %esi,%eax ; - {name}@1 (line 1) ; - t.B::run@4 (line 4)\n" for name in names)

    assert expected in messages(comparison_of(calling, timed(inlined + END, 100)))


def test_a_cited_figure_is_the_one_on_its_line_and_a_sum_is_called_one():
    rows = [(50, "runtime stub", COPY), (30, "runtime stub", "StubRoutines::jlong_disjoint_arraycopy")]
    slow = timed("19% nop", 900, rows=rows)

    (finding,) = comparison_of(slow, timed("99% nop", 170)).leading
    cited = finding.evidence[0]

    assert cited.text == f"50.0% in {COPY} (all code for arraycopy sums to 80.0%)"
    assert slow.splitlines()[cited.line - 1].split()[0] == "50.00%"


@pytest.mark.parametrize(("share", "runs"), [("", 2), ("5% ", 5)])
def test_the_check_before_the_verified_entry_runs_only_with_samples(share, runs):
    log = timed(f"{share}mov 0x8(%rsi),%r10d\ncmp %r10,%rax\njne 0x9000\n50% inc %eax\n40% ret", 100)

    assert len(profile_of(log.replace("  50.00%", "  [Verified Entry Point]\n  50.00%")).warm) == runs


def test_a_figure_says_what_other_findings_have_taken_from_it():
    at = f" ; - t.B::mix@1 (line 9){RUN}"
    work = f"1.75% imul %esi,%edi{at}\n" * 40
    slow = timed(f"lock xadd %eax,(%rdx){at}\n21% inc %eax{at}\n{work}8% ret", 1000)

    findings = comparison_of(timed("99% ret", 10, benchmark="t.B.other"), slow).leading

    assert [(each.kind, "leaves out what the other" in each.message) for each in findings] == [
        ("extra-work", True),
        ("locks", False),
    ]


def test_spills_on_the_stack_against_spills_in_vector_registers():
    def spilling(places, nanoseconds):
        stores = "".join(f"12% vmovd %r8d,{each}\n" for each in places)
        loads = "".join(f"12% vmovd {each},%r9d\n" for each in places)
        return timed(f"{stores}{loads}3% {END}", nanoseconds)

    parked, stacked = [f"%xmm{n}" for n in range(4)], [f"0x{n}0(%rsp)" for n in range(1, 5)]

    (finding,) = comparison_of(spilling(parked, 100), spilling(stacked, 150)).findings

    assert finding.words.headline == "B keeps values on the stack, where A parks integers in vector registers"
    assert not finding.minor


def test_a_missed_jump_is_not_billed_to_the_barrier_on_its_arm():
    work = "4% add %esi,%eax\n" * 6
    barrier = "25% cmpb $0x0,0x40(%r15)\n25% jne 0x9000\n"
    arm = barrier + "4% inc %ebx\n" * 5
    slow = timed(f"{work}cmp %esi,%eax\njl @15\n{arm}5% {END}", 1000)

    assert "barriers" not in leading(comparison_of(timed(f"{work}75% {END}", 100), slow))


def test_more_data_is_no_reason_to_count_misses():
    def run(size, nanoseconds):
        return timed(
            f"99% add (%rdx,%rcx,4),%eax\n{END}", nanoseconds, parameters=f"# Parameters: (size = {size})"
        )

    in_step, beyond = (comparison_of(run(100, 100), run(400, time)).leading[0] for time in (400, 700))

    assert "there is more to work through" in in_step.message
    assert (in_step.advice, "perfnorm" in beyond.advice) == (None, True)


def test_a_static_method_does_not_get_the_call_sites_of_a_virtual_one_of_its_name():
    static = "5% call 0x9000 ; *invokestatic equals ; - t.B::run@2 (line 2) ; {static_call}\n"
    rows = [(40, "c2, level 4", "t.B::equals"), (40, "c2, level 4", "t.Key::equals")]
    profile = profile_of(timed(static + virtual(4).replace("area", "equals") + END, 100, rows=rows))

    assert [use.source_line for use in Mentions(profile).calls_of(profile.by_name["t.B::equals"])] == [2]


@pytest.mark.parametrize(
    ("later", "site"),
    [
        ("*new ; - t.B::make@0 (line 7)", "t.B::make, line 7"),
        ("*putfield ; - t.C::<init>@6 (line 2) ; - t.B::make@4 (line 7)", "t.B::make, line 7"),
        ("*getfield ; - t.D::first@1 (line 20)", "None"),
    ],
)
def test_an_allocation_is_not_put_at_whatever_comment_comes_next(later, site):
    header = "60% movl $0x25c88,0x8(%rax) ; {metadata('t/C')}"
    code = f"inc %ebx{RUN}\n30% {BUMP}\n{header}\n9% mov %ebx,0xc(%rax) ; {later}{RUN}\n{END}"

    (run,) = analysis_of(timed(code, 100)).measurements

    assert [str(each.facts.site) for each in run.findings[1]] == [site]


def test_a_copy_of_a_loop_with_a_stray_tag_is_the_same_loop():
    def copy(share, start, stray):
        steps = [f"{share / 3}% add %esi,%eax ; - t.B::sum@{n} (line {n}){RUN}\n" for n in (11, 12, 13)]
        return f"{''.join(steps)}inc %ecx{stray}\njl @{start} ; - t.B::sum@11 (line 11){RUN}\n"

    (place,) = profile_of(timed(copy(60, 0, RUN) + copy(39, 5, ""), 100)).places

    assert (place.method, round(place.share)) == ("t.B::sum", 99)


@pytest.mark.parametrize(("comment", "line"), [(f" ; *irem{RUN}", 3), ("", None)])
def test_a_division_does_not_borrow_the_next_line(comment, line):
    code = f"cltd{RUN}\nidiv %edi{comment}\n99% test %edx,%edx ; *iflt ; - t.B::run@5 (line 4)\n{END}"

    (run,) = analysis_of(timed(code, 100)).measurements

    assert run.findings[1][0].facts.site.line == line


def test_a_headline_does_not_give_one_routine_the_cost_of_many():
    rows = [(20, "libc.so.6", "vfprintf"), *((7, "libc.so.6", f"part{n}") for n in range(10))]

    (finding,) = comparison_of(timed("9% nop", 1000, rows=rows), timed("99% nop", 90)).leading

    assert finding.words.headline == "A spends time in vfprintf and smaller routines, which B does not show"


def test_a_difference_on_the_cheaper_side_does_not_hide_one_on_the_other():
    parks = "".join(f"8% vmovd %r8d,%xmm{n}\n8% vmovd %xmm{n},%r9d\n" for n in range(3))
    barrier = "10% cmpb $0x0,0x40(%r15)\n10% jne 0x9000\n" * 4

    comparison = comparison_of(timed(f"{parks}51% {END}", 100), timed(f"{barrier}19% {END}", 110))

    assert sorted(kinds(comparison)) == ["barriers", "spills"]


def test_a_loop_is_not_said_to_lack_what_its_callee_is_seen_to_do():
    check = f"15% mov 0x8(%rsi),%r10d\n15% cmp $0x413b8,%r10d\n15% jne 0x9000 ; *instanceof{RUN}\n"
    call = f"call 0x9000 ; *invokevirtual pick{RUN} ; {{optimized virtual_call}}"
    callee = timed(check.replace("run", "pick") + "5% ret", 1, root="t.B::pick").replace(
        "0x00000000000010", "0x00000000000020"
    )
    region = callee[callee.index("....[Hottest Region 1]") : callee.index("....[Hottest Regions]")]
    calling = timed(f"49% {call}\n{END}", 100, rows=[(50, "c2, level 4", "t.B::pick, version 1")])
    slow, heading = timed(f"{check * 2}9% {END}", 150), "....[Hottest Regions]"
    printed = calling.replace(heading, region.replace("egion 1", "egion 2") + heading)

    assert "B does not" in messages(comparison_of(slow, calling))
    assert "B does not" not in messages(comparison_of(slow, printed))


@pytest.mark.parametrize(("callee", "is_longer"), [("t.B::run", True), ("t.C::search", False)])
def test_a_method_is_not_slower_for_what_is_inlined_into_it(callee, is_longer):
    tier = "c2, level 4"
    slow = timed("9% nop", 500, rows=[(90, tier, "t.C::split")])
    fast = timed("9% nop", 200, rows=[(30, tier, "t.C::split"), (60, tier, f"{callee}, version 2")])

    assert ("as long as B in t.C::split" in messages(comparison_of(slow, fast))) == is_longer


@pytest.mark.parametrize(("landing", "leads"), [(60, True), (1, False)])
def test_a_jump_with_few_samples_is_not_why_its_loop_is_slow(landing, leads):
    work = "imul %esi,%edi\n" * 4
    move = timed(f"cmp %esi,%eax\ncmovl %esi,%ebx{RUN}\n{work}99% inc %edi\n{END}", 100)
    arms = f"cmp %esi,%eax\njl @3 ; - t.B::run@9 (line 3)\n1% mov %esi,%ebx\n{landing}% inc %eax{RUN}"
    jump = timed(f"{arms}\n{work}{98 - landing}% inc %edi\n{END}", 500)

    assert ("branching" in leading(comparison_of(move, jump))) == leads


def test_more_arms_with_one_check_each_are_not_more_checks():
    def arms(count, nanoseconds):
        code, share = "", 99 / count / 2
        for n in range(count):
            check = f"{share}% cmpl $0x413b{n},0x8(%rsi)\njne 0x9000 ; *checkcast{RUN}"
            code += f"cmp $0x{n},%ebx\njne @{6 * n + 6}\n{check}\n{share}% inc %eax\njmp @{6 * count}\n"
        return timed(code + END, nanoseconds)

    assert "type-checks" not in kinds(comparison_of(arms(2, 100), arms(4, 150)))


@pytest.mark.parametrize(
    ("move", "register", "is_scalar"), [("mov", "%rax", True), ("vmovq", "%xmm0", False)]
)
def test_a_loop_of_short_vectors_is_not_called_scalar(move, register, is_scalar):
    def copy(move, register, step, nanoseconds):
        code = f"49% {move} 0x10(%rsi,%rcx,1),{register}\n50% {move} {register},0x10(%rdi,%rcx,1)"
        return timed(f"{code}\n{END.replace('inc ', f'add $0x{step},')}", nanoseconds)

    comparison = comparison_of(copy(move, register, 8, 200), copy("vmovdqu", "%xmm0", 10, 100))

    assert ("is scalar in A" in messages(comparison)) == is_scalar


def test_a_blend_lengthens_the_chain_of_a_vector_sum():
    load, end = "99% vmovdqu (%rax,%rcx,4),%ymm2\n", END.replace("inc ", "add $0x8,")
    blend = "vpaddd %ymm2,%ymm0,%ymm3\nvpcmpgtd %ymm2,%ymm1,%ymm2\nvpblendvb %ymm2,%ymm3,%ymm0,%ymm0\n"

    comparison = comparison_of(
        timed(f"{load}vpaddd %ymm2,%ymm0,%ymm0\n{end}", 100), timed(load + blend + end, 240)
    )

    assert leading(comparison) == ["dependency"]


def test_two_arms_that_each_jump_back_are_one_loop():
    code = """30% mov %r12b,0xc(%r13)
        jmp @3
        1% movb $0x1,0xc(%r13)
        20% inc %ecx
        cmp %r9d,%ecx
        jge 0x9000
        4% cmp 0x10(%rbx,%rcx,4),%r11d
        je @2
        40% test %r8d,%r8d
        jne @0"""

    (loop,) = profile_of(timed(code, 100)).places

    assert loop.description.lengths == (6, 9)


def test_what_inlined_code_calls_counts_with_it():
    call = f"15% call 0x9000 ; *invokestatic outer{RUN} ; {{static_call}}"
    below = f"15% call 0x9000 ; *invokestatic inner ; - t.B::outer@1 (line 9){RUN} ; {{static_call}}"
    a = timed(call, 100, rows=[(80, "c2, level 4", "t.B::outer")])
    b = timed(below, 100, rows=[(80, "c2, level 4", "t.B::inner")])

    assert "80.0% of the samples in A and 95.0% in B" in messages(comparison_of(a, b))


def test_one_bump_for_several_objects_is_not_called_an_object():
    header = "45% movl $0xd68,{}(%rax) ; {{metadata('t/P')}}\n"
    one, two = (
        analysis_of(timed(f"{BUMP}\n{headers}mov %rax,%rbx ; *new{RUN}\n{END}", 100)).measurements[0]
        for headers in (header.format(8), header.format(8) + header.format(24))
    )

    assert one.findings[1][0].words.headline == "The hot code allocates an object of t.P"
    assert two.findings[1][0].words.headline.startswith("The hot code allocates objects")


def test_a_sum_over_the_lambdas_of_a_class_is_not_the_code_of_one():
    rows = [(share, "c2, level 4", f"t.B$$Lambda.0x00007fcfa00d0e{share}::apply") for share in (50, 40)]

    (evidence,) = cite_routine(Side.A, profile_of(timed("", 100, rows=rows)).routines[0])

    assert "(all code for t.B$$Lambda::apply sums to 90.0%)" in evidence.text


def test_the_return_after_a_poll_runs_without_samples():
    profile = profile_of(timed("90% cmp 0x450(%r15),%rsp ; {poll_return}\nja 0x9000\nret", 100))

    assert any(op.effect.kind == "return" for op in profile.warm)


def test_a_call_through_a_register_costs_all_its_receivers():
    calls = timed(
        f"30% call *%rax ; *invokevirtual area{RUN}\n{END}",
        300,
        rows=[(20, "jvmci, level 4", f"t.{name}::area") for name in "CDE"],
        tier="jvmci, level 4",
    )

    finding = comparison_of(timed(f"90% add %edx,%ebx ; *iadd{RUN}\n{END}", 100), calls).leading[0]

    assert finding.amounts.b.share == pytest.approx(90)


def test_a_trace_of_the_vector_api_does_not_hide_the_other_sides_fallback():
    fallback = "jdk.incubator.vector.IntVector::lambda$add$1"
    plain = timed(f"95% add %edx,%ebx\n{END}", 100, rows=[(1, "c2, level 4", fallback)])
    slow = timed(f"10% add %edx,%ebx\n{END}", 900, rows=[(85, "c2, level 4", fallback)])

    assert leading(comparison_of(plain, slow))[0] == "intrinsic"


def test_a_cited_frame_is_the_one_on_its_line():
    call = f"15% call 0x9000 ; *invokestatic split{RUN} ; {{static_call}}"
    inlined = timed(f"90% inc %eax ; *iadd ; - t.B::split@35 (line 9) ; - t.B::split@4 (line 7){RUN}", 100)

    cited = (
        comparison_of(timed(call, 200, rows=[(80, "c2, level 4", "t.B::split")]), inlined)
        .leading[0]
        .evidence[-1]
    )

    assert cited.text.removeprefix("scope frame ") in inlined.splitlines()[cited.line - 1]


def test_a_tag_of_the_vector_api_is_no_extra_work():
    store = f" ; *iastore ; - jdk.incubator.vector.IntVector::intoArray@1 (line 9){RUN}"
    slow = timed(
        f"90% vpmulld %ymm2,%ymm1,%ymm2\nvmovdqu %ymm2,(%rsi){store}\nret", 9000, benchmark="t.B.mul"
    )

    assert "intoArray" not in messages(comparison_of(slow, timed(f"90% vpaddd %ymm2,%ymm1,%ymm2{RUN}", 100)))


@pytest.mark.parametrize(("method", "may_be_called_more"), [("t.B::run", False), ("t.D::apply", True)])
def test_the_same_loop_in_a_callee_may_be_called_more_often(method, may_be_called_more):
    at = f" ; - {method}@1 (line 3)"
    loop = f"60% add (%rsi),%eax{at}\n39% inc %ecx\ncmp %r9d,%ecx\njl @0 ; *if_icmplt{at}"

    (finding,) = comparison_of(timed(loop, 100, root=method), timed(loop, 700, root=method)).leading

    assert finding.kind == "same-code"
    assert ("more calls of it" in finding.message) == may_be_called_more
