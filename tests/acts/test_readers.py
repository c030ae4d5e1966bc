"""Data sets are read as they are published."""

import json

import pytest
import trains

from jointnlg import JointNLGError, acts
from jointnlg.acts.readers import read_data, read_published
from jointnlg.acts.syntax import parse_act

TOWNS = ["Ely", "Rye", "Hove", "Bath", "Wells", "Leek", "Looe", "Diss", "Hull", "York"]
FORMS = {
    "e2e.csv": ('\ufeff"mr","ref"\n', '"to[{0}], by[bus]","To {0} & back, by bus."\n'),
    "viggo.tsv": ("MR\tRef\n", "inform(to[{0}], by[bus])\tTo {0} & back, by bus.\n"),
    "da.csv": ("text;da\n", 'To {0} & back, by bus.;"inform(to={0},by=bus)"\n'),
    "woz.txt": ("\n", "inform ( to = {0} ; by = bus ) &  To {0} & back, by bus.\r\n"),
    "a.jsonl": ("", '{{"da": "inform(to={0};by=bus)", "text": "To {0} & back, by bus."}}\n'),
}


def write(path, towns, form="e2e.csv"):
    header, row = FORMS[form]
    path.parent.mkdir(exist_ok=True)
    path.write_text(header + "".join(map(row.format, towns)), encoding="utf-8")
    return path


def towns(corpus):
    return {part: [row.act.values["to"][0] for row in x] for part, x in corpus.parts.items()}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(tmp_path, form):
    rows = read_published(write(tmp_path / form, TOWNS, form)).rows
    assert [(row.act, row.text) for row in rows] == [
        (parse_act(f"inform(to={town};by=bus)"), f"To {town} & back, by bus.") for town in TOWNS
    ]


ONE, TWO = "Go, it's near.", 'Say "go".'


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"meaning_representation": "a[1]", "target": ONE, "references": [ONE, TWO]}),
        json.dumps({"mr": "a[1]", "target": ONE, "references": [TWO]}),
        json.dumps({"mr": "a[1]", "target": "", "references": [ONE, TWO]}),
        json.dumps([{"mr": "a[1]", "references": [ONE, TWO]}]),
        json.dumps({"mr": "a[1]", "target": [ONE, TWO], "references": []}),
        f"mr\tref1\tRef 2\tref_3\na[1]\t{ONE}\t{TWO}\t",
        f"mr\ttext\ttext2\na[1]\t{ONE}\t{TWO}",
        f"mr\ttarget\treferences\na[1]\t{ONE}\t{[ONE, TWO]}",
        f"mr\treferences\na[1]\t[{ONE!r} {TWO!r}]",
    ],
)
def test_every_reference_of_a_row_counts_once(tmp_path, content):
    (tmp_path / "t.txt").write_text(content)
    rows = read_published(tmp_path / "t.txt").rows
    assert [(row.written, row.text) for row in rows] == [("a[1]", ONE), ("a[1]", TWO)]


def test_a_file_with_a_misnamed_column_is_not_left_out_of_its_split(tmp_path):
    write(tmp_path / "train1.csv", TOWNS)
    (tmp_path / "train2.csv").write_text("mr,words\nto[Ayr],To Ayr.")
    with pytest.raises(JointNLGError, match=r"train2\.csv has no header"):
        read_published(tmp_path)


def test_a_column_of_splits_overrules_the_name_of_its_file(tmp_path):
    (tmp_path / "train.csv").write_text("mr,ref,split\nto[Ayr],Ayr.,train\nto[Ely],Ely.,test")
    assert towns(read_published(tmp_path)) == {"train": ["Ayr"], "valid": [], "test": ["Ely"]}


