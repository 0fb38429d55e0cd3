import shutil

import pytest
from support import SAMPLES

import asmview as library

STACKS = SAMPLES / "stacks"


@pytest.fixture
def report(tmp_path):
    shutil.copytree(STACKS / "app-inline.b.saved", tmp_path / "report.saved")
    return shutil.copy(STACKS / "app-inline.b.txt", tmp_path / "report.txt")


def troubles(profile):
    return " ".join(each.message for each in profile.problems if each.code == "saved-files")


def test_addresses_and_the_log_give_loops_and_the_jits_reasons(report, asmview):
    profile = library.load(report).profiles[0]

    assert troubles(profile) == ""
    assert profile.loops
    assert "383 bytes of bytecode" in asmview("show", report, "--routine", "Grid::project").stdout


def test_the_log_of_another_process_is_not_used(report):
    shutil.copy(STACKS / "app-inline.a.saved" / "hotspot.log.gz", report.with_suffix(".saved"))

    profile = library.load(report).profiles[0]

    assert "the sampled code is not in it" in troubles(profile)
    assert profile.calls
    assert not profile.loops


def test_without_the_log_the_calls_remain(report):
    (report.with_suffix(".saved") / "hotspot.log.gz").unlink()

    profile = library.load(report).profiles[0]

    assert "hotspot.log is not beside the report" in troubles(profile)
    assert profile.calls.method == "route.RouteBench::length"
