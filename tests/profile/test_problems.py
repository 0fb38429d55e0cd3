import pytest
from support import analysis_of, jmh_log, profile_of, text_of


def problems(text):
    return {problem.code: problem.message for problem in profile_of(text).problems}


@pytest.mark.parametrize(
    ("name", "code", "advice"),
    [
        ("no-hsdis-error.txt", "no-hsdis", "hsdis-<arch>.so"),
        ("blend.hotspot17-nohsdis.txt", "no-hsdis", "decoded from hex dumps"),
        ("zero-events-empty-tables.txt", "no-perf-data", "events=cpu-clock"),
        ("xctraceasm-decimal-comma-few-samples.txt", "few-samples", "one is 0.25%"),
        ("flat-profile-no-hot-region.txt", "no-hot-region", "hotThreshold=0.01"),
        ("streams.too-big.txt", "region-too-big", "tooBigThreshold=2000"),
        ("region-cut-short-html-entities.txt", "truncated", "closing rule"),
        ("short-addresses-elision-hand-notes.txt", "truncated", "left out at line 8"),
        ("table-rows-only-unknown.txt", "unresolved-symbols", "34.1% in generated code and 6.1% in kernel"),
        ("blend.skip-asm.txt", "unresolved-symbols", "drop skipAsm"),
        ("hash.c1.txt", "not-top-tier", "Drop -XX:TieredStopAtLevel=1"),
        ("chat-excerpt.txt", "background-work", "G1 refinement (16.1%)"),
        ("asm-lines-only-skid.txt", "fragment", "covers 46.5% of the samples"),
    ],
)
def test_each_problem_comes_with_its_remedy(name, code, advice):
    assert advice in problems(text_of(name))[code]


@pytest.mark.parametrize("name", ["hotspot.txt", "graal.txt", "blend.hotspot8.txt", "hash.inlined.txt"])
def test_a_sound_report_has_none(name):
    assert problems(text_of(name)) == {}


def test_no_samples_is_the_only_problem_of_an_empty_report():
    assert list(problems(text_of("zero-events-empty-tables.txt"))) == ["no-perf-data"]


def test_native_code_without_assembly_needs_no_word():
    profile = profile_of(text_of("hotspot.txt"))

    assert not profile.problems
    assert not profile.notes


def test_a_stripped_library_is_named():
    assert (
        "stripped of its symbols"
        in problems(jmh_log("50% ret", [(40, "libjvm.so", "[unknown]")]))["unresolved-symbols"]
    )


def test_too_few_samples_for_the_time_suggest_waiting():
    assert "off-cpu" in problems(
        jmh_log("90% ret", header="# Measurement: 5 iterations, 10 s each", samples=9000)
    )


def test_forks_that_compiled_differently_are_flagged():
    inlined = jmh_log("90% inc %eax ; - t.B::inner@1 ; - t.B::run@1")
    called = jmh_log("20% ret", [(70, "c2, level 4", "t.B::inner, version 2")])

    first, _ = analysis_of(inlined + called[called.index("PrintAssembly") :]).profiles

    assert "t.B::inner is called in fork 2 and inlined in fork 1" in first.problems[0].message


@pytest.mark.parametrize(("code", "lacks_hsdis"), [("", True), ("60% nop", False)])
def test_hsdis_is_advised_only_where_no_java_code_has_a_name(code, lacks_hsdis):
    message = problems(jmh_log(code, [(40, "perf-877.map", "[unknown]")]))["unresolved-symbols"]

    assert ("hsdis" in message) == lacks_hsdis


@pytest.mark.parametrize(
    ("options", "advice"),
    [("<none>", "run with -jvmArgsAppend -XX:+UseParallelGC"), ("-XX:+UseZGC", "replace -XX:+UseZGC with")],
)
def test_no_second_collector_is_advised(options, advice):
    log = jmh_log("50% ret", [(40, "libjvm.so", "ZMark::drain")], header=f"# VM options: {options}")

    assert advice in problems(log)["background-work"]


def test_the_text_of_a_logged_exception_is_not_the_printing_of_assembly():
    rows = [
        (30, "libc.so.6", "__vfprintf_internal"),
        (10, "libjvm.so", "java_lang_Throwable::fill_in_stack_trace"),
    ]

    assert "background-work" not in problems(jmh_log("50% ret", rows))
