import gzip
import os
import subprocess

import pytest
from support import SAMPLES, text_of

from asmview import api
from asmview.errors import InputError
from asmview.sources.jfr import find_java, recording_text
from asmview.sources.reader import is_input
from asmview.sources.text import decode

FOLDER = "shop.Bench.run-AverageTime"
COLLAPSED, RECORDING = text_of("collapsed-stacks.txt"), text_of("recording-stacks.txt")
PROGRAM = """
import java.nio.file.Path;
import jdk.jfr.*;

public class Job {
    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
            recording.start();
            Thread.sleep(100);
            for (long end = System.nanoTime() + 1_000_000_000; System.nanoTime() < end; ) {
                sink = new java.util.Random().ints(9999).sorted().toArray();
            }
            recording.stop();
            recording.dump(Path.of(args[0]));
        }
    }
}
"""


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.encode() if isinstance(content, str) else content
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def log(*files, above="/far/away", header=""):
    paths = "".join(f"Async profiler results:\n  {above}/{FOLDER}/{file}\n" for file in files)
    return (
        f"# JMH version: 1.37\n# Benchmark: shop.Bench.run\n{header}\n"
        'Result "shop.Bench.run":\n  737.100 ±(99.9%) 11.204 ns/op [Average]\n\n'
        f'Secondary result "shop.Bench.run:async":\n{paths}'
    )


def reports(source, *saved):
    (measurement,) = api.load([str(source)], api.Request(saved=saved)).measurements
    return measurement.trial.reports


def trouble(source):
    (report,) = reports(source)
    assert report.stacks is None
    return " ".join(report.saved.troubles)


@pytest.fixture
def no_jdk(monkeypatch, tmp_path):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("place", [f"{FOLDER}/", f"report.saved/{FOLDER}/", f"other/{FOLDER}/", ""])
@pytest.mark.parametrize("ending", ["", ".gz"])
def test_where_a_file_is_found(tmp_path, place, ending):
    put(tmp_path / f"{place}collapsed-cpu.csv{ending}", COLLAPSED)
    (report,) = reports(put(tmp_path / "report.txt", log("collapsed-cpu.csv")), tmp_path / "other")
    assert (len(report.stacks.cpu), report.stacks.event, report.saved.troubles) == (4, "cpu", ())


def test_the_path_in_a_report_is_not_followed(tmp_path):
    put(tmp_path / FOLDER / "collapsed-cpu.csv", COLLAPSED)
    put(tmp_path / "collapsed-cpu.csv", COLLAPSED)
    text = log("collapsed-cpu.csv", above=tmp_path)
    assert f"{FOLDER}/collapsed-cpu.csv is missing" in trouble(put(tmp_path / "in" / "report.txt", text))
    assert "is missing" in trouble(put(tmp_path / "in" / "report.txt", text.replace(f"{FOLDER}/", "../")))


def test_of_two_saved_folders_the_named_one_is_taken(tmp_path):
    for side in "ab":
        put(tmp_path / side / FOLDER / "collapsed-cpu.csv", f"shop/Bench.run;shop/Cart.{side} 1")
    source = put(tmp_path / "report.txt", log("collapsed-cpu.csv", above="b"))
    (report,) = reports(source, tmp_path / "a", tmp_path / "b")
    assert report.stacks.cpu[0].frames[-1].method == "shop.Cart::b"


def test_a_file_outside_its_folder_is_of_no_parameter_value(tmp_path):
    put(tmp_path / "collapsed-cpu.csv", COLLAPSED)
    text = log("collapsed-cpu.csv", header="# Parameters: (size = 8)\n")
    assert "is missing" in trouble(put(tmp_path / "report.txt", text))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (COLLAPSED.replace("Bench.run-", "Bench.rerun-"), "its stacks are of shop.Bench.rerun"),
        ("shop/jmh_generated/Bench_walk_jmhTest.walk_avgt_jmhStub;shop/Bench.walk 3", "of shop.Bench_walk"),
        ("", "is empty"),
        ("hello", "holds no call stacks"),
    ],
)
def test_a_file_that_is_not_used_says_why(tmp_path, content, words):
    put(tmp_path / FOLDER / "collapsed-cpu.csv", content)
    assert words in trouble(put(tmp_path / "report.txt", log("collapsed-cpu.csv")))


def test_a_flame_graph_alone_says_what_to_record(tmp_path):
    assert "output=jfr" in trouble(put(tmp_path / "report.txt", log("flame-cpu-forward.html")))


def test_files_of_several_events_are_one_fork(tmp_path):
    put(tmp_path / FOLDER / "collapsed-alloc.csv", "shop/Bench.run;byte[]_[i] 9")
    put(tmp_path / FOLDER / "collapsed-cpu.csv", COLLAPSED)
    source = put(tmp_path / "report.txt", log("collapsed-alloc.csv", "collapsed-cpu.csv"))
    for (report,) in (reports(source), reports(tmp_path / FOLDER)):
        assert (report.stacks.event, len(report.stacks.cpu), len(report.stacks.allocations)) == ("cpu", 4, 1)


