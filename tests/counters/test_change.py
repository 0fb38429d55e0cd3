import pytest
from support import analysis_of, diff_of, jmh_log, kinds, published, text_of

from asmview import api
from asmview.counters.forks import per_operation

BASE = {"cycles": 1e9, "instructions": 2e9, "stalled-cycles-frontend": 1e8, "branch-misses": 1e6}


def block(**changes):
    counts = BASE | {name.replace("_", "-"): value for name, value in changes.items()}
    return "".join(f"{value:,.0f} {name}\n" for name, value in counts.items())


def compared(a, b):
    return diff_of(a, b).counters[0]


def test_two_kernels_point_at_memory():
    first, second = text_of("perfstat-two-kernels.txt").split("Ядро 3.12.6")

    comparison = compared(first, second)

    assert comparison.verdict == "B takes 298 G more cycles (+4.0%) for the same instructions"
    assert [(round(term.cause.amount / 1e8) / 10, term.cause.estimate) for term in comparison.account] == [
        (261, False),
        (6.5, False),
        (4.4, True),
    ]
    assert kinds(comparison) == ["memory"]
    assert "dTLB-load-misses" in comparison.findings[0].message
    assert "transparent_hugepage" in comparison.findings[0].message


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"cycles": 1.5e9, "instructions": 3e9, "stalled_cycles_frontend": 1.5e8}, ["more-work"]),
        ({"cycles": 1.2e9, "branch_misses": 1e7}, ["branches"]),
        ({"cycles": 1.2e9, "stalled_cycles_frontend": 3e8}, ["frontend"]),
        ({"cycles": 1.2e9}, []),
        ({"cycles": 1.01e9, "branch_misses": 2e6}, []),
    ],
)
def test_causes(changes, expected):
    assert kinds(compared(block(), block(**changes))) == expected


def test_waiting():
    assert kinds(compared("real 2.00\nuser 1.90\nsys 0.10", "real 5.00\nuser 1.90\nsys 0.10")) == ["off-cpu"]


@pytest.mark.parametrize(
    ("name", "expected"), [("walk.small-pages.txt", ["paging"]), ("walk.huge-pages-again.txt", [])]
)
def test_repeats_tell_a_change_from_noise(name, expected):
    assert kinds(compared(text_of(name), text_of("walk.huge-pages.txt"))) == expected


def test_prof_perf_is_compared_per_operation():
    def run(score):
        stats = f'Secondary result "t.B.run:perf":\nPerf stats:\n{block()}1.000000000 seconds time elapsed\n'
        return jmh_log(score=f"{score}.000 ±(99.9%) 1.000 ns/op") + stats

    assert compared(run(100), run(200)).verdict.startswith("B takes 100 more cycles per operation (+100.0%)")


def test_perfnorm_pairs_by_parameters_beside_the_profile():
    def suite(*cycles):
        logs = (
            jmh_log("90% ret", parameters=f"# Parameters: (n = {n})")
            + f'Secondary result "t.B.run:cycles":\n  {each}.000 #/op\n'
            for n, each in cycles
        )
        return analysis_of("".join(logs))

    diff = api.diff(suite((1, 10), (2, 20)), suite((2, 40), (1, 10)))

    assert len(diff.comparisons) == 2
    assert [(each.params["n"], each.events["cycles"].b) for each in published(diff).counters] == [
        ("1", 10),
        ("2", 40),
    ]


def timed(milliseconds, cycles="cycles", count=3e9, more=""):
    return (
        f"{milliseconds}.00 msec task-clock\n{count:,.0f} {cycles}\n"
        f"{more}{milliseconds / 1000} seconds time elapsed\n"
    )


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("cycles", "cycles:u", "A counted user and kernel mode and B user mode only"),
        ("cpu_core/cycles/", "cpu_atom/cycles/", "A was counted mostly on cpu_core and B on cpu_atom"),
    ],
)
def test_unlike_counts_are_not_subtracted(first, second, reason):
    comparison = compared(timed(1000, first), timed(1000, second, 1e9))

    assert comparison.verdict == "inconclusive: +0.0% in elapsed time is inside the noise"
    assert comparison.explanation.startswith(reason)
    assert "GHz" not in "".join(comparison.notes)


