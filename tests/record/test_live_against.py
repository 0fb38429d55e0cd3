"""`make test-live`: slowdowns that are planted in shop.Orders, on a real JVM."""

import json
import shlex
import subprocess
import sys

import pytest
from stand_ins import git
from support import SAMPLES

pytestmark = pytest.mark.live
JAR = SAMPLES / "jmh/target/benchmarks.jar"
ORDERS = (SAMPLES / "jmh/src/main/java/shop/Orders.java").read_text(encoding="utf-8")
BUILD = f"javac --release 8 -d out Orders.java && cp {shlex.quote(str(JAR))} b.jar && jar uf b.jar -C out ."
SHORT = ("--", "-w", "100ms", "-r", "200ms")


def build(folder, old, new):
    assert old in ORDERS
    (folder / "Orders.java").write_text(ORDERS.replace(old, new), encoding="utf-8")
    subprocess.run(BUILD, shell=True, cwd=folder, check=True, capture_output=True)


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

    pair = failed_comparison(tmp_path, "Checkout.sign", "--against", JAR)

    assert 1.1 < 1 / pair["score"]["speedup"] < 1.6


def test_a_slowdown_of_30_percent_is_found_against_a_revision(tmp_path):
    (tmp_path / "Orders.java").write_text(ORDERS, encoding="utf-8")
    git(tmp_path, "init", "--initial-branch", "main")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "--message", "Start")
    build(tmp_path, "1000", "1300")

    pair = failed_comparison(tmp_path, "Checkout.sign", "--against", "main", "--build", BUILD)

    assert 1.1 < 1 / pair["score"]["speedup"] < 1.6
    assert git(tmp_path, "status", "--short", "--untracked-files=no") == " M Orders.java\n"
    assert len(git(tmp_path, "worktree", "list").splitlines()) == 1
