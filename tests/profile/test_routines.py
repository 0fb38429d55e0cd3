import pytest
from support import RULE, jmh_log, listing, profile_of, states, text_of

from asmview.code.names import symbol_of
from asmview.model.code import Row

ROOT = "- t.B::run@1 (line 1)"


def shares(profile):
    return {routine.name: routine.share for routine in profile.routines}


@pytest.mark.parametrize(
    ("source", "symbol", "name"),
    [
        ("libjvm.so", "SharedRuntime::drem", "drem"),
        ("libjvm.so", "_ZN13SharedRuntime4dremEdd", "drem"),
        ("libjvm.dylib", "SharedRuntime::drem(double, double)", "drem"),
        ("libm.so.6", "__fmod_finite@GLIBC_2.15", "drem"),
        ("runtime stub", "StubRoutines::libmFmod", "drem"),
        ("", "<stub: StubRoutines::jlong_disjoint_arraycopy>", "arraycopy"),
        ("libjvm.so", "void G1ParScanThreadState::copy<int>(int*)", "gc"),
        ("libc.so.6", "strlen+0x1f", "strlen"),
        ("", "a.B$$Lambda$47/0x00007f58::apply", "a.B$$Lambda::apply"),
        ("", "a.B$$Lambda$44.1209658195::apply", "a.B$$Lambda::apply"),
        ("", "a.B$$Lambda.0x80000002a::is", "a.B$$Lambda::is"),
        ("", "a.B::lambda$main$1", "a.B::lambda$main$1"),
        ("perf-1.map", "[unknown]", "[unknown] in JIT code"),
    ],
)
def test_one_routine_has_one_name(source, symbol, name):
    assert symbol_of(Row(share=1, symbol=symbol, source=source, tier=None, line=1)).name == name


def test_inner_frames_are_inlined_and_the_root_is_called():
    profile = profile_of(
        jmh_log(f"30% inc %eax ; *iadd ; - t.B::inner@1 (line 9) ; {ROOT}\n60% ret ; *return ; {ROOT}")
    )

    assert states(profile) == {"t.B::run": "called", "t.B::inner": "inlined"}
    assert shares(profile) == {"t.B::run": 60, "t.B::inner": 30}


def test_an_invoke_tag_makes_no_java_method_called():
    assert states(profile_of(jmh_log(f"90% call 0x9000 ; *invokestatic log ; {ROOT} ; {{static_call}}"))) == {
        "t.B::run": "called"
    }


@pytest.mark.parametrize(
    "code",
    [
        f"90% call *%r10 ; *drem ; {ROOT}",
        f"90% call *%r10\nnopl (%rax) ; *drem ; {ROOT}",
        "movabs $0x7f00,%r10 ; {runtime_call SharedRuntime::drem(double, double)}\n90% call *%r10",
        "90% call 0x7f00 ; {runtime_call Stub<IntrinsicStubsGen.fmod>}",
    ],
)
def test_ways_to_name_a_call(code):
    assert states(profile_of(jmh_log(code)))["drem"] == "called"


def test_cold_calls_and_slow_paths_are_not_called():
    code = f"""90% jne @4
        1% call 0x7000 ; {{runtime_call _new_instance_Java}}
        1% call 0x8000 ; {{runtime_call UncommonTrapBlob}}
        ret
        call *%r10 ; *drem ; {ROOT}"""

    assert states(profile_of(jmh_log(code))) == {"t.B::run": "called"}


def test_fmod_is_frem_where_only_floats_use_it():
    rows = [(60, "libm.so.6", "__fmod_finite"), (10, "libjvm.so", "SharedRuntime::frem")]

    assert shares(profile_of(jmh_log(f"20% call *%r10 ; *frem ; {ROOT}", rows))) == {
        "frem": 70,
        "t.B::run": 20,
    }


