import os
from pathlib import Path

import pytest
from hypothesis import settings

import jointnlg
from jointnlg.cli import main
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.language.parsing import Parser
from jointnlg.language.space import builtin_space

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
def sail():
    return shared("sail")


@pytest.fixture(scope="session")
def rnnlg():
    return shared("rnnlg/data/original")


@pytest.fixture(scope="session")
def knn_outputs():
    return shared("rnnlg-outputs")


@pytest.fixture(scope="session")
def space():
    return builtin_space()


@pytest.fixture(scope="session")
def parser(space):
    return Parser(space)


@pytest.fixture(scope="session")
def env():
    return NavigateEnv("hmm")


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A run of the HMM with default settings. Tests only read it."""
    folder = tmp_path_factory.mktemp("runs") / "hmm"
    jointnlg.train("hmm", out=folder)
    return folder


@pytest.fixture
def cli(capsys):
    """Runs a command, and gives its exit status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
