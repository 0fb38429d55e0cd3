"""Which methods differ between two jars. The javap of JDK 17 printed side A, and that of JDK 25 side B."""

import re
import shutil
import zipfile

import msgspec
import pytest
from stand_ins import make_jar
from support import ROOT, SAMPLES, terminal_text

import asmview
from asmview import api
from asmview.model.edits import Edits, Method
from asmview.record.edits import edits_of
from asmview.record.jar import class_files, inspect
from asmview.record.javap import methods_in

A, B = (list(methods_in("shop.Cart", (ROOT / f"tests/record/cart.{x}.javap").read_text())) for x in "ab")


def test_only_edits_count_and_not_what_they_renumber():
    edits = edits_of(B, A, {each.name for each in B})

    assert [(x.name.partition("::")[2], x.lines, x.is_changed, x.size, x.other_size) for x in edits] == [
        ("added", (4,), True, 6, None),
        ("tax", (9,), False, 2, 2),
        ("tax", (10,), True, 4, 2),
        ("lock", (11,), True, 2, 2),
        ("<init>", (13,), True, 10, 10),
        ("lambda$added$0", (4,), True, 9, None),
    ]


def test_the_first_class_on_the_path_counts_and_none_that_depends_on_the_jvm(tmp_path):
    jars = [make_jar(tmp_path / name) for name in ("first.jar", "second.jar")]
    for jar in jars:
        with zipfile.ZipFile(jar, "a") as archive:
            for name in ("a/B", "a/B$1", "a/Cold", "a/C", "META-INF/versions/17/a/C"):
                archive.writestr(f"{name}.class", jar.stem)

    assert class_files(inspect(jars), {"a.B", "a.C"}) == {"a.B": b"first", "a.B$1": b"first"}


GUILTY = "invoice.SkuRules::isValid"


@pytest.fixture
def finding(tmp_path):
    """The first of a recorded pair, whose side B has this file of edits."""

    def stored(content):
        for side in "ab":
            name = f"app-pattern.{side}"
            shutil.copytree(SAMPLES / f"stacks/{name}.saved", tmp_path / f"{name}.saved")
            log = (SAMPLES / f"stacks/{name}.txt").read_bytes()
            (tmp_path / f"{name}.txt").write_bytes(f"# Recording: 5f-{side}\n".encode() + log)
        (tmp_path / "app-pattern.b.saved/changed-5f-b.json").write_bytes(content)
        sides = (asmview.load(tmp_path / f"app-pattern.{side}.txt") for side in "ab")
        return asmview.diff(*sides).comparisons[0].findings[0]

    return stored


def edits(*methods, against="5f-a"):
    return msgspec.json.encode(Edits(against, methods))


@pytest.mark.parametrize(("before", "has_grown"), [(325, True), (326, False), (None, False)])
def test_a_finding_names_the_changed_methods_on_its_path(finding, before, has_grown):
    found = finding(
        edits(Method(GUILTY, (), True, 340, before), Method("invoice.Other::run", (), True, 9, 8))
    )

    assert list(found.changed) == [GUILTY]
    assert f"The bytecode of {GUILTY} differs between the jars." in found.message
    assert ("340 bytes in B and 325 in A, and C2 inlines no more than 325." in found.message) == has_grown


@pytest.mark.parametrize(
    "content",
    [
        edits(Method(GUILTY, (), True, 9, 8), against="another"),
        edits(Method(GUILTY, tuple(range(99)), False, 9, 9), Method(GUILTY, (100,), True, 9, 8)),
        edits(Method(GUILTY, (), False, 9, 9), Method(GUILTY, (), True, 9, 8)),
        b'{"against": "5f-a", "meth',
        b'{"against": 1}',
    ],
    ids=["another jar", "an overload", "no lines", "cut", "strange"],
)
def test_no_change_is_claimed_without_proof(finding, content):
    found = finding(content)

    assert (list(found.changed), found.own.method) == ([], GUILTY)


@pytest.mark.parametrize("beside", ["", "app-lock.a"], ids=["alone", "in a suite"])
def test_an_even_slowdown_names_the_changed_methods_on_most_stacks(tmp_path, beside):
    log = (SAMPLES / "stacks/app-pattern.b.txt").read_text(encoding="utf-8")
    other = beside and (SAMPLES / f"stacks/{beside}.txt").read_text(encoding="utf-8")
    for side, text in {"a": log, "b": re.sub(r" 10(?=\d{3}\.)", " 15", log)}.items():
        shutil.copytree(SAMPLES / "stacks/app-pattern.b.saved", tmp_path / f"{side}.saved")
        (tmp_path / f"{side}.txt").write_text(f"# Recording: 5f-{side}\n{text}{other}", encoding="utf-8")
    changed = (Method(name, (), True, 9, 8) for name in (GUILTY, "invoice.Money::text"))
    (tmp_path / "b.saved/changed-5f-b.json").write_bytes(edits(*changed))

    result = api.diff_sources([str(tmp_path / f"{side}.txt") for side in "ab"], api.Request())

    text = " ".join(terminal_text(result).split())
    assert len(result.comparisons) == 1 + bool(beside)
    assert "No call stands out" in text and f"The bytecode of {GUILTY} differs between the jars." in text
