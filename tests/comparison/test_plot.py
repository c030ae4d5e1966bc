import csv
import json
import shutil

import pytest

import jointnlg
from jointnlg.runs import curves


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    jointnlg.train("hmm", episodes=4, out=(folder := tmp_path_factory.mktemp("plot") / "run"))
    return folder


@pytest.fixture
def runs(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [shutil.copytree(trained, name) for name in ("a", "_$b$", "c")]


def test_three_runs_share_a_figure(runs, cli, tmp_path, monkeypatch):
    progress = tmp_path / "c/progress.csv"
    progress.write_text("\n".join((lines := progress.read_text().splitlines())[:1] + lines[:0:-1]))
    real, drawn = curves.image, []
    monkeypatch.setattr(
        curves, "image", lambda figure, *more: drawn.append(figure) or real(figure, *more)
    )
    status, out, _ = cli("plot", *runs, "--out", "all.pdf", "--json")
    assert (status, json.loads(out)["runs"]) == (0, runs)
    assert (tmp_path / "all.pdf").read_bytes().startswith(b"%PDF")
    for run, line in zip(runs, drawn[0].axes[0].lines, strict=True):
        rows = csv.DictReader((tmp_path / run / "progress.csv").read_text().splitlines())
        assert list(line.get_ydata()) == [float(row["reward"]) for row in rows]
    assert len({line.get_color() for line in drawn[0].axes[0].lines}) == 3
    assert len(drawn[0].legends[0].texts) == 3


def test_runs_of_one_name_are_told_apart_and_replace_is_heeded(runs, tmp_path):
    other, notes = shutil.copytree("a", "old/a"), tmp_path / "notes.svg"
    notes.write_text("mine")
    with pytest.raises(jointnlg.JointNLGError, match="add --replace"):
        jointnlg.plot(["a", other], notes)
    assert jointnlg.plot(["a", other, "./a"], notes, replace=True) == ["a", "old/a"]
    assert "<svg" in notes.read_text()


def test_a_mistake_gets_a_message_and_loses_nothing(runs, cli, tmp_path):
    before, progress = (tmp_path / "a/curve.png").read_bytes(), tmp_path / "c/progress.csv"
    header, _, *rows = progress.read_text().splitlines()
    progress.write_text("\n".join([header, "1,nan,1,1,1,1,1,1", *rows]))
    for arguments, told in (
        ("a --out a/curve.png --replace", "is never replaced"),
        ("a --out all.jpg", "End its name in .png"),
        ("a missing --out all.png", "missing is not a finished run"),
        ("a c --out all.png", "progress.csv is damaged"),
    ):
        status, _, message = cli("plot", *arguments.split())
        assert (status, told in message) == (2, True), message
    assert (tmp_path / "a/curve.png").read_bytes() == before
    assert not list(tmp_path.glob("all.*"))
