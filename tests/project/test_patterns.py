"""Regular expressions must work on every Python 3.11, and Debian 12 ships 3.11.2.

Before 3.11.5, `(?:...)*+` keeps the characters that its last, failed turn consumed. An atomic group,
`(?>...)*+`, means the same and gives them back.
"""

import re

from support.running import ROOT


def opening_of(text, closing):
    depth = 0
    for bracket in reversed(list(re.finditer(r"\\.|[()]", text[: closing + 1]))):
        depth += {")": 1, "(": -1}.get(bracket[0], 0)
        if depth == 0:
            return bracket.start()
    raise AssertionError("unbalanced brackets")


def test_a_group_that_repeats_possessively_is_atomic():
    groups = [
        (path.name, text[opening_of(text, found.start()) : found.end()])
        for path in (ROOT / "src").rglob("*.py")
        for text in [path.read_text("utf-8")]
        for found in re.finditer(r"(?<!\\)\)[*+?]\+", text)
    ]
    assert groups
    assert [each for each in groups if not each[1].startswith("(?>")] == []
