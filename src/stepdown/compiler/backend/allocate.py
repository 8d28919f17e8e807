"""Give each register of the selected code one of the machine's, or else a place in the frame.

Registers joined by copies merge into a *web* if their lives do not clash. Webs then choose in
order of how busy they are for their length, so what waits long and does little is left over. That
is spilled: loaded before each use and stored after each definition, through brief registers, which
choose first when allocation is tried again. No interference graph is built; each of the machine's
registers has a byte for each position, set where it is taken.
"""

from __future__ import annotations

import heapq
from bisect import bisect_left
from collections import defaultdict

from stepdown.compiler.backend.code import Code, CodeBlock, Place, Register, leaf
from stepdown.compiler.backend.emitter import Emitter
from stepdown.compiler.backend.liveness import Liveness, Stretch
from stepdown.compiler.ir import Slot, Type
from stepdown.compiler.memory import alignment_of, size_of

Locations = dict[Register, Register | Place]


class Web:
    __slots__ = ("hints", "members", "stretches", "weight")

    def __init__(self, register: Register, stretches: list[Stretch], weight: float) -> None:
        self.members = [register]
        self.stretches = stretches
        self.weight = weight
        self.hints: list[Register] = []  # the machine's registers that it is copied to or from

    def start(self) -> tuple[bool, float]:
        return False, self.stretches[0][0]

    def is_brief(self) -> bool:
        return self.members[0].is_brief

    def priority(self) -> tuple[bool, float]:
        """Lowest first."""
        if self.is_brief():
            return self.start()
        worth = self.weight / 2 if self.members[0].recipe else self.weight
        return True, -worth / sum(end - start for start, end, _ in self.stretches)

    def _overlapping(self, start: int, end: int) -> slice:
        first = last = bisect_left(self.stretches, (end,))
        while first and self.stretches[first - 1][1] > start:
            first -= 1
        return slice(first, last)

    def clashes(self, other: Web) -> bool:
        return any(
            held != value
            for start, end, value in other.stretches
            for _, _, held in self.stretches[self._overlapping(start, end)]
        )

    def absorb(self, other: Web) -> None:
        for start, end, value in other.stretches:
            where = self._overlapping(start, end)
            if same := self.stretches[where]:
                start, end = min(start, same[0][0]), max(end, same[-1][1])
            self.stretches[where] = [(start, end, value)]
        self.members += other.members
        self.weight += other.weight

    def meets(self, marks: bytearray) -> bool:
        return any(marks.find(1, start, end) >= 0 for start, end, _ in self.stretches)


def allocate(
    blocks: list[CodeBlock], emitter: Emitter, apart: set[Register], is_for_reading: bool
) -> tuple[Locations, list[Slot]]:
    """Where each register is, and the slots that spilling added.

    Nothing merges with its copy in `apart`. Code for reading takes registers in order of appearance,
    if there are enough.
    """
    locations: Locations = {}
    slots: list[Slot] = []
    while True:
        liveness = Liveness(blocks)
        webs = _coalesce(liveness, apart)
        for order in [Web.start] * is_for_reading + [Web.priority]:
            left_over = _assign(sorted(webs, key=order), liveness, locations)
            if not (spilled := [web for web in left_over if not web.members[0].bank.cell]):
                break
        assert not any(web.is_brief() for web in spilled), "a template needs more registers than there are"
        if not spilled:
            slots += _find_places(left_over, locations, emitter)
            for block in blocks:
                block.codes = [code for code in block.codes if not _is_at_home(code.fills, locations)]
            return locations, slots
        slots += _find_places([web for web in spilled if not web.members[0].recipe], locations, emitter)
        gone = {register for web in spilled for register in web.members}
        for block in blocks:
            codes = block.codes
            block.codes = emitter.codes = []
            for code in codes:
                if gone.isdisjoint(code.reads) and gone.isdisjoint(code.writes) and code.fills not in gone:
                    emitter.codes.append(code)
                else:
                    _spill(code, gone, locations, emitter)


def _coalesce(liveness: Liveness, apart: set[Register]) -> list[Web]:
    webs = {
        register: Web(register, stretches, liveness.weights[register])
        for register, stretches in liveness.stretches.items()
        if not register.name
    }
    copies = sorted(liveness.copies, key=lambda copy: -copy[0])
    for weight, destination, source in copies:
        if destination.name or source.name or source.recipe or destination in apart:
            continue
        if destination.is_brief or source.is_brief:
            continue
        small, large = sorted((webs[destination], webs[source]), key=lambda web: len(web.members))
        if small is not large and not large.clashes(small):
            large.absorb(small)
            large.weight -= 2 * weight
            webs.update(dict.fromkeys(small.members, large))
    for _, destination, source in copies:
        for register, partner in (destination, source), (source, destination):
            if not register.name:
                webs[register].hints.append(partner)
    return list(dict.fromkeys(webs.values()))


