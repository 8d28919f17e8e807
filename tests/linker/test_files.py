"""Objects keep what their sources knew, never trust stale knowledge, and are refused when damaged."""

import json
import os
import random
import zlib

import pytest
from support.running import CASES, ROOT, build, cli

import stepdown
from stepdown import machines
from stepdown.objects import portable
from stepdown.objects.archive import Member, write_archive
from stepdown.objects.debug import DebugInfo, DebugType, Procedure, Variable
from stepdown.objects.debug import Member as Field
from stepdown.source.text import Source
from stepdown.toolchain.dump import dump
from stepdown.toolchain.inputs import classify

RUN_CASES = sorted(path for path in CASES.glob("*/run/*") if path.suffix in (".s", ".asm"))
FAULTY = {
    "mips": ("a.s", "main: nop\n  lw $t0, 0($zero) # secret\n"),
    "lc3": ("a.asm", ".ORIG x3000\n  .FILL xD000 ; secret\n.END\n"),
    "sicxe": ("a.asm", "P START 0\n  DIV #0 . secret\n END P\n"),
}
each_machine = pytest.mark.parametrize("machine", FAULTY)


@pytest.mark.parametrize("source", RUN_CASES[::3], ids=lambda path: f"{path.parts[-3]}/{path.name}")
def test_as_then_ld_then_run_is_the_same_as_run(shop, source):
    given = source.with_suffix(".in")
    stdin, flags = (
        given.read_bytes() if given.exists() else b"",
        ["--delay-slots"] * ("slots_on" in source.name),
    )
    assert cli("as", source, *flags, "-o", "a.obj", cwd=shop.folder).status == 0
    shop.do("ld a.obj -o b.obj")
    direct, linked = (
        cli("run", each, *flags, "--stats", "--max-steps", "99999", stdin=stdin, cwd=shop.folder)
        for each in (source, "b.obj")
    )
    counts = [
        [line for line in each.err.splitlines() if "instructions:" in line] for each in (direct, linked)
    ]
    assert (linked.status, linked.stdout, counts[1]) == (direct.status, direct.stdout, counts[0])


@each_machine
def test_a_fault_shows_its_line_but_only_while_the_source_is_unchanged(shop, machine):
    name, text = FAULTY[machine]
    (shop / name).write_text(text)
    (shop / "out").mkdir()
    shop.do(f"as -m {machine} {name} -o out/a.obj", "ar r out/a.a out/a.obj", "ld out/a.obj -o out/b.obj")
    message = cli("run", "b.obj", cwd=shop / "out").err
    assert (f"{name}:2:3" in message, "secret" in message) == (True, True)
    (shop / name).write_text(text.replace("secret", "edited"))
    message = shop.refusal("run out/b.obj")
    assert (f"{name}:2:3" in message, "secret" in message, "edited" in message) == (True, False, False)


def test_annotations_of_another_file_are_not_used(shop):
    shop.do("as caller.asm -o caller.obj", "as twice.asm -o twice.obj")
    records = (shop / "caller.obj").read_bytes()
    (shop / "caller.obj").write_bytes(records.replace(b"\n", b"\r\n"))
    assert shop.attempt("run caller.obj twice.obj")[1:] == (b"B\n", b"")
    (shop / "caller.obj").write_bytes(records.replace(b"010021", b"010022"))
    done = shop.attempt("run caller.obj twice.obj")
    assert (done.out, "caller.obj.sd does not match" in done.err) == ("D\n", True)


def test_an_elf_file_that_was_patched_runs_as_patched(shop):
    shop.do("ld echo.s -o echo")
    old, new = (bytes.fromhex(word)[::-1] for word in ("8fa20000", "24020009"))  # lw $v0, 0($sp); li $v0, 9
    (shop / "echo").write_bytes((shop / "echo").read_bytes().replace(old, new))
    assert shop.attempt("run echo -- x").status == 9


def test_origins_macro_calls_and_debug_data_survive():
    c = Source("f.c", "int f;\nint g;\n")
    text = ".macro twice\nnop\n.end_macro\nmain: twice\n"
    (module,) = build(text, "mips").modules
    module.source.origins = [None, c.span_of_line(2), None, None]
    variables = (Variable("f", 0, symbol="f"), Variable("n", 0, offset=-4, is_parameter=True, lines=(1, 2)))
    types = (DebugType("enum", "enum e", 4, enumerators=(("A", -1),)),)
    module.debug = DebugInfo("f.c", types, variables, (Procedure("g", "g", 0, 8, variables, (("$ra", -4),)),))
    kinds = machines.get("mips").relocation_types()
    (again,) = portable.decode("f.o", portable.encode([module], with_text=True), kinds)
    span = again.sections[0].placements[0].span
    assert again.debug == module.debug
    assert (span.text, span.call.line, span.origin.text) == ("nop", 4, "int g;")


