"""The guest's view of the outside world, and its limits."""

import os

import pytest
from support.running import build

from stepdown.engine.files import DiskFiles, MemoryFiles, Opening
from stepdown.engine.host import Host
from stepdown.engine.stops import LimitReached

READING, WRITING = Opening(read=True), Opening(write=True, create=True, truncate=True)


@pytest.fixture
def folder(tmp_path):
    work = tmp_path / "work"
    (work / ".git").mkdir(parents=True)
    (work / "prog.s").write_text("source")
    (tmp_path / "secret").write_text("secret")
    return work


@pytest.mark.parametrize(
    "name",
    [
        "../secret",
        "../work-2/x",
        "sub/../../secret",
        ".git/config",
        ".bashrc",
        "stepdown.toml",
        "prog.s",
        "./prog.s",
    ],
)
def test_a_guest_cannot_write_outside_its_folder_or_over_what_matters(folder, name):
    with pytest.raises(PermissionError):
        DiskFiles(str(folder), protected=[str(folder / "prog.s")]).open(name, WRITING)
    assert (folder / "prog.s").read_text() == "source"


def test_links_do_not_lead_out_or_to_the_source(folder):
    os.symlink(folder.parent / "secret", folder / "soft")
    os.link(folder / "prog.s", folder / "hard")
    files = DiskFiles(str(folder), protected=[str(folder / "prog.s")])
    for name, how in (("soft", READING), ("hard", WRITING)):
        with pytest.raises(PermissionError):
            files.open(name, how)


def test_a_granted_path_and_the_source_can_be_read(folder):
    host = Host(files=DiskFiles(str(folder), [str(folder.parent / "secret")], [str(folder / "prog.s")]))
    assert [host.read_file(host.open(name, READING), 99) for name in ("../secret", "prog.s")] == [
        b"secret",
        b"source",
    ]
    host.close_all()


def test_file_output_is_limited_and_a_gap_counts():
    host = Host(files=MemoryFiles(), file_limit=100)
    handle = host.open("f", WRITING)
    host.write_file(handle, b"x" * 60)
    with pytest.raises(LimitReached):
        host.seek(handle, 41, os.SEEK_CUR)
    with pytest.raises(LimitReached):
        host.write_file(handle, b"x" * 41)
    assert host.write_file(handle, b"x" * 40) == 40


def test_a_failure_is_replayed_too():
    host = Host()
    start = host.mark()
    with pytest.raises(FileNotFoundError):
        host.open("late", READING)
    host.files.contents["late"] = bytearray()
    host.rewind(start)
    with pytest.raises(FileNotFoundError):
        host.open("late", READING)
    host.rewind(start)
    host.diverge()
    assert host.open("late", READING) == 3


class Dribble:
    is_interactive = False

    def __init__(self, data):
        self.bytes = iter(data)

    def read(self, *, keys, wait):
        return bytes([byte]) if (byte := next(self.bytes, None)) else b""


@pytest.mark.parametrize("deliver", [bytes, Dribble])
def test_piped_input_reads_the_same_however_it_arrives(deliver):
    host = Host(deliver(b"one\ntwo\nthree\nfour"))
    reads = [host.read_line(), host.read_line(2), host.read_byte(), host.read_input(1), host.read_input(3)]
    assert reads == [b"one\n", b"tw", ord("o"), b"\n", b"thr"]
    assert [host.read_line(), host.read_line(), host.read_line(), host.read_byte()] == [
        b"ee\n",
        b"four",
        b"",
        None,
    ]
    assert host.input_has_ended


def test_diverging_puts_files_back_where_they_were():
    host = Host(files=MemoryFiles({"a": b"0123456789", "b": b"x"}))
    handle = host.open("a", READING)
    host.read_file(handle, 3)
    mark = host.mark()
    host.read_file(handle, 4)
    host.close(handle)
    host.open("b", READING)
    host.rewind(mark)
    host.diverge()
    assert (host.read_file(handle, 2), host.open("b", READING)) == (b"34", handle + 1)


def test_only_different_names_count_as_files_created(monkeypatch):
    monkeypatch.setattr("stepdown.engine.host.MAX_FILES_CREATED", 2)
    host = Host()
    for name in "a", "b", "a", "a", "b":
        host.close(host.open(name, WRITING))
    assert not host.warnings
    with pytest.raises(OSError, match="too many files"):
        host.open("c", WRITING)
    assert [each.code for each in host.warnings] == ["too-many-files"]


def test_endless_input_is_refused_at_its_limit(monkeypatch):
    class Endless:
        is_interactive = False

        def read(self, *, keys, wait):
            return b"y\n"

    monkeypatch.setattr("stepdown.engine.host.MAX_INPUT_BYTES", 6)
    host = Host(Endless())
    assert [host.read_line() for _ in range(3)] == [b"y\n"] * 3
    with pytest.raises(LimitReached, match="read all that it may: 6 bytes"):
        host.read_line()


def test_an_interrupt_that_comes_as_the_prompt_is_shown_is_not_lost():
    class Silent:
        is_interactive = True

        def read(self, *, keys, wait):
            raise AssertionError("this would wait for ever")

    program = build("main: li $v0, 11\n li $a0, '?'\n syscall\n li $v0, 5\n syscall", "mips").program
    process = program.start(Host(Silent(), lambda prompt: process.interrupt()))
    assert (process.run().reason, process.steps) == ("interrupted", 4)
