"""What counts as going wrong, besides an exception."""

import re

# How stepdown reports an exception that it has only caught at the top.
GAVE_UP = re.compile(r"error\[too-large\]: this input|Traceback \(most|is too large, or nests too deeply")


class Finding(BaseException):
    """Not an `Exception`, so that nothing in stepdown takes it for a failure of its own."""