def test_files_with_process_numbers_are_one_fork_each(tmp_path):
    names = [put(tmp_path / FOLDER / f"collapsed-cpu.{n}.csv", f"a/B.f;a/B.g {n}").name for n in (7, 9)]
    assert [x.stacks.cpu[0].weight for x in reports(put(tmp_path / "report.txt", log(*names)))] == [7, 9]


def test_a_folder_joins_its_log_and_its_stacks(tmp_path):
    put(tmp_path / "report.txt", log("collapsed-cpu.csv"))
    put(tmp_path / "collapsed-cpu.csv", COLLAPSED)
    assert [len(report.stacks.cpu) for report in reports(tmp_path)] == [4]


def test_stacks_share_the_report_of_perfasm(tmp_path):
    before, mark, after = text_of("hotspot.txt").partition("# Run complete")
    files = f"Async profiler results:\n  ./{FOLDER}/collapsed-cpu.csv\n\n"
    put(tmp_path / FOLDER / "collapsed-cpu.csv", "a/B.f;a/B.g 1")
    (report,) = reports(put(tmp_path / "report.txt", before + files + mark + after))
    assert report.columns and len(report.stacks.cpu) == 1


@pytest.mark.parametrize("ending", [".txt", ".txt.gz"])
def test_the_text_of_a_recording_goes_first_and_needs_no_jdk(tmp_path, no_jdk, ending):
    put(tmp_path / FOLDER / "profile.jfr", b"FLR\0")
    put(tmp_path / FOLDER / f"profile.jfr{ending}", RECORDING)
    assert reports(put(tmp_path / "report.txt", log("profile.jfr")))[0].stacks.sampler == "jfr"


def test_without_a_jdk_a_log_keeps_its_score_and_a_recording_alone_fails(tmp_path, no_jdk):
    recording = put(tmp_path / FOLDER / "profile.jfr", b"FLR\0\0\2\0\1")
    assert "takes a JDK" in trouble(put(tmp_path / "report.txt", log("profile.jfr")))
    with pytest.raises(InputError, match="takes a JDK"):
        reports(recording)
    with pytest.raises(InputError, match="takes a JDK"):
        decode("link", [b"F", b"LR", b"\0\0\2"])


@pytest.mark.parametrize("name", ["jfr-cpu.jfr", "profile.jfr.txt", "collapsed-cpu.csv", "summary-cpu.txt"])
@pytest.mark.parametrize("place", [FOLDER, f"report.saved/{FOLDER}", "."])
def test_a_file_of_stacks_is_an_input(tmp_path, no_jdk, place, name):
    file, source = put(tmp_path / place / name, b"FLR\0"), put(tmp_path / "report.txt", log(name))
    assert is_input(file, [str(source)], []) and is_input(file, [str(tmp_path)], [])
    assert not is_input(put(tmp_path / place / "out.txt", "x"), [str(source)], [])


@pytest.mark.parametrize(
    ("name", "sampler", "cpu"),
    [("app-pattern.b", "collapsed", 3976), ("app-lock.b", "async", 4478), ("one-sleep-jfr", "jfr", 5)],
)
def test_recorded_samples(name, sampler, cpu):
    stacks = reports(SAMPLES / "stacks" / f"{name}.txt")[0].stacks
    assert (stacks.sampler, sum(stack.weight for stack in stacks.cpu), stacks.unread) == (sampler, cpu, ())


@pytest.mark.live
def test_a_recording_of_the_jdk(tmp_path, needs, monkeypatch):
    java = needs(find_java(), "a JDK")
    recording, cache = tmp_path / "recording.bin", tmp_path / "cache"
    command = [java, "-Dtoken=hush-property", put(tmp_path / "Job.java", PROGRAM), recording]
    subprocess.run(command, check=True, env=os.environ | {"TOKEN": "hush-variable"})
    data = recording.read_bytes()
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC")

    cache.mkdir()
    cache.chmod(0o777)
    text = recording_text("test", data)
    assert b"hush-variable" in data and b"hush-property" in data and "hush" not in text
    assert not list(cache.rglob("*.class"))
    cache.chmod(0o700)
    assert recording_text("test", data) == text and list(cache.rglob("JfrStacks.class"))

    stacks = reports(recording)[0].stacks
    (sleep,) = (stack for stack in stacks.waits if stack.wait == "sleep" and stack.thread == "main")
    assert sleep.weight >= 95_000_000 and ("Job::main", 11) in [(x.method, x.line) for x in sleep.frames]
    assert stacks.cpu and stacks.interval == 10_000_000 and stacks.seconds > 1
    assert "int[]" in {stack.subject for stack in stacks.allocations}
    for damaged in (data[: len(data) // 2], data[:68] + bytes(len(data) - 68)):
        with pytest.raises(InputError, match="cut or damaged"):
            recording_text("test", damaged)
