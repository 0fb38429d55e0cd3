from benchmarks.inputs import large_region
from support import compared, comparison_of, jmh_log


def changes(a, b):
    rows = comparison_of(jmh_log(a), jmh_log(b), asm=True).alignment
    return [(row.change, row.registers_only) for row in rows]


def test_syntax_addresses_and_pointers_are_ignored():
    att = "9% mov 0x10(%rbx,%rax,4),%ecx\nmovabs $0x7f1100000000,%r10\nadd $0xffffffff,%eax\njne 0x9000"
    intel = "9% mov ecx,dword ptr [rbx+rax*4+10h]\nmov r10,7f2200000000h\nadd eax,0ffffffffh\njne 8000h"

    assert changes(att, intel) == [("same", True)] * 4


def test_other_registers_are_told_from_other_constants():
    assert changes("9% add $0x1,%eax\nshl $0x2,%eax\nret", "9% add $0x1,%ebx\nshl $0x3,%eax\nnop\nret") == [
        ("operands", True),
        ("operands", False),
        ("added", False),
        ("same", True),
    ]


def test_the_call_to_drem_stands_opposite_fprem():
    comparison = compared("hotspot.txt", "graal.txt", asm=True)
    pairs = [tuple(op and op.instruction.mnemonic for op in row.ops) for row in comparison.passages[0].rows]

    assert ("call", "fprem") in pairs
    assert comparison.passages[0].title.startswith("Hottest loop")


def test_every_instruction_is_in_exactly_one_row():
    comparison = compared("vectors.hotspot17.txt", "vectors.hotspot17-intel.txt", asm=True)

    in_a = sorted(row.a for row in comparison.alignment if row.a)
    assert in_a == [op.instruction.address for op in comparison.sides[0].first.bodies[0].ops]


def test_code_longer_than_a_window_still_aligns():
    rows = comparison_of(large_region(5000), large_region(5000, variant=1), asm=True).alignment

    assert sum(row.change == "same" for row in rows) > 4600
