import pytest
from support import log_of, text_of

from asmview.errors import InputError
from asmview.model.stacks import StackFrame
from asmview.parse.document import open_document
from asmview.parse.stacks.frames import parse_frame

LOG = """# JMH version: 1.37
# Benchmark: shop.Bench.run

Result "shop.Bench.run":
  737.100 ±(99.9%) 11.204 ns/op [Average]

"""


def stacks_of(text, source="test"):
    (trial,) = open_document(source, text).read()
    (report,) = trial.reports
    return report.stacks


def calls(stacks):
    return [(";".join(frame.method for frame in stack.frames), stack.weight) for stack in stacks]


@pytest.mark.parametrize(
    ("text", "method", "line", "kind"),
    [
        ("java/util/HashMap.get", "java.util.HashMap::get", None, "java"),
        ("java/util/HashMap.<init>_[0]", "java.util.HashMap::<init>", None, "interpreted"),
        ("java.util.HashMap.get:556_[1]", "java.util.HashMap::get", 556, "c1"),
        ("HashMap$Node.getKey_[i]", "HashMap$Node::getKey", None, "inlined"),
        ("a/B.get(Ljava/lang/Object|[I)La/B|_[j]", "a.B::get", None, "compiled"),
        ("a/B.get(I)V:7", "a.B::get", 7, "java"),
        ("a/B.get:-2", "a.B::get", None, "java"),
        ("a/B.cold", "a.B::cold", None, "java"),
        ("a/B$$Lambda.0x00007f01.run_[j]", "a.B$$Lambda.0x00007f01::run", None, "compiled"),
        ("a/B$$Lambda$8/0x0800.run", "a.B$$Lambda$8/0x0800::run", None, "java"),
        ("a/B.adds two numbers:9_[j]", "a.B::adds two numbers", 9, "compiled"),
        ("Ljava/util/HashMap:::get_[j]", "java.util.HashMap::get", None, "compiled"),
        ("int java.util.HashMap.size()", "java.util.HashMap::size", None, "java"),
        ("java.util.HashMap::get", "java.util.HashMap::get", None, "java"),
        ("Interpreter_[j]", "Interpreter", None, "c++"),
        ("do_syscall_64_[k]", "do_syscall_64", None, "kernel"),
        ("tcp_ack.cold_[k]", "tcp_ack.cold", None, "kernel"),
    ],
)
def test_frames_in_each_spelling(text, method, line, kind):
    assert parse_frame(text) == StackFrame(method, line, kind)


@pytest.mark.parametrize(
    "symbol",
    [
        *("Parker::park", "libjvm.so", "/usr/lib/libc.so.6", "sem_wait.constprop.0", "malloc.cold"),
        *("clock_gettime@@GLIBC_2.17", "I2C/C2I adapters", "void Sort::run<int (*)(int)>", "[unknown]"),
        *("libjvm.so`Parker::park", "[libc.so.6]"),
    ],
)
def test_native_frames_keep_their_symbols(symbol):
    assert parse_frame(symbol) == StackFrame(symbol, None, "c++")


def test_collapsed_stacks_are_a_trial_without_a_score():
    (trial,) = log_of(text_of("collapsed-stacks.txt")).trials
    (report,) = trial.reports
    first, second, lost, collector = report.stacks.cpu
    assert (trial.benchmark, trial.score, report.columns) == (None, None, ())
    assert (first.thread, first.weight, first.line) == ("shop.Bench.run-jmh-worker-1", 70, 1)
    assert [frame.kind for frame in second.frames] == ["interpreted", "compiled", "native", "c++", "kernel"]
    assert (lost.has_lost_root, collector.has_lost_root, collector.thread) == (True, False, "GC Thread#0")


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "".join(f"> {line}\n" for line in text.splitlines()),
        lambda text: f"Here it is; I ran it on JDK 21\n\n```\n{text}```\n\nIt got worse in release 4\n",
    ],
)
def test_a_paste_reads_like_the_file(damage):
    text = text_of("collapsed-stacks.txt")
    pasted = stacks_of(damage(text))
    assert (calls(pasted.cpu), pasted.unread) == (calls(stacks_of(text).cpu), ())


