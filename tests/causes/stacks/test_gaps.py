import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from support import SAMPLES, analysis_of, examined, log_of, stacks_of, terminal_text, text_of

import asmview as library
from asmview import api

JDK = "java/util"


def findings(a, b, slower=3):
    result = api.diff(stacks_of(a, 1000), stacks_of(b, 1000 * slower), api.Request())
    return result.comparisons[0].leading


def first(a, b, slower=3):
    return findings(a, b, slower)[0]


def test_a_new_call_is_named_with_its_caller_its_line_and_its_cost():
    a = "t/S.add:4;t/R.check:7 500\nt/S.add:5;t/S.sum 500"
    b = f"{a}\nt/S.add:4;t/R.check:8;lib/Rx.match;lib/Rx.step 2000"

    found = first(a, b)

    assert (found.kind, found.routine, round(found.cost)) == ("extra-work", "t.R::check", 2000)
    assert found.message.startswith("t.R::check calls lib.Rx::match in B, and A spends no time there.")
    assert [(x.method, x.line) for x in found.facts.path][1:] == [("t.S::add", 4), ("t.R::check", 8)]


def test_the_slower_side_may_be_a():
    fast = "t/R.check 500\nt/S.sum 500"
    slow = f"{fast}\nt/R.check;lib/Rx.match 2000"

    found = api.diff(stacks_of(slow, 3000), stacks_of(fast, 1000), api.Request()).comparisons[0].leading[0]

    assert "calls lib.Rx::match in A" in found.message
    assert round(found.cost) == -2000


def test_the_descent_crosses_a_rename():
    a = "t/F.format;t/R.check 500\nt/F.format;t/F.pad 500"
    b = a.replace("format", "formatLine") + "\nt/F.formatLine;t/R.check;lib/Rx.match 2000"

    assert first(a, b).routine == "t.R::check"


def test_a_method_that_is_reached_by_a_new_way_may_run_more_often():
    a = "t/S.rank:4;lib/D.apply 800\nt/S.sum 200"
    b = f"t/S.rank:5;{JDK}/TimSort.sort;t/S.compare:5;lib/D.apply 2800\nt/S.sum 200"

    message = first(a, b).message

    assert message.startswith("lib.D::apply takes 3.5× as long in B as in A.")
    assert "Only B reaches it through java.util.TimSort::sort, so it may run more often there." in message


def test_a_callee_whose_work_was_labelled_with_its_caller_is_not_compared_alone():
    a = "lib/D.apply 500\nlib/D.apply;lib/D.compare 300\nt/S.sum 200"
    b = "lib/D.apply 20\nlib/D.apply;lib/D.compare 2780\nt/S.sum 200"

    assert first(a, b).message.startswith("lib.D::apply takes 3.5× as long in B as in A.")


def test_the_tree_shows_what_the_jdk_calls_back():
    sort = f"t/S.rank;{JDK}/ArrayList.sort;{JDK}/TimSort.sort"
    a = f"t/S.rank;lib/D.apply 800\n{sort};{JDK}/TimSort.binarySort 200"
    b = f"{sort};{JDK}/TimSort.binarySort;t/S.compare;lib/D.apply 2000\n{sort};{JDK}/TimSort.mergeAt 1000"

    tree = terminal_text(api.diff(stacks_of(a, 1000), stacks_of(b, 3000), api.Request())).partition("Call ")[
        2
    ]

    assert "… t.S::compare" in tree
    assert "binarySort" not in tree


def test_work_that_has_moved_below_another_caller_is_not_called_new():
    a = "t/S.read:4;lib/P.parse 700\nt/S.read:5;lib/Q.read;lib/Q.find 200\nt/S.sum 100"
    b = "t/S.read:5;lib/Q.read;lib/P.parse 2700\nt/S.read:5;lib/Q.read;lib/Q.find 200\nt/S.sum 100"

    found = first(a, b)

    assert (found.routine, round(found.cost)) == ("lib.P::parse", 2000)
    assert "Your code gets there at t.S::read, line 5." in found.message


