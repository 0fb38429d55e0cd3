import re
import shutil
import subprocess
from functools import cache

import pytest
from msgspec import structs
from support import CAUSES, DATA, SAMPLES, analysis_of

from asmview.isa import x86
from asmview.isa.syntax import spelled, syntax_of
from asmview.model.code import NO_COMMENT, Instruction
from asmview.parse.listing.lines import cut_code

OTHER = {"att": "intel", "intel": "att"}


def instruction(text):
    code = cut_code(text)
    return Instruction(0, code.mnemonic, code.operands, None, 0, code.args, NO_COMMENT, ())


@cache
def recorded(syntax):
    paths = [*SAMPLES.glob("*.txt"), *CAUSES.glob("*.txt"), DATA / "vectors.hotspot17-intel.txt"]
    profiles = (each for path in paths for each in analysis_of(path.read_text(encoding="utf-8")).profiles)
    found = {op.instruction.text: op.instruction for x in profiles for body in x.bodies for op in body.ops}
    return [each for each in found.values() if syntax_of(each) == syntax]


@pytest.mark.parametrize(
    ("att", "intel"),
    [
        ("mov 0x10(%rbx,%rax,4),%ecx", "mov ecx,DWORD PTR [rbx+rax*4+0x10]"),
        ("movq $0x1,(%rax)", "mov QWORD PTR [rax],0x1"),
        ("lea 0x10(,%rax,8),%rdx", "lea rdx,[rax*8+0x10]"),
        ("movzbl 0x94(%rax),%r10d", "movzx r10d,BYTE PTR [rax+0x94]"),
        ("movslq %r9d,%rcx", "movsxd rcx,r9d"),
        ("cmovl %r9d,%eax", "cmovl eax,r9d"),
        ("shll %cl,(%rax)", "shl DWORD PTR [rax],cl"),
        ("vmovq %r14,%xmm4", "vmovq xmm4,r14"),
        ("vcvtsi2sdl -0x8(%rsp),%xmm1,%xmm0", "vcvtsi2sd xmm0,xmm1,DWORD PTR [rsp-0x8]"),
        ("vpaddd (%rax),%zmm1,%zmm0{%k1}{z}", "vpaddd zmm0{k1}{z},zmm1,ZMMWORD PTR [rax]"),
        ("fldl (%rsp)", "fld QWORD PTR [rsp]"),
        ("lock addl $0x0,-0x40(%rsp)", "lock add DWORD PTR [rsp-0x40],0x0"),
        ("cmpl $0x0,%gs:0x68", "cmp DWORD PTR gs:[0x68],0x0"),
        ("call *%r10", "call r10"),
        ("push $0x1", "push 0x1"),
        ("cltd", "cdq"),
    ],
)
def test_both_ways(att, intel):
    assert spelled(instruction(att), "intel").text == intel
    assert spelled(instruction(intel), "att").text == att


@pytest.mark.parametrize("text", ["fsubr %st,%st(1)", "mov 0x7f0010,%eax", "vcvtpd2psy (%rax),%xmm0"])
def test_what_cannot_be_converted_stays_and_says_so(text):
    spelling = spelled(instruction(text), "intel")

    assert (spelling.text, spelling.foreign) == (text, "att")


@pytest.mark.parametrize("text", ["ldr x0, [sp,#16]", "add w0, w1, #0x3", "b.ne 0x7f10", "ret"])
def test_aarch64_has_one_syntax(text):
    assert {spelled(instruction(text), syntax).text for syntax in OTHER} == {text}


@pytest.mark.parametrize("syntax", OTHER)
def test_there_and_back_keeps_the_meaning(syntax):
    def meaning(each):
        effect = x86.effect(each.mnemonic, each.args)
        operands = [structs.replace(arg, bits=0) for arg in each.args]
        return structs.replace(effect, memory=None), operands

    assert len(recorded(syntax)) > 300
    for each in recorded(syntax):
        there = instruction(spelled(each, OTHER[syntax]).text)
        assert meaning(instruction(spelled(there, syntax).text)) == meaning(each), each.text


@pytest.mark.parametrize("syntax", OTHER)
def test_an_assembler_makes_the_same_bytes_of_both(needs, syntax):
    def assembled(texts):
        command = [needs(shutil.which("llvm-mc"), "llvm-mc"), "-triple=x86_64", "-show-encoding"]
        done = subprocess.run(command, input="\n".join(x86.assembler(texts)), capture_output=True, text=True)
        assert done.stderr == ""
        return re.findall("encoding: (.*)", done.stdout)

    # [rax*1+0xc] is read as [rax+0xc], which is shorter.
    own = [x for x in recorded(syntax) if not re.search(r"\[\w+\*1|\(,%\w+,1\)", x.operands)]

    assert assembled([spelled(x, OTHER[syntax]).text for x in own]) == assembled([x.text for x in own])
