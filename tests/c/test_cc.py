import os

import pytest
from support.c import on_every_target
from support.running import cli

from stepdown.toolchain import cache

MAIN = (
    '#include <stdio.h>\n#include "twice.h"\nint main(void) { printf("%d", Twice_Over(N) + twice_over); }\n'
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "twice.h").write_text("int Twice_Over(int n);\nextern int twice_over;\n")
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "twice.c").write_text("int twice_over = 2;\nint Twice_Over(int n) { return 2 * n; }\n")
    return tmp_path


def cc(folder, *arguments):
    result = cli("cc", "-Iinclude", "-DN=20", *arguments, cwd=folder)
    assert (result.status, result.err) == (0, "")
    return result.out


@on_every_target
@pytest.mark.parametrize("stage", ["-S", "-c"])
def test_long_names_that_differ_in_case_survive_each_stage(folder, machine, stage):
    before = set(os.listdir(folder))
    cc(folder, "-m", machine, stage, "main.c", "twice.c")
    made = [name for name in sorted(set(os.listdir(folder)) - before) if name.count(".") == 1]
    cc(folder, "-m", machine, *made, "-o", "program.obj")
    assert cli("run", "program.obj", cwd=folder).out == "42"


def test_preprocessed_text_compiles_again(folder):
    text = cc(folder, "-E", "main.c")
    assert '# 3 "main.c"\nint main(void) { printf("%d", Twice_Over(20) + twice_over); }\n' in text
    (folder / "again.c").write_text(text)
    assert cli("run", "again.c", "twice.c", cwd=folder).out == "42"


def test_a_shared_library_with_gcc_habits(folder):
    cc(folder, "-g", "-Wall", "-std=c99", "-O3", "-fpic", "-shared", "twice.c", "-o", "libtwice.so")
    cc(folder, "-O", "-fno-stack-protector", "main.c", "-L.", "-ltwice", "-lm")
    assert cli("run", "a.out", "-L.", cwd=folder).out == "42"


def test_a_header_among_the_files_is_passed_over(folder):
    before = set(os.listdir(folder))
    cc(folder, "-c", "twice.c", "include/twice.h")
    assert set(os.listdir(folder)) - before == {"twice.o"}


def test_undefining_a_macro(folder):
    assert "`N` is not declared" in cli("cc", "-Iinclude", "-DN", "-UN", "-c", "main.c", cwd=folder).err


@pytest.mark.parametrize(
    ("flags", "shown", "is_written"),
    [([], "warning[", True), (["-w"], "", True), (["-Werror"], "error[mi", False)],
)
def test_warnings_can_be_hidden_or_fatal(tmp_path, flags, shown, is_written):
    (tmp_path / "w.c").write_text("int f(void) {}")
    result = cli("cc", "-c", "w.c", *flags, cwd=tmp_path)
    assert (result.err[:8], (tmp_path / "w.o").exists()) == (shown, is_written)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-c", "twice.c", "-o", "twice.c"], "would overwrite"),
        (["-E", "-Iinclude", "main.c", "-o", "include/twice.h"], "would overwrite"),
        (["-c", "main.c", "twice.c", "-o", "x.o"], "one output for each"),
        (["-c", "twice.c", "./twice.c"], "both be written"),
        (["-S", "twice.c", "main.c"], "cannot find `twice.h`"),
        (["twice.c", "-m", "sic"], "SIC"),
        ([], "no files"),
    ],
)
def test_a_refusal_writes_nothing(folder, arguments, words):
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    result = cli("cc", *arguments, cwd=folder)
    assert result.status != 0
    assert words in result.err
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPDOWN_CACHE", str(tmp_path / "cache"))
    cache.store("key", b"code")
    assert (cache.load("key"), cache.load("other")) == (b"code", None)
    return next((tmp_path / "cache").iterdir())


def test_a_damaged_cache_entry_is_ignored(entry):
    entry.write_bytes(entry.read_bytes()[:-1])
    assert cache.load("key") is None


@pytest.mark.skipif(os.name == "nt", reason="the folder is private on Windows")
def test_an_entry_that_others_could_have_written_is_ignored(entry):
    entry.chmod(0o666)
    assert cache.load("key") is None


def test_a_cache_that_cannot_be_written_does_no_harm(entry, monkeypatch):
    monkeypatch.setenv("STEPDOWN_CACHE", str(entry / "below a file"))
    cache.store("key", b"code")
    assert cache.load("key") is None


def test_a_full_cache_loses_its_oldest_entries_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPDOWN_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_ENTRIES", 4)
    names = ["notes.txt", *(f"{number:032x}" for number in range(6))]
    for age, name in enumerate(names):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (age, age))
    cache.store("key", b"code")
    assert [name for name in names if (tmp_path / name).exists()] == ["notes.txt", *names[-2:]]
    assert cache.load("key") == b"code"