def test_numbers_of_anonymous_classes_do_not_count():
    a = "lib/T$27.write;lib/W.value 500\nt/S.sum 500"
    b = a.replace("$27", "$28") + "\nlib/T$28.write;lib/W.value;lib/Rx.match 2000"

    assert first(a, b).routine == "lib.W::value"


def test_under_one_jvm_the_jdk_is_not_blamed():
    a = f"t/S.find;{JDK}/TreeMap.get;{JDK}/TreeMap.getEntry 200\nt/S.sum 800"

    assert first(a, a.replace("200", "2200")).routine == "t.S::find"


def test_two_places_are_both_found():
    a = "t/S.one 300\nt/S.two 300\nt/S.rest 400"
    b = f"{a}\nt/S.one;lib/X.new 1100\nt/S.two;lib/Y.new 900"

    assert [each.routine for each in findings(a, b)] == ["t.S::one", "t.S::two"]


def test_work_that_is_repeated_is_blamed_on_the_line_that_repeats_it():
    work = "t/S.count:8;lib/St.mean;lib/Sum.of {0}\nt/S.count:8;lib/St.mean;lib/Div.of {0}\nt/S.count:6 {1}"

    found = first(work.format(350, 300), work.format(4900, 200), slower=14)

    assert (found.routine, found.facts.own_site.line) == ("t.S::count", 8)
    assert "fits more calls" in found.message


def test_code_that_is_all_a_little_slower_has_no_culprit():
    code = "t/S.one;t/S.inner 700\nt/S.one 100\nt/S.two 200"

    comparison = api.diff(stacks_of(code, 1000), stacks_of(code, 1600), api.Request()).comparisons[0]

    assert comparison.leading == []
    assert "busier machine" in comparison.explanation


def test_a_call_that_fills_the_faster_side_is_not_new_however_cheap_it_is_there():
    code = f"t/Z.pack;{JDK}/zip/Deflater.deflate;longest_match {{}}\nt/Z.pack {{}}"

    message = first(code.format(700, 300), code.format(990, 10), slower=40).message

    assert "no time" not in message
    assert "The time goes to longest_match." in message


INLINED = "t/G.project_[i] 900\nt/P.sum_[j] 100"


def test_a_method_that_does_the_same_but_is_called_has_lost_its_inlining():
    found = first(INLINED, "t/G.project_[j] 1900\nt/G.project_[j];t/Pt.<init>_[i] 1000\nt/P.sum_[j] 100")

    assert (found.kind, found.routine, found.certainty) == ("inlining", "t.G::project", "likely")


def test_inlining_is_not_blamed_for_what_forks_differ_by_anyway():
    a = "t/G.project_[i] 9000\nt/P.sum_[j] 1000"
    b = "t/G.project_[j] 10200\nt/P.sum_[j] 2800"

    assert "inlining" not in [each.kind for each in findings(a, b, slower=1.3)]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (INLINED, "t/G.project_[j] 900\nt/G.project_[j];lib/Tree.find_[i] 2000\nt/P.sum_[j] 100"),
        (
            "t/G.project_[i] 200\nt/G.project_[i];lib/Fast.add_[i] 700\nt/P.sum_[j] 100",
            "t/G.project_[j] 2000\nt/G.project_[j];lib/Tree.find_[i] 900\nt/P.sum_[j] 100",
        ),
    ],
)
def test_a_method_that_does_other_work_is_not_blamed_on_its_inlining(a, b):
    found = first(a, b)

    assert found.kind == "extra-work"
    assert "lib.Tree::find" in found.message


def test_colliding_keys_are_found_below_a_library():
    get = f"t/T.get:8;lib/Cache.get;{JDK}/HashMap.get"
    a = f"{get} 500\nt/T.get:8 500"

    found = first(a, f"{a}\n{get};{JDK}/HashMap$TreeNode.find;t/T$Key.equals 2000")

    assert "Only B has samples in java.util.HashMap$TreeNode::find" in found.message
    assert "hashCode" in found.advice


