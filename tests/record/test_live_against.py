"""`make test-live`: slowdowns that are planted in shop.Orders, on a real JVM."""

import json
import subprocess
import sys

import pytest
from live import BUILD, JAR, ORDERS, build
from stand_ins import git

pytestmark = pytest.mark.live
SHORT = ("--", "-wi", "3", "-w", "100ms", "-r", "100ms")


def failed_comparison(folder, *args):
    command = [
        sys.executable,
        "-m",
        "asmview",
        "record",
        "b.jar",
        "--fail-on",
        "slower:5",
        "--format",
        "json",
    ]
    done = subprocess.run([*command, *args, *SHORT], cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 1, done.stderr
    (pair,) = json.loads(done.stdout)["comparisons"]
    assert (pair["gate"], pair["score"]["significant"]) == ("failed", True), done.stderr
    return pair


def test_a_slowdown_of_30_percent_is_found_against_a_jar(tmp_path):
    build(tmp_path, "1000", "1300")

    pair = failed_comparison(tmp_path, "Checkout.sign", "--against", JAR, "--sampler", "jfr")

    assert 1.1 < 1 / pair["score"]["speedup"] < 1.6


def test_a_slowdown_of_30_percent_is_found_against_a_revision(tmp_path):
    (tmp_path / "Orders.java").write_text(ORDERS, encoding="utf-8")
    git(tmp_path, "init", "--initial-branch", "main")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "--message", "Start")
    build(tmp_path, "1000", "1300")

    pair = failed_comparison(
        tmp_path, "Checkout.sign", "--against", "main", "--build", BUILD, "--sampler", "jfr"
    )

    assert 1.1 < 1 / pair["score"]["speedup"] < 1.6
    assert git(tmp_path, "status", "--short", "--untracked-files=no") == " M Orders.java\n"
    assert len(git(tmp_path, "worktree", "list").splitlines()) == 1
