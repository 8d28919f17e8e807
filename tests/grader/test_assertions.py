"""Each thing that a test can ask, once met and once not. Expected values are worked by hand."""

import io

import pytest
from PIL import Image
from support.grading import lines, problems, verdict

MIPS = lines(
    '.data; table: .word 1, 2; after: .word 77; text: .asciiz "hi"; .text'
    ";main: la $a0, text; li $v0, 4; syscall; li $a0, 3; li $v0, 17; syscall"
    ";twice: addu $v0, $a0, $a0; jr $ra"
    ";fifth: lw $v0, 16($sp); jr $ra"
    ";second: lw $v0, 4($a0); jr $ra"
    ";third: lw $v0, table+8; lw $v1, after; jr $ra"
    ";half: li.s $f2, 2.0; div.s $f0, $f12, $f2; jr $ra"
    ";double: add.d $f0, $f12, $f12; jr $ra"
    ";careless: li $s3, 0; addiu $sp, $sp, -4; jr $ra"
    ";clear: sw $zero, 0($a0); sw $zero, 4($a0); sw $ra, -4($sp); jr $ra"
    ";outer: move $t9, $ra; li $a0, 4; jal twice; move $a0, $v0; jal twice; li $v0, 1; syscall; jr $t9"
    ";down: addiu $a0, $a0, -1; bgtz $a0, down; jr $ra"
    ";viadown: move $t9, $ra; jal down; jr $t9"
    ";spin: addiu $t0, $t0, 1; tick: j spin"
    ";quit: li $v0, 10; syscall"
    ";paint: li $t0, 0xff8000; sw $t0, 0x10040014; jr $ra"
    ";.ktext 0x80000180; mfc0 $k0, $13; mfc0 $k1, $14; addiu $k1, $k1, 4; mtc0 $k1, $14; eret"
)
LC3 = lines(
    '.ORIG x3000; LEA R0, TEXT; PUTS; HALT; TEXT .STRINGZ "hi"; LAST .FILL 9'
    ";NEGATE NOT R0, R0; ADD R0, R0, #1; RET"
    ";MINUS LDR R1, R6, #1; NOT R1, R1; ADD R1, R1, #1; LDR R0, R6, #0; ADD R0, R0, R1"
    "; ADD R6, R6, #-1; STR R0, R6, #0; RET"
    ";CALLS ADD R3, R7, #0; ADD R6, R6, #-2; STR R2, R6, #0; STR R2, R6, #1; JSR MINUS; ADD R6, R6, #3"
    "; OUT; JMP R3; .END"
    ";.ORIG x0026; .FILL x1000; .END; .ORIG x0180; .FILL x1002; .END"
    ";.ORIG x1000; ADD R0, R0, #5; RTI; ADD R1, R1, #1; RTI; .END"
)
SIC = lines(
    "P START 0; LDA ONE;HALT J HALT;INC ADD ONE; STA OUT; COMP ONE; RSUB"
    ";ONE WORD 1;OUT RESW 1;NAME BYTE C'AB'; END P"
)
SICXE = lines(
    "P START 0;HALT J HALT;SQUARE STF T1; MULF T1; RSUB;T1 RESB 6;ASK SVC 15"
    "; ORG 256; BYTE X'800000'; WORD SERVE; ORG 512;SERVE LDA #7; STA 268; LPS 262; END P"
)
SCREEN = "options = { bitmap-base = 0x10040000, bitmap-width = 4, bitmap-height = 2 }"

