"""The IR as text, for people: `%3:i32 = add %1, 5`. A slot is `[name]` and a global is `@name`."""

from __future__ import annotations

from stepdown.compiler.ir import (
    Address,
    Aggregate,
    Constant,
    Function,
    Global,
    Instruction,
    Module,
    Op,
    Operand,
    Slot,
    Temp,
)


def format_module(module: Module) -> str:
    return "\n".join([*map(_format_global, module.globals), *map(format_function, module.functions)])


def _format_global(variable: Global) -> str:
    contents = ", ".join(f"{offset}: {_Names().operand(value)}" for offset, value in variable.contents)
    kind = "constant" if variable.is_read_only else "global"
    return f"{kind} @{variable.name}, size {variable.size} = {{{contents}}}\n"


def format_function(function: Function) -> str:
    names = _Names(function)
    parameters = ", ".join(map(names.definition, function.parameters))
    lines = [f"function @{function.name}({parameters})"]
    for block in function.blocks:
        lines.append(f"{names.blocks[block]}:")
        lines += [f"    {names.instruction(each)}" for each in block.instructions]
    return "\n".join(lines) + "\n"


class _Names:
    def __init__(self, function: Function | None = None) -> None:
        blocks, slots = (function.blocks, function.slots) if function else ([], [])
        self.blocks = {block: f"{block.hint}.{index}" for index, block in enumerate(blocks)}
        first = {slot.name: slot for slot in reversed(slots) if slot.name}
        self.slots = {
            slot: slot.name if first.get(slot.name) is slot else f"{slot.name}.{index}"
            for index, slot in enumerate(slots)
        }

    def definition(self, value: Temp | Slot) -> str:
        return f"%{value.number}:{value.type}" if isinstance(value, Temp) else f"[{self.slots.get(value)}]"

    def operand(self, operand: Operand) -> str:
        match operand:
            case Constant(value, type):
                return str(value if type.is_float else operand.signed)
            case Address(base, offset):
                suffix = f"{offset:+}" if offset else ""
                return f"@{base}{suffix}" if isinstance(base, str) else f"[{self.slots.get(base)}{suffix}]"
            case _:
                return f"%{operand.number}"

    def instruction(self, instruction: Instruction) -> str:
        operands = [self.operand(each) for each in instruction.operands]
        targets = [self.blocks.get(each, "?") for each in instruction.targets]
        if instruction.op is Op.PHI:
            fields = [f"{value} from {block}" for value, block in zip(operands, targets, strict=False)]
        else:
            fields = operands + targets
        if isinstance(instruction.detail, Aggregate):
            fields.append(f"size {instruction.detail.size}")
        result = f"{self.definition(instruction.result)} = " if instruction.result else ""
        volatile = "volatile " if instruction.is_volatile else ""
        return f"{result}{volatile}{instruction.op} {', '.join(fields)}".rstrip()
