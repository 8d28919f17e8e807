"""Widen a `char` or `short` where it is loaded, which costs nothing, rather than where it is used."""

from __future__ import annotations

from stepdown.compiler import flow
from stepdown.compiler.ir import Function, Instruction, Op, Operand, Temp, Type
from stepdown.compiler.model import DataModel


def extend_early(function: Function, model: DataModel) -> bool:
    """Each narrow load or phi gives a wide value, of which the narrow one becomes a `trunc`."""
    return _Widener(function, Type(model.int.bits)).run()


class _Widener:
    def __init__(self, function: Function, wide: Type) -> None:
        self.function = function
        self.type = wide
        self.extensions = [
            each
            for each in function.instructions()
            if each.op in (Op.SEXT, Op.ZEXT) and each.result and each.result.type == wide
        ]
        self.wanted = {each.operands[0]: each.op for each in reversed(self.extensions)}
        self.widened: dict[Operand, Temp] = {}

    def run(self) -> bool:
        if not self.wanted:
            return False
        for block in self.function.blocks:
            phis = block.phis
            cuts = [self._widen_phi(each) for each in phis if each.result in self.wanted]
            block.instructions[len(phis) : len(phis)] = cuts
        for block in self.function.blocks:
            block.instructions = [
                new
                for each in block.instructions
                for new in (
                    self._widen_load(each) if each.op is Op.LOAD and each.result in self.wanted else [each]
                )
            ]
        replacements: dict[Temp, Operand] = {
            each.result: self.widened[each.operands[0]]
            for each in self.extensions
            if each.result and each.operands[0] in self.widened and each.op is self.wanted[each.operands[0]]
        }
        flow.substitute(self.function.instructions(), replacements)
        return bool(replacements)

    def _cut(self, source: Instruction) -> tuple[Op, Temp, Instruction]:
        assert source.result
        wide = self.widened[source.result] = self.function.new_temp(self.type)
        return self.wanted[source.result], wide, Instruction(Op.TRUNC, source.result, [wide], source.span)

    def _widen_phi(self, phi: Instruction) -> Instruction:
        op, phi.result, cut = self._cut(phi)
        for index, (source, value) in enumerate(zip(phi.targets, phi.operands, strict=True)):
            phi.operands[index] = extended = self.function.new_temp(self.type)
            self.extensions.append(Instruction(op, extended, [value], phi.span))
            source.instructions.insert(-1, self.extensions[-1])
            self.wanted.setdefault(value, op)
        return cut

    def _widen_load(self, load: Instruction) -> list[Instruction]:
        assert load.result
        op, wide, cut = self._cut(load)
        load.result = self.function.new_temp(load.result.type)
        return [load, Instruction(op, wide, [load.result], load.span), cut]