def test_a_later_version_of_the_format_is_named(shop):
    (shop / "a.obj").write_bytes(b"stepdown object 2 lc3\n...")
    assert "version 2 of the object format" in shop.refusal("run a.obj")


def test_files_of_the_wrong_machine_are_refused(shop):
    shop.do("as sum.s -o sum.o", "as twice.asm -o twice.obj", "ar r libsum.a sum.o")
    elf = (shop / "sum.o").read_bytes()
    (shop / "x86.o").write_bytes(elf[:18] + bytes([62]) + elf[19:])
    assert "x86-64" in shop.refusal("run x86.o")
    for command in ("run -m sicxe caller.asm -lsum", "ar r libsum.a twice.obj", "ld sum.o twice.obj"):
        assert "wrong-machine" in shop.refusal(command)


def made_files(shop):
    shop.write(lib_s=".data\n.globl p\np: .word p, q\n.text\n.globl sum\nsum: lw $t9, %call16(f)($gp)")
    shop.write(lib_map="V1 { *; };")
    shop.do("as echo.s -o a.o", "ld a.o -o a.out", "ar r a.a a.o", "ld --shared twice.asm -o sic.so")
    shop.do("ld --shared --version-script lib.map lib.s -o lib.so")
    return {name: (shop / name).read_bytes() for name in ("a.o", "a.out", "a.a", "sic.so", "lib.so")}


def survives(name, data):
    """Whether the file is still usable. Anything but a `BuildError` fails the test."""
    try:
        file = classify(name, data)
        dump(file, stepdown.Settings())
        user = [Source("user.s", "main: la $t0, p")] * (name == "lib.so")
        stepdown.build([*user, file])
    except stepdown.BuildError:
        return False
    return True


def test_damaged_files_never_give_a_traceback(shop):
    chance = random.Random(4)
    for name, data in made_files(shop).items():
        assert not any(survives(name, data[:length]) for length in (9, 17, 51, 70))
        used = [index for index, byte in enumerate(data) if byte or any(data[index - 3 : index])]
        for _ in range(120):
            damaged = bytearray(data)
            for index in chance.sample(used, 2):
                damaged[index] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
            survives(name, bytes(damaged))


def test_a_well_compressed_body_of_the_wrong_shape_is_refused(shop):
    line, _, body = made_files(shop)["sic.so"].partition(b"\n")
    chance, refused = random.Random(5), 0
    for _ in range(200):
        parent = node = record = json.loads(zlib.decompress(body))
        while isinstance(node, list) and node:
            parent, index = node, chance.randrange(len(node))
            node = node[index]
        parent[index] = chance.choice([None, "x", -5, 1 << 40, [], [[]], 1.5, 3])
        refused += not survives("sic.so", line + b"\n" + zlib.compress(json.dumps(record).encode()))
    assert refused == 200  # a library alone is no program, either


def test_ar_adds_replaces_lists_extracts_and_deletes(shop):
    shop.do("as twice.asm -o twice.obj", "as caller.asm -o caller.obj", "ar -rcs lib.a twice.obj caller.obj")
    shop.write(twice_asm=(shop / "twice.asm").read_text().replace("WORD    2", "WORD    1"))
    shop.do("as twice.asm -o twice.obj", "ar r lib.a twice.obj")
    assert shop.do("ar t lib.a") == "twice.obj\ncaller.obj\n"
    assert shop.do("run caller.obj lib.a") == "!\x05"
    originals = {path: path.read_bytes() for path in shop.folder.glob("twice.obj*")}
    for path in originals:
        path.unlink()
    shop.do("ar x lib.a twice.obj", "ar d lib.a twice.obj")
    assert {path: path.read_bytes() for path in originals} == originals
    assert shop.do("ar t lib.a") == "caller.obj\n"
    assert "no member called twice.obj" in shop.refusal("ar d lib.a twice.obj")


def test_ar_loses_nothing_to_a_slip(shop):
    shop.do("as sum.s -o sum.o")
    before = (shop / "sum.o").read_bytes()
    assert "not an archive" in shop.refusal("ar r sum.o sum.o")
    assert "not an object" in shop.refusal("ar r lib.a sum.s")
    assert "overwrite the input" in shop.refusal("ld total.s sum.o -o sum.o")
    assert ((shop / "sum.o").read_bytes(), (shop / "lib.a").exists()) == (before, False)


def test_a_member_cannot_be_extracted_to_another_folder(shop):
    (shop / "lib.a").write_bytes(write_archive([Member("../escaped.o", b"x")]))
    assert "member with a path" in shop.refusal("ar x lib.a")


@pytest.mark.parametrize(
    ("source", "facts"),
    [
        ("total.s", ["R_MIPS_26", "(undefined)  sum", "0c000000", "total.s:9"]),
        ("caller.asm", ["TWICE", "4b100000", "+JSUB", "caller.asm:6"]),
    ],
)
def test_dump_shows_symbols_relocations_code_and_lines(shop, source, facts):
    shown = shop.do(f"as {source} -o a.obj", "dump a.obj")
    assert [fact for fact in facts if fact not in shown] == []


