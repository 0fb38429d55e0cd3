import pytest
from support import log_of, text_of


def values(block):
    return {name: count.value for name, count in (block.events | block.clocks).items()}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("walk.huge-pages.txt", {"task-clock": 1963.83, "cycles": None, "elapsed": 1.917}),
        ("walk.csv", {"task-clock": 3785.23, "page-faults": 262193, "cycles": None}),
        ("walk.jsonl", {"task-clock": 3938.451528, "cycles": None}),
        ("walk.interval.txt", {"page-faults": 262198}),
        ("perfstat-csv-decimal-comma.txt", {"task-clock": 2417.83, "cycles": 8834120577}),
        ("perfstat-hybrid-quoted.txt", {"cpu_core/cycles/": 28904117630, "cpu_atom/branch-misses/": None}),
    ],
)
def test_forms(name, expected):
    (block,) = log_of(text_of(name)).counters

    assert expected.items() <= values(block).items()


@pytest.mark.parametrize(
    "cycles", ["1,234,567", "1.234.567", "1 234 567", "1'234'567", "12,34,567", "1234567"]
)
@pytest.mark.parametrize("clock", ["1,234.50 msec", "1.234,50 msec", "1234.500000", "1,234,500,000"])
def test_locales(cycles, clock):
    (block,) = log_of(f"{clock} task-clock\n{cycles}      cycles   # 1,0 GHz\n").counters

    assert values(block) == {"task-clock": 1234.5, "cycles": 1234567}


@pytest.mark.parametrize(
    "line",
    [
        "12,,cycles,1.20%,378,49.50,,",
        "12;;cycles;1,20%;378;49,50",
        '"12","","cycles","1.20%","378","49.50"',
        "12\t\tcycles\t1.20%\t378\t49.50",
        "12 cycles # 1 GHz ( +- 1.20% ) (49.50%)",
        "12 cycles\n # 0.1 per insn ( +- 1.20% ) [49.50%]",
    ],
)
def test_noise_and_running_time(line):
    count = log_of(line).counters[0].events["cycles"]

    assert (count.value, count.noise, count.running) == (12, 1.2, 49.5)


@pytest.mark.parametrize(
    "text",
    [
        "real\t1m1.500s\nuser\t0m1.200s\nsys\t0m0.100s",
        "real 61,50\nuser 1,20\nsys 0,10",
        "1.20user 0.10system 1:01.50elapsed 2%CPU (0avgtext+0avgdata)k",
        "java -jar x.jar  1.20s user 0.10s system 2% cpu 1:01.50 total",
        "  61.50 real   1.20 user   0.10 sys",
    ],
)
def test_time(text):
    assert values(log_of(text).counters[0]) == {"elapsed": 61.5, "user": 1.2, "sys": 0.1}


def test_time_of_over_an_hour():
    (block,) = log_of("1.20user 0.10system 2:03:04elapsed 0%CPU (0avgtext+0avgdata)k").counters

    assert values(block)["elapsed"] == 2 * 3600 + 3 * 60 + 4


def test_blocks_keep_their_labels():
    assert [block.label for block in log_of(text_of("perfstat-two-kernels.txt")).counters] == [
        "Ядро 3.11.10",
        "Ядро 3.12.6",
    ]


def test_without_a_label_a_block_goes_by_its_command():
    assert log_of(text_of("walk.huge-pages.txt")).counters[0].label == "./walk huge"


def test_prof_perf_belongs_to_its_benchmark():
    log = log_of(text_of("copy.prof-perf.txt"))

    assert (log.counters, log.trials[0].counters[0].events["task-clock"].value) == ([], 5633.97)


@pytest.mark.parametrize(
    "row",
    [
        "3785.2, msec ,task-clock, 3785234309 ,49.50,0.970,CPUs utilized",
        "3785.2,msec,task-clock,3.785E+09,49.5,0.97,CPUs utilized,,",
        '"3,785.20",msec,task-clock,"3,785,234,309",49.5,0.97,CPUs utilized',
        "3.785,2;msec;task-clock;3,79E+09;49,5;0,97;CPUs utilized",
        "3.7852E+03\tmsec\ttask-clock\t3785234309.0\t4.95E+01\t0.97\tCPUs utilized",
        "1.5,CPU0,3785.2,msec,task-clock,3785234309,49.5,0.97,CPUs utilized",
    ],
)
def test_a_row_as_a_spreadsheet_saves_it(row):
    (block,) = log_of(row).counters
    count = block.events["task-clock"]

    assert (count.value, count.running, block.unread) == (3785.2, 49.5, ())
    assert count.rate == 0.97


def test_a_row_that_is_read_in_part_or_not_at_all_is_reported():
    (block,) = log_of(
        "1.5;MSEC.;task-clock;9;100\n12;;cycles;9;#REF!\n7;?;branches;9;100\n5;;faults"
    ).counters

    assert (values(block), block.unread) == ({"cycles": 12, "faults": 5}, (1, 2, 3))


def test_prose_is_no_count():
    assert log_of("3 times\n12 monkeys\n").counters == []


def test_a_count_that_cannot_be_read_is_reported():
    assert log_of("10 cycles\n2,000,000 !!\n5 instructions\n").counters[0].unread == (2,)


@pytest.mark.parametrize(
    "row",
    [
        "CPU{}  1,000  cycles",
        "S0-D0-C{}    2    1,000    cycles",
        "S{}  8  1,000  cycles",
        "N{},8,1000,,cycles,99,100.00,,",
    ],
)
def test_cores_sockets_and_nodes_are_summed(row):
    assert log_of(f"{row.format(0)}\n{row.format(1)}\n").counters[0].events["cycles"].value == 2000
