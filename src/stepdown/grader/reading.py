"""Read a spec. A `BuildError` has all its mistakes, each at its place.

A test's key may also stand at the top of the file, where it holds for every test that lacks it.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, get_args

from stepdown import machines
from stepdown.grader.assertions import Assertions, counts
from stepdown.grader.reference import complete
from stepdown.grader.spec import VERSION, Cost, Ending, File, Spec, Test
from stepdown.grader.supplies import Supplies
from stepdown.grader.values import Place, Value, ValueReader, real
from stepdown.machines.settings import Settings, parse_device
from stepdown.source.files import read_source
from stepdown.source.suggest import did_you_mean
from stepdown.source.text import Source
from stepdown.source.toml import Node, read_toml
from stepdown.toolchain.c_linking import C_LIBRARY_NAMES
from stepdown.toolchain.project import Readers

Nodes = dict[str, Node]

IGNORABLE = ("spaces", "trailing-spaces", "case", "punctuation")

_NOT_FROM_PROJECT = ("include-paths", "library-paths", "device-delay")
_SPEC_KEYS = ("version", "test", "title", "sources", "includes", "reference")
_BUDGETS = ("build-seconds", "total-seconds")
_STARTS = ("call", "trap", "interrupt")
_SET_UP = ("link", "stdin", "args", "files", "device-delay", "seed", "fill", "after", "data", "set")
_INHERITED = (*_SET_UP, *_STARTS, "arguments", "stop-at", "stop-visit", "stop-after")  # through `like`
_MERGED = ("files", "data", "set", "expect")  # tables, whose entries add to those that a test inherits
_ABOUT_FILES = {"name", "points", "hidden", "submitted", "ignore", "tolerance"}  # these need no program
_NEEDS = {
    "arguments": ("call",),
    "returns": ("call",),
    "stop-visit": ("stop-at",),
    "keeps-convention": _STARTS,
}


def read_spec(given: str | os.PathLike[str] | Source) -> Spec:
    """Files that it names are relative to it. Its reference solution, if it has one, is run now."""
    source = given if isinstance(given, Source) else read_source(os.fspath(given))
    root = read_toml(source, VERSION)
    with root.checking():
        root.table(required=["machine"])["machine"].text(machines.names())
    root.report.raise_if_failed()
    reader = _Reader(root, source.name)
    spec, reference = reader.spec(), reader.reference()
    root.report.raise_if_failed()
    spec = complete(spec, reference, reader.test_nodes)
    return spec._replace(paths=(source.name, *reader.supplies.paths))


class _Reader:
    def __init__(self, root: Node, path: str) -> None:
        self.root, self.path = root, path
        self.machine = machines.get(root.table()["machine"].text())
        self.supplies = Supplies(os.path.dirname(path))
        self.values = ValueReader(self.machine.architecture)
        self.assertions = Assertions(self.values, self.supplies, self.machine.name)
        self.test_nodes: list[Node] = []
        self._setting_readers = self._settings_by_key()
        self._test_readers = self._tests_by_key()
        self._test_keys = [*self._test_readers, *_MERGED, *Assertions.KEYS, "trap", "interrupt"]
        self.top_keys = [*_SPEC_KEYS, *_BUDGETS, *self._setting_readers, *self._test_keys]
        self._top = root.table(self.top_keys)
        self._earlier: dict[str, list[Nodes]] = {}

    def spec(self) -> Spec:
        readers: dict[str, Callable[[Node], object]] = {
            "title": Node.text,
            "sources": _texts,
            "includes": self.supplies.files,
            **dict.fromkeys(_BUDGETS, _seconds),
        }
        picklable = (dict(each) if isinstance(each, Mapping) else each for each in Settings())
        settings = Settings._make(picklable)._replace(**_fields(self._top, self._setting_readers))
        tests = []
        with self.root.checking():
            listed = self._top.get("test")
            if not (listed and isinstance(listed.value, list) and listed.value):
                help = "begin each with a line [[test]], in two pairs of brackets"
                raise (listed or self.root).mistake("a spec needs at least one test", help, at_key=True)
            self.test_nodes = listed.items()
        for number, node in enumerate(self.test_nodes, 1):
            with node.checking():
                tests.append(self._test(node, number))
        title = os.path.splitext(os.path.basename(self.path))[0]
        return Spec(title, settings, tuple(tests))._replace(**_fields(self._top, readers))

    def reference(self) -> tuple[File, ...]:
        files: tuple[File, ...] = _fields(self._top, {"reference": self.supplies.files}).get("reference", ())
        return files

    def _settings_by_key(self) -> dict[str, Callable[[Node], object]]:
        """As in a project file, but for what would reach the disk while a submission is built or run."""
        readers = Readers(self.root, "").by_key()
        return {key: read for key, read in readers.items() if key not in _NOT_FROM_PROJECT} | {
            "libraries": lambda node: _texts(node, C_LIBRARY_NAMES),
            "devices": lambda node: {
                each.parsed(parse_device, key=True): each.text() for each in node.table().values()
            },
        }

    def _tests_by_key(self) -> dict[str, Callable[[Node], object]]:
        flags = ("hidden", "keeps-convention", "no-stray-writes", "no-warnings", "reads-all-input", "check")
        return {
            **dict.fromkeys(flags, Node.flag),
            **dict.fromkeys(("call", "after", "stop-at"), Node.text),
            **dict.fromkeys(
                ("seed", "device-delay", "stop-after", "max-output", "max-system-calls"), Node.integer
            ),
            **dict.fromkeys(("stop-visit", "max-steps", "max-memory"), lambda node: node.integer(1)),
            **dict.fromkeys(("points", "tolerance"), _amount),
            "max-seconds": _seconds,
            "link": self.supplies.files,
            "forbid": lambda node: frozenset(map(self._mnemonic, _listed(node))),
            "stdin": self.supplies.content,
            "args": lambda node: tuple(each.text() for each in node.items()),
            "fill": self._fill,
            "arguments": self.values.arguments,
            "ends": lambda node: _texts(node, get_args(Ending)),
            "ignore": lambda node: frozenset(_texts(node, IGNORABLE)),
            "call-counts": counts,
            "preserves": lambda node: tuple(each.parsed(self.values.place) for each in _listed(node)),
            "cost": _cost,
        }

    def _test(self, node: Node, number: int) -> Test:
        own = node.table(["name", "like", *self._test_keys])
        name = own["name"].text() if "name" in own else f"test {number}"
        if name in self._earlier:
            raise own.get("name", node).mistake(f"there is already a test called `{name}`")
        layers = [*(self._earlier[own["like"].text(self._earlier)] if "like" in own else ()), own]
        self._earlier[name] = [{key: each[key] for key in _INHERITED if key in each} for each in layers]
        layers.insert(0, {key: each for key, each in self._top.items() if key in self._test_keys})
        nodes = {key: each for layer in layers for key, each in layer.items()}
        _check_combinations(own, nodes)
        tables = {
            key: {name: each for layer in layers if key in layer for name, each in layer[key].table().items()}
            for key in _MERGED
        }
        test = Test(name)._replace(**_fields(nodes, self._test_readers))
        test = test._replace(
            files=tuple(File(name, self.supplies.content(each)) for name, each in tables["files"].items()),
            data=tuple(map(self._datum, tables["data"].values())),
            set=tuple(map(self._setting, tables["set"].values())),
        )
        if "trap" in nodes:
            test = test._replace(handler=("trap", nodes["trap"].integer(0, 255)))
        elif "interrupt" in nodes:
            test = test._replace(handler=("interrupt", nodes["interrupt"].integer(0, 255)))
        test = self.assertions.added_to(test, nodes, tables["expect"], has_reference=bool(self.reference()))
        only_reads = {each.kind for each in test.outputs} == {"submitted"} and own.keys() <= _ABOUT_FILES
        return test._replace(runs=test.is_routine or not only_reads)

    def _datum(self, node: Node) -> tuple[str, Value]:
        if node.parsed(self.values.place, key=True) != Place(node.name, "label", node.name):
            raise node.mistake(f"`{node.name}` cannot name data", "choose a name like a label", at_key=True)
        return node.name, self.values.value(node)

    def _setting(self, node: Node) -> tuple[Place, Value]:
        place = node.parsed(self.values.place, key=True)
        return place, self.values.value_for(place, node)

    def _fill(self, node: Node) -> int | str:
        highest = (1 << self.machine.architecture.word_bits) - 1
        return node.text(["random"]) if isinstance(node.value, str) else node.integer(0, highest)

    def _mnemonic(self, node: Node) -> str:
        name, known = node.text(), [each.lower() for each in self.machine.mnemonics()]
        if name.lower() not in known:
            message = f"{self.machine.title} has no instruction `{name}`"
            raise node.mistake(message, did_you_mean(name, known))
        return name.lower()


def _fields(nodes: Nodes, readers: dict[str, Callable[[Node], object]]) -> dict[str, Any]:
    fields = {}
    for key, node in nodes.items():
        if key in readers:
            with node.checking():
                fields[key.replace("-", "_")] = readers[key](node)
    return fields


def _check_combinations(own: Nodes, nodes: Nodes) -> None:
    for rivals in (_STARTS, ("stop-at", "stop-after")):
        if len(given := [key for key in rivals if key in nodes]) > 1:
            message = f"a test cannot have both `{given[0]}` and `{given[1]}`"
            raise nodes[given[1]].mistake(message, at_key=True)
    for key, needed in _NEEDS.items():
        if key in own and not any(each in nodes for each in needed):
            help = "a whole program's command line is `args`" * (key == "arguments")
            raise own[key].mistake(f"`{key}` needs `{needed[0]}`", help, at_key=True)


def _listed(node: Node) -> list[Node]:
    return [node] if isinstance(node.value, str) else node.items()


def _texts(node: Node, choices: tuple[str, ...] | None = None) -> tuple[str, ...]:
    return tuple(each.text(choices) for each in _listed(node))


def _amount(node: Node, lowest: float = 0) -> float:
    if not lowest <= (number := real(node)) <= 1e6:
        raise node.mistake(f"`{node.name}` must be between {lowest} and 1,000,000")
    return number


def _seconds(node: Node) -> float:
    return _amount(node, 0.01)


def _cost(node: Node) -> Cost:
    keys = node.table(Cost._fields, required=["full"])
    measure = keys["measure"].text(["steps", "cycles"]) if "measure" in keys else "steps"
    full = keys["full"].integer()
    return Cost(measure, full, keys["zero"].integer(full + 1) if "zero" in keys else full + 1)
