"""Shared libraries: lazy binding, replacing, versions, `dlopen`, and load-and-call."""

import pytest

import stepdown
from stepdown.engine.dispatch import advance
from stepdown.loader.dynamic import DynamicLoader

PRINT = "move $a0, $v0\nli $v0, 1\nsyscall\n"
EXIT = "li $v0, 10\nsyscall\n"
CALL_F = f"main: jal f\n{PRINT}{EXIT}"


def routine(name, body):
    """Position-independent, so it finds $gp from its own address."""
    opening = f".abicalls\n.text\n.globl {name}\n.set noreorder\n{name}: .cpload $t9\n.set reorder\n"
    return f"{opening}{body}\njr $ra\n"


def tail_call(name):
    return f"lw $t9, %call16({name})($gp)\njr $t9"


COUNTER = (
    routine("f", "lw $t0, %got(count)($gp)\nlw $v0, ($t0)\naddiu $v0, $v0, 1\nsw $v0, ($t0)")
    + ".data\n.globl count\ncount: .word 10\n"
)


def share(shop, name, text, flags=""):
    (shop / "library.s").write_text(text)
    shop.do(f"ld --shared --dialect gnu library.s {flags} -o {name}")


def start(shop, *names, engine="auto", **settings):
    built = stepdown.build([shop / name for name in names], stepdown.Settings(**settings))
    return built.program.start(engine=engine)


def test_replacing_a_library_changes_the_program(shop):
    shop.write(main_s=CALL_F)
    share(shop, "libf.so", routine("f", "li $v0, 1"))
    assert shop.do("ld main.s -lf -o main", "run main") == "1"
    share(shop, "libf.so", routine("g", "nop") + routine("f", "li $v0, 2"))
    assert shop.do("run main") == "2"


def test_a_routine_is_bound_once_at_its_first_call_and_data_at_once(shop):
    shop.write(main_s=f"main: jal f\njal f\nlw $v0, count\n{PRINT}{EXIT}jal never")
    share(shop, "libf.so", COUNTER + routine("never", "nop"))
    process = start(shop, "main.s", "libf.so")
    assert {each.symbol for each in process.program.space.libraries.bindings} == {"count"}
    process.run(5_000_000)
    assert process.host.stdout == b"12"
    assert [each.symbol for each in process.system.libraries.bindings if each.is_lazy] == ["f"]
    eager = start(shop, "main.s", "libf.so", bind_now=True).program.space.libraries
    assert {each.symbol for each in eager.bindings} == {"count", "f", "never"}


def test_the_program_comes_first_then_its_libraries_breadth_first(shop):
    share(shop, "libdeep.so", routine("g", "li $v0, 3"))
    share(shop, "liba.so", routine("f", tail_call("g")), "-ldeep")
    share(shop, "libb.so", routine("g", "li $v0, 2"))
    shop.write(main_s=CALL_F, g_s=".globl g\ng: li $v0, 1\njr $ra")
    assert [shop.do(f"run main.s -la {more}") for more in ("", "-lb", "-lb g.s")] == ["3", "2", "1"]


def test_a_program_takes_from_archives_what_its_libraries_want(shop):
    share(shop, "libf.so", routine("f", tail_call("g")))
    shop.write(main_s=CALL_F, g_s=".globl g\ng: li $v0, 4\njr $ra")
    assert shop.do("as g.s -o g.o", "ar r libg.a g.o", "run main.s -lf -lg") == "4"


def test_the_soname_is_what_is_searched_for(shop):
    shop.write(main_s=CALL_F)
    (shop / "lib").mkdir()
    share(shop, "lib/libf.so", routine("f", "li $v0, 1"), "--soname libf.so.1")
    shop.do("ld main.s -L lib -lf -o main")
    assert "libf.so.1: cannot open shared object file" in shop.refusal("run main -L lib")
    (shop / "lib/libf.so").rename(shop / "lib/libf.so.1")
    assert shop.do("run main -L lib") == "1"


def test_a_missing_symbol_or_version_is_named(shop):
    shop.write(main_s=f"main: li $v0, 7\n{PRINT}jal f\n{EXIT}", v1_map="V1 { f; g; };", v2_map="V2 { f; };")
    share(shop, "libf.so", routine("f", "nop"), "--version-script v1.map")
    shop.do("ld main.s -lf -o main")
    share(shop, "libf.so", routine("g", "nop"), "--version-script v1.map")
    late, early = shop.attempt("run main"), shop.attempt("run main --bind-now")
    assert (late.out, early.out) == ("7", "")
    assert all("undefined symbol: f, version V1" in each.err for each in (late, early))
    assert "main.s:5" in late.err
    share(shop, "libf.so", routine("f", "nop"), "--version-script v2.map")
    assert "version `V1' not found" in shop.refusal("run main")