# The test, and what it must say; nothing if it passes.
MIPS_CASES = [
    ('stdout = "hi"; status = 3', ""),
    ("status = 0", "the exit status is 3; expected 0"),
    ('call = "twice"; arguments = [-21]; returns = -42; keeps-convention = true', ""),
    ('call = "twice"; arguments = [2]; returns = 5', "the result is 4; expected 5"),
    ('call = "twice"; set.a0 = 0x7fffffff; expect."$v0" = 0xfffffffe', ""),
    ('call = "twise"', "the program has no label `twise`"),
    ('call = "fifth"; arguments = [1, 2, 3, 4, 5]; returns = 5', ""),
    ('call = "second"; arguments = [[1, [2, 0]]]; returns = [2, 0]', ""),
    (
        'call = "second"; arguments = [[1, 0]]; returns = [2, 0]',
        "the result is 0x00000000; expected a pointer to [2, 0]",
    ),
    (
        'call = "second"; arguments = [{ record = [{ char = "x" }, { pointer = "abc" }] }]; returns = "abc"',
        "",
    ),
    ('call = "second"; arguments = [[0, "abcd"]]; returns = "abc"', 'the result is "abcd"; expected "abc"'),
    ('call = "second"; arguments = [{ bytes = [0, 0, 0, 0, 1, 2, 0, 0] }]; returns = 0x201', ""),
    (
        'call = "second"; data.a = [0, { address = "b" }]; data.b = [0, { address = "a" }]'
        '; set.a0 = { address = "b" }; returns = { address = "b" }',
        "the result is &a; expected &b",
    ),
    ('call = "third"; set.table = [4, 5, 6]; returns = 6; expect.v1 = 77; expect.table = [4, 5, 6]', ""),
    ('call = "third"; set."table+0" = [4, 5, 6]; expect.v1 = 6', ""),
    ('expect."0x10010004" = 2; expect."text+1" = "i"', ""),
    ('call = "half"; set.f12 = 0.2; returns = 0.1', ""),
    ('call = "half"; set.f12 = 1.0; returns = 0.51', "the result is 0.5; expected 0.51"),
    ('call = "half"; set.f12 = 1.0; returns = 0.51; tolerance = 0.02', ""),
    ('call = "double"; set.f12 = { double = 0.3 }; returns = { double = 0.6 }', ""),
    (
        'call = "careless"; keeps-convention = true',
        "$s3 must be as the caller left it\nthe stack is not left as it was found: $sp has moved by -4",
    ),
    (
        'call = "twice"; set.v0 = 1; arguments = [4]; preserves = ["a0", "v0"]',
        "v0 is not preserved: it was 1 and is now 8",
    ),
    ('call = "clear"; set.a0 = { address = "table" }; expect.table = [0, 0]; no-stray-writes = true', ""),
    (
        'call = "clear"; set.a0 = { address = "table" }; expect.table = [0]; no-stray-writes = true',
        "the program changes memory at 0x10010004 (table+4), which it should leave alone",
    ),
    (
        'call = "outer"'
        '; calls = [{ routine = "twice", arguments = [4] }, "twice", { trap = 1, expect.a0 = 8 }]',
        "",
    ),
    (
        'call = "outer"; calls = ["twice", { routine = "twice", arguments = [9] }]',
        "at call 2, to `twice`, argument 1 is 8; expected 9",
    ),
    ('call = "outer"; calls = ["twice"]', "the calls made are `twice`, `twice`; expected `twice`"),
    (
        'call = "outer"; call-counts = { twice = { least = 2 }, "trap 1" = 0, absent = 0 }',
        "trap 0x01 is called 1 time; expected 0",
    ),
    ('call = "viadown"; arguments = [5]; call-counts.down = 1', ""),
    ('call = "down"; arguments = [5]; call-counts.down = 0', ""),
    ('call = "quit"', "`quit` ends the program, but should return"),
    ('call = "quit"; ends = "exit"', ""),
    ('set.pc = "spin"; stop-after = 7; expect.t0 = 4; expect.pc = "tick"', ""),
    ('set.pc = "spin"; stop-at = "tick"; stop-visit = 3; expect.t0 = 3', ""),
    ('stop-at = "tick"', "the program exits, but should get to `tick`"),
    ('set.pc = "spin"; max-steps = 50; ends = "step-limit"; expect.t0 = 25', ""),
    ('after = "tick"; call = "twice"', "the program never gets to `tick`"),
    ("trap = 12; expect.k0 = 48", ""),
    ('trap = 12; set.pc = "twice"; expect.pc = "twice+4"', ""),
    ("interrupt = 1; expect.k0 = 0x200", ""),
    ('call = "paint"; pixels = { "1,1" = 0xff8000, "0,0" = 0 }', ""),
    ('call = "paint"; pixels."2,1" = 0xff8000', "pixel 2,1 is #000000; expected #ff8000"),
    ('stdin = "5\\n"; reads-all-input = true', "1 byte of the input went unread"),
    ('forbid = ["mult", "blt"]', ""),
    ('forbid = "bgtz"', "work.s:42:2: `bgtz` is not allowed in this assignment"),
    ('forbid = "la"', "work.s:6:7: `la` is not allowed in this assignment"),
    ('call = "twice"; fill = 0x11223344; expect.t3 = 0x11223344; expect."*$sp-64" = 0x11223344', ""),
]
LC3_CASES = [
    ('stdout = "hi"; calls = [{ trap = 0x22, expect.R0 = "hi" }, { trap = 0x25 }]', ""),
    ('set.text = "yo"; stdout = "yo"; expect.x3003 = { char = "y" }', ""),
    ('set.TEXT = "long"', "work.s:5:2: the test's data for `TEXT` has size 5, but there is room for 3"),
    ('call = "negate"; set.R0 = 4; expect = { R0 = -4, CC = "n", PSR = 0x8004 }', ""),
    ('call = "NEGATE"; set.R0 = 4; expect.CC = "P"', "CC is N; expected P"),
    ('call = "NEGATE"; returns = 0', "`NEGATE` leaves no result where the calling convention has it"),
    ('call = "MINUS"; arguments = [9, 2]; returns = 7; keeps-convention = true', ""),
    ('call = "MINUS"; set.R6 = 0x6000; arguments = [9, 2]; expect."*R6" = 7; expect.R6 = 0x5ffd', ""),
    ('call = "CALLS"; set.R2 = 6; calls = [{ routine = "MINUS", arguments = [6, 6] }, { trap = 0x21 }]', ""),
    ("trap = 0x26; set.R0 = 1; expect.R0 = 6; keeps-convention = true; no-stray-writes = true", ""),
    ("interrupt = 0x80; expect.R1 = 1", ""),
    ("trap = 0x27", "the program has no handler for trap 0x27"),
    ('fill = 7; stdout = "hi"; expect = { R3 = 7, x5000 = 7, LAST = 9 }', ""),
    ('forbid = "not"', "work.s:7:8: `not` is not allowed in this assignment"),
]
SIC_CASES = [
    ('call = "INC"; set.A = 41; expect = { A = 42, OUT = 42, CC = ">", NAME = { chars = "AB" } }', ""),
    ('call = "INC"; set.A = -3; expect.OUT = 2', "OUT is -2; expected 2"),
    (
        'call = "INC"; set.A = 1; no-stray-writes = true',
        "the program changes memory at 000017 (OUT+2), which it should leave alone",
    ),
    ("fill = 5; expect = { OUT = 5, X = 5, A = 1 }", ""),
]
SICXE_CASES = [
    ('call = "SQUARE"; set.F = 1.5; expect = { F = 2.25, T1 = 1.5 }', ""),
    ("trap = 3; expect.A = 7", ""),
    ('set = { pc = "ASK", A = 4 }; status = 4; call-counts."trap 15" = 1', ""),
]


