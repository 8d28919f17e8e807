"""Why compiled C stops itself, on a machine with no protected memory to stop it."""

from stepdown.engine.stops import Fault


def stack_overflow() -> Fault:
    help = "does a recursion never end, or is a local array too large?"
    return Fault("stack-overflow", "the stack is full", help)


def array_too_large() -> Fault:
    return Fault(
        "stack-overflow", "there is no room for this variable-length array", "is its length negative?"
    )
