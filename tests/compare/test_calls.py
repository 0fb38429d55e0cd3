from support import stacks_of

from asmview.compare.calls import Branch, stops_of


def callees(slow, fast):
    root = Branch(*(stops_of(stacks_of(each).profiles[0], 1) for each in (slow, fast)))
    return {each.method: tuple(map(round, each.costs)) for each in root.paired_callees}


def test_a_wrapper_gives_way_to_what_both_sides_reach():
    assert callees("t/S.wrap;t/S.work 90\nt/S.wrap 10", "t/S.work 100") == {
        "t.S::work": (90, 100),
        "t.S::wrap": (10, 0),
    }


def test_no_stack_counts_under_two_callees():
    found = callees("t/S.wrap;t/S.work 50\nt/S.both;t/S.work 50", "t/S.work 40\nt/S.both;t/S.work 60")

    assert found == {"t.S::work": (50, 40), "t.S::both": (50, 60)}
