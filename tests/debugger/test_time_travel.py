"""Wherever the debugger goes, it finds what one plain pass of the stepper saw there."""

import random
from operator import itemgetter

import pytest
from support.debugging import RUNS, WORKLOADS, built, debug, history, seen, session_of
from support.running import build

import stepdown
from stepdown.debugger import Refusal, Session, checkpoints, timeline

each_run = pytest.mark.parametrize("name", RUNS)


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    """So that short runs are sliced and thinned as long ones are."""
    monkeypatch.setattr(timeline, "SLICE_SECONDS", 0.0003)
    monkeypatch.setattr(timeline, "RUN_PER_SNAPSHOT", 0)
    monkeypatch.setattr(timeline, "NEARBY", 10)
    monkeypatch.setattr(checkpoints, "MAX_CHECKPOINTS", 6)


def stops(session, *, reverse=False):
    """The steps of the first twenty hits."""
    steps = []
    while len(steps) < 20 and session.proceed(reverse=reverse).reason == "breakpoint":
        steps.append(session.steps)
    return steps


@each_run
@pytest.mark.parametrize("options", [{}, {"engine": "native"}, {"checked_steps": 300}], ids=str)
def test_going_to_a_step_gives_the_state_first_seen_there(name, options):
    states, session, chance = history(name), session_of(name, **options), random.Random(name)
    for step in [*chance.choices(range(len(states)), k=12), len(states) - 1, 0]:
        session.go_to(step)
        assert (session.steps, seen(session)) == (step, states[step])
        if step > 3:
            session.step_instruction(3, reverse=True)
            assert seen(session) == states[step - 3]
    assert len(session.timeline.checkpoints) <= 6


@each_run
def test_a_conditional_breakpoint_stops_at_the_same_steps_both_ways(name):
    states, session, chance = history(name), session_of(name), random.Random(name)
    chosen = chance.choice(states[1:-1])
    register = chance.choice(
        [each for each in session.process.architecture.registers[:3] if not each.is_zero]
    )
    value = chosen.registers[register.slot]
    session.breakpoints.add(chosen.pc, f"${register.name.lstrip('$')} == {value:#x}")
    steps = [
        k
        for k, each in enumerate(states[:-1])
        if each.pc == chosen.pc and each.registers[register.slot] == value
    ]
    assert stops(session) == [k for k in steps if k][:20]
    session.go_to(len(states))
    assert stops(session, reverse=True) == steps[::-1][:20]


@pytest.mark.parametrize(
    ("name", "register"),
    [
        ("mips-interrupts", "status"),
        ("mips-interrupts", "$k1"),
        ("mips-fib", "$s1"),
        ("c", "$ra"),
        ("lc3-interrupts", "R6"),
        ("lc3-boot", "PSR"),
        ("sic-input", "A"),
        ("sicxe-interrupts", "X"),
        ("sicxe-fib", "T"),
    ],
)
@pytest.mark.parametrize("engine", ["auto", "native"])
def test_a_watchpoint_sees_every_change_whatever_made_it(name, register, engine):
    states, session = history(name), session_of(name, engine=engine)
    architecture = session.process.architecture
    view = next((each for each in architecture.views if each.name == register), None)
    read = view.read if view else itemgetter(architecture.register(register).slot)
    values = [read(each.registers) for each in states]
    steps = [k for k in range(1, len(values) - 1) if values[k] != values[k - 1]]
    session.breakpoints.watch(register)
    assert steps and stops(session) == steps[:20]
    session.go_to(steps[:12][-1])
    assert stops(session, reverse=True) == [k - 1 for k in steps[:12]][::-1]


@pytest.mark.parametrize(
    ("name", "place", "test"),
    [
        ("mips-fib", "*($sp - 20)", "*($sp + 4) > 2"),
        ("mips-interrupts", "*key", "*key > 'e'"),
        ("lc3-interrupts", "*x2FFE", "1"),
        ("lc3-patching", "*SLOT", "*SLOT & 1"),
        ("sicxe-fib", "*(STACK + 3)", "*(STACK + 3) != 7"),
    ],
)
@pytest.mark.parametrize("options", [{"engine": "native"}, {"checked_steps": 10_000}], ids=str)
def test_a_watchpoint_on_memory_agrees_with_looking_at_every_step(name, place, test, options):
    walker, session = session_of(name), session_of(name, **options)
    fixed, steps = f"*{walker.evaluate(place).address:#x}", []
    before = walker.evaluate(fixed).number
    while len(steps) < 20 and walker.step_instruction().reason == "stepped":
        now = walker.evaluate(fixed).number
        steps += [walker.steps] * bool(now != before and walker.evaluate(test).number)
        before = now
    session.breakpoints.watch(place, test)
    assert steps and stops(session) == steps


@each_run
def test_stepping_over_an_instruction_passes_calls_and_handlers(name):
    depths, session, chance = [len(each.calls) for each in history(name)], session_of(name), random.Random(1)
    for step in chance.choices(range(1, len(depths) - 1), k=8):
        level = [k for k, depth in enumerate(depths) if depth <= depths[step]]
        session.go_to(step)
        session.step_instruction(over=True)
        assert session.steps == min((k for k in level if k > step), default=len(depths) - 1)
        session.go_to(step)
        session.step_instruction(over=True, reverse=True)
        assert session.steps == max(k for k in level if k < step)


