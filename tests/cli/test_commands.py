import json
import subprocess
import sys

import pytest
from support import ROOT, SAMPLES, text_of

import asmview as library

PAIR = ("samples/hotspot.txt", "samples/graal.txt")
SUITES = ("samples/suite.hotspot21.txt", "samples/suite.graal17.txt")


def result(done):
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_version_imports_none_of_the_large_libraries(asmview):
    done = asmview("--version", PYTHONPROFILEIMPORTTIME="1")

    assert done.stdout == f"asmview {library.__version__}\n"
    assert "lark" not in done.stderr


def test_the_python_api_returns_the_objects_behind_the_json(asmview, monkeypatch):
    monkeypatch.chdir(ROOT)

    assert library.load(PAIR[0]).model_dump(mode="json") == result(
        asmview("show", PAIR[0], "--format", "json")
    )
    assert library.diff(library.load(PAIR[0]), PAIR[1]).model_dump(mode="json") == result(
        asmview("diff", *PAIR, "--format", "json")
    )


@pytest.mark.parametrize(
    ("args", "stdin", "key"),
    [
        (PAIR[:1], "", "profiles"),
        (PAIR, "", "comparisons"),
        ((), text_of("hotspot.txt"), "profiles"),
        (("-",), text_of("hotspot.txt") + text_of("graal.txt"), "comparisons"),
        (("diff", "-", PAIR[1]), text_of("hotspot.txt"), "comparisons"),
    ],
    ids=["file", "two files", "paste", "paste of two", "paste and file"],
)
def test_one_run_is_shown_and_two_are_compared(asmview, args, stdin, key):
    assert len(result(asmview(*args, "--format", "json", stdin=stdin))[key]) == 1


def test_selection(asmview):
    profiles = result(
        asmview(
            "show",
            SUITES[0],
            "--benchmark",
            "vectors",
            "--param",
            "size=64",
            "--fork",
            "2",
            "--format",
            "json",
        )
    )["profiles"]

    assert [(each["benchmark"], each["params"], each["fork"]) for each in profiles] == [
        ("demo.Vectors.add", {"size": "64"}, 2)
    ]


@pytest.mark.parametrize(
    ("a", "b", "speedup"),
    [("size=64", "size=4096", 1.326 / 48.595), ("digest", "add,size=64", 48.595 / 0.406)],
)
def test_two_parts_of_one_log(asmview, a, b, speedup):
    (comparison,) = result(asmview("diff", SUITES[0], "--a", a, "--b", b, "--format", "json"))["comparisons"]

    assert comparison["score"]["speedup"] == pytest.approx(speedup)


def test_routine_shows_its_caller_and_its_source(asmview):
    text = asmview("show", PAIR[0], "--routine", "drem", "--source", "samples/jmh").stdout

    assert "called by  demo.Blend::fill:40" in text
    assert "// if (tint.brightness() % 42 == 0) {" in text


def test_source_folders_are_one_for_all_runs_or_one_for_each(asmview):
    done = asmview("diff", *PAIR, *["--source", "samples/jmh"] * 3)

    assert done.returncode == 2
    assert "or one for each of the 2" in done.stderr


def test_the_breakdown_of_a_diff_reaches_the_json(asmview):
    comparison = result(asmview("diff", *PAIR, "--by", "category", "--format", "json"))["comparisons"][0]

    row = comparison["breakdown"][0]
    assert (row["name"], row["a"]["share"]) == ("drem", 70.41)
    assert row["delta"] == pytest.approx(row["b"]["cost"] - row["a"]["cost"])


@pytest.mark.parametrize(("typed", "offered"), [("diff --sy", "--syntax"), ("show --format h", "html")])
def test_an_installed_completion_script_is_answered(asmview, typed, offered):
    words = {"COMP_WORDS": f"asmview {typed}", "COMP_CWORD": str(len(typed.split()))}

    assert asmview(_ASMVIEW_COMPLETE="complete_bash", **words).stdout.split() == [offered]


@pytest.mark.parametrize(
    ("args", "status", "said"),
    [
        ((*PAIR, "--fail-on", "slower"), 0, "not tripped"),
        ((*PAIR[::-1], "--fail-on", "slower"), 1, "FAILED: demo.Blend.fill is 2.28× slower"),
        ((*PAIR[::-1], "--fail-on", "slower:130"), 0, "passed: demo.Blend.fill could be up to"),
        ((*PAIR, "--fail-on", "vectors", "--fail-on", "inlining"), 1, "FAILED: demo.Blend.fill: drem"),
        ((*SUITES[::-1], "--fail-on", "slower"), 0, "passed: demo.Hash.digest could be up to 9.4% slower"),
        ((SUITES[0], PAIR[0], "--fail-on", "slower"), 2, "nothing was checked"),
        (("samples/walk.huge-pages.txt", "samples/walk.small-pages.txt", "--fail-on", "paging"), 1, "FAILED"),
    ],
)
def test_gate(asmview, args, status, said):
    done = asmview("diff", *args)

    assert done.returncode == status
    assert said in done.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"\x7fELF\0\0\0\0", "binary"),
        (b"Dear diary,\n", "no JMH log"),
        (b"# Benchmark: a.B.c\n", "ends before its first result"),
    ],
)
def test_a_bad_file_gets_one_line(asmview, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "input").write_bytes(content)

    done = asmview("show", tmp_path / "input")

    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (("diff", PAIR[0]), "--a and --b"),
        (("diff", *PAIR, "--fail-on", "slow"), "slower:PERCENT"),
        (("show", SUITES[0], "--benchmark", "sort"), "Hash.digest and Vectors.add"),
        (("show", PAIR[0], "--routine", "sort"), "The hottest are: drem"),
        (("show", PAIR[0], "--param", "64"), "NAME=VALUE"),
        (("show", PAIR[0], "-o", PAIR[0]), "one of the reports"),
    ],
)
def test_wrong_usage_names_the_next_step(asmview, args, advice):
    done = asmview(*args)

    assert done.returncode == 2
    assert advice in done.stderr


def test_the_ending_of_the_output_file_picks_the_format(asmview, tmp_path):
    done = asmview("diff", *PAIR, "-o", tmp_path / "diff.html")

    assert done.stdout == ""
    assert (tmp_path / "diff.html").read_text(encoding="utf-8").startswith("<!doctype html>")


def test_no_color(asmview):
    assert "\x1b[" in asmview(*PAIR, FORCE_COLOR="1", TERM="xterm").stdout
    assert "\x1b" not in asmview(*PAIR, FORCE_COLOR="1", TERM="xterm", NO_COLOR="1").stdout


def test_a_closed_pipe_is_no_error():
    command = [sys.executable, "-m", "asmview", "show", SAMPLES / "suite.graal17.txt", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()

        assert (process.stderr.read(), process.wait()) == (b"", 0)
