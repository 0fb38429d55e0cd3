"""Other disassemblers, newer JDKs and macOS. These listings are constructed, not recorded."""

import pytest
from support import RULE, jmh_log, profile_of, report_of

from asmview.code.names import native_symbol
from asmview.parse.jmh.symbols import parse_row, parse_title

START = 0x7F31A41C2A50


def lines(*code):
    """Each is an offset and an instruction."""
    return "".join(f"  10.00%    {START + at:#018x}:   \t{text}\n" for at, text in code)


def targets(text):
    ops = profile_of(text).bodies[0].ops
    return [op.destination - START for op in ops if op.destination is not None]


@pytest.mark.parametrize(
    "jumps",
    [
        ("je\t0x5", "callq\t-0x100d", "jl\t-0xf"),
        (f"je\t\t{START + 13:#x}", f"callq\t\t{START - 0x1000:#x}", f"jl\t\t{START:#x}"),
    ],
    ids=["LLVM", "capstone"],
)
def test_x86_jumps_count_from_their_end_which_the_last_line_does_not_show(jumps):
    text = lines((0, "cmpl\t%ecx, %edi"), *zip((2, 8, 13), jumps, strict=True))

    assert targets(text) == [13, -0x1000, 0]
    assert [loop.share for loop in profile_of(text).loops] == [40]


def test_aarch64_jumps_count_from_their_start():
    text = lines((0, "cmp\tw1, #0x3"), (4, "tbz\tw0, #0x3, #0x8"), (8, "bl\t#0x100"), (12, "b.lt\t#-0xc"))

    assert targets(text) == [12, 0x108, 0]


def test_one_target_that_is_cut_short_makes_no_distances_of_the_others():
    text = "".join(
        f"  10.00%  {0x2A5C000 + 2 * at:#x}: jne {to}\n"
        for at, to in enumerate(["0x2a5c000", "0x2a", "0x2a5c002"])
    )

    assert [op.leads_to for op in profile_of(text).bodies[0].ops] == [0, None, 1]


def test_a_prefix_before_a_tab_is_part_of_its_instruction():
    (op,) = profile_of(lines((0, "lock\t\tcmpxchgq\t%r10, (%rsi)"))).bodies[0].ops

    assert op.effect.atomic


@pytest.mark.parametrize("place", ["0x000000010f4c2a18: ", ""])
def test_shares_and_frames_count_without_instructions(place):
    text = f"41,20%    {place};*iaload\n; - shop.Shelf::at@6 (line 19)\n; - shop.Stock::count@12 (line 55)\n"
    profile = profile_of(text)

    assert (profile.by_name["shop.Shelf::at"].share, profile.vector_bits) == (41.2, None)


@pytest.mark.parametrize(
    ("name", "jdk25", "jdk26", "jdk27"),
    [
        ("log", "dlog", "Stub Generator dlog_stub", "dlog_stub (stub gen)"),
        ("call_stub", "call_stub", "Stub Generator call_stub_stub", "call_stub_stub (stub gen)"),
        ("mulAdd", "mulAdd", "Stub Generator mulAdd_stub", "mulAdd_stub (stub gen)"),
        ("allocation", "C2 Runtime new_array", "C2 Runtime new_array_blob", "new_array_blob (C2 runtime)"),
        ("monitor", *2 * ["C1 Runtime monitorenter_blob"], "monitorenter_blob (C1 runtime)"),
        ("ic_miss", *2 * ["Shared Runtime ic_miss_blob"], "ic_miss_blob (shared runtime)"),
    ],
)
def test_a_stub_has_one_name_on_every_jdk(name, jdk25, jdk26, jdk27):
    printed = [prefix + each for each in (jdk25, jdk26, jdk27) for prefix in ("", "StubRoutines::")]

    assert {native_symbol(each).name for each in printed} == {name}


@pytest.mark.parametrize("stub", ["Stub Generator dlog_stub", "dlog_stub (stub gen)"])
def test_the_header_and_the_call_of_a_stub(stub):
    header = f"StubRoutines::{stub} [0x00007f00, 0x00007f80] (128 bytes)\n"
    text = f" 1.00%  0x00007e00: ret\n{header} 9.00%  0x00007f00: ret\n"
    group = stub.replace("dlog_stub", "final_blob")
    (call,) = profile_of(jmh_log(f"9% call Stub::{stub} ; {{runtime_call {group}}}")).bodies[0].ops
    (unnamed,) = profile_of(jmh_log(f"9% call 0x7f00 ; {{runtime_call {group}}}")).bodies[0].ops

    assert (profile_of(text).by_name["log"].share, call.callee, unnamed.callee) == (9, "log", None)


@pytest.mark.parametrize(
    "code",
    [
        """1% mov DWORD PTR [rbx],edx
        1% xor rbp,r13
        1% shr rbp,0x14
        1% je @10
        1% mov rbp,rbx
        1% shr rbp,0x9
        1% add rbp,QWORD PTR [r15+0x50]
        1% cmp BYTE PTR [rbp+0x0],0xff
        1% jne @10
        1% mov BYTE PTR [rbp+0x0],0x0
        1% inc r8d""",
        """1% str w2, [x1]
        1% eor x10, x1, x2
        1% lsr x10, x10, #20
        1% cbz x10, @9
        1% lsr x10, x1, #9
        1% ldr x11, [x28, #80]
        1% ldrb w8, [x10, x11]
        1% tbz w8, #0, @9
        1% strb wzr, [x10, x11]
        1% add w3, w3, #1""",
    ],
    ids=["x86", "AArch64"],
)
def test_g1_reads_its_card_table_from_the_thread_from_jdk_26(code):
    store, *barrier, after = (op.category for op in profile_of(jmh_log(code)).bodies[0].ops)

    assert (store, set(barrier), after) == ("memory", {"GC barriers"}, "integer")


@pytest.mark.parametrize(
    ("source", "symbol"),
    [("0x1139f4c25", "[unknown]"), ("dyld", "dyld3::find(char const**, int) const"), ("dyld", "0x1092488f0")],
)
def test_the_sources_of_dtraceasm(source, symbol):
    owners = parse_title(f"{source}, {symbol}"), parse_row(f"{source}  {symbol}")

    assert [(owner.source, owner.symbol) for owner in owners] == [(source, symbol)] * 2


def test_an_address_for_a_library_is_generated_code():
    rows = [(50, "0x1139f4c25", "[unknown]"), (9, "0x1139f5d00", "[unknown]")]
    region = f"....[Hottest Region 1]{RULE}\n 0x1139f4c25, [unknown] \n\n <no assembly is recorded>\n{RULE}\n"

    assert [(x.name, x.share) for x in profile_of(jmh_log(rows=rows)).routines] == [("<unknown>", 59)]
    assert (report_of(region).listings[0].title.source, report_of(region).unread) == ("0x1139f4c25", ())
