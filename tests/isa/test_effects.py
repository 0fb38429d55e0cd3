import pytest
from msgspec import structs

from asmview.isa import aarch64, x86
from asmview.isa.decode import architecture_of_bytes, decode
from asmview.parse.listing.lines import cut_code


def effect(isa, text):
    code = cut_code(text)
    return isa.effect(code.mnemonic, code.args)


@pytest.mark.parametrize(
    ("att", "intel"),
    [
        ("movzbl 0x10(%rdx),%r11d", "movzx r11d,BYTE PTR [rdx+0x10]"),
        ("callq *%r10", "call r10"),
        ("jae 0x10", "jnb 10h"),
        ("cmovl %edi,%r8d", "cmovl r8d,edi"),
        ("cmpb $0x0,0x38(%r15)", "cmp BYTE PTR [r15+0x38],0x0"),
        ("lock addl $0x0,-0x40(%rsp)", "lock add DWORD PTR [rsp-0x40],0x0"),
    ],
)
def test_syntax_does_not_change_what_an_instruction_does(att, intel):
    first, second = (structs.replace(effect(x86, text), memory=None, bits=0) for text in (att, intel))

    assert first == second


@pytest.mark.parametrize(
    ("isa", "text", "bits", "lane_bits", "flops"),
    [
        (x86, "vpaddd %ymm1,%ymm2,%ymm3", 256, 32, 0),
        (x86, "vfmadd231pd %zmm1,%zmm2,%zmm3", 512, 64, 16),
        (x86, "mulps %xmm1,%xmm2", 128, 32, 4),
        (x86, "vmovdqu (%rsi),%xmm0", 128, 0, 0),
        (x86, "vaddsd %xmm1,%xmm2,%xmm3", 0, 0, 1),
        (x86, "vmovapd %xmm1,%xmm2", 0, 0, 0),
        (x86, "vxorpd %xmm1,%xmm1,%xmm1", 0, 0, 0),
        (x86, "vcvtdq2pd %xmm1,%xmm1", 0, 0, 0),
        (x86, "popcnt %rax,%rbx", 0, 0, 0),
        (aarch64, "fmla v0.4s, v1.4s, v2.4s", 128, 32, 8),
        (aarch64, "ldr q16, [x1, #16]", 128, 0, 0),
        (aarch64, "mov v0.16b, v1.16b", 0, 0, 0),
        (aarch64, "fadd d0, d1, d2", 0, 0, 1),
        (aarch64, "add z0.s, z1.s, z2.s", None, 32, 0),
    ],
)
def test_vectors(isa, text, bits, lane_bits, flops):
    found = effect(isa, text)

    assert (found.vector_bits, found.lane_bits, found.flops) == (bits, lane_bits, flops)


def test_decoding_drops_what_comes_before_it_is_in_step():
    movabs, increments = bytes.fromhex("49ba1122334455667788"), bytes.fromhex("ffc0" * 12)

    found = decode(x86, 0x1003, movabs[3:] + increments, in_step=False)

    assert {each.mnemonic for each in found} == {"inc"}
    assert found[0].address >= 0x100A


def test_a_jump_into_dropped_bytes_brings_them_back():
    found = decode(x86, 0x1000, bytes.fromhex("4883c001" * 8 + "75de"), in_step=False)

    assert [each.address for each in found] == list(range(0x1000, 0x1021, 4))


def test_aarch64_is_told_from_its_bytes():
    code = bytes.fromhex("1f2003d5 fd7bbfa9 00040091 c0035fd6")

    assert architecture_of_bytes([(0x1000, code)]) is aarch64
    assert [each.mnemonic for each in decode(aarch64, 0x1000, code, in_step=False)] == [
        "nop",
        "stp",
        "add",
        "ret",
    ]


@pytest.mark.parametrize(
    ("isa", "text", "step"),
    [
        (x86, "add $0x4,%eax", 4),
        (x86, "sub $0x4,%eax", -4),
        (x86, "add $0xfffffffc,%eax", -4),
        (x86, "dec %eax", -1),
        (x86, "add %ebx,%eax", None),
        (aarch64, "sub w0, w0, #0x4", -4),
    ],
)
def test_a_step_has_its_sign(isa, text, step):
    assert effect(isa, text).step == step
