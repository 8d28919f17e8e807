import shutil

import pytest
from support.linking import Workshop
from support.running import ROOT


@pytest.fixture
def shop(tmp_path):
    """Starts with the files of examples/linking."""
    shutil.copytree(ROOT / "examples" / "linking", tmp_path, dirs_exist_ok=True)
    return Workshop(tmp_path)
