"""The choice of samplers and what is kept of them, with stand-ins for the JDK and each system's tools."""

import gzip
import hashlib
import json
import os
import platform
import tempfile
import zipfile
from pathlib import Path

import pytest
from stand_ins import add_tools, commands, make_jar, make_jdk, script

from asmview.errors import RecordError
from asmview.model.stacks import Stack, StackFrame, Stacks
from asmview.record import async_profiler, checks, choice
from asmview.record.arguments import parse
from asmview.record.async_profiler import VARIABLE, find_library
from asmview.record.jar import inspect
from asmview.record.jvm import find_jvm
from asmview.record.printing import EVERYTHING, methods_in
from asmview.record.variant import variant_of

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-ins are scripts")
FILL = "demo.Blend.fill"
ROOT = "[demo.Blend.fill-jmh-worker-1 tid=1];demo.jmh_generated.Blend_fill_jmhTest.fill_avgt_jmhStub:9_[j]"
STACKS = [
    f"{ROOT};demo.Blend.fill:20_[i];java.lang.String.matches:5_[j] 900",
    f"{ROOT};demo.Blend.fill:21_[i] 99",
]
COMPILER = "[C2 CompilerThre tid=2];CompileBroker::compiler_thread_loop_[c] 500"


@pytest.fixture
def home(tmp_path):
    return add_tools(make_jdk(tmp_path / "jdk"), STACKS)


@pytest.fixture
def library(tmp_path):
    (path := tmp_path / "async/lib/libasyncProfiler.so").parent.mkdir(parents=True, mode=0o755)
    path.write_text("4.1")
    for each in (path, path.parent, path.parent.parent):
        each.chmod(0o755)
    return path


@pytest.fixture
def record(asmview, tmp_path, home, library):
    """Runs one fork, on a machine that has these of perf and async."""
    script(tmp_path / "perf", 'echo "cpu-clock: a sample"')

    def run(machine, *args, own=None, **env):
        make_jar(tmp_path / "b.jar", {FILL: own or {}})
        env["JMH_PERF"] = str(tmp_path / ("perf" if "perf" in machine else "none"))
        env[VARIABLE] = str(library if "async" in machine else os.devnull)
        options = ("--jvm", home, "--out", tmp_path / "logs", "--format", "json")
        return asmview("record", tmp_path / "b.jar", *options, *args, "--", "-f", "1", **env)

    return run


def profilers(home):
    """Those of the forks after the measured one."""
    return [each[each.index("-prof") + 1].partition(":")[0] for each in commands(home)[1:]]


@pytest.mark.parametrize(
    ("machine", "args", "forks", "words"),
    [
        ("perf async", [], ["async", "perfasm"], "perf on cpu-clock, with callers from async-profiler."),
        ("perf", [], ["jfr", "perfasm"], "perf on cpu-clock, with callers from Flight Recorder. async-"),
        ("async", [], ["async", "async"], "async-profiler 4.1."),
        ("", [], ["jfr"], "Flight Recorder. async-profiler would add instructions, loops and"),
        ("perf async", ["--sampler", "async"], ["async", "async"], "async-profiler 4.1."),
        ("perf async", ["--sampler", "jfr"], ["jfr"], "Flight Recorder."),
    ],
)
def test_record_takes_the_best_sampler_and_says_which(record, home, machine, args, forks, words):
    done = record(machine, *args)

    assert done.returncode == 0, done.stderr
    assert done.stderr.startswith(f"Profiles come from {words}")
    assert profilers(home) == forks
    (profile,) = json.loads(done.stdout)["profiles"]
    assert (profile["calls"]["method"], profile["score"]["value"]) == ("demo.Blend::fill", 100.6)
    assert ("drem" in [each["name"] for each in profile["routines"]]) == ("perfasm" in forks)


def test_the_sampler_s_flags_are_no_difference_between_the_sides(record, home):
    done = record("async", "--jvm", home)

    assert len(json.loads(done.stdout)["comparisons"]) == 1
    assert "print.txt" in done.stderr
    assert "print.txt" not in done.stdout


@pytest.mark.parametrize("sampler", ["perf", "async"])
def test_a_sampler_that_is_asked_for_has_to_be_there(record, home, sampler):
    done = record("", "--sampler", sampler)

    assert (done.returncode, (home / "commands").exists()) == (2, False)
    assert "To mend it:" in done.stderr


