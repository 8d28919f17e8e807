"""The memory-mapped console of SPIM and MARS, and MARS's Digital Lab.

    +0x00  receiver control     bit 0: a key is waiting; bit 1: interrupt when one comes
    +0x04  receiver data        the key; reading it takes it
    +0x08  transmitter control  bit 0: it can take a character; bit 1: interrupt when it can
    +0x0c  transmitter data     12 clears the display; 7 moves the cursor to the x and y above it
    +0x10  two seven-segment digits, the keypad's row, and the counter's switch: a byte each
    +0x14  the keypad's key, if it is in that row

Time is counted in instructions, so a run with piped input always goes the same way.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepdown.engine.stops import InputEnded
from stepdown.machines.mips.registers import DISPLAY_IS_DIRECT, KEYS_ARE_DIRECT, LAST_KEY, LAST_SENT
from stepdown.machines.mips.system.exceptions import request, withdraw
from stepdown.machines.mips.system.options import BITMAP_BASE
from stepdown.machines.settings import Settings

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

RECEIVER_CONTROL, RECEIVER_DATA, TRANSMITTER_CONTROL, TRANSMITTER_DATA = 0, 4, 8, 12
DIGITS, KEYPAD_ROW, COUNTER_SWITCH, KEYPAD_KEY = 0x10, 0x12, 0x13, 0x14
READY, INTERRUPTS = 1, 2

MOVE_CURSOR, CLEAR = 7, 12
COLUMNS, ROWS = 256, 256

KEYPAD_INTERRUPTS = 0x80
COUNTER_INTERRUPT, KEYPAD_INTERRUPT = 1 << 10, 1 << 11
COUNTER_PERIOD = 30

TYPING_GAP = 1000  # instructions between keys that interrupt, so that the program can use each one
LOOK_GAP = 200_000  # instructions between looks at a terminal on which nothing has been typed
IDLE_GAP, IDLE_POLLS = 64, 100  # this many polls, this close and with the same registers, are a wait


class Devices:
    def __init__(self, settings: Settings, address: int) -> None:
        self.address = address
        self.is_bitmap = BITMAP_BASE.number(settings) == address  # MARS can put that display here instead
        self.delay = self.next_key_at = settings.device_delay
        self.key_interrupts = self.key_was_announced = False
        self.free_at = 0
        self.display_interrupts = self.is_sending = False
        self.cursor: tuple[int, int] | None = None  # until it is first moved, the display is only a stream
        self.cells: dict[tuple[int, int], int] = {}
        self.pressed = 0  # the keypad's key: its column in the upper four bits, its row in the lower
        self.counter_due: int | None = None
        self._last_poll: tuple[int, list[int]] = (0, [])
        self._idle_polls = 0

    def load(self, process: MipsProcess, address: int, width: int) -> int:
        offset = address - self.address
        register = offset & ~3
        if self.is_bitmap or register == DIGITS or register > KEYPAD_KEY:
            return process.peek(address, width)
        if register == RECEIVER_CONTROL:
            word = self._poll(process) * READY | self.key_interrupts * INTERRUPTS
        elif register == RECEIVER_DATA:
            word = self._take_key(process)
        elif register == TRANSMITTER_CONTROL:
            word = (process.steps >= self.free_at) * READY | self.display_interrupts * INTERRUPTS
        elif register == TRANSMITTER_DATA:
            word = process[LAST_SENT]
        else:
            word = self._scan_keypad(process)
        self._connect(process)
        return word >> 8 * (offset & 3) if process.byte_order == "little" else word

    def store(self, process: MipsProcess, address: int, width: int, value: int) -> None:
        offset = address - self.address
        if offset & ~3 == TRANSMITTER_DATA and not self.is_bitmap:
            self._send(process, value)
        else:
            process.poke(address, width, value)
            if self.is_bitmap:
                return
            self._control(process, offset, width, value)
        self._connect(process)

    def _connect(self, process: MipsProcess) -> None:
        """Tell the shortcuts whether the next key and the next character need no more than they do."""
        is_late = self.delay or process.steps < self.next_key_at or process.host.is_interactive
        process[KEYS_ARE_DIRECT] = not (is_late or self.key_interrupts or self.key_was_announced)
        process[DISPLAY_IS_DIRECT] = self.is_sending and not (
            self.delay or self.display_interrupts or self.cursor
        )

    def _control(self, process: MipsProcess, offset: int, width: int, value: int) -> None:
        register = offset & ~3
        if register == RECEIVER_CONTROL:
            self.key_interrupts = bool(value & INTERRUPTS)
        elif register == TRANSMITTER_CONTROL:
            starts = value & INTERRUPTS and not self.display_interrupts
            self.is_sending |= bool(starts and process.system.manners.idle_display_interrupts)
            self.display_interrupts = bool(value & INTERRUPTS)
        elif offset <= COUNTER_SWITCH < offset + width // 8:
            self.counter_due = process.steps + COUNTER_PERIOD if _byte(process, COUNTER_SWITCH) else None
        process.attend_in()

    def attend(self, process: MipsProcess) -> None:
        """Ask for the interrupts that are due, and for another call when the next one will be."""
        manners = process.system.manners
        if self.key_interrupts and not self.key_was_announced and self._is_key_coming(process):
            self.key_was_announced = True
            request(process, manners.keyboard_interrupt)
        if (
            _byte(process, KEYPAD_ROW) & KEYPAD_INTERRUPTS
            and not self.pressed
            and self._is_key_coming(process)
        ):
            self._press_keypad(process)
            if self.pressed:
                request(process, KEYPAD_INTERRUPT)
            else:
                process.attend_in(1)
        if self.is_sending and self.display_interrupts and _has_come(process, self.free_at):
            self.is_sending = False
            request(process, manners.display_interrupt)
        if self.counter_due is not None and _has_come(process, self.counter_due):
            self.counter_due = process.steps + COUNTER_PERIOD
            process.attend_in(COUNTER_PERIOD)
            if process.pc < process.system.memory_map.ktext:  # a handler longer than the period misses a tick
                request(process, COUNTER_INTERRUPT)

    # The keyboard

    def _has_key(self, process: MipsProcess) -> bool:
        return process.steps >= self.next_key_at and process.host.key_ready()

    def _is_key_coming(self, process: MipsProcess) -> bool:
        if not _has_come(process, self.next_key_at):
            return False
        if process.host.key_ready():
            return True
        if not process.host.input_has_ended:
            process.attend_in(LOOK_GAP)
        return False

    def _poll(self, process: MipsProcess) -> bool:
        """Whether a key is waiting. A program that does nothing but ask is put to sleep until one is."""
        if self._has_key(process):
            self._idle_polls = 0
            return True
        step, registers = self._last_poll
        is_idle = process.steps - step <= IDLE_GAP and registers == process.registers
        self._idle_polls = self._idle_polls + 1 if is_idle else 0
        self._last_poll = process.steps, list(process.registers)
        is_stuck = self._idle_polls > IDLE_POLLS and not self._expects_interrupt(process)
        if is_stuck and not process.host.has_input(keys=True):
            raise InputEnded
        return False

    def _expects_interrupt(self, process: MipsProcess) -> bool:
        has_timer = process.system.timer_due is not None or self.counter_due is not None
        return has_timer or (self.is_sending and self.display_interrupts)

    def _take_key(self, process: MipsProcess) -> int:
        """With no key waiting, the last one is still there."""
        if self._has_key(process):
            process[LAST_KEY] = process.host.read_byte(keys=True) or 0
            self.next_key_at = process.steps + max(self.delay, TYPING_GAP * self.key_interrupts)
            self.key_was_announced = False
            if self.key_interrupts:
                withdraw(process, process.system.manners.keyboard_interrupt)
                process.attend_in(self.next_key_at - process.steps)
        return process[LAST_KEY]

    # The keypad's sixteen keys are the hexadecimal digits, typed on the console.

    def _press_keypad(self, process: MipsProcess) -> None:
        digit = "0123456789abcdef".find(chr(process.host.read_byte(keys=True) or 0).lower())
        if digit >= 0:
            self.pressed = 0x10 << digit % 4 | 1 << digit // 4

    def _scan_keypad(self, process: MipsProcess) -> int:
        """A key stays down until the program has seen it."""
        if not self.pressed and self._has_key(process):
            self._press_keypad(process)
        key, row = self.pressed, _byte(process, KEYPAD_ROW)
        if not key & row & 0x0F:
            return 0
        self.pressed = 0
        self.next_key_at = process.steps + max(self.delay, TYPING_GAP * bool(row & KEYPAD_INTERRUPTS))
        process.attend_in()
        return key

    # The display

    def _send(self, process: MipsProcess, value: int) -> None:
        process[LAST_SENT] = value
        if process.steps < self.free_at:
            help = "before each character, wait until bit 0 of the transmitter control register is 1"
            process.warn("device-busy", "the display was still busy, so a character was lost", help)
            return
        self._show(process, value)
        self.free_at, self.is_sending = process.steps + 1 + self.delay, True
        if self.display_interrupts:
            withdraw(process, process.system.manners.display_interrupt)
            process.attend_in(self.free_at - process.steps)

    def _show(self, process: MipsProcess, value: int) -> None:
        """A pipe gets every character as it is; a terminal is told to do what the display would."""
        character = value & 0xFF
        text = for_terminal = bytes([character])
        if character == MOVE_CURSOR:
            x, y = self.cursor = min(value >> 20 & 0xFFF, COLUMNS - 1), min(value >> 8 & 0xFFF, ROWS - 1)
            for_terminal = b"\x1b[%d;%dH" % (y + 1, x + 1)
        elif character == CLEAR:
            self.cursor, self.cells = self.cursor and (0, 0), {}
            for_terminal = b"\x1b[2J\x1b[H"
        elif self.cursor:
            x, y = self.cursor
            self.cells[x, y] = character
            self.cursor = (x + 1, y) if text != b"\n" and x + 1 < COLUMNS else (0, min(y + 1, ROWS - 1))
        process.host.write(for_terminal if process.host.is_interactive else text)


def _has_come(process: MipsProcess, step: int) -> bool:
    """Whether this step has been reached. If not, the devices will be attended to when it is."""
    if process.steps < step:
        process.attend_in(step - process.steps)
    return process.steps >= step


def _byte(process: MipsProcess, offset: int) -> int:
    return process.peek(process.system.memory_map.devices + offset, 8)
