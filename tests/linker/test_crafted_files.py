"""Small files that stand for a great deal are refused before they take the memory."""

import json
import struct
import zlib

import pytest
from support.running import build, cli

import stepdown
from stepdown.machines.mips.formats import elf
from stepdown.machines.mips.formats.reader import read_elf
from stepdown.machines.mips.relocations import TYPES
from stepdown.objects import allowance, archive, portable
from stepdown.objects.archive import Member, read_archive, write_archive


@pytest.fixture
def small_allowance(monkeypatch):
    monkeypatch.setattr(allowance, "BASE_BYTES", 2 << 20)


def packed(text):
    return b"stepdown object 1 mips\n" + zlib.compress(text.encode(), 9)


def section(size=4, data="AAAAAA==", relocations=(), placements=(), kind="code"):
    return [
        ".text" if kind == "code" else ".data",
        kind,
        None,
        4,
        size,
        "rx",
        [],
        data,
        relocations,
        placements,
    ]


def crafted(sections, spans=(), lines=(4,)):
    """By the table in docs/formats.md."""
    module = ["m", "mips", "little", "relocatable", False, "gnu", None, [], 0, sections, ["main"], [1], 0]
    sources, symbols = [["a.s", "", "", lines, [], None]], [1, 0, 0, 1, 1, 1, 0]
    file = [sources, spans, ["R_MIPS_32"], ["main"], [""], symbols, [[*module, None, None, []]]]
    return packed(json.dumps(file, separators=(",", ":")))


def chain(depth):
    return crafted([section()], [number for call in range(depth) for number in (1, 0, 1, call)])


# A file of any size, a size that is read, and one that takes over 2 MiB in Python.
BLOATED = {
    "zeros": (lambda n: crafted([section()], lines=[0] * n), 100_000, 400_000),
    "numbers": (lambda n: crafted([section()], lines=[257] * n), 1000, 100_000),
    "blank text": (lambda n: crafted([section()], lines=[n]), 1 << 20, 4 << 20),
    "relocations": (lambda n: crafted([section(relocations=[0] * 6 * n)]), 10_000, 25_000),
    "sections": (lambda n: crafted([section()] * n), 500, 3000),
    "data": (lambda n: crafted([section(3 * n, "AAAA" * n)]), 400_000, 800_000),
}


@pytest.mark.parametrize("name", BLOATED)
def test_what_a_portable_object_stands_for_is_limited(name, small_allowance):
    file, under, over = BLOATED[name]
    portable.decode("f.o", file(under), TYPES)
    with pytest.raises(stepdown.BuildError, match="would take memory over the limit"):
        portable.decode("f.o", file(over), TYPES)


JUNK = {
    **{item: f"[{f'{item},' * 70_000}0]" for item in ('"ab"', "-9", "999 ", "[]", '{"":0}')},
    "nesting": "[" * 70_000,
    "an escaped wide character": '["\\ud83d\\ude00' + "A" * 700_000 + '"]',
    "a wide character": '["\U0001f600' + "A" * 700_000 + '"]',
}


@pytest.mark.parametrize("name", JUNK)
def test_bloated_json_is_refused_before_it_is_parsed(name, small_allowance):
    with pytest.raises(stepdown.BuildError, match="would take memory over the limit"):
        portable.decode("f.o", packed(JUNK[name]), TYPES)


@pytest.mark.parametrize(
    "text",
    [".data\n한: .word 한:20000", ".data\n" + "".join(f"a{n}: .byte 1\n" for n in range(2000))],
    ids=["addresses", "labels"],
)
def test_our_own_objects_need_only_their_share_of_the_allowance(text, monkeypatch):
    (module,) = build(f"main: nop\n{text}", "mips").modules
    monkeypatch.setattr(allowance, "BASE_BYTES", 0)
    (twin,) = portable.decode("f.o", portable.encode([module]), TYPES)
    assert twin.symbols.keys() == module.symbols.keys()


def test_the_body_may_be_just_as_long_as_its_limit(monkeypatch):
    data = crafted([section()])
    size = len(zlib.decompress(data.partition(b"\n")[2]))
    monkeypatch.setattr(portable, "MAX_BODY_BYTES", size)
    portable.decode("f.o", data, TYPES)
    monkeypatch.setattr(portable, "MAX_BODY_BYTES", size - 1)
    with pytest.raises(stepdown.BuildError, match="expands to over the limit"):
        portable.decode("f.o", data, TYPES)


def test_macro_calls_cannot_nest_without_end():
    portable.decode("f.o", chain(1000), TYPES)
    with pytest.raises(stepdown.BuildError, match="damaged"):
        portable.decode("f.o", chain(1001), TYPES)


SPARSE_SIC = b"HP     0000000F0000\nT0EFFFF0101\nE\n"


@pytest.mark.parametrize(
    "member", [crafted([section(750_000, "A" * 1_000_000)]), SPARSE_SIC], ids=["mips", "sic"]
)
@pytest.mark.parametrize(("count", "status"), [(2, 0), (3, 65)])
def test_the_members_of_an_archive_share_one_allowance(member, count, status, tmp_path, small_allowance):
    (tmp_path / "l.a").write_bytes(write_archive([Member(f"{n}.obj", member) for n in range(count)]))
    done = cli("dump", "--symbols", "l.a", cwd=tmp_path)
    assert (done.status, "reading l.a would take" in done.err) == (status, bool(status))


