import pytest

pytest.register_assert_rewrite("support")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would skip for want of a peer")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _refusing_skips((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refusing_skips((yield), collector.config)


def _refusing_skips(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr[2]}"
    return report
