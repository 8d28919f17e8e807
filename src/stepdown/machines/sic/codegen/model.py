"""The sizes of C's types. A word may lie at any address, so nothing is aligned."""

from stepdown.compiler.model import DataModel, FloatFormat, Scalar

BOOK_FLOAT = FloatFormat(48, 1, 36, 1023, has_infinity=False)

MODEL = DataModel(
    name="SIC/XE",
    byte_order="big",
    word_bits=24,
    char=Scalar(8, 1),
    char_is_signed=True,
    short=Scalar(16, 1),
    int=Scalar(24, 1),
    long=Scalar(48, 1),
    long_long=Scalar(96, 1),
    pointer=Scalar(24, 1),
    float=BOOK_FLOAT,
    double=BOOK_FLOAT,
    max_object_size=2**20 - 1,
    macros=(("__sicxe__", "1"),),
)
