"""`record --against`, around the stand-in for java."""

import json
import os
import signal
import subprocess
import sys
import zipfile
from functools import partial

import pytest
from stand_ins import commands, ends_soon, git, make_jar, make_jdk

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")
FILL, POUR = "demo.Blend.fill", "demo.Blend.pour"


@pytest.fixture
def home(tmp_path):
    return make_jdk(tmp_path / "jdk")


@pytest.fixture
def record(tmp_path, home):
    """Runs in a folder of its own, with a stand-in for perf."""
    (perf := tmp_path / "perf").write_text('#!/bin/sh\necho "cpu-clock: a sample"\n')
    perf.chmod(0o755)

    def run(*args, cwd=tmp_path, **env):
        options = ("--jvm", home, "--out", tmp_path / "logs", "--format", "json")
        return subprocess.run(
            [sys.executable, "-m", "asmview", "record", *options, *args],
            capture_output=True,
            text=True,
            cwd=cwd,
            env=os.environ | {"JMH_PERF": str(perf)} | env,
            # A shell's background jobs ignore SIGINT, and their children inherit that.
            preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
            check=False,
        )

    return run


@pytest.fixture
def compare(record, tmp_path):
    def run(old, new, *args, **env):
        make_jar(tmp_path / "a.jar", old)
        make_jar(tmp_path / "b.jar", new)
        return record("b.jar", "--against", "a.jar", *args, **env)

    return run


def gates(done):
    return [each["gate"] for each in json.loads(done.stdout)["comparisons"]]


def sides(home, *words):
    """The jars of the runs that have all these words, such as "abba"."""
    return "".join(x[1][0] for x in commands(home) if all(word in " ".join(x) for word in words))


def test_sides_take_turns_and_only_what_differs_is_profiled(asmview, compare, home):
    done = compare({FILL: {}, POUR: {}}, {FILL: {"ns": 130}, POUR: {}}, "--fail-on", "slower:5")

    assert (done.returncode, gates(done)) == (1, ["failed", "passed"])
    assert sides(home, "fill", "-prof gc") == "abbaab"
    assert sides(home, "pour", "-prof gc") == "abbaab"
    assert (sides(home, "fill", "perfasm"), sides(home, "pour", "perfasm")) == ("ab", "")
    assert "Blend.fill avgt: 3 forks, 1.30× slower (" in done.stderr
    answer = json.loads(done.stdout)
    later = asmview(
        "diff", *(run["source"] for run in answer["runs"]), "--fail-on", "slower:5", "--format", "json"
    )
    assert json.loads(later.stdout) == answer


def test_the_folder_of_logs_has_the_old_side_first(asmview, compare, tmp_path):
    compare({FILL: {}}, {FILL: {"ns": 150}})

    assert "B is 1.50× slower" in asmview("diff", tmp_path / "logs").stdout


@pytest.mark.parametrize(
    ("benchmarks", "more", "profiled"),
    [([FILL], [], "ab"), ([FILL, POUR], ["--fail-on", "inlining"], "abab")],
)
def test_a_single_benchmark_and_a_gate_on_findings_get_profiles(compare, home, benchmarks, more, profiled):
    same = {name: {} for name in benchmarks}

    assert compare(same, same, *more, "--", "-f", "1").returncode == 0
    assert sides(home, "perfasm") == profiled


def test_parameters_are_settled_one_by_one(compare, home):
    params = {"params": {"n": ["1", "2", "3"]}}

    done = compare(
        {FILL: params}, {FILL: params | {"ns": {"1": 100, "2": 200}}}, "--fail-on=slower", "--", "-pn=1,2"
    )

    assert gates(done) == ["passed", "failed"]
    assert [len(sides(home, f"n={n} ", "-prof gc")) for n in (1, 2, 3)] == [6, 6, 0]
    assert (sides(home, "n=1", "perfasm"), sides(home, "n=2", "perfasm")) == ("", "ab")


def test_a_parameter_with_a_comma_is_not_named(compare, home):
    own = {FILL: {"params": {"list": ["a,b"], "n": ["1"]}}}

    assert compare(own, own, "--", "-f", "1").returncode == 0
    assert (sides(home, "n=1", "-prof gc"), sides(home, "list=")) == ("ab", "")


def test_times_and_forks_that_are_set_are_respected(compare, home):
    own = {FILL: {"forks": 4, "warmups": 2}}

    compare(own, {FILL: own[FILL] | {"ns": 300}}, "--", "-r", "7s", "-prof", "perfnorm")

    assert sides(home, "-r 7s", "-w 400ms", "-f 1", "-prof perfnorm -prof gc") == "abbaabba"
    assert sides(home, "-wi") == sides(home, "perfasm", "perfnorm") == ""


@pytest.mark.parametrize(
    ("most", "old", "more", "expected"),
    [
        (2**32, {}, [], "-Xms1024m -XX:+AlwaysPreTouch"),
        (2**28, {}, [], "-Xms256m -XX:+AlwaysPreTouch"),
        (2**32, {"append": ["-Xmx64m"]}, [], None),
        (2**32, {"warmups": 2}, [], None),
        (2**32, {}, ["-jvmArgs", "-XX:MaxRAMPercentage=5"], None),
    ],
)
def test_a_short_warmup_gets_a_touched_heap_on_both_sides_or_on_none(
    compare, home, most, old, more, expected
):
    (home / "heap").write_text(str(most))

    compare({FILL: old}, {FILL: {}}, "--", "-f", "1", *more)

    assert sides(home, expected or "-Xms") == ("abab" if expected else "")