@pytest.mark.parametrize("value", ["-4", "0x100000000", "end + 0xffff0000"])
def test_a_start_outside_memory_is_refused(value):
    with pytest.raises(stepdown.BuildError, match="not an address"):
        build(f".globl __start\nnop\nend:\n__start = {value}\n", "mips", dialect="gnu")


@pytest.mark.parametrize("suffix", ["", ".o", ".obj", ".bin", ".hex", ".out"])
@pytest.mark.parametrize("source", ["mips/hello.s", "lc3/hello.asm", "sic/hello.asm"])
def test_an_output_is_recognised_whatever_it_is_called(shop, source, suffix):
    shop.do(f"as {ROOT / 'examples' / source} -o part{suffix}", f"ld part{suffix} -o whole{suffix}")
    assert shop.do(f"run whole{suffix}") == "Hello, world!\n"


def test_a_portable_object_cannot_smuggle_in_another_machines_module(shop):
    modules = build(FAULTY["sicxe"][1], "sicxe").modules
    (shop / "a.obj").write_bytes(portable.encode(modules).replace(b" sicxe\n", b" lc3\n", 1))
    assert "not for LC-3" in shop.refusal("run a.obj")


@pytest.mark.parametrize(
    ("option", "text", "printed"),
    [
        (
            "--dialect spim",
            "main: lw $a0, 1($0)\njr $ra\n",
            "  Exception 4  [Address error in inst/data fetch]  occurred and ignored\n",
        ),
        (
            "--set indexed-indirect=true",
            "P START 0\n LDX #1\n LDCH @Q,X\n WD #1\n RSUB\nQ WORD S\nS BYTE C'AB'\n END P\n",
            "B",
        ),
    ],
)
def test_an_object_remembers_what_it_was_assembled_for(shop, option, text, printed):
    shop.write(a_asm=text)
    assert shop.do(f"as a.asm {option} -o a.obj", "ld a.obj -o a", "run a") == printed


INT = DebugType("signed", "int", 4)
IMPOSSIBLE_TYPES = {
    "missing": (),
    "points at itself": (DebugType("pointer", "p", 4, 0),),
    "holds itself": (DebugType("struct", "s", 4, members=(Field("again", 0, 0),)),),
    "no element": (DebugType("array", "a", 4),),
    "negative size": (INT._replace(size=-1),),
    "wide field": (INT, DebugType("struct", "s", 4, members=(Field("bits", 0, 0, 0, 1 << 40),))),
}


@pytest.mark.parametrize("name", IMPOSSIBLE_TYPES)
def test_debugging_data_with_an_impossible_type_is_refused(name):
    (module,) = build("main: nop", "mips").modules
    module.debug = DebugInfo("f.c", IMPOSSIBLE_TYPES[name], (Variable("n", 0),), ())
    with pytest.raises(stepdown.BuildError, match="damaged"):
        portable.decode("f.o", portable.encode([module]), ())


@pytest.mark.parametrize("change", [{"size": -3}, {"size": 9}, {"offset": -1}])
def test_a_placement_outside_its_section_is_refused(change):
    (module,) = build(" RSUB\n", "sicxe").modules
    placements = module.sections[0].placements
    placements[0] = placements[0]._replace(**change)
    with pytest.raises(stepdown.BuildError, match="damaged"):
        portable.decode("f.obj", portable.encode([module]), ())


@pytest.mark.parametrize("limit", ["MAX_BODY_BYTES", "MAX_LISTS"])
def test_a_body_that_expands_too_far_is_refused_as_that(limit, monkeypatch):
    data = portable.encode(build(" RSUB\n", "sicxe").modules)
    monkeypatch.setattr(portable, limit, 10)
    with pytest.raises(stepdown.BuildError, match="over the limit"):
        portable.decode("f.obj", data, ())


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
@pytest.mark.parametrize(("command", "mode"), [("as sum.s", 0o640), ("ld sum.s", 0o750)])
def test_an_output_is_as_private_as_the_file_that_it_replaces(shop, command, mode):
    (shop / "out").touch(0o640)
    shop.do(f"{command} -o out")
    assert (shop / "out").stat().st_mode & 0o777 == mode


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"{\\rtf1\\ansi main: nop}", "rich text"),
        (b"%PDF-1.7\n", "a PDF file"),
        (b"PK\x03\x04\x14\0", "a zip file"),
        (b"!<thin>\n/ \0", "a thin archive"),
    ],
)
def test_a_file_of_another_kind_is_called_what_it_is(shop, data, kind):
    (shop / "lab.s").write_bytes(data)
    assert f"lab.s is {kind}" in shop.refusal("run lab.s")
