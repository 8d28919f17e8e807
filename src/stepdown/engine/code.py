"""All that is known about a program's instructions, shared by its processes while their code agrees.

An instruction is traced when it is first run. If the guest later overwrites it, it becomes *live*:
it reads its own word each time, checks that only immediates have changed, and takes those from
the word. So plain SIC's idiom of adding to an address field stays in fast code.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable
from typing import TYPE_CHECKING

from stepdown.engine.memory import Memory
from stepdown.engine.stops import Fault
from stepdown.isa.architecture import Architecture
from stepdown.isa.cpu import ByteOrder
from stepdown.isa.effects import Effects, Escape, Jump
from stepdown.isa.table import Decoded
from stepdown.isa.values import ALWAYS, Register, Value
from stepdown.tuples import NamedTuple

if TYPE_CHECKING:
    from stepdown.engine.blocks import Block
    from stepdown.engine.native.tier import NativeTier

Rewrite = Callable[[Decoded, Effects], Effects]
Stretch = tuple[int, bytes | None, frozenset[str]]  # as in `Traced`, from an address

MAX_RUN = 48
MAX_STRETCH = 4096
MAX_WORDS_KEPT = 20_000
PATIENCE = 200  # how often a live instruction may be something else before all is translated again


class Traced(NamedTuple):
    """`data` is its bytes, or None if it is live."""

    decoded: Decoded
    effects: Effects
    traits: frozenset[str]
    data: bytes | None


class Unit(NamedTuple):
    """What fast code runs all or nothing of: one instruction, or a delayed jump together with its slot."""

    address: int
    end: int
    steps: int
    effects: Effects

    @property
    def only_if(self) -> Value | None:
        """A likely jump's condition. Where it fails, the unit has no effect and takes one step."""
        jump = self.effects.jump
        return jump.when if jump and jump.delay == "likely" else None


def stepper_decides(*_: object) -> None:
    raise AssertionError("only fast code meets this escape, and it leaves the instruction to the stepper")


