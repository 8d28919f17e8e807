"""Devices, channels, interrupts and screens."""

import pytest
from support import running, sic

from stepdown.engine.calls import frames, track_calls

ECHO = "L: TD #{0} / JEQ L / RD #{0} / COMP #0 / JEQ E / W: TD #{1} / JEQ W / WD #{1} / J L / E: RSUB"


def files(result):
    return {name: bytes(data) for name, data in result.process.host.files.contents.items()}


def warnings(result):
    return [each.code for each in result.process.host.warnings]


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("delay", [0, 25])
def test_any_device_can_be_the_console(engine, delay):
    result = sic.run(
        ECHO.format(241, 5), stdin="abc", devices={0xF1: "-", 5: "-"}, device_delay=delay, engine=engine
    )
    assert (result.stdout, warnings(result)) == (b"abc", [])


def test_devices_are_files_named_in_hexadecimal():
    data = bytes(range(1, 256)) * 20
    assert files(sic.run(ECHO.format(241, 10), files={"F1.dev": data}))["0A.dev"] == data


def test_the_console_can_be_mapped_to_files():
    result = sic.run(ECHO.format(0, 1), stdin="no", files={"in": b"yes"}, devices={0: "in", 1: "out"})
    assert (result.stdout, files(result)["out"]) == (b"", b"yes")


def test_device_2_is_standard_error():
    assert sic.run("LDA #33 / WD #2 / RSUB").process.host.stderr == b"!"


def test_reads_and_writes_share_one_position():
    result = sic.run("RD #5 / WD #5 / RD #5 / WD #5 / RSUB", files={"05.dev": b"abcde"})
    assert files(result)["05.dev"] == b"aacce"


@pytest.mark.parametrize(
    ("settings", "name", "left"),
    [
        ({}, "05.dev", b"!"),
        ({"dialect": "sictools"}, "05.dev", b"!ld"),
        ({"dialect": "sictools", "devices": {5: "out"}}, "out", b"!"),
        ({"devices": {5: "both", 6: "both"}}, "both", b"!ld"),
    ],
)
def test_what_is_left_of_an_old_output_file(settings, name, left):
    assert files(sic.run("LDA #33 / WD #5 / RSUB", files={name: b"old"}, **settings))[name] == left


def test_a_write_to_a_busy_device_is_lost_and_reported():
    result = sic.run("LDA #65 / WD #1 / ADD #1 / WD #1 / ADD #1 / WD #1 / RSUB", device_delay=3)
    assert (result.stdout, warnings(result)) == (b"AC", ["device-busy"])


def test_a_slow_device_is_busy_for_exactly_its_delay():
    result = sic.run("WD #1 / L: TIX #0 / TD #1 / JEQ L / RSUB", device_delay=10)
    assert sic.register(result, "X") == 4  # TD comes 2, 5, 8 and 11 instructions after WD


def supervisor(area, user_status, user, setup="CLEAR A", handler="H: J H"):
    """Run `user` under a handler for the work area at `area`. OLDSW and OLDPC are what it finds there."""
    return sic.run(
        f"ORG {area} / WORD X'800000',H / OLDSW: RESW 1 / OLDPC: RESW 1 / OLDA: RESW 1 / ORG 512 / "
        f"GO: {setup} / LPS STATE / {handler} / STATE: WORD X'{user_status}',USER / RESB 24 / "
        f"USER: {user} / AFTER: J AFTER / END GO",
        options={"timer-tick": 10},
    )


@pytest.mark.parametrize(
    ("area", "status", "user", "old_status"),
    [
        (0x100, "008000", "LDA #9 / COMP #1 / SVC 7", 0x028007),
        (0x100, "008000", "SVC 15", 0x00800F),
        (0x130, "004000", "BYTE X'FF'", 0x004000),
        (0x130, "004000", "WD #1", 0x004001),
        (0x130, "004000", "STI #1", 0x004001),
        (0x130, "004000", "+LDA 1048575", 0x004002),
        (0x130, "004000", "DIV #0", 0x004004),
    ],
)
def test_an_interrupt_saves_the_status_and_its_code(area, status, user, old_status):
    result = supervisor(area, status, user)
    image = result.process.program.image
    assert (sic.word(result, "OLDSW"), sic.word(result, "OLDPC")) == (old_status, image.find("AFTER").address)
    assert (result.stop.reason, result.stdout) == ("exited", b"")