def test_a_version_script_hides_names_and_reports_its_mistakes(shop):
    shop.write(main_s=CALL_F, a_map="{ global: g*; local: *; };", b_map="V1 {\n  global: f\n};")
    share(shop, "libf.so", routine("f", "nop") + routine("g", tail_call("f")), "--version-script a.map")
    assert "libf.so has it, but does not export it" in shop.refusal("run main.s -lf")
    assert "b.map:3:1" in shop.refusal("ld --shared library.s --version-script b.map")


@pytest.mark.parametrize("entry", ['"f";', "f/* the only one */;", 'extern "C" { f; };', 'extern "C" { f };'])
def test_a_version_script_may_spell_a_name_as_for_gnu_ld(shop, entry):
    shop.write(main_s=CALL_F, a_map=f"V1 {{ global: {entry} local:*; }};")
    share(shop, "libf.so", routine("f", "li $v0, 7"), "--version-script a.map")
    assert shop.do("run main.s -lf") == "7"


def test_one_library_more_than_the_limit_is_refused_by_name(shop, monkeypatch):
    monkeypatch.setattr("stepdown.loader.dynamic.MAX_LIBRARIES", 2)
    shop.write(main_s=CALL_F)
    for name in "abd":
        share(shop, f"lib{name}.so", routine("f", "li $v0, 7"))
    assert shop.do("run main.s -la -lb") == "7"
    assert "may have 2 libraries" in shop.refusal("run main.s -la -lb -ld")


def test_a_library_must_be_position_independent(shop):
    assert "-fPIC" in shop.refusal("ld --shared total.s sum.s")
    assert "only libraries" in shop.refusal(shop.do("ld --shared sum.s -o a.so") or "run a.so")


def test_dlopen_counts_uses_and_unloads_at_the_last_close(shop):
    shop.write(
        main_s=f""".data
        name: .asciiz "libf.so"
        f: .asciiz "f"
        .text
        open: la $a0, name
              li $a1, 1
              j dlopen
        close: move $a0, $s0
              j dlclose
        call: move $a0, $s0
              la $a1, f
              move $s1, $ra
              jal dlsym
              move $t9, $v0
              jalr $t9
              {PRINT}jr $s1
        main: jal open
              move $s0, $v0
              jal call
              jal open
              jal close
              jal call
              jal close
              jal open
              jal call
              jal close
              jal close
              {PRINT}{EXIT}"""
    )
    share(shop, "libf.so", COUNTER)
    assert shop.do("run main.s") == "111211-1"
    assert shop.do("ld main.s -o main", "run main --engine native") == "111211-1"


def test_dlerror_gives_each_failure_once(shop):
    share(shop, "libf.so", routine("f", tail_call("absent")))
    loader = DynamicLoader(start(shop, "total.s", "sum.s"))
    assert (loader.open("libnone.so"), loader.take_error(), loader.take_error()) == (
        *(0, "libnone.so: cannot open shared object file", ""),
    )
    assert (loader.open("libf.so", now=True), loader.take_error()) == (0, "libf.so: undefined symbol: absent")
    assert len(loader.loaded) == 1
    handle = loader.open("libf.so")
    assert (loader.symbol(handle, "g"), loader.take_error()) == (0, "libf.so: undefined symbol: g")
    assert not loader.open("sum.s") and loader.take_error().endswith("sum.s is not a library")
    assert loader.open("./libf.so") == handle


def test_only_a_global_library_serves_others(shop):
    share(shop, "libf.so", routine("f", tail_call("g")))
    share(shop, "libg.so", routine("g", "nop"))
    loader = DynamicLoader(start(shop, "total.s", "sum.s"))
    assert loader.open("libg.so") and not loader.open("libf.so", now=True)
    handle = loader.open("libg.so", is_global=True)
    assert loader.open("libf.so", now=True)
    assert loader.close(handle) and loader.close(handle)
    assert [each.image.name for each in loader.loaded[1:]] == ["libg.so", "libf.so"]


