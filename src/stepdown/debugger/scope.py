"""What a name means at one place in a program."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stepdown.checker.atlas import Routine
from stepdown.debugger.errors import Refusal
from stepdown.debugger.state import InMemory, InRegisters, Item, ProgramCounter, State
from stepdown.debugger.symbols import Symbols
from stepdown.debugger.types import Type, integer, raw
from stepdown.isa.architecture import Convention
from stepdown.isa.values import Register, constant
from stepdown.objects.debug import Variable
from stepdown.objects.image import Located
from stepdown.source.suggest import did_you_mean

_TAGS = ("struct", "union", "enum", "signed", "const")


class Scope:
    def __init__(self, symbols: Symbols, convention: Convention, address: int) -> None:
        self.symbols = symbols
        self.convention = convention
        self.address = address
        self.types = symbols.types
        self.architecture = symbols.architecture
        self.routine = symbols.routine_at(address)

    def variables(self) -> Iterator[Variable]:
        line = self.symbols.line_at(self.address)
        return self.routine.variables_at(line and line.number) if self.routine else iter(())

    def look_up(self, name: str, state: State) -> Item:
        """The user's names hide registers, which a `$` always reaches."""
        symbols, near = self.symbols, self.address
        if not name.startswith("$"):
            if variable := next((each for each in reversed([*self.variables()]) if each.name == name), None):
                return self.local(variable, state)
            if found := symbols.global_named(name, near):
                return self.at(found.located.address, found.type)
            if routine := symbols.routine_named(name, near):
                return self.at(routine.start, self.types.function)
            if located := symbols.find(name, near):
                return self._label(located)
        if item := self.register(name) or self._enumerator(name):
            return item
        if located := symbols.find_loosely(name):
            return self._label(located)
        if re.fullmatch("[xX][0-9A-Fa-f]+", name):
            return self.number(int(name[1:], 16), is_pattern=True)
        raise Refusal(f"nothing here is called `{name}`", did_you_mean(name, self.names()))

    def names(self) -> list[str]:
        registers = [each.name for each in self.architecture.registers if not each.is_hidden]
        views = [each.name for each in self.architecture.views]
        return [*(each.name for each in self.variables()), *self.symbols.names(), *registers, *views, "$pc"]

    def at(self, address: int, type: Type) -> Item:
        return Item(type, InMemory(constant(address, self.types.address_bits)))

    def number(self, number: int, *, is_pattern: bool = False) -> Item:
        """As in C, a hexadecimal literal that fills a word is unsigned."""
        for bits in (self.types.int.bits, 64):
            if -(1 << bits - 1) <= number < 1 << bits - (not is_pattern):
                return Item(integer(bits, is_signed=number < 1 << bits - 1), constant(number, bits))
        raise Refusal("that number does not fit in 64 bits")

    def local(self, variable: Variable, state: State) -> Item:
        assert self.routine
        type = self.type_of(self.routine, variable.type)
        if variable.offset is not None:
            return Item(type, InMemory(state.frame_base() + variable.offset))
        if register := self.architecture.register(variable.register or ""):
            return self.in_registers(register, type)
        raise Refusal(f"`{variable.name}` was optimised away", "compile with -O0 to keep every variable")

    def type_of(self, routine: Routine, index: int) -> Type:
        return self.types.table(routine.info)[index]

    def in_registers(self, first: Register, type: Type) -> Item:
        """A value that is too wide for one register goes on in the next."""
        count = 1 + (type.bits > first.width)
        return Item(type, InRegisters(self.architecture.registers[first.slot : first.slot + count]))

    def register(self, name: str) -> Item | None:
        bare, convention = name.lower().removeprefix("$"), self.convention
        if bare == "pc":
            return Item(self.types.pointer_to(self.types.function), ProgramCounter())
        for view in self.architecture.views:
            if view.name.lower() == bare:
                type = Type("unsigned", view.name, view.width, is_raw=True)
                type.enumerators = {spelling: number for number, spelling in enumerate(view.names)}
                return Item(type, view)
        roles = {"$sp": convention.stack_pointer, "$fp": convention.frame_pointer}
        register = self.architecture.register(name) or roles.get(name.lower())
        if register is None or register.is_hidden or (bare.isdigit() and bare == name):
            return None
        is_float = register.group == "float" and register.width >= 32
        type = Type("float", "float", register.width) if is_float else raw(register.width)
        return Item(type, InRegisters((register,)))

    def _label(self, located: Located) -> Item:
        if not located.symbol.is_label:
            return self.number(located.address)
        return self.at(located.address, self.symbols.type_at_label(located.address))._replace(is_label=True)

    def _enumerator(self, name: str) -> Item | None:
        type = next((each for each in self.symbols.c_types(self.address) if name in each.enumerators), None)
        return Item(type, constant(type.enumerators[name], type.bits)) if type else None

    def is_type(self, word: str) -> bool:
        if word in _TAGS or word in self.types.basic:
            return True
        is_variable = any(each.name == word for each in self.variables())
        return not is_variable and any(each.name == word for each in self.symbols.c_types(self.address))

    def type_named(self, text: str) -> Type:
        if text.endswith("*"):
            return self.types.pointer_to(self.type_named(text[:-1].strip()))
        name = " ".join(word for word in text.split() if word not in ("const", "signed")) or "int"
        compiled = (each for each in self.symbols.c_types(self.address) if each.name == name and each.bits)
        if type := next(compiled, None) or self.types.basic.get(name):
            return type
        raise Refusal(f"the program has no type `{text}`")
