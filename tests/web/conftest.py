import pytest

from stepdown.web.server import BUNDLE


@pytest.fixture(scope="session")
def bundle():
    if not (BUNDLE / "main.js").exists():
        pytest.skip("the workbench's page has not been bundled; that needs Node.js (make page)")
