import pytest
from support import (
    compared,
    comparison_of,
    diff_of,
    jmh_log,
    kinds,
    leading,
    published,
    terminal_text,
    text_of,
    timed,
)

FAST = "50.000 ±(99.9%) 1.000 ns/op"
ROOT = "- t.B::run@1 (line 1)"
INLINED = f"60% inc %eax ; *iadd ; - t.B::inner@1 (line 9) ; {ROOT}\n30% jne @0 ; *ifne ; {ROOT}"


def calling(share, **about):
    return jmh_log(
        f"{90 - share}% call 0x9000 ; *invokestatic inner ; {ROOT} ; {{static_call}}",
        [(share, "c2, level 4", "t.B::inner")],
        **about,
    )


def test_demo_pair_leads_with_drem_and_its_proof():
    first = compared("hotspot.txt", "graal.txt").findings[0]

    assert first.message.startswith(
        "drem (% on doubles) is called in A and inlined in B. It costs 413 µs/op less"
    )
    assert (round(first.cost / 1000), round(first.part)) == (-413, 60)
    proofs = [
        text_of(name).splitlines()[each.line - 1]
        for name, each in zip(("hotspot.txt", "graal.txt"), first.evidence, strict=True)
    ]
    assert "call   *%r10" in proofs[0]
    assert "fprem" in proofs[1]


def test_costs_and_the_rest_add_up_to_the_gap():
    comparison = compared("hotspot.txt", "graal.txt")

    explained = sum(routine.delta or 0 for routine in comparison.routines)
    assert explained + comparison.rest.b - comparison.rest.a == pytest.approx(532311.305 - 1216155.716)


def test_graal_allocates_on_a_rare_path():
    (finding,) = (each for each in compared("hotspot.txt", "graal.txt").findings if each.kind == "allocation")

    assert finding.words.headline == "The hot loop allocates on every trip in A and only on a rare path in B"


def test_a_branch_out_of_the_listing_may_avoid_an_allocation():
    bump = "mov 0x108(%r15),%rax\ncmp 0x118(%r15),%rax\njae 0x9000\n9% mov %rax,0x108(%r15)\n"
    side_path = jmh_log(f"80% jne @0\n{bump}jmp @0")
    loop_exit, cached = "80% jge 0x8000\n", "jle 0x7000\n"

    assert kinds(comparison_of(jmh_log(f"{loop_exit}{bump}jmp @0"), side_path)) == ["allocation"]
    assert kinds(comparison_of(jmh_log(f"{loop_exit}{cached}{bump}jmp @0"), side_path)) == []


def test_bytes_from_the_gc_profiler_give_a_finding():
    logs = [
        jmh_log() + f'Secondary result "t.B.run:gc.alloc.rate.norm":\n  {size} B/op\n'
        for size in ("48.000", "0.001")
    ]

    assert (
        comparison_of(*logs).findings[0].words.headline
        == "Each operation allocates 48 bytes in A and 0 bytes in B"
    )


def test_methods_of_one_call_site_make_one_finding_with_their_stub():
    (finding,) = (
        each
        for each in compared("shapes.hotspot17.txt", "shapes.graal17.txt").findings
        if each.kind == "inlining"
    )

    assert finding.words.headline == "4 implementations of area are called in A and inlined in B"
    assert "With the itable stub" in finding.detail


@pytest.mark.parametrize(
    ("a", "b", "kind"),
    [
        ("vectors.hotspot17.txt", "vectors.graal17.txt", "vectors"),
        ("vectors.hotspot21-nohsdis.txt", "vectors.graal17.txt", "vectors"),
        ("blend.hotspot17-nohsdis.txt", "graal.txt", "inlining"),
        ("hash.c1.txt", "hash.inlined.txt", "tier"),
        ("hotspot.txt", "blend.hotspot21.txt", "implementation"),
    ],
)
def test_first_finding_has_evidence_on_both_sides(a, b, kind):
    first = compared(a, b).findings[0]

    assert (first.kind, {each.side for each in first.evidence}) == (kind, {"a", "b"})


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("hash.inlined.txt", "hash.inlined-again.txt"),
        ("vectors.hotspot17.txt", "vectors.hotspot17-intel.txt"),
        ("hotspot.txt", "blend.hotspot17-nohsdis.txt"),
        ("streams.hotspot17.txt", "streams.too-big.txt"),
    ],
)
def test_two_runs_of_the_same_code_have_no_findings(a, b):
    assert kinds(compared(a, b)) == []


def test_a_moved_root_keeps_its_state_but_is_no_finding():
    comparison = compared("streams.hotspot17.txt", "streams.graal17.txt")
    (moved,) = (each for each in comparison.routines if each.name.endswith("forEachRemaining"))

    assert (moved.a.state, moved.b.state) == ("inlined", "called")
    assert moved.name not in [finding.routine for finding in comparison.findings]


