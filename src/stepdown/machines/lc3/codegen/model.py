"""The sizes of C's types. Memory has no bytes, so a `char` is a word; the low word of a number is first."""

from stepdown.compiler.model import DataModel, FloatFormat, Scalar

MODEL = DataModel(
    name="the LC-3",
    byte_order="little",
    word_bits=16,
    char=Scalar(16, 1),
    char_is_signed=True,
    short=Scalar(16, 1),
    int=Scalar(16, 1),
    long=Scalar(32, 1),
    long_long=Scalar(64, 1),
    pointer=Scalar(16, 1),
    float=FloatFormat(32, 1, 24, 128, has_infinity=True),
    double=FloatFormat(64, 1, 53, 1024, has_infinity=True),
    max_object_size=2**15 - 1,
    macros=(("__lc3__", "1"),),
)
