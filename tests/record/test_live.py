"""`make test-live`: the real JMH jar on real JVMs. A score counts only where it moves severalfold."""

import json
import os
import re

import pytest
from live import BRIEF, JAR, SHORT
from support import states

from asmview import load
from asmview.record import async_profiler
from asmview.record.checks import find_profiler

pytestmark = pytest.mark.live
# perf's window takes in some 50 ms of the JVM's exit, which would be four points of a shorter one.
LONGER = ("--", "-f", "1", "-wi", "3", "-w", "300ms", "-i", "3", "-r", "1s")


@pytest.fixture(autouse=True, scope="module")
def profiler():
    found = find_profiler()
    if not found.name:
        pytest.skip(f"this machine cannot sample: {found.checks[0].found}")


def test_hotspot_calls_drem_and_graal_inlines_it(asmview, needs, tmp_path):
    graal = needs(os.environ.get("GRAAL_HOME"), "GRAAL_HOME")

    done = asmview(
        "record",
        JAR,
        "Blend",
        "--out",
        tmp_path,
        "--jvm",
        f"{graal} -XX:-UseJVMCICompiler",
        "--jvm",
        graal,
        "--format",
        "json",
        *SHORT,
    )

    assert done.returncode == 0, done.stderr
    # Whether that is a cause depends on the processor: on some, both forms cost the same.
    (pair,) = json.loads(done.stdout)["comparisons"]
    (drem,) = (each for each in pair["routines"] if each["name"] == "drem")
    assert (drem["a"]["state"], drem["b"]["state"]) == ("called", "inlined")
    assert {each["kind"] for each in pair["findings"] if "drem" in each["message"]} <= {"inlining"}


@pytest.mark.parametrize("pattern", ["Checkout.sign", "Hash.digest", "Prices.totalAfterSplit"])
def test_perf_and_async_profiler_agree_on_the_hottest_loop(asmview, tmp_path, pattern):
    async_profiler.install()

    def profile(sampler):
        options = ("--out", tmp_path / sampler, "--sampler", sampler, "--format", "json")
        done = asmview("record", JAR, f"{pattern}$", *options, *LONGER)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["profiles"][0]

    first, second = profile("perf"), profile("async")

    assert (first["event"] in ("cycles", "cpu-clock"), second["event"]) == (True, "cpu")
    assert first["calls"]["method"] == second["calls"]["method"]
    assert first["hottest_loop"]["method"] == second["hottest_loop"]["method"]
    assert first["hottest_loop"]["share"] == pytest.approx(second["hottest_loop"]["share"], abs=5)


def test_doctor_finds_graal_and_its_hsdis(asmview, needs):
    lines = [
        line.split()
        for line in asmview(
            "doctor", "--jvm", needs(os.environ.get("GRAAL_HOME"), "GRAAL_HOME")
        ).stdout.splitlines()
    ]

    assert ["ok", "JIT", "compiler", "Graal"] in lines
    assert ["ok", "hsdis", "it", "disassembles"] in lines


@pytest.fixture
def stock(needs):
    """The homes of JDKs without hsdis."""
    return needs(os.environ.get("STOCK_JDKS"), "STOCK_JDKS").split(os.pathsep)


def test_a_stock_jdk_gives_line_shares_and_reasons(asmview, stock, tmp_path):
    for place, home in enumerate(stock[:-1] or stock):  # The last one makes the proofs below.
        done = asmview("record", JAR, "Prices.total$", "--out", tmp_path / str(place), "--jvm", home, *SHORT)

        assert done.returncode == 0, done.stderr
        (profile,) = load(tmp_path / str(place)).profiles
        assert all(listing.decoded for listing in profile.listings if listing.instructions)
        assert sum(line.share for line in profile.lines if line.method.startswith("advice.")) > 40
        assert ("advice.Prices::withTax", "FreqInlineSize") in {
            (x.callee, x.reason.flag) for x in profile.decisions
        }


def test_flags_hold_against_a_benchmark_s_own_fork(asmview, tmp_path):
    arguments = (*BRIEF, "-jvmArgsPrepend=-Dx=1")

    done = asmview(
        "record", JAR, "Forked", "--out", tmp_path, "--jvm", "-Dz=1 -XX:TieredStopAtLevel=1", *arguments
    )

    assert done.returncode == 0, done.stderr
    assert load(tmp_path).profiles[0].compiler == "c1"


def test_benchmarks_with_different_forks_keep_their_options(asmview, tmp_path):
    done = asmview("record", JAR, "Apart", "--out", tmp_path, "--jvm", "-Dz=1", *BRIEF, "-prof", "stack")

    assert done.returncode == 0, done.stderr
    (log,) = tmp_path.glob("*.txt")
    assert set(re.findall("# VM options: (.*)", log.read_text(encoding="utf-8"))) == {
        "-Dfirst=cube -Dz=1 -Xmx256m",
        "-Dfirst=square -Dz=1 -Xmx128m",
    }


def proved(asmview, home, tmp_path, pattern, *more):
    arguments = ("--out", tmp_path, "--jvm", home, *more, "--prove", "--format", "json")
    done = asmview("record", JAR, pattern, *arguments, *SHORT)
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    return [
        each for each in (answer.get("profiles") or answer["comparisons"])[0]["findings"] if not each["minor"]
    ]


def test_a_refusal_is_proved(asmview, stock, tmp_path):
    pattern, flag, callee = "Wrappers", "-XX:MaxInlineLevel=30", "advice.Wrappers::wrap16"

    (finding,) = proved(asmview, stock[-1], tmp_path, pattern)

    (log,) = tmp_path.glob("*.experiment.txt")
    assert states(load(log).profiles[0])[callee] == "inlined"
    assert (finding["routine"], finding["experiment"]["flags"], finding["certainty"]) == (
        callee,
        [flag],
        "proved",
    )


def test_stack_traces_are_proved_to_be_the_cost(asmview, stock, tmp_path):
    findings = proved(asmview, stock[-1], tmp_path, "Parsing.throwing")

    assert [(x["kind"], x["certainty"]) for x in findings[:2]] == [
        ("hot-call", "seen"),
        ("exceptions", "proved"),
    ]


def test_a_sound_benchmark_gets_no_proof(asmview, stock, tmp_path):
    assert proved(asmview, stock[-1], tmp_path, "Prices.totalAfterSplit") == []
    assert list(tmp_path.glob("*.experiment.txt")) == []
