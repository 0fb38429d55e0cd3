"""What the live tests share."""

import shlex
import subprocess

from support import SAMPLES

JAR = SAMPLES / "jmh/target/benchmarks.jar"
SOURCES = SAMPLES / "jmh/src/main/java"
ORDERS = (SOURCES / "shop/Orders.java").read_text(encoding="utf-8")
BUILD = f"javac --release 8 -d out Orders.java && cp {shlex.quote(str(JAR))} b.jar && jar uf b.jar -C out ."
BRIEF = ("--", "-f", "1", "-wi", "3", "-w", "300ms", "-i", "4", "-r", "300ms")
SHORT = (*BRIEF, "-jvmArgsAppend", "-Xms256m -Xmx256m -XX:+AlwaysPreTouch")


def build(folder, old, new):
    """Makes b.jar, with one edit in shop.Orders."""
    assert old in ORDERS
    (folder / "Orders.java").write_text(ORDERS.replace(old, new), encoding="utf-8")
    subprocess.run(BUILD, shell=True, cwd=folder, check=True, capture_output=True)