class Code:
    def __init__(
        self,
        architecture: Architecture,
        byte_order: ByteOrder,
        traits: frozenset[str],
        rewrite: Rewrite | None = None,
        extra_registers: tuple[Register, ...] = (),
    ) -> None:
        self.architecture = architecture
        self.byte_order: ByteOrder = byte_order
        self.traits = traits
        self.rewrite = rewrite
        self.extra_registers = extra_registers
        self.traced: dict[int, Traced] = {}
        self.visits: dict[int, int] = {}
        self.trips: dict[int, int] = {}  # how often fast code has left each instruction to the stepper
        self.shortcuts: dict[int, tuple[Hashable, Effects]] = {}
        self.blocks: dict[int, Block] = {}
        self.warm: set[int] = set()  # runs that skip being blocks, and wait for native code
        self.native: NativeTier | None = None
        self.work = 0  # instructions run in Python since native code was last made
        self._by_word: dict[tuple[bytes, frozenset[str]], Traced] = {}
        self._stretches: tuple[int, list[Stretch]] = 0, []  # and how many instructions they cover
        self._patched: set[int] = set()
        self._misfits = 0
        self._patience = PATIENCE
        self._longest = architecture.instructions.widths[-1] // (8 * architecture.unit_bytes)

    def fork(self) -> Code:
        """A private copy, for a process whose code has gone its own way."""
        twin = Code(self.architecture, self.byte_order, self.traits, self.rewrite, self.extra_registers)
        twin.traced, twin._patched = dict(self.traced), set(self._patched)
        return twin

    def decode(self, address: int, memory: Memory) -> tuple[Decoded, frozenset[str]]:
        """The instruction that is there now, and the traits it runs with."""
        data, traits = self._fetch(address, memory)
        return self._decode(data, address, memory), traits

    def _decode(self, data: bytes, address: int, memory: Memory) -> Decoded:
        architecture = self.architecture
        decoded = architecture.decode(data, address, self.byte_order)
        if decoded is None:
            word = f"{int.from_bytes(data, self.byte_order):0{2 * len(data)}X}"
            message = f"the value {word} at {architecture.hex(address)} is not an instruction"
            raise Fault("illegal-instruction", message, address=address)
        if decoded.size > architecture.instruction_align:
            memory.admit("fetch", address, decoded.size)
        return decoded

    def _fetch(self, address: int, memory: Memory) -> tuple[bytes, frozenset[str]]:
        data, region = memory.fetch(address, self._longest)
        return data, self.traits | region.traits if region.traits else self.traits

    def _first_sight(self, address: int, memory: Memory) -> Traced:
        """Start-up code is mostly run once, so the same word met elsewhere saves much of its time."""
        if address in self._patched:
            return self._trace(*self.decode(address, memory), live=True)
        data, traits = self._fetch(address, memory)
        if twin := self._by_word.get((data, traits)):
            (row, word, _, size), effects, _, _ = twin
            traced = Traced(Decoded(row, word, address, size), effects, traits, data)
        else:
            traced = self._trace(self._decode(data, address, memory), traits, live=False)
        memory.guard_code(address, traced.decoded.size)
        return traced

    def effects_at(self, address: int, memory: Memory) -> Traced:
        """What the stepper is to run."""
        traced = self.traced.get(address)
        if traced is None:
            traced = self.traced[address] = self._first_sight(address, memory)
        if traced.data is not None:
            return traced
        now, traits = self.decode(address, memory)
        if (
            now.word ^ traced.decoded.word
        ) & ~now.instruction.immediate_bits or now.size != traced.decoded.size:
            self._misfits += 1
            if self._misfits > self._patience:
                self._misfits, self._patience = 0, 2 * self._patience
                self.drop([address])
        return self._trace(now, traits, live=False)

    def _trace(self, decoded: Decoded, traits: frozenset[str], live: bool) -> Traced:
        cpu, row = self.architecture.cpu(decoded, traits, self.byte_order), decoded.instruction
        word = cpu.load(decoded.address, row.width) if live else None
        if word is not None:
            cpu.escape(stepper_decides, when=((word ^ decoded.word) & ~row.immediate_bits).ne(0))
        decoded.perform(cpu, word)
        effects = cpu.effects()
        if self.rewrite:
            own = effects.checks[: 2 * live]
            effects = self.rewrite(decoded, effects._replace(checks=effects.checks[len(own) :]))
            effects = effects._replace(checks=own + effects.checks)
        if live:
            return Traced(decoded, effects, traits, None)
        data = decoded.word.to_bytes(row.width // 8, self.byte_order)
        traced = Traced(decoded, effects, traits, data)
        if not cpu.uses_address and not self.rewrite and len(self._by_word) < MAX_WORDS_KEPT:
            self._by_word[data, traits] = traced
        return traced

    # Code that changes

    def stretches(self) -> list[Stretch]:
        """The traced instructions with neighbours joined, which a new process can check in a few steps."""
        if self._stretches[0] != len(self.traced):
            joined: list[Stretch] = []
            end = None
            for address, (decoded, _, traits, data) in sorted(self.traced.items()):
                if (
                    data
                    and address == end
                    and (last := joined[-1])[1]
                    and last[2] == traits
                    and len(last[1]) < MAX_STRETCH
                ):
                    joined[-1] = last[0], last[1] + data, traits
                else:
                    joined.append((address, data, traits))
                end = address + decoded.size
            self._stretches = len(self.traced), joined
        return self._stretches[1]

    def covering(self, addresses: Iterable[int]) -> set[int]:
        """The traced instructions that assume what these addresses hold."""
        return {
            start
            for address in addresses
            for start in range(address - self._longest + 1, address + 1)
            if (traced := self.traced.get(start)) and traced.data and start + traced.decoded.size > address
        }

    def drop(self, addresses: Iterable[int], *, patched: bool = True) -> None:
        """Forget these instructions, and all fast code with them."""
        for address in addresses:
            del self.traced[address]
            self.shortcuts.pop(address, None)
            if patched:
                self._patched.add(address)
        self._stretches = 0, []
        self.blocks.clear()
        self.visits.clear()
        self.warm.clear()
        self.native, self.work = None, 0

    # What fast code is made from

    def set_shortcut(self, address: int, shortcut: tuple[Hashable, Effects] | None) -> None:
        """Fast code made without it is still right, so only what holds this address is made again."""
        known = self.shortcuts.pop(address, None)
        if shortcut:
            self.shortcuts[address] = shortcut
        if (known and known[0]) != (shortcut and shortcut[0]):
            for start in [start for start, block in self.blocks.items() if start <= address < block.end]:
                del self.blocks[start]
            if self.native:
                self.native.renew(self, address)

    def _fast_effects(self, traced: Traced) -> Effects:
        shortcut = self.shortcuts.get(traced.decoded.address)
        return shortcut[1] if shortcut else traced.effects

    def run_from(self, address: int, leaders: Container[int] = ()) -> list[Unit]:
        """The straight run of traced instructions from here, up to a jump or the next leader."""
        units: list[Unit] = []
        while len(units) < MAX_RUN and address in self.traced and not (units and address in leaders):
            units.append(unit := self._unit(self.traced[address]))
            if unit.effects.jump or unit.effects.always_escapes:
                break
            address = unit.end
        return units

    def read_ahead(self, address: int, memory: Memory) -> None:
        """Trace the straight run from here before it has been executed."""
        try:
            for _ in range(MAX_RUN):
                decoded, effects, _, _ = self.effects_at(address, memory)
                address += decoded.size
                if effects.jump and effects.jump.delay != "none":
                    self.effects_at(address, memory)
                if effects.jump or effects.always_escapes:
                    return
        except Fault:
            return  # the stepper reports it, if the program gets that far

    def _unit(self, traced: Traced) -> Unit:
        address, effects = traced.decoded.address, self._fast_effects(traced)
        end, jump = address + traced.decoded.size, effects.jump
        if jump is None or jump.delay == "none":
            return Unit(address, end, 1, effects)
        following = self.traced.get(end)
        if following is None or self._fast_effects(following).jump:
            return Unit(address, end, 1, Effects(checks=(Escape(ALWAYS, stepper_decides, ()),)))
        slot = self._fast_effects(following)
        if effects.writes or slot.probes:
            slot = slot.given({register.slot: value for register, value in effects.writes}, later=1)
        checks, when, delay = effects.checks, jump.when, jump.delay
        if delay == "likely" and (checks or effects.writes or effects.probes or effects.side_writes):
            checks, when, delay = (*checks, Escape(~when, stepper_decides, ())), ALWAYS, "slot"
        both = slot._replace(
            checks=checks + slot.checks,
            writes=tuple(dict(effects.writes + slot.writes).items()),
            jump=Jump(when, jump.target, jump.kind, delay),
            probes=effects.probes + slot.probes,
            side_writes=effects.side_writes + slot.side_writes,
        )
        return Unit(address, end + following.decoded.size, 2, both)
