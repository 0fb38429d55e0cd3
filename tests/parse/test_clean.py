import html
import re

import pytest
from support import analysis_of, published, text_of

from asmview.sources.text import decode


def prefixed(prefix):
    return lambda text: "".join(
        prefix.format(n, n % 60) + line for n, line in enumerate(text.splitlines(True), 8)
    )


DAMAGE = {
    "sbt": prefixed("[info] "),
    "quoted": prefixed("> > "),
    "indented": prefixed("        "),
    "slashes": prefixed("// "),
    "javadoc": prefixed(" * "),
    "hashes": prefixed("# "),
    "semicolons": prefixed(";; "),
    "timestamp": prefixed("2026-01-02T03:04:{1:02}.{0:07}Z "),
    "job and step": prefixed("bench\tRun JMH\t[10:11:{1:02}] "),
    "line numbers": prefixed("{0:6}\t"),
    "colour": prefixed("\x1b[0m[\x1b[32minfo\x1b[0m] "),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "collapsed spaces": lambda text: re.sub(" +", " ", text),
    "trimmed lines": lambda text: "\n".join(map(str.strip, text.splitlines())),
    "entities": html.escape,
    "lost arrows": lambda text: re.sub("[╭╰│↘↗]", "", text),
    "ascii": lambda text: text.encode("ascii", "replace").decode(),
    "mojibake": lambda text: text.encode().decode("cp437"),
    "fenced": lambda text: f"Look at this:\n\n```text\n{text}```\n\nAny idea?\n",
    "fence on its lines": lambda text: f"```{text.rstrip()}```",
    "ellipsis": lambda text: text.replace("...", "…"),
}


def essence(text):
    analysis = published(analysis_of(text))
    return [
        (
            each.benchmark,
            each.score and each.score.value,
            [(routine.name, routine.state, routine.share) for routine in each.routines],
            [(op.address, op.mnemonic, op.share) for listing in each.listings for op in listing.instructions],
            [problem.code for problem in each.problems],
        )
        for each in analysis.profiles
    ] + [{name: count.value for name, count in each.events.items()} for each in analysis.counters]


@pytest.mark.parametrize("kind", DAMAGE)
@pytest.mark.parametrize(
    "name",
    ["hotspot.txt", "asm-lines-only-skid.txt", "table-rows-only-unknown.txt", "waiting.txt", "walk.csv"],
)
def test_damage_changes_nothing(name, kind):
    assert essence(DAMAGE[kind](text_of(name))) == essence(text_of(name)) != []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding_changes_nothing(encoding):
    text = text_of("graal.txt")

    assert essence(decode("test", [text.encode(encoding, "replace")]).text) == essence(text)


def test_escape_sequences_do_not_survive():
    (profile,) = analysis_of(" 50.00%  libc.so.6  a\x1b]0;title\x07b\x1b[2Jc\x9b&#27;d\u202e\n").profiles

    assert profile.regions[0].symbol == "abc\ufffdd\ufffd"
