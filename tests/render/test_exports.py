import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from support import SAMPLES, analysis_of, jmh_log, stacks_of, text_of

from asmview import AsmviewError, api
from asmview.isa import ARCHITECTURES
from asmview.render.exports import folded, mca, speedscope


def test_folded_stacks_include_routines_without_a_listing_and_sum_to_the_whole():
    weights = dict(line.rsplit(" ", 1) for line in folded(analysis_of(text_of("hotspot.txt"))).splitlines())

    assert weights["drem"] == "7041"
    assert "demo.Blend::fill;demo.Blend$Tint::mix;demo.Blend$Tint::<init>" in weights
    assert sum(map(int, weights.values())) == pytest.approx(10000, abs=10)


def test_speedscope_has_a_profile_for_each_benchmark():
    file = json.loads(speedscope(analysis_of(text_of("suite.graal17.txt"))))

    assert [round(each["endValue"]) for each in file["profiles"]] == [100] * 3
    assert {index for each in file["profiles"] for stack in each["samples"] for index in stack} == set(
        range(len(file["shared"]["frames"]))
    )


def test_the_exports_carry_the_callers():
    analysis = stacks_of("t/B.parse;t/B.trim 3\nt/B.print;t/B.trim 1")
    file = json.loads(speedscope(analysis))
    (profile,), names = file["profiles"], [each["name"] for each in file["shared"]["frames"]]

    assert folded(analysis) == "t.B::run;t.B::parse;t.B::trim 7500\nt.B::run;t.B::print;t.B::trim 2500\n"
    assert [names[index] for index in profile["samples"][0]] == ["t.B::run", "t.B::parse", "t.B::trim"]
    assert profile["weights"] == [75, 25]


def test_stacks_that_are_thinner_than_a_weight_add_up_in_their_caller():
    thin = "".join(f"t/B.many;t/B.leaf{number} 1\n" for number in range(1000))
    lines = folded(stacks_of(f"{thin}t/B.wide 49000")).splitlines()

    assert sum(int(line.split()[-1]) for line in lines if "many" in line) == 200


@pytest.mark.parametrize("name", ["suite.graal17.txt", "stacks/one-gson.txt", "stacks/one-sleep.txt"])
def test_speedscope_fits_its_published_schema(needs, name):
    schema = json.loads(Path(needs(os.environ.get("SPEEDSCOPE_SCHEMA"), "SPEEDSCOPE_SCHEMA")).read_text())
    file = json.loads(speedscope(api.load([str(SAMPLES / name)])))
    validator = jsonschema.Draft7Validator(schema)

    assert list(validator.iter_errors(file)) == []
    assert not validator.is_valid(file | {"profiles": [{"type": "sampled"}]})


def test_mca_gets_labels_for_branches():
    lines = mca(analysis_of(text_of("graal.txt"))).splitlines()

    assert [line.strip() for line in lines[1:]] == [
        ".intel_syntax noprefix",
        ".L0:",
        "fprem",
        "fstsw ax",
        "test eax,0x400",
        "jne .L0",
        ".Lout:",
    ]


def test_mca_spells_a_direct_jump_as_llvm_does():
    assert "jmp .L0" in mca(analysis_of(jmh_log("50% inc %eax\nje 0x9000\n40% jmpq @0")))


def test_mca_needs_one_loop():
    with pytest.raises(AsmviewError, match="no loop is printed whole"):
        mca(analysis_of(jmh_log("50% ret")))
    with pytest.raises(AsmviewError, match="--benchmark"):
        mca(analysis_of(text_of("suite.graal17.txt")))


@pytest.mark.parametrize(
    "text",
    [
        *map(
            text_of,
            (
                "hotspot.txt",
                "shapes.graal17.txt",
                "vectors.hotspot21-nohsdis.txt",
                "windows-h-suffix-crlf.txt",
            ),
        ),
        jmh_log("30% ldr w1, [x22,#12]\nadrp x8, 0x3ff7af80000\ncbz w1, 0x9000\nbl 0x8000\n1% b.lt @0"),
    ],
    ids=["att", "intel", "decoded", "fcml", "aarch64"],
)
def test_llvm_mca_takes_every_instruction(needs, text):
    analysis = analysis_of(text)
    loop = analysis.profiles[0].loops[0]
    triple = ARCHITECTURES[loop.body.architecture].TRIPLE
    command = [
        needs(shutil.which("llvm-mca"), "llvm-mca"),
        f"-mtriple={triple}",
        "-iterations=1",
        f"-mcpu={'skylake' if triple == 'x86_64' else 'cortex-a57'}",
    ]

    done = subprocess.run(command, input=mca(analysis), capture_output=True, text=True)

    assert "error" not in done.stderr
    assert f"Instructions: {loop.length} " in " ".join(done.stdout.split())
