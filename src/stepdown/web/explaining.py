"""Help with the language: a machine's words for the editor, and instructions taken apart."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from stepdown import Build
from stepdown.engine.process import Process
from stepdown.engine.system import System
from stepdown.explain.instruction import Explanation, explain_at, explain_instruction
from stepdown.explain.vocabulary import vocabulary
from stepdown.machines.machine import Machine
from stepdown.objects.image import Image
from stepdown.web.messages import Answer, lines_of

MAX_EXPLAINED = 8


def words(machine: Machine) -> Answer:
    known = [
        {
            "name": forms[0].name,
            "kind": "directive" if forms[0].kind == "directive" else "instruction",
            "forms": [each.syntax for each in forms],
            "help": forms[0].summary,
        }
        for forms in vocabulary(machine).values()
    ]
    return {"comment": machine.guide().comment, "words": [*known, *_registers(machine)]}


def _registers(machine: Machine) -> Iterator[Answer]:
    convention = machine.convention
    roles = {
        "Holds the return address.": (convention.return_address,),
        "The stack pointer.": (convention.stack_pointer,),
        "The frame pointer.": (convention.frame_pointer,),
        "Passes an argument.": convention.arguments,
        "Returns a result.": convention.results,
        "A procedure must leave it as it found it.": convention.callee_saved,
        "A call may change it.": convention.caller_saved,
    }
    for register in (each for each in machine.architecture.registers if not each.is_hidden):
        facts = ["Always zero." if register.is_zero else f"A register of {register.width} bits."]
        facts += [role for role, registers in roles.items() if register in registers]
        names = [register.name, *register.aliases]
        for name in names:
            yield {"name": name, "kind": "register", "forms": [" or ".join(names)], "help": " ".join(facts)}


def explain_selection(built: Build, address: int | None, lines: set[str]) -> list[Answer]:
    """The instruction at an address; or else the first few that these lines made."""
    space = built.program.space
    chosen = (
        (image, each.offset)
        for image in (space.image, *space.library_images)
        for each in image.placements
        if each.content == "instruction" and not lines.isdisjoint(lines_of(each.span))
    )
    if address is not None:
        chosen = ((image, address) for image in (space.image, *space.library_images))
    return [answer for each in islice(chosen, MAX_EXPLAINED) for answer in _as_loaded(built, *each)]


def explain_next(built: Build, process: Process[System]) -> list[Answer]:
    """With the values that it is about to use."""
    explanation = explain_at(built.machine, process, process.pc)
    image = next((each for each in process.images if each.section_at(process.pc)), built.image)
    return [_answer(built.machine, image, explanation)] if explanation else []


def _as_loaded(built: Build, image: Image, address: int) -> Iterator[Answer]:
    architecture = built.machine.architecture
    if placed := image.section_at(address):
        data = placed.data[(address - placed.address) * architecture.unit_bytes :]
        if decoded := architecture.decode(data, address, image.byte_order):
            traits = image.traits | placed.section.traits
            explanation = explain_instruction(
                built.machine, decoded, traits=traits, byte_order=image.byte_order
            )
            yield _answer(built.machine, image, explanation)


def _answer(machine: Machine, image: Image, explanation: Explanation) -> Answer:
    placed = image.section_at(explanation.address)
    choice = placed.section.choices.get(explanation.address - placed.address) if placed else None
    # A one-bit field has room for a word or two, so what follows a colon goes below.
    fields = [each._replace(meaning=each.meaning.partition(": ")[0]) for each in explanation.fields]
    longer = [each.meaning for each in explanation.fields if ": " in each.meaning]
    return {
        "address": machine.architecture.hex(explanation.address),
        "text": explanation.text,
        "word": explanation.word,
        "format": explanation.format,
        "fields": [each._asdict() for each in fields],
        "working": [*explanation.calculation, *explanation.effect],
        "notes": [explanation.summary, *longer, *(machine.guide().reasons(choice) if choice else ())],
    }