def test_semicolons_in_a_signature_part_no_frames():
    stacks = stacks_of("a/B.f(La/B;I)La/B;;a/B.g()La/C; 3")
    assert calls(stacks.cpu) == [("a.B::f;a.B::g", 3)]


def test_an_address_among_the_callers_is_an_unknown_frame():
    (stack,) = stacks_of("java;0x7f00;a/B.f;0x7f10 3").cpu
    assert (calls([stack]), stack.address) == ([("java;[unknown];a.B::f", 3)], 0x7F10)


@pytest.mark.parametrize("name", ["hotspot.txt", "graal.txt", "shapes.hotspot17.txt", "suite.graal17.txt"])
def test_the_folded_export_is_read_whole(asmview, name):
    text = asmview("export", "--to", "folded", f"samples/{name}").stdout
    weights = [int(line.split()[-1]) for line in text.splitlines()]
    assert [stack.weight for stack in stacks_of(text).cpu] == weights


@pytest.mark.parametrize(
    "text",
    [
        "It is slow; see issue 12",
        "we tried a;b and got 12",
        "Foo.bar 12",
        "JDK 17\nJDK 21",
        "1;2;3 4",
        "apples 3",
    ],
)
def test_prose_is_no_stack(text):
    assert open_document("test", text).empty


def test_damaged_lines_are_reported():
    lines = [
        "a/B.f;a/B.g 1",
        "a/B.f;a/B.h;a/",
        "B.i;a/B.j 2",
        "oops",
        "a/B.f;;a/B.g 4",
        "a/B.f 8",
        "a/B.f;a/B",
    ]
    stacks = stacks_of("\n".join(lines))
    assert ([stack.weight for stack in stacks.cpu], stacks.unread) == ([1, 8], (2, 3, 4, 5, 7))


@pytest.mark.parametrize("labels", [("before:", "after:"), ("JDK 17", "JDK 21"), ("## old", "## new")])
def test_two_blocks_are_two_runs(labels):
    trials = log_of("".join(f"{label}\na/B.f;a/B.g 5\n" for label in labels)).trials
    assert [(each.run, each.label) for each in trials] == [
        (n, x.strip("#: ")) for n, x in enumerate(labels, 1)
    ]


@pytest.mark.parametrize(
    ("source", "leaf", "event", "part", "subject"),
    [
        ("collapsed-cpu.csv", "a/B.g", "cpu", "cpu", None),
        ("collapsed-before.csv", "a/B.g", None, "cpu", None),
        ("x/collapsed-wall.4711.csv", "a/B.g", "wall", "wall", None),
        ("collapsed-cache-misses.csv", "a/B.g", "cache-misses", "counts", None),
        ("collapsed-alloc.csv", "java.lang.String_[i]", "alloc", "allocations", "java.lang.String"),
        ("collapsed-lock.csv", "a.B_[i]", "lock", "counts", "a.B"),
        ("paste", "byte[]_[k]", "alloc", "allocations", "byte[]"),
        ("paste", "java.lang.Object_[i]", "alloc or lock", "counts", "java.lang.Object"),
        ("paste", "Interpreter", None, "cpu", None),
    ],
)
def test_the_event_comes_from_the_name_or_the_leaves(source, leaf, event, part, subject):
    stacks = stacks_of(f"a/B.f;{leaf} 3", source)
    assert (stacks.event, [stack.subject for stack in getattr(stacks, part)]) == (event, [subject])


def test_stacks_below_a_log_join_it_only_if_they_are_its_own():
    text = text_of("collapsed-stacks.txt")
    assert len(stacks_of(LOG + text).cpu) == 4
    trials = log_of(LOG.replace("Bench.run", "Bench.walk") + text).trials
    assert [(each.benchmark, len(each.reports)) for each in trials] == [("shop.Bench.walk", 0), (None, 1)]


