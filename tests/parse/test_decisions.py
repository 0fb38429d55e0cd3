"""The JIT's decisions, from a log and from a pasted tree, and the figures behind its reasons."""

import io

import pytest
from support import SAVED, analysis_of, states, terminal_text

from asmview import api, diff
from asmview.code.reasons import reason_of
from asmview.model.code import Tier
from asmview.model.jit import MADE_DIRECT, Decision
from asmview.model.log import Setup
from asmview.parse.jitlog.index import CodeBlob, Log, owners_of
from asmview.parse.jitlog.tasks import decisions_of

START = """<task compile_id='7'><klass id='1' name='t.A'/><klass id='2' name='t.B'/>
<method id='3' holder='1' name='run' bytes='9'/><method id='4' holder='1' name='get' bytes='400'/>
<method id='5' holder='2' name='get' bytes='5'/><parse method='3'>"""
REFUSED = "<bc bci='2'/><call method='4'/><inline_fail reason='too big'/>"


def logged(tags):
    found = decisions_of(
        Log("log", io.BytesIO((START + tags).encode())), CodeBlob("t.A::run", range(0), 0, Tier("c2", 4), 7)
    )
    return [(each.path, each.callee, each.inlined, each.text) for each in found]


def test_a_site_that_appears_twice_counts_once_and_damage_costs_what_follows_it():
    assert logged(REFUSED * 2 + "<\0" + REFUSED.replace("'2'", "'8'")) == [
        ((("t.A::run", 2),), "t.A::get", False, "too big")
    ]


def test_nesting_gives_the_caller_also_for_what_is_inlined_late():
    inlined = "<bc bci='1'/><call method='5'/><inline_success reason='inline (hot)'/></parse>"
    late = f"<late_inline method='5'><jvms bci='1' method='3'/></late_inline><parse method='5'>{REFUSED}"

    assert [path for path, *_ in logged(inlined + late)] == [
        (("t.A::run", 1),),
        (("t.A::run", 1), ("t.B::get", 2)),
    ]


def test_a_virtual_call_is_refused_beside_its_inlined_receiver():
    tags = "<bc bci='2'/><call method='4' virtual='1' count='10' receiver='2' receiver_count='9'/>"
    tags += "<call method='5'/><inline_success reason='inline (hot)'/><inline_fail reason='virtual call'/>"

    assert [each[1:3] for each in logged(tags)] == [("t.B::get", True), ("t.A::get", False)]


def test_a_call_that_is_made_direct_after_parsing_is_no_virtual_call():
    virtual = "<bc bci='2'/><call method='4' virtual='1'/><inline_fail reason='virtual call'/></parse>"
    late = "<late_inline method='4'><jvms bci='2' method='3'/></late_inline><call method='5'/><direct_call/>"

    assert [each[1:] for each in logged(virtual + late)] == [("t.B::get", False, MADE_DIRECT)]


@pytest.mark.parametrize(("level", "lowered"), [(2, "-XX:MaxInlineLevel=2"), (30, None)])
def test_a_limit_that_the_run_has_lowered_is_named(level, lowered):
    decision = Decision((("t.A::run", 2),), "t.A::get", False, "inlining too deep", 9, "c2", 1)

    assert reason_of(decision, Setup(options=f"-XX:MaxInlineLevel={level}")).lowered_flag == lowered


def test_an_address_belongs_to_the_compilation_that_had_it_then():
    codes = [CodeBlob(name, range(100), 0, stamp=stamp) for name, stamp in (("old", 1), ("new", 5))]

    assert {at: code.name for at, code in owners_of(codes, {10: 3.0, 20: 9.0})} == {10: "old", 20: "new"}


@pytest.mark.parametrize(
    ("text", "size", "setup", "figures"),
    [
        ("hot method too big", 426, Setup(), (426, 325, "FreqInlineSize")),
        ("hot method too big", 426, Setup(options="-XX:FreqInlineSize=100"), (426, 100, "FreqInlineSize")),
        (
            "too big",
            90,
            Setup(options="-XX:MaxInlineSize=10 -XX:MaxInlineSize=20"),
            (90, 20, "MaxInlineSize"),
        ),
        ("hot method too big", 200, Setup(), (200, None, "FreqInlineSize")),
        ("already compiled into a big method", 90, Setup("JDK 11.0.2"), (None, 2000, "InlineSmallCode")),
        ("already compiled into a big method", 90, Setup(), (None, None, "InlineSmallCode")),
        ("inlining too deep", 7, Setup("JDK 1.8.0_402"), (7, 9, "MaxInlineLevel")),
        ("never executed", 7, Setup(), (7, None, None)),
    ],
)
def test_a_limit_is_given_only_where_it_is_known(text, size, setup, figures):
    reason = reason_of(Decision((), "t.A::get", False, text, size, "c2", 1), setup)

    assert (reason.bytes, reason.limit, reason.flag) == figures


