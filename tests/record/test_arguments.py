import pytest

from asmview import AsmviewError
from asmview.record.annotations import ForkOptions, annotations_in
from asmview.record.arguments import check, parse
from asmview.record.flags import fork_with, overruled, with_flags
from asmview.record.jvm import home_and_flags

C1, C2 = "-XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=4"


@pytest.fixture(autouse=True)
def no_options_in_the_environment(monkeypatch):
    for name in ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"):
        monkeypatch.delenv(name, raising=False)


def commands(args, *forks, flags=(C1,)):
    return [own.words for _, own in with_flags(parse(args), flags, dict(zip("abc", forks, strict=False)))]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("-f0 -f=1 --f 2 --f=3", "-f 0 -f 1 -f 2 -f 3"),
        ("-pn=10 -p=n=1,2 --p n=3", "-p n=10 -p n=1,2 -p n=3"),
        (
            "-pr gc --pro=stack -jvmArgsP -Dx -fo true -gtrue",
            "-prof gc -prof stack -jvmArgsPrepend -Dx -foe true -gc true",
        ),
        ("-wi 1 -w1s -rff=x -rf json -r2", "-wi 1 -w 1s -rff x -rf json -r 2"),
        ("A -jvmArgs -f0 B -- -o", r"A -jvmArgs -f0 B \-o"),
        ("--newer x -jvmA y", "--newer x -jvmA y"),
    ],
)
def test_arguments_are_read_as_jmh_reads_them(typed, read):
    assert parse(typed.split()).words == read.split()


@pytest.mark.parametrize(
    "args",
    [
        "-jvm=/opt/java",
        "--jvm x",
        "-v silent",
        "-vSILENT",
        "-f=0",
        "-f0",
        "--f 00",
        "-olog",
        "-l",
        "--lpr",
        "-f",
    ],
)
def test_arguments_that_defeat_a_recording_are_refused_in_any_spelling(args):
    with pytest.raises(AsmviewError):
        check(parse(args.split()))


def test_a_value_is_not_taken_for_an_option():
    args = parse(["-jvmArgs", "-o", "-f", "10", "-opi=2"])

    check(args)
    assert args.values("-jvmArgs") == ["-o"]


@pytest.mark.parametrize(
    ("args", "forks", "expected"),
    [
        ([], [ForkOptions()], ["-jvmArgsPrepend", C1]),
        (["-jvmArgsP=-Dx=1", "-f", "1"], [ForkOptions()], ["-f", "1", "-jvmArgsPrepend", f"-Dx=1 {C1}"]),
        (
            ["--jvmArgsPrepend", "-Da=b c", "-jvmArgsPrepend=-Dx"],
            [ForkOptions()],
            ["-jvmArgsPrepend", f'"-Da=b c" -Dx {C1}'],
        ),
        ([], [ForkOptions(prepend=("-Down",))], ["-jvmArgsPrepend", f"-Down {C1}"]),
        ([], [ForkOptions(append=("-Xmx1g", C2))], ["-jvmArgsAppend", f"-Xmx1g {C2} {C1}"]),
        (["-jvmArgs", C2], [ForkOptions()], ["-jvmArgs", C2, "-jvmArgsAppend", C1]),
        ([], [ForkOptions(prepend=("-Da",)), ForkOptions(prepend=("-Db",))], ["-jvmArgsAppend", C1]),
        ([], [ForkOptions(append=("-Da",)), ForkOptions(append=("-Db",))], ["-jvmArgsPrepend", C1]),
    ],
)
def test_flags_go_where_they_hold_and_no_other_option_is_lost(args, forks, expected):
    assert commands(args, *forks) == [expected]


def test_benchmarks_that_cannot_share_an_option_run_apart():
    assert commands(["Any", "-f", "1"], ForkOptions(), ForkOptions(append=(C2,)), ForkOptions()) == [
        ["-f", "1", "^a$", "^c$", "-jvmArgsPrepend", C1],
        ["-f", "1", "^b$", "-jvmArgsAppend", f"{C2} {C1}"],
    ]


def test_a_bulk_warm_up_is_not_taken_apart():
    with pytest.raises(AsmviewError, match="Leave out -wm"):
        commands(["-wm", "BULK"], ForkOptions(), ForkOptions(append=(C2,)))


@pytest.mark.parametrize("own", ["-Da=b c", '-Djson={"a": 1}'])
def test_an_option_of_a_fork_reaches_the_jvm_unchanged(own):
    (words,) = commands([], ForkOptions(prepend=(own,)))

    assert fork_with(parse(words), ForkOptions()).options == (own, C1)


def test_flags_come_after_the_options_that_jmh_hands_on(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", C2)

    assert commands([], ForkOptions()) == [["-jvmArgsAppend", C1]]


def test_a_variable_with_the_last_word_is_named(monkeypatch):
    monkeypatch.setenv("_JAVA_OPTIONS", C2)

    with pytest.raises(AsmviewError, match="_JAVA_OPTIONS would overrule"):
        commands([], ForkOptions())


def test_a_later_setting_overrules_an_earlier_one():
    flags = ["-XX:+UseSuperWord", "-Xmx1g", "-XX:CompileCommand=inline,A::b", "-Dx=1"]
    options = [*flags[:3], "-XX:-UseSuperWord", "-XX:CompileCommand=quiet", "-XX:MaxHeapSize=2g"]

    assert overruled(flags, options) == {
        "-XX:+UseSuperWord": "-XX:-UseSuperWord",
        "-Xmx1g": "-XX:MaxHeapSize=2g",
        "-Dx=1": None,
    }


@pytest.mark.parametrize(
    "flags", ["--add-modules jdk.incubator.vector -Dx", "-Xint --enable-preview", "@flags"]
)
@pytest.mark.parametrize("home", ["", "/opt/Java - 21"])
def test_the_flags_of_a_jvm_are_no_part_of_its_home(home, flags):
    assert home_and_flags(f"{home} {flags}") == (home, tuple(flags.split()))


def test_a_benchmark_s_annotations_are_read_from_the_jar():
    line = (
        "JMH S 5 a.B$C S 1 g S 3 run S 11 AverageTime E A 1 1 1 E I 1 2 E E E T 3 1 s E I 1 0 E E E E "
        "L 1 8 tAARAgHA M 1 7 classes 2 8 xAA===== 8 zAA===== U 11 NANOSECONDS E E "
    )

    assert annotations_in([line, line.replace("11 AverageTime", "10 Throughput")]) == {
        "a.B$C.run": (
            ForkOptions(append=("-Dx",), forks=0),
            ("AverageTime", "Throughput"),
            {"classes": ("1", "3")},
            {"-wi", "-r"},
        )
    }
