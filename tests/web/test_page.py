"""The workbench as a student uses it, in Chromium."""

import re
import shutil
import socket
from contextlib import ExitStack, contextmanager

import pytest
from support.browser import CHROMIUM, Bench, chromium, serving
from support.running import ROOT

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

PATIENCE = 30_000  # milliseconds; the first C program builds the C library

# Each reads a key, adds one to it in another file, and prints it. `typo` is a line and a misspelling of it.
PROGRAMS = {
    "MIPS32": {
        "main": "main: li $v0, 12\n syscall\n jal NEXT\n li $v0, 11\n syscall\n li $v0, 10\n syscall\n",
        "next": ".globl NEXT\nNEXT: addi $a0, $v0, 1\n jr $ra\n",
        "typo": ("jal NEXT", "jall NEXT"),
        "register": ("$a0", "0x00000042"),
    },
    "LC-3": {
        "main": ".EXTERNAL NEXT\n.ORIG x3000\n GETC\n JSR NEXT\n OUT\n HALT\n.END\n",
        "next": ".GLOBAL NEXT\n.SECTION text\nNEXT ADD R0, R0, #1\n RET\n.END\n",
        "typo": ("JSR NEXT", "JSR NXET"),
        "register": ("R0", "x0042"),
    },
    "SIC/XE": {
        "main": "MAIN START 0\n EXTREF NEXT\n CLEAR A\n RD #0\n +JSUB NEXT\n WD #1\nEND_ J END_\n END\n",
        "next": "SUB2 START 0\n EXTDEF NEXT\nNEXT ADD #1\n RSUB\n END\n",
        "typo": ("+JSUB NEXT", "+JSBU NEXT"),
        "register": ("A", "0x000042"),
    },
    "SIC": {
        "main": "MAIN START 1000\n LDA ZERO\n RD ZERO\n JSUB NEXT\n WD OUT\nEND_ J END_\n"
        "ZERO WORD 0\nOUT BYTE X'01'\nNEXT EQU 8192\n END\n",
        "next": "SUB2 START 2000\nNEXT ADD ONE\n RSUB\nONE WORD 1\n END\n",
        "typo": (" JSUB NEXT", " JSBU NEXT"),
        "register": ("A", "0x000042"),
    },
}


@pytest.fixture(scope="module")
def browser(bundle):
    expect.set_options(timeout=PATIENCE)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    with serving(folder) as address:
        yield folder, address


@pytest.fixture
def folder(server):
    for each in server[0].iterdir():
        shutil.rmtree(each) if each.is_dir() else each.unlink()
    return server[0]


@contextmanager
def visiting(browser, address):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        page.locator(".cm-content").wait_for()
        yield Bench(page)
        assert errors == []


@pytest.fixture
def bench(browser, server, folder):
    with visiting(browser, server[1]) as bench:
        yield bench


def saved(bench):
    expect(bench.page.get_by_role("img", name="not saved")).to_have_count(0)


def run_to_end(bench):
    bench.press("Run")
    expect(bench.status).to_have_text("Ended")


def test_a_first_visit_needs_only_the_run_button(bench, folder):
    run_to_end(bench)
    expect(bench.console).to_have_text("4 9 15 31")
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("machine", PROGRAMS)
def test_edit_link_run_with_input_and_step_back(bench, folder, machine):
    program = PROGRAMS[machine]
    (folder / "main.asm").write_text(program["main"].replace(*program["typo"]))
    (folder / "next.asm").write_text(program["next"])
    bench.open_file("main.asm", "next.asm")
    bench.choose("Machine", machine)
    bench.press("main.asm")
    expect(bench.line(program["typo"][1])).to_have_class(re.compile("has-error"))
    expect(bench.status).to_have_text("Does not build")

    bench.replace_text(program["main"])
    expect(bench.status).to_have_text("Ready")
    saved(bench)
    assert (folder / "main.asm").read_text() == program["main"]

    bench.press("Link", "Registers")
    expect(bench.pane("Link").get_by_role("img")).to_have_attribute("aria-label", re.compile("next.asm|SUB2"))
    if machine != "SIC":  # which has no external names
        bench.line(program["typo"][0]).click()
        expect(bench.pane("Link").get_by_role("option", selected=True)).to_contain_text("NEXT")

    bench.press("Run")
    expect(bench.status).to_have_text("Waiting for input")
    bench.page.keyboard.type("A\n")
    expect(bench.status).to_have_text("Ended")
    expect(bench.console).to_contain_text("B")

    for _ in range(4):
        if "B" in bench.console.inner_text():
            with bench.page.expect_response("**/api/move"):
                bench.press("Step back")
            expect(bench.status).to_have_text("Paused")
    expect(bench.console).not_to_contain_text("B")
    name, value = program["register"]
    expect(bench.page.get_by_role("button", name=f"{name} = {value}")).to_be_visible()


def pixel(bench, x, y):
    script = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data].slice(0, 3)"
    return bench.pane("Screen").locator("canvas").evaluate(script, [x, y])


