"""The two passes, for one module, whatever the machine.

A machine's syntax reads statements and calls this. Pass 1 is those calls: they move the location
counter, define labels, and emit what is known already. What needs a symbol is `defer`red, with its
size fixed. `finish` is pass 2: every symbol now has a value, so each deferred piece is encoded.
A `Mistake` in one statement is reported and the rest go on, so one run shows all errors.
"""

from __future__ import annotations

from collections.abc import Callable

from stepdown.assembler.expressions import Expression, Name, Sum, evaluate
from stepdown.isa.architecture import Architecture
from stepdown.objects.model import (
    Binding,
    Content,
    ObjectFile,
    Placement,
    Reference,
    Relocation,
    RelocationType,
    Section,
    Symbol,
)
from stepdown.source.diagnostics import BuildError, Mistake, Report, error
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

MAX_MODULE_BYTES = 256 << 20
MAX_PLACEMENTS = 2_000_000


class Site(NamedTuple):
    """Where a deferred piece goes."""

    section: Section
    offset: int
    span: Span

    @property
    def address(self) -> Sum:
        return address_in(self.section, self.offset)

    def relocate(self, type: RelocationType, value: Sum, span: Span, skip: int = 0) -> None:
        """Have the linker patch the field `skip` units in with `value`: a number, or one address plus one."""
        if value.terms and value.base is None:
            message = "this is neither a number nor one address plus a number"
            raise Mistake(error("address-arithmetic", message, span))
        self.section.relocations.append(Relocation(self.offset + skip, type, value.base, value.number, span))


def address_in(section: Section, offset: int) -> Sum:
    """In a section with a fixed address, labels are plain numbers."""
    return Sum(offset, ((section, 1),)) if section.address is None else Sum(section.address + offset)


