"""Saving a model, and the flags that write a file."""

import json
import shutil

import pytest
import trains

from jointnlg import JointNLGError, acts
from jointnlg.acts import folders


def test_training_runs_again_after_a_full_disk(table, tmp_path, monkeypatch):
    def full(path, content):
        raise JointNLGError(f"cannot write {path}: No space left on device.")

    with monkeypatch.context() as patched:
        patched.setattr(folders, "write_atomically", full)
        with pytest.raises(JointNLGError, match="No space"):
            acts.train(table, "lookup", out=tmp_path / "m")
    assert [path.name for path in (tmp_path / "m").iterdir()] == ["model.json"]
    acts.train(table, "lookup", out=tmp_path / "m")
    assert acts.load(tmp_path / "m").generate("ask(to)")
    with pytest.raises(JointNLGError, match="already holds another run"):
        acts.train(table, "lookup", out=tmp_path / "m")


def test_another_programs_model_is_not_taken_for_remains(table, tmp_path):
    (tmp_path / "model.json").write_text('{"mine": 1}')
    with pytest.raises(JointNLGError, match="already holds other files"):
        acts.train(table, "lookup", out=tmp_path)
    assert (tmp_path / "model.json").read_text() == '{"mine": 1}'


def test_outputs_replace_no_input_and_another_file_only_on_request(table, tmp_path, cli):
    data, notes = shutil.copy(table, tmp_path / "t.csv"), tmp_path / "notes.txt"
    acts.train(data, "lookup", out=tmp_path / "m")
    notes.write_text("Mine.")
    command = "acts", "evaluate", tmp_path / "m", data, "--outputs"
    for target, *flags in ((data, "--replace"), (tmp_path / "m/model.json", "--replace"), (notes,)):
        before = target.read_bytes()
        assert cli(*command, target, *flags)[0] == 2
        assert target.read_bytes() == before
    assert cli(*command, notes, "--replace")[0] == 0
    assert notes.read_text().startswith('{"act"')


def test_a_table_is_read_in_the_encoding_that_is_named(tmp_path, cli):
    rows = "".join(f"f(a={n}),Поезд номер {n} уже здесь.\n" for n in range(5))
    (tmp_path / "t.csv").write_text(f"act,text\n{rows}", encoding="cp1251")
    flags = "--model", "lookup", "--encoding", "cp1251", "--out", tmp_path / "m"
    assert cli("acts", "train", tmp_path / "t.csv", *flags)[0] == 0
    assert acts.load(tmp_path / "m").generate("f(a=9)") == ["Поезд номер 9 уже здесь."]


@pytest.mark.parametrize("damage", ['"weights": [[', '"links": ', '"cues": '])
def test_a_damaged_lexicon_is_named(tmp_path, damage):
    rows = [(f"f(a[x{n}, y], b[no])", f"No b, y or x{n}.") for n in range(5)]
    acts.train(trains.write(tmp_path / "t.csv", rows), "lookup", out=tmp_path / "m")
    path = tmp_path / "m/model.json"
    assert damage in path.read_text()
    spoilt = f"{damage}1, " if damage.endswith("[") else f'"x": 1, {damage}'
    path.write_text(path.read_text().replace(damage, spoilt))
    with pytest.raises(JointNLGError, match=r"model\.json is damaged"):
        acts.load(tmp_path / "m")


def spoilt_copies(value):
    """Yield copies of a JSON value, in each of which one thing is missing or of another type."""
    yield from (None, "", [], 0)
    if isinstance(value, dict):
        for key in list(value)[:9]:
            yield {name: each for name, each in value.items() if name != key}
            yield from (value | {key: each} for each in spoilt_copies(value[key]))
    elif isinstance(value, list):
        for at in range(min(len(value), 2)):
            yield from ([*value[:at], x, *value[at + 1 :]] for x in spoilt_copies(value[at]))


def test_any_damage_to_a_model_gives_our_error_or_a_model_that_works(tmp_path):
    rows = [(f"f(a[x{n}, y], b[no])", f"No b, y or x{n}.") for n in range(5)]
    acts.train(trains.write(tmp_path / "t.csv", rows), "lookup", out=tmp_path / "m")
    path, refused = tmp_path / "m/model.json", 0
    for document in spoilt_copies(json.loads(path.read_text())):
        path.write_text(json.dumps(document))
        try:
            acts.load(tmp_path / "m").generate("f(a[p, q, r], b[no])")
        except JointNLGError as error:
            refused += "model.json" in str(error)
    assert refused > 200


@pytest.mark.parametrize(
    "line",
    ["Cafe\u0301 is good", '{"act": "f(name=Cafe\u0301)", "outputs": ["Cafe\\u0301 is good"]}'],
)
def test_an_output_with_a_decomposed_accent_equals_its_reference(tmp_path, cli, line):
    data, outputs = tmp_path / "data.csv", tmp_path / "outputs.txt"
    data.write_text("act,text\nf(name=Café),Café is good today\n", "utf-8")
    outputs.write_text(line.replace("good", "good today"), "utf-8")
    status, printed, _ = cli("acts", "score", data, outputs, "--json")
    assert (status, json.loads(printed)["bleu"]) == (0, pytest.approx(1))
