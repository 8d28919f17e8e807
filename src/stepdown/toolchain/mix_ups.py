"""Guess what was meant when the wrong file was named. Only a build that has failed imports this."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from stepdown import machines
from stepdown.machines.machine import Machine
from stepdown.source.diagnostics import Diagnostic, note
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Source
from stepdown.toolchain.inputs import ASSEMBLY_SUFFIXES, CLEAR_LEAD, SOURCE_SUFFIXES, evidence


def help_for_path(path: str) -> str:
    """For a path that is no file."""
    if os.path.isdir(path):
        sources = [name for name in _names_in(path) if name.lower().endswith(SOURCE_SUFFIXES)]
        return "name the files in it" + (f", as in `{os.path.join(path, sources[0])}`" if sources else "")
    folder, name = os.path.split(path)
    names = _names_in(folder or os.curdir)
    longer = [each for each in names if each.lower().startswith(f"{name.lower()}.")]
    longer.sort(key=lambda each: not each.lower().endswith(SOURCE_SUFFIXES))
    if longer and name:  # the ending was left off, or an editor added a hidden `.txt`
        return f"did you mean `{longer[0]}`?"
    # Not for `a.o` and `a.s`, or `a.o` and `b.o`: the file is more likely yet to be made.
    alike = [each for each in names if each.lower().endswith(os.path.splitext(name)[1].lower())]
    return did_you_mean(name, alike) if name.lower().endswith(SOURCE_SUFFIXES) else ""


def strays(sources: Sequence[Source], machine: Machine) -> Iterator[Diagnostic]:
    """Notes on those files, of some that did not assemble, that seem not to be this machine's assembly."""
    for source in sources if machine.name in machines.PACKAGES else ():
        ranked = evidence([source]).most_common()
        own = sum(count for name, count in ranked if machines.is_same_family(name, machine.name))
        if ranked and ranked[0][1] > CLEAR_LEAD * own:
            other = machines.get(ranked[0][0])
            message = f"{source.name} looks like {other.title} assembly, but was read as {machine.title}"
            help = "a program is all for one machine: see to `-m`, the project file and the other files"
            yield note("other-machine", message, help=help)
        elif not ranked and not source.name.lower().endswith(ASSEMBLY_SUFFIXES):
            help = f"C needs a name that ends in `.c`, and input is given as `< {source.name}`"
            yield note("not-assembly", f"{source.name} was read as assembly", help=help)


def _names_in(folder: str) -> list[str]:
    with suppress(OSError, ValueError):
        return sorted(os.listdir(folder))
    return []
