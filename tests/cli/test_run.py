import contextlib
import gc
import json
import os

import pytest
from PIL import Image
from support.running import ROOT, cli, output

import stepdown
from stepdown.cli.main import COMMANDS
from stepdown.cli.screens import screen_file
from stepdown.engine.system import Picture

EXIT = "li $v0, 10\nsyscall\n"
LOOP = "main: addiu $t0, $t0, 1\nj main\n"
PRINT_FOR_EVER = "main: li $a0, 'x'\nli $v0, 11\nsyscall\nj main\n"
FILL_THE_STACK = "main: addiu $sp, $sp, -4096\nsw $ra, 0($sp)\nj main\n"
READ_A_KEY = ".ORIG x3000\nGETC\nHALT\n.END\n"


def writing(name):
    """A program that opens `name` for writing and puts `X` in it."""
    return f"""
        .data
name:   .asciiz "{name}"
text:   .ascii "X"
        .text
main:   la $a0, name
        li $a1, 1
        li $v0, 13
        syscall
        move $a0, $v0
        la $a1, text
        li $a2, 1
        li $v0, 15
        syscall
        {EXIT}"""


@pytest.fixture
def run(tmp_path):
    def run(text, *arguments, name="p.s", **options):
        (tmp_path / name).write_text(text)
        return cli("run", name, *arguments, cwd=tmp_path, **options)

    return run


@pytest.mark.parametrize(
    ("text", "arguments", "status", "says"),
    [
        ("main: li $a0, 7\nli $v0, 17\nsyscall\n", [], 7, ""),
        ("main: li $t0, 1\nfrob $t0\n", [], 65, "p.s:2:1"),
        ("main: li $t0, 0\nlw $t1, 0($t0)\n" + EXIT, [], 70, "p.s:2:1"),
        (READ_A_KEY, ["-m", "lc3"], 66, "input-ended"),
        (LOOP, ["--max-steps", "1001"], 124, "after 1,001 instructions"),
        (PRINT_FOR_EVER, ["--max-output", "1K"], 75, "1,024 bytes"),
        (FILL_THE_STACK, ["--max-memory", "256K"], 75, "memory"),
        (LOOP, ["--max-step", "1"], 2, "did you mean `--max-steps`?"),
        (LOOP, ["--max-steps", "-1"], 2, "not between"),
        (LOOP, ["--speed", "0"], 2, "not between"),
        (LOOP, ["--device", "G1=x"], 2, "not a device number"),
        (LOOP, ["--device", "F1=a.txt", "--device", "5=./a.txt"], 65, "devices F1 and 05 are both"),
        (LOOP, ["--set", "bitmap-width=wide"], 65, "not a whole number"),
        (LOOP, ["--trace", "link,lod"], 2, "`lod` is not one of"),
        (LOOP, ["--set", "x"], 2, "NAME=VALUE"),
        (LOOP, ["--set", "colour=red"], 65, "no option `colour`"),
        (LOOP, ["-m", "mipss"], 65, "did you mean `mips`?"),
        (LOOP, ["--dialect", "book"], 65, "no dialect"),
        (LOOP, ["missing.s"], 65, "cannot read missing.s"),
        (PRINT_FOR_EVER, ["--max-output", "2kB"], 75, "2,048 bytes"),
        (LOOP, ["--max-memory", "1.5G"], 2, "`1.5G` is not a size"),
        (LOOP, ["--screen", "no/s.png"], 65, "there is no folder no"),
        ("", [], 65, "p.s"),
    ],
)
def test_each_ending_has_its_status(run, text, arguments, status, says):
    done = run(text, *arguments)
    assert done.status == status, done.err
    assert says in done.err


def test_statistics_stay_off_standard_output(run):
    done = run("main: li $a0, 5\nli $v0, 1\nsyscall\n" + EXIT, "--stats", "--dialect", "mars")
    assert done.out == "5"
    assert "instructions: 5\n" in done.err


def test_output_is_cut_exactly_at_its_limit(run):
    assert run(PRINT_FOR_EVER, "--max-output", "10").out == "x" * 10


def test_a_paced_run_stops_on_the_same_step(run):
    assert "instructions: 7\n" in run(LOOP, "--speed", "300", "--max-steps", "7", "--stats").err


def test_json_diagnostics_are_one_object_a_line(run):
    done = run("main: li $t0, 1\n  frob $t0\nblah $t1\n", "--diagnostics", "json")
    places = [json.loads(line)["labels"][0] for line in done.err.splitlines()]
    assert [(each["file"], each["line"], each["column"]) for each in places] == [("p.s", 2, 3), ("p.s", 3, 1)]


def test_colour_is_for_terminals_unless_asked_for(run):
    assert "\x1b" not in run("main: frob $t0\n").err
    assert "\x1b[1;31m" in run("main: frob $t0\n", "--color", "always").err


def test_a_guest_writes_files_in_the_working_directory(run, tmp_path):
    run(writing("made.txt"))
    assert sorted(os.listdir(tmp_path)) == ["made.txt", "p.s"]
    assert (tmp_path / "made.txt").read_text() == "X"


