"""`typing.NamedTuple`, without the cost of its annotations.

`typing` compiles each field's annotation as the class is made. A run makes some seventy such classes, so
that took a tenth of the time of a short one. This makes the same `collections.namedtuple`, and leaves
the annotations as text. A type checker sees the original.
"""

from __future__ import annotations

from collections import namedtuple
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class _TupleMaker(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = type(name, (), body).__annotations__  # from Python 3.14 they need not be in `body`
            made = namedtuple(name, fields, defaults=[body[each] for each in fields if each in body])
            made.__annotations__ = fields
            for key in body.keys() - fields.keys():
                setattr(made, key, body[key])
            return made

    class NamedTuple(metaclass=_TupleMaker):
        pass
