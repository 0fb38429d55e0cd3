"""A JDK and jars for java.py."""

import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from support import SAMPLES

OWN_PROFILER = ("--", "-prof", "perfasm")
JAVA = Path(__file__).with_name("java.py").read_text(encoding="utf-8")


def make_jdk(home, log="hotspot.txt"):
    (home / "bin").mkdir(parents=True)
    (home / "bin/java").write_text(f"#!{sys.executable} -S\n{JAVA}", encoding="utf-8")
    (home / "bin/java").chmod(0o755)
    (home / "log").write_bytes((SAMPLES / log).read_bytes())
    return home


def add_tools(home, stacks, ending=""):
    """Makes it a full JDK, whose samplers take these collapsed stacks."""
    for name in ("javac", "jcmd"):
        script(home / f"bin/{name}{ending}", "exit 1")
    if ending:
        (home / f"bin/java{ending}").symlink_to("java")
    lines = ["# Call stacks of a recording, format 1", "# sampler: async", "# stacks: cpu", *stacks]
    (home / "stacks").write_text("\n".join([*lines, "# End of the stacks\n"]))
    return home


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def make_jar(path, benchmarks=None, release=8):
    benchmarks = benchmarks or {"demo.Blend.fill": {}}
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Main-Class: org.openjdk.jmh.Main\n")
        jar.writestr(
            "META-INF/BenchmarkList", "\n".join(entry(name, **own) for name, own in benchmarks.items())
        )
        jar.writestr("benchmarks.json", json.dumps(benchmarks))
        jar.writestr("demo/B_run_jmhTest.class", b"\xca\xfe\xba\xbe\0\0\0" + bytes([44 + release]))
    return path


def entry(name, forks=None, jvm=None, prepend=(), append=(), warmups=None, params=None, **_):
    def one(tag, value):
        return "E" if value is None else f"{tag} {len(str(value))} {value}"

    def counted(words):
        return " ".join([str(len(words)), *(f"{len(word)} {word}" for word in words)])

    owner, _, method = name.rpartition(".")
    fields = [one("S", each) for each in (owner, "generated", method, "AverageTime")]
    fields += ["E", "E", "E", one("I", warmups), *["E"] * 5, one("I", forks), "E", one("S", jvm), "E"]
    fields += [f"L {counted(words)}" if words else "E" for words in (prepend, append)]
    fields.append(f"M {len(params)}" if params else "E")
    fields += [f"{len(key)} {key} {counted(values)}" for key, values in (params or {}).items()]
    return " ".join(["JMH", *fields, "E"])


def commands(home):
    """java's arguments, for each run of JMH."""
    return [json.loads(line) for line in (home / "commands").read_text().splitlines()]


def edit_output(home, pattern, replacement):
    (home / "edit").write_text(json.dumps([pattern, replacement]))


def ends_soon(pid):
    for _ in range(200):
        try:
            os.kill(pid, 0)
            if " Z " in Path(f"/proc/{pid}/stat").read_text():
                return True
        except ProcessLookupError:
            return True
        except FileNotFoundError:
            pass
        time.sleep(0.05)
    return False


def git(folder, *words):
    settings = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(
        ["git", *settings, *words], cwd=folder, check=True, capture_output=True, text=True
    ).stdout
