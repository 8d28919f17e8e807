"""Stepping by lines, frames, the drawn stack, watchpoints on memory, calls, and the checker's reports."""

import pytest
from support.debugging import EXAMPLES, WORKLOADS, built, debug, session_of
from support.running import CASES

from stepdown.debugger import Caller, Refusal, Session

FACTORIAL = """int total;
int fact(int n) {
    int r = 1;
    if (n > 1)
        r = n * fact(n - 1);
    total += r;
    return r;
}
int main(void) {
    int x = fact(4);
    for (int i = 0; i < 300; i++) x++;
    return x - 300;
}
"""


def lines(session, count, **how):
    return [session.step(**how) and session.line.number for _ in range(count)]


def labels(frame):
    return [(value.name, value.number) for _, value in frame.cells if value.name]


def test_step_enters_calls_and_next_passes_them_even_in_recursion():
    session = debug(FACTORIAL, name="test.c")
    assert lines(session, 4) == [10, 3, 4, 5]
    assert lines(session, 1, over=True) == [6]
    assert (session.evaluate("n").number, session.evaluate("r").number) == (4, 24)
    assert lines(session, 2, over=True, reverse=True) == [5, 4]
    assert session.evaluate("n").number == 4
    assert session.finish().value.text == "24"
    assert lines(session, 2, over=True) == [11, 12]
    assert lines(session, 2, over=True, reverse=True) == [11, 10]


def test_finish_leaves_the_chosen_frame_in_either_direction():
    session = debug(FACTORIAL, name="test.c")
    session.breakpoints.add("fact", "n == 1").is_temporary = True
    session.proceed()
    start = session.steps
    assert [each.arguments[0].number for each in session.backtrace()[:-1]] == [1, 2, 3, 4]
    assert (session.finish(2).value.number, session.evaluate("n").number) == (6, 4)
    session.go_to(start)
    session.finish(reverse=True)
    assert (str(session.process.instruction_at(session.process.pc))[:3], session.evaluate("n").number) == (
        "jal",
        2,
    )


def test_a_macro_is_stepped_through_and_has_a_breakpoint_in_each_use():
    session = debug(".macro up\n addiu $t0, $t0, 1\n li $t1, 0x12345\n.end_macro\nmain: up\n up\n jr $ra")
    assert lines(session, 4) == [3, 2, 3, 7]
    assert [len(session.breakpoints.add(each).addresses) for each in ("2", "test.s:6")] == [2, 1]


def test_a_line_that_jumps_to_itself_is_one_step():
    session = debug("main: b main", "mips")
    assert (session.step(3).reason, session.steps) == ("stepped", 3)


def test_frames_of_assembly_show_what_was_saved_and_callers_see_their_own_registers():
    session = session_of("mips-fib")
    session.breakpoints.add("fib", "$a0 == 6")
    session.proceed()
    innermost, second, *_, main = session.stack()
    assert (innermost.cells, second.name, main.name) == ((), "fib", "main")
    back = session.symbols.find("deeper").address + 28
    assert labels(second) == [("saved $ra", back), ("saved $s0", 8), ("saved $s1", 0)]
    assert [session.evaluate("$s0", level).number for level in (1, 2, 3)] == [7, 8, 9]
    session.set("$s0", 3, level=2)
    assert labels(session.stack()[1])[1] == ("saved $s0", 3)


def test_the_lc3s_frames_are_the_textbooks():
    session = debug(WORKLOADS / "lc3/fib.asm", stdin=b"3\n")
    session.breakpoints.add("LEAVE", "*(R5 + 4) == 2")
    session.proceed()
    inner, outer, main = session.stack()
    assert [name for name, _ in labels(inner)] == ["saved R7", "saved R5"]
    assert (labels(outer)[-1], labels(main)) == (("argument 1 of FIB", 2), [("argument 1 of FIB", 3)])
    assert inner.cells[2].value.target == session.evaluate("R5", 1).number & 0xFFFF


