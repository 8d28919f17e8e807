"""The dynamic loader, for every machine: find a library, place it, relocate it, bind names.

A name is looked for in the program, then in the libraries that it needs, breadth first, then in
those opened as global, and last in those that the asking library needs. Data is bound when its user
is loaded, and a routine when it is first called. A machine that *loads on call* does not even load a
library until one of its names is wanted.

The loader keeps nothing itself. All that it knows is the `Libraries` value in the process's system,
so a snapshot takes it along.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from stepdown.isa.architecture import Architecture
from stepdown.linker.link import is_import
from stepdown.linker.patch import patched, patched_image
from stepdown.linker.resolve import exports_of, find_export
from stepdown.loader.load import contents_of, section_regions
from stepdown.loader.targets import Process, Running, Target, Unstarted
from stepdown.objects.dynamic import Binding, Dynamic, Lazy, Loaded
from stepdown.objects.image import Image
from stepdown.objects.model import ObjectFile, Relocation, Section, Symbol
from stepdown.objects.space import AddressSpace, LoadStep, Region
from stepdown.source.diagnostics import BuildError, Mistake, Report, error
from stepdown.tuples import NamedTuple

PROGRAM_HANDLE = 1  # a library's handle is the address at which it starts
MAX_LIBRARIES = 1000


class LoadError(Exception):
    """Its text is what `dlerror` gives."""

    def __init__(self, code: str, message: str, help: str = "") -> None:
        super().__init__(message)
        self.code, self.help = code, help


class _File(NamedTuple):
    """A program or library that a search passes through. It need not be in memory yet."""

    name: str
    modules: list[ObjectFile]
    dynamic: Dynamic
    exports: dict[str, Symbol]


def load_needed(space: AddressSpace, architecture: Architecture) -> None:
    """Bring in what a program needs before it starts. Raises `BuildError`."""
    target = Unstarted(space, architecture)
    try:
        _Loader(target).start()
    except LoadError as failure:
        raise BuildError(error(failure.code, str(failure), help=failure.help)) from None
    target.finish()


class _Loader:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.space, self.architecture = target.space, target.architecture
        self._files: dict[str, _File] = {}

    @property
    def loaded(self) -> tuple[Loaded, ...]:
        return self.target.libraries.loaded

    def start(self) -> None:
        self._complete([self.loaded[0]], now=self.space.bind_now)
        self._change(*(each._replace(is_global=True, is_permanent=True) for each in self.loaded))

    # Searching

    def _file(self, name: str) -> _File:
        if name not in self._files:
            image = self._in_memory(name)
            self._files[name] = _file_of(image.image) if image else self._read(name)
        return self._files[name]

    def _read(self, name: str) -> _File:
        found = self.target.find(name)
        if isinstance(found, str):
            raise LoadError("bad-library", found)
        if found is None:
            help = (
                f"looked in {', '.join(self.space.library_folders) or 'no folder'}; name its folder with -L"
            )
            if name.startswith(("libc.so.", "libm.so.", "ld.so.")):
                help = "the GNU C library cannot be loaded dynamically: link with -static or -nostdlib"
            raise LoadError("missing-library", f"{name}: cannot open shared object file", help)
        if found[0].byte_order != self.space.image.byte_order:
            raise LoadError("bad-library", f"{name} is {found[0].byte_order}-endian, and the program is not")
        dynamic = found[0].dynamic or Dynamic()
        for each in self.loaded[1:]:
            if each.image.modules is found or each.image.name == dynamic.soname:
                return _file_of(each.image)
        return _File(dynamic.soname or name, found, dynamic, exports_of(found))

    def _in_memory(self, name: str) -> Loaded | None:
        return next((each for each in self.loaded[1:] if each.image.name == name), None)

    def _closure(self, first: _File, missing: list[LoadError] | None = None) -> Iterator[_File]:
        """A file and all that it needs, breadth first. Those that cannot be had go in `missing`."""
        yield first
        names = list(dict.fromkeys(first.dynamic.needed))
        for name in names:
            try:
                file = self._file(name)
            except LoadError as failure:
                if missing is None:
                    raise
                missing.append(failure)
            else:
                yield file
                names += [each for each in dict.fromkeys(file.dynamic.needed) if each not in names]

    def _scope(self, user: Image, missing: list[LoadError]) -> Iterator[_File]:
        yield from self._closure(_file_of(self.space.image), missing)
        yield from (_file_of(each.image) for each in self.loaded if each.is_global)
        yield from self._closure(_file_of(user), missing)
        for each in self.loaded:  # what is opened together is searched together
            opened = list(self._closure(_file_of(each.image), missing)) if each.uses else []
            if any(file.name == user.name for file in opened):
                yield from opened

    def _look_up(self, name: str, version: str, scope: Iterable[_File]) -> tuple[Image, int] | None:
        for file in scope:
            if symbol := find_export(file.exports, name, version):
                image = self._bring_in(file, now=self.space.bind_now).image
                return image, image.address_of(symbol)
        return None

    # Loading

    def _bring_in(self, file: _File, *, now: bool) -> Loaded:
        loaded = next((each for each in self.loaded if each.image.modules is file.modules), None)
        if loaded is None:
            loaded = self._place(file)
            self._complete([loaded], now=now)
        return loaded

    def _complete(self, new: list[Loaded], *, now: bool) -> None:
        """Place all that the first file needs before binding any, as libraries may need one another."""
        if not self.space.loads_on_call:
            for file in self._closure(_file_of(new[0].image)):
                if all(each.image.modules is not file.modules for each in self.loaded):
                    new.append(self._place(file))
        for each in new:
            self._check_versions(each.image)
        for each in reversed(new):
            image = each.image
            slots = [(s, each) for s, left in image.relocations.items() for each in left if is_import(each)]
            self._bind(image, slots, is_lazy=False)
            if now and image.dynamic:
                self._bind(image, [each[:2] for each in image.dynamic.lazy], is_lazy=True)
            if image is not self.space.image:
                self._queue_initialisers(image)

    def _check_versions(self, user: Image) -> None:
        for name, version in user.dynamic.needed_versions if user.dynamic else ():
            offered = self._file(name).dynamic.versions
            if version not in offered:
                message = f"{name}: version `{version}' not found (required by {user.name})"
                help = (
                    f"this {name} has {', '.join(offered) or 'no versions'}; use a newer one, or link again"
                )
                raise LoadError("missing-version", message, help)

    def _place(self, file: _File) -> Loaded:
        sections = {section: section.address or 0 for module in file.modules for section in module.sections}
        align = max([self.space.library_align, *(section.align for section in sections)])
        lowest = min(sections.values(), default=0) // align * align
        size = max([1, *(address + section.size - lowest for section, address in sections.items())])
        start = self._find_room(file.name, size, align)
        addresses = {section: address - lowest + start for section, address in sections.items()}
        relocations, report = {section: section.relocations for section in sections}, Report()
        image = patched_image(file.modules, addresses, relocations, self.architecture, report)
        image.kind, image.dynamic = "shared", file.dynamic._replace(soname=file.name)
        image.exports, image.relocations = file.exports, relocations
        if problem := report.diagnostics[0].message if report.errors else self.space.refuse_library(image):
            raise LoadError("bad-library", f"{file.name}: {problem}")
        self._copy(image)
        loaded = Loaded(image, start, start + size, is_global=False)
        self.target.libraries = self.target.libraries._replace(loaded=(*self.loaded, loaded))
        detail = f"{file.name} (places relocated: {len(image.patches):,})"
        self.target.tell(LoadStep("load a library", detail, loaded.start, loaded.end))
        return loaded

    def _find_room(self, name: str, size: int, align: int) -> int:
        """The highest free place."""
        if len(self.loaded) > MAX_LIBRARIES:
            raise LoadError("too-large", f"{name}: a process may have {MAX_LIBRARIES:,} libraries")
        bottom, top = self.space.library_area
        for other in sorted(self.loaded[1:], key=lambda each: -each.start):
            if (top - size) // align * align >= other.end:
                break
            top = other.start
        start = (top - size) // align * align
        if start <= max(bottom - 1, PROGRAM_HANDLE):
            raise LoadError("too-large", f"{name}: there is no room left in memory for this library")
        return start

    def _copy(self, image: Image) -> None:
        if self.architecture.page_bits:
            self.target.map(*section_regions(image, 1 << self.architecture.page_bits))
        else:
            for placed in image.sections:
                self.target.map(
                    Region(image.name, placed.address, placed.end, "rwx", traits=placed.section.traits)
                )
        for placed in image.sections:
            self.target.clear(placed.address, placed.section.size)
        for address, data in contents_of(image, self.architecture.unit_bytes):
            self.target.poke(address, data)

    def _queue_initialisers(self, image: Image) -> None:
        size, libraries = self.architecture.word_units, self.target.libraries
        routines = [
            int.from_bytes(self.target.peek(address, size), image.byte_order)
            for placed in image.sections
            if placed.section.name.startswith(".init_array")
            for address in range(placed.address, placed.end - size + 1, size)
        ]
        self.target.libraries = libraries._replace(initialisers=(*libraries.initialisers, *routines))

    # Binding

    def _bind(self, user: Image, slots: Iterable[tuple[Section, Relocation]], is_lazy: bool) -> list[Binding]:
        bindings = []
        for section, slot in slots:
            provider, address = self._resolve(user, slot.target)
            place = user.section_addresses[section] + slot.offset
            before = self.target.peek(place, slot.type.size)
            name = slot.target.name if slot.target else ""
            try:
                after = patched(before, user.byte_order, slot, address, place)
            except Mistake as mistake:
                message = f"{user.name}: cannot bind `{name}`: {mistake.diagnostic.message}"
                raise LoadError("out-of-reach", message) from None
            self.target.poke(place, after)
            bindings.append(Binding(name, user.name, provider, place, address, before, after, is_lazy))
            found = f"{self.architecture.hex(address)} in {provider}" if provider else "0, as it is weak"
            detail = f"{user.name}'s {name} = {found}: {user.word_text(before)} -> {user.word_text(after)}"
            self.target.tell(LoadStep("bind", detail, place, place + slot.type.size))
        libraries = self.target.libraries
        self.target.libraries = libraries._replace(bindings=(*libraries.bindings, *bindings))
        return bindings

    def _resolve(self, user: Image, wanted: Symbol | Section | None) -> tuple[str, int]:
        """The name of the file that defines it, and its address."""
        if not isinstance(wanted, Symbol):
            raise LoadError("bad-library", f"{user.name} is damaged: an import has no name")
        missing: list[LoadError] = []
        if found := self._look_up(wanted.name, wanted.version, self._scope(user, missing)):
            return found[0].name, found[1]
        if wanted.binding == "weak":
            return "", 0
        if missing:
            raise missing[0]
        name = f"{wanted.name}, version {wanted.version}" if wanted.version else wanted.name
        help = "no loaded library defines it: has one changed since this was linked, or is a -l missing?"
        raise LoadError("undefined-symbol", f"{user.name}: undefined symbol: {name}", help)

    def _change(self, *changed: Loaded) -> None:
        by_image = {each.image: each for each in changed}
        loaded = tuple(by_image.get(each.image, each) for each in self.loaded)
        self.target.libraries = self.target.libraries._replace(loaded=loaded)


class DynamicLoader(_Loader):
    """The services that a running program can ask for. Make one for each request."""

    def __init__(self, process: Process) -> None:
        super().__init__(Running(process))

    def bind_stub(self, address: int, number: int | None = None) -> int:
        """Bind the routine whose stub holds `address`, or else the one of that number in the file that does.

        Returns the routine's address. Raises `LoadError`.
        """
        for each in self.loaded:
            image = each.image
            placed = image.section_at(address)
            stubs: Iterable[Lazy] = image.dynamic.lazy if image.dynamic and placed else ()
            for stub in stubs:
                if stub.number == number or (number is None and placed and stub.section is placed.section):
                    return self._bind(image, [stub[:2]], is_lazy=True)[0].target
        raise LoadError("cannot-bind", "the loader was asked to bind a routine, but not by a stub")

    def open(self, name: str, *, now: bool = False, is_global: bool = False) -> int:
        """`dlopen`: a handle, or 0. An empty name means the program itself."""
        if not name:
            return PROGRAM_HANDLE
        try:
            loaded = self._bring_in(self._file(name), now=now or self.space.bind_now)
        except LoadError as failure:
            self._unload_unused()
            return self._fail(str(failure))
        self._change(loaded._replace(uses=loaded.uses + 1))
        if is_global:
            names = {file.name for file in self._closure(_file_of(loaded.image), [])}
            self._change(*(each._replace(is_global=True) for each in self.loaded if each.image.name in names))
        return loaded.start

    def symbol(self, handle: int, name: str) -> int:
        """`dlsym`: an address, or 0. Handle 0 searches as the program itself would."""
        image = self.space.image
        scope = self._scope(image, []) if handle <= PROGRAM_HANDLE else None
        if scope is None:
            if (loaded := self._opened(handle)) is None:
                return 0
            image, scope = loaded.image, self._closure(_file_of(loaded.image), [])
        try:
            found = self._look_up(name, "", scope)
        except LoadError as failure:
            return self._fail(str(failure))
        if found is None:
            return self._fail(f"{image.name}: undefined symbol: {name}")
        self.target.tell(LoadStep("look up", f"{name} in {found[0].name}", found[1], found[1]))
        return found[1]

    def close(self, handle: int) -> bool:
        """`dlclose`. The last one unloads the library, unless something still depends on it."""
        loaded = self._opened(handle) if handle != PROGRAM_HANDLE else None
        if loaded:
            self._change(loaded._replace(uses=loaded.uses - 1))
            if loaded.uses == 1 and self.space.loads_on_call:
                self._reset_stubs(loaded.image.name)
            self._unload_unused()
        return handle == PROGRAM_HANDLE or loaded is not None

    def take_error(self) -> str:
        """`dlerror`: why the last request failed. Asking forgets it."""
        message = self.target.libraries.error
        self._fail("")
        return message

    def next_initialiser(self) -> int:
        """The next library constructor for the guest to call, or 0."""
        routines = self.target.libraries.initialisers
        self.target.libraries = self.target.libraries._replace(initialisers=routines[1:])
        return routines[0] if routines else 0

    def _fail(self, message: str) -> int:
        self.target.libraries = self.target.libraries._replace(error=message)
        return 0

    def _opened(self, handle: int) -> Loaded | None:
        loaded = next((each for each in self.loaded[1:] if each.start == handle and each.uses), None)
        if loaded is None:
            self._fail(f"{self.architecture.hex(handle)} is not the handle of an open library")
        return loaded

    def _reset_stubs(self, provider: str) -> None:
        kept = []
        for each in reversed(self.target.libraries.bindings):
            if each.is_lazy and each.provider == provider:
                self.target.poke(each.place, each.before)
            else:
                kept.append(each)
        self.target.libraries = self.target.libraries._replace(bindings=tuple(reversed(kept)))

    def _unload_unused(self) -> None:
        libraries = self.target.libraries
        uses: dict[str, set[str]] = {each.image.name: set() for each in self.loaded}
        for binding in libraries.bindings:
            uses[binding.user].add(binding.provider)
        for each in () if self.space.loads_on_call else self.loaded:
            uses[each.image.name].update(file.name for file in self._closure(_file_of(each.image), []))
        alive = [each.image.name for each in self.loaded if each.is_permanent or each.uses]
        for name in alive:
            alive += uses.get(name, set()).difference(alive)
        dead = [each for each in self.loaded if each.image.name not in alive]
        for each in dead:
            self.target.unmap(each.start, each.end)
            self.target.tell(LoadStep("unload", each.image.name, each.start, each.end))
        self.target.libraries = libraries._replace(
            loaded=tuple(each for each in self.loaded if each.image.name in alive),
            bindings=tuple(each for each in libraries.bindings if each.user in alive),
            initialisers=tuple(
                a for a in libraries.initialisers if not any(d.start <= a < d.end for d in dead)
            ),
        )


def _file_of(image: Image) -> _File:
    return _File(image.name, image.modules, image.dynamic or Dynamic(), image.exports)
