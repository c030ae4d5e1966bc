"""A run can be given to others: it names no speaker, and no folder of its author's."""

import shutil

import pytest

import jointnlg
from jointnlg.runs import training
from jointnlg.runs.paths import with_absolute_paths, with_relative_paths

PEOPLE = [f"ward{n}@hospital.example" for n in range(12)]


def all_text(folder):
    return "".join(path.read_text() for path in folder.iterdir() if path.suffix != ".png")


@pytest.fixture
def project(tmp_path, plain_curves):
    folder = tmp_path / "private home"
    (folder / "parts").mkdir(parents=True)
    (folder / "parts/shared_factor.py").write_text("def half(said):\n    return 0.5\n")
    (folder / "parts/env.toml").write_text('[reward.custom]\nhalf = "shared_factor:half"\n')
    rows = [f"{text},{name}" for name in PEOPLE for text in ("turn left", "go to the sofa")]
    chat = f"write to {PEOPLE[0]},{PEOPLE[1]}"  # which a note quotes
    (folder / "said.csv").write_text("\n".join(["text,speaker", *rows, chat]))
    return folder


def train(project):
    given = {"env": project / "parts/env.toml", "corpus": project / "said.csv"}
    return jointnlg.train("hmm", episodes=3, out=project / "run", **given)


def test_a_run_names_nobody_and_finds_its_plug_in_after_a_move(project, tmp_path):
    scores = train(project).evaluate(3)
    assert not any(
        secret in all_text(project / "run") for secret in ("hospital.ex", "private home")
    )
    moved = shutil.move(project, tmp_path / "elsewhere")
    loaded = jointnlg.load(moved / "run", allow_import=True)
    assert loaded._parts.settings.plugins()["half"].folder == str(moved / "parts")
    assert loaded.evaluate(3) == scores


def test_a_checkpoint_names_nobody_either(project, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "write_run", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(project)
    text = all_text(project / "run")
    assert "../parts" in text
    assert not any(secret in text for secret in ("hospital.ex", "private home"))


def test_a_language_models_folder_is_relative_and_its_name_on_the_hub_is_kept(tmp_path):
    local = {"realiser": {"kind": "lm", "model": str(tmp_path / "models/tiny")}}
    stored = with_relative_paths(local, tmp_path / "run")
    assert stored["realiser"]["model"] == "./../models/tiny"
    assert with_absolute_paths(stored, tmp_path / "run") == local
    hub = {"realiser": {"kind": "lm", "model": "distilbert/distilgpt2"}}
    assert with_relative_paths(hub, tmp_path) == hub == with_absolute_paths(hub, tmp_path)
