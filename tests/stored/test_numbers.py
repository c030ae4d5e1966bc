"""Actions and the values of variables keep the numbers that commit af1f6a7 gave them.

``numbers-2.json`` lists that commit's ``vocabulary.actions`` and ``vocabulary.variables``.
"""

import json
from pathlib import Path

import pytest
from stored.write_numbering import NUMBERING, numbering_of

from jointnlg.envs.navigate import NavigateEnv

RELEASED = json.loads(Path(__file__).with_name("numbers-2.json").read_text())


@pytest.mark.parametrize("task", RELEASED)
def test_each_number_means_what_it_meant(task):
    now, old = NavigateEnv("hmm", task).vocabulary, RELEASED[task]
    assert list(now.actions[: len(old["actions"])]) == old["actions"]
    assert list(now.variables) == list(old["variables"])
    for name, values in old["variables"].items():
        assert list(now.variables[name][: len(values)]) == values


@pytest.mark.parametrize("task", RELEASED)
def test_what_is_new_has_its_number_written_down(task):
    """If this fails, run `python tests/stored/write_numbering.py`."""
    assert numbering_of(task) == json.loads(NUMBERING.read_text())[task]
