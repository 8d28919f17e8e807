"""The macros that describe a data model. Most have GCC's names; the standard headers build on them."""

from __future__ import annotations

import math

from stepdown.compiler.frontend.types import Float, Types


def predefined_macros(types: Types) -> dict[str, object]:
    model = types.model
    macros: dict[str, object] = {
        "__STDC__": 1,
        "__STDC_HOSTED__": 1,
        "__STDC_VERSION__": "199901L",
        "__stepdown__": 1,
        "__CHAR_BIT__": model.char.bits,
        "__ORDER_LITTLE_ENDIAN__": 1234,
        "__ORDER_BIG_ENDIAN__": 4321,
        "__BYTE_ORDER__": f"__ORDER_{model.byte_order.upper()}_ENDIAN__",
        "__SIZE_TYPE__": types.size_t,
        "__PTRDIFF_TYPE__": types.ptrdiff_t,
        "__WCHAR_TYPE__": types.int,
        "__SIZEOF_POINTER__": model.pointer.bits // model.char.bits,
    }
    if not model.char_is_signed:
        macros["__CHAR_UNSIGNED__"] = 1
    if model.int.bits == model.long.bits == model.pointer.bits == 32:
        macros["__ILP32__"] = 1
    return macros | _integer_macros(types) | _float_macros(types) | dict(model.macros)


def _integer_macros(types: Types) -> dict[str, object]:
    macros: dict[str, object] = {}
    names = [
        ("SCHAR", "", "hh"),
        ("SHRT", "", "h"),
        ("INT", "", ""),
        ("LONG", "L", "l"),
        ("LONG_LONG", "LL", "ll"),
    ]
    rows = list(zip(types.signed, names, strict=False))
    for integer, (name, suffix, _) in rows:
        macros[f"__{name}_MAX__"] = f"{integer.maximum}{suffix}"
        macros[f"__{name}_WIDTH__"] = integer.bits
        if name != "SCHAR":
            macros[f"__SIZEOF_{name.replace('SHRT', 'SHORT')}__"] = integer.size
    for bits in (8, 16, 32, 64):
        fitting = [row for row in rows if row[0].bits >= bits]
        if fitting:
            integer, (name, suffix, length) = min(
                fitting, key=lambda row: (row[0].bits, row[0] is not types.int)
            )
            macros[f"__LEAST{bits}_BASE__"] = integer.name.removeprefix("signed ")
            macros[f"__LEAST{bits}_WIDTH__"] = integer.bits
            macros[f"__LEAST{bits}_MAX__"] = f"__{name}_MAX__"
            macros[f"__LEAST{bits}_FORMAT__"] = f'"{length}"'
            unsigned = "U" * (integer.bits >= types.int.bits)
            macros[f"__LEAST{bits}_UMAX__"] = f"{2 * integer.maximum + 1}{unsigned}{suffix}"
            if integer.bits == bits:
                macros[f"__INT{bits}_MAX__"] = f"__{name}_MAX__"
                macros[f"__UINT{bits}_MAX__"] = f"__LEAST{bits}_UMAX__"
    return macros


def _float_macros(types: Types) -> dict[str, object]:
    macros: dict[str, object] = {}
    for name, prefix, suffix in (("float", "FLT", "F"), ("double", "DBL", "")):
        floating = types.named.get(name)
        if not isinstance(floating, Float):
            continue
        digits, highest = floating.format.fraction_bits, floating.format.max_exponent
        lowest, log2 = floating.min_exponent, math.log10(2)
        facts = {
            "MANT_DIG": digits,
            "DIG": int((digits - 1) * log2),
            "DECIMAL_DIG": math.ceil(1 + digits * log2),
            "MAX_EXP": highest,
            "MIN_EXP": f"({lowest})",
            "MAX_10_EXP": int(highest * log2),
            "MIN_10_EXP": f"({math.ceil((lowest - 1) * log2)})",
            "MAX": f"0x{(1 << digits) - 1:x}p{highest - digits}{suffix}",
            "MIN": f"0x1p{lowest - 1}{suffix}",
            "EPSILON": f"0x1p{1 - digits}{suffix}",
            "HAS_INFINITY": int(floating.format.has_infinity),
        }
        macros[f"__SIZEOF_{name.upper()}__"] = floating.size
        macros |= {f"__{prefix}_{fact}__": value for fact, value in facts.items()}
    return macros
