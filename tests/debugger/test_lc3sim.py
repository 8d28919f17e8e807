"""The expected lines were recorded from the classic lc3sim, given the same files and scripts."""

import pytest
from support.running import cli

PROGRAM = """
        .ORIG x3000
        GETC
        JSR SHOW
DONE    HALT
SHOW    ST R7, BACK
        OUT
        LD R7, BACK
        RET
BACK    .BLKW 1
TEXT    .STRINGZ "A\\n"
        .FILL xD000
        .END
"""
BANNER_LINES = 18
HALTED = [
    "PC=x0494 IR=xB1AE PSR=x0400 (ZERO)",
    "R0=x0000 R1=x7FFF R2=x0000 R3=x0000 R4=x0000 R5=x0000 R6=x0000 R7=x0490 ",
    "                   x0494 x0FF9 BRNZP TRAP_HALT",
]

SCRIPTS = {
    "file p; continue": [
        'Loaded "p.sym" and set PC to x3000',
        "q",
        "",
        "--- halting the LC-3 ---",
        "",
        "PC=x0494 IR=xB1AE PSR=x0400 (ZERO)",
        "R0=x0000 R1=x7FFF R2=x0000 R3=x0000 R4=x0000 R5=x0000 R6=x0000 R7=x0490 ",
        "                   x0494 x0FF9 BRNZP TRAP_HALT",
    ],
    "f p.obj; b s show; b l; c; b c show; s; next": [
        'Loaded "p.sym" and set PC to x3000',
        "Set breakpoint at x3003.",
        "The following instructions are set as breakpoints:",
        "B             SHOW x3003 x3E03 ST    R7,BACK",
        "The LC-3 hit a breakpoint...",
        "PC=x3003 IR=x4801 PSR=x0200 (POSITIVE)",
        "R0=x0071 R1=x7FFF R2=x0000 R3=x0000 R4=x0000 R5=x0000 R6=x0000 R7=x3002 ",
        "B             SHOW x3003 x3E03 ST    R7,BACK",
        "Cleared breakpoint at x3003.",
        "PC=x3004 IR=x3E03 PSR=x0200 (POSITIVE)",
        "R0=x0071 R1=x7FFF R2=x0000 R3=x0000 R4=x0000 R5=x0000 R6=x0000 R7=x3002 ",
        "                   x3004 xF021 OUT   ",
        "qPC=x3005 IR=xC1C0 PSR=x0200 (POSITIVE)",
        "R0=x0071 R1=x7FFF R2=x0000 R3=x0000 R4=x0000 R5=x0000 R6=x0000 R7=x3005 ",
        "                   x3005 x2E01 LD    R7,BACK",
    ],
    "option stdin off; file p; n; Z; next; t back": [
        "Will not  stdin for LC-3 console input during script execution.",
        'Loaded "p.sym" and set PC to x3000',
        "PC=x3001 IR=xC1C0 PSR=x0200 (POSITIVE)",
        "R0=x005A R1=x7FFF R2=x0000 R3=x0000 R4=x0000 R5=x0000 R6=x0000 R7=x3001 ",
        "                   x3001 x4801 JSR   SHOW",
        "ZPC=x3002 IR=xC1C0 PSR=x0200 (POSITIVE)",
        "R0=x005A R1=x7FFF R2=x0000 R3=x0000 R4=x0000 R5=x0000 R6=x0000 R7=x3002 ",
        "              DONE x3002 xF025 HALT  ",
        "Address x3007 has value x3002.",
    ],
    "file p; list x3000 x300B; dump TEXT x300A": [
        'Loaded "p.sym" and set PC to x3000',
        "                   x3000 xF020 GETC  ",
        "                   x3001 x4801 JSR   SHOW",
        "              DONE x3002 xF025 HALT  ",
        "              SHOW x3003 x3E03 ST    R7,BACK",
        "                   x3004 xF021 OUT   ",
        "                   x3005 x2E01 LD    R7,BACK",
        "                   x3006 xC1C0 RET   ",
        "              BACK x3007 x0000 NOP   ",
        "              TEXT x3008 x0041 .FILL 'A'",
        "                   x3009 x000A .FILL '\\n'",
        "                   x300A x0000 NOP   ",
        "                   x300B xD000 .FILL xD000",
        "3000:                                         0041 000A 0000               A.. ",
    ],
    "r r3 #10; r cc neg; r pc 4000; m x4000 xD000; s": [
        "Set R3 to x000A.",
        "Set CC to NEGATIVE.",
        "Set PC to x4000.",
        "Wrote xD000 to address x4000.",
        "Illegal instruction at x4000!",
        "PC=x4000 IR=xD000 PSR=x0800 (NEGATIVE)",
        "R0=x0000 R1=x7FFF R2=x0000 R3=x000A R4=x0000 R5=x0000 R6=x0000 R7=x0490 ",
        "                   x4000 xD000 .FILL xD000",
    ],
    "file p.asm; file q; t zz; b c 1; r r8 1; zap; p x; quit; p": [
        "Only .obj or .sym files can be loaded.",
        'Failed to load "q.obj."',
        "Addresses must be labels or values in the range x0000 to xFFFF.",
        "No such breakpoint was set.",
        "Registers are R0...R7, PC, IR, PSR, and CC.",
        "Unknown command.  Type 'h' for help.",
        "WARNING: Ignoring excess arguments.",
        "PC=x0494 IR=xB1AE PSR=x0400 (ZERO)",
        "R0=x0000 R1=x7FFF R2=x0000 R3=x0000 R4=x0000 R5=x0000 R6=x0000 R7=x0490 ",
        "                   x0494 x0FF9 BRNZP TRAP_HALT",
    ],
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "p.asm").write_text(PROGRAM)
    assert cli("lc3as", "p.asm", cwd=tmp_path).status == 0
    return tmp_path


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_prints_what_lc3sim_does(folder, script):
    (folder / "script").write_text(script.replace("; ", "\n") + "\n")
    done = cli("lc3sim", "-s", "script", stdin="q", cwd=folder)
    lines = done.out.splitlines()
    assert (done.status, lines[BANNER_LINES - 2 : BANNER_LINES + 3]) == (
        0,
        ["--- halting the LC-3 ---", "", *HALTED],
    )
    assert lines[BANNER_LINES + 3 :] == SCRIPTS[script]


def test_commands_and_input_may_share_a_pipe(folder):
    done = cli("lc3sim", "p", stdin="option flush off\ncontinue\nZ\ntranslate BACK\n", cwd=folder)
    assert "(lc3sim) Z\n\n--- halting" in done.out
    assert "(lc3sim) Address x3007 has value x3002.\n" in done.out


def test_a_program_whose_input_has_ended_stops_and_says_so(folder):
    (folder / "script").write_text("file p\ncontinue\n")
    done = cli("lc3sim", "-s", "script", cwd=folder)
    assert "input has ended" in done.err and "PC=x3000" in done.out
