"""Finish one selected function: its registers, its frame, its lines, and what the debugger is told."""

from __future__ import annotations

from collections.abc import Iterator

from stepdown.compiler.backend.allocate import allocate
from stepdown.compiler.backend.code import Code, CodeBlock, Field, Line, Part, Place, Register, parse_line
from stepdown.compiler.backend.emitter import Emitter
from stepdown.compiler.backend.select import Selector
from stepdown.compiler.ir import Block, Slot
from stepdown.objects.debug import Procedure, Variable
from stepdown.source.diagnostics import BuildError, error
from stepdown.source.text import Span

MAX_QUOTED = 100  # characters of a C line


class Finisher:
    """`framed` lists the blocks that should need the frame, the first dominating the rest."""

    def __init__(self, selector: Selector, framed: list[Block]) -> None:
        self.selector, self.frame = selector, selector.frame
        self.function, self.target = selector.function, selector.target
        self.blocks = list(selector.blocks.values())
        self.emitter = Emitter(self.target, selector.label_numbers)
        self.locations, spill_slots = allocate(self.blocks, self.emitter, selector.apart, not selector.level)
        needs = {block: self._frame_needs(block) for block in self.blocks}
        self.framed = dict.fromkeys(selector.blocks[each] for each in framed)
        if any(needed for block, needed in needs.items() if block not in self.framed):
            self.framed = dict.fromkeys(self.blocks)
        self._lay_out({each for needed in needs.values() for each in needed}, spill_slots)

    def _locate(self, part: Part) -> Part:
        return self.locations[part] if isinstance(part, Register) and not part.name else part

    def _frame_needs(self, block: CodeBlock) -> set[Slot | Register]:
        """The slots and preserved registers that a block uses."""
        parts = {self._locate(part) for code in block.codes for line in code.lines for part in line}
        registers = {each for each in parts if isinstance(each, Register) and each in each.bank.preserved}
        return registers | {each.slot for each in parts if isinstance(each, Place)}

    def _lay_out(self, needed: set[Slot | Register], spill_slots: list[Slot]) -> None:
        function, target, frame = self.function, self.target, self.frame
        if not self.selector.level:
            needed |= {each for each in function.slots if each.name and each not in self.selector.variables}
        needed -= frame.offsets.keys()
        slots = [each for each in function.slots + spill_slots if each in needed]
        preserved = target.words.preserved + (target.floats.preserved if target.floats else [])
        frame.lay_out(slots, [each for each in preserved if each in needed])
        if frame.size > target.max_frame_size:
            message = f"the local variables of `{function.name}` do not fit in a frame on {target.model.name}"
            label = f"its frame would take {frame.size} addresses, and the most is {target.max_frame_size}"
            help = "make its large arrays `static`, or get them from `malloc`"
            raise BuildError(error("frame-too-large", message, function.span, label, help))

    def lines(self) -> list[Line]:
        body = [*self._describe_frame(), *_quote_source(self._instructions())]
        return self.target.function(self.frame, body, self.selector.tables)

    def _instructions(self) -> Iterator[Line]:
        epilogue = self.frame.epilogue()
        returns = [code for block in self.blocks for code in block.codes if code.is_return]
        may_share = self.target.shares_epilogue or not self.selector.level
        is_shared = may_share and len(returns) > 1 and len(epilogue) > 1
        exit_label = self.emitter.new_label("return") if is_shared else ""
        for block in self.blocks:
            if block.is_target:
                yield Line(label=block.label)
            if block is next(iter(self.framed)):
                yield from (line._replace(span=self.function.span) for line in self.frame.prologue())
            for code in block.codes:
                if not code.is_return:
                    yield from self._write(code)
                elif is_shared and code is not returns[-1]:
                    self.emitter.codes, self.emitter.span = [], code.span
                    self.emitter.jump(exit_label)
                    yield from self._write(*self.emitter.codes)
                else:
                    yield from [Line(label=exit_label)] * is_shared
                    ending = epilogue if block in self.framed else epilogue[-1:]
                    yield from (line._replace(span=code.span) for line in ending)

    def _write(self, code: Code) -> Iterator[Line]:
        if code.is_copy and len({self._locate(each) for each in (*code.reads, *code.writes)}) == 1:
            return
        for line in code.lines:
            names = [each.slot.name for each in line if isinstance(each, Place) and each.slot.name]
            yield parse_line("".join(map(self._spell, line)), ", ".join(names), code.span)

    def _spell(self, part: Part) -> str:
        if isinstance(part, str):
            return part
        if isinstance(part, Field):
            return self.frame.field(part.name)
        if isinstance(part, Place):
            return str(self.frame.displacement(part))
        location = self.locations.get(part, part)
        if isinstance(location, Register):
            return location.name
        assert part.bank.cell
        return part.bank.cell.format(self.frame.displacement(location))

    def _home(self, slot: Slot) -> Register | Place | None:
        if slot in self.selector.variables:
            return self.locations.get(self.selector.variables[slot])
        return Place(slot) if slot in self.frame.offsets else None

    def _describe_frame(self) -> Iterator[Line]:
        homes = [(self._home(slot), slot.name) for slot in self.function.slots if slot.name]
        places = [(self.frame.displacement(home), name) for home, name in homes if isinstance(home, Place)]
        rows = [(home.name, name) for home, name in homes if isinstance(home, Register)]
        rows += [(self.frame.spell(distance), name) for distance, name in sorted(places, reverse=True)]
        return (Line(comment=f"{where:>10}  {name}") for where, name in rows)

    def debug(self) -> Procedure:
        function, frame = self.function, self.frame
        variables = tuple(variable for slot in function.slots if (variable := self._variable(slot)))
        symbol, saved = self.target.symbol(function.name), tuple(frame.saved)
        return Procedure(function.name, symbol, function.debug_result, frame.size, variables, saved)

    def _variable(self, slot: Slot) -> Variable | None:
        if not slot.name or slot.debug_type is None:
            return None
        home = self._home(slot)
        register = home.name if isinstance(home, Register) else None
        offset = self.frame.offsets[home.slot] + home.offset if isinstance(home, Place) else None
        return Variable(slot.name, slot.debug_type, None, register, offset, slot.is_parameter, slot.scope)


def _quote_source(lines: Iterator[Line]) -> Iterator[Line]:
    """Put each C line as a comment above the code that comes from it."""
    quoted = None
    previous: Span | None = None
    for line in lines:
        if line.span and line.span is not previous:
            previous = line.span
            *_, span = line.span, *line.span.calls()
            if (span.source, span.line) != quoted:
                quoted = span.source, span.line
                yield Line(comment=f"{span.line}: {_as_comment(span.source.lines[span.line - 1])}")
        yield line._replace(span=previous) if line.operation and not line.span else line


def _as_comment(text: str) -> str:
    """Nothing in it may end the line, or join the next one to it."""
    return "".join(each if each.isprintable() else " " for each in text.strip()[:MAX_QUOTED]).rstrip("\\ ")
