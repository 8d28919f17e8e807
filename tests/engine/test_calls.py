"""The shadow call stack."""

import pytest
from support.running import build

from stepdown.engine.calls import Frame, call_depth, frames, track_calls

DOWN_AND_UP = """
main:   li    $a0, 3000
        jal   down
        li    $v0, 10
        syscall
down:   addiu $sp, $sp, -8
        sw    $ra, 0($sp)
        addiu $a0, $a0, -1
        bgezal $a0, down
        lw    $t0, 0($sp)
        addiu $sp, $sp, 8
        jr    $t0
"""


@pytest.mark.parametrize("engine", ["python", "native"])
def test_frames_follow_calls_and_returns_and_come_back_with_a_snapshot(engine):
    built = build(DOWN_AND_UP, "mips")
    stack_pointer = built.machine.convention.stack_pointer
    process = track_calls(built.program, stack_pointer).start(engine=engine)
    main, top = process.pc, process[stack_pointer]
    process.run(2 + 4 * 2000)
    saved = process.snapshot()
    expected = [Frame(main + 28, main + 16, main + 32, top - 8 * level) for level in range(2000, 0, -1)]
    expected.append(Frame(main + 4, main + 16, main + 8, top))
    assert list(frames(process)) == expected
    process.run(4 * 1001 + 3 * 1000)
    assert call_depth(process) == 2001
    assert (process.run().reason, call_depth(process)) == ("exited", 0)
    process.memory.arena.side[2] = 0
    process.restore(saved)
    assert list(frames(process)) == expected


def test_a_delay_slot_belongs_to_the_code_around_its_jump():
    built = build("main: jal leaf\n nop\n li $v0, 10\n syscall\nleaf: jr $ra\n nop", "mips", delay_slots=True)
    process, depths = track_calls(built.program, None).start(), []
    while process.run(1).reason == "budget":
        depths.append(call_depth(process))
    assert depths == [0, 1, 1, 0, 0]