def test_recursion_is_both_and_an_overload_is_not():
    recursion = f"40% inc %eax ; {ROOT}\n40% inc %ebx ; {ROOT} ; - t.B::run@7 (line 2)"
    overload = f"40% inc %eax ; {ROOT}\n40% inc %ebx ; - t.B::run@4 (line 30) ; - t.B::run@7 (line 2)"

    assert [states(profile_of(jmh_log(code)))["t.B::run"] for code in (recursion, overload)] == [
        "both",
        "called",
    ]


def test_an_intrinsic_frame_needs_a_copy_loop_to_prove_inlining():
    frame = f"1% lea 0x10(%rcx),%rdx ; * unwind ; - java.lang.System::arraycopy@-3 ; {ROOT}\n"
    loop = (
        "40% vmovdqu (%rsi,%rbp,1),%ymm0\n40% vmovdqu %ymm0,(%rdx,%rbp,1)\nadd $0x20,%rbp\ncmp %rbx,%rbp\n"
        "jle @1"
    )

    assert states(profile_of(jmh_log(frame + "ret"))) == {"t.B::run": "called"}
    assert states(profile_of(jmh_log(frame + loop)))["arraycopy"] == "inlined"
    computes = loop.replace("\n", "\nvpmulld %ymm1,%ymm0,%ymm0\n", 1)
    assert "arraycopy" not in states(profile_of(jmh_log(frame + computes)))


def test_allocation_is_seen_on_either_side_of_its_branch():
    check = "mov 0x108(%r15),%rax\nlea 0x10(%rax),%rdi\ncmp 0x118(%r15),%rdi\n"
    bump = "9% mov %rdi,0x108(%r15)"

    for code in (f"{check}jae 0x9000\n{bump}", f"{check}jb @5\nret\n{bump}"):
        assert states(profile_of(jmh_log(code)))["allocation"] == "inlined"


def test_a_margin_that_cuts_a_comment_makes_no_new_root():
    profile = profile_of(
        jmh_log(f"50% inc %eax ; {ROOT}\n1% inc %ebx ; - t.B::deep@1 (line 7) ; - t.B::middle@1 (line 5)")
    )

    assert states(profile)["t.B::middle"] == "inlined"


def test_samples_after_a_stub_header_are_not_the_title_s():
    text = (
        f"....[Hottest Region 1]{RULE}\nc2, t.B::wrong, version 1\n\n"
        f"{listing('hlt')}   Decoding VtableStub vtbl[5]@12\n"
        f"{listing('30% jmp *0x38(%rbx)', 0x2000)}{RULE}\n 30.00%  <total for region 1>\n"
    )

    assert shares(profile_of(text)) == {"vtable": 30}


@pytest.mark.parametrize(
    ("name", "routine", "share"), [("shapes.hotspot17.txt", "itable", 51.8), ("maths.graal17.txt", "log", 77)]
)
def test_unknown_regions_are_named(name, routine, share):
    profile = profile_of(text_of(name))

    assert shares(profile)[routine] == pytest.approx(share, abs=0.1)
    assert profile.problems == []


def test_overlapping_listings_count_an_address_once():
    lines = listing(f"10% inc %eax\n20% inc %ebx\n30% inc %ecx ; {ROOT}").splitlines(True)
    text = "".join(
        f"....[Hottest Region {n}]{RULE}\nc2, t.B::run\n\n{''.join(part)}{RULE}\n"
        for n, part in ((1, lines[:2]), (2, lines[1:]))
    )

    assert shares(profile_of(text)) == {"t.B::run": 60}


def test_type_checks_before_an_inlined_method_are_the_call_site_s():
    top = profile_of(text_of("shapes.graal17.txt")).lines[0]

    assert (top.method, top.line, round(top.share)) == ("demo.Shapes::totalArea", 34, 62)


def test_the_compiler_comes_from_the_source_column():
    assert profile_of(text_of("dtraceasm.graal.txt")).compiler == "jvmci"
