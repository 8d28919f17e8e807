"""Object programs: writing, reading, linking, moving and booting them."""

import random
import shutil

import pytest
from support import running, sic

import stepdown
from stepdown.machines.sic.syntax import listing
from stepdown.toolchain.inputs import Binary, classify

EXAMPLES = running.ROOT / "examples" / "sic"
LINKED = "P: START 0 / EXTDEF V / EXTREF OTHER / +LDA OTHER / V: WORD V-OTHER / END P"
PLAIN = "P: START 0 / LDCH V / WD D / RSUB / D: BYTE 1 / LDA V / V: BYTE C'!'"


def binary(lines, name="test.obj"):
    return classify(name, "".join(f"{line}\n" for line in lines).encode())


def build(*files, **settings):
    return stepdown.build(files, stepdown.Settings(**settings))


@pytest.mark.parametrize(
    ("program", "machine", "style", "records"),
    [
        (LINKED, "sicxe", "carets",
         "H^P     ^000000^000007|D^V     ^000004|R^OTHER|T^000000^07^03100000^000004|"
         "M^000001^05^+OTHER|M^000004^06^+P|M^000004^06^-OTHER|E^000000"),
        (LINKED, "sicxe", "numbered", "HP     000000000007|DV     000004|R02OTHER|T0000000703100000000004|"
         "M00000105+02|M00000406+01|M00000406-02|E000000"),
        (PLAIN, "sic", "masks",
         "HP     00000000000E|T0000000AC0050000DDC00094C000001|T00000A0480000000D21|E000000"),
        ("P: START 100 / +J P", "sicxe", "plain", "HP     000100000004|T000100043F100100|E000100"),
        ("P: START 0 / EXTDEF P / RSUB / RESB 0 / RSUB / END", "sicxe", "plain",
         "HP     000000000006|T000000034F0000|T000003034F0000|E"),
    ],
)  # fmt: skip
def test_records(program, machine, style, records):
    assert sic.records(program, machine, style) == records.split("|")


def test_long_names_stay_apart_in_six_characters():
    user = sic.records("EXTREF counter_one,counter_two / +LDA counter_two / RSUB")
    owner = sic.records(
        "L: START 0 / EXTDEF counter_one,counter_two / counter_one: WORD 1 / counter_two: WORD 2"
    )
    assert sic.register(stepdown.run(build(binary(user), binary(owner, "l.obj"))), "A") == 2


# The section at 0 is 7 bytes long, so at 4000 OTHER is 4007 and V - OTHER is -3.
@pytest.mark.parametrize("style", ["plain", "carets", "numbered"])
@pytest.mark.parametrize(
    "retype",
    [
        lambda line: line,
        lambda line: line + "\r",
        lambda line: f"{line}\n\n ^  ^\n.",
        lambda line: " ".join(line.replace("^", " ").split()) if "^" in line else line,
    ],
)
def test_every_form_of_record_loads_alike(style, retype):
    lines = sic.records(f"{LINKED} / OTHER: START 0 / RSUB", style=style)
    image = build(binary(map(retype, lines)), load_address=0x4000).image
    assert image.sections[0].data.hex().upper() == "03104007FFFFFD"


def test_a_section_of_data_is_not_taken_for_plain_sic():
    image = build(binary(sic.records("P: START 0 / RSUB / D: CSECT / WORD 1")), load_address=9).image
    assert [each.address for each in image.sections] == [9, 12]


def test_a_bit_mask_moves_plain_sic():
    built = build(binary(sic.records(PLAIN, "sic", "masks")), load_address=0x1000)
    assert built.image.sections[0].data.hex().upper() == "50100DDC10094C00000100100D21"


@pytest.mark.parametrize(
    ("program", "machine"),
    [(PLAIN, "sic"), ("P: START 100 / RSUB", "sicxe"), ("P: START 100 / +J P", "sicxe")],
)
def test_an_absolute_program_is_not_moved(program, machine):
    for given in stepdown.Source("test.asm", sic.text(program)), binary(sic.records(program, machine)):
        with pytest.raises(stepdown.BuildError, match=r"absolute|moved"):
            build(given, machine=machine, load_address=0x2000)