@pytest.mark.parametrize(
    ("share", "samples", "expected"), [(30, 10000, ["inlining"]), (0.5, 100000, []), (2, 100, [])]
)
def test_the_call_side_must_matter(share, samples, expected):
    assert kinds(comparison_of(calling(share, samples=samples), jmh_log(INLINED, score=FAST))) == expected


def test_called_against_unseen_is_no_finding_and_the_gap_is_left_open():
    comparison = comparison_of(calling(60), jmh_log("90% ret", score=FAST))

    assert kinds(comparison) == []
    assert comparison.explanation.startswith("The cause of the gap is not known.")
    assert comparison.location.startswith("The gap lies in t.B::inner")


def test_a_difference_inside_the_sampling_error_is_no_cause():
    (finding,) = comparison_of(calling(30), jmh_log(INLINED, score=FAST)).findings

    assert finding.cost is None
    assert "inside the sampling error" in finding.detail


def test_overhead_needs_other_instructions_not_just_other_samples():
    def polling(share):
        return jmh_log(f"{80 - share}% inc %eax\n{share}% test %eax,(%r10) ; {{poll}}\n10% jne @0")

    assert kinds(comparison_of(polling(30), polling(0.1))) == []
    assert kinds(comparison_of(polling(30), jmh_log("80% inc %eax\n10% jne @0"))) == ["safepoints"]


def test_runs_that_are_not_comparable_are_warned_of():
    a = jmh_log("50% add %eax,%ebx", header="# Blackhole mode: compiler (auto)\n# Threads: 1 thread")
    b = jmh_log(
        "50% add w1, w2, w3",
        header="# Blackhole mode: full + dont-inline hint\n# Threads: 2 threads",
        event="cpu-clock",
    )

    warned = [warning.split(" is ")[0] for warning in comparison_of(a, b).warnings]

    assert warned == ["The blackhole mode", "The thread count", "The sampled event", "The architecture"]


def test_benchmarks_pair_by_name_and_parameters():
    def suite(*sizes):
        return "".join(jmh_log(parameters=f"# Parameters: (n = {size})") for size in sizes)

    diff = published(diff_of(suite(1, 2), suite(3, 2)))

    assert [each.params for each in diff.comparisons] == [{"n": "2"}]
    assert [(each.side, each.params) for each in diff.unpaired] == [("a", {"n": "1"}), ("b", {"n": "3"})]


def test_one_against_one_pairs_whatever_their_names():
    assert len(diff_of(jmh_log(), jmh_log(benchmark="other.C.walk")).comparisons) == 1


@pytest.mark.parametrize(
    ("row", "others", "expected"),
    [
        (("libjvm.so", "SharedRuntime::dtan"), [], ["a generated stub in A and native code in B"]),
        (("runtime stub", "Stub<AMD64MathStub.tan>"), [], []),
        (("runtime stub", "StubRoutines::libmTan"), [], []),
    ],
)
def test_what_serves_a_routine(row, others, expected):
    a = jmh_log("5% nop", [(80, "runtime stub", "StubRoutines::libmTan")])
    findings = comparison_of(a, jmh_log("5% nop", [(80, *row), *others], FAST)).findings

    assert [each.words.headline.partition(" is a call to ")[2] for each in findings] == expected


def test_a_suite_is_headed_by_the_compiler_of_most_benchmarks():
    compiled = [jmh_log("90% nop", benchmark=f"t.B.{name}") for name in "abc"]
    interpreted = jmh_log(
        rows=[(90, "interpreter", "iadd")], score="900.000 ±(99.9%) 1.000 ns/op", benchmark="t.B.c"
    )

    side_a = terminal_text(diff_of("".join([*compiled[:2], interpreted]), "".join(compiled))).splitlines()[1]

    assert side_a.split() == ["A", "test", "C2"]


def test_an_order_of_magnitude_gains_no_digits():
    rough = jmh_log("90% nop", score="≈ 10⁻⁴ s/op")

    assert "≈ 0.0001 s/op" in terminal_text(diff_of(rough, jmh_log("90% nop")))


def test_an_exception_counts_with_the_trap_that_throws_it():
    def slow(symbol):
        rows = [(2, "libjvm.so", symbol), (80, "libjvm.so", "vframeArray::fill_in")]
        return comparison_of(timed("90% inc %eax", 10), timed("5% inc %eax", 1000, rows=rows))

    assert leading(slow("java_lang_Throwable::fill_in_stack_trace"))[0] == "exceptions"
    assert "exceptions" not in kinds(slow("CodeHeap::find_blob"))