def test_exceptions_are_named_where_they_are_built():
    a = "t/D.parse:5;lib/P.parse 1000"
    throwable = "java/lang/Throwable"
    built = f"java/lang/IllegalStateException.<init>;{throwable}.<init>;{throwable}.fillInStackTrace"

    found = first(a, f"{a}\nt/D.parse:5;lib/P.parse;{built} 2000")

    assert (found.kind, found.routine, found.facts.own_site.line) == ("exceptions", "lib.P::parse", 5)
    assert "IllegalStateException" in found.message


def test_without_a_gap_new_work_is_a_difference_with_no_advice():
    a = "t/R.check 600\nt/S.sum 400"
    b = f"{a}\nt/R.check;java/lang/String.matches;{JDK}/regex/Pattern.compile 700"

    found = first(a, b, slower=1.05)

    assert (found.routine, found.cost, found.advice) == ("t.R::check", None, None)


METHODS = [
    "t/S.a:1",
    "t/S.b:2_[i]",
    "t/S.b:3_[j]",
    "t/S.<init>",
    "lib/X.c",
    "lib/X.d_[i]",
    f"{JDK}/HashMap.get",
]
ENDS = ["", "", ";jbyte_arraycopy", ";java/lang/Thread.sleep", ";java/lang/Throwable.fillInStackTrace"]
STACK = st.builds(
    "{}{} {}".format,
    st.lists(st.sampled_from(METHODS), min_size=1, max_size=5).map(";".join),
    st.sampled_from(ENDS),
    st.integers(1, 2000),
)
TREE = st.lists(STACK, min_size=1, max_size=6).map("\n".join)


@given(TREE, TREE, st.sampled_from([1.01, 1.5, 4, 100]))
def test_for_any_two_trees_a_cause_is_on_the_slower_side_and_within_its_time(a, b, slower):
    result = api.diff(stacks_of(a, 1000), stacks_of(b, 1000 * slower), api.Request())

    located = [each for each in result.comparisons[0].leading if each.path and each.cost is not None]

    assert "t.B" in terminal_text(result)
    assert all(each.cost > 0 for each in located)
    assert sum(each.cost for each in located) <= 1000 * slower + 1


@pytest.mark.parametrize(
    ("name", "kind", "routine", "advice"),
    [
        ("app-pattern", "extra-work", "invoice.SkuRules::isValid", "compile it once"),
        ("app-inline", "inlining", "route.Grid::project", "fits the limit"),
        ("app-lock", "locks", "gateway.Signer::sign", "while the monitor is held"),
    ],
)
def test_recorded_pairs(name, kind, routine, advice):
    a, b = (SAMPLES / "stacks" / f"{name}.{side}.txt" for side in "ab")

    found = library.diff(a, b).comparisons[0].findings[0]

    assert (found.kind, found.routine, found.own.method, found.path[-1].method) == (kind, *[routine] * 3)
    assert 80 < found.part < 110
    assert advice in found.advice


@pytest.mark.parametrize(("condition", "code"), [("locks", 1), ("waiting", 0)])
def test_the_gate_sees_the_kinds_of_stacks(asmview, condition, code):
    a, b = (str(SAMPLES / "stacks" / f"app-lock.{side}.txt") for side in "ab")

    assert asmview("diff", a, b, "--fail-on", condition).returncode == code


def blend(name, stacks, has_listings):
    trial = log_of(text_of(name)).trials[0]
    (traced,) = analysis_of(stacks).measurements[0].trial.reports
    report = replace(trial.reports[0], stacks=traced.stacks) if has_listings else traced
    return examined(replace(trial, reports=(report,)))


@pytest.mark.parametrize(
    ("has_listings", "words"),
    [(True, "is called in A and inlined in B"), (False, "B may do that work inline")],
)
def test_a_routine_that_is_inlined_without_a_frame_is_not_denied(has_listings, words):
    a = blend("hotspot.txt", "demo/Blend.fill 300\ndemo/Blend.fill;SharedRuntime::drem 700\n", has_listings)
    b = blend("graal.txt", "demo/Blend.fill 900\ndemo/Blend.fill;demo/Blend$Tint.mix 100\n", has_listings)

    message = api.diff(a, b).comparisons[0].leading[0].message

    assert words in message and "no time there" not in message
