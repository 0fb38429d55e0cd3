"""A stand-in for java and JMH. It prints the log in its home, with the header that JMH would give it.

A file in the home changes what it does: see the names below.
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
from itertools import pairwise
from pathlib import Path

args, home = sys.argv[1:], Path(__file__).parents[1]


def option(name, default=()):
    return shlex.split(args[args.index(name) + 1]) if name in args else list(default)


def chosen():
    forks = json.loads(zipfile.ZipFile(args[1]).read("forks.json"))
    pairs = pairwise(args[1:])
    patterns = [word for before, word in pairs if not before.startswith("-") and not word.startswith("-")]
    return {name: fork for name, fork in forks.items() if any(re.search(x, name) for x in patterns or [""])}


def run(log):
    trial, complete, table = log.partition("# Run complete.")
    table, rows = re.split(r"(?<= Units\n)", table) if complete else ("", "")
    logged = re.search(r"# Benchmark: \w+\.(.*)", trial)
    for name, fork in chosen().items():
        options = option("-jvmArgsPrepend", fork.get("prepend", ())) + option(
            "-jvmArgsAppend", fork.get("append", ())
        )
        text = trial.replace("jdk/bin/java", str(home / "bin/java"))
        text = text.replace("-XX:+AlwaysPreTouch", " ".join(["-XX:+AlwaysPreTouch", *options]))
        short = name.partition(".")[2]
        if "broken" in name:
            print(text.partition("# Warmup Iteration")[0].replace(logged[1], short), end="")
            print("# Warmup Iteration   1: <failure>\n\njava.lang.IllegalStateException: broken\n")
        else:
            print(text.replace(logged[1], short) if logged else text, end="")
            table += rows.replace(logged[1], short) if logged else ""
    print(complete + table, end="", flush=True)


if "-XX:+Nonsense" in args:
    sys.exit("Unrecognized VM option 'Nonsense'")
elif "-version" in args:
    print("    java.specification.version = 17\n    java.version = 17.0.1")
    print(f"     bool UseCompiler     = {str('-Xint' not in args).lower()}   {{product}}")
    print(f"     intx TieredStopAtLevel = {1 if '-XX:TieredStopAtLevel=1' in args else 4}   {{product}}")
elif "-l" in args:
    print("Benchmarks: ", *chosen(), sep="\n")
elif (home / "locked").exists():
    sys.exit("ERROR: Another JMH instance might be running. Unable to acquire the JMH lock, exiting.")
elif (home / "endless").exists():
    fork = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    print(f"# Benchmark: demo.Blend.fill\nfork {fork.pid} {os.getsid(0)}\n# Fork: 1 of 1", flush=True)
    fork.wait()
else:
    with (home / "commands").open("a") as commands:
        print(json.dumps(args[2:]), file=commands)
    is_experiment = "inline," in " ".join(args)
    for file in option("-rff", [f"{home}/jmh-result.json"] if "-rf" in args else []):
        Path(file).write_text("experiment" if is_experiment else " ".join(chosen()))
    if is_experiment and (home / "stop").exists():
        os.kill(os.getppid(), signal.SIGTERM)
        time.sleep(60)
    sys.stdout.reconfigure(encoding="utf-8")
    run((home / ("experiment" if is_experiment else "log")).read_text(encoding="utf-8"))
    if (home / "killed").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    sys.exit(1 if (home / "error").exists() else 0)