@pytest.mark.parametrize(
    ("machine", "program", "test", "said"),
    [
        *(("mips", MIPS, *each) for each in MIPS_CASES),
        *(("lc3", LC3, *each) for each in LC3_CASES),
        *(("sic", SIC, *each) for each in SIC_CASES),
        *(("sicxe", SICXE, *each) for each in SICXE_CASES),
    ],
    ids=lambda value: value[:50] if "\n" not in value else "",
)
def test_a_test_says_just_what_is_wrong(machine, program, test, said):
    assert problems(machine, program, test.replace("; ", "\n"), SCREEN * (machine == "mips")) == said


ECHO = lines(
    "main: li $v0, 14; li $a0, 0; move $a1, $gp; li $a2, 999; syscall"
    "; move $a2, $v0; li $a0, 1; li $v0, 15; syscall"
)

# What is printed, the test, and whether it passes.
OUTPUTS = [
    ("a b\\n", 'stdout = "a b"', False),
    ("a b \\n\\n", 'stdout = "a b"; ignore = "trailing-spaces"', True),
    ("a  b", 'stdout = "a b"; ignore = "trailing-spaces"', False),
    (" a\\t\\nb", 'stdout = "a b"; ignore = "spaces"', True),
    ("1 2", 'stdout = "12"; ignore = "spaces"', False),
    ("Sum: 3!", 'stdout = "sum 3"; ignore = ["case", "punctuation"]', True),
    ("-3", 'stdout = "3"; ignore = "punctuation"', False),
    ("x = 12", 'stdout = [{ contains = "12" }, { lacks = "error" }, { pattern = "^x = \\\\d+$" }]', True),
    ("x = 1a", 'stdout.pattern = "^x = \\\\d+$"', False),
    ("an error", 'stdout.lacks = "error"', False),
    ("hello wor1d", 'stdout.similar = "hello world"', True),
    ("hello wor1d", 'stdout = { similar = "hello world", percent = 95 }', False),
    ("pi 3.1416", 'stdout = "pi 3.14159"; tolerance = 1e-4', True),
    ("pi 3.15", 'stdout = "pi 3.14159"; tolerance = 1e-4', False),
    ("100001", 'stdout = "100000"; tolerance = 1e-4', False),
    ("한글", 'stdout.hex = "ed959c eab880"', True),
]


