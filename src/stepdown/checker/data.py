"""Running into data. On a small machine most data is some instruction, so the program often goes on."""

from __future__ import annotations

from functools import partial
from itertools import islice

from stepdown.checker.draft import Check, Draft
from stepdown.checker.instructions import effects_at, goes_on, plain_effects
from stepdown.checker.reports import DERAILING, Finding, Mark
from stepdown.checker.shadow import Run
from stepdown.engine.calls import frames
from stepdown.isa.values import ALWAYS


class RunsIntoData(Check):
    def rewrite(self, draft: Draft) -> None:
        placement = self.context.atlas.placement(draft.address)
        if placement and placement.content != "instruction" and draft.origin == "written":
            draft.check(ALWAYS, partial(self.judge, draft.address))

    def judge(self, address: int, process: Run) -> Finding | None:
        atlas = self.context.atlas
        placement = atlas.placement(address)
        if placement is None or placement.content == "instruction" or self._is_meant(process, address):
            return None
        if self.context.reporter.has_reported(*DERAILING):
            return None  # wherever it goes from there is part of the same mistake
        before = atlas.placement(address - 1)
        guilty = Mark(process.came_from, "the program got there from here")
        if before and before.content == "instruction" and goes_on(process, before.offset):
            guilty = Mark(before.offset, "the program goes straight on after this")
        source = atlas.placement(guilty.address)
        return Finding(
            "runs-into-data",
            "the program runs into its data",
            Mark(address, "this is data, but it is run as an instruction"),
            guilty if source and source.content == "instruction" else None,
            "put a halt, return or jump before it, or move the data out of the way",
        )

    def _is_meant(self, process: Run, address: int) -> bool:
        """Programs write instructions as numbers, and store them into reserved space."""
        found, label = plain_effects(process, address), self.context.atlas.label(address)
        area = self.context.atlas.map_at(address)
        placed, placement = area and area.image.section_at(address), self.context.atlas.placement(address)
        if not (found and placed and placement):
            return False
        (decoded, effects), unit = found, process.architecture.unit_bytes
        if not (effects.writes or effects.store or effects.jump or effects.checks):
            return False
        offset, now = (address - placed.address) * unit, process.memory.peek(address, decoded.size)
        if placed.data[offset : offset + len(now)].ljust(len(now), b"\0") != now:
            return True
        code = [
            placed.address + each.offset
            for each in placed.section.placements
            if each.content == "instruction"
        ]
        if not code or placement.content != "data" or placement.size != decoded.size:
            return not code
        return not (label and label.address == address) or _is_jumped_to(process, address, code)


def _is_jumped_to(process: Run, address: int, code: list[int]) -> bool:
    jumps = (effects_at(process, each).jump for each in code)
    is_called = any(frame.entry == address for frame in islice(frames(process), 1))
    return is_called or any(jump and jump.target.known == address for jump in jumps)
