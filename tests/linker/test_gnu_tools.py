"""Our MIPS files work with GNU's tools and qemu, and theirs with ours."""

import pytest
from support.linking import needs_gnu

pytestmark = needs_gnu

ORDERS = {"little": ("-EL", "qemu-mipsel"), "big": ("-EB", "qemu-mips")}
each_order = pytest.mark.parametrize("order", ORDERS)

# No C library: the result is the exit status.
MAIN = """
extern int table[], shared_count, absent(void) __attribute__((weak));
int tentative[4], apply(int (*)(int), int), classify(int), twice(int);
static char big[70000];
static int small = 3;
const char *const words[] = {"zero", "one", "two"};
static int plus(int x) { return x + small++; }
int main(void) {
    int sum = apply(plus, 1) + apply(twice, 2) + table[2] + words[2][1] - 'w';
    big[69999] = 5, tentative[1] = 7;
    for (volatile int i = 0; i < 7; i++) sum += classify(i);
    return sum + ((volatile char *)big)[69999] + shared_count + (absent ? 100 : 0);
}
"""
OTHER = """
int table[] = {1, 2, 3}, shared_count, tentative[8], *pointer = &table[1];
int twice(int x) { shared_count += *pointer; return 2 * x; }
int apply(int (*f)(int), int x) { return f(x); }
int classify(int i) {
    switch (i) {
    case 0: return tentative[1]; case 1: return twice(i); case 2: return table[0];
    case 3: return *pointer + 1; case 4: return shared_count; case 5: return 11; default: return 0;
    }
}
"""
STATUS = (4 + 4 + 3) + (7 + 2 + 1 + 3 + 4 + 11) + 5 + 4
FLAGS = ["", "-fPIC", "-fno-pic", "-fno-pic -mno-abicalls", "-fno-pic -mno-abicalls -G8"]

START = """
        .text
        .globl  __start
        .set    noreorder
__start: la     $t9, main
        jalr    $t9
        addiu   $sp, $sp, -16
        move    $a0, $v0
        li      $v0, 4001
        syscall
"""


def inspect(shop, name):
    """`gnu` fails on any warning."""
    shop.gnu(f"objdump -x -D -r -s {name}")
    return shop.gnu(f"readelf -a -W {name}")


@pytest.mark.parametrize("flags", FLAGS)
@pytest.mark.parametrize(("level", "order"), [("-O0", "little"), ("-O2", "big")])
def test_we_link_gccs_objects(shop, flags, level, order):
    shop.write(a_c=MAIN, b_c=OTHER)
    endian, qemu = ORDERS[order]
    shop.gnu(f"gcc -c -fcommon {endian} {level} {flags} a.c b.c")
    shop.do("ld a.o b.o -o prog")
    inspect(shop, "prog")
    assert shop.attempt("run a.o b.o").status == STATUS
    assert shop.attempt("run prog").status == STATUS
    assert shop.peer(f"{qemu} prog").returncode == STATUS


def test_plain_code_can_call_position_independent_code(shop):
    shop.write(a_c=MAIN, b_c=OTHER.replace("return f(x);", "return x == 1 ? 4 : twice(x);"))
    shop.gnu("gcc -c -fcommon -O1 -fno-pic -mno-abicalls a.c", "gcc -c -fcommon -O1 -fPIC b.c")
    assert shop.attempt("run a.o b.o").status == STATUS


@pytest.mark.parametrize("flags", ["-fPIC", "-fno-pic"])
def test_gnu_ld_links_our_objects(shop, flags):
    shop.write(a_c=MAIN, b_c=OTHER, start_s=START)
    shop.gnu(f"gcc -S -O2 -fcommon {flags} a.c b.c")
    shop.do(*(f"as --dialect gnu {name}.s -o {name}.o" for name in ("start", "a", "b")))
    inspect(shop, "a.o")
    shop.do("ar rc libb.a b.o")
    shop.gnu("ld start.o a.o -L . -lb -o prog")
    assert shop.peer("qemu-mipsel prog").returncode == STATUS
    assert shop.attempt("run prog").status == STATUS


@each_order
def test_qemu_runs_our_executable(shop, order):
    shop.do(f"as echo.s --set byte-order={order} -o echo.o", "ld echo.o -o echo")
    inspect(shop, "echo.o")
    assert "jr\tra" in shop.gnu("objdump -d echo")
    done = shop.peer(f"{ORDERS[order][1]} echo hello")
    assert (done.stdout, done.returncode) == ("hello\n", 2)


def test_we_use_gnu_archives_and_partial_links(shop):
    shop.write(a_c=MAIN, b_c=OTHER)
    shop.gnu("gcc -c -O1 -fcommon -fno-pic -mno-abicalls -G8 a.c b.c", "ld -r a.o b.o -o both.o")
    (shop / "b.o").rename(shop / "a_member_with_a_long_name.o")
    shop.gnu("ar rcs libb.a a_member_with_a_long_name.o", "ar rcS libbare.a a_member_with_a_long_name.o")
    assert [shop.attempt(f"run {files}").status for files in ("a.o -lb", "a.o libbare.a", "both.o")] == [
        STATUS
    ] * 3
    assert shop.do("ar t libb.a") == "a_member_with_a_long_name.o\n"


