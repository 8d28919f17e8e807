"""One page's workbench. Requests and answers are plain JSON values, so any transport can carry them."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from stepdown import BuildError, machines
from stepdown.debugger import Session
from stepdown.debugger.checking import CHECKED_STEPS
from stepdown.source.diagnostics import Diagnostic, Mistake
from stepdown.source.render import as_json
from stepdown.toolchain.plugins import blame
from stepdown.web import explaining, stages
from stepdown.web.console import Keyboard, RestingHost
from stepdown.web.folder import Folder
from stepdown.web.messages import Answer, Fields, refusal
from stepdown.web.run import Run
from stepdown.web.sources import Made, Sources, in_force
from stepdown.web.values import Place


class RequestFailed(Exception):
    """Its text is for the user."""


class Workbench:
    """Holds the last program that built, and one run. Only `interrupt` is safe from another thread."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._made: Made | None = None
        self._run: Run | None = None
        self._methods: dict[str, Callable[[Fields], object]] = {
            "folder": lambda _: folder.describe(),
            "read": lambda asked: self._same_folder(asked).read(asked.get("path", str)),
            "version": lambda asked: self._same_folder(asked).version(asked.get("path", str)),
            "save": self._save,
            "machines": lambda _: list(map(_machine, machines.names())),
            "vocabulary": _vocabulary,
            "build": self._build,
            "stages": lambda asked: stages.stages(self._made, asked.each("stages", str)),
            "explain": self._explain,
            "grade": self._grade,
            "start": self._start,
            "breakpoints": lambda asked: self.run.set_breakpoints(asked.parts("breakpoints")),
            "look": self._then_look(lambda _: None),
            "move": self._then_look(lambda asked: self.run.move(asked)),
            "seek": self._then_look(lambda asked: self.run.seek(asked.get("step", int))),
            "set": self._then_look(lambda asked: self.run.set(_place(asked), asked.get("value", str))),
            "last_write": lambda asked: self.run.last_write(_place(asked)),
        }

    def answer(self, method: str, parameters: object) -> object:
        """Raises `RequestFailed`."""
        try:
            if method not in self._methods:
                raise refusal(f"there is no request called `{method}`")
            return self._methods[method](Fields(parameters))
        except (BuildError, Mistake) as failure:
            first = failure.diagnostic if isinstance(failure, Mistake) else failure.diagnostics[0]
            raise RequestFailed(_in_one_line(first)) from None
        except OSError as problem:
            raise RequestFailed(f"input or output failed: {problem}") from None
        except (MemoryError, RecursionError):
            raise RequestFailed("this is too large, or nests too deeply") from None
        except Exception as problem:
            if diagnostic := blame(problem):
                raise RequestFailed(_in_one_line(diagnostic)) from None
            raise

    def interrupt(self) -> None:
        """End a long search of the past."""
        if run := self._run:
            run.session.interrupt()

    def close(self) -> None:
        if self._run:
            self._run.session.close()
        self._run = None

    @property
    def run(self) -> Run:
        if self._run is None:
            raise refusal("the program is not running", "press Stop, then Run")
        return self._run

    def _same_folder(self, asked: Fields) -> Folder:
        """A page can outlive its server, and the next may have opened another folder at the same address."""
        if asked.get("folder", str) != os.getcwd():
            raise refusal("this page is for a folder that is no longer open", "reload it")
        return self.folder

    def _save(self, asked: Fields) -> str | None:
        path, text, version = asked.get("path", str), asked.get("text", str), asked.optional("version", str)
        return self._same_folder(asked).save(path, text, version)

    def _sources(self, asked: Fields) -> Sources:
        return Sources(asked.part("program"), self.folder)

    def _spec(self, asked: Fields) -> str:
        return self.folder.checked(asked.get("spec", str))

    def _grade(self, asked: Fields) -> Answer:
        from stepdown.web.testing import run_tests

        return run_tests(self._spec(asked), self._sources(asked))

    def _explain(self, asked: Fields) -> list[Answer]:
        if asked.flag("isNext") and self._run:
            return explaining.explain_next(self._run.session.built, self._run.session.process)
        address, lines = asked.optional("address", int), set(asked.each("lines", str))
        return explaining.explain_selection(self._made.built, address, lines) if self._made else []

    def _build(self, asked: Fields) -> Answer:
        """A program that does not build is an answer like any other."""
        sources = None
        try:
            sources = self._sources(asked)
            self._made = made = sources.make()
        except BuildError as failure:
            machine = None
            with suppress(BuildError):
                machine = sources and sources.machine_name
            return {
                "isBuilt": False,
                "machine": machine,
                "diagnostics": list(map(as_json, failure.diagnostics)),
            }
        return {
            "isBuilt": True,
            "machine": made.built.machine.name,
            "diagnostics": list(map(as_json, made.diagnostics)),
            "dialect": made.built.image.dialect,
            "settings": in_force(made.built),
            "origins": stages.origins(made),
            "labels": stages.labels(made),
        }

    def _start(self, asked: Fields) -> Answer:
        """It builds afresh, as an included file may have changed, unless the page has only just built."""
        self.close()
        sources, keyboard, test = self._sources(asked), Keyboard(), asked.part("test")
        if test.all:
            from stepdown.web.testing import open_test

            session = open_test(self._spec(test), test.get("name", str), sources)
        else:
            self._made = made = self._made if self._made and asked.flag("isBuilt") else sources.make()
            session = Session(
                made.built,
                stdin=keyboard,
                files=partial(sources.guest_files, made.built),
                checked_steps=CHECKED_STEPS * asked.flag("checks"),
                seconds=0,
                real_clock=True,
                host_type=RestingHost,
            )
        self._run = Run(session, keyboard)
        return self._run.snapshot(asked.part("view"))

    def _then_look(self, act: Callable[[Fields], None]) -> Callable[[Fields], Answer]:
        def answer(asked: Fields) -> Answer:
            act(asked)
            return self.run.snapshot(asked.part("view"))

        return answer


def _in_one_line(diagnostic: Diagnostic) -> str:
    span, help = diagnostic.span, diagnostic.help
    return ": ".join(filter(None, (span and str(span), diagnostic.message + (help and f"; {help}"))))


def _place(asked: Fields) -> Place:
    place = asked.part("place")
    return Place(place.get("expression", str), place.get("level", int))


def _machine(name: str) -> Answer:
    machine = machines.get(name)
    options = [each._asdict() for each in machine.options]
    return {"name": name, "title": machine.title, "dialects": machine.dialects, "options": options}


def _vocabulary(asked: Fields) -> Answer:
    if (name := asked.get("machine", str)) not in machines.names():
        raise refusal(f"there is no machine called `{name}`")
    return explaining.words(machines.get(name))
