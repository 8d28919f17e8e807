"""The loader's work up to the present step: its steps, the address space, pages and bindings."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from stepdown.engine.process import Process
from stepdown.engine.system import System
from stepdown.objects.space import LoadStep, Region
from stepdown.web.messages import Answer

MAX_STEPS = 500
MAX_REGIONS = 100
MAX_PAGES = 64  # shown in one region
SLIVER = 512  # addresses


class Loading:
    """Notes when each thing happened, so that stepping back takes it away again."""

    def __init__(self, process: Process[System]) -> None:
        self.process = process
        self.space = process.program.space
        self.is_paged = self.space.pages_on_demand and process.architecture.page_bits > 0
        self._steps: dict[tuple[int, LoadStep], None] = {}  # a replay tells them again
        self._pages: dict[int, int] = {}
        process.on_load_step = lambda step: self._steps.setdefault((process.steps, step))
        if self.is_paged:
            process.memory.on_first_touch = self._note_page

    def _note_page(self, address: int) -> None:
        self._pages[address] = self.process.steps

    def is_absent(self, address: int) -> bool:
        """Whether looking at this address would bring its page in."""
        bits = self.process.architecture.page_bits
        return self.is_paged and address >> bits << bits not in self._pages

    def describe(self) -> Answer:
        now = self.process.steps
        steps = [*self._first_steps(), *(step for when, step in self._steps if when < now)][:MAX_STEPS]
        pages = sorted(address for address, when in self._pages.items() if when < now)
        return {
            "steps": [step._asdict() | {"extent": self._extent(step)} for step in steps],
            "regions": [self._region(each, steps, pages) for each in self._regions()[:MAX_REGIONS]],
            "slots": list(self._slots()),
            "hasPages": self.process.architecture.page_bits > 0,
            "isPaged": self.is_paged,
        }

    def _first_steps(self) -> Iterator[LoadStep]:
        """The C library comes in dozens of pieces, so neighbouring ones are copied in one step."""

        def library_kind(step: LoadStep) -> str | None:
            placed = self.space.image.section_at(step.start) if step.title == "copy" else None
            return placed.section.kind if placed and placed.module.is_member else None

        for kind, group in groupby(self.space.steps, library_kind):
            steps = list(group)
            if kind and len(steps) > 1:
                detail = f"{kind} of {len(steps)} library members"
                steps = [steps[0]._replace(detail=detail, end=steps[-1].end)]
            yield from steps

    def _extent(self, of: LoadStep | Region) -> str:
        show = self.process.architecture.hex
        return f"{show(of.start)}–{show(of.end - 1)}" if of.end > of.start else ""

    def _regions(self) -> list[Region]:
        """Neighbours of one name are one, such as code and the rest of its last page."""
        regions: list[Region] = []
        for each in self.process.memory.regions:
            last = regions[-1] if regions else None
            if last and (last.end, last.name) == (each.start, each.name):
                regions[-1] = last._replace(end=each.end)
            else:
                regions.append(each)
        return list(_with_devices_together(regions))

    def _region(self, region: Region, steps: list[LoadStep], pages: list[int]) -> Answer:
        architecture = self.process.architecture
        size = 1 << architecture.page_bits
        about = [
            (n, step) for n, step in enumerate(steps) if step.start < region.end and region.start < step.end
        ]
        makers = [n for n, step in about if step.title != "copy" and step.start <= region.start]
        named = [n for n in makers if steps[n].detail.endswith(region.name)]
        covering = [n for n in makers if steps[n].end >= region.end]
        copies = [{"name": step.detail, "since": n} for n, step in about if step.title == "copy"]
        present = [each for each in pages if region.start - size < each < region.end][:MAX_PAGES]
        return {
            "name": region.name,
            "start": region.start,
            "end": region.end,
            "extent": self._extent(region),
            "permissions": region.permissions,
            "since": (named[:1] or covering[-1:] or [0])[0],
            "contents": copies,
            "pages": list(map(architecture.hex, present)),
        }

    def _slots(self) -> Iterator[Answer]:
        """Read from the loader's own record, as a look at memory would bring its page in."""
        libraries = self.process.system.libraries or self.space.libraries
        architecture = self.process.architecture
        if libraries is None:
            return
        slots: dict[int, tuple[str, bytes, str | None]] = {}
        for image in (each.image for each in libraries.loaded):
            for section, slot, _ in image.dynamic.lazy if image.dynamic else ():
                place = image.section_addresses[section] + slot.offset
                if slot.target and (placed := image.section_at(place)):
                    data = placed.data[slot.offset * architecture.unit_bytes :]
                    slots[place] = slot.target.name, data[: slot.type.size * architecture.unit_bytes], None
        slots |= {each.place: (each.symbol, each.after, each.provider) for each in libraries.bindings}
        for place, (symbol, data, provider) in list(slots.items())[:MAX_STEPS]:
            value = self.space.image.word_text(data)
            yield {"symbol": symbol, "place": architecture.hex(place), "value": value, "provider": provider}


def _with_devices_together(regions: list[Region]) -> Iterator[Region]:
    """Device registers, and the slivers of memory between them, make one row."""
    for is_sliver, group in groupby(regions, lambda each: each.end - each.start <= SLIVER):
        run = list(group)
        if is_sliver and sum(each.is_device for each in run) > 1:
            run = [Region("device registers", run[0].start, run[-1].end, "rw")]
        yield from run