def test_a_fork_that_still_speeds_up_makes_both_sides_warm_up_longer(compare, home):
    done = compare({FILL: {}}, {FILL: {"cold": 8}}, "--fail-on", "slower:5")

    assert gates(done) == ["passed"]
    assert json.loads(done.stdout)["comparisons"][0]["score"]["speedup"] == pytest.approx(1)
    assert (sides(home, "-wi 5"), sides(home, "-wi 10", "perfasm")) == ("ab", "ab")


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({FILL: {}}, "demo.Blend.pour is only in A"),
        ({FILL: {}, POUR: {"crashes_from": 0}}, "IllegalStateException: broken"),
        ({FILL: {}, POUR: {"crashes_from": 6}}, "IllegalStateException: broken"),
    ],
)
@pytest.mark.parametrize("allowed", [[], ["--allow-unjudged"]])
def test_a_benchmark_that_is_missing_or_crashes_is_unjudged(compare, new, message, allowed):
    done = compare({FILL: {}, POUR: {}}, new, "--fail-on", "slower:5", *allowed)

    assert done.returncode == (0 if allowed else 1)
    assert message in done.stderr
    assert gates(done) == ["passed", "unjudged"][: len(new)]


def test_a_benchmark_that_the_budget_does_not_reach_fails_the_gate(compare, home):
    same = {FILL: {}, POUR: {}}

    done = compare(same, same, "--fail-on", "slower:5", "--budget", "0.02s")

    assert (done.returncode, sides(home)) == (1, "ab")
    assert "Blend.pour avgt is not judged" in done.stderr


def test_a_machine_without_perf_gets_its_verdict(compare, home):
    done = compare({FILL: {}}, {FILL: {"ns": 130}}, "--fail-on", "slower:5", JMH_PERF="no-such-perf")

    assert (gates(done), sides(home, "asm:")) == (["failed"], "")
    assert done.stderr.count("no profiles or causes") == 1


def test_a_class_path_may_hold_folders_and_ones_that_were_never_made(record, tmp_path, home):
    zipfile.ZipFile(make_jar(tmp_path / "a.jar")).extractall(tmp_path / "classes")
    class_path = os.pathsep.join(["classes", "resources", "lib/*"])

    assert record(class_path, "--against", "a.jar", "--", "-f", "1").returncode == 0
    assert commands(home)[1][:3] == ["-cp", class_path, "org.openjdk.jmh.Main"]


@pytest.mark.parametrize("stop", ["SIGINT 6", "SIGTERM 6", "SIGTERM 7", "SIGTERM 2"])
def test_a_signal_gives_the_answer_so_far_and_no_passed_gate(compare, home, stop):
    (home / "stop").write_text(stop)

    done = compare({FILL: {}}, {FILL: {}}, "--fail-on", "slower:5")

    assert done.returncode == 130
    fork, session = map(int, (home / "hanging").read_text().split())
    assert ends_soon(fork)
    assert session == os.getsid(0)  # sudo's ticket holds for one session
    if turns := (int(stop.split()[1]) - 1) // 2:
        (pair,) = json.loads(done.stdout)["comparisons"]
        assert (pair["gate"], pair["score"]["forks"]) == (None, {"a": turns, "b": turns})
    else:
        assert (done.stdout, list(home.parent.glob("logs/*"))) == ("", [])


@pytest.fixture
def module(tmp_path):
    """A folder in a repository, whose build copies a jar. The user has made it slower, and staged that."""
    (module := tmp_path / "shop/bench").mkdir(parents=True)
    git(module.parent, "init", "--initial-branch", "main")
    make_jar(module / "source.jar")
    git(module, "add", ".")
    git(module, "commit", "--message", "Start")
    make_jar(module / "source.jar", {FILL: {"ns": 130}})
    git(module, "add", ".")
    make_jar(module / "b.jar", {FILL: {"ns": 130}})
    return module


@pytest.mark.parametrize(
    ("build", "stop", "status", "message"),
    [
        ("echo building; cp source.jar b.jar", "", 1, "FAILED: demo.Blend.fill is 1.30× slower"),
        ("cp source.jar b.jar", "SIGINT 4", 130, "the answer so far"),
        ("sleep 1; kill -TERM $PPID; sleep 60", "", 130, "Building main"),
        ("echo broken; exit 3", "", 2, "the build of main ended with status 3"),
        ("true", "", 2, "the build of main left no bench/b.jar"),
    ],
)
def test_a_revision_is_built_apart_and_leaves_no_trace(record, module, home, build, stop, status, message):
    def state():
        asked = (["status", "--short"], ["diff", "--cached"], ["worktree", "list"], ["branch", "--all"])
        return [git(module, *words) for words in asked], (module / "b.jar").read_bytes()

    before, temporary = state(), home / "tmp"
    temporary.mkdir()
    if stop:
        (home / "stop").write_text(stop)

    done = record(
        "b.jar", "--against", "main", "--build", build, "--fail-on", "slower:5",
        cwd=module, TMPDIR=str(temporary), GIT_INDEX_FILE=str(module.parent / ".git/index"),
    )  # fmt: skip

    assert (done.returncode, "building" in done.stdout) == (status, False)
    assert message in done.stderr
    assert (state(), list(temporary.iterdir())) == (before, [])


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["b.jar", "--against", "main"], "Say how to build it"),
        (["b.jar", "--against", "nothing", "--build", "true"], "no such revision"),
        (["../../out.jar", "--against", "main", "--build", "true"], "is outside the repository"),
    ],
)
def test_a_revision_that_cannot_be_built_is_refused(record, module, tmp_path, args, cause):
    make_jar(tmp_path / "out.jar")

    done = record(*args, cwd=module)

    assert done.returncode == 2
    assert cause in done.stderr