def test_c_frames_have_typed_variables_and_pointer_targets():
    session = session_of("c")
    session.advance("24")
    session.step()
    inner, main = ({value.name: value for _, value in each.cells} for each in session.stack())
    assert inner["list"].target == main["a"].address
    assert [(each.name, each.text) for each in main["c"].children] == [
        ("value", "30"),
        ("next", "0x00000000"),
    ]


@pytest.mark.parametrize(
    ("name", "place"),
    [("mips-interrupts", "33"), ("lc3-interrupts", "ON_KEY"), ("sicxe-interrupts", "ONSVC")],
)
def test_a_handler_is_a_frame_that_can_be_finished(name, place):
    session = session_of(name)
    session.breakpoints.add(place).is_temporary = True
    session.proceed()
    handler, interrupted = session.backtrace()
    assert handler.is_handler and not interrupted.is_handler
    session.finish()
    assert (session.process.pc, session.frame_count) == (interrupted.pc, 1)


def test_a_watched_local_belongs_to_its_own_frame():
    session = debug(FACTORIAL, name="test.c")
    session.step(4)
    session.breakpoints.watch("r")
    assert [hit.change.new.number for hit in session.proceed().hits] == [24]
    assert session.proceed().reason == "exited"


def test_a_watchpoints_condition_sees_the_new_value():
    session = debug(FACTORIAL, name="test.c")
    session.breakpoints.watch("total", "total > 3")
    changes = [session.proceed().hits[0].change for _ in range(2)]
    assert [(each.old.number, each.new.number) for each in changes] == [(3, 9), (9, 33)]


BUFFER = """
        .data
buffer: .space 8
count:  .word 0
        .text
main:   sw $zero, count
        la $a0, buffer
        li $a1, 8
        li $v0, 8
        syscall
        li $t0, 1
        sb $t0, count+1
        lw $t1, count
        jr $ra
"""


@pytest.mark.parametrize(
    ("place", "trigger", "expected"),
    [
        ("buffer", "change", [(10, "buffer[0]", 0x0A6261)]),
        ("count", "change", [(12, "count", 256)]),
        ("count", "read", [(13, "count", 256)]),
        ("count", "access", [(6, "count", 0), (12, "count", 256), (13, "count", 256)]),
    ],
)
def test_memory_is_watched_through_system_calls_and_partial_stores(place, trigger, expected):
    session, changes = debug(BUFFER, stdin=b"ab\n"), []
    session.breakpoints.watch(place, trigger=trigger)
    while hits := session.proceed().hits:
        changes.append(hits[0].change)
    assert [
        (session.symbols.line_at(each.pc).number, each.new.name, each.new.number) for each in changes
    ] == expected


def test_who_finds_a_write_that_changed_nothing_and_does_not_move():
    session = debug(BUFFER, stdin=b"ab\n")
    session.advance("12")
    steps = session.steps
    assert session.symbols.line_at(session.who("count").pc).number == 6
    assert (session.who("$s0"), session.steps) == (None, steps)


def test_a_condition_neither_takes_a_key_nor_faults_the_guest():
    session = debug(EXAMPLES / "lc3/interrupts.asm", stdin=b"ab.", dialect="3")
    session.breakpoints.add("NEXT", "*xFE02 == 1")
    assert (session.proceed().reason, session.output()) == ("exited", b"AB.\n")
    session = debug("main: nop\nthere: jr $ra")
    session.breakpoints.add("there", "*$zero == 0")
    assert session.proceed().hits[0].problem == "there is no memory at 0x00000000"


def test_ignored_and_disabled_breakpoints_do_not_stop():
    session = debug(FACTORIAL, name="test.c")
    session.breakpoints.add("3").is_enabled = False
    counted = session.breakpoints.add("4")
    counted.ignore = 2
    session.proceed()
    assert (session.evaluate("n").number, counted.hits) == (2, 3)


