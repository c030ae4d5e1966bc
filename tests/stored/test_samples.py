"""What any release has stored still opens, and gives what it gave then."""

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
    assert readings()[name]() == json.loads(Path("expected.json").read_text())[name]
