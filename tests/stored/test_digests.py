"""The released tasks give the same dialogues, rewards and policies as they were recorded with."""

import json

import pytest
from digests import CASES, RECORD


@pytest.mark.parametrize("name", CASES)
def test_a_released_task_behaves_as_recorded(name):
    assert CASES[name]() == json.loads(RECORD.read_text())[name]