def test_a_handler_has_a_frame_until_lps():
    program = running.build(running.ROOT / "examples" / "sic" / "interrupts.asm").program
    process = track_calls(program, None).start()
    process.run(4)  # STI, LPS, LDA, SVC
    assert [(each.entry, each.is_handler) for each in frames(process)] == [
        (program.image.find("ONSVC").address, True)
    ]
    process.run(2)  # WD, LPS
    assert not list(frames(process))


def test_a_masked_fault_stops_the_run():
    assert supervisor(0x130, "000000", "WD #1").stop.diagnostic.code == "privileged-instruction"


def test_a_work_area_that_is_set_up_needs_no_lps():
    result = sic.run("SVC 4 / H: LDA 262 / J * / ORG 256 / WORD X'800000',H / RESB 30")
    assert sic.register(result, "A") == 0x800004


def test_data_that_lies_over_a_work_area_is_no_handler():
    assert sic.run("DIV #0 / RSUB / ORG 304 / WORD 5,3").stop.diagnostic.code == "division-by-zero"


def test_the_timer_interrupts_after_its_interval():
    result = supervisor(0x160, "002000", "ADD #1 / J USER", setup="STI #10")
    assert sic.word(result, "OLDA") == 50  # of 100 instructions, one is LPS and every other one after it adds


@pytest.mark.parametrize(("status", "user"), [("402000", "DIV #0"), ("002000", "J USER")])
def test_an_idle_machine_skips_to_the_next_interrupt(status, user):
    result = supervisor(0x160, status, user, setup="+STI #1000000")
    assert (sic.word(result, "OLDSW"), result.steps < 10) == (int(status, 16), True)


def test_a_masked_timer_does_not_keep_the_machine_from_halting():
    assert sic.word(supervisor(0x160, "000000", "CLEAR A", setup="STI #10"), "OLDSW") == 0


@pytest.mark.parametrize(("status", "old_status", "stored"), [("0C4000", 0, 7), ("084000", 0x084003, 0)])
def test_a_block_with_a_key_is_open_only_to_that_process(status, old_status, stored):
    result = supervisor(0x130, status, "LDA #7 / STA 3000", setup="LDA #3 / SSK 2048")
    assert (sic.word(result, "OLDSW"), result.process.peek(3000, 24)) == (old_status, stored)


CHANNEL = "LDS #P / SIO / W: TIX #0 / TIO / JEQ W / RSUB / B: RESB 9 / P: {} / RESB 6"


def test_a_channel_copies_while_the_processor_polls():
    result = sic.run(CHANNEL.format("WORD X'100005',B,X'210003',B"), stdin="hello!")
    assert (result.stdout, result.process.host.position) == (b"hel", 5)
    assert sic.register(result, "X") > 1


def test_a_channel_interrupts_with_its_number():
    setup = "LDA #15 / LDS #P / SIO / J *+15 / P: WORD X'220002',T,0,0"
    result = supervisor(0x190, "401000", "RSUB / T: BYTE C'ok'", setup=setup)
    assert (sic.word(result, "OLDSW"), files(result)) == (0x40100F, {"F2.dev": b"ok"})


def test_a_halted_channel_transfers_nothing():
    result = sic.run("LDS #P / SIO / HIO / TIO / JLT * / DIV #0 / P: WORD X'210009',0,0,0")
    assert (result.stop.reason, result.stdout) == ("exited", b"")


@pytest.mark.parametrize("command", ["WORD X'700000',0", "WORD X'210009',X'0FFFFF'"])
def test_a_bad_channel_command_is_a_fault(command):
    assert sic.run(CHANNEL.format(command)).stop.diagnostic.code == "bad-channel-command"


def test_screens_show_memory():
    process = sic.run("LDA #X'F4' / +STCH X'A001' / LDA #65 / +STCH X'B851' / RSUB").process
    screens = process.system.screens(process)
    assert screens["graphic"].pixels[:6] == bytes([0, 0, 0, 240, 80, 0])
    assert screens["text"].split("\n")[:2] == ["", " A"]


def test_keys_are_stored_in_upper_case():
    program = (
        "L: +LDCH K / COMP #0 / JEQ L / WD #1 / CLEAR A / +STCH K / TIX #2 / JLT L / RSUB / K: EQU X'C000'"
    )
    assert sic.run(program, stdin="a1", options={"keyboard": True}).stdout == b"A1"


def test_a_snapshot_holds_devices_and_timers():
    process = sic.run(ECHO.format(241, 1), files={"F1.dev": b"abcdef"}, device_delay=9, max_steps=30).process
    snapshot = process.snapshot()
    process.run()
    end = process.steps
    process.restore(snapshot)
    process.run()
    assert (process.steps, bytes(process.host.stdout)) == (end, b"abcdef")
