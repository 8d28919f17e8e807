"""Write docs/reference/MACHINE.md from each machine's instruction table. Run it with `make docs`."""

from __future__ import annotations

import re
from pathlib import Path

from stepdown import machines
from stepdown.isa.table import Instruction
from stepdown.machines.machine import Machine
from stepdown.machines.mips.syntax.instructions import pseudo_names, pseudo_rows

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference"

INTRODUCTION = """\
# {title} instructions

Generated from the instruction table by `make docs`. An encoding is drawn most significant bit first:
`name:5` is a field of five bits, `name:s16` a signed one, `name:2!` one that is never zero, and `-`
a bit that is ignored.
"""


def pages() -> dict[Path, str]:
    return {FOLDER / f"{name}.md": page(machines.get(name)) for name in machines.PACKAGES}


def page(machine: Machine) -> str:
    groups: dict[str, dict[tuple[str, str], list[Instruction]]] = {}
    for row in machine.architecture.instructions:
        groups.setdefault(row.group, {}).setdefault((row.mnemonic.lstrip("+"), row.summary), []).append(row)
    lines = [INTRODUCTION.format(title=machine.title)]
    for group, instructions in groups.items():
        lines += [
            f"## {group[:1].upper()}{group[1:]}",
            "",
            "| Syntax | Encoding | Meaning |",
            "|---|---|---|",
        ]
        for (_, summary), forms in instructions.items():
            syntax = "<br>".join(f"`{re.sub('[{}]', '', row.syntax)}`" for row in forms)
            encoding = "<br>".join(f"`{row.pattern}`" for row in forms)
            lines.append(table_row(syntax, encoding, summary))
        lines.append("")
    return "\n".join(lines + pseudo_instructions() if machine.name == "mips" else lines)


def pseudo_instructions() -> list[str]:
    forms = dict.fromkeys((row.shown, row.summary) for name in pseudo_names() for row in pseudo_rows(name))
    rows = [table_row(f"`{syntax}`", summary) for syntax, summary in forms]
    return ["## Pseudo-instructions", "", "| Syntax | Meaning |", "|---|---|", *rows, ""]


def table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
