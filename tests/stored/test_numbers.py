"""Actions and the values of variables keep the numbers that commit af1f6a7 gave them.

``numbers-2.json`` lists that commit's ``vocabulary.actions`` and ``vocabulary.variables``.
"""

import json
from pathlib import Path

import pytest

from jointnlg.envs.navigate import NavigateEnv

RELEASED = json.loads(Path(__file__).with_name("numbers-2.json").read_text())


@pytest.mark.parametrize("task", RELEASED)
def test_each_number_means_what_it_meant(task):
    now, old = NavigateEnv("hmm", task).vocabulary, RELEASED[task]
    assert list(now.actions) == old["actions"]
    assert [(name, list(each)) for name, each in now.variables.items()] == [
        *old["variables"].items()
    ]
