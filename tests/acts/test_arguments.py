import numpy as np
import pytest

from jointnlg import acts
from jointnlg.core.errors import JointNLGError

WRONG = {
    "data must be a string or a path, not 3": lambda model, table: acts.train(3),
    "seed must be a whole number": lambda model, table: acts.train(table, seed="one"),
    "epochs must be a whole number": lambda model, table: acts.train(table, "knn", epochs=1.5),
    "model must be a string": lambda model, table: acts.train(table, 3),
    "folder must be .* not None": lambda model, table: acts.load(None),
    "outputs must be .* not None": lambda model, table: acts.score(table, None),
    "act must be a string": lambda model, table: model.generate(["f()"]),
    "top must be a whole number": lambda model, table: model.generate("f()", "two"),
    "decoding must be a dictionary": lambda model, table: model.generate("f()", decoding="beam"),
    "with names as keys": lambda model, table: model.generate("f()", decoding={1: 2}),
    "file must be .* not 1": lambda model, table: model.plot_gates("f()", 1),
    "outputs must be .* not True": lambda model, table: model.evaluate(table, outputs=True),
    "folder must be .* not 1": lambda model, table: model.save(1),
}


@pytest.fixture(scope="module")
def lookup(table):
    return acts.train(table, "lookup")


@pytest.mark.parametrize("message", WRONG)
def test_an_argument_of_the_wrong_type_is_named(lookup, table, message):
    with pytest.raises(JointNLGError, match=message):
        WRONG[message](lookup, table)


def test_a_numpy_integer_counts_as_a_whole_number(lookup, table):
    assert lookup.evaluate(table, seed=np.int64(1)) == lookup.evaluate(table, seed=1)
