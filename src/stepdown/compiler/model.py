"""A target's data model: all that the front end knows about a machine. With it, sums at a given width."""

from __future__ import annotations

import builtins
from typing import Literal

from stepdown.tuples import NamedTuple


class Scalar(NamedTuple):
    bits: int
    align: int  # in address units


class FloatFormat(NamedTuple):
    """A binary floating-point type. `fraction_bits` counts the leading one."""

    bits: int
    align: int
    fraction_bits: int
    max_exponent: int  # as FLT_MAX_EXP
    has_infinity: bool


class DataModel(NamedTuple):
    """`char` is one address unit, so `sizeof` counts addresses. A type the target cannot hold is `None`.

    On every target the variable arguments of a call lie in ascending memory, each rounded up to
    whole words and aligned as its type is, so `va_arg` is pointer arithmetic.
    """

    name: str
    byte_order: Literal["little", "big"]
    word_bits: builtins.int
    char: Scalar
    char_is_signed: bool
    short: Scalar
    int: Scalar
    long: Scalar
    long_long: Scalar | None
    pointer: Scalar
    float: FloatFormat | None
    double: FloatFormat | None  # also `long double`
    max_object_size: builtins.int
    macros: tuple[tuple[str, str], ...] = ()  # predefined, such as `__mips__`


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def wrap(value: int, bits: int, is_signed: bool) -> int:
    """What is left of `value` in an integer of that width."""
    bias = is_signed << bits - 1
    return (value + bias) % (1 << bits) - bias


def quotient(a: int, b: int) -> int:
    """C rounds a quotient toward zero."""
    return a // b if (a < 0) == (b < 0) else -(-a // b)
