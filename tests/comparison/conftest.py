import pytest


@pytest.fixture(scope="module", autouse=True)
def no_forced_collections():
    """statsmodels collects all garbage in each Holm correction, which is slow in a test run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gc.collect", lambda *_: 0)
        yield
