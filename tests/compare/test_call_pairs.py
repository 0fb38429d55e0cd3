import pytest
from support import profile_of, stacks_of, text_of

from asmview.compare.call_pairs import paired_calls
from asmview.compare.sides import Both


def changes(a, b, is_established=True):
    """By path: the change, or None inside the noise, and whether the call has moved."""

    def walk(pair, path):
        yield path, (None if pair.within_noise else round(pair.delta), pair.is_moved)
        for each in pair.calls:
            yield from walk(each, f"{path} {each.method.rpartition('::')[2]}".strip())

    return dict(walk(paired_calls(Both(a.profiles[0], b.profiles[0]), is_established), ""))


def test_a_call_is_judged_by_its_cost_and_not_by_its_share():
    a, b = stacks_of("t/B.same 800\nt/B.grown 200", 100), stacks_of("t/B.same 400\nt/B.grown 600", 200)

    assert changes(a, b) == {"": (100, False), "same": (None, False), "grown": (100, False)}


def test_without_a_gap_another_score_alone_changes_no_call():
    a, b = (stacks_of("t/B.one 7000\nt/B.two 3000", time) for time in (100, 112))

    assert set(changes(a, b, is_established=False).values()) == {(None, False)}


def test_without_scores_shares_are_compared():
    a, b = stacks_of("t/B.one 800\nt/B.two 200"), stacks_of("t/B.one 400\nt/B.two 600")

    assert changes(a, b) == {"": (None, False), "one": (-40, False), "two": (40, False)}


def test_work_below_a_renamed_caller_is_set_against_itself():
    a = stacks_of("t/B.old;t/B.pad 500\nt/B.old;t/B.check 500", 100)
    b = stacks_of("t/B.wrap;t/B.new;t/B.pad 250\nt/B.wrap;t/B.new;t/B.check;lib/Rx.compile 750", 200)

    found = changes(a, b)

    assert found["old pad"] == found["wrap new pad"] == (None, True)
    assert found["old check"] == found["wrap new check"] == (100, True)
    assert found["wrap new check compile"] == (150, False)


@pytest.mark.parametrize(
    "after",
    ["t/B.new;java/lang/Math.sqrt 900\nt/B.new 100", "t/B.new;lib/M.sqrt 500\nt/B.other;lib/M.sqrt 500"],
)
def test_the_jdks_methods_and_those_with_several_paths_have_not_moved(after):
    a = stacks_of("t/B.old;java/lang/Math.sqrt 500\nt/B.old;lib/M.sqrt 500", 100)

    assert not any(is_moved for _, is_moved in changes(a, stacks_of(after, 200)).values())


def test_a_side_without_stacks_has_no_pairs():
    assert (
        paired_calls(
            Both(stacks_of("t/B.one 5\nt/B.two 5").profiles[0], profile_of(text_of("graal.txt"))), True
        )
        is None
    )
