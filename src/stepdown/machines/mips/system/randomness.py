"""MARS's random numbers. Each stream is a `java.util.Random`, whose algorithms Java's documentation fixes.

The stream that was used last is in hidden registers, so a loop that draws from it stays in fast code.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NoReturn

from stepdown.isa.cpu import Cpu
from stepdown.isa.values import Value, select
from stepdown.machines.mips.instructions.floats import DOUBLE, SINGLE, Format
from stepdown.machines.mips.registers import A0, A1, F0, HAS_STREAM, RANDOM_STATE, RANDOM_STREAM
from stepdown.machines.mips.system.services import DOUBLE_RESULT, Service, refusal, register_service
from stepdown.machines.shortcuts import Meaning, perform

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

_MULTIPLIER, _INCREMENT = 0x5_DEEC_E66D, 11
MAX_STREAMS = 4096  # programs often leave a changing value in $a0; the oldest stream is then forgotten


def _select_stream(process: MipsProcess) -> bool:
    """Bring the stream numbered in `$a0` into the registers. False if it is new."""
    others = process.system.generators
    if process[HAS_STREAM]:
        others[process[RANDOM_STREAM]] = process[RANDOM_STATE]
    state = others.pop(process[A0], None)
    if len(others) >= MAX_STREAMS:
        del others[next(iter(others))]
    process[HAS_STREAM], process[RANDOM_STREAM], process[RANDOM_STATE] = 1, process[A0], state or 0
    return state is not None


def _seed(process: MipsProcess) -> None:
    _select_stream(process)
    process[RANDOM_STATE] = process.signed(A1) ^ _MULTIPLIER


def _change_stream(meaning: Meaning, process: MipsProcess) -> None:
    if not _select_stream(process):
        process[RANDOM_STATE] = process.host.entropy()
    perform(meaning, process)


def _need_stream(cpu: Cpu, meaning: Meaning) -> None:
    cpu.escape(partial(_change_stream, meaning), when=~cpu[HAS_STREAM] | cpu[RANDOM_STREAM].ne(cpu[A0]))


def _advance(cpu: Cpu) -> None:
    cpu[RANDOM_STATE] = cpu[RANDOM_STATE] * _MULTIPLIER + _INCREMENT


def _bits(cpu: Cpu, count: int) -> Value:
    _advance(cpu)
    return (cpu[RANDOM_STATE] >> RANDOM_STATE.width - count).zext(64)


def _int(cpu: Cpu) -> None:
    _need_stream(cpu, _int)
    cpu[A0] = _bits(cpu, 32).zext(32)


def _refuse_bound(process: MipsProcess) -> NoReturn:
    message = f"there is no random number from 0 to below {process.signed(A1)}"
    raise refusal(message, "put a positive bound in $a1")


def _draw_again(process: MipsProcess) -> None:
    perform(_advance, process)
    perform(_below, process)


def _below(cpu: Cpu) -> None:
    cpu.escape(_refuse_bound, when=cpu[A1].le(0))
    _need_stream(cpu, _below)
    bound, bits = cpu[A1].zext(64), _bits(cpu, 31)
    rest = bits.remu(bound)
    cpu.escape(
        _draw_again, when=(bits - rest + bound).gt(1 << 31)
    )  # the last, short run favours small results
    cpu[A0] = select((bound & bound - 1).eq(0), bits * bound >> 31, rest).zext(32)


def _set_fraction(cpu: Cpu, fmt: Format, numerator: Value, bits: int) -> None:
    math = fmt.math(cpu)
    fmt.write(cpu, F0, math.mul(math.from_integer(numerator), fmt.constant(2.0**-bits)))


def _float(cpu: Cpu) -> None:
    _need_stream(cpu, _float)
    _set_fraction(cpu, SINGLE, _bits(cpu, 24), 24)


def _double(cpu: Cpu) -> None:
    _need_stream(cpu, _double)
    _set_fraction(cpu, DOUBLE, _bits(cpu, 26) << 27 | _bits(cpu, 27), 53)


SERVICES = {
    40: Service("set_seed", _seed, (A0, A1)),
    41: register_service("random_int", _int, (A0,), (A0,)),
    42: register_service("random_int_range", _below, (A0, A1), (A0,)),
    43: register_service("random_float", _float, (A0,), (F0,)),
    44: register_service("random_double", _double, (A0,), DOUBLE_RESULT),
}
