"""What dynamic linking adds: a linked file's needs, and the loader's record of one process."""

from __future__ import annotations

from stepdown.objects.image import Image
from stepdown.objects.model import Relocation, Section
from stepdown.tuples import NamedTuple


class Lazy(NamedTuple):
    """An imported routine that is bound at its first call. Until then its slot leads to the loader.

    `slot` is the relocation in `section` that binding applies. `number` is what the stub tells the
    loader, on a machine whose stubs are not told apart by their addresses.
    """

    section: Section
    slot: Relocation
    number: int = 0


class Dynamic(NamedTuple):
    """What a linked file tells the dynamic loader, beyond its symbols and the relocations that are left."""

    soname: str = ""
    needed: tuple[str, ...] = ()
    lazy: tuple[Lazy, ...] = ()
    versions: tuple[str, ...] = ()  # those that it defines
    needed_versions: tuple[tuple[str, str], ...] = ()  # a library's soname, and a version it must define


class Loaded(NamedTuple):
    """The program or a library, in memory from `start` up to `end`. `uses` counts unclosed `dlopen`s."""

    image: Image
    start: int
    end: int
    is_global: bool = True  # others may bind to its symbols
    uses: int = 0
    is_permanent: bool = False


class Binding(NamedTuple):
    """The loader wrote `after` at `place`, so that `user` reaches `symbol` at `target` in `provider`."""

    symbol: str
    user: str
    provider: str
    place: int
    target: int
    before: bytes
    after: bytes
    is_lazy: bool  # until then, the place led to the loader


class Libraries(NamedTuple):
    """All that the dynamic loader knows about one process. It is replaced, never changed."""

    loaded: tuple[Loaded, ...]
    bindings: tuple[Binding, ...] = ()
    initialisers: tuple[int, ...] = ()  # routines that are still to be called, in order
    error: str = ""  # for `dlerror`

    def __deepcopy__(self, memo: object) -> Libraries:
        return self
