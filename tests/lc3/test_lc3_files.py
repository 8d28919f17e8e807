import random

import pytest
from support import running
from support.lc3 import codes, program, words_of
from support.running import CASES, ROOT, cli

import stepdown

SMALL = program("Top ADD R0, R0, #1 | HALT")
CLASSIC = bytes.fromhex("3000 1021 F025")
SYMBOLS = """\
// Symbol table
// Scope level 0:
//\tSymbol Name       Page Address
//\t----------------  ------------
//\tTop               3000

"""
LC3TOOLS = bytes.fromhex("1C3015C001 0101  0030 01 00000000  2110 00 01000000 41  25F0 00 00000000")
CALLER = ".EXTERNAL TWICE\n" + program(
    "ADD R0, R0, #5 | LD R1, P | JSRR R1 | JSR TWICE | OUT | HALT | P .FILL TWICE"
)
TWICE = ".GLOBAL TWICE\n.SECTION text\nTWICE LD R2, step\nADD R0, R0, R2\nRET\nstep .FILL 30"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"small.asm": SMALL, "caller.asm": CALLER, "twice.asm": TWICE}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def succeeds(*arguments):
    finished = cli(*arguments)
    assert finished.status == 0, finished.err
    return finished.out


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.obj", CLASSIC),
        ("a.obj", LC3TOOLS),
        ("a.hex", b"3000\r\nx1021 ; add\n\nf025"),
        ("A.BIN", b"0011 0000 0000 0000\n; add\n0001 000 000 1 00001\n1111000000100101 ; halt\n"),
        ("a.hex", "3000\n1021\nF025".encode("utf-16")),
    ],
)
def test_reading(name, data, folder):
    (folder / name).write_bytes(data)
    built = stepdown.build([name])
    assert (built.image.entry, words_of(built)) == (0x3000, [0x1021, 0xF025])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.obj", CLASSIC[:-1]),
        ("a.obj", b"\xff\xff" + CLASSIC),
        ("a.obj", LC3TOOLS[:-2]),
        ("a.bin", b"0011\n"),
    ],
)
def test_damaged_files_are_refused(name, data, folder):
    (folder / name).write_bytes(data)
    assert codes(running.errors(folder / name))[0] in ("bad-object", "bad-word")


def test_writing(folder):
    for name in ("a.obj", "a.hex", "a.bin"):
        succeeds("as", "small.asm", "-o", name)
    assert (folder / "a.obj").read_bytes() == CLASSIC
    assert (folder / "a.sym").read_text() == SYMBOLS
    assert (folder / "a.hex").read_text() == "3000\n1021\nF025\n"
    assert (folder / "a.bin").read_text().split()[1] == "0001000000100001"


def test_labels_come_from_the_symbol_file(folder):
    (folder / "a.obj").write_bytes(CLASSIC)
    (folder / "a.sym").write_text(SYMBOLS)
    assert stepdown.build(["a.obj"]).image.find("Top").address == 0x3000


@pytest.mark.parametrize("name", ["segments", "keyboard_interrupt", "custom_trap_rti"])
def test_several_blocks_survive_lc3tools_format(name, folder):
    case = CASES / "lc3" / "run" / name
    succeeds("as", case.with_suffix(".asm"), "-o", "a.obj")
    (folder / "alone.obj").write_bytes((folder / "a.obj").read_bytes())
    given = case.with_suffix(".in").read_bytes() if case.with_suffix(".in").exists() else b""
    assert (folder / "a.obj").read_bytes().startswith(LC3TOOLS[:7])
    assert cli("run", "alone.obj", stdin=given).stdout == case.with_suffix(".out").read_bytes()


def test_a_one_block_format_never_drops_blocks(folder):
    finished = cli("as", CASES / "lc3" / "run" / "segments.asm", "-o", "a.hex")
    assert "several-blocks" in finished.err
    assert not (folder / "a.hex").exists()


@pytest.mark.parametrize(
    ("origins", "start"),
    [
        ("x4000 x3000", 0x3000),
        ("x0180 x0800 x3000", 0x800),
        ("x0020 x5000 x4000", 0x5000),
        ("x3000 x0800", 0x3000),
    ],
)
def test_start_address(origins, start):
    assert running.build([program("HALT", each) for each in origins.split()], "lc3").image.entry == start


def test_separate_assembly_and_linking_behave_as_the_sources_do(folder):
    succeeds("as", "caller.asm", "-o", "caller.obj")
    succeeds("as", "twice.asm", "-o", "twice.obj")
    succeeds("ld", "caller.obj", "twice.obj", "-o", "all.obj")
    assert (folder / "all.obj").read_bytes()[:4] == bytes.fromhex("3000 1025")
    for files in (["caller.asm", "twice.asm"], ["caller.obj", "twice.obj"], ["all.obj"]):
        assert succeeds("run", *files) == "A"


