"""What beginners write, and what they should have written."""

from __future__ import annotations

from collections.abc import Collection

from stepdown.machines.lc3.registers import GENERAL
from stepdown.source.suggest import did_you_mean

REGISTERS = {register.name: number for number, register in enumerate(GENERAL)}

NEWER_MNEMONICS = {"NOP", "PUTC"}
"""lc3as does not know these, so second-edition programs use them as labels."""

_ABSENT = {
    "SUB": "add the negative: `NOT R2, R2`, `ADD R2, R2, #1`, then `ADD R0, R1, R2`",
    "NEG": "flip the bits and add one: `NOT R0, R0`, then `ADD R0, R0, #1`",
    "OR": "A OR B is NOT (NOT A AND NOT B)",
    "XOR": "A XOR B is NOT (A AND B) AND NOT (NOT A AND NOT B)",
    "MUL MULT": "multiply by adding in a loop",
    "DIV MOD": "divide by subtracting in a loop",
    "MOV MOVE": "copy a register with `ADD R0, R1, #0`",
    "CLR": "clear a register with `AND R0, R0, #0`",
    "INC DEC": "write `ADD R0, R0, #1` or `ADD R0, R0, #-1`",
    "CMP": "subtract one from the other, and branch on the result",
    "PUSH": "write `ADD R6, R6, #-1`, then `STR R0, R6, #0`",
    "POP": "write `LDR R0, R6, #0`, then `ADD R6, R6, #1`",
    "CALL": "call a subroutine with `JSR`",
    "JUMP GOTO": "go to a label with `BR`",
    "LDB LDW STB STW LSHF RSHFL RSHFA": "this looks like code for the LC-3b, a different machine",
}

_PENNSIM_ONLY = {"SUB", "MUL", "JMPT", "RTT"}

OPERAND_HELP = {
    "JMP": "JMP takes a register; go to a label with `BR`",
    "JSRR": "JSRR takes a register; call a label with `JSR`",
    "JSR": "to call the address in a register, use `JSRR`",
    "LD": "to load through a register, use `LDR R0, R1, #0`; to copy one, `ADD R0, R1, #0`",
    "LDI": "to load through a register, use `LDR R0, R1, #0`",
    "ST": "to store through a register, use `STR R0, R1, #0`",
    "STI": "to store through a register, use `STR R0, R1, #0`",
    "LDR": "LDR adds a number to a register, as in `LDR R0, R1, #0`; load from a label with `LD`",
    "STR": "STR adds a number to a register, as in `STR R0, R1, #0`; store to a label with `ST`",
    **dict.fromkeys(("OUT", "PUTS", "PUTSP", "GETC", "IN"), "traps take no operand: they always use R0"),
}

DISTANCE_HELP = {
    "BR": "keep the address in a nearby `.FILL`, load it with `LD` and go there with `JMP`",
    "JSR": "keep the address in a nearby `.FILL`, load it with `LD` and call it with `JSRR`",
    "LD": "keep the address in a nearby `.FILL` and use `LDI`",
    "ST": "keep the address in a nearby `.FILL` and use `STI`",
    "LEA": "keep the address in a nearby `.FILL` and load that with `LD`",
}


def operation_help(word: str, operations: Collection[str]) -> str:
    upper = word.upper()
    if f".{upper}" in operations:
        return f"did you mean `.{upper}`?"
    absent = next((help for names, help in _ABSENT.items() if upper in names.split()), "")
    if upper in _PENNSIM_ONLY:
        return f"{absent}\nPennSim has it: use `--set pennsim=true`".lstrip()
    return absent or did_you_mean(upper, operations)