@pytest.mark.parametrize("prefix", ["", "failed to inline: "])
def test_a_pasted_tree_in_the_old_and_the_new_wording(prefix):
    text = f"""\
    700  300       3       t.A::run (58 bytes)
                              @ 9   t.A::get (40 bytes)   {prefix}callee is too large
    812  341 %     4       t.A::run @ 4 (58 bytes)
                              @ 9   t.A::get (40 bytes)   inline (hot)
                               \\-> TypeProfile (90/100 counts) = t/A
               !m               @ 3   t.B::deep (7 bytes)   {prefix}inlining too deep
                              @ 12   java.lang.Math::abs (11 bytes)   (intrinsic)
    820  300       3       t.A::run (58 bytes)   made not entrant
"""
    decisions = analysis_of(text).profiles[0].decisions

    assert [(each.caller, each.callee, each.inlined, each.reason.text) for each in decisions] == [
        ("t.A::run", "t.A::get", True, "inline (hot)"),
        ("t.A::get", "t.B::deep", False, "inlining too deep"),
        ("t.A::run", "java.lang.Math::abs", True, "intrinsic"),
    ]
    assert decisions[0].reason.receivers == (("t.A", 90),)


def analysis(name):
    return api.load([str(SAVED / f"{name}.txt")])


def test_only_the_sampled_compilations_speak():
    profile = analysis("prices").profiles[0]

    assert {x.reason.text for x in profile.decisions if x.callee == "advice.Prices::withTax"} == {
        "hot method too big"
    }


def test_a_logged_success_proves_inlining_where_no_frame_is_left():
    profile = analysis("wrappers").profiles[0]

    assert profile.by_name["advice.Wrappers::wrap19"].inline.logged
    assert states(profile)["advice.Wrappers::wrap19"] == "inlined"


def test_a_finding_gives_the_reason_and_graal_gives_none():
    (finding,) = (
        x
        for x in diff(SAVED / "prices.txt", SAVED / "prices-graal.txt").comparisons[0].findings
        if not x.minor
    )

    assert finding.reason.model_dump() == {
        "text": "hot method too big",
        "bytes": 365,
        "limit": 325,
        "flag": "FreqInlineSize",
    }
    assert analysis("prices-graal").profiles[0].refusals == []
    assert "Graal logs no inlining decisions" in terminal_text(analysis("prices-graal"))


def test_a_call_that_an_edit_removed_is_the_cause_and_its_spills_are_not():
    leading = api.diff(analysis("prices"), analysis("prices-split")).comparisons[0].leading

    assert [(each.kind, each.routine) for each in leading] == [("inlining", "advice.Prices::withTax")]


def test_a_routine_s_call_site_has_its_receivers():
    text = " ".join(terminal_text(analysis("dispatch"), 200, routine="Up::apply").split())

    assert "causes.Calls::dispatch:55 refused it is a virtual call, which goes to Calls$" in text


@pytest.mark.parametrize(
    ("printed", "callee", "inlined", "text"),
    [
        ("many throws", "t.A::get", True, "many throws"),
        (
            "force (incremental) inline by ciReplay",
            "t.A::get",
            True,
            "force (incremental) inline by ciReplay",
        ),
        ("intrinsic", "t.A::get", True, "intrinsic"),
        ("(intrinsic, virtual)", "t.A::get", True, "intrinsic"),
        ("(intrinsic)   late inline succeeded", "t.A::get", True, "intrinsic"),
        ("inline (hot)   late inline succeeded", "t.A::get", True, "inline (hot)"),
        ("late inline succeeded", "t.A::get", True, "late inline succeeded"),
        ("intrinsic method inlining disabled", "t.A::get", False, "intrinsic method inlining disabled"),
        ("inlining prohibited by policy", "t.A::get", False, "inlining prohibited by policy"),
        ("failed to inline (intrinsic)   inline (hot)", "t.A::get", True, "inline (hot)"),
        (
            "failed to inline: virtual call   callee changed to  t.B::get (9 bytes)   "
            "failed to inline: late call devirtualization   late inline succeeded",
            *("t.B::get", False, "late call devirtualization"),
        ),
        (
            "failed to inline: receiver not constant   callee changed to  t.B::get (9 bytes)   "
            "inline (hot)   late inline succeeded (method handle)",
            *("t.B::get", True, "inline (hot)"),
        ),
    ],
)
def test_the_last_verdict_of_a_line_stands(printed, callee, inlined, text):
    (decision,) = analysis_of(f"   @ 9   t.A::get (40 bytes)   {printed}\n").profiles[0].decisions

    assert (decision.callee, decision.inlined, decision.reason.text) == (callee, inlined, text)