@pytest.mark.parametrize(("printed", "test", "passes"), OUTPUTS)
def test_output_is_compared_as_asked(printed, test, passes):
    assert verdict("mips", ECHO, f'stdin = "{printed}"\n' + test.replace("; ", "\n")).passed == passes


@pytest.mark.parametrize(
    ("printed", "said"),
    [
        ("", 'the output is empty; expected "a\\nb\\n"'),
        ("a\\n", 'the output ends before line 2, "b\\n"'),
        ("a\\nb\\nc", 'the output goes on with an extra line 3, "c"'),
        ("a\\n\\u001b\\n", 'the output has "\\x1b\\n" in line 2; expected "b\\n"'),
        (
            "a \\nb\\n",
            'the output differs only in spaces or line ends: it has "a \\n" in line 1; expected "a\\n"',
        ),
    ],
)
def test_the_first_difference_is_named(printed, said):
    assert problems("mips", ECHO, f'stdin = "{printed}"\nstdout = "a\\nb\\n"') == said


def test_expected_output_may_be_saved_by_any_editor(tmp_path):
    saved = "é\r\n".encode("utf-16")
    assert verdict("mips", ECHO, 'stdin = "é\\n"\nstdout.file = "x.out"', folder=tmp_path, x_out=saved).passed


def test_a_program_gets_its_arguments():
    program = lines("main: lw $a0, 4($a1); li $v0, 4; syscall")
    assert verdict("mips", program, 'args = ["one", "two"]\nstdout = "two"', 'dialect = "mars"').passed


def test_a_picture_may_have_been_enlarged(tmp_path):
    image, saved = Image.new("RGB", (8, 4)), io.BytesIO()
    image.paste((255, 128, 0), (2, 2, 4, 4))
    image.save(saved, "PNG")
    test = 'picture.file = "x.png"\ncall = '
    assert problems("mips", MIPS, test + '"paint"', SCREEN, tmp_path, x_png=saved.getvalue()) == ""
    assert (
        problems("mips", MIPS, test + '"twice"', SCREEN, tmp_path) == "pixel 1,1 is #000000; expected #ff8000"
    )


def test_random_fill_follows_the_seed():
    def seen(seed):
        return problems("lc3", LC3, f'fill = "random"\nseed = {seed}\nexpect = {{ R3 = 0, x4000 = 0 }}')

    assert seen(1) == seen(1) != seen(2)
    assert seen(1).count("expected 0") == 2


def test_a_forbidden_instruction_cannot_be_written_as_data():
    program = lines(".ORIG x3000; .FILL x903F; HALT; .END")
    assert "not allowed" in problems("lc3", program, 'forbid = "NOT"')


@pytest.mark.parametrize(
    ("cost", "score"),
    [
        ("{ full = 11 }", 4),  # five turns of two instructions, and the return
        ("{ full = 10 }", 0),
        ("{ full = 10, zero = 14 }", 3),
        ('{ measure = "cycles", full = 20, zero = 22 }', 2),  # the five branches cost three each
    ],
)
def test_marks_fall_with_cost(cost, score):
    test = f'call = "down"\narguments = [5]\npoints = 4\ncost = {cost}'
    assert verdict("mips", MIPS, test, "cycles.bgtz = 3").score == score


