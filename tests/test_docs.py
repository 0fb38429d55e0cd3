"""The examples in the docs are real. `make docs` rewrites their output."""

import doctest
import json
import re
import shlex
import shutil
import subprocess
from contextlib import nullcontext
from types import SimpleNamespace

import jsonschema
import pytest
from support import ROOT, SAMPLES, analysis_of, diff_of, keep_current, published, text_of

from asmview.causes.rules import KINDS
from asmview.cli.commands import app, dispatch
from asmview.counters.causes import COUNTER_KINDS
from asmview.experiments.recorder import Recording
from asmview.profile import problems
from asmview.profile.perfasm import problems as perfasm_problems
from asmview.report.schema import schema

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```console\n(?P<line>\$ asmview (?P<args>.*?)(?: \| (?P<filter>.*))?\n)(?s:.*?)```")
FOLDERS = {"tutorial.md": SAMPLES / "tutorial", "tutorial-change.md": SAMPLES / "receipt"}
SOURCE = re.compile(r"(?P<line>```(?:python|text|java|diff) (?P<path>\S+)\n)(?s:.*?)```")


def filtered(lines, command):
    """The lines that a shell would print."""
    match shlex.split(command):
        case ["cat"]:
            return lines
        case ["head", "-n", count]:
            return lines[: int(count)]
        case ["grep", pattern]:
            return [line for line in lines if re.search(pattern, line)]
        case ["sed", "-n", script]:
            first, last = re.fullmatch(r"/(.+)/,/(.+)/p", script).groups()
            kept, is_inside = [], False
            for line in lines:
                if is_inside or re.search(first, line):
                    kept.append(line)
                    is_inside = not (is_inside and re.search(last, line))
            return kept
    pytest.fail(f"no stand-in for {command}")


@pytest.fixture
def replay(monkeypatch):
    """record gets the logs of a real run of the same command. Without a control, the first is that."""

    def stored(plan, _listener):
        logs = sorted(plan.out.glob("*.txt"))
        tests = [log for log in logs if log.stem.endswith(("control", "experiment"))]
        first = [log for log in logs if log not in tests]
        own = [*first, *tests][-2:] if plan.is_experiment else first
        return Recording(dict.fromkeys(map(str, own)), [], [], False)

    def planned(_variants, _roles, _args, _goal, out, _sampler):
        experiment = SimpleNamespace(out=out, is_experiment=True)
        said = {"notes": [], "samplers": SimpleNamespace(words="")}
        return SimpleNamespace(out=out, is_experiment=False, experiment=lambda *_: experiment, **said)

    monkeypatch.setattr("asmview.cli.recording.variants_of", lambda *_: nullcontext())
    monkeypatch.setattr("asmview.cli.recording.plan", planned)
    monkeypatch.setattr("asmview.experiments.recorder.record", stored)
    monkeypatch.setattr("signal.signal", lambda *_: None)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_output_is_real(page, monkeypatch, capsys, replay):
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.chdir(FOLDERS.get(page.name, ROOT))

    def run(example):
        args = shlex.split(example["args"].partition(" -- ")[0])
        status, printed = dispatch([each for each in args if each != "2>&1"]), capsys.readouterr()
        assert status == ("FAILED" in printed.err), printed.err
        text = printed.out + (printed.err if "2>&1" in args else "")
        lines = filtered(text.splitlines(), example["filter"] or "cat")
        assert lines, example["line"]
        return f"```console\n{example['line']}" + "\n".join(lines).rstrip() + "\n```"

    def quote(block):
        return f"{block['line']}{(ROOT / block['path']).read_text(encoding='utf-8')}```"

    keep_current(page, SOURCE.sub(quote, EXAMPLE.sub(run, page.read_text(encoding="utf-8"))))


@pytest.mark.parametrize(
    ("page", "claims"),
    [
        ("tutorial.md", ["   Proved: with -XX:CompileCommand=inline"]),
        (
            "tutorial-change.md",
            ["calls java.lang.String::format in B", "→ shop.Receipts::line:17", "slower:10: not tripped"],
        ),
    ],
)
def test_the_output_bears_out_the_tutorial(page, claims):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    output = "".join(example[0] for example in EXAMPLE.finditer(text))

    assert [claim for claim in claims if claim not in output] == []


def test_the_tutorials_patches_apply_in_turn(tmp_path, needs):
    git, source = needs(shutil.which("git"), "git"), "samples/jmh/src/main/java/shop"
    shutil.copytree(ROOT / source, tmp_path / source)

    def applied(patch):
        subprocess.run([git, "apply", SAMPLES / "receipt" / patch], cwd=tmp_path, check=True)
        return (tmp_path / source / "Receipts.java").read_text(encoding="utf-8")

    assert "String.format" in applied("change.diff").splitlines()[17 - 1]
    assert "String.format" not in applied("cure.diff")


def test_python_example(monkeypatch):
    monkeypatch.chdir(ROOT)

    assert doctest.testfile(str(ROOT / "docs/commands.md"), module_relative=False, encoding="utf-8") == (0, 5)


def test_the_job_for_pull_requests_is_a_valid_workflow(needs):
    (job,) = re.findall(
        r"(?s)```yaml\n(.*?)```", (ROOT / "docs/pull-requests.md").read_text(encoding="utf-8")
    )

    done = subprocess.run(
        [needs(shutil.which("actionlint"), "actionlint"), "-"], input=job, capture_output=True, text=True
    )

    assert (done.returncode, done.stdout) == (0, "")


def test_links_lead_somewhere():
    def exists(page, path, anchor):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
        return anchor in slugs if anchor else target.exists()

    links = [
        (page, *link)
        for page in [*PAGES, SAMPLES / "README.md"]
        for link in re.findall(r"\]\((?!https:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8"))
    ]

    assert len(links) > 20
    assert [link for link in links if not exists(*link)] == []


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("README.md", KINDS),
        ("docs/analysis.md", KINDS),
        ("docs/counters.md", COUNTER_KINDS),
        ("docs/profiles.md", problems._RULES | perfasm_problems._RULES),
    ],
)
def test_every_kind_and_problem_is_documented(page, names):
    text = (ROOT / page).read_text(encoding="utf-8")

    assert [name for name in names if f"`{name}`" not in text] == []


def test_every_option_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    options = (each for command in app.commands.values() for each in command.params if each.opts[0][0] == "-")

    assert [each.opts for each in options if not re.search(rf"[` ]{each.opts[0]}\b", text)] == []


def test_schema_is_current_and_fits_the_output():
    keep_current(ROOT / "docs/schema.json", schema())
    validator = jsonschema.Draft202012Validator(json.loads(schema()))

    for a, b in (("hotspot.txt", "graal.txt"), ("walk.small-pages.txt", "walk.huge-pages.txt")):
        for result in (analysis_of(text_of(a)), diff_of(text_of(a), text_of(b), asm=True)):
            validator.validate(json.loads(published(result).model_dump_json()))
    assert not validator.is_valid({"schema": 1})
