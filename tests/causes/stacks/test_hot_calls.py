import re

import pytest
from support import SAMPLES, published, stacks_of, terminal_text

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


def test_a_share_that_leaves_out_callbacks_says_so():
    add = f"t/S.add:3;{UTIL}/HashSet.add"

    inner, outer = findings(f"{add};t/K.hashCode:9;lib/X.hash 600\n{add} 400")

    assert "What that line calls has 60.0% of the samples" in inner.message
    assert "Without its calls back into your code, what that line calls has 40.0%" in outer.message


def test_the_tree_has_one_row_for_all_levels_of_a_recursion():
    level = "t/T.cost:4;t/T.children:8;"
    text = "\n".join(f"{level * depth}t/T.cost:5;lib/X.price 100" for depth in range(10))

    tree = terminal_text(stacks_of(text, 1000)).partition("Call ")[2]

    assert tree.count("t.T::cost") == 1
    assert re.search(r"lib.X::price +100.0%", tree)
