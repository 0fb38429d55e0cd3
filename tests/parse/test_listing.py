import pytest
from msgspec import structs
from support import RULE, log_of, report_of, text_of

from asmview.model.code import Bytecode, Frame, Operand, Relocation
from asmview.parse.listing.lines import GRAMMAR, cut_code, parse_vm_line, patterns
from asmview.parse.listing.operands import parse_operand


def instructions(text):
    return report_of(text).listings[0].instructions


@pytest.mark.parametrize(
    "code",
    [
        "mov    0x10(%r8,%rax,4),%ebx",
        "mov    ebx,DWORD PTR [r8+rax*4+0x10]",
        "mov     ebx,dword ptr [r8+rax*4+10h]",
        "mov ebx, dword ptr [r8 + rax*4 + 0x10]",
        "41 8b 5c 80 10    movl   16(%r8,%rax,4), %ebx   ",
    ],
)
def test_every_x86_syntax_gives_the_same_operands(code):
    register, memory = instructions(f"  1.00%  0x7f00: {code}")[0].args

    assert (register, structs.replace(memory, bits=0)) == (
        Operand("register", "ebx"),
        Operand("memory", "r8", 16, "rax", 4),
    )


@pytest.mark.parametrize(
    ("text", "operand"),
    [
        ("[x22,#12]", Operand("memory", "x22", 12)),
        ("[sp, #-0x10]!", Operand("memory", "sp", -16)),
        ("[x1, w2, sxtw #3]", Operand("memory", "x1", 0, "w2", 8)),
        ("QWORD PTR [rip+0xffffffffffffff5e]", Operand("memory", "rip", -162, bits=64)),
        ("[rax*1+0xc]", Operand("memory", "rax", 12)),
        ("-0x14000(%rsp)", Operand("memory", "rsp", -0x14000)),
        ("%zmm1{%k1}{z}", Operand("register", "zmm1", masks=("k1", "z"))),
        ("*%r10", Operand("register", "r10")),
        ("Stub::jlong_arraycopy+22 0x0x7f00", Operand("immediate", value=0x7F00)),
        ("what is this", Operand("unreadable", "what is this")),
    ],
)
def test_operands(text, operand):
    assert parse_operand(text) == operand


def test_comments_go_with_the_instruction_above_them():
    call = next(
        each
        for each in report_of(text_of("shapes.hotspot17.txt")).listings[2].instructions
        if each.mnemonic == "call"
    )

    assert (call.line, call.comment.bytecode, call.comment.relocations) == (
        127,
        Bytecode("invokeinterface", "area"),
        (Relocation("virtual_call", ""),),
    )
    assert call.comment.frames[0] == Frame("demo.Shapes::totalArea", 28, 34)


def test_zing_jumps_by_the_address_in_its_comment():
    (jump,) = instructions(" 1.00%  0x3002f2ae: 75 2d       jne    45      ; 0x3002f2dd")

    assert jump.args == (Operand("immediate", value=0x3002F2DD),)


def test_aarch64_immediate_is_no_comment():
    (move,) = instructions(" 1.00%  0x3ff0: mov\tx8, #0x2e38   \t// #11832")

    assert (move.mnemonic, move.operands) == ("mov", "x8, #0x2e38")


def test_a_lone_cell_is_in_the_column_where_it_stands():
    text = "  0.14%    0.04%    0x10: nop\n           0.02%    0x11: nop\n  0.07%             0x12: nop\n"

    assert [each.share for each in instructions(text)] == [0.14, None, 0.07]


def test_collapsed_spaces_with_two_events_are_reported():
    assert report_of("0.14% 0.04% 0x10: nop\n0.02% 0x11: nop\n").columns_lost


def test_constants_and_lone_addresses_are_no_instructions():
    text = " 1.00%  0x10: lock addl $0x0,(%rsp)\n 0x14:   0xf4f4f4f4\n 0x18:\n 0x1c: (bad)\n"

    assert [each.mnemonic for each in instructions(text)] == ["lock addl", "(bad)"]


def test_a_foreign_line_costs_that_line_alone():
    text = (
        f"....[Hottest Region 1]{RULE}\nc2, a.B::c\n\n 1.00%  0x10: nop\nWhat Is This?\n 2.00%  0x11: ret\n"
        f"{RULE}\n"
    )

    report = report_of(text)

    assert (len(report.listings[0].instructions), report.unread) == (2, (5,))


def test_hand_notes_are_no_operands():
    listing = report_of(text_of("short-addresses-elision-hand-notes.txt")).listings[0]

    assert [each.operands for each in listing.instructions][3:5] == ["...9c", "%xmm1,%xmm0,%xmm0"]
    assert [mark.kind for mark in listing.marks] == ["section", "elision"]


def test_lines_without_addresses_are_a_listing():
    assert len(instructions(text_of("addresses-removed-hand-labels.txt"))) == 9


def test_hex_dump_is_decoded_without_line_shares():
    listing = report_of(text_of("blend.hotspot17-nohsdis.txt")).listings[1]
    call = next(each for each in listing.instructions if each.mnemonic == "call")

    assert (listing.decoded, listing.share) == (True, 28.22)
    assert (call.address, call.comment.bytecode.opcode) == (0x7F7190EF9865, "drem")
    assert {each.share for each in listing.instructions} == {None}


def test_the_cutter_agrees_with_the_rule_for_a_line():
    lines = [
        line.rstrip()
        for name in ("hotspot.txt", "graal.txt")
        for line in text_of(name).splitlines()
        if " 0x0000" in line[:32]
    ]

    for line in lines:
        tokens = {token.type: token for token in GRAMMAR.parser("line")(line).scan_values(bool)}
        opening = patterns().opening.match(line)
        code = cut_code(line[opening.end() :])
        assert (opening["address"], code.mnemonic, code.comment) == (
            tokens["ADDRESS"],
            tokens["MNEMONIC"],
            tokens.get("COMMENT"),
        )
    assert len(lines) == 184


def test_a_label_of_jitwatch_stands_for_an_address():
    trial = log_of(
        "   L0002: movslq 0x10(%r11,%r8,4),%r10\n0x00007f01: add %r10,%rax\n0x00007f04: jl L0002\n"
    ).trials[0]

    assert [each.mnemonic for each in trial.reports[0].listings[0].instructions] == ["movslq", "add", "jl"]
    assert trial.label is None


def test_the_vm_may_talk_about_a_stubs_arguments():
    line = "Argument 0 is unknown.RIP: 0x7f97ac62f160 Code size: 0x000000a8"

    assert parse_vm_line(line).data == "chatter"