def test_a_moved_address_must_still_fit_its_field():
    program = sic.text("p: START 0 / LDA far / RESB 3000 / far: WORD 0")
    assert running.errors(program, "sicxe", load_address=0x1000)[0].span.line == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T000000044F0000", "count"),
        ("T00000003XYZ000", "hexadecimal"),
        ("T0FFFFF034F0000", "outside"),
        ("M00000109", "half-bytes"),
        ("M00000105+02", "reference number"),
        ("DV", "address"),
        ("Q", "starts with"),
        ("HP     000000000003", "E record"),
    ],
)
def test_a_damaged_record_is_named(line, message):
    with pytest.raises(stepdown.BuildError, match=f"test.obj:2:1: .*{message}"):
        build(binary(["HP     000000000009", line, "E000000"]))


def test_a_file_cut_short_is_refused():
    with pytest.raises(stepdown.BuildError, match="without an E record"):
        build(binary(["HP     000000000003", "T000000034F0000"]))


def test_the_linking_loader_gives_the_books_map():
    """The lengths, offsets and REF4 of the three programs in the book's section 3.2."""

    sources = [stepdown.Source(each, (EXAMPLES / f"prog{each}.asm").read_text()) for each in "abc"]
    built = build(*(binary(sic.records(each), each.name) for each in sources), load_address=0x4000)
    table = {each.symbol.name: each.address for each in built.image.symbols()}
    assert table == {
        "PROGA": 0x4000,
        "LISTA": 0x4040,
        "ENDA": 0x4054,
        "PROGB": 0x4063,
        "LISTB": 0x40C3,
        "ENDB": 0x40D3,
        "PROGC": 0x40E2,
        "LISTC": 0x4112,
        "ENDC": 0x4124,
    }
    process = built.program.start()
    assert [process.peek(table[f"END{each}"], 24) for each in "ABC"] == [0x4126] * 3


@pytest.mark.parametrize("name", ["copy_xe", "copy_blocks", "copy_sections"])
def test_a_program_behaves_alike_at_any_address(name):
    chance, records = random.Random(name), {"F1.dev": b"one\0two\0\0"}
    for boot in (False, False, True):
        address = chance.randrange(0xF0000)
        result = running.run(EXAMPLES / f"{name}.asm", files=records, load_address=address, boot=boot)
        assert result.process.host.files.contents["05.dev"] == b"onetwoEOF"


def test_booting_starts_with_only_the_loader_in_memory():
    process = running.build(EXAMPLES / "hello.asm", boot=True).program.start()
    assert (process.pc >= 0x7E00, process.peek(0x1000, 24)) == (True, 0)
    assert (process.run().reason, process.host.stdout) == ("exited", b"Hello, world!\n")


@pytest.mark.parametrize("keep_companions", [True, False])
def test_as_then_ld_then_run(tmp_path, keep_companions):
    shutil.copy(EXAMPLES / "copy_sections.asm", tmp_path / "a.asm")
    for command in (("as", "a.asm", "-o", "a.obj"), ("ld", "a.obj", "-o", "b.obj")):
        assert running.cli(*command, cwd=tmp_path).status == 0
        for each in () if keep_companions else tmp_path.glob("*.obj.*"):
            each.unlink()
    devices = "--device", "F1=-", "--device", "05=-"
    finished = running.cli("run", "b.obj", "--load-address", "0x7777", *devices, stdin="hi", cwd=tmp_path)
    assert finished.out == "hiEOF"


def test_an_object_file_keeps_its_float_format(tmp_path):
    (tmp_path / "a.asm").write_text(sic.text("P: START 0 / LDF V / FIX / SVC 15 / V: BYTE X'403E00000000'"))
    running.cli("as", "a.asm", "-o", "a.obj", cwd=tmp_path)
    assert running.cli("run", "a.obj", cwd=tmp_path).status == 7


def test_float_constants_of_two_formats_are_not_linked():
    sources = [". dialect: book\nA START 0\n FLOT 1\n", ". dialect: sictools\nB START 0\n FLOT 1\n"]
    assert running.errors(sources, "sicxe")[0].code == "mixed-floats"


