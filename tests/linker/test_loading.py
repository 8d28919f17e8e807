"""Where a MIPS program starts, and the memory that it finds."""

import pytest
from support.running import build, errors, output, run

EXIT = "li $v0, 10\nsyscall\n"


def says(number):
    return f"li $a0, {number}\nli $v0, 1\nsyscall\n{EXIT}"


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (f"f: {says(1)}main: {says(2)}__start: {says(3)}", "3"),
        (f"f: {says(1)}main: {says(2)}", "2"),
        (f"{says(1)}main: {says(2)}", "1"),
        (f"f: {says(1)}g: {says(2)}", "1"),
    ],
)
def test_the_entry_rule(text, printed):
    assert output(text, "mips") == printed


def test_the_entry_can_be_chosen():
    text = f"f: {says(1)}main: {says(2)}g: {says(3)}"
    assert [output(text, "mips", options={"entry": each}) for each in (".text", "g")] == ["1", "3"]
    assert errors(text, "mips", options={"entry": "h"})[0].code == "no-entry"


# From MARS's Memory Configuration dialog.
@pytest.mark.parametrize(
    ("memory", "text", "data", "gp", "sp"),
    [
        ("default", 0x00400000, 0x10010000, 0x10008000, 0x7FFFEFFC),
        ("compact-data", 0x3000, 0x0000, 0x1800, 0x2FFC),
        ("compact-text", 0x0000, 0x2000, 0x1800, 0x3FFC),
    ],
)
def test_memory_maps(memory, text, data, gp, sp):
    result = run(
        f".data\nx: .word 7\n.text\nlw $t0, x\nsw $t0, ($sp)\n{EXIT}", "mips", options={"memory": memory}
    )
    process = result.process
    image, register = process.program.image, process.architecture.register
    assert (image.entry, image.find("x").address) == (text, data)
    assert (process[register("gp")], process[register("sp")], process.peek(sp, 32)) == (gp, sp, 7)


def test_an_executable_remembers_its_memory_map(shop):
    shop.write(a_s="move $a0, $sp\nli $v0, 34\nsyscall")
    assert shop.do("ld a.s --set memory=compact-text", "run a.out") == "0x00003ffc"
    assert "linked with memory=compact-text" in shop.refusal("run a.out --set memory=default")


def test_linked_data_that_is_loaded_after_a_program_does_not_take_its_start(shop):
    shop.write(
        a_asm=".ORIG x3000\nLDI R0, P\nOUT\nHALT\nP .FILL x4000\n.END", b_asm=".ORIG x4000\n.FILL 65\n.END"
    )
    assert shop.do("ld b.asm -o b.obj", "run a.asm b.obj") == "A"


def test_floating_sections_go_around_fixed_ones():
    image = build([".data\nx: .space 16\n.text\nnop", ".data 0x10010008\ny: .word 1"], "mips").image
    assert (image.find("x").address, image.find("y").address) == (0x1001000C, 0x10010008)


@pytest.mark.parametrize(("dialect", "printed"), [("spim", "3test.s"), ("mars", "2one"), ("gnu", "3test.s")])
def test_arguments_reach_main(dialect, printed):
    text = f"main: li $v0, 1\nsyscall\nlw $a0, ($a1)\nli $v0, 4\nsyscall\n{EXIT}"
    assert output(text, "mips", dialect=dialect, arguments=("one", "two")) == printed


def test_the_environment_is_only_what_was_given():
    text = f"main: lw $a0, ($a2)\nli $v0, 4\nsyscall\nlw $a0, 4($a2)\nli $v0, 1\nsyscall\n{EXIT}"
    assert output(text, "mips", environment=("A=b",)) == "A=b0"


def test_a_gnu_main_returns_the_exit_status_and_a_spim_main_does_not():
    text = "main: li $v0, 5\njr $ra"
    assert [run(text, "mips", dialect=each).status for each in ("gnu", "spim")] == [5, 0]


@pytest.mark.parametrize(
    "text",
    [
        "main: la $t0, main\nsw $0, ($t0)",
        ".section .rodata\nx: .word 1\n.text\nmain: la $t0, x\nsw $0, ($t0)",
        ".data\nx: .word 0\n.text\nmain: la $t0, x\njr $t0",
        "main: lw $t0, 0($0)",
    ],
)
def test_pages_have_permissions(text):
    assert run(text, "mips").stop.reason == "fault"


def test_code_may_change_itself_on_request():
    text = f"main: lw $t0, new\nsw $t0, old\nold: li $a0, 1\nli $v0, 1\nsyscall\n{EXIT}new: li $a0, 2"
    assert output(text, "mips", options={"self-modifying": True}) == "2"


def test_all_of_data_heap_and_stack_is_one_readable_window():
    assert build("main: nop", "mips").program.start().memory.window in ((0x10000000, 0x80000000), (0, 0))


def test_endless_recursion_meets_the_guard():
    result = run(
        "main: addiu $sp, $sp, -4000\nsw $ra, ($sp)\njal main", "mips", options={"stack-size": 1 << 16}
    )
    assert "stack" in result.stop.diagnostic.message


def test_the_heap_starts_after_large_data():
    text = ".data\n.space 0x50000\n.text\nli $a0, 4\nli $v0, 9\nsyscall\nmove $a0, $v0\nli $v0, 34\nsyscall"
    assert output(text, "mips") == "0x10060000"


def test_pages_arrive_only_when_touched(shop):
    shop.write(a_s=".data\n.word 1\n.space 0x3000\nx: .word 2\n.text\nlw $t0, x\nsw $t0, ($sp)\n" + EXIT)
    lines = shop.attempt("run a.s --trace pages").err.splitlines()
    assert [line.split(",")[0] for line in lines] == [
        "pages: 0x00400000 read in",
        "pages: 0x10013000 read in",
        "pages: 0x7fffe000 zero-filled",
    ]


def test_the_trace_tells_each_patch_and_the_six_steps(shop):
    told = shop.attempt("run total.s sum.s --trace link,load").err
    # total.s is 12 instructions long, and a jump holds its target in words.
    assert (
        "patch 0x0040000c R_MIPS_26 sum: (S + A) >> 2, S = 0x00400030, A = 0x0: 0c000000 -> 0c10000c" in told
    )
    steps = [line.split(": ")[1] for line in told.splitlines() if line.startswith("load")]
    assert list(dict.fromkeys(steps)) == [
        *("read the header", "create the address space", "copy"),
        *("build the stack", "set the registers", "start"),
    ]
