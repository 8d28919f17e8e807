"""Cut a library's source file into members, so that a program links only the functions that it calls.

Each exported function or variable is a member of its own, except that those which share something
`static` stay together. Inline functions and constants are copied into each member that needs them.
"""

from __future__ import annotations

from stepdown.compiler.ir import Function, Global, Module

Definition = Function | Global


def member_names(module: Module) -> list[set[str]]:
    """The exported names of each member."""
    groups: list[set[str]] = []
    definitions = _definitions(module)
    for name, definition in definitions.items():
        if definition.is_exported:
            group = {each for each in _needs(definitions, {name}) if not _can_copy(definitions[each])}
            sharing = [other for other in groups if other & group]
            groups = [other for other in groups if other not in sharing] + [group.union(*sharing)]
    return [{name for name in group if definitions[name].is_exported} for group in groups]


def keep_only(module: Module, exported: set[str]) -> None:
    """Remove all that those names do not need. The other exported names become external."""
    kept = _needs(_definitions(module), exported)
    module.external_functions |= {each.name for each in module.functions if each.is_exported} - kept
    module.functions = [each for each in module.functions if each.name in kept]
    module.globals = [each for each in module.globals if each.name in kept]


def _definitions(module: Module) -> dict[str, Definition]:
    every: list[Definition] = [*module.functions, *module.globals]
    return {each.name: each for each in every}


def _can_copy(definition: Definition) -> bool:
    is_stateless = definition.is_inline if isinstance(definition, Function) else definition.is_read_only
    return is_stateless and not definition.is_exported


def _needs(definitions: dict[str, Definition], roots: set[str]) -> set[str]:
    """The roots, and the static definitions that they lead to."""
    found, pending = set(roots), list(roots)
    while pending:
        for name in definitions[pending.pop()].mentioned_names():
            if name in definitions and name not in found and not definitions[name].is_exported:
                found.add(name)
                pending.append(name)
    return found