def test_only_text_is_kept_and_it_opens_without_java(asmview, record, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()

    done = record("", SECRET="hunter2", TMPDIR=str(temporary))

    (file,) = tmp_path.glob("logs/*.saved/*/*")
    assert b"hunter2" not in gzip.decompress(file.read_bytes())
    assert list(temporary.iterdir()) == []
    later = asmview("show", tmp_path / "logs", "--format", "json", PATH="", JAVA_HOME="")
    assert json.loads(later.stdout) == json.loads(done.stdout)


def test_own_code_is_what_the_option_names(record):
    def own(*args):
        (profile,) = json.loads(record("", *args).stdout)["profiles"]
        return [each["own"] for each in profile["findings"]]

    assert own() == [{"method": "demo.Blend::fill", "line": 20}]
    assert {"method": "demo.Blend::fill", "line": 20} not in own("--own", "demo", "--own", "java.lang")


def test_the_second_fork_prints_only_the_methods_that_the_first_has_seen(record, home):
    record("async")

    printed = [
        line.split()[1] for line in (home / "printed").read_text().splitlines() if line.endswith("true")
    ]
    assert printed == [
        "demo.Blend::fill",
        "demo.jmh_generated.Blend_fill_jmhTest::fill_avgt_jmhStub",
        "java.lang.String::matches",
    ]
    assert ["pcaddr" in " ".join(each) for each in commands(home)] == [False, False, True]


@pytest.mark.parametrize(
    ("method", "pattern"),
    [
        ("a.B$C::<init>", "a.B$C::<init>"),
        ("a.B$$Lambda$12.0x00007f::apply", "a.B$$Lambda*::apply"),
        ("java.lang.invoke.LambdaForm$MH/0x0008::invoke", "java.lang.invoke.LambdaForm$MH*::invoke"),
        ("java.lang.invoke.LambdaForm$MH+0x0008.77::invoke", "java.lang.invoke.LambdaForm$MH*::invoke"),
        ("a.Kt::box-impl", "a.Kt::box*"),
        ("a.Größe::a b\nexclude", "a.Gr*::a*"),
    ],
)
def test_a_pattern_holds_in_another_fork_and_is_nothing_else_to_the_jvm(method, pattern):
    def seen(samples):
        return [Stacks("", "async", cpu=(Stack((StackFrame(method, 1, "compiled"),), samples),))]

    assert (methods_in(seen(1000)), methods_in(seen(10))) == ([pattern], EVERYTHING)


@pytest.mark.parametrize(
    ("cold", "warmups", "is_unlike"), [(0, [5], False), (8, [5, 10], False), (99, [5, 10], True)]
)
def test_a_profile_whose_score_is_far_off_is_taken_again(record, home, cold, warmups, is_unlike):
    done = record("perf", own={"cold_under_perf": cold})

    assert [int(each[each.index("-wi") + 1]) for each in commands(home)[2:]] == warmups
    (profile,) = json.loads(done.stdout)["profiles"]
    assert ("unlike-forks" in [each["code"] for each in profile["problems"]]) == is_unlike


def test_a_profile_with_a_busy_compiler_is_taken_again(record, home):
    add_tools(home, [*STACKS, COMPILER])

    done = record("async")

    assert profilers(home) == ["async"] * 3
    assert "profiled again, because the compiler was still at work" in done.stderr


def test_a_sampler_of_callers_that_fails_leaves_perf_s_profile(record, home):
    add_tools(home, [])

    done = record("perf")

    assert "has no profile from Flight Recorder" in done.stderr
    assert "CompileCommandFile" not in " ".join(commands(home)[-1])
    assert "drem" in done.stdout


def chosen(monkeypatch, tmp_path, home, system, tools, wanted=None):
    """The samplers' arguments on a system where only these tools work."""
    monkeypatch.setattr(platform, "system", lambda: system)
    (folder := tmp_path / "path").mkdir()
    for tool in tools:
        script(folder / tool, "true")
    monkeypatch.setenv("PATH", str(folder))
    variant = variant_of(inspect([make_jar(tmp_path / "b.jar")]), str(home))
    samplers = choice.choose_samplers([variant], parse([]), wanted)
    used = filter(None, (samplers.callers, samplers.code))
    return [
        each.sampling(Path(tempfile.mkdtemp(dir=tmp_path)), None).profilers[0] for each in used
    ], samplers.words


@pytest.mark.parametrize(("wanted", "code"), [(None, "async:"), ("perf", "dtraceasm:")])
def test_a_mac_needs_no_root_and_samples_by_a_timer(monkeypatch, tmp_path, home, library, wanted, code):
    library = library.rename(library.with_suffix(".dylib"))
    monkeypatch.setenv(VARIABLE, str(library.parent.parent))

    (first, second), _ = chosen(monkeypatch, tmp_path, home, "Darwin", ["sudo"], wanted)

    assert first.startswith(f"async:libPath={library};")
    assert ";event=itimer;" in first
    assert second.startswith(code)


@pytest.mark.parametrize(("tools", "names"), [([], ["jfr"]), (["xperf", "net"], ["jfr", "xperfasm"])])
def test_windows_has_flight_recorder(monkeypatch, tmp_path, home, library, tools, names):
    add_tools(home, STACKS, ".exe")
    monkeypatch.setenv(VARIABLE, str(library))

    used, words = chosen(monkeypatch, tmp_path, home, "Windows", tools)

    assert [each.partition(":")[0] for each in used] == names
    assert ("xperf would add instructions" in words) == (not tools)


def test_flight_recorder_cannot_start_in_a_folder_with_a_space(monkeypatch, tmp_path, home):
    jvm = find_jvm(str(home), ())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "John Doe"))

    assert "holds a space" in checks.flight_recorder_check([jvm]).found


