"""Hover help and completions for an editor: every mnemonic, pseudo-instruction and directive."""

from __future__ import annotations

from functools import cache

from stepdown.machines.guide import Word
from stepdown.machines.machine import Machine


def hover(machine: Machine, name: str) -> list[Word]:
    """Each form of the word, in any letter case, real instructions first. Empty if it is unknown."""
    return list(vocabulary(machine).get(name.upper(), ()))


def completions(machine: Machine, prefix: str = "") -> list[Word]:
    """The first form of each word that starts with `prefix`, in alphabetical order."""
    return [
        forms[0] for name, forms in sorted(vocabulary(machine).items()) if name.startswith(prefix.upper())
    ]


@cache
def vocabulary(machine: Machine) -> dict[str, list[Word]]:
    """By the name in upper case."""
    index: dict[str, dict[str, Word]] = {}
    for word in machine.guide().words():
        index.setdefault(word.name.upper(), {}).setdefault(word.syntax, word)
    return {name: list(forms.values()) for name, forms in index.items()}