def test_a_library_is_loaded_when_it_is_called(tmp_path):
    (tmp_path / "twice.asm").write_text(
        sic.text("LIB: START 0 / EXTDEF TWICE / TWICE: +MUL K / RSUB / K: WORD 2")
    )
    (tmp_path / "linked.asm").write_text(
        sic.text("EXTREF TWICE / LDA #5 / +JSUB TWICE / +JSUB TWICE / SVC 15")
    )
    (tmp_path / "opened.asm").write_text(
        sic.text(
            "LDA #F / SVC 13 / LDS #N / SVC 12 / STA P / LDA #21 / JSUB @P / SVC 15 / "
            "P: RESW 1 / F: BYTE C'libtwice.so',0 / N: BYTE C'TWICE',0"
        )
    )
    assert running.cli("ld", "--shared", "twice.asm", "-o", "libtwice.so", cwd=tmp_path).status == 0
    assert running.cli("run", "linked.asm", "libtwice.so", cwd=tmp_path).status == 20
    assert running.cli("run", "opened.asm", cwd=tmp_path).status == 42


def test_the_listing_has_the_books_columns():
    modules = sic.modules("P: START 0 / LDA =C'A' / USE D / V: RESW 1 / N: EQU 4096 / USE / END P")
    assert [line.split() for line in listing.listing(modules).splitlines()[1:]] == [
        ["5", "0000", "0", "P", "START", "0"],
        ["10", "0000", "0", "LDA", "=C'A'", "032000"],
        ["15", "0000", "1", "USE", "D"],
        ["20", "0000", "1", "V", "RESW", "1"],
        ["25", "1000", "N", "EQU", "4096"],
        ["30", "0003", "0", "USE"],
        ["35", "END", "P"],
        ["0003", "0", "*", "=C'A'", "41"],
    ]
    rows = [line.split() for line in listing.tables(modules).splitlines()]
    assert all(
        row in rows
        for row in (["V", "0004", "relative", "1"], ["=C'A'", "41", "1", "0003"], ["D", "1", "0004", "0003"])
    )


def mutated(data, chance):
    pieces = [
        *data.split(),
        *(bytes([each]) for each in b"\n\n'\"(),*+-=#@&$^ 0F\xff"),
        b" ORG ",
        b" USE X\n",
    ]
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data))
        data = (
            data[:at]
            + chance.choice([b"", chance.choice(pieces)])
            + data[at + chance.choice([0, 1, 3, 12]) :]
        )
    return data


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.asm")))
def test_damaged_files_get_a_diagnostic_or_run(name):
    chance, source = random.Random(name), (EXAMPLES / name).read_bytes()
    records = "\n".join(sic.records(stepdown.Source(name, source.decode()))).encode()
    for _ in range(15):
        for given in (
            classify(name, mutated(source, chance)),
            Binary("a.obj", mutated(records, chance), "sicxe"),
        ):
            try:
                result = stepdown.run(build(given), host=stepdown.Host(), engine="python", max_steps=300)
                assert result.stop.reason == "exited" or result.diagnostics
            except stepdown.BuildError as failure:
                assert all(stepdown.render(each) for each in failure.diagnostics)


def test_long_names_keep_their_case_and_length_through_object_files(tmp_path):
    (tmp_path / "a.asm").write_text(
        sic.text("EXTREF lastValue,lastvalue / +LDA lastValue / +SUB lastvalue / SVC 15")
    )
    (tmp_path / "b.asm").write_text(
        sic.text("EXTDEF lastValue,lastvalue / lastValue: WORD 9 / lastvalue: WORD 2")
    )
    for name in "ab":
        running.cli("as", f"{name}.asm", "-o", f"{name}.obj", cwd=tmp_path)
    assert running.cli("run", "a.obj", "b.obj", cwd=tmp_path).status == 7
    assert "lastValue" in running.cli("dump", "b.obj", cwd=tmp_path).out


def test_pass_1_leaves_locations_but_no_code():
    lines = running.cli("as", EXAMPLES / "hello.asm", "--intermediate", "-").out.splitlines()
    assert lines[4].split() == ["20", "1000", "FIRST", "LDX", "ZERO"]
