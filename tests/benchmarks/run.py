"""`make bench`: whole processes, as ratios to two baselines of the same run."""

import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ASMVIEW = Path(sys.executable).with_name("asmview")
HERE = Path(__file__).parent
SAMPLES = HERE.parents[1] / "samples"
RSS_BYTES = 1 if sys.platform == "darwin" else 1024
ROUNDS = 7
PASSES = 10
STACKS_CEILING = 2
IMPORT_FLOOR = "import lark, pydantic, rich.console, rich.table\nclass Point(pydantic.BaseModel): x: int"
REGEX_PASSES = rf"""
import re, sys
cut = re.compile(r'\s*([\d.]+%)?[\s╭╰│↘↗]*(?:(0x\w+):\s+(\S+)\s*([^;]*))?(;.*)?').match
for _ in range({PASSES}):
    with open(sys.argv[1], encoding='utf-8') as log:
        for line in log:
            cut(line).groups()
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def once(command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * RSS_BYTES / 1e6)


def measure(commands, rounds):
    """The commands take turns, so that a slow spell hits them all. Each one's best round counts."""
    results = [{name: once(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: min(result[name] for result in results) for name in commands}


def write(folder, call):
    """Another process makes the input: a child's peak memory starts at that of its parent."""
    path = Path(tempfile.mkdtemp(dir=folder)) / "report.txt"
    call = call.format(folder=repr(str(path.parent)))
    code = f"import inputs, pathlib; pathlib.Path({str(path)!r}).write_text(inputs.{call}, encoding='utf-8')"
    subprocess.run([sys.executable, "-c", code], cwd=HERE, check=True)
    return path


def speed(folder):
    log = write(folder, "long_log(4)")
    cost = measure(
        {
            "floor": [sys.executable, "-c", IMPORT_FLOOR],
            "regex": [sys.executable, "-c", REGEX_PASSES, log],
            "version": [ASMVIEW, "--version"],
            "pair": [ASMVIEW, "diff", SAMPLES / "hotspot.txt", SAMPLES / "graal.txt"],
            "saved": [ASMVIEW, "show", SAMPLES / "saved" / "dispatch.txt"],
            "one": [ASMVIEW, "show", log, "--benchmark", "demo3.Shapes"],
            "all": [ASMVIEW, "show", log, "--format", "json"],
        },
        ROUNDS,
    )
    floor, scan, size = cost["floor"], cost["regex"].seconds / PASSES, log.stat().st_size / 1e6
    print(f"import floor {floor.seconds:.2f} s; one regex pass over {size:.1f} MB {scan:.3f} s\n")
    rows = [
        ("--version", "version", cost["version"].seconds / floor.seconds, "floor", 0.7),
        ("diff of a usual pair", "pair", cost["pair"].seconds / floor.seconds, "floor", 1.6),
        ("a report with saved files", "saved", cost["saved"].seconds / floor.seconds, "floor", 5),
        ("one benchmark of the log", "one", (cost["one"].seconds - floor.seconds) / scan, "regex pass", 6),
        ("all of the log as JSON", "all", (cost["all"].seconds - floor.seconds) / scan, "regex pass", 22),
        ("memory for that", "all", (cost["all"].megabytes - floor.megabytes) / size, "input", 14),
    ]
    for title, name, ratio, base, ceiling in rows:
        amount = f"{cost[name].megabytes:.0f} MB" if base == "input" else f"{cost[name].seconds:.2f} s"
        print(f"{title:26}{amount:>8} {ratio:6.1f} × {base:12} at most {ceiling}")
    return all(ratio <= ceiling for *_, ratio, _, ceiling in rows)


def stacks(folder):
    """Beside async-profiler's converter, if JFR_CONVERTER names its jar. That only draws the two trees."""
    reports = [SAMPLES / "stacks" / f"app-pattern.{side}.txt" for side in "ab"]
    files = [folder / f"{side}.collapsed" for side in "ab"]
    for report, file in zip(reports, files, strict=True):
        file.write_bytes(gzip.decompress(next(report.with_suffix(".saved").glob("*/*.gz")).read_bytes()))
    commands = {
        "floor": [sys.executable, "-c", IMPORT_FLOOR],
        "diff of collapsed stacks": [ASMVIEW, "diff", *reports],
        "the same as a page": [ASMVIEW, "diff", *reports, "--format", "html"],
    }
    if jar := os.environ.get("JFR_CONVERTER"):
        commands["the converter's page"] = ["java", "-jar", jar, "--diff", *files, folder / "diff.html"]
    cost = measure(commands, ROUNDS)
    ratios = {title: each.seconds / cost["floor"].seconds for title, each in cost.items() if title != "floor"}
    print(f"\ncall stacks; the diff may take {STACKS_CEILING} × the floor")
    for title, ratio in ratios.items():
        print(f"{title:26}{cost[title].seconds:6.2f} s {ratio:6.1f} × floor")
    return ratios["diff of collapsed stacks"] <= STACKS_CEILING


def growth(folder):
    def made(call, *variants):
        return [write(folder, call.replace("VARIANT", str(each))) for each in variants or [None]]

    pair = [SAMPLES / "hotspot.txt", SAMPLES / "graal.txt"]
    cases = {
        "a log of 4 MB, as JSON": lambda n: ["show", *made(f"long_log({4 * n})"), "--format", "json"],
        "3,000 instructions": lambda n: ["show", *made(f"large_region({3000 * n})"), "--full"],
        "diff of two such regions": lambda n: [
            "diff",
            *made(f"large_region({3000 * n}, VARIANT)", 0, 1),
            "--asm",
        ],
        "300 inline frames": lambda n: ["show", *made(f"deep_stack({300 * n})"), "--by", "method"],
        "a loop of 2,000 instructions": lambda n: ["show", *made(f"long_loop({2000 * n})"), "--asm"],
        "400 unpaired benchmarks": lambda n: ["diff", *made(f"unpaired({400 * n}, VARIANT)", 0, 1)],
        "400 rows out of order": lambda n: ["show", *made(f"rows_out_of_order({400 * n})")],
        "--routine for 200 routines": lambda n: [
            "show",
            *made(f"many_routines({200 * n})"),
            "--routine",
            "part",
        ],
        "200 inlined or called": lambda n: ["diff", *made(f"many_routines({200 * n}, VARIANT)", True, False)],
        "6 runs": lambda n: ["diff", *pair * 3 * n],
        "a .perf file, 5 times over": lambda n: ["show", *made(f"saved_samples({{folder}}, {5 * n})")],
    }
    print("\nten times the input")
    ratios = []
    for title, arguments in cases.items():
        usual, large = measure({times: [ASMVIEW, *arguments(times)] for times in (1, 10)}, 2).values()
        time, memory = large.seconds / usual.seconds, large.megabytes / usual.megabytes
        print(
            f"{title:30}{usual.seconds:5.1f} → {large.seconds:4.1f} s ({time:.1f} ×) "
            f"{usual.megabytes:5.0f} → {large.megabytes:3.0f} MB ({memory:.1f} ×)"
        )
        ratios += [time, memory]
    return max(ratios) <= 10


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        within = [speed(Path(scratch)), stacks(Path(scratch)), growth(Path(scratch))]
    sys.exit(None if all(within) else "A figure is above its ceiling.")