def test_a_return_is_seen_through_its_delay_slot():
    program = lines("main: nop;f: jr $ra; li $v0, 8")
    assert verdict("mips", program, 'call = "f"\nreturns = 8', "delay-slots = true").passed


def test_the_routine_may_be_where_the_program_starts():
    program = lines(
        "sum: li $v0, 0; beqz $a0, out; addiu $sp, $sp, -8; sw $ra, 0($sp); sw $a0, 4($sp)"
        "; addiu $a0, $a0, -1; jal sum"
        "; lw $a0, 4($sp); lw $ra, 0($sp); addiu $sp, $sp, 8; addu $v0, $v0, $a0;out: jr $ra"
    )
    assert problems("mips", program, 'call = "sum"\narguments = [4]\nreturns = 10\ncall-counts.sum = 4') == ""
    many = 'call = "sum"\narguments = [11000]\nreturns = 60505500\ncall-counts.sum.least = 99'
    assert problems("mips", program, many) == ""


def test_a_call_through_memory_is_counted():
    program = lines("P START 0; JSUB @PTR; JSUB SUB2;H J H;SUB2 RSUB;PTR WORD SUB2; END P")
    assert problems("sicxe", program, "call-counts.SUB2 = 2") == ""


def test_counts_stay_exact_in_hot_code_and_after_many_other_calls():
    program = lines(
        "main: li $t0, 10500; la $t1, f;l: jalr $t1; addi $t0, $t0, -1; bnez $t0, l"
        "; jal g; li $v0, 10; syscall;f: jr $ra;g: jr $ra"
    )
    assert problems("mips", program, "call-counts.f = 10500") == ""
    assert problems("mips", program, 'call-counts = { f.most = 99, g = 0, "trap 10" = 1 }') == (
        "`f` is called at least 10,001 times; expected at most 99\n`g` is called 1 time; expected 0"
    )


def test_sleep_takes_no_time():
    program = lines("main: li $a0, 3600000; li $v0, 32; syscall; li $v0, 30; syscall")
    assert verdict("mips", program, "expect.a0 = 3600000").passed


def test_warnings_may_count():
    program = lines(".ORIG x3000; LDI R0, AT; HALT;AT .FILL x0200; .END")
    assert verdict("lc3", program, "").passed
    assert "user code touches x0200" in problems("lc3", program, "no-warnings = true")


CLOBBERS = lines(
    "main: li $s0, 7; jal f; move $a0, $s0; li $v0, 1; syscall; li $v0, 10; syscall;f: li $s0, 1; jr $ra"
)


def test_the_checker_may_fail_a_test():
    assert verdict("mips", CLOBBERS, 'stdout = "1"').passed
    assert "$s0" in problems("mips", CLOBBERS, 'stdout = "1"\ncheck = true')
    assert problems("mips", MIPS, 'call = "second"\narguments = [[1, 2]]\nreturns = 2\ncheck = true') == ""


def test_the_checker_explains_a_failure():
    assert "work.s:8:" in verdict("mips", CLOBBERS, 'stdout = "7"', explain=True).explanation


# The book's rules, by hand: LDA is 00, RSUB is 4C, and FIVE is at 1006.
SOURCE = lines("P START 1000; LDA FIVE; RSUB;FIVE WORD 5; END P")
OBJECT = "HP     001000000009\nT00100003001006\nT001003064C0000000005\nE001000\n"


def test_an_object_program_is_judged_as_diff_does(tmp_path):
    def said(text):
        test = 'submitted."p.obj".assembled-from = "p.asm"'
        return problems("sic", {"p.obj": text, "mine.py": ""}, test, folder=tmp_path, p_asm=SOURCE)

    assert said(OBJECT) == ""
    assert "1009" in said(OBJECT.replace("001006", "001009"))


def test_a_students_assembler_may_run_on_the_machine(tmp_path):
    test = f'stdin = """{OBJECT}"""\nstdout = {{ assembled-from = "p.asm", machine = "sic" }}'
    assert problems("mips", ECHO, test, folder=tmp_path, p_asm=SOURCE) == ""