@pytest.mark.parametrize("victim", ["p.s", "./p.s", "part.inc", "stepdown.toml", "empty.py"])
def test_a_guest_cannot_overwrite_what_it_was_made_from(run, tmp_path, victim):
    texts = {"part.inc": "# nothing\n", "stepdown.toml": "version = 1\n", "empty.py": "# nothing\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    done = run('.include "part.inc"\n' + writing(victim), "--plugin", "empty.py")
    assert "file-refused" in done.err
    assert len((tmp_path / victim).read_text()) > 1


def test_another_folder_must_be_granted(tmp_path):
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    (tmp_path / "here/p.s").write_text(writing("../there/made.txt"))
    cli("run", "p.s", cwd=tmp_path / "here")
    assert not (tmp_path / "there/made.txt").exists()
    cli("run", "p.s", "--allow", "../there", cwd=tmp_path / "here")
    assert (tmp_path / "there/made.txt").read_text() == "X"


def test_a_screen_is_never_saved_over_a_source(run, tmp_path):
    assert "output-is-input" in run(LOOP, "--screen", "p.s").err
    assert (tmp_path / "p.s").read_text() == LOOP


def test_the_project_file_sets_up_a_screen(run, tmp_path):
    (tmp_path / "stepdown.toml").write_text('version = 1\nmachine = "mips"\n[options]\nbitmap-width = 4\n')
    paint = "main: li $t0, 0x10010000\nli $t1, 0x123456\nsw $t1, 20($t0)\n" + EXIT
    assert run(paint, "--set", "bitmap-height=2", "--screen", "s.png").status == 0
    with Image.open(tmp_path / "s.png") as image:
        assert (image.size, image.getpixel((1, 1))) == ((4, 2), (0x12, 0x34, 0x56))


def test_a_dialect_settles_which_sic_is_meant():
    assert (
        "machine: sicxe"
        in cli("run", ROOT / "examples/sic/hello.asm", "--dialect", "sictools", "--stats").err
    )


def test_a_picture_is_saved_at_its_scale(tmp_path):
    screens = {"text": " \n", "graphic": Picture(2, 1, bytes([255, 0, 0, 0, 0, 9]), scale=3)}
    (tmp_path / "s.png").write_bytes(screen_file(screens, None, "s.png"))
    with Image.open(tmp_path / "s.png") as image:
        assert (image.size, image.getpixel((2, 2)), image.getpixel((3, 0))) == (
            (6, 3),
            (255, 0, 0),
            (0, 0, 9),
        )


def test_a_text_screen_is_saved_as_text_or_drawn(tmp_path):
    assert screen_file({"text": " H\n  \n"}, "text", "s.txt") == b" H\n  \n"
    (tmp_path / "s.png").write_bytes(screen_file({"text": " H\n  \n"}, "text", "s.png"))
    with Image.open(tmp_path / "s.png") as image:
        left, _, _, bottom = image.getbbox()
        assert left >= 12 and bottom <= 24  # second column, first row


def test_every_listed_command_has_help_with_examples():
    listed = [name for name in COMMANDS if f"\n  {name} " in cli("--help").out]
    assert {"run", "as"} <= set(listed)
    for name in listed:
        done = cli(name, "--help")
        assert done.status == 0 and f"  stepdown {name} " in done.out.lower().partition("example")[2], name


def test_the_api_runs_one_build_many_times():
    built = stepdown.build(
        [stepdown.Source("a.s", "main: li $v0, 5\nsyscall\nadd $a0, $v0, $v0\nli $v0, 1\nsyscall\n" + EXIT)]
    )
    assert [stepdown.run(built, stdin=f"{n}\n").stdout for n in (4, -21)] == [b"8", b"-42"]


def test_the_api_builds_one_file_without_a_list():
    path = ROOT / "examples/mips/hello.s"
    assert stepdown.build(path).files == stepdown.build(str(path)).files == [str(path)]


def test_every_public_name_exists():
    assert all(getattr(stepdown, name) for name in stepdown.__all__)
    assert f'version = "{stepdown.__version__}"' in (ROOT / "pyproject.toml").read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize(
    ("example", "comment"), [("mips/hello.s", "#"), ("lc3/hello.asm", ";"), ("sic/hello.asm", ".")]
)
def test_a_source_saved_another_way_gives_the_same_result(tmp_path, example, comment, encoding):
    source = ROOT / "examples" / example
    saved = tmp_path / "내 과제 (1)" / source.name.upper()
    saved.parent.mkdir()
    saved.write_text(f"{comment} 안녕하세요\n{source.read_text('utf-8')}", encoding, newline="\r\n")
    assert output(saved) == "Hello, world!\n"


def test_a_name_that_is_not_utf_8_can_be_sought_in_the_c_library(tmp_path):
    (tmp_path / "p.s").write_bytes(b"main: jal f\xc1\n")
    assert "undefined-symbol" in cli("run", "p.s", "--dialect", "gnu", cwd=tmp_path).err


def test_building_leaves_the_cycle_collector_as_it_was():
    before = gc.get_threshold()
    for text in ("main: li $v0, 10", "main: li $v0"):
        with contextlib.suppress(stepdown.BuildError):
            stepdown.build([stepdown.Source("a.s", text)])
    assert gc.get_threshold() == before