@each_order
@pytest.mark.parametrize("flags", ["-fPIC", "-fno-pic -mno-abicalls"])
def test_we_load_and_lazily_bind_gnu_lds_shared_object(shop, order, flags):
    shop.write(a_c=MAIN.replace("int tentative[4],", "extern int tentative[]; int"), b_c=OTHER)
    endian = ORDERS[order][0]
    shop.gnu(f"gcc -c -O1 -fPIC {endian} b.c", f"ld {endian} -shared -soname libb.so b.o -o libb.so")
    shop.gnu(f"gcc -c -O1 {flags} {endian} a.c")
    shop.do("ld a.o -lb -o prog")
    inspect(shop, "prog")
    done = shop.attempt("run prog --trace load,bind")
    before, after = done.err.split("start: jump")
    assert done.status == STATUS
    assert "classify" not in before
    assert after.count("classify") == 1


def test_glibcs_loader_runs_our_shared_object_and_program(shop):
    shop.write(a_c=MAIN.replace("int tentative[4],", "extern int tentative[]; int"), b_c=OTHER)
    shop.write(b_map="V1 { global: *; };")
    shop.gnu("gcc -c -O1 -fPIC a.c b.c")
    shop.do("ld --shared --soname libb.so --version-script b.map b.o -o libb.so", "ld a.o -lb -o ours")
    assert "twice@@V1" in inspect(shop, "libb.so")
    shop.gnu("gcc a.o -L . -lb -o theirs")
    for program in ("ours", "theirs"):
        done = shop.peer(f"qemu-mipsel -L /usr/mipsel-linux-gnu -E LD_LIBRARY_PATH=. {program}")
        assert (done.returncode, done.stderr) == (STATUS, "")


@pytest.mark.parametrize("flags", ["-fPIC", "-fno-pic -mno-abicalls"])
def test_our_dynamic_files_run_without_their_annotations(shop, flags):
    shop.write(a_c=MAIN.replace("int tentative[4],", "extern int tentative[]; int"), b_c=OTHER)
    shop.write(b_map="V1 { global: *; };")
    shop.gnu(f"gcc -c -O1 {flags} a.c", "gcc -c -O1 -fPIC b.c")
    shop.do("ld --shared --version-script b.map b.o -o libb.so", "ld a.o -lb -o prog")
    for name in ("prog", "libb.so"):
        (shop / name).write_bytes((shop / name).read_bytes().replace(b"stepdown annotations", b"x" * 20))
    assert shop.attempt("run prog").status == STATUS


@pytest.mark.parametrize("kind", ["", "-pie"])
def test_we_run_gnu_lds_dynamic_program_with_constructors_and_versions(shop, kind):
    shop.write(
        start_s=".text\n.globl __start\n.set noreorder\n__start: .cpload $t9\nlw $t9, %call16(main)($gp)\n"
        "jalr $t9\nnop\nmove $a0, $v0\nli $v0, 4001\nsyscall\n",
        a_c="int f(void); int main(void) { return f(); }",
        old_c="int f(void) { return 1; }",
        new_c="""static int ready;
            __attribute__((constructor)) static void prepare(void) { ready = 10; }
            __attribute__((symver("f@V1"))) int f1(void) { return ready + 1; }
            __attribute__((symver("f@@V2"))) int f2(void) { return ready + 2; }""",
        old_map="V1 { global: f; local: *; };",
        new_map="V1 { global: f; local: *; }; V2 { global: f; } V1;",
    )
    shop.gnu("gcc -c -fPIC start.s a.c old.c new.c")
    for release in ("old", "new"):
        shop.gnu(f"ld -shared --version-script {release}.map {release}.o -o libf.so")
        shop.gnu(f"ld {kind} start.o a.o -L . -lf -o {release}")
    assert [shop.attempt(f"run {name}").status for name in ("old", "new")] == [11, 12]
    shop.do("ld --shared --version-script new.map new.o -o libf.so")
    assert [shop.attempt(f"run {name}").status for name in ("old", "new")] == [11, 12]
    shop.gnu("ld -shared --version-script old.map old.o -o libf.so")
    assert "libf.so: version `V2' not found" in shop.refusal("run new")


def test_constructors_run_before_main_in_order(shop):
    shop.write(
        a_c="""int n;
        __attribute__((constructor)) static void last(void) { n = n * 5 + 3; }
        __attribute__((constructor(200))) static void second(void) { n = n * 5 + 2; }
        __attribute__((constructor(101))) static void first(void) { n = 1; }
        int main(void) { return n; }"""
    )
    shop.gnu("gcc -c a.c")
    assert shop.attempt("run a.o").status == 38


def test_a_static_glibc_program_gets_its_arguments_and_environment(shop):
    shop.write(
        a_c="""#include <stdio.h>
        #include <stdlib.h>
        int main(int n, char **v) { printf("%d %s %s\\n", n, v[2], getenv("WHO")); return 7; }"""
    )
    shop.gnu("gcc -O1 -static a.c -o a.out", "gcc -O1 a.c -o dynamic")
    done = shop.attempt("run a.out --env WHO=me --demand-paging -- x y")
    assert (done.out, done.status) == ("3 y me\n", 7)
    assert "link with -static" in shop.refusal("run dynamic")


def test_code_without_delay_slots_is_refused_once_another_tool_has_rewritten_it(shop):
    shop.do("ld total.s sum.s -o total", "as sum.s -o sum.o")
    inspect(shop, "total")
    shop.gnu("strip total", "ld -r sum.o -o again.o")
    assert "no delay slots" in shop.refusal("run total")
    assert "no delay slots" in shop.refusal("run total.s again.o")
