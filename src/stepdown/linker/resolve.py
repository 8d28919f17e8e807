"""The linker's first step: decide which modules are in the program, and what each name stands for.

A name's definition is its one global; failing that the largest common block; failing that the first
weak one. A name that is used but not defined takes the first library member that defines it, and
that member's own uses are followed in turn. Libraries are searched until nothing more is wanted, so
their order matters only when two define the same name. Uses are followed section by section, and a
member's section that nothing reaches is dropped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from stepdown.objects.image import Pulled
from stepdown.objects.model import ObjectFile, Relocation, Section, Symbol

if TYPE_CHECKING:
    from stepdown.objects.dynamic import Lazy


_RANKS = {"global": 0, "common": 1, "weak": 2}
_ALWAYS_KEPT = (".init_array", ".fini_array")


class Library(Protocol):
    """An archive, or anything else that can supply modules when asked."""

    @property
    def name(self) -> str: ...

    def member(self, symbol: str) -> Sequence[ObjectFile]:
        """The modules of the member that defines `symbol`; none if there is no such member."""


class SharedLibrary:
    """A linked library as the linker sees it: the name that programs record, its exports and its wants.

    What it took from other libraries, such as `printf`, may be gone from its next release. So that
    is `borrowed`, and a program gets it from there only as a last resort.
    """

    def __init__(self, file_name: str, modules: Sequence[ObjectFile]) -> None:
        dynamic = modules[0].dynamic
        self.name = (dynamic and dynamic.soname) or file_name
        self._modules = modules
        self.exports = exports_of(modules)
        self.borrowed = exports_of(module for module in modules if module.is_member).keys()
        uses = [each for module in modules for section in module.sections for each in section.relocations]
        uses += [each.slot for each in dynamic.lazy] if dynamic else []
        imports = (
            each.target for each in uses if isinstance(each.target, Symbol) and not each.target.is_defined
        )
        self.wants = list(dict.fromkeys(each.name for each in imports if each.binding != "weak"))

    @cached_property
    def private(self) -> set[str]:
        """What its own modules define, but keep to themselves."""
        symbols = (
            each for module in self._modules if not module.is_member for each in module.symbols.values()
        )
        return {each.name for each in symbols if each.binding == "local"}

    def find(self, name: str, version: str = "") -> Symbol | None:
        return find_export(self.exports, name, version)


def find_export(exports: dict[str, Symbol], name: str, version: str = "") -> Symbol | None:
    """The default version, unless one is asked for. A symbol without a version suits any request."""
    found = exports.get(f"{name}@{version}") or exports.get(name)
    if found is None and (folded := exports.get(name.upper())) and folded.name == name:
        found = folded
    return found if found and (not version or found.version in ("", version)) else None


def exports_of(modules: Iterable[ObjectFile]) -> dict[str, Symbol]:
    """What linked modules offer, by key. The linker left only one definition of each name visible."""
    return {
        key: symbol
        for module in modules
        for key, symbol in module.symbols.items()
        if symbol.is_defined and symbol.binding != "local"
    }


def _has_borrowed(library: Library | SharedLibrary, name: str) -> bool:
    return isinstance(library, SharedLibrary) and name in library.borrowed


class Resolution:
    """`relocations` holds each section's, with their final targets, once `bind` has been called.

    A target that is still undefined then is one of `imports`, which the dynamic loader will find.
    """

    def __init__(
        self,
        libraries: Sequence[Library | SharedLibrary],
        is_shared: bool,
        reserved: Iterable[str],
        common_home: Callable[[int], str],
    ) -> None:
        self.libraries = libraries
        self.is_shared = is_shared
        self.modules: list[ObjectFile] = []
        self.definitions: dict[str, Symbol] = {}
        self.rivals: dict[str, list[Symbol]] = {}  # every global of a name that has several
        self.owners: dict[Symbol | Section, ObjectFile] = {}
        self.used: set[str] = set()
        self.pulled: list[Pulled] = []
        self.imports: dict[str, Symbol] = {}
        self.providers: dict[Symbol, SharedLibrary] = {}
        self.exports: dict[str, Symbol] = {}
        self.relocations: dict[Section, list[Relocation]] = {}
        self.diverted: Mapping[Section, list[Relocation]] = {}  # bound in place of the section's own
        self.lazy: list[Lazy] = []
        self.undefined: dict[str, list[tuple[Section, Relocation]]] = {}
        self.live: dict[Section, None] = {}
        self._waiting: list[Section] = []
        self._keys: dict[Symbol, str] = {}  # where they differ from names, as when case is ignored
        self._spellings: dict[str, str] = {}
        self._targets: dict[Symbol, Symbol | None] = {}
        self._searched = set(reserved)
        self._common_home = common_home
        self._taken: set[ObjectFile] = set()

    @property
    def shared_libraries(self) -> list[SharedLibrary]:
        return [each for each in self.libraries if isinstance(each, SharedLibrary)]

    @property
    def is_dynamic(self) -> bool:
        return self.is_shared or bool(self.shared_libraries)

    def add(self, *modules: ObjectFile) -> None:
        """Take all of these modules, and whatever they need from the libraries."""
        for module in modules:
            self._enter(module)
            for section in module.sections:
                self._reach(section)
        self._follow()

    def adopt(self, module: ObjectFile, section: Section) -> None:
        """Take one more section of the linker's own, whose relocations it will give ready bound."""
        self.owners[section], self.live[section], self.relocations[section] = module, None, []

    def want(self, name: str, wanted_by: str) -> Symbol | None:
        """The definition of `name`, taken from a library if need be."""
        self._use(name, wanted_by, searches=True)
        self._follow()
        return self.definitions.get(name) or self.imports.get(name)

    def serve_libraries(self) -> None:
        """Give the program what its shared libraries would otherwise lack, or each have a copy of."""
        shared = [] if self.is_shared else self.shared_libraries
        own = {name for library in shared for name in library.exports.keys() - library.borrowed}
        archives = [each for each in self.libraries if not isinstance(each, SharedLibrary)]
        for library in shared:
            for name in library.wants:
                if name in self.definitions:
                    self._use(name, library.name, searches=False)
                elif name not in own and any(each.member(name) for each in archives):
                    self._use(name, library.name, searches=True)
                self._follow()

    def point(self, reference: Symbol, definition: Symbol | None) -> None:
        """Settle one reference by hand: to a local symbol, say."""
        self._targets[reference] = definition

    def key_of(self, symbol: Symbol) -> str:
        """The key under which the definition for a reference is, or would be, filed."""
        key = self._keys.get(symbol, symbol.name)
        if key in self.definitions:
            return key
        return symbol.name if symbol.name in self.definitions else self._spellings.get(symbol.name, key)

    def import_of(self, name: str, like: Symbol) -> Symbol:
        """The one undefined symbol that stands for `name` in the linked file."""
        if name not in self.imports:
            binding = like.binding if like.binding == "weak" and not like.is_defined else "global"
            self.imports[name] = Symbol(name, binding=binding, span=like.span, is_defined=False)
        return self.imports[name]

    def bind(self) -> None:
        """Give a final target to each relocation that has none yet."""
        self._allocate_commons()
        for section in self.live:
            if section not in self.relocations:
                self.relocations[section] = list(self._bound(section))

    def globals(self) -> dict[str, Symbol]:
        """The definitions that other modules can see, in sections that are kept."""
        return {
            key: symbol
            for key, symbol in self.definitions.items()
            if symbol.binding in ("global", "weak")
            and (symbol.section is None or symbol.section in self.live)
        }

    def _enter(self, module: ObjectFile) -> None:
        self.modules.append(module)
        self.owners.update(dict.fromkeys(module.sections, module))
        for key, symbol in module.symbols.items():
            if symbol.binding == "local":
                continue
            self.owners[symbol] = module
            if key != symbol.name:
                self._keys[symbol] = key
            if symbol.is_defined:
                self._define(key.partition("@@")[0], symbol)

    def _define(self, key: str, symbol: Symbol) -> None:
        self._spellings.setdefault(symbol.name, key)
        earlier = self.definitions.setdefault(key, symbol)
        if earlier is not symbol:
            old, new = self.owners[earlier], self.owners[symbol]
            if earlier.binding == symbol.binding == "global" and old.is_member == new.is_member:
                self.rivals.setdefault(key, [earlier]).append(symbol)
            elif earlier.binding == symbol.binding == "common":
                self.definitions[key] = larger = max(earlier, symbol, key=lambda each: each.size).copy()
                larger.value, self.owners[larger] = max(earlier.value, symbol.value), old
            elif _RANKS[symbol.binding] < _RANKS[earlier.binding]:
                self.definitions[key] = symbol
        if key in self.used:
            self._reach(self.definitions[key].section)

    def _reach(self, section: Section | None) -> None:
        if section is not None and section not in self.live:
            self.live[section] = None
            self._waiting.append(section)

    def _follow(self) -> None:
        while self._waiting:
            section = self._waiting.pop()
            module = self.owners[section]
            for target in dict.fromkeys(relocation.target for relocation in section.relocations):
                if not isinstance(target, Symbol):
                    self._reach(target)
                elif target.binding == "local" or module.kind != "relocatable":
                    self._reach(target.section)
                elif target not in self._targets:
                    self._use(self.key_of(target), module.name, target.binding != "weak", target.name)

    def _use(self, key: str, wanted_by: str, searches: bool, spelling: str = "") -> None:
        self.used.add(key)
        if key in self.definitions:
            self._reach(self.definitions[key].section)
        elif key not in self._searched and key not in self.imports:
            names = list(dict.fromkeys((key, spelling or key)))
            self.used.update(names)
            if searches:
                self._searched.add(key)
            for library in sorted(self.libraries, key=lambda each: _has_borrowed(each, key)):
                if any(self._search(library, key, name, wanted_by, searches) for name in names):
                    return

    def _search(self, library: Library | SharedLibrary, key: str, name: str, user: str, pulls: bool) -> bool:
        if isinstance(library, SharedLibrary):
            plain, _, version = name.partition("@")
            if found := library.find(plain, version):
                symbol = Symbol(found.name, binding="global", is_defined=False, version=found.version)
                self.imports[key], self.providers[symbol] = symbol, library
            return found is not None
        members = library.member(name) if pulls else ()
        for member in members:
            if member not in self._taken:
                self._taken.add(member)
                module = member.copy()
                module.is_member = True
                self.pulled.append(Pulled(module, name, user))
                self._enter(module)
                for section in module.sections:
                    if section.address is not None or section.name.startswith(_ALWAYS_KEPT):
                        self._reach(section)
        return bool(members)

    def _allocate_commons(self) -> None:
        blocks = [
            (key, symbol)
            for key, symbol in self.definitions.items()
            if symbol.binding == "common" and (key in self.used or not self.owners[symbol].is_member)
        ]
        if not blocks:
            return
        module = self.new_module("<common>")
        homes: dict[str, Section] = {}
        for key, request in blocks:
            name = self._common_home(request.size)
            section = homes.setdefault(name, Section(name, "zeros"))
            align = max(request.value, 1)
            start = section.size + -section.size % align
            block = Symbol(request.name, section, start, "global", request.span, size=request.size)
            module.symbols[key] = block
            section.size, section.align = start + request.size, max(section.align, align)
        module.sections = list(homes.values())
        self.add(module)

    def new_module(self, name: str) -> ObjectFile:
        """An empty module for what the linker itself makes."""
        module = ObjectFile(name, self.modules[0].machine, self.modules[0].byte_order)
        module.is_member = True
        return module

    def _bound(self, section: Section) -> Iterator[Relocation]:
        is_linked, targets = self.owners[section].kind != "relocatable", self._targets
        for relocation in self.diverted.get(section, section.relocations):
            target = relocation.target
            if is_linked or not isinstance(target, Symbol) or target.binding == "local":
                yield relocation
                continue
            if target not in targets:
                key = self.key_of(target)
                found = self.definitions.get(key) or self.imports.get(key)
                if found is None and self.is_shared:
                    found = self.import_of(key, target)
                if found is None and target.binding != "weak":
                    self.undefined.setdefault(target.name, []).append((section, relocation))
                    continue
                targets[target] = found
            offset, kind, _, addend, span = relocation
            yield Relocation(offset, kind, targets[target], addend, span)
