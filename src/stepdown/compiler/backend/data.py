"""Break static data into what assemblers have directives for: zeros, numbers and addresses."""

from __future__ import annotations

from stepdown.compiler.backend.target import Datum, Numbers, Target, Zeros, in_memory_order
from stepdown.compiler.ir import Address, Global
from stepdown.compiler.memory import size_of


def data_of(variable: Global, target: Target) -> list[Datum]:
    data: list[Datum] = []
    end = 0
    for offset, value in variable.contents:
        if offset > end:
            data.append(Zeros(offset - end))
        end = offset + size_of(value.type, target.model)
        if isinstance(value, Address):
            data.append(value)
            continue
        bits = min(value.type.bits, target.model.word_bits)
        is_plain = bits == value.type.bits and not value.type.is_float
        words = [value] if is_plain else in_memory_order(target.split(value), target.model)
        numbers = [each.unsigned for each in words]
        if data and isinstance(data[-1], Numbers) and data[-1].bits == bits:
            data[-1].values.extend(numbers)
        else:
            data.append(Numbers(bits, numbers))
    return [*data, Zeros(variable.size - end)] if variable.size > end else data
