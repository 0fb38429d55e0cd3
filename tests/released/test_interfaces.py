"""What 4c8e9c9 released keeps working. Add to these tests, but never loosen them."""

import inspect
import json
from pathlib import Path

import pytest
from support import ROOT

import asmview as library
from asmview.cli.commands import app
from asmview.report.schema import schema

HERE = Path(__file__).parent
PAIR = ("samples/hotspot.txt", "samples/graal.txt")
SELECTION = {"--benchmark", "--param", "-o", "--output"}
FLAGS = {
    "show": {"--by", "--routine", "--asm", "--source", "--fork", "--format", *SELECTION},
    "diff": {"--a", "--b", "--asm", "--fail-on", "--format", *SELECTION},
    "export": {"--to", *SELECTION},
    "record": {"--jvm", "--out"},
    "doctor": {"--jvm"},
    "[SOURCE]": {"--asm", "--format", *SELECTION},
}
CONDITIONS = (
    "slower slower:5 slower:2.5% tier inlining implementation vectors allocation barriers bounds-checks "
    "null-checks type-checks safepoints spills locks more-work memory frontend branches paging off-cpu"
)


def offers(document):
    """Every path to a value in a JSON Schema, with each type and constant that it can have."""

    def walk(node, path, within=()):
        # A tree's type holds itself.
        if "$ref" in node and node["$ref"] not in within:
            yield from walk(document["$defs"][node["$ref"].rpartition("/")[2]], path, (*within, node["$ref"]))
        for choice in node.get("anyOf", ()):
            yield from walk(choice, path, within)
        if "type" in node:
            yield path, "type", node["type"]
        for value in node.get("enum", [node["const"]] if "const" in node else ()):
            yield path, "value", value
        for key, child in node.get("properties", {}).items():
            yield from walk(child, f"{path}.{key}", within)
        for key in node.get("required", ()):
            yield f"{path}.{key}", "always", True
        for part in ("items", "additionalProperties", "propertyNames"):
            if isinstance(node.get(part), dict):
                yield from walk(node[part], f"{path}[{part}]", within)

    return {each for number, top in enumerate(document["anyOf"]) for each in walk(top, str(number))}


def test_every_key_is_still_offered_with_its_types():
    released = offers(json.loads((HERE / "schema.json").read_text(encoding="utf-8")))
    today = offers(json.loads(schema()))
    paths = {path for path, _, _ in released}

    assert len(paths) > 250
    assert released - today == set()
    # A key that gains a type, such as null, breaks a script as surely as one that is gone.
    assert {each for each in today - released if each[0] in paths and each[1] == "type"} == set()


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_is_still_offered(command):
    options = app.commands[command].params

    assert FLAGS[command] <= {flag for option in options for flag in option.opts}


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["--version"], 0),
        (["show", *PAIR, "--by", "method", "--format", "markdown"], 0),
        (["show", PAIR[0], "--by", "line", "--format", "html"], 0),
        (["show", PAIR[0], "--by", "category", "--format", "text"], 0),
        *((["export", PAIR[1], "--to", target], 0) for target in ("speedscope", "folded", "mca")),
        (
            [
                "diff",
                PAIR[0],
                PAIR[0],
                *(f"--fail-on={each}" for each in CONDITIONS.split()),
                "--allow-unjudged",
            ],
            0,
        ),
        (["diff", *PAIR, "--fail-on", "inlining"], 1),
        (["diff", *PAIR[::-1], "--fail-on", "slower:5"], 1),
        (["diff", *PAIR, "--fail-on", "nonsense"], 2),
        (["show", "samples/missing.txt"], 2),
        (["show", "--nonsense"], 2),
        (["record", "samples/missing.jar"], 2),
    ],
)
def test_exit_statuses(asmview, args, status):
    assert asmview(*args).returncode == status


def test_python_functions_keep_their_parameters():
    load, diff = (inspect.signature(each).parameters for each in (library.load, library.diff))

    assert {"AsmviewError", "diff", "load"} <= set(library.__all__)
    assert (list(load)[:1], list(diff)[:3]) == (["source"], ["a", "b", "asm"])
    with pytest.raises(library.AsmviewError):
        library.load(ROOT / "missing.txt")


def test_python_results_have_the_json_keys_as_attributes():
    analysis = library.load(source=ROOT / PAIR[0])
    diff = library.diff(a=analysis, b=ROOT / PAIR[1], asm=True)
    profile, comparison = analysis.profiles[0], diff.comparisons[0]

    assert (profile.score.value, profile.regions[0].share) == (1216155.716, 70.41)
    assert profile.listings[1].instructions[0].address == int(
        analysis.model_dump(mode="json")["profiles"][0]["listings"][1]["instructions"][0]["address"], 16
    )
    assert comparison.findings[0].message.startswith("drem")
    assert [each.side for each in comparison.findings[0].evidence] == ["a", "b"]
    assert (comparison.routines[0].a.state, comparison.vector_bits.b) == ("called", 0)
    assert comparison.alignment[0].change in ("same", "operands", "changed", "added", "removed")
    assert json.loads(diff.model_dump_json())["schema"] == 1


def test_a_log_that_record_stored_still_opens():
    (profile,) = library.load(HERE / "Hash.c2-17.txt").profiles

    assert (profile.benchmark, profile.compiler, profile.event) == ("demo.Hash.digest", "c2", "cpu-clock")
    assert (profile.score.value, profile.samples, profile.regions[0].share) == (1942.44, 2893, 95.3)
    assert [each.code for each in profile.problems if each.code != "unresolved-symbols"] == ["no-hsdis"]
    assert any(listing.instructions for listing in profile.listings)
