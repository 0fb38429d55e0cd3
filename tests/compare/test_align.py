from benchmarks.inputs import large_region
from support import compared, comparison_of, jmh_log


def rows_of(comparison):
    return [row for passage in comparison.passages for row in passage.rows()]


def changes(a, b):
    rows = rows_of(comparison_of(jmh_log(a), jmh_log(b), asm=True))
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
    pairs = [tuple(op and op.instruction.mnemonic for op in row.ops) for row in comparison.passages[0].rows()]

    assert ("call", "fprem") in pairs
    assert comparison.passages[0].part == "loop"


def test_every_instruction_is_in_exactly_one_row():
    comparison = compared("vectors.hotspot17.txt", "vectors.hotspot17-intel.txt", asm=True)

    in_a = sorted(row.ops[0] for row in rows_of(comparison) if row.ops[0])
    assert in_a == list(comparison.sides.a.clearest.bodies[0].ops)


def test_code_longer_than_a_window_still_aligns():
    rows = rows_of(comparison_of(large_region(5000), large_region(5000, variant=1), asm=True))

    assert sum(row.change == "same" for row in rows) > 4600
