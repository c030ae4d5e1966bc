import gc
import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import jointnlg
from jointnlg.cli import main
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.parsing import Parser
from jointnlg.runs import folders

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The two workers fill two cores, so the numerical libraries that they start get one thread each.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# With every library imported, the collector's frequent passes cost more than they free.
gc.set_threshold(50_000, 20, 20)
# Some measures and baselines serve both the benchmarks and the tests.
sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))

NEURAL = find_spec("torch") is not None
collect_ignore = (
    [] if NEURAL else ["realisers/test_sclstm.py", "agents/test_ppo.py", "acts/test_models.py"]
)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """Without the extra `neural`, a test that turns out to need it is skipped."""
    report, error = (yield), call.excinfo and call.excinfo.value
    missing = isinstance(error, ModuleNotFoundError) and error.name in (
        "stable_baselines3",
        "sb3_contrib",
    )
    if not NEURAL and (missing or "jointnlg[neural]" in str(error)):
        report.outcome, report.longrepr = "skipped", (__file__, 0, "it needs the extra `neural`")
    return report


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """Empty at the start of a test run, and shared by its processes."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    os.environ["JOINTNLG_CACHE"] = str(folder)
    return folder


@pytest.fixture(scope="session", autouse=True)
def reports_without_figures():
    """Figures are most of a small comparison's cost, and have a test of their own."""

    def none(*_):
        return dict.fromkeys(("curves", "tradeoff"), ("data:,", "data:,"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("jointnlg.comparison.report._write_figures", none)
        yield


def shared(name):
    folder = Path(os.environ.get("JOINTNLG_DATA", "../shared/data"), name).resolve()
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("JOINTNLG_REQUIRE_DATA") else pytest.skip
        stop(f"there is no {folder}: set JOINTNLG_DATA to the folder that holds {name}")
    return folder


@pytest.fixture(scope="session")
def scout():
    return shared("scout")


@pytest.fixture(scope="session")
def r2r():
    return shared("r2r")


@pytest.fixture(scope="session")
def sail():
    return shared("sail")


@pytest.fixture(scope="session")
def sail_followers():
    return shared("sail-followers")


@pytest.fixture(scope="session")
def rnnlg():
    return shared("rnnlg/data/original")


@pytest.fixture(scope="session")
def knn_outputs():
    return shared("rnnlg-outputs")


@pytest.fixture(scope="session")
def grammar():
    return builtin_grammar()


@pytest.fixture(scope="session")
def parser(grammar):
    return Parser(grammar)


@pytest.fixture(scope="session")
def env():
    return NavigateEnv("hmm")


@pytest.fixture(scope="session")
def run_folder(cache_folder):
    """A short run of the HMM, with default settings otherwise. Tests only read it."""
    with FileLock(f"{cache_folder}.lock"):
        jointnlg.train("hmm", episodes=600, out=cache_folder.parent / "hmm", resume=True)
    return cache_folder.parent / "hmm"


@pytest.fixture
def plain_curves(monkeypatch):
    """A run's curve.png gets the points of its lines and no picture, which is most of a save."""

    def points(figure, kind):
        return repr([line.get_xydata().tolist() for a in figure.axes for line in a.lines]).encode()

    real = folders.write_run

    def write_run(record, folder):
        with monkeypatch.context() as patch:
            patch.setattr("jointnlg.core.plotting.image", points)
            real(record, folder)

    for module in ("run", "training"):
        monkeypatch.setattr(f"jointnlg.runs.{module}.write_run", write_run)


@pytest.fixture
def cli(capsys):
    """Runs a command, and gives its exit status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
