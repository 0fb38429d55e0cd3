"""The results of the Python API are values."""

import copy
import pickle

import pytest
from support import SAMPLES, analysis_of, published, text_of

import asmview as library
from asmview.report import json_of

A, B = SAMPLES / "hotspot.txt", SAMPLES / "graal.txt"
RESULTS = {
    "profile": lambda: library.load(A),
    "forks": lambda: library.load(SAMPLES / "suite.graal17.txt"),
    "counters": lambda: library.load(SAMPLES / "walk.huge-pages.txt"),
    "diff": lambda: library.diff(A, B, asm=True),
}


@pytest.mark.parametrize("name", RESULTS)
def test_equal_input_gives_equal_results_that_survive_copying(name):
    result = RESULTS[name]()

    assert result == RESULTS[name]() == copy.deepcopy(result) == pickle.loads(pickle.dumps(result))
    assert result != library.load(B)


def test_a_copy_can_still_be_compared_and_a_comparison_changes_nothing():
    loaded = library.load(A)
    restored = pickle.loads(pickle.dumps(loaded))

    assert library.diff(restored, B) == library.diff(A, B)
    assert restored == loaded


def test_text_never_imports_the_published_models(asmview):
    imports = asmview("diff", A, B, PYTHONPROFILEIMPORTTIME="1").stderr

    assert "asmview.answers.diff" in imports
    assert "asmview.report" not in imports


def test_the_rest_is_the_same_in_text_and_json(asmview):
    rest = next(line for line in asmview("diff", A, B).stdout.splitlines() if line.startswith("rest"))

    assert rest.split()[2] == f"{library.diff(A, B).comparisons[0].rest.a / 1000:.1f}" == "58.7"


def test_json_in_pieces_is_that_of_the_whole():
    result = analysis_of(text_of("suite.hotspot21.txt") + text_of("walk.small-pages.txt"))

    assert b"".join(json_of(result)).decode() == published(result).model_dump_json() + "\n"