# By hand: 0x00RRGGBB; five bits each of red, green and blue; `iirrggbb` at 20 * (i + 1) a level.
SCREENS = {
    "MIPS32": ("main: li $t0, 0xff8000\n sw $t0, 0x10010004\n", [255, 128, 0]),
    "LC-3": (".ORIG x3000\n LD R0, C\n STI R0, P\n HALT\nC .FILL x7C00\nP .FILL xC001\n.END\n", [255, 0, 0]),
    "SIC/XE": ("P START 0\n LDA #204\n +STCH 40961\nH J H\n END\n", [0, 240, 0]),
}


@pytest.mark.parametrize("machine", SCREENS)
def test_a_screen_shows_what_was_drawn_and_rewinds(bench, folder, machine):
    text, colour = SCREENS[machine]
    (folder / "draw.asm").write_text(text)
    bench.open_file("draw.asm")
    bench.choose("Machine", machine)
    bench.press("Screen")
    if machine == "LC-3":
        bench.pane("Screen").get_by_role("checkbox", name="video show").check()
    run_to_end(bench)
    assert (pixel(bench, 0, 0), pixel(bench, 1, 0)) == ([0, 0, 0], colour)
    bench.page.get_by_role("slider", name="Time").fill("0")
    expect(bench.status).to_have_text("Paused")
    assert pixel(bench, 1, 0) == [0, 0, 0]


def test_keys_reach_a_game_that_polls_and_sleeps(bench):
    bench.open_example("Steer with the keyboard")
    bench.press("Run")
    expect(bench.pane("Screen").get_by_role("application")).to_be_focused()
    bench.page.keyboard.type("sq")
    expect(bench.status).to_have_text("Ended")


def test_c_and_its_assembly_light_up_together_on_any_machine(bench):
    bench.press("Assembly")
    lit = bench.pane("Assembly").get_by_role("option", selected=True)
    bench.line("*b = kept").click()
    expect(lit.last).to_contain_text("sw")
    lit.last.click()
    expect(bench.pane("Instruction")).to_contain_text("101011")
    bench.choose("Machine", "LC-3")
    bench.line("*b = kept").click()
    expect(lit.last).to_contain_text("STR")


def test_c_that_polls_a_sic_device_takes_what_is_typed(bench, folder):
    (folder / "a.c").write_text("#include <stdio.h>\nint main(void) { putchar(getchar() + 1); }\n")
    bench.open_file("a.c")
    bench.choose("Machine", "SIC/XE")
    bench.press("Stack", "Run")
    expect(bench.status).to_have_text("Running, ready for input")
    expect(bench.page.get_by_label("Program input")).to_be_focused()
    expect(bench.pane("Stack").locator(".frame:has(.slot) h3")).to_contain_text(["main"])
    expect(bench.pane("Stack").locator(".frame:has(.slot)")).to_have_count(1)
    bench.page.keyboard.type("A\n")
    expect(bench.status).to_have_text("Ended")
    expect(bench.console).to_have_text("A B")


def test_a_new_file_joins_the_program_and_a_deleted_one_is_noticed(bench, folder):
    (folder / "a.s").write_text("main: jal f\n li $v0, 10\n syscall\n")
    bench.open_file("a.s")
    bench.press("Add a file to this program", "New file")
    bench.page.get_by_role("textbox", name="New file").fill("f.s")
    bench.press("OK")
    bench.page.get_by_role("textbox", name="Source of f.s").wait_for()
    bench.replace_text(".globl f\nf: li $v0, 1\n li $a0, 7\n syscall\n jr $ra\n")
    run_to_end(bench)
    expect(bench.console).to_have_text("7")
    saved(bench)
    (folder / "f.s").unlink()
    expect(bench.page.get_by_role("alert")).to_contain_text("no longer on disk")


def test_a_program_loaded_for_the_panes_follows_its_included_file(bench, folder):
    (folder / "a.s").write_text('main: li $v0, 1\n.include "n.inc"\n syscall\n')
    (folder / "n.inc").write_text("li $a0, 1\n")
    bench.open_file("a.s")
    bench.press("Registers")
    expect(bench.page.get_by_role("button", name="$v0 = ")).to_be_visible()
    (folder / "n.inc").write_text("li $a0, 2\n")
    with bench.page.expect_response("**/api/build"):
        bench.page.evaluate("dispatchEvent(new Event('focus'))")  # back from the other editor
    run_to_end(bench)
    expect(bench.console).to_have_text("2")


def test_the_stack_has_arrows_and_a_value_can_be_traced_and_changed(bench):
    bench.press("Stack")
    bench.break_at("*a = *b")
    bench.press("Run")
    expect(bench.status).to_have_text("Stopped at a breakpoint")
    expect(bench.pane("Stack").locator(".arrows path")).to_have_count(3)  # v, a and b
    bench.page.get_by_role("button", name="numbers[3] = 9").click()
    bench.press("Who wrote this?")
    expect(bench.page.get_by_role("dialog")).to_contain_text("pointers.c:20")
    bench.page.get_by_label("New value").fill("40 + 2")
    bench.page.keyboard.press("Enter")
    expect(bench.page.get_by_role("button", name="numbers[3] = 42")).to_be_visible()
    bench.break_at("*a = *b")
    run_to_end(bench)
    expect(bench.console).to_have_text("4 15 31 42")


