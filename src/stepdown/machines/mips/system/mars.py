"""System calls 30 to 59, which only MARS has. Its dialogs use the console, and its notes are silent."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from stepdown.machines.mips.registers import A0, A1, A2, A3, F0, F12
from stepdown.machines.mips.system import randomness
from stepdown.machines.mips.system.float_text import as_java
from stepdown.machines.mips.system.services import (
    DOUBLE_ARGUMENT,
    DOUBLE_RESULT,
    INTEGER,
    REAL,
    Service,
    float_argument,
    set_float_result,
    without_line_end,
)

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess


def _time(process: MipsProcess) -> None:
    process[A1], process[A0] = divmod(round(process.host.now() * 1000), 1 << 32)


def _sleep(process: MipsProcess) -> None:
    process.host.sleep(max(0, process.signed(A0)) / 1000)


def _start_note(process: MipsProcess) -> None:
    """There is no sound."""


def _play_note(process: MipsProcess) -> None:
    milliseconds = process.signed(A1)
    process.host.sleep(1 if milliseconds < 0 else milliseconds / 1000)


def _print(form: str, process: MipsProcess) -> None:
    process.host.write(form.format(process[A0]).encode())


# Dialogs. The end of input is the Cancel button.

OK, INVALID, CANCELLED, EMPTY, TOO_LONG = 0, -1, -2, -3, -4
_BUTTONS = {b"y": 0, b"yes": 0, b"n": 1, b"no": 1}
_CANCEL_BUTTON = 2


def _ask(process: MipsProcess) -> tuple[bytes, int]:
    """The answer, and its status. The question is shown once, however often the call waits for input."""
    if process.system.prompted_at != process.steps:
        _tell(lambda process: b"", process)
        process.system.prompted_at = process.steps
    line = process.host.read_line()
    answer = without_line_end(line)
    return answer, OK if answer else EMPTY if line else CANCELLED


def _confirm(process: MipsProcess) -> None:
    process[A0] = _BUTTONS.get(_ask(process)[0].strip().lower(), _CANCEL_BUTTON)


def _ask_int(process: MipsProcess) -> None:
    answer, status = _ask(process)
    is_valid = re.fullmatch(INTEGER, answer.strip()) and -(1 << 31) <= int(answer) < 1 << 31
    process[A0], process[A1] = (int(answer), OK) if is_valid else (0, status or INVALID)


def _ask_float(width: int, process: MipsProcess) -> None:
    answer, status = _ask(process)
    is_valid = re.fullmatch(REAL, answer.strip())
    set_float_result(process, width, float(answer) if is_valid else 0.0)
    process[A1] = OK if is_valid else status or INVALID


def _ask_string(process: MipsProcess) -> None:
    (answer, status), room = _ask(process), process.signed(A2) - 1
    if answer and room >= 0:
        process.write(process[A1], (answer + b"\n")[:room] + b"\0")
    process[A1] = status or (TOO_LONG if len(answer) > room else OK)


def _tell(ending: Callable[[MipsProcess], bytes], process: MipsProcess) -> None:
    process.host.write(process.read_string(process[A0]) + ending(process) + b"\n")


def _float_text(width: int, process: MipsProcess) -> bytes:
    return as_java(float_argument(process, width), width).encode()


SERVICES = {
    30: Service("time", _time, (), (A0, A1)),
    31: Service("midi_out", _start_note, (A0, A1, A2, A3)),
    32: Service("sleep", _sleep, (A0,)),
    33: Service("midi_out_synchronous", _play_note, (A0, A1, A2, A3)),
    34: Service("print_hex", partial(_print, "0x{:08x}"), (A0,)),
    35: Service("print_binary", partial(_print, "{:032b}"), (A0,)),
    36: Service("print_unsigned", partial(_print, "{}"), (A0,)),
    **randomness.SERVICES,
    50: Service("confirm_dialog", _confirm, (A0,), (A0,)),
    51: Service("input_dialog_int", _ask_int, (A0,), (A0, A1)),
    52: Service("input_dialog_float", partial(_ask_float, 32), (A0,), (F0, A1)),
    53: Service("input_dialog_double", partial(_ask_float, 64), (A0,), (*DOUBLE_RESULT, A1)),
    54: Service("input_dialog_string", _ask_string, (A0, A1, A2), (A1,)),
    55: Service("message_dialog", partial(_tell, lambda process: b""), (A0,)),
    56: Service("message_dialog_int", partial(_tell, lambda process: b"%d" % process.signed(A1)), (A0, A1)),
    57: Service("message_dialog_float", partial(_tell, partial(_float_text, 32)), (A0, F12)),
    58: Service("message_dialog_double", partial(_tell, partial(_float_text, 64)), (A0, *DOUBLE_ARGUMENT)),
    59: Service(
        "message_dialog_string", partial(_tell, lambda process: process.read_string(process[A1])), (A0, A1)
    ),
}
