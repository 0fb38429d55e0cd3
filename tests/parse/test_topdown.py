"""Today's perf stat: top-down levels, several kinds of core, threads, cgroups and summaries."""

import json

import pytest
from support import analysis_of, diff_of, text_of

HEADING = " Performance counter stats for 'x':\n\n"
TITLES = "retiring   bad speculation   frontend bound   backend bound"
LEVELS = {"retiring": 20, "bad speculation": 5, "front-end bound": 15, "back-end bound": 60}
TMA = {"tma_retiring": 20, "tma_bad_speculation": 5, "tma_frontend_bound": 15, "tma_backend_bound": 60}


def counters_of(text):
    (counters,) = analysis_of(text).counters
    return counters


def metrics(text):
    return {metric.name: round(metric.value, 2) for metric in counters_of(text).metrics}


@pytest.mark.parametrize(
    "text",
    [
        f"{TITLES}\n  20.0%   5.0%   15.0%   60.0%",
        f"{TITLES}\nS0-D0-C0  2  10.0%  5.0%  15.0%  70.0%\nS0-D0-C1  2  30.0%  5.0%  15.0%  50.0%",
        "#  time  " + " ".join(f"%  {x}" for x in TMA) + "\n  1.001141351   20.0   5.0   15.0   60.0",
        "TopdownL1 " + "\n".join(f"#  {value}.0 %  {name}" for name, value in TMA.items()),
        "PipelineL1 " + "\n".join(f"#  {value}.0 %  {name[4:]}" for name, value in TMA.items()),
        "2,000 topdown-retiring\n500 topdown-bad-spec\n1,500 topdown-fe-bound\n6,000 topdown-be-bound",
        "900,,slots,1000,100.00,," + "".join(f"\n,,,,,{value}.0,%  {name}" for name, value in TMA.items()),
        "\n".join(
            json.dumps({"metric-value": f"{x}.0", "metric-unit": f"%  {name}"}) for name, x in TMA.items()
        ),
    ],
)
@pytest.mark.parametrize("heading", ["", HEADING])
def test_levels_in_every_form(text, heading):
    assert metrics(heading + text).items() >= LEVELS.items()


def test_the_levels_of_the_busy_core_count_and_their_percentage_is_no_count_s():
    text = text_of("topdown-after-counters.txt")

    assert metrics(text)["retiring"] == 60
    assert counters_of(text).block.events["cpu_core/branch-misses/"].running == 99.6


def test_counts_go_on_after_a_metric_line():
    text = "9,000 slots # 44.0 % tma_backend_bound\n  # 0.31 stalled cycles per insn\n1,200 uops_issued.any\n"

    assert list(counters_of(HEADING + text).block.events) == ["slots", "uops_issued.any"]


def levels(seconds, **shares):
    lines = "\n".join(f"#  {value:.1f} %  tma_{name}" for name, value in shares.items())
    return f"{HEADING}TopdownL1 {lines}\n{seconds:.3f} seconds time elapsed\n"


@pytest.mark.parametrize(
    ("after", "kind"),
    [
        ({"retiring": 25, "bad_speculation": 55, "memory_bound": 10, "core_bound": 10}, "branches"),
        ({"retiring": 25, "bad_speculation": 5, "memory_bound": 60, "core_bound": 10}, "memory"),
        ({"retiring": 25, "bad_speculation": 5, "memory_bound": 10, "core_bound": 60}, "execution"),
        ({"retiring": 50, "bad_speculation": 10, "memory_bound": 20, "core_bound": 20}, "more-work"),
    ],
)
def test_a_level_that_takes_the_extra_time_is_the_cause(after, kind):
    before = levels(1, retiring=50, bad_speculation=10, memory_bound=20, core_bound=20)

    (finding,) = diff_of(before, levels(2, **after)).counters[0].findings

    assert (finding.kind, round(finding.part)) == (kind, 100)


@pytest.mark.parametrize(
    "text",
    [
        "9,000 armv8_a55/cycles/ (0.2%)\n4,000 armv8_a76/cycles/ (99.8%)\n"
        "1,000 armv8_a55/instructions/ (0.2%)\n"
        "8,000 armv8_a76/instructions/ (99.8%)",
        "4,000 cpu_atom/cycles/\n8,000 cpu_atom/instructions/\n9,000 cpu_core/L1-dcache-loads/",
        "9,000 cycles (2.00%)\n4,000 cycles (97.00%)\n"
        "<not supported> instructions\n8,000 instructions (97.00%)",
        "1,000 cycles:k\n3,000 cycles:u\n7,500 instructions:u\n500 instructions:k",
        "1,000 cycles:k\n4,000 cycles:u\n8,000 instructions:u",
        "java-1  3,000  cycles\nGC Thread#0-2  1,000  cycles\njava-1  8,000  instructions",
        "4,000  cycles   bench.slice  # 4.000 GHz\n8,000  instructions  bench.slice",
        "4000,,cycles,bench.slice,1000,100.00,,\n8000,,instructions,bench.slice,1000,100.00,,",
    ],
)
def test_counts_are_divided_only_by_their_like(text):
    assert metrics(HEADING + text)["instructions per cycle"] == 2


def test_user_counts_are_never_divided_by_kernel_counts():
    assert "instructions per cycle" not in metrics(HEADING + "4,000 cycles:k\n8,000 instructions:u")


def test_each_cgroup_is_a_block():
    blocks = analysis_of(HEADING + "4,000  cycles  a.slice\n9,000  cycles  b.slice").counters

    assert [(x.trial.label, x.block.events["cycles"].value) for x in blocks] == [
        ("a.slice", 4000),
        ("b.slice", 9000),
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"1.000100000  4,000  cycles\n#  time  counts unit events\n"
        f"2.000200000  5,000  cycles\n{HEADING}9,000  cycles",
        "1.000100000,4000,,cycles,9,100.00\n2.000200000,5000,,cycles,9,100.00\nsummary,9000,,cycles,18,100.00",
        "\n".join(
            f'{{"interval" : {time}.000100000, "counter-value" : "{count}.0", '
            '"event" : "cycles", "metric-value" : -nan}'
            for time, count in ((1, 4000), (2, 5000))
        ),
    ],
)
def test_intervals_and_their_summary_are_one_run(text):
    assert counters_of(text).block.events["cycles"].value == 9000