def test_an_ampersand_may_also_be_in_a_value_and_between_acts(tmp_path):
    (tmp_path / "a.txt").write_text("f ( x = b & b ) & g ( y = ? ) & a b & b (cheap) & which ?\n")
    (row,) = read_published(tmp_path / "a.txt").rows
    assert (row.act.name, row.act.values) == ("f@g", {"x": ["b & b"]})
    assert row.text == "a b & b (cheap) & which ?"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "f ( a = 1 ) & one\n\nf ( a = 2 ) two", "line 3: it has no '&'"),
        ("a.txt", "f ( a = 1 ) & one\nf ( a = 2 ) & ", "line 2: the sentence after '&' is empty"),
        ("a.txt", "f ( a = 1 ) & one\nf ( a = 2 & two", "line 2: .* closing bracket"),
        ("a.csv", 'mr,ref\na[1],x\n"a[1, b[2]",y', r"line 3: .* 'a' is not closed.*slot\[value\]"),
        ("a.csv", "mr,ref\na[1], b[2],x", "line 2: there are more cells"),
        ("a.json", '[["f()", "a"], ["f()"]]', "row 2: write it as"),
    ],
)
def test_a_row_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(JointNLGError, match=message):
        read_published(tmp_path / name)


@pytest.mark.parametrize(
    "names", ["train valid test", "Trainset devel test_w", "x-train x-val x-test"]
)
def test_a_folder_has_a_file_for_each_split(tmp_path, names):
    parts = {"train": TOWNS[:6], "valid": TOWNS[6:8], "test": TOWNS[8:]}
    for name, some in zip(names.split(), parts.values(), strict=True):
        write(tmp_path / f"{name}.csv", some)
    (tmp_path / "README.txt").write_text("Notes.")
    assert towns(read_data(tmp_path, "standard")) == parts


def test_the_validation_file_serves_for_training_with_a_note(tmp_path, caplog):
    data = write(tmp_path / "data/devset.csv", TOWNS[:8]).parent
    write(data / "testset_w_refs.csv", TOWNS[8:])
    (data / "testset.csv").write_text("MR\nto[Hull]\n")
    model = acts.train(data, "lookup")
    assert "its validation split serves" in caplog.text
    assert "testset.csv has no acts with sentences" in caplog.text
    found = towns(read_data(data, "standard"))
    assert (len(found["valid"]), found["test"]) == (1, TOWNS[8:])
    assert sorted(found["train"] + found["valid"]) == sorted(TOWNS[:8])
    assert model.evaluate(data).bleu == 1


def test_a_split_in_two_formats_is_read_once_and_not_as_rnnlgs(tmp_path):
    for part, some in (("train", TOWNS[:8]), ("test", TOWNS[8:])):
        write(tmp_path / f"{part}.txt", some, "woz.txt")
        (tmp_path / f"{part}.json").write_text(json.dumps([[f"f(to={x})", x, x] for x in some]))
    corpus = read_data(tmp_path, "standard")
    assert (len(corpus.rows), corpus.is_rnnlg) == (10, False)


def test_validation_takes_no_row_that_training_needs(tmp_path):
    rows = [(f"f(to={town})", f"To {town}.") for town in TOWNS * 2]
    rare = [("g(to=Ely)", "Ely?"), ("f(to=Praha)", "Do Prahy."), ("f(to=Ely;by=bus)", "Ely, bus")]
    data = trains.write(
        tmp_path / "t.csv", [(*x, "train") for x in rows + rare], ("da", "text", "split")
    )
    parts = read_data(data, "standard").parts
    assert len(parts["valid"]) == 4
    assert not {row.act for row in parts["valid"]} & {row.act for row in parts["train"]}
    assert {text for _, text in rare} <= {row.text for row in parts["train"]}


def test_a_missing_split_is_named_when_it_is_needed(tmp_path):
    data = write(tmp_path / "a/train.csv", TOWNS).parent
    with pytest.raises(JointNLGError, match="a leaves the test split empty"):
        acts.train(data, "lookup").evaluate(data)
    with pytest.raises(JointNLGError, match="b leaves the train split empty"):
        acts.train(write(tmp_path / "b/test.csv", TOWNS).parent, "lookup")
    with pytest.raises(JointNLGError, match=r"no file whose name begins with train.*such as .*a\."):
        acts.train(tmp_path, "lookup")


def test_a_table_is_split_as_the_first_release_split_it(tmp_path):
    """A stored model is evaluated on this split, so it must not move."""
    found = towns(read_data(write(tmp_path / "t.csv", TOWNS, "da.csv"), "standard"))
    assert (found["valid"], found["test"]) == (["Bath", "Hull"], ["Wells", "Leek"])


