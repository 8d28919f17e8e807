"""The sizes of C's types under o32."""

from stepdown.compiler.model import DataModel, FloatFormat, Scalar

MODEL = DataModel(
    name="MIPS",
    byte_order="little",
    word_bits=32,
    char=Scalar(8, 1),
    char_is_signed=True,
    short=Scalar(16, 2),
    int=Scalar(32, 4),
    long=Scalar(32, 4),
    long_long=Scalar(64, 8),
    pointer=Scalar(32, 4),
    float=FloatFormat(32, 4, 24, 128, has_infinity=True),
    double=FloatFormat(64, 8, 53, 1024, has_infinity=True),
    max_object_size=2**31 - 1,
    macros=(("__mips__", "1"), ("__mips", "32"), ("__MIPSEL__", "1")),
)
