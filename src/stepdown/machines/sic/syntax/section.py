"""One control section while it is assembled: its symbols, its values and its literal pool.

Labels are always relative here, even under `START 1000`, because the choice of addressing mode
depends on that. The section is tied to its address at the end.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from stepdown.assembler.assembly import Assembly, Site
from stepdown.assembler.expressions import MAX_BITS, Binary, Expression, Known, Name, Sum, evaluate, too_large
from stepdown.isa.architecture import Architecture
from stepdown.machines.sic.registers import SIC_MEMORY, XE_MEMORY
from stepdown.machines.sic.relocations import modification
from stepdown.machines.sic.syntax.dialects import Dialect
from stepdown.machines.sic.syntax.lines import Statement
from stepdown.objects.model import ObjectFile, Relocation, RelocationType, Section
from stepdown.source.diagnostics import Mistake, Report, error, warning
from stepdown.source.text import Span
from stepdown.tuples import NamedTuple

MAX_REPEATS = 16  # of one address in a sum: each takes a modification record


class Context(NamedTuple):
    """What holds for a whole file. `differences` collects what the other dialect would do otherwise."""

    architecture: Architecture
    dialect: Dialect
    is_plain: bool
    is_strict: bool
    has_book_floats: bool
    has_masks: bool
    allows_indexed_indirect: bool
    mnemonics: list[str]
    report: Report
    differences: dict[str, None]

    @property
    def memory_size(self) -> int:
        return SIC_MEMORY if self.is_plain else XE_MEMORY

    @property
    def memory_help(self) -> str:
        return "SIC/XE has more: use `-m sicxe`" if self.is_plain else ""


class Literal:
    """`value` is its bytes, or a word's expression. `address` is set when its pool is laid down."""

    def __init__(self, text: str, span: Span, value: bytes | Expression) -> None:
        self.text = text
        self.span = span
        self.value = value
        self.address = Sum(0)


class Entry(NamedTuple):
    """What the listing shows of a statement or of a literal in a pool."""

    item: Statement | Literal
    block: str
    offset: int
    size: int


class Module(ObjectFile):
    """A control section together with what its listing needs. `blocks` gives each one's offset."""

    entries: list[Entry]
    blocks: dict[str, int]
    lines: list[Statement]


class ControlSection(Assembly):
    """Offset 0 is the address `low`, which is START's unless an ORG goes below that."""

    def __init__(self, module: Module, context: Context, low: int, *, is_movable: bool) -> None:
        self.main = Section(module.name, "code")
        super().__init__(module, context.architecture, self.main, context.report)
        self.context = context
        self.dialect = context.dialect
        self.low = low
        self.is_movable = is_movable
        self.is_pinned = False  # something relies on its being at `low`
        self.base: Expression | None = None
        self._bases: dict[Span, Sum] = {}
        self.pool: dict[object, Literal] = {}
        self.names: list[str] = []  # all that it will define or import
        self.later_labels: set[str] = set()

    def numeric(self, value: Sum) -> int:
        """With external symbols as 0, which is what goes in the object program."""
        if not value.terms or not self.low:
            return value.number
        return value.number + self.low * dict(value.terms).get(self.main, 0)

    def base_value(self, base: Expression) -> Sum:
        """Each BASE is evaluated once, however many instructions follow it."""
        if base.span not in self._bases:
            self._bases[base.span] = self.value(base)
        return self._bases[base.span]

    def evaluate(self, expression: Expression, look_up: Callable[[Name], Sum]) -> Sum:
        if not isinstance(expression, Binary):
            return evaluate(expression, look_up)
        operator, left, right, span = expression
        values = [self.evaluate(left, look_up), self.evaluate(right, look_up)]
        if operator not in "+-" and self.dialect.multiplies_addresses:
            values = [self._as_number(each, span) for each in values]
        value = evaluate(Binary(operator, Known(values[0], span), Known(values[1], span), span), look_up)
        if value.number.bit_length() > MAX_BITS:
            raise too_large(span)
        if any(abs(count) > MAX_REPEATS for _, count in value.terms):
            raise Mistake(error("out-of-range", f"an address may count {MAX_REPEATS} times in a sum", span))
        return value

    def checked(self, value: Sum, span: Span) -> Sum:
        """Its addresses must pair off, leaving none or one. External ones are left to the loader."""
        terms = value.terms
        if len(terms) != 1 or terms[0][1] == 1 or terms[0][0] is not self.main:
            return value
        if self.dialect.multiplies_addresses:
            return self._as_number(value, span)
        help = "addresses must pair off, one added and one subtracted, leaving at most one that is added"
        raise Mistake(error("address-arithmetic", "this is neither absolute nor relative", span, help=help))

    def _as_number(self, value: Sum, span: Span) -> Sum:
        if not value.terms or any(not isinstance(base, Section) for base, _ in value.terms):
            return value
        message = "this treats an address as a plain number, so the program cannot be moved"
        self.report.add(warning("address-arithmetic", message, span))
        self.is_pinned = True
        return Sum(self.numeric(value))

    def undefined(self, name: Name) -> Sum:
        if name.name in self.later_labels:
            message = f"`{name.name}` is needed here, but its address is not known until later"
            help = "RESB, RESW and ORG can use only labels that come before them"
            raise Mistake(error("forward-reference", message, name.span, help=help))
        if self.dialect.forgives_case and not self.context.is_strict:
            twins = self._by_upper_case.get(name.name.upper(), [])
            if len(twins) == 1 and twins[0] != name.name:
                return self.value(Name(twins[0], name.span))
        return super().undefined(name)

    @cached_property
    def _by_upper_case(self) -> dict[str, list[str]]:
        twins: dict[str, list[str]] = {}
        for name in self.names:
            twins.setdefault(name.upper(), []).append(name)
        return twins

    def modify(self, site: Site, skip: int, half_bytes: int, value: Sum, span: Span) -> None:
        """Have the loader add or subtract each address that the field at `site` depends on."""
        is_alone = len(value.terms) == 1 and value.number >= 0
        for target, count in value.terms:
            if target is not self.main or self.is_movable:
                kind = modification(half_bytes, 1 if count > 0 else -1, is_alone)
                self.main.relocations += [Relocation(site.offset + skip, kind, target, 0, span)] * abs(count)

    def move_with_section(self, site: Site, kind: RelocationType, value: Sum, span: Span) -> None:
        """For the address field of a 3-byte instruction."""
        if value.terms and self.is_movable:
            self.main.relocations.append(Relocation(site.offset + 1, kind, self.main, 0, span))

    def differs_from_peer(self, message: str, span: Span) -> None:
        """We do what was meant, where the dialect's own tool silently does something else."""
        self.report.add((error if self.context.is_strict else warning)("dialect-difference", message, span))
