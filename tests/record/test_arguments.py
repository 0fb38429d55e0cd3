import pytest

from asmview import AsmviewError
from asmview.record import arguments
from asmview.record.jar import Fork, _entry

C1, C2 = "-XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=4"


@pytest.mark.parametrize(
    ("args", "forks", "expected"),
    [
        ([], [Fork()], ["-jvmArgsPrepend", C1]),
        (["-jvmArgsPrepend=-Dx=1", "-f", "1"], [Fork()], ["-jvmArgsPrepend", f"-Dx=1 {C1}", "-f", "1"]),
        (
            ["--jvmArgsPrepend", "-Da=b c", "-jvmArgsPrepend=-Dx"],
            [Fork()],
            ["-jvmArgsPrepend", f'"-Da=b c" -Dx {C1}'],
        ),
        ([], [Fork(prepend=("-Down",))], ["-jvmArgsPrepend", f"-Down {C1}"]),
        ([], [Fork(append=("-Xmx1g", C2))], ["-jvmArgsAppend", f"-Xmx1g {C2} {C1}"]),
        (["-jvmArgs", C2], [Fork()], ["-jvmArgsAppend", C1, "-jvmArgs", C2]),
        ([], [Fork(append=(C2,)), Fork()], ["-jvmArgsPrepend", C1]),
    ],
)
def test_flags_go_where_they_hold_and_no_other_option_is_lost(args, forks, expected):
    assert arguments.with_flags(args, [C1], forks) == expected


@pytest.mark.parametrize(
    "args", [["-jvm=/opt/java"], ["--jvm", "x"], ["-v", "silent"], ["-v=SILENT"], ["-f=0"]]
)
def test_arguments_that_defeat_a_recording_are_refused_in_any_spelling(args):
    with pytest.raises(AsmviewError):
        arguments.check(args)


def test_a_later_setting_overrules_an_earlier_one():
    flags = ["-XX:+UseSuperWord", "-Xmx1g", "-XX:CompileCommand=inline,A::b", "-Dx=1"]
    options = [*flags[:3], "-XX:-UseSuperWord", "-XX:CompileCommand=quiet"]

    assert arguments.overruled(flags, options) == {"-XX:+UseSuperWord": "-XX:-UseSuperWord", "-Dx=1": None}


def test_a_benchmark_s_own_fork_is_read_from_the_jar():
    line = (
        "JMH S 5 a.B$C S 1 g S 3 run S 11 AverageTime E A 1 1 1 E E E E E E E I 1 1 E E E E L 1 8 tAARAgHA E"
    )

    assert _entry(line) == ("a.B.C.run", Fork(append=("-Dx",)))
