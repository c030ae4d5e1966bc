import pytest
import trains

from jointnlg import acts


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    return trains.write(tmp_path_factory.mktemp("acts") / "trains.csv")


@pytest.fixture(scope="session")
def model_folder(table):
    """A small SC-LSTM. Tests only read it."""
    settings = {"kind": "sclstm", "hidden": 24, "embedding": 16, "learning_rate": 0.02}
    acts.train(table, settings, epochs=8, out=table.parent / "model")
    return table.parent / "model"


@pytest.fixture(scope="session")
def model(model_folder):
    return acts.load(model_folder)