def guided(town, service="Buses_1"):
    actions = [
        {"act": "OFFER", "slot": "to", "values": [town], "canonical_values": ["X"]},
        {"act": "REQUEST", "slot": "day", "values": []},
        {"act": "REQ_MORE", "slot": "", "values": []},
    ]
    user = {"speaker": "USER", "utterance": "Hi.", "frames": [{"actions": actions[1:]}]}
    frames = [{"service": service, "actions": actions}]
    return {"turns": [user, {"speaker": "SYSTEM", "utterance": f"{town}? When?", "frames": frames}]}


def unified(town, split=""):
    kinds = {
        "categorical": [],
        "non-categorical": [{"intent": "offer", "domain": "bus", "slot": "to", "value": town}],
        "binary": [
            {"intent": "request", "domain": "bus", "slot": "day"},
            {"intent": "req_more", "domain": "general", "slot": ""},
        ],
    }
    turn = {"speaker": "system", "utterance": f"{town}? When?", "dialogue_acts": kinds}
    return {"data_split": split, "turns": [turn, turn | {"dialogue_acts": {"binary": []}}]}


def gems(town):
    actions = [(11, "to", [town]), (13, "day", []), (15, "", [])]
    listed = [dict(zip(("act", "slot", "values"), each, strict=True)) for each in actions]
    return {"dialog_acts": listed, "service": "Buses_1", "target": f"{town}? When?"}


def dump(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(records))
    return path


@pytest.mark.parametrize("layout", [guided, unified, gems])
def test_the_systems_turns_are_read_from_dialogues(tmp_path, layout):
    town = r"Jo's; (a\b)='c'"
    (row,) = read_published(dump(tmp_path / "d.json", [layout(town)])).rows
    assert (row.act.name, row.text) == ("offer@request@req_more", f"{town}? When?")
    assert [(x.act, x.name, x.value) for x in row.act.slots] == [
        ("offer", "to", town),
        ("request", "day", None),
    ]


def test_dialogues_keep_their_published_splits(tmp_path):
    for folder, town in (("train", "Ely"), ("dev", "Rye"), ("test", "Ayr")):
        dump(tmp_path / folder / "dialogues_001.json", [guided(town)])
        dump(tmp_path / folder / "schema.json", [{"service_name": "Buses_1"}])
    expected = {"train": ["Ely"], "valid": ["Rye"], "test": ["Ayr"]}
    assert towns(read_published(tmp_path)) == expected
    (tmp_path / "lab").mkdir()
    splits = {"Ely": "train", "Rye": "validation", "Ayr": "test"}
    dump(tmp_path / "lab/data/dialogues.json", [unified(*each) for each in splits.items()])
    assert towns(read_published(tmp_path / "lab")) == expected


def test_acts_name_their_domain_where_there_are_several(tmp_path):
    data = dump(tmp_path / "d.json", [guided("Ely", x) for x in ("Buses_1", "Buses_2", "Trains_1")])
    names = [row.act.names[0] for row in read_published(data).rows]
    assert names == ["buses-offer", "buses-offer", "trains-offer"]


def test_a_damaged_dialogue_is_named(tmp_path):
    spoilt = guided("Ely")
    del spoilt["turns"][1]["utterance"]
    with pytest.raises(JointNLGError, match=r"item 2: turns\.1\.utterance is not as"):
        read_published(dump(tmp_path / "d.json", [guided("Rye"), spoilt]))
    with pytest.raises(JointNLGError, match="no turn of the speaker 'system'"):
        read_published(dump(tmp_path / "d.json", [{"turns": spoilt["turns"][:1]}]))


def test_a_misspelt_speaker_is_refused_and_not_passed_over(tmp_path):
    frames = [{"actions": [{"act": "GOODBYE"}]}]
    turns = [{"speaker": x, "utterance": "Bye.", "frames": frames} for x in ("SYSTEM", "SYTSEM")]
    (tmp_path / "d.json").write_text(json.dumps([{"turns": turns}]))
    with pytest.raises(JointNLGError, match=r"turns\.1\.speaker is not as"):
        acts.train(tmp_path / "d.json", "lookup")