class Assembly:
    """`fold` maps a name to its key in the symbol table: `str.upper` where case does not matter."""

    def __init__(
        self,
        module: ObjectFile,
        architecture: Architecture,
        first: Section,
        report: Report,
        fold: Callable[[str], str] = str,
    ) -> None:
        self.module = module
        self.report = report
        self.fold = fold
        self.unit_bytes = architecture.unit_bytes
        self.section = first
        self.offset = 0
        self._offsets: dict[Section, int] = {first: 0}
        self._equates: dict[str, Expression] = {}
        self._values: dict[str, Sum] = {}
        self._waiting: dict[str, None] = {}
        self._declared: dict[str, tuple[Binding, Name]] = {}
        self._deferred: list[tuple[Site, int, Callable[[Site], int | bytes]]] = []
        self._placements = 0
        self._size = 0
        module.sections.append(first)

    # Pass 1: the location counter

    @property
    def here(self) -> Sum:
        return address_in(self.section, self.offset)

    def switch(self, section: Section) -> None:
        """Go on in `section`, where it was left."""
        if section not in self._offsets:
            self.module.sections.append(section)
        self._offsets[self.section] = self.offset
        self.section, self.offset = section, self._offsets.setdefault(section, 0)

    def emit(self, data: bytes, span: Span, content: Content = "data") -> None:
        offset = self.reserve(len(data) // self.unit_bytes, span, content)
        self._write(self.section, offset, data)

    def emit_number(self, number: int, size: int, span: Span, content: Content = "data") -> None:
        """The low `size` units of `number`, in the module's byte order."""
        self.emit(self._bytes(number, size), span, content)

    def defer(self, size: int, span: Span, content: Content, encode: Callable[[Site], int | bytes]) -> None:
        """Set `size` units aside, for `encode` to fill in pass 2."""
        self._deferred.append((Site(self.section, self.reserve(size, span, content), span), size, encode))

    def reserve(self, size: int, span: Span, content: Content = "space") -> int:
        section, offset = self.section, self.offset
        if size < 0:
            raise Mistake(error("out-of-range", f"cannot reserve a negative amount ({size})", span))
        self.move_to(offset + size, span)
        self._placements += 1
        if self._placements > MAX_PLACEMENTS:
            message = f"a file may hold {MAX_PLACEMENTS:,} instructions and data items"
            raise BuildError(*self.report.diagnostics, error("too-large", message, span))
        section.placements.append(tuple.__new__(Placement, (offset, size, span, content)))  # for speed
        return offset

    def move_to(self, offset: int, span: Span) -> None:
        growth = offset - self.section.size
        if offset < 0:
            raise Mistake(error("out-of-range", "this would move to before the start of the section", span))
        if growth > 0:
            if (self._size + growth) * self.unit_bytes > MAX_MODULE_BYTES:
                message = f"a file's code and data may take up {MAX_MODULE_BYTES >> 20} MiB"
                raise Mistake(error("too-large", message, span))
            self._size += growth
            self.section.size = offset
        self.offset = offset

    def align(self, multiple: int, span: Span) -> None:
        self.move_to(self.offset + -(self.offset + (self.section.address or 0)) % multiple, span)
        self.section.align = max(self.section.align, multiple)

    # Pass 1: symbols

    def label(self, name: Name) -> Symbol:
        return self.define(Symbol(name.name, self.section, self.offset, span=name.span))

    def equate(self, name: Name, expression: Expression) -> Symbol:
        """`expression` may refer forward; it is evaluated when first needed."""
        symbol = self.define(Symbol(name.name, span=name.span, is_label=False))
        self._equates[self.fold(name.name)] = expression
        return symbol

    def declare(self, name: Name, binding: Binding = "global") -> None:
        """Export `name` if this module defines it, and import it if not."""
        self._declared[self.fold(name.name)] = binding, name

    def is_declared(self, name: str) -> bool:
        return self.fold(name) in self._declared

    def forget(self, name: str) -> None:
        """Let an equate be defined again. Uses that are not evaluated yet will see its new value."""
        key = self.fold(name)
        if self._equates.pop(key, None):
            self._values.pop(key, None)
            del self.module.symbols[key]

    def symbol(self, name: str) -> Symbol | None:
        """What this module has defined under that name so far."""
        symbol = self.module.symbols.get(self.fold(name))
        return symbol if symbol and symbol.is_defined else None

    def define(self, symbol: Symbol) -> Symbol:
        earlier = self.symbol(symbol.name)
        if earlier:
            twice = error(
                "duplicate-symbol", f"`{symbol.name}` is defined twice", symbol.span, "defined again"
            )
            raise Mistake(twice.also(earlier.span, "first defined here"))
        self.module.symbols[self.fold(symbol.name)] = symbol
        return symbol

    # Values, in either pass

    def value(self, expression: Expression) -> Sum:
        return self.evaluate(expression, self._look_up)

    def evaluate(self, expression: Expression, look_up: Callable[[Name], Sum]) -> Sum:
        """A syntax whose arithmetic differs overrides this."""
        return evaluate(expression, look_up)

    def number(self, expression: Expression) -> int:
        """The value of an expression that must not depend on where anything is loaded."""
        value = self.value(expression)
        if value.terms:
            raise Mistake(error("not-a-number", "expected a number, but this is an address", expression.span))
        return value.number

    def undefined(self, name: Name) -> Sum:
        """What a name that nothing defines or declares stands for. A syntax may be more lenient."""
        help = did_you_mean(name.name, (symbol.name for symbol in self.module.symbols.values()))
        raise Mistake(error("undefined-symbol", f"`{name.name}` is not defined", name.span, help=help))

    def external(self, name: Name) -> Sum:
        """A reference that the linker is to resolve."""
        fresh = Symbol(name.name, binding="global", span=name.span, is_defined=False)
        return Sum(0, ((self.module.symbols.setdefault(self.fold(name.name), fresh), 1),))

    def _look_up(self, name: Name) -> Sum:
        key = self.fold(name.name)
        self.module.references.append(Reference(key, name.span))
        symbol = self.symbol(name.name)
        if symbol is None:
            return self.external(name) if key in self._declared else self.undefined(name)
        if key in self._equates:
            return self._values[key] if key in self._values else self._solve(key)
        if symbol.binding == "common" or self._declared.get(key, ("local",))[0] == "weak":
            return Sum(0, ((symbol, 1),))  # the linker may pick another module's definition
        return address_in(symbol.section, symbol.value) if symbol.section else Sum(symbol.value)

    def _solve(self, goal: str) -> Sum:
        """Evaluate an equate and those it depends on. A chain may be too long for recursion."""
        waiting = self._waiting = {goal: None}

        def look_up(name: Name) -> Sum:
            key = self.fold(name.name)
            if key in waiting:
                raise Mistake(
                    error("circular-symbol", f"`{name.name}` is defined in terms of itself", name.span)
                )
            if key in self._equates and key not in self._values:
                raise _Unsolved(key)
            return self._look_up(name)

        while waiting:
            key = next(reversed(waiting))
            try:
                self._values[key] = self.evaluate(self._equates[key], look_up)
                del waiting[key]
            except _Unsolved as unsolved:
                waiting[unsolved.args[0]] = None
        return self._values[goal]

    # Pass 2

    def finish(self) -> ObjectFile:
        """Encode what was deferred and settle the symbol table. The caller checks the report."""
        for key in self._equates:
            self._settle(key)
        for site, size, encode in self._deferred:
            try:
                data = encode(site)
            except Mistake as mistake:
                self.report.add(mistake.diagnostic)
            else:
                self._write(
                    site.section, site.offset, self._bytes(data, size) if isinstance(data, int) else data
                )
        for key, (binding, _) in self._declared.items():
            declared = self.module.symbols.get(key)
            if declared and declared.binding != "common":
                declared.binding = binding
        return self.module

    def _settle(self, key: str) -> None:
        """Put an equate in the symbol table, which can hold only a number or a place in a section."""
        try:
            value = self._values[key] if key in self._values else self._solve(key)
        except Mistake as mistake:
            self.report.add(mistake.diagnostic)
            value = Sum(0)
            self._values.update(dict.fromkeys(self._waiting, value))  # they fail for the same reason
        symbol, base = self.module.symbols[key], value.base
        if isinstance(base, Symbol) and base.section:  # an alias of a weak label names this module's own
            symbol.section, symbol.value = base.section, base.value + value.number
        else:
            symbol.section, symbol.value = base if isinstance(base, Section) else None, value.number
        if value.terms and not symbol.section and key in self._declared:
            message = (
                f"`{symbol.name}` cannot be exported, as its value is not known until the program is linked"
            )
            help = "define it in each file that uses it"
            self.report.add(error("address-arithmetic", message, self._equates[key].span, help=help))

    def _bytes(self, number: int, size: int) -> bytes:
        length = size * self.unit_bytes
        return (number & ((1 << 8 * length) - 1)).to_bytes(length, self.module.byte_order)

    def _write(self, section: Section, offset: int, data: bytes) -> None:
        start = offset * self.unit_bytes
        gap = start - len(section.data)
        if gap >= 0:
            section.data += bytes(gap) + data if gap else data
        else:
            section.data[start : start + len(data)] = data


class _Unsolved(Exception):
    """An equate that has to be evaluated first."""