def test_the_index_of_an_archive(monkeypatch):
    monkeypatch.setattr(archive, "MAX_SYMBOLS", 2)
    under, over = (write_archive([Member("a.o", b"")], dict.fromkeys(names, 0)) for names in ("ab", "abc"))
    assert read_archive("l.a", under).symbols == {"a": 0, "b": 0}
    with pytest.raises(stepdown.BuildError, match="limit of 2 symbols"):
        read_archive("l.a", over)


def test_members_cannot_all_claim_one_long_name():
    data = write_archive([Member("n" * 4000, b"")])
    with pytest.raises(stepdown.BuildError, match="overlap"):
        read_archive("l.a", data + data[-60:] * 1000)


def test_zeros_that_an_executable_must_store_are_limited(tmp_path):
    (tmp_path / "f.o").write_bytes(crafted([section(), section((256 << 20) + 1, "", kind="data")]))
    assert "limit of 256 MiB" in cli("ld", "f.o", "-o", "f", cwd=tmp_path).err


@pytest.mark.parametrize(("words", "status"), [(10, 0), (11, 65)])
def test_the_rows_of_a_dump(words, status, tmp_path, monkeypatch):
    monkeypatch.setattr("stepdown.toolchain.dump.MAX_ROWS", 10)
    (tmp_path / "p.s").write_text("addu $t0, $t0, $t0\n" * words)
    assert cli("dump", "p.s", cwd=tmp_path).status == status
    assert cli("dump", "--symbols", "p.s", cwd=tmp_path).status == 0


PROGBITS, SYMTAB, STRTAB, NOBITS, ALLOC = 1, 2, 3, 8, 2


def relocatable(body, headers):
    """By the ELF specification. A header is a type, flags, an offset in `body`, a size and a link."""
    rows = [(0, 0, 0, 0, 0), *headers]
    table = b"".join(
        struct.pack("<10I", 0, kind, flags, 0, 52 + at, size, link, 0, 1, 0)
        for kind, flags, at, size, link in rows
    )
    fields = (1, 8, 1, 0, 0, 52 + len(body), 0x1000, 52, 0, 0, 40, len(rows), 0)
    return struct.pack("<16sHH5I6H", b"\x7fELF\1\1\1", *fields) + body + table


def symbols(count, name):
    """They all have the one name."""
    body = struct.pack("<3IBBH", 0, 0, 0, 0x10, 0, 0xFFF1) * count + name + b"\0"
    return relocatable(body, [(SYMTAB, 0, 0, 16 * count, 2), (STRTAB, 0, 16 * count, len(name) + 1, 0)])


@pytest.mark.parametrize(
    "file",
    [
        lambda n: relocatable(bytes(1 << 20), [(PROGBITS, ALLOC, 0, 1 << 20, 0)] * n),
        lambda n: symbols(n, b"x" * (1 << 20)),
    ],
    ids=["sections", "names"],
)
def test_the_parts_of_an_elf_file_cannot_overlap_without_end(file):
    read_elf("f.o", file(2))
    with pytest.raises(stepdown.BuildError, match="overlap"):
        read_elf("f.o", file(1000))


def test_the_records_of_an_elf_file(monkeypatch):
    monkeypatch.setattr(elf, "MAX_RECORDS", 100)
    read_elf("f.o", symbols(96, b"x"))  # with its header and those of three sections
    with pytest.raises(stepdown.BuildError, match="limit of 100 symbols"):
        read_elf("f.o", symbols(97, b"x"))


def test_the_size_of_an_elf_section():
    read_elf("f.o", relocatable(b"", [(NOBITS, ALLOC, 0, 1 << 30, 0)]))
    with pytest.raises(stepdown.BuildError, match="impossible size"):
        read_elf("f.o", relocatable(b"", [(NOBITS, ALLOC, 0, (1 << 30) + 1, 0)]))


@pytest.mark.parametrize(("size", "status"), [(64 << 20, 0), ((64 << 20) + 1, 65)])
def test_the_size_of_an_object_file(size, status, tmp_path):
    with open(tmp_path / "f.o", "wb") as file:
        file.write(symbols(1, b"x"))
        file.truncate(size)
    assert cli("dump", "f.o", cwd=tmp_path).status == status


SIC_OBJECTS = {
    "sections": (10_000, lambda n: "HP     000000000000\nE\n" * n),
    "memory": (
        16 << 20,
        lambda n: "HP     000000100000\nE\n" * 16 + f"HP     000000{n - (16 << 20):06X}\nE\n",
    ),
    "record": (2000, lambda n: f"HP     000000000000\nR{'A' * (n - 1)}\nE\n"),
}


@pytest.mark.parametrize("name", SIC_OBJECTS)
def test_the_limits_on_a_sic_object_program(name, tmp_path):
    limit, text = SIC_OBJECTS[name]
    for size in (limit, limit + 1):
        (tmp_path / "p.obj").write_text(text(size))
        assert ("too-large" in cli("dump", "--symbols", "p.obj", cwd=tmp_path).err) == (size > limit)
