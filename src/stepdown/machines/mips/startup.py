"""What the linker adds to a compiled or GNU-style MIPS program: start-up code, `dlopen`, and `_gp`."""

from __future__ import annotations

from stepdown.linker.resolve import Resolution
from stepdown.machines.mips.layout import GP_BIAS, GP_NAMES, LOADER_CALLS, START_UP, TABLES
from stepdown.machines.mips.relocations import CALL16, GOT16, GPREL16, GPREL32
from stepdown.machines.settings import Settings
from stepdown.objects.model import ObjectFile, Section, Symbol
from stepdown.source.diagnostics import BuildError, error, warning
from stepdown.source.files import includer
from stepdown.source.text import Source

BIND, DLOPEN, DLSYM, DLCLOSE, DLERROR, NEXT_INITIALISER, RESTART = range(9000, 9007)  # the loader's services

_COUNTS_FROM_GP = {kind.name for kind in (GPREL16, GPREL32, GOT16, CALL16)}

_ENTER = """\
        .text
        .globl  __start
__start:
        la      $gp, _gp
        lw      $s0, 0($sp)             # argc
        addiu   $s1, $sp, 4             # argv
        addiu   $sp, $sp, -16           # where a callee may keep its arguments
"""
_CONSTRUCT = """\
        la      $s2, __init_array_start
        la      $s3, __init_array_end
1:      lw      $t9, 0($s2)
        addiu   $s2, $s2, 4
        jalr    $t9
        bne     $s2, $s3, 1b
"""
_CALL_MAIN = """\
        move    $a0, $s0
        move    $a1, $s1
        sll     $a2, $s0, 2
        addu    $a2, $a2, $s1
        addiu   $a2, $a2, 4             # the environment
        .weak   environ
        la      $t0, environ
        beqz    $t0, 2f
        sw      $a2, 0($t0)
2:      jal     main
        move    $a0, $v0
"""
_EXIT_BY_LIBRARY = """\
        jal     exit
"""
_EXIT_BY_SYSTEM = """\
        li      $v0, 4246               # exit_group
        syscall
"""

_DLFCN = f"""\
        .text
        .weak   dlopen, dlsym, dlclose, dlerror
dlopen: addiu   $sp, $sp, -32
        sw      $ra, 28($sp)
        sw      $gp, 24($sp)
        li      $v0, {DLOPEN}
        syscall
        sw      $v0, 20($sp)
1:      li      $v0, {NEXT_INITIALISER}
        syscall
        beqz    $t9, 2f
        jalr    $t9
        b       1b
2:      lw      $v0, 20($sp)
        lw      $gp, 24($sp)
        lw      $ra, 28($sp)
        addiu   $sp, $sp, 32
        jr      $ra
dlsym:  li      $v0, {DLSYM}
        syscall
        jr      $ra
dlclose:
        li      $v0, {DLCLOSE}
        syscall
        jr      $ra
dlerror:
        li      $v0, {DLERROR}
        syscall
        jr      $ra
"""


def supply(resolution: Resolution, starts_at_main: bool) -> None:
    if starts_at_main and not resolution.is_shared:
        _add_start_up(resolution)
    missing = resolution.used - resolution.definitions.keys() - resolution.imports.keys()
    if missing & {"dlopen", "dlsym", "dlclose", "dlerror"}:
        module = _assembled(resolution, "<dlfcn>", _DLFCN)
        module.traits |= {LOADER_CALLS}
        resolution.add(module)
    uses_gp = (
        each.type.name in _COUNTS_FROM_GP for section in resolution.live for each in section.relocations
    )
    if resolution.is_dynamic or missing.intersection(GP_NAMES) or any(uses_gp):
        module, got = resolution.new_module(TABLES), Section(".got", "data", align=16)
        module.sections.append(got)
        module.symbols = {name: Symbol(name, got, GP_BIAS, is_label=False) for name in GP_NAMES}
        resolution.definitions |= module.symbols
        resolution.add(module)


def _add_start_up(resolution: Resolution) -> None:
    """SPIM and MARS programs keep their own rules, and so does one with a `__start` of its own."""
    if _find(resolution, "__start"):
        return
    found = _find(resolution, "main")
    is_compiled = any(module.debug for module in resolution.modules)
    if found is None and (resolution.libraries and resolution.want("main", START_UP)):
        found = _find(resolution, "main")
    if found is None and is_compiled:
        help = "write `int main(void) { ... }`, or use -c or -shared to make a part of a program"
        raise BuildError(error("no-main", "this program has no `main` to start at", help=help))
    if found is None or found[0].dialect != "gnu":
        return
    uses_c = is_compiled or any(library.find("exit") for library in resolution.shared_libraries)
    ending = _EXIT_BY_LIBRARY if uses_c and _has_library_exit(resolution) else _EXIT_BY_SYSTEM
    constructs = any(each.name.startswith(".init_array") and each.size for each in resolution.live)
    module = _assembled(resolution, START_UP, _ENTER + _CONSTRUCT * constructs + _CALL_MAIN + ending)
    resolution.point(module.symbols["main"], found[1])
    for name, order in (("__init_array_start", "!"), ("__init_array_end", "~~")) if constructs else ():
        module.sections.append(Section(f".init_array.{order}", "data", align=4))
        resolution.point(module.symbols[name], Symbol(name, module.sections[-1]))
    if any(each.name.startswith(".fini_array") for each in resolution.live):
        module.diagnostics.append(
            warning("destructors", "destructors in .fini_array are not run; use `atexit`")
        )
    resolution.add(module)


def _has_library_exit(resolution: Resolution) -> bool:
    """Assembly programs like to have an `exit` of their own, which need not take a status."""
    found = resolution.want("exit", START_UP)
    owner = resolution.owners.get(found) if found else None
    return found is not None and (owner is None or owner.is_member or owner.debug is not None)


def _find(resolution: Resolution, name: str) -> tuple[ObjectFile, Symbol] | None:
    """The global of that name, or else a label that somebody forgot to export."""
    if symbol := resolution.definitions.get(name):
        return resolution.owners[symbol], symbol
    labels = ((module, module.symbols.get(name)) for module in resolution.modules if not module.debug)
    return next(((module, symbol) for module, symbol in labels if symbol and symbol.is_defined), None)


def _assembled(resolution: Resolution, name: str, text: str) -> ObjectFile:
    from stepdown.machines.mips.syntax.program import assemble

    settings = Settings(dialect="gnu", options={"byte-order": resolution.modules[0].byte_order})
    (module,) = assemble([Source(name, text)], settings, includer())
    module.name, module.is_member = name, True
    return module
