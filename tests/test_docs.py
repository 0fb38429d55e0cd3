"""The examples in the docs are real. `make docs` rewrites their output."""

import doctest
import json
import re
import shlex

import jsonschema
import pytest
from click.testing import CliRunner
from support import ROOT, analysis_of, diff_of, keep_current, published, text_of

from asmview.cli import app
from asmview.findings.counter_causes import COUNTER_KINDS
from asmview.findings.kinds import KINDS
from asmview.report.schema import schema

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"```console\n(?P<line>\$ asmview (?P<args>.*?)"
    r"(?: \| head -n (?P<lines>\d+)| \| (?P<first>sed -n '/\^1\\\./,/\^\$/p'))?\n)(?s:.*?)```"
)
SOURCE = re.compile(r"(?P<line>```(?:python|text|java) (?P<path>\S+)\n)(?s:.*?)```")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_output_is_real(page, monkeypatch):
    monkeypatch.chdir(ROOT)

    def run(example):
        done = CliRunner().invoke(app, shlex.split(example["args"]), env={"COLUMNS": "100"})
        assert done.exit_code == 0, done.exception
        lines = done.stdout.splitlines(keepends=True)[: example["lines"] and int(example["lines"])]
        if example["first"]:  # The first finding, down to the blank line after it.
            lines = lines[next(place for place, line in enumerate(lines) if line.startswith("1.")) :]
            lines = lines[: lines.index("\n")]
        return f"```console\n{example['line']}{''.join(lines)}```"

    def quote(block):
        return f"{block['line']}{(ROOT / block['path']).read_text(encoding='utf-8')}```"

    keep_current(page, SOURCE.sub(quote, EXAMPLE.sub(run, page.read_text(encoding="utf-8"))))


def test_python_example(monkeypatch):
    monkeypatch.chdir(ROOT)

    assert doctest.testfile(str(ROOT / "docs/commands.md"), module_relative=False, encoding="utf-8") == (0, 3)


def test_links_lead_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\((?!https:)([\w./-]+)", page.read_text(encoding="utf-8"))
    ]

    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []


def test_every_kind_of_finding_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)

    assert [kind for kind in (*KINDS, *COUNTER_KINDS) if f"`{kind}`" not in text] == []


def test_schema_is_current_and_fits_the_output():
    keep_current(ROOT / "docs/schema.json", schema())
    validator = jsonschema.Draft202012Validator(json.loads(schema()))

    for a, b in (("hotspot.txt", "graal.txt"), ("walk.small-pages.txt", "walk.huge-pages.txt")):
        for result in (analysis_of(text_of(a)), diff_of(text_of(a), text_of(b), asm=True)):
            validator.validate(json.loads(published(result).model_dump_json()))
    assert not validator.is_valid({"schema": 1})