def test_doctor_reports_on_all_three_samplers(asmview, home):
    lines = asmview("doctor", "--jvm", home, JMH_PERF="none").stdout.splitlines()

    assert lines[0].endswith("can record, with limits")
    rows = [line.split()[:2] for line in lines]
    assert all(row in rows for row in (["missing", "perf"], ["missing", "async-profiler"], ["ok", "Flight"]))


@pytest.fixture
def find(monkeypatch, tmp_path, home):
    """For a user with an empty home and nothing on PATH."""
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    for name in (VARIABLE, "MAVEN_OPTS", "MAVEN_ARGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return lambda: find_library([find_jvm(str(home), ())])


def test_the_library_is_found_beside_asprof_unless_it_is_too_old(find, tmp_path, library):
    (library.parent.parent / "bin").mkdir()
    script(library.parent.parent / "bin/asprof", "true")
    assert find().why == "it is not installed"

    (tmp_path / "bin/asprof").symlink_to(library.parent.parent / "bin/asprof")
    assert (find().origin, find().version) == (library, "4.1")

    library.write_text("3.0")
    assert "gives no addresses" in find().why


@pytest.mark.parametrize("above", [0, 1, 2])
@pytest.mark.parametrize("mode", [0o775, 0o757])
def test_a_library_that_others_can_change_is_not_loaded(find, monkeypatch, library, above, mode):
    monkeypatch.setenv(VARIABLE, str(library))
    [library, *library.parents][above].chmod(mode)

    assert "others can change" in find().why


@pytest.fixture
def maven(find, monkeypatch, tmp_path):
    """A stand-in that fetches the jar which it returns. That one's SHA-256 is the pinned one."""
    with zipfile.ZipFile(jar := tmp_path / "central.jar", "w") as archive:
        archive.writestr("linux-x64/libasyncProfiler.so", "4.6")
    monkeypatch.setattr(async_profiler, "SHA_256", hashlib.sha256(jar.read_bytes()).hexdigest())
    script(
        tmp_path / "bin/mvn",
        'PATH=/usr/bin:/bin; for last; do :; done; to="${last#*=}/tools/profiler/async-profiler/4.6"\n'
        f'mkdir -p "$to" && cp "{jar}" "$to/async-profiler-4.6.jar"',
    )
    return jar


@pytest.mark.parametrize("named_in", [None, "settings", "options"])
def test_only_install_fetches_and_into_the_user_s_repository(find, maven, monkeypatch, tmp_path, named_in):
    repository = tmp_path / ("elsewhere" if named_in else ".m2/repository")
    if named_in == "options":
        monkeypatch.setenv("MAVEN_OPTS", f"-Xmx1g -Dmaven.repo.local={repository}")
    elif named_in:
        (tmp_path / ".m2").mkdir()
        (tmp_path / ".m2/settings.xml").write_text(
            '<settings xmlns="urn:maven"><localRepository>${user.home}/elsewhere</localRepository></settings>'
        )
    assert find().remedy == "asmview doctor --install"

    jar = async_profiler.install()

    assert jar.is_relative_to(repository)
    assert (find().origin, find().version) == (jar, "4.6")


def test_a_jar_with_another_hash_is_neither_installed_nor_loaded(find, maven):
    with zipfile.ZipFile(maven, "a") as archive:
        archive.writestr("more", "")

    with pytest.raises(RecordError, match="wrong SHA-256"):
        async_profiler.install()
    assert "wrong SHA-256" in find().why


def test_a_library_is_not_unpacked_where_others_can_write(find, maven, monkeypatch, tmp_path):
    async_profiler.install()
    (shared := tmp_path / "shared").mkdir()
    shared.chmod(0o777)
    monkeypatch.setattr(tempfile, "tempdir", str(shared))

    assert "others can write" in find().why
