"""Our `NamedTuple` makes what the standard one makes."""

from __future__ import annotations

import pickle
import typing

from stepdown import tuples


class Ours(tuples.NamedTuple):
    """A place."""

    line: int
    column: int | None = 1

    @property
    def below(self):
        return self._replace(line=self.line + 1)


class Standard(typing.NamedTuple):
    """A place."""

    line: int
    column: int | None = 1


def test_it_describes_itself_in_the_same_way():
    for name in ("_fields", "_field_defaults", "__match_args__", "__doc__", "__module__", "__bases__"):
        assert getattr(Ours, name) == getattr(Standard, name)
    assert typing.get_type_hints(Ours) == typing.get_type_hints(Standard)


def test_its_values_have_their_methods_and_can_be_sent_to_a_worker():
    assert repr(pickle.loads(pickle.dumps(Ours(3).below))) == "Ours(line=4, column=1)"
