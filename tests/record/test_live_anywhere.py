"""`make test-live`: record without perf, as a user who is not root."""

import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from live import JAR, ORDERS, SHORT, build
from support import ROOT

from asmview.record import async_profiler
from asmview.record.jvm import find_jvm

pytestmark = pytest.mark.live
NOBODY = 65534


@pytest.fixture
def home():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(JAR, Path(folder, "a.jar"))
        yield Path(folder)


def is_open(path):
    return all(each.stat().st_mode & stat.S_IXOTH for each in (path, *path.parents))


@pytest.fixture(scope="module")
def run():
    """Runs asmview with nothing on PATH but the JDK. Under root, it is copied for another user."""
    with tempfile.TemporaryDirectory() as copies:
        python, env, user = sys.executable, {}, {}
        if os.getuid() == 0:
            Path(copies).chmod(0o755)

            def opened(path, name):
                unneeded = shutil.ignore_patterns(
                    "site-packages", "test", "*.opt-?.pyc", "*.a", "mypy*", "ruff*"
                )
                return path if is_open(path) else shutil.copytree(path, Path(copies, name), ignore=unneeded)

            base = opened(Path(sys.base_prefix), "python")
            python = base / Path(sys.executable).resolve().relative_to(Path(sys.base_prefix).resolve())
            # The grammars lie beside the package here, and inside it once it is installed.
            shutil.copytree(ROOT / "asmview", Path(copies, "asmview"))
            shutil.copytree(ROOT / "grammars", Path(copies, "asmview/grammars"), dirs_exist_ok=True)
            packages = [Path(each) for each in sys.path if each.endswith("-packages")]
            paths = [copies, *(opened(each, f"packages{place}") for place, each in enumerate(packages))]
            env = {"PYTHONPATH": os.pathsep.join(map(str, paths)), "LD_LIBRARY_PATH": str(base / "lib")}
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

        def asmview(home, *args, path=None):
            if user:
                os.chown(home, NOBODY, NOBODY)
            own = {"HOME": str(home), "PATH": str(find_jvm("", ()).home / "bin") if path is None else path}
            command = [python, "-m", "asmview", *map(str, args)]
            return subprocess.run(
                command, cwd=home, env=env | own, capture_output=True, encoding="utf-8", **user
            )

        yield asmview


def test_the_tutorial_s_cause_is_proved_through_async_profiler(run, home):
    jar = async_profiler.install()
    (own := home.joinpath(".m2/repository", *jar.parts[-5:])).parent.mkdir(parents=True)
    shutil.copy(jar, own)

    done = run(home, "record", "a.jar", "Prices.total$", "--prove", "--format", "json", *SHORT)

    assert done.returncode == 0, done.stderr
    assert done.stderr.startswith("Profiles come from async-profiler 4.6.")
    (profile,) = json.loads(done.stdout)["profiles"]
    finding = profile["findings"][0]
    assert (finding["routine"], finding["reason"]["flag"], finding["certainty"]) == (
        "advice.Prices::withTax",
        "FreqInlineSize",
        "proved",
    ), finding["experiment"]
    assert profile["hottest_loop"]["method"] == "advice.Prices::total"
    assert list(home.rglob("*.jfr")) == list(home.rglob("*.jfr.gz")) == []


def test_flight_recorder_alone_names_the_guilty_line_and_the_logs_open_without_a_jdk(run, home):
    good = "SKU.matcher(sku).matches()"
    build(home, good, 'Pattern.matches("[A-Z]{3}-[0-9]{4}", sku)')
    line = ORDERS[: ORDERS.index(good)].count("\n") + 1

    done = run(
        home,
        "record",
        "b.jar",
        "isValid",
        "--against",
        "a.jar",
        "--format",
        "json",
        "--",
        "-f",
        "3",
        *SHORT[3:],
    )

    assert done.returncode == 0, done.stderr
    assert done.stderr.startswith("Profiles come from Flight Recorder. async-profiler would add")
    answer = json.loads(done.stdout)
    finding = answer["comparisons"][0]["findings"][0]
    assert finding["own"] == {"method": "shop.Orders::isValid", "line": line}
    assert finding["changed"] == ["shop.Orders::isValid"]
    later = run(home, "diff", *(each["source"] for each in answer["runs"]), "--format", "json", path="")
    assert json.loads(later.stdout) == answer
