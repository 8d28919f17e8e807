"""`stepdown ar`: make and take apart static libraries. The letters are those of the Unix command."""

from __future__ import annotations

import os
from collections.abc import Iterable

from stepdown.cli.outputs import STANDARD_OUTPUT, write_outputs
from stepdown.cli.parser import Parser
from stepdown.objects.tables import printable
from stepdown.source.text import encode_text
from stepdown.toolchain.archiving import Archiver

DESCRIPTION = """\
Keep object files of any one machine in an archive, from which the linker takes only those it needs.

  r  add files, replacing members of the same name; the archive is made if need be
  t  list the members
  x  extract members into the working directory
  d  delete members
  s  only write the index, which every change does anyway

The letters c, s, u and v may go with these, as makefiles have them, and change nothing."""

EXAMPLES = """
stepdown ar rcs libshapes.a circle.o square.o
stepdown ar t libshapes.a
stepdown ar x libshapes.a circle.o
"""

OPERATIONS, MODIFIERS = set("rtxd"), set("csuv")


def main(arguments: list[str]) -> int:
    parser = Parser("ar", "{r|t|x|d|s} ARCHIVE [FILE...]", DESCRIPTION, EXAMPLES)
    parser.add_argument("letters", metavar="OPERATION", help="see above")
    parser.add_argument("archive", metavar="ARCHIVE", help="by custom, libNAME.a")
    parser.add_argument(
        "files", nargs="*", default=[], metavar="FILE", help="object files, or the names of members"
    )
    has_dash = arguments and arguments[0][:1] == "-" and set(arguments[0][1:]) <= OPERATIONS | MODIFIERS
    asked = parser.parse([arguments[0][1:], *arguments[1:]] if has_dash else arguments)
    chosen = set(asked.letters) - MODIFIERS or set(asked.letters) & {"s"}
    if len(chosen) != 1 or not chosen <= {*OPERATIONS, "s"}:
        parser.error(f"`{asked.letters}` must have just one of the letters r, t, x, d and s")
    (operation,) = chosen

    archiver = Archiver(asked.archive, is_new=operation == "r" and not os.path.exists(asked.archive))
    if operation == "t":
        _print(member.name for member in archiver.select(asked.files, with_annotations=False))
    elif operation == "x":
        write_outputs(archiver.extract(asked.files), [asked.archive])
    else:
        if operation == "r":
            archiver.replace(asked.files)
        elif operation == "d":
            archiver.delete(asked.files)
        write_outputs({asked.archive: archiver.contents()}, asked.files if operation == "r" else [])
    return 0


def _print(names: Iterable[str]) -> None:
    write_outputs({STANDARD_OUTPUT: encode_text("".join(f"{printable(name)}\n" for name in names))}, [])