def test_load_and_call(folder):
    succeeds("ld", "twice.asm", "--shared", "-o", "libtwice.so")
    succeeds("ld", "caller.asm", "-L.", "-ltwice", "-o", "main.obj")
    assert succeeds("run", "main.obj") == "A"
    (folder / "twice.asm").write_text(TWICE.replace("30", "31"))
    succeeds("ld", "twice.asm", "--shared", "-o", "libtwice.so")
    assert succeeds("run", "main.obj", "--engine", "native") == "C"


def test_load_and_call_by_hand(folder):
    succeeds("ld", "twice.asm", "--shared", "-o", "libtwice.so")
    text = """LEA R0, LIB | TRAP xF0 | LEA R1, NAME | TRAP xF1 | ADD R1, R0, #0 | AND R0, R0, #0
        ADD R0, R0, #3 | JSRR R1 | OUT
        LEA R0, NAME | TRAP xF0 | LEA R0, WHY | LD R1, ROOM | TRAP xF3 | LEA R0, WHY | PUTS | HALT
        ROOM .FILL 99 | LIB .STRINGZ "libtwice.so" | NAME .STRINGZ "TWICE" | WHY .BLKW 99"""
    (folder / "hand.asm").write_text(program(text))
    said = succeeds("run", "hand.asm")
    assert said.startswith("!") and "TWICE" in said


def test_labels_clash_only_when_imported():
    both = [program("DONE HALT", origin) for origin in ("x4000", "x5000")]
    running.build(both, "lc3")
    assert codes(running.errors([".EXTERNAL done\n" + program(".FILL Done"), *both], "lc3")) == [
        "duplicate-symbol"
    ]


def test_an_import_out_of_reach_is_refused():
    (found,) = running.errors([".EXTERNAL F\n" + program("JSR F"), program("F RET", "x4000")], "lc3")
    assert "-1024 to 1023" in found.message


def test_only_relocatable_code_can_be_moved():
    assert running.build(TWICE, "lc3", load_address=0x5000).image.entry == 0x5000
    assert running.errors(SMALL, "lc3", load_address=0x5000)
    assert codes(running.errors(TWICE, "lc3", load_address=0xFDFE)) == ["too-large"]


def test_lc3as_keeps_the_classic_lines_and_statuses(folder):
    assert succeeds("lc3as", "small").splitlines() == [
        "STARTING PASS 1",
        "0 errors found in first pass.",
        "STARTING PASS 2",
        "0 errors found in second pass.",
    ]
    assert (folder / "small.obj").read_bytes() == CLASSIC
    (folder / "bad.asm").write_text(program("BR NOWHERE"))
    finished = cli("lc3as", "bad.asm")
    assert (finished.status, finished.out.splitlines()[-1]) == (1, "1 errors found in second pass.")
    assert (cli("lc3as", "absent.asm").status, cli("lc3as").status) == (2, 1)


PIECES = [*b",:;\"'\\#-+.(x\n\0\xff"]
WORDS = b".ORIG .END .BLKW .FILL .SECTION .EXTERNAL .COMMON .STRINGZ xFFFF #-1 R7 BR RTI TRAP text".split()


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        new = chance.choice(
            [b"", bytes([chance.choice(PIECES)]), b" %s " % chance.choice(WORDS), chance.randbytes(2)]
        )
        data[at : at + chance.choice([0, 1, 2, 9])] = new
    return bytes(data)


@pytest.mark.parametrize("seed", range(4))
def test_mutated_files_build_and_run_or_get_a_diagnostic(seed, folder):
    chance = random.Random(seed)
    sources = [*sorted((CASES / "lc3" / "assemble").glob("*.asm")), ROOT / "examples" / "lc3" / "numbers.asm"]
    samples = [("m.asm", each.read_bytes()) for each in sources]
    samples += [("m.obj", CLASSIC), ("m.obj", LC3TOOLS), ("m.hex", b"3000\n1021\nF025\n")]
    for name, data in chance.choices(samples, k=100):
        (folder / name).write_bytes(mutated(data, chance))
        try:
            result = running.run(folder / name, "lc3", max_steps=200, engine="python", strict=seed == 0)
        except stepdown.BuildError as failure:
            assert all(map(stepdown.render, failure.diagnostics))
        else:
            assert result.steps <= 200


def test_names_cross_between_files_that_do_and_do_not_keep_case():
    classic = ".EXTERNAL addOne\n" + program("JSR ADDONE | HALT | Step .FILL 1")
    movable = ".GLOBAL addOne\n.EXTERNAL Step\n.SECTION text\naddOne: LD R0, Step\nRET"
    assert running.run([classic, movable], "lc3").process.registers[0] == 1


def test_common_and_weak_names():
    first = ".WEAK n\n.COMMON c, 2\n.SECTION text\nLD R0, n\nLEA R1, c\nJSR f\nHALT\nn: .FILL 1\n.EXTERNAL f"
    second = ".GLOBAL n, f\n.COMMON c, 4\n.SECTION text\nf: LEA R2, c\nRET\nn: .FILL 2"
    assert running.run([first, second], "lc3").process.registers[:3] == [2, 0x3008, 0x3008]
