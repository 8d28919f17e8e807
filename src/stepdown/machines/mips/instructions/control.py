"""Branches, jumps, traps and `syscall`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from stepdown.engine.stops import Fault
from stepdown.isa.cpu import DELAY_SLOTS, Cpu
from stepdown.isa.effects import NO_INPUT, JumpKind
from stepdown.isa.values import Register, Value, select
from stepdown.machines.mips.instructions.table import INSTRUCTIONS, add_row
from stepdown.machines.mips.registers import A0, CONDITIONS, RA, READS_BYTES, V0, ZERO

if TYPE_CHECKING:
    from stepdown.machines.mips.system.state import MipsProcess

Test = Callable[[Value, Value], Value]

jump = INSTRUCTIONS.group("jump")
trap = INSTRUCTIONS.group("trap")

PRINT_INT, PRINT_STRING, PRINT_CHAR, READ_CHAR = 1, 4, 11, 12
BREAK_OVERFLOW, BREAK_DIVIDE = 6, 7  # the codes that compilers give their own checks


def _return_address(cpu: Cpu) -> Value:
    return cpu.next + 4 if cpu.has(DELAY_SLOTS) else cpu.next


@jump("j {target}", "000010 target:26")
def j(cpu: Cpu, target: Value) -> None:
    """Jump to `target`."""
    cpu.jump(target)


@jump("jal {target}", "000011 target:26")
def jal(cpu: Cpu, target: Value) -> None:
    """Call the procedure at `target`: put the return address in `$ra` and jump."""
    cpu.jump(target, kind="call")
    cpu[RA] = _return_address(cpu)


@jump("jr.hb {rs}", "000000 rs:5 00000 00000 10000 001000")
@jump("jr {rs}", "000000 rs:5 00000 00000 00000 001000")
def jr(cpu: Cpu, rs: Register) -> None:
    """Jump to the address in `rs`. `jr $ra` returns from a procedure."""
    cpu.jump(cpu[rs], kind="return" if rs is RA else "jump")


@jump("jalr.hb {rd}, {rs}", "000000 rs:5 00000 rd:5 10000 001001")
@jump("jalr.hb {rs}", "000000 rs:5 00000 11111 10000 001001")
@jump("jalr {rd}, {rs}", "000000 rs:5 00000 rd:5 00000 001001")
@jump("jalr {rs}", "000000 rs:5 00000 11111 00000 001001")
def jalr(cpu: Cpu, rs: Register, rd: Register = RA) -> None:
    """Call the procedure whose address is in `rs`. The return address goes in `rd`, or else in `$ra`."""
    if rd.is_zero:
        jr(cpu, rs)
    else:
        cpu.jump(cpu[rs], kind="call" if rd is RA else "jump")
        cpu[rd] = _return_address(cpu)


def _branch(cpu: Cpu, label: Value, when: Value, likely: bool, kind: JumpKind = "jump") -> None:
    if likely and not cpu.has(DELAY_SLOTS):  # SPIM skips the next instruction even though it is no slot
        cpu.jump(select(when, label, cpu.next + 4), kind=kind)
    else:
        cpu.jump(label, when, kind, likely=likely)


def _branch_on_registers(
    test: Test, links: bool, likely: bool, cpu: Cpu, rs: Register, label: Value, rt: Register = ZERO
) -> None:
    _branch(cpu, label, test(cpu[rs], cpu[rt]), likely, "call" if links else "jump")
    if links:
        cpu[RA] = _return_address(cpu)


def _branch_on_flag(wanted: int, likely: bool, cpu: Cpu, label: Value, cc: Register = CONDITIONS[0]) -> None:
    _branch(cpu, label, cpu[cc].eq(wanted), likely)


# In each pattern, L is the bit that makes it a "branch likely".
_BRANCHES: list[tuple[str, str, Test, str]] = [
    ("beq {rs}, {rt}, {label}", "0L0100 rs:5 rt:5", Value.eq, "`rs` equals `rt`"),
    ("bne {rs}, {rt}, {label}", "0L0101 rs:5 rt:5", Value.ne, "`rs` differs from `rt`"),
    ("blez {rs}, {label}", "0L0110 rs:5 00000", Value.le, "`rs` is zero or negative"),
    ("bgtz {rs}, {label}", "0L0111 rs:5 00000", Value.gt, "`rs` is greater than zero"),
    ("bltz {rs}, {label}", "000001 rs:5 000L0", Value.lt, "`rs` is negative"),
    ("bgez {rs}, {label}", "000001 rs:5 000L1", Value.ge, "`rs` is zero or positive"),
    ("bltzal {rs}, {label}", "000001 rs:5 100L0", Value.lt, "`rs` is negative"),
    ("bgezal {rs}, {label}", "000001 rs:5 100L1", Value.ge, "`rs` is zero or positive"),
]


def _add_branch(syntax: str, pattern: str, meaning: Callable[..., None], summary: str) -> None:
    add_row(syntax, f"{pattern.replace('L', '0')} label:s16", partial(meaning, False), "branch", summary)
    add_row(
        syntax.replace(" ", "l ", 1),
        f"{pattern.replace('L', '1')} label:s16",
        partial(meaning, True),
        "branch",
        f"{summary} If not, skip the next instruction.",
    )


def _add_branches() -> None:
    for syntax, pattern, test, condition in _BRANCHES:
        links = "al " in syntax
        action = "Put the return address in `$ra`, and call" if links else "Branch to"
        meaning = partial(_branch_on_registers, test, links)
        _add_branch(syntax, pattern, meaning, f"{action} `label` if {condition}.")
    for wanted, truth in enumerate(("false", "true")):
        meaning = partial(_branch_on_flag, wanted)
        summary = f"Branch to `label` if a floating-point comparison set flag `cc` (or 0) to {truth}."
        _add_branch(f"bc1{truth[0]} {{label}}", f"010001 01000 000 L{wanted}", meaning, summary)
        _add_branch(f"bc1{truth[0]} {{cc}}, {{label}}", f"010001 01000 cc:3 L{wanted}", meaning, summary)


def check_failure(kind: str, code: int) -> Fault:
    """What a `break` or a trap with this code means."""
    if code == BREAK_DIVIDE:
        return Fault(kind, "division by zero", "test the divisor before dividing")
    if code == BREAK_OVERFLOW:
        return Fault(kind, "arithmetic overflow: the result does not fit in 32 bits")
    if kind == "trap":
        return Fault(kind, "the trap's condition holds")
    message = "the program reached a `break` instruction"
    return Fault(kind, f"{message} with code {code}" if code else message)


def _stop(kind: str, _: object, code: int) -> NoReturn:
    raise check_failure(kind, code)


_break, _trap = partial(_stop, "break"), partial(_stop, "trap")


def _trap_on_registers(test: Test, cpu: Cpu, rs: Register, rt: Register, code: int = 0) -> None:
    cpu.escape(_trap, code, when=test(cpu[rs], cpu[rt]))


def _trap_on_constant(test: Test, cpu: Cpu, rs: Register, imm: Value) -> None:
    cpu.escape(_trap, 0, when=test(cpu[rs], imm))


_TRAPS: list[tuple[str, str, str, Test, str]] = [
    ("tge", "tgei", "000", Value.ge, "`rs >= {}` as signed numbers"),
    ("tgeu", "tgeiu", "001", Value.geu, "`rs >= {}` as unsigned numbers"),
    ("tlt", "tlti", "010", Value.lt, "`rs < {}` as signed numbers"),
    ("tltu", "tltiu", "011", Value.ltu, "`rs < {}` as unsigned numbers"),
    ("teq", "teqi", "100", Value.eq, "`rs` equals `{}`"),
    ("tne", "tnei", "110", Value.ne, "`rs` differs from `{}`"),
]


def _add_traps() -> None:
    for name, with_constant, bits, test, condition in _TRAPS:
        summary = f"Raise a trap exception if {condition}."
        for written, code in (("", "0000000000"), (", {code}", "code:10")):
            syntax, pattern = f"{name} {{rs}}, {{rt}}{written}", f"000000 rs:5 rt:5 {code} 110{bits}"
            add_row(syntax, pattern, partial(_trap_on_registers, test), "trap", summary.format("rt"))
        syntax, pattern = f"{with_constant} {{rs}}, {{imm}}", f"000001 rs:5 01{bits} imm:s16"
        add_row(syntax, pattern, partial(_trap_on_constant, test), "trap", summary.format("imm"))


_add_branches()
_add_traps()


@trap("sdbbp {code}", "011100 code:20 111111")
@trap("sdbbp", "011100 00000000000000000000 111111")
@trap("break {code}, {subcode}", "000000 code:10 subcode:10 001101")
@trap("break {code}", "000000 code:10 0000000000 001101")
@trap("break", "000000 0000000000 0000000000 001101")
def break_(cpu: Cpu, code: int = 0, subcode: int = 0) -> None:
    """Raise a breakpoint exception. A handler can read the code from the instruction."""
    cpu.escape(_break, code or subcode)


def call_system(process: MipsProcess) -> None:
    process.system.call(process)


@trap("syscall {code}", "000000 code:20 001100")
@trap("syscall", "000000 00000000000000000000 001100")
def syscall(cpu: Cpu, code: int = 0) -> None:
    """Ask the system for the service whose number is in `$v0`, such as 1 to print `$a0` or 10 to exit."""
    service, argument = cpu[V0], cpu[A0]
    number, string, character = (service.eq(each) for each in (PRINT_INT, PRINT_STRING, PRINT_CHAR))
    reads = service.eq(READ_CHAR) & cpu[READS_BYTES]
    byte = cpu.take_input(when=reads)
    cpu.escape(call_system, when=~(number | string | character | reads & byte.ne(NO_INPUT)))
    cpu.print("decimal", argument, when=number)
    cpu.print("string", argument, when=string)
    cpu.print("byte", argument, when=character)
    cpu[V0] = select(reads, byte.zext(32), service)