def test_a_slower_clock_is_said_first():
    comparison = compared(timed(1000), timed(2000, count=3.3e9))

    assert comparison.explanation.startswith(
        "CPU time changes by +100.0%, mostly because the CPU ran at 3.00 GHz in A and 1.65"
    )


def test_user_cycles_give_no_clock_when_the_kernel_took_time():
    def clocks(system):
        text = timed(1000, "cycles:u") + f"{1 - system} seconds user\n{system} seconds sys\n"
        return [each.value for each in analysis_of(text).counters[0].metrics if each.name == "clock"]

    assert (clocks(0.01), clocks(0.5)) == ([3.0], [])


def test_the_counters_of_forks_are_averaged():
    def run(*cycles):
        forks = (f"Perf stats:\n{block(cycles=each)}1.000000000 seconds time elapsed\n" for each in cycles)
        return jmh_log() + 'Secondary result "t.B.run:perf":\n' + "".join(forks)

    (comparison,) = diff_of(run(1e9, 3e9), run(5e9, 7e9)).counters

    assert [count.value for count in comparison.events["cycles"]] == [2e9, 6e9]


def test_major_faults_are_the_cause_and_the_wait_is_their_consequence():
    def run(major, elapsed):
        return (
            f"100.00 msec task-clock\n50 minor-faults\n{major} major-faults\n{elapsed} seconds time elapsed\n"
        )

    (finding,) = compared(run(0, "0.100000000"), run(9000, "0.900000000")).findings

    assert (finding.kind, round(finding.part)) == ("paging", 100)
    assert "from disk" in finding.message


def test_minor_faults_are_paging():
    def run(minor, milliseconds):
        return f"{minor} minor-faults\n{milliseconds / 1000} seconds time elapsed\n"

    assert kinds(compared(run(100, 1000), run(400000, 2000))) == ["paging"]


def test_instructions_inside_a_wide_noise_are_not_called_the_same():
    def run(cycles, instructions):
        return f"{cycles} cycles ( +- 0.10% )\n{instructions} instructions ( +- 20.00% )\n"

    assert compared(run(1000000, 800000), run(2000000, 1100000)).verdict.endswith("is inside the noise")


@pytest.mark.parametrize(("header", "cycles"), [("1 thread", 400), ("4 threads", 100)])
def test_totals_are_divided_by_the_operations_of_all_threads(header, cycles):
    counts = f"Perf stats:\n{block(cycles=4e9)}1.000000000 seconds time elapsed\n"
    log = jmh_log(header=f"# Threads: {header}") + 'Secondary result "t.B.run:perf":\n' + counts
    (counted,) = analysis_of(log).counters

    assert per_operation(counted.trial, counted.block).events["cycles"].value == pytest.approx(cycles)


@pytest.mark.parametrize(("after", "is_real"), [(1040, False), (1050, True)])
def test_a_change_has_to_pass_three_standard_errors(after, is_real):
    def run(cycles):
        return f"{cycles}000 cycles ( +- 1.00% )\n2000000 instructions ( +- 0.10% )\n"

    assert compared(run(1000), run(after)).significant is is_real


def test_the_account_adds_up_with_what_is_unexplained_and_counts_no_cycle_twice():
    a = block(stalled_cycles_backend=2e8, cache_misses=1e6)
    b = block(cycles=1.5e9, stalled_cycles_backend=5e8, cache_misses=3e6, branch_misses=3.5e6)

    comparison = compared(a, b)

    within = {term.cause.name: term.cause.within for term in comparison.account if term.cause.within}
    assert within == {"last-level cache misses": "back-end stalls"}
    assert (comparison.unexplained.cause.amount, comparison.unexplained.part) == (1.5e8, 30)


def test_estimates_that_exceed_the_change_are_said_to():
    rest = compared(block(), block(cycles=1.1e9, branch_misses=11e6)).unexplained

    assert (rest.part, rest.cause.arithmetic) == (-100, "the rows above claim too much")


def test_a_change_inside_the_noise_leaves_nothing_unexplained():
    assert compared(block(), block(cycles=1.001e9)).unexplained is None