def test_a_guest_cannot_open_a_library_outside_the_search_path(shop):
    share(shop, "libf.so", COUNTER)
    (shop / "student").mkdir()
    (shop / "student/a.s").write_text("main: jr $ra")
    loader = DynamicLoader(start(shop, "student/a.s"))
    assert [loader.open(name) for name in ("../libf.so", str(shop / "libf.so"))] == [0, 0]


def test_a_source_in_memory_does_not_reach_the_working_directory(shop, monkeypatch):
    share(shop, "libf.so", COUNTER)
    monkeypatch.chdir(shop.folder)
    process = stepdown.build([stepdown.Source("sent.s", "main: jr $ra")]).program.start()
    assert DynamicLoader(process).open("libf.so") == 0


def test_a_program_does_not_depend_on_the_c_library_inside_a_shared_library(shop):
    shop.write(
        main_c='#include <stdio.h>\nvoid say(void);\nint main(void) { say(); printf("%d", 1); say(); }',
        loud_c='#include <stdio.h>\nvoid say(void) { printf("[%.1f]", 2.5); }',
        quiet_c="void say(void) {}",
    )
    assert shop.do("ld --shared loud.c -o libsay.so", "ld main.c -lsay", "run a.out") == "[2.5]1[2.5]"
    assert shop.do("ld --shared quiet.c -o libsay.so", "run a.out") == "1"


def test_a_fault_in_a_library_shows_its_c_line(shop):
    shop.write(main_c="int f(int *);\nint main(void) { return f(0); }", f_c="int f(int *p)\n{ return *p; }")
    shop.do("cc -c -fPIC f.c", "ld --shared f.o -o libf.so", "ld main.c -lf")
    assert "f.c:2:" in shop.refusal("run a.out")


@pytest.mark.parametrize("main", ["main.s", "caller.asm"])
def test_a_snapshot_takes_the_loader_back(shop, main):
    shop.write(main_s=CALL_F)
    if main == "main.s":
        share(shop, "lib.so", COUNTER)
    else:
        shop.do("ld --shared twice.asm -o lib.so")
    process = start(shop, main, "lib.so")
    before, images = process.snapshot(), process.images
    process.run(5_000_000)
    first = process.steps, process.registers[:], process.system.libraries.bindings
    process.restore(before)
    assert (process.system.libraries, process.images) == (None, images)
    process.run(5_000_000)
    assert (process.steps, process.registers, process.system.libraries.bindings) == first


def test_calls_into_a_library_run_natively(shop, monkeypatch):
    shop.write(
        main_s=f"main: li $s0, 200000\nagain: jal f\naddiu $s0, $s0, -1\nbgtz $s0, again\n{PRINT}{EXIT}"
    )
    share(shop, "libf.so", COUNTER)
    process = start(shop, "main.s", "libf.so", engine="native")
    turns = []
    monkeypatch.setattr("stepdown.engine.process.advance", lambda *given: turns.append(advance(*given)))
    process.run(5_000_000)
    assert process.host.stdout == b"200010"
    if process.code.native is None:
        pytest.skip("needs the native tier")
    assert len(turns) < 200 and process.code.work < 10_000


def test_load_and_call_loads_at_the_first_call_and_dlclose_resets_the_stub(shop):
    shop.do("ld --shared twice.asm -o libtwice.so")
    process = start(shop, "caller.asm", "libtwice.so")
    assert len(process.images) == 1
    process.run(8)
    assert (len(process.images), process.host.stdout) == (2, b"B")
    loader = DynamicLoader(process)
    assert loader.close(loader.open("libtwice.so")) and len(process.images) == 1
    process.run(5_000_000)
    assert (len(process.images), process.host.stdout) == (2, b"B\n")


def test_load_and_call_loads_a_library_whose_data_is_used_at_the_start(shop):
    shop.write(a_asm="A START 0\n EXTREF N\n +LDA N+3\n WD #1\n RSUB\n END")
    shop.write(b_asm="B START 0\n EXTDEF N\nN WORD 1\n WORD 65\n END")
    assert shop.do("ld --shared b.asm -o libb.so", "ld a.asm -lb", "run a.obj") == "A"
    (shop / "libb.so").unlink()
    assert "libb.so: cannot open shared object file" in shop.refusal("run a.obj")


def test_load_and_call_misses_a_library_only_when_it_is_called(shop):
    shop.do("ld --shared twice.asm -o libtwice.so", "ld caller.asm -ltwice")
    (shop / "libtwice.so").unlink()
    assert "error[cannot-bind]: libtwice.so: cannot open" in shop.refusal("run a.obj")
