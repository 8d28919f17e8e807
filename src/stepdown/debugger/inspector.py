"""Look at a process as it stands: its frames, and expressions as each of them sees things."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from stepdown.checker.atlas import Line
from stepdown.debugger.errors import Refusal
from stepdown.debugger.expressions import Evaluator
from stepdown.debugger.layouts import Layout, Survey, Surveyor
from stepdown.debugger.scope import Scope
from stepdown.debugger.showing import Shown, show
from stepdown.debugger.state import Present, State, Viewpoint
from stepdown.debugger.symbols import Symbols
from stepdown.engine.calls import Frame, call_depth, frames
from stepdown.engine.process import Process
from stepdown.engine.system import System
from stepdown.isa.architecture import Convention
from stepdown.isa.values import Register
from stepdown.machines.machine import Machine
from stepdown.objects.debug import Variable
from stepdown.tuples import NamedTuple


class Activation(NamedTuple):
    """One frame. The outermost has no `call`. Its stack runs from `top` to the viewpoint's base."""

    level: int
    name: str
    line: Line | None
    call: Frame | None
    top: int
    viewpoint: Viewpoint
    layout: Layout | None
    survey: Survey | None

    @property
    def pc(self) -> int:
        return self.viewpoint.pc

    @property
    def is_handler(self) -> bool:
        return self.call is not None and self.call.is_handler


class Inspector:
    def __init__(self, machine: Machine, convention: Convention, process: Process[System]) -> None:
        self.machine = machine
        self.convention = convention
        self.process = process
        self.symbols = Symbols(process)
        self.forget_code()

    def forget_code(self) -> None:
        """Call this when instructions may have been edited."""
        stack = self.convention.stack_pointer
        self._surveyor = Surveyor(self.symbols, self.convention, stack) if stack else None

    @property
    def frame_count(self) -> int:
        """The start-up code that called `main` is left out."""
        depth, entry = call_depth(self.process), self.process.program.space.entry
        return depth + (not (depth and self.symbols.line_at(entry) is None and self.symbols.sources))

    def activations(self) -> Iterator[Activation]:
        """Innermost first."""
        process, stack = self.process, self.convention.stack_pointer
        pc = last = process.pc
        top = process[stack] if stack else 0
        saved_at: dict[Register, int] = {}
        for level, call in enumerate(islice(chain(frames(process), [None]), self.frame_count)):
            routine = self.symbols.routine_at(pc)
            entry = routine.start if routine else call.entry if call else process.program.space.entry
            survey = self._surveyor.survey(entry) if self._surveyor else None
            layout = (survey.layouts.get(last) or survey.layouts.get(pc)) if survey else None
            base = self._base(call, layout, top)
            viewpoint = Viewpoint(pc, base, saved_at, {stack: top} if stack and level else {})
            name = self.symbols.label_at(entry) or process.architecture.hex(entry)
            activation = Activation(
                level, name, self.symbols.line_at(pc), call, top, viewpoint, layout, survey
            )
            yield activation
            if call:
                saved_at = saved_at | dict(reversed(self.saved_by(activation)))
                pc, top = call.call_site, call.stack_pointer
                last = pc if call.is_handler else call.return_address - process.architecture.instruction_align

    def _base(self, call: Frame | None, layout: Layout | None, top: int) -> int:
        if layout and layout.base is not None:
            return layout.base
        stack = self.convention.stack_pointer
        if call and call.is_handler and layout and stack:  # which may have been given another stack
            pushed = layout.registers.get(stack.slot)
            return top - pushed.offset if pushed and pushed.slot == stack.slot else top
        if call:
            return call.stack_pointer
        return self.process.program.space.registers.get(stack, top) if stack else top

    def saved_by(self, activation: Activation) -> list[tuple[Register, int]]:
        """Where it has put its caller's registers."""
        base, mask = activation.viewpoint.base, self.process.address_mask
        if activation.layout:
            stored = activation.layout.stored.items()
            return [
                (each.register, base + at & mask) for at, each in stored if each.is_saved and each.register
            ]
        routine = self.symbols.routine_at(activation.pc)
        named = routine.procedure.saved if routine else ()
        registers = [(self.process.architecture.register(name), offset) for name, offset in named]
        return [(register, base + offset & mask) for register, offset in registers if register]

    def activation(self, level: int) -> Activation:
        found = next(islice(self.activations(), level, None), None) if 0 <= level < self.frame_count else None
        if found is None:
            raise Refusal(f"there is no frame {level}")
        return found

    def viewpoint(self, level: int = 0) -> Viewpoint:
        if level:
            return self.activation(level).viewpoint
        call = next(frames(self.process), None)  # the short way, as conditions come here at every hit
        return Viewpoint(self.process.pc, self._base(call, None, 0), {}, {})

    def present(self, viewpoint: Viewpoint) -> Evaluator:
        return self.evaluator(viewpoint.pc, Present(self.process, viewpoint))

    def evaluator(self, address: int, state: State) -> Evaluator:
        return Evaluator(self.machine, Scope(self.symbols, self.convention, address), state)

    def variables(self, viewpoint: Viewpoint) -> list[tuple[Variable, Shown]]:
        evaluator, shown = self.present(viewpoint), []
        for variable in evaluator.scope.variables():
            try:
                value = show(evaluator, evaluator.scope.local(variable, evaluator.state), variable.name)
            except Refusal:
                is_gone = variable.offset is None and variable.register is None
                value = Shown(variable.name, "", "<optimised away>" if is_gone else "<unreadable>")
            shown.append((variable, value))
        return shown