def test_stepping_into_an_included_file_opens_it_and_keeps_the_run(bench, folder):
    (folder / "a.s").write_text('main: li $t0, 7\n.include "more.s"\n')
    (folder / "more.s").write_text("li $t1, 8\n")
    bench.open_file("a.s")
    bench.press("Step")
    expect(bench.editor.locator(".current")).to_have_text("li $t1, 8")
    bench.press("Step back")
    expect(bench.editor.locator(".current")).to_have_text("main: li $t0, 7")


def test_a_slow_run_goes_one_instruction_at_a_time(bench):
    bench.open_example("Hello, MIPS")
    bench.choose("Speed", "1 a second")
    with bench.page.expect_response("**/api/move") as first:
        bench.press("Run")
    assert first.value.json()["steps"] == 1
    bench.choose("Speed", "Full speed")
    expect(bench.status).to_have_text("Ended")


def test_a_slot_is_filled_at_the_first_call(bench):
    bench.open_example("Lazy binding")
    slot = bench.pane("Load").get_by_role("row", name="click")
    expect(slot).to_contain_text("not called yet")
    run_to_end(bench)
    expect(slot).to_contain_text("in libcounter.so")
    expect(bench.pane("Load").get_by_role("img", name="page 0x00400000")).to_be_visible()


def test_completion_and_hover_come_from_the_tables(bench):
    bench.open_example("Hello, LC-3")
    bench.editor.get_by_text("LEA", exact=True).hover()
    expect(bench.page.locator(".help-box")).to_contain_text("LEA")
    bench.editor.click()
    bench.page.keyboard.press("Control+End")
    bench.page.keyboard.type(" putsp")
    expect(bench.page.get_by_role("option", name="PUTSP")).to_be_visible()


def test_an_endless_printer_can_be_paused_and_its_markup_stays_text(bench, folder):
    text = 'main: la $a0, s\n li $v0, 4\n syscall\n j main\n.data\ns: .asciiz "<img src=x>\\033[31m!\\n"'
    (folder / "loop.s").write_text(text)
    bench.open_file("loop.s")
    bench.press("Run")
    expect(bench.console).to_contain_text("earlier output is not shown")
    bench.press("Pause")
    expect(bench.status).to_have_text("Paused")
    expect(bench.console).to_contain_text("<img src=x>!")
    expect(bench.console.locator("img")).to_have_count(0)


def test_the_checker_reports_on_the_line(bench, folder):
    (folder / "f.s").write_text("main: jal f\n li $v0, 10\n syscall\nf: li $s0, 1\n jr $ra\n")
    bench.open_file("f.s")
    bench.page.get_by_role("checkbox", name="Check").check()
    bench.press("Run")
    expect(bench.status).to_have_text("Stopped by the checker")
    expect(bench.editor.locator(".remark")).to_contain_text("$s0")


def test_a_failed_test_opens_in_the_debugger(bench, folder):
    shutil.copy(ROOT / "examples/grading/mips/spec.toml", folder)
    shutil.copy(ROOT / "examples/grading/mips/submissions/wrong/sum.s", folder)
    bench.open_file("sum.s")
    bench.press("Tests", "Run tests")
    expect(bench.pane("Tests")).to_contain_text("3 of 5 points")
    bench.press("Debug sum of an array")
    expect(bench.editor.locator(".current")).to_contain_text("sum:")
    expect(bench.page.get_by_role("button", name="$a1 = 0x00000003")).to_be_visible()


def test_a_function_without_a_main_can_be_debugged_in_its_test(bench, folder):
    (folder / "t.toml").write_text('version = 1\nmachine = "mips"\n[[test]]\ncall = "f"\nreturns = 3\n')
    (folder / "f.c").write_text("int f(void)\n{\n    return 4;\n}\n")
    bench.open_file("f.c")
    expect(bench.status).to_have_text("Does not build")
    bench.press("Tests", "Run tests", "Debug test 1", "Run")
    expect(bench.status).to_contain_text("Returned 4")


def test_edits_survive_another_editor_a_restart_and_a_reload(browser, tmp_path):
    file = tmp_path / "a.s"
    file.write_text("main: nop\n")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    with ExitStack() as first, visiting(browser, first.enter_context(serving(file, port=port))) as bench:
        file.write_text("main: nop # theirs\n")
        expect(bench.editor).to_contain_text("# theirs")

        first.close()
        bench.replace_text("main: nop # mine\n")
        expect(bench.page.get_by_role("alert")).to_contain_text("has stopped")
        file.write_text("main: nop # theirs again\n")

        with serving(file, port=port) as address:
            bench.page.goto("about:blank")
            bench.page.goto(address)
            expect(bench.editor).to_contain_text("# mine")
            bench.press("Keep both")
            expect(bench.editor).to_contain_text("# theirs again")
    assert sorted(each.read_text() for each in tmp_path.iterdir()) == [
        "main: nop # mine\n",
        "main: nop # theirs again\n",
    ]