def test_the_text_of_a_recording():
    stacks = stacks_of(text_of("recording-stacks.txt"))
    assert (stacks.sampler, stacks.seconds, stacks.interval) == ("jfr", 4, 10_000_000)
    assert (stacks.pauses, stacks.unread) == ((1_500_000, 2_500_000), ())
    assert [(x.address, x.is_truncated, x.line) for x in stacks.cpu] == [
        (0x7F3A5C0A3F16, False, 0),
        (None, True, 0),
    ]
    assert [(x.subject, x.wait, x.weight) for x in (*stacks.allocations, *stacks.waits)] == [
        ("byte[]", None, 4194304),
        ("shop.Cart", "monitor", 30_000_000),
    ]


def test_a_cut_text_of_a_recording_is_refused():
    with pytest.raises(InputError, match="cut short"):
        open_document("test", text_of("recording-stacks.txt")[:-60])


def test_the_stack_profiler():
    (trial,) = log_of(text_of("stack-profiler.txt")).trials
    stacks = trial.reports[0].stacks
    assert (trial.score.value, stacks.total, stacks.states) == (
        737.1,
        1000,
        {"BLOCKED": 810, "RUNNABLE": 190},
    )
    assert calls(stacks.wall) == [("shop.Till::nextReceipt", 810), ("shop.Till::ring", 190)]


def test_the_stack_profiler_with_callers_lines_and_decimal_commas():
    (stack,) = stacks_of(
        "....[Thread state: TIMED_WAITING]....\n"
        " 50,0%  60,0% java.lang.Thread.sleep:-2\n              a.B.poll:12\n\n"
        " 30,0%  36,0% <stack is empty, everything is filtered?>\n  3,3%   4,0% <other>\n"
    ).wall
    assert [(x.method, x.line) for x in stack.frames] == [
        ("a.B::poll", 12),
        ("java.lang.Thread::sleep", None),
    ]
    assert (stack.weight, stack.state, stack.is_truncated) == (500, "TIMED_WAITING", True)


def test_the_summary_of_async_profiler():
    stacks = stacks_of(text_of("async-summary.txt"))
    assert (stacks.total, stacks.interval) == (2000, 10_000_000)
    assert calls(stacks.cpu)[1] == ("shop.SearchBench::top;shop.Search::rank", 720)
    assert calls(stacks.tops) == [("shop.Search::score", 1280), ("shop.Search::rank", 720)]


def test_a_flat_table_alone_has_no_callers():
    stacks = stacks_of("\n".join(text_of("async-summary.txt").splitlines()[-4:]))
    assert [(len(x.frames), x.weight, x.is_truncated) for x in stacks.cpu] == [
        (1, 1280, True),
        (1, 720, True),
    ]


def test_a_summary_in_a_log_takes_its_event_from_its_file():
    summary = text_of("async-summary.txt").replace("2000\n", "2000\nunknown_Java        : 3 (0.15%)\n")
    files = "\nAsync profiler results:\n  /x/shop.Bench.run-AverageTime/summary-wall.txt\n"
    stacks = stacks_of(f'{LOG}Secondary result "shop.Bench.run:async":\n{summary}{files}')
    assert (stacks.event, stacks.cpu, len(stacks.wall), stacks.wall_interval) == ("wall", (), 2, 10_000_000)


def test_a_summary_of_allocations_is_in_bytes():
    (stack,) = stacks_of("--- 4096 bytes (100.00%), 2 samples\n  [ 0] byte[]\n  [ 1] a.B.f\n").allocations
    assert (calls([stack]), stack.subject) == ([("a.B::f", 4096)], "byte[]")


@pytest.mark.parametrize("name", ["async-summary.txt", "stack-profiler.txt"])
def test_a_prefix_does_not_change_a_summary(name):
    text = text_of(name)
    assert stacks_of("".join(f"[info] {line}\n" for line in text.splitlines())) == stacks_of(text)


def test_a_result_file_after_a_log_leaves_its_stacks():
    result = (
        '[{"benchmark": "shop.Till.ring", "mode": "avgt", '
        '"primaryMetric": {"score": 737.1, "scoreError": 11.204, "scoreUnit": "ns/op"}}]'
    )
    trials = log_of(text_of("stack-profiler.txt") + result).trials
    assert [report.stacks.sampler for trial in trials for report in trial.reports] == ["stack"]
