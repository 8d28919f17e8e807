"""Test one submission from Python. Keyword arguments are a spec's keys, with `_` for `-`."""

from __future__ import annotations

import json
from collections.abc import Mapping

from stepdown.grader.building import Builder
from stepdown.grader.grading import attempt
from stepdown.grader.matching import as_text
from stepdown.grader.reading import read_spec
from stepdown.grader.reports.text import details
from stepdown.grader.spec import VERSION
from stepdown.grader.submissions import Submission
from stepdown.grader.trial import Trial
from stepdown.grader.values import RESULT, Block, Number, Pointer, Text, Value, ValueReader
from stepdown.source.text import Source


class Ran:
    """A run that passed its test, for further assertions. `ran["$v0"]` is the signed word at any place."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    @property
    def stdout(self) -> str:
        return as_text(self.trial.process.host.stdout)

    @property
    def status(self) -> int:
        return self.trial.stop.status

    @property
    def steps(self) -> int:
        return self.trial.steps

    @property
    def result(self) -> int | None:
        value = self.trial.observe(RESULT, Number(0))
        return value.value if isinstance(value, Number) else None

    def __getitem__(self, place: str) -> int:
        value = self._read(place, Number(0))
        assert isinstance(value, Number)
        return value.value

    def words(self, place: str, count: int) -> list[int]:
        """At a label or address, or where a register points."""
        value = self._read(place, Block((Number(0),) * count))
        return (
            [each.value for each in value.items if isinstance(each, Number)]
            if isinstance(value, Block)
            else []
        )

    def text(self, place: str) -> str:
        value = self._read(place, Text(b""))
        return as_text(value.data) if isinstance(value, Text) else ""

    def _read(self, text: str, shape: Value) -> Value:
        guest = self.trial.guest
        place = ValueReader(guest.process.architecture).place(text)
        value = guest.observe(
            place, shape if place.is_memory or isinstance(shape, Number) else Pointer(shape)
        )
        return value.target if isinstance(value, Pointer) else value


class Bench:
    """`keys` are those at the top of a spec. Files that they name are relative to the file `beside`."""

    def __init__(self, submission: Submission, beside: str = "", **keys: object) -> None:
        self.submission = submission
        self.keys = keys
        self._name = f"{beside} (as a spec)"
        self._builder: Builder | None = None

    def check(self, **test: object) -> Ran | None:
        """Run one test, and raise `AssertionError` if it fails. A wrong key raises `BuildError`.

        Gives None for a test that only looks at files that were handed in.
        """
        __tracebackhide__ = True
        lines = [f"version = {VERSION}", *_pairs(self.keys), "[[test]]", *_pairs(test)]
        spec = read_spec(Source(self._name, "\n".join(lines)))
        same = self._builder and self._builder.spec._replace(tests=spec.tests, paths=spec.paths) == spec
        if not (self._builder and same and self._builder.spec.tests[0].link == spec.tests[0].link):
            self._builder = Builder(spec, self.submission)
        verdict, trial = attempt(self._builder, spec.tests[0])
        if not verdict.passed:
            raise AssertionError(details(verdict))
        return Ran(trial) if trial else None


def _pairs(keys: Mapping[str, object]) -> list[str]:
    return [f"{key.replace('_', '-')} = {_toml(value)}" for key, value in keys.items()]


def _toml(value: object) -> str:
    """Going through text gives keyword arguments the checks and messages of a spec."""
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{_toml(str(key))} = {_toml(each)}' for key, each in value.items())} }}"
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, bytes):
        return _toml({"hex": value.hex()})
    if isinstance(value, int | float):
        return repr(value).lower()
    return json.dumps(str(value), ensure_ascii=False).replace("\x7f", "\\u007f")
