"""An object program's records, field by field, for `dump`."""

from __future__ import annotations

from stepdown.machines.sic.relocations import half_bytes_of, sign_of
from stepdown.objects.model import ObjectFile
from stepdown.objects.tables import Table


def describe(modules: list[ObjectFile]) -> list[Table]:
    return [
        Table(f"Records of {each.name}", ("record", "address", "meaning"), _rows(each)) for each in modules
    ]


def _rows(module: ObjectFile) -> list[tuple[str, str, str]]:
    (section,) = module.sections

    def address(offset: int) -> str:
        return f"{(section.address or 0) + offset:06X}"

    kind = "relocatable" if section.address is None else "absolute"
    rows = [("header", address(0), f"{module.name}, {section.size:X} (hex) bytes, {kind}")]
    symbols = [each for each in module.symbols.values() if each.name != module.name]
    rows += [("define", address(each.value), each.name) for each in symbols if each.is_defined]
    rows += [("refer", "", each.name) for each in symbols if not each.is_defined]
    rows += [
        ("text", address(each.offset), f"{each.size} byte{'s' * (each.size != 1)}")
        for each in section.placements
    ]
    for offset, type, target, _, _ in section.relocations:
        change = f"{'add' if sign_of(type) > 0 else 'subtract'} {target.name if target else 0}"
        rows.append(("modification", address(offset), f"{change} in {half_bytes_of(type)} half-bytes"))
    return [*rows, ("end", *((address(module.entry.value), "start here") if module.entry else ("", "")))]