@each_run
def test_line_steps_are_undone_one_by_one(name):
    session, steps = session_of(name), []
    while len(steps) < 25 and session.step().reason == "stepped":
        steps.append(session.steps)
    session.go_to(steps.pop())
    while steps:
        session.step(reverse=True)
        assert session.steps == steps.pop()


def test_the_last_of_very_many_hits_is_found():
    session = debug("main: li $t0, 20000\nloop: addiu $t0, $t0, -1\n bnez $t0, loop\n li $t1, 9000\n"
                    "rest: addiu $t1, $t1, -1\n bnez $t1, rest\n jr $ra")  # fmt: skip
    session.proceed()
    session.breakpoints.add("loop")
    session.proceed(reverse=True)
    assert session.steps == 1 + 2 * 19999


@pytest.mark.parametrize("machine", ["mips", "lc3", "sicxe"])
def test_a_run_long_enough_for_native_code_rewinds(machine, monkeypatch):
    monkeypatch.setattr(timeline, "SLICE_SECONDS", 0.002)
    program = build(next((WORKLOADS / machine).glob("fib.*")))
    session = Session(program, stdin=b"26\n", checked_steps=0)
    session.proceed()
    for step in random.Random(machine).choices(range(session.steps), k=2):
        session.go_to(step)
        process = stepdown.run(program, stdin="26\n", max_steps=step).process
        assert (process.pc, process.registers) == (session.process.pc, list(seen(session).registers))


def test_an_edit_replaces_the_future_and_is_repeated_by_replays():
    session = session_of("mips-fib")
    assert (session.proceed().reason, session.output()) == ("exited", b"34\n")
    session.go_to(3)
    session.set("$a0", 10)
    assert (session.furthest, session.output()) == (3, b"")
    session.proceed()
    assert session.output() == b"55\n"
    end = seen(session)
    session.go_to(2)
    assert seen(session) == history("mips-fib")[2]
    session.go_to(3)
    assert session.who("$a0")[:3:2] == (2, "edit")
    session.go_to(0)
    session.proceed()
    assert seen(session) == end


def test_an_earlier_edit_discards_a_later_one():
    session = session_of("mips-fib")
    session.go_to(3)
    session.set("$a0", 10)
    session.go_to(2)
    session.set("$v0", 6)
    session.proceed()
    assert session.output() == b"8\n"


def test_a_refused_edit_changes_nothing():
    session = session_of("mips-fib")
    session.proceed()
    session.go_to(40)
    with pytest.raises(Refusal, match="always zero"):
        session.set("$zero", 1)
    assert (seen(session), session.furthest) == (history("mips-fib")[40], len(history("mips-fib")) - 1)


def test_an_edited_instruction_takes_effect_only_from_its_step():
    session = debug(
        "main: li $t0, 50\nloop: addiu $a0, $a0, 1\n addiu $t0, $t0, -1\n bnez $t0, loop\n jr $ra"
    )
    before = session.evaluate("$a0").number
    session.go_to(1 + 3 * 20)
    session.set("*loop", "0x24840002")  # addiu $a0, $a0, 2
    for _ in range(2):
        session.proceed()
        assert session.evaluate("$a0").number - before == 20 + 2 * 30
        session.go_to(0)


def test_a_guest_waits_without_blocking_and_is_not_asked_twice():
    session = Session(built("mips-fib"), checked_steps=0)
    assert session.proceed().reason == "waiting"
    session.type(b"1")
    assert session.resume().reason == "waiting"
    session.type(b"0\n")
    assert (session.resume().reason, session.output()) == ("exited", b"55\n")
    session.go_to(0)
    assert (session.proceed().reason, session.output()) == ("exited", b"55\n")


def test_keys_typed_late_arrive_at_the_same_steps_in_a_replay():
    session = Session(built("lc3-interrupts"), checked_steps=0)
    session.go_to(500)
    session.type(b"ab.")
    assert session.proceed().reason == "exited"
    steps, end = session.steps, seen(session)
    session.go_to(10)
    session.proceed()
    assert (session.steps, seen(session), session.output()) == (steps, end, b"AB.\n")


def test_a_long_move_gives_way_and_can_be_interrupted():
    session = debug("main: addiu $t0, $t0, 1\n b main")
    session.seconds = 0
    assert session.proceed().reason == session.resume().reason == "running"
    session.interrupt()
    assert session.resume().reason == "interrupted"
    assert session.evaluate("$t0").number == (session.steps + 1) // 2


def test_checkpoints_keep_within_their_memory(monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_CHECKPOINTS", 1000)
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 1 << 20)
    session = Session(build(WORKLOADS / "mips/sieve.s"), stdin=b"20000\n", checked_steps=0, engine="python")
    session.proceed()
    assert len(session.timeline.checkpoints) > 2
    assert session.timeline.checkpoints.size <= 1 << 20
