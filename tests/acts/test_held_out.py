"""No model is tested on a row that it learnt from, and those of earlier releases stay truthful."""

import json
import zipfile
from pathlib import Path
from random import Random

import pytest
import trains

from jointnlg import JointNLGError, acts
from jointnlg.acts.readers import read_data

ROWS = [(f"go(to=T{n};via{n % 3}=V)", f"Word{n} takes you to T{n} by V.") for n in range(20)]
NEW = [(f"go(to=N{n};via0=V)", f"New{n} takes you to N{n} by V.") for n in range(3)]
WITH_SPLIT = ("act", "text", "split")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A stored model of ROWS, and the rows of each part."""
    data = trains.write(tmp_path_factory.mktemp("held") / "t.csv", ROWS)
    acts.train(data, "lookup", out=data.parent / "m")
    parts = read_data(data, "standard").parts
    rows = {part: [(row.written, row.text) for row in some] for part, some in parts.items()}
    return acts.load(data.parent / "m"), rows


def scored(model, folder, rows, header=("act", "text"), **options):
    """Return the acts that the model is tested on in a table of these rows."""
    data = trains.write(folder / "edited.csv", rows, header)
    model.evaluate(data, outputs=folder / "o.jsonl", **options)
    return sorted(json.loads(line)["act"] for line in (folder / "o.jsonl").read_text().splitlines())


def acts_of(rows):
    return sorted(act for act, _ in rows)


def test_rows_keep_their_parts_in_a_table_that_grew(trained, tmp_path):
    model, parts = trained
    rows = Random(0).sample([*ROWS, *NEW, *parts["train"][:2]], 25)
    assert scored(model, tmp_path, rows) == acts_of(parts["test"] + NEW)
    assert scored(model, tmp_path, rows, part="valid") == acts_of(parts["valid"])


def test_typography_and_the_order_of_slots_make_no_new_row(trained, tmp_path):
    model, parts = trained

    def retyped(act, text):
        to, via = act[3:-1].split(";")
        return f"GO( {via.upper()} ; {to} )", text.upper().replace(" ", "  ").replace(".", " !")

    rows = [retyped(*row) for row in ROWS]
    assert scored(model, tmp_path, rows) == acts_of(retyped(*row) for row in parts["test"])


@pytest.mark.parametrize("seed", range(5))
def test_no_edit_makes_a_test_row_of_a_training_row(trained, tmp_path, seed):
    (model, parts), rng = trained, Random(seed)
    rows = parts["train"] + parts["valid"]
    for at in rng.sample(range(len(rows)), 6):
        act, text = rows[at]
        renamed = act.replace("=T", "=U"), text.replace(" T", " U")
        rows[at] = rng.choice(
            [renamed, (act, f"Now {text}"), (renamed[0], text), parts["valid"][0]]
        )
    assert scored(model, tmp_path, rows + parts["test"]) == acts_of(parts["test"])


def test_a_table_with_every_sentence_edited_is_refused(trained, tmp_path):
    with pytest.raises(JointNLGError, match="no test row that is new to the model"):
        scored(trained[0], tmp_path, [(act, f"Now {text}") for act, text in ROWS])


def test_another_table_is_tested_whole_but_for_the_overlap(trained, tmp_path, caplog):
    model, parts = trained
    assert scored(model, tmp_path, NEW) == acts_of(NEW)
    assert scored(model, tmp_path, NEW + parts["train"][:3] + parts["valid"][:1]) == acts_of(NEW)
    assert "edited.csv: 4 rows that repeat" in caplog.text


def test_a_column_of_splits_makes_no_test_row_of_a_training_row(trained, tmp_path):
    model, parts = trained
    (act, text), *others = parts["train"]
    rows = [(*row, "test") for row in [(act, f"Now {text}"), *others, *parts["valid"], *NEW]]
    assert scored(model, tmp_path, rows, WITH_SPLIT) == acts_of(NEW)


def test_a_row_that_is_given_for_training_and_testing_is_not_tested(tmp_path):
    rows = [(*row, "train") for row in ROWS] + [(*row, "test") for row in [ROWS[0], *NEW]]
    data = trains.write(tmp_path / "t.csv", rows, WITH_SPLIT)
    assert scored(acts.train(data, "lookup"), tmp_path, rows, WITH_SPLIT) == acts_of(NEW)
    assert acts.score(data, tmp_path / "o.jsonl").rows == 3


def test_an_unseen_act_stays_unseen_in_a_table_that_grew(tmp_path):
    def rows(name):
        pairs = [(x, y) for x in "abcde" for y in "abcde" if x < y]
        return [(f"f({x}={name};{y}=Q)", f"{name} is {x}, and Q is {y}.") for x, y in pairs]

    model = acts.train(trains.write(tmp_path / "t.csv", rows("P")), "lookup", split="unseen")
    before = scored(model, tmp_path, rows("P"))
    assert len(before) == 2
    after = scored(model, tmp_path, rows("R") + rows("P"))
    assert after == sorted(before + [act.replace("P", "R") for act in before])


def test_rnnlgs_test_split_keeps_the_repeats_that_it_came_with(tmp_path):
    for part, rows in {"train": ROWS[:9], "valid": ROWS[9:12], "test": [ROWS[0], *NEW]}.items():
        (tmp_path / f"{part}.json").write_text(json.dumps(rows))
    model = acts.train(tmp_path, "lookup")
    before = model.evaluate(tmp_path)
    (tmp_path / "test.json").write_text(json.dumps([ROWS[0], *NEW, *ROWS[:12]]))
    assert before.rows == 4
    assert model.evaluate(tmp_path) == before


@pytest.fixture(params=[1, 2])
def stored(request, tmp_path):
    """A folder with a table, and the look-up that an earlier release trained on it."""
    with zipfile.ZipFile(Path(__file__).parents[1] / f"stored/version-{request.param}.zip") as file:
        file.extractall(tmp_path, ["acts.csv", "lookup/config.toml", "lookup/model.json"])
    return tmp_path


def test_an_old_model_is_tested_only_on_its_own_table(stored):
    acts.load(stored / "lookup").save(stored / "again")
    data = stored / "acts.csv"
    old = [acts.load(stored / name) for name in ("lookup", "again")]
    expected = acts.train(data, "lookup").evaluate(data).rows
    assert [model.evaluate(data).rows for model in old] == [expected] * 2
    data.write_bytes(data.read_bytes() + b"ask(time),When?\n")
    for model in old:
        with pytest.raises(JointNLGError, match=r"checksum.*train the model again"):
            model.evaluate(data)


@pytest.mark.parametrize("stored", [1], indirect=True)
@pytest.mark.parametrize(
    ("act", "expected"),
    [
        ("go(to=Ely;day=Monday)", "To Ely on Monday"),
        ("go(to=Ely;day=Monday;by=train)", "To Ely on Monday"),
        ("go(to=Ely;pace=slow)", "cannot say 'slow' for the slot 'pace'"),
        ("go(to=Ely;day=Monday;by=bus)", "cannot say 'bus' for the slot 'by'"),
        ("go(day=Monday)", "no sentence with just"),
        ("go(to=Ely)", "no sentence with just"),
        ("go(to=Ely;seat=no)", "no sentence with just"),
    ],
)
def test_a_model_that_only_copies_refuses_what_it_cannot_say(stored, cli, act, expected):
    path = stored / "lookup/model.json"
    body = json.loads(path.read_text())
    memory = {
        "go() pace to": "we race to SLOT_TO",
        "go() by day to": "to SLOT_TO on SLOT_DAY",
        "go() day seat=no": "stand on SLOT_DAY",
        "go() seat=yes to": "sit until SLOT_TO",
    }
    body["memory"] = [[x.split(), [[y.split(), 1]]] for x, y in memory.items()]
    body["inventory"] |= {
        "words": ["", " ", *sorted({*" ".join(memory.values()).split()})],
        "features": sorted({*" ".join(memory).split()}),
        "slots": ["by", "day", "pace", "seat", "to"],
        "required": ["day", "to"],
        "constants": {"SLOT_BY": "train"},
    }
    path.write_text(json.dumps(body))
    status, out, err = cli("acts", "generate", stored / "lookup", act)
    assert (status, out) == ((0, f"{expected}\n") if expected.startswith("To") else (2, ""))
    assert expected in out + err
