def object_machine(name: str, data: bytes) -> str | None:
    return None


def source_evidence(name: str, text: str) -> dict[str, int]:
    return {}
