"""A stand-in for java and JMH. It makes up measured forks, and prints the log in its home as the profile.

The jar's benchmarks.json gives each benchmark its annotations and its time. A file in the home changes what
the stand-in does: see the names below.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
import zipfile
from itertools import pairwise, product
from pathlib import Path

args, home = sys.argv[1:], Path(__file__).parents[1]
TABLE = "# Run complete. Total time: 00:00:01\n\nBenchmark   {}Mode  Cnt  Score   Error  Units\n"


def values(name):
    return [word for before, word in pairwise(args) if before == name]


def option(name, default=()):
    return shlex.split(values(name)[0]) if name in args else list(default)


def chosen():
    code = Path(args[1].split(os.pathsep)[0])
    benchmarks = json.loads(((code if code.is_dir() else zipfile.Path(code)) / "benchmarks.json").read_text())
    words = [word for before, word in pairwise(args[1:]) if not before.startswith("-")]
    patterns = [word for word in words if not word.startswith(("-", "org.openjdk"))] or [""]
    return {name: own for name, own in benchmarks.items() if any(re.search(x, name) for x in patterns)}


def params_of(own):
    given = dict(text.split("=", 1) for text in values("-p"))
    return {x: given[x].split(",") if x in given else known for x, known in own.get("params", {}).items()}


def vm_options(own):
    options = option("-jvmArgsPrepend", own.get("prepend", ())) + option(
        "-jvmArgsAppend", own.get("append", ())
    )
    return " ".join(["-XX:+AlwaysPreTouch", *options])


def time_of(own, params):
    times = own.get("ns", 100)
    nanos = times[",".join(params.values())] if isinstance(times, dict) else times
    nanos *= float((home / "factor").read_text()) if (home / "factor").exists() else 1
    return nanos / (2 if "inline," in " ".join(args) else 1)


def fork(name, own, params, number):
    """The text of a measured fork, and its scores. `cold` is how many iterations it needs to warm up."""
    nanos, warmups = time_of(own, params), int(option("-wi", ["5"])[0])
    scores = [nanos * (1 + at % 2 / 100) * (2 if at < own.get("cold", 0) else 1) for at in range(warmups + 5)]
    lines = ["# JMH version: 1.37", "# VM version: JDK 17.0.1", "# VM invoker: jdk/bin/java"]
    lines += [f"# VM options: {vm_options(own)}", "# Measurement: 5 iterations, 400 ms each"]
    lines += ["# Threads: 1 thread", "# Benchmark mode: Average time, time/op", f"# Benchmark: {name}"]
    if params:
        lines.append(f"# Parameters: ({', '.join(map(' = '.join, params.items()))})")
    lines += ["", "# Fork: 1 of 1"]
    if number >= own.get("crashes_from", sys.maxsize):
        return [*lines, "# Warmup Iteration   1: <failure>\n\njava.lang.IllegalStateException: broken\n"], []
    lines += [f"# Warmup Iteration   {at}: {x:.3f} ns/op" for at, x in enumerate(scores[:warmups], 1)]
    lines += [f"Iteration   {at}: {x:.3f} ns/op" for at, x in enumerate(scores[warmups:], 1)]
    result = f'\nResult "{name}":\n  {sum(scores[warmups:]) / 5:.3f} ±(99.9%) 2.000 ns/op [Average]\n'
    return [*lines, result], scores[warmups:]


def measure(number):
    lines, rows, results = [], [], []
    for name, own in chosen().items():
        for combination in product(*params_of(own).values()):
            params = dict(zip(params_of(own), combination, strict=True))
            text, scores = fork(name, own, params, number)
            lines += text
            if scores:
                cells = [name.partition(".")[2], *params.values(), "avgt  5"]
                rows.append(f"{'  '.join(cells)}  {sum(scores) / 5:.3f} ± 2.000  ns/op\n")
                metric = {"score": sum(scores) / 5, "scoreError": 2.0, "scoreUnit": "ns/op"}
                metric |= {"scorePercentiles": {"50.0": 0}, "rawData": [scores]}
                result = {"benchmark": name, "mode": "avgt", "threads": 1, "params": params}
                results.append(result | {"primaryMetric": metric, "secondaryMetrics": {}})
    for file in values("-rff"):
        Path(file).write_text(json.dumps(results))
    return "\n".join([*lines, table(params, rows)])


def table(params, rows):
    return TABLE.format("".join(f"({name})  " for name in params)) + "".join(rows)


def profile():
    log = (home / ("experiment" if "inline," in " ".join(args) else "log")).read_text(encoding="utf-8")
    ((name, own),) = chosen().items()
    nanos = time_of(own, {x: known[0] for x, known in params_of(own).items()})
    nanos *= 3 if int(option("-wi", ["5"])[0]) < own.get("cold_under_perf", 0) else 1
    log = log.replace(re.search(r'Result ".*":\s+([0-9.]+)', log)[1], f"{nanos:.3f}")
    if logged := re.search(r"# Benchmark: \w+\.(.*)", log):
        log = log.replace(logged[1], name.partition(".")[2])
    if params := ", ".join(f"{x} = {known[0]}" for x, known in params_of(own).items()):
        log = log.replace(f"# Benchmark: {name}", f"# Benchmark: {name}\n# Parameters: ({params})")
        cells = [name.partition(".")[2], *(known[0] for known in params_of(own).values())]
        row = "  ".join([*cells, re.findall(r"avgt .*/op\n", log)[-1]])
        log = log.partition("# Run complete")[0] + table(params_of(own), [row])
    return log.replace("-XX:+AlwaysPreTouch", vm_options(own))


def call_stacks(profiler, number):
    """A measured fork that leaves a recording: the stacks in the home, beside a secret."""
    name, _, text = profiler.partition(":")
    options = dict(each.split("=", 1) for each in text.split(";"))
    assert Path(options.get("libPath") or options["configName"]).is_file()
    (benchmark,) = chosen()
    file = Path(options["dir"], f"{benchmark}-AverageTime", f"jfr-{options.get('event')}.jfr")
    file.parent.mkdir()
    file.write_text(f"FLR\0{os.environ.get('SECRET')}\n{(home / 'stacks').read_text()}")
    for flag in option("-jvmArgsPrepend"):
        if flag.startswith("-XX:CompileCommandFile="):
            (home / "printed").write_text(Path(flag.partition("=")[2]).read_text())
    heading = "Async" if name == "async" else "JFR"
    result = f'Secondary result "{benchmark}:{name}":\n{heading} profiler results:\n  {file}\n\n'
    return measure(number).replace("# Run complete", f"{result}# Run complete")


def hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    (home / "hanging").write_text(f"{child.pid} {os.getsid(0)}")
    os.kill(os.getppid(), signal.Signals[(home / "stop").read_text().split()[0]])
    time.sleep(60)


def run():
    with (home / "commands").open("a") as commands:
        print(json.dumps(args), file=commands)
    number = len((home / "commands").read_text().splitlines())
    if (home / "stop").exists() and number == int((home / "stop").read_text().split()[1]):
        hang()
    log = profile() if any("perfasm" in each for each in values("-prof")) else measure(number)
    if samplers := [each for each in values("-prof") if each.startswith(("async:", "jfr:"))]:
        log = call_stacks(samplers[0], number)
    if (home / "edit").exists():
        log = re.sub(*json.loads((home / "edit").read_text()), log, flags=re.S)
    sys.stdout.reconfigure(encoding="utf-8")
    print(log.replace("jdk/bin/java", str(home / "bin/java")), end="", flush=True)
    if (home / "killed").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    sys.exit(1 if (home / "error").exists() else 0)


if "-XX:+Nonsense" in args:
    sys.exit("Unrecognized VM option 'Nonsense'")
elif "recording.jfr" in args:
    Path(args[-1]).write_text(Path("recording.jfr").read_text().partition("\n")[2])
elif args[0].startswith("-agentpath:"):  # The stand-in for the library holds its version.
    library, _, command = args[0].removeprefix("-agentpath:").partition("=")
    print(Path(library).read_text() if command == "version" else "Profiling started", end="")
elif "-version" in args:
    print("    java.specification.version = 17\n    java.version = 17.0.1")
    print(f"     bool UseCompiler     = {str('-Xint' not in args).lower()}   {{product}}")
    if (home / "heap").exists():
        print(f"   size_t MaxHeapSize = {(home / 'heap').read_text()}   {{product}}")
    print(f"     intx TieredStopAtLevel = {1 if '-XX:TieredStopAtLevel=1' in args else 4}   {{product}}")
elif "-lp" in args:
    print("Benchmarks: ")
    for benchmark, declared in chosen().items():
        print(
            benchmark,
            *(f'  param "{x}" = {{{", ".join(y)}}}' for x, y in params_of(declared).items()),
            sep="\n",
        )
elif (home / "locked").exists():
    sys.exit("ERROR: Another JMH instance might be running. Unable to acquire the JMH lock, exiting.")
else:
    run()