def _assign(webs: list[Web], liveness: Liveness, locations: Locations) -> list[Web]:
    """Gives the webs for which no register was free."""
    taken: dict[Register, bytearray] = defaultdict(lambda: bytearray(liveness.length))
    chosen: dict[Register, Register] = {}

    def take(register: Register, stretches: list[Stretch]) -> None:
        for start, end, _ in stretches:
            taken[register][start:end] = b"\1" * (end - start)

    for register, stretches in liveness.stretches.items():
        if register.name:
            take(register, stretches)
    left_over = []
    for web in webs:
        bank = web.members[0].bank
        allowed = bank.preserved if web.meets(liveness.calls) else bank.scratch + bank.preserved
        wanted = [each for hint in web.hints if (each := chosen.get(hint, hint)) in allowed]
        free = next((each for each in (*dict.fromkeys(wanted), *allowed) if not web.meets(taken[each])), None)
        if free:
            take(free, web.stretches)
            chosen.update(dict.fromkeys(web.members, free))
        else:
            left_over.append(web)
    locations.update(chosen)
    return left_over


def _find_places(webs: list[Web], locations: Locations, emitter: Emitter) -> list[Slot]:
    """Webs that never live at once share a slot. Gives the new slots."""
    model, slots = emitter.target.model, []
    in_use: dict[int, list[tuple[int, int, Place]]] = defaultdict(list)  # by size, the soonest free first
    for order, web in enumerate(sorted(webs, key=Web.start)):
        place = next((each.home for each in web.members if each.home), None)
        if place is None:
            type = max(emitter.word_type, *(each.type for each in web.members))
            size = size_of(type, model)
            if in_use[size] and in_use[size][0][0] <= web.stretches[0][0]:
                *_, place = heapq.heappop(in_use[size])
            else:
                slots.append(Slot("", size, alignment_of(type, model)))
                place = Place(slots[-1])
            heapq.heappush(in_use[size], (web.stretches[-1][1], order, place))
        locations.update(dict.fromkeys(web.members, place))
    return slots


def _is_at_home(register: Register | None, locations: Locations) -> bool:
    return register is not None and register.home is not None and locations.get(register) == register.home


def _spill(code: Code, gone: set[Register], locations: Locations, emitter: Emitter) -> None:
    """Write `code` again, with the loads and stores that it needs now that `gone` have no registers."""
    emitter.span = code.span
    if code.fills in gone and (code.fills.recipe or _is_at_home(code.fills, locations)):
        return
    if code.is_return:  # it only kept variables alive
        code.reads = {register: line for register, line in code.reads.items() if register not in gone}
    if code.is_copy:
        [destination], [source] = code.writes, code.reads
        if destination not in gone:
            _reload(destination, source, locations, emitter)
            return
        if source not in gone:
            _store(source, destination, locations, emitter)
            return
        if not source.recipe and locations[source] == locations[destination]:
            return
    stores = []
    for register in [each for each in dict.fromkeys([*code.reads, *code.writes]) if each in gone]:
        brief = emitter.new_register(_held_type(register, emitter), is_brief=True)
        if register in code.reads:
            _reload(brief, register, locations, emitter)
        if register in code.writes:
            stores.append((brief, register))
        code.rename(register, brief)
    emitter.codes.append(code)
    for brief, register in stores:
        _store(brief, register, locations, emitter)


def _held_type(register: Register, emitter: Emitter) -> Type:
    return register.type if register.type.is_float else emitter.word_type


def _reload(destination: Register, spilled: Register, locations: Locations, emitter: Emitter) -> None:
    if spilled.recipe:
        emitter.emit(spilled.recipe[0], *spilled.recipe[1], result=destination)
        return
    place = locations[spilled]
    assert isinstance(place, Place)
    emitter.into(destination, emitter.load(emitter.address_of(place), type=_held_type(spilled, emitter)))


def _store(source: Register, spilled: Register, locations: Locations, emitter: Emitter) -> None:
    place, value = locations[spilled], leaf(source)
    assert isinstance(place, Place)
    value.type = _held_type(spilled, emitter)
    emitter.store(place, value)
