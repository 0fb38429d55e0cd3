import pytest
from support import SAMPLES, published, stacks_of

import asmview as library

IO, UTIL = "java/io", "java/util"


def findings(text):
    return published(stacks_of(text, 1000)).profiles[0].findings


def recorded(name, **options):
    return library.load(SAMPLES / "stacks" / f"{name}.txt", **options).profiles[0]


def test_the_line_that_hands_most_time_away_leads_and_own_work_does_not():
    found = findings("t/S.sum:3 500\nt/S.add:4;lib/X.small 150\nt/S.add:5;lib/X.large;lib/X.inner 350")

    assert [(x.kind, x.own.line, x.routine, round(x.share)) for x in found] == [
        ("hot-call", 5, "lib.X::large", 35),
        ("hot-call", 4, "lib.X::small", 15),
    ]


def test_a_callback_belongs_to_the_innermost_own_line():
    found = findings(f"t/S.all:3;{UTIL}/ArrayList.forEach;t/S.one:9;lib/X.work 900\nt/S.all:3 100")

    assert (found[0].own.method, found[0].own.line) == ("t.S::one", 9)


@pytest.mark.parametrize(
    ("below", "advice"),
    [
        (f"java/lang/String.replaceAll;{UTIL}/regex/Pattern.compile", "compile it once"),
        (f"java/lang/String.replaceAll;{UTIL}/regex/Matcher.find", None),
        ("java/time/format/DateTimeFormatter.ofPattern", "Threads can share it"),
        ("java/text/SimpleDateFormat.<init>", "Threads cannot share it"),
        ("com/google/gson/Gson.<init>", "Build the mapper once"),
        ("com/google/gson/Gson.toJson", None),
        (f"java/lang/String.format;{UTIL}/Formatter.format", "StringBuilder"),
        (f"{UTIL}/ArrayList.contains;{UTIL}/ArrayList.indexOf", "HashSet"),
        (f"{UTIL}/LinkedList.get;{UTIL}/LinkedList.node", "iterator"),
        (f"{IO}/FileInputStream.read;{IO}/FileInputStream.read0", "Each byte"),
        (f"{IO}/DataOutputStream.write;{IO}/BufferedOutputStream.flush;{IO}/FileOutputStream.write", None),
        (
            "java/lang/invoke/Invokers$Holder.linkToTargetMethod;java/lang/String.concat;jbyte_arraycopy",
            "Each +",
        ),
        ("java/lang/Class.forName", "Look the class"),
        # The reader cannot change how a library formats.
        (f"lib/Log.info;java/lang/String.format;{UTIL}/Formatter.format", None),
    ],
)
def test_advice_fits_the_call(below, advice):
    given = findings(f"t/S.add:4;{below} 900\nt/S.add:5 100")[0].advice

    assert advice in given if advice else given is None


def test_a_mistake_that_costs_little_gets_no_advice():
    call = "t/S.add:4;java/lang/String.replaceAll"

    assert not findings(f"{call};{UTIL}/regex/Pattern.compile 100\n{call};{UTIL}/regex/Matcher.find 900")[
        0
    ].advice


def test_a_mapper_for_each_call():
    found = recorded("one-gson").findings[0]

    assert (found.own.method, found.own.line) == ("events.EventBench::encode", 23)
    assert "Build the mapper once" in found.advice


def test_own_code_can_be_a_library():
    assert recorded("one-gson", own=["com.google.gson"]).findings[0].own.method.startswith("com.google.gson.")


def test_a_sleep_is_named_by_its_line():
    found = recorded("one-sleep").findings[0]

    assert (found.kind, found.own.method, found.own.line) == ("waiting", "jobs.JobBench::await", 34)
    assert found.share > 90


def test_a_fixture_is_no_finding():
    profile = recorded("one-setup")

    assert profile.findings[0].own.method == "ranking.RankBench::top"
    assert "fixture" in [each.code for each in profile.problems]


def test_a_wait_that_flight_recorder_misses_has_no_line():
    found = recorded("one-sleep-jfr").findings[0]

    assert (found.kind, found.own) == ("waiting", None)