ROUTINES = """#include <string.h>
int calls;
int six(int a, int b, int c, int d, int e, char *s) { calls++; return a - b + c - d + e * (int)strlen(s); }
double mix(double a, float b, int c, double d) { return a * b + c - d; }
long long twice(int pad, long long x) { return 2 * x + pad; }
int main(void) { return calls; }
"""


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ('six(1, 2, 3, 4, 5, "abc")', "13"),
        ("mix(1.5, 2, 4, 0.25)", "6.75"),
        ("twice(1, 5000000000)", "10000000001"),
    ],
)
def test_a_c_function_is_called_by_the_convention(call, result):
    session = debug(ROUTINES, name="test.c", check=True)
    session.step()
    before = session.registers()
    event = session.call(call)
    assert (event.reason, event.diagnostics, event.value.text) == ("returned", (), result)
    assert session.registers() == before
    assert session.proceed().status == call.startswith("six")


def test_a_call_can_be_debugged_and_replayed():
    session = debug(WORKLOADS / "lc3/fib.asm", stdin=b"5\n")
    session.breakpoints.add("FIB").is_temporary = True
    assert session.call("FIB(7)").reason == "breakpoint"
    assert session.proceed().value.number == 13
    for _ in range(2):
        assert (session.proceed().reason, session.output()) == ("exited", b"0005\n")
        session.go_to(0)


def test_going_to_a_far_step_stops_where_a_call_returns():
    session = session_of("mips-fib")
    session.begin_call(session.address_of("fib"), [5])
    assert session.go_to(10_000).value.number == 5


def test_a_read_of_an_array_names_the_element():
    session = debug(".data\nlist: .word 4, 5, 6\n.text\nmain: lw $t0, list+8\n jr $ra")
    session.breakpoints.watch("list", trigger="read")
    assert session.proceed().hits[0].change.new[:4:3] == ("list[2]", 6)


@pytest.mark.parametrize("machine", ["mips", "lc3", "sicxe"])
def test_c_is_debugged_alike_on_every_machine(machine):
    session = debug(FACTORIAL, machine, name="test.c")
    session.breakpoints.add("fact", "n == 2").is_temporary = True
    session.proceed()
    assert [[value.text for value in each.arguments] for each in session.backtrace()] == [
        ["2"],
        ["3"],
        ["4"],
        [],
    ]
    assert (session.call("fact(5)").value.text, session.finish().value.text) == ("120", "2")


def test_a_declared_convention_says_where_arguments_go():
    program = WORKLOADS / "sicxe/fib.asm"
    with pytest.raises(Refusal, match="no place for these arguments"):
        debug(program).call("FIB(9)")
    session = debug(program, convention={"arguments": ("A",), "results": ("A",)})
    session.step(2)
    assert session.call("FIB(9)").value.number == 34


def test_a_caller_needs_no_session():
    program = built("mips-fib")
    caller = Caller(program.program, program.machine.convention)
    for steps, reason in [(10_000, None), (50, "budget")]:
        process = caller.program.start()
        call = caller.begin(process, program.image.find("fib").address, [10])
        stop = caller.run(process, steps)
        assert (stop and stop.reason) == reason
        assert reason or caller.result(process, call) == 55


def test_a_report_stops_the_run_at_its_instruction_every_time():
    session = debug(CASES / "mips/check/saved_register_changed.s", check=True)
    for _ in range(2):
        event = session.proceed()
        assert (event.reason, session.line.number, session.output()) == ("report", 12, b"")
        assert [each.code for each in event.diagnostics] == ["saved-register"]
        assert session.proceed().reason == "exited"
        session.go_to(0)


def test_the_checker_keeps_its_place_while_the_past_is_visited():
    session = debug(CASES / "mips/check/saved_register_changed.s", check=True)
    session.go_to(4)
    session.step_instruction(3, reverse=True)
    assert session.proceed().reason == "report"


def test_the_checker_says_when_it_stops():
    session = Session(built("mips-fib"), stdin=b"9\n", checked_steps=100)
    session.proceed()
    assert [each.code for each in session.take_notices()] == ["checker-stopped"]
