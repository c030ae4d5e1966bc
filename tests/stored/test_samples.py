"""What any release has stored still opens, and gives what it gave then.

corrected.json replaces the dialogues in which a release made an untrue reference possible.
"""

import json
import zipfile
from pathlib import Path

import pytest
from readings import readings


@pytest.mark.parametrize("name", readings())
@pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parent.glob("version-*.zip")), ids=lambda path: path.stem
)
def test_a_stored_sample_opens(sample, name, tmp_path, monkeypatch):
    with zipfile.ZipFile(sample) as file:
        file.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    corrected = json.loads(sample.with_name("corrected.json").read_text()).get(sample.stem, {})
    expected = json.loads(Path("expected.json").read_text()) | corrected
    assert readings()[name]() == expected[name]
