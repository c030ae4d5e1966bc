import json
import re
from collections import Counter
from pathlib import Path

import pytest

from jointnlg.corpora import tables as tables_module
from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.passages import own_words
from jointnlg.corpora.r2r import clauses, read_r2r
from jointnlg.corpora.tables import builtin_tables
from jointnlg.language.cleaning import MOVEMENT_VERBS
from jointnlg.language.grammar import builtin_grammar

# An invented direction.
DIRECTION = (
    "Leave the aviary, turn left and then walk past the harp like a cat. "
    "It is loud there! Then go up the stairs and stop by the gong."
)


def write(folder, name, scans, direction=DIRECTION):
    routes = [{"scan": scan, "heading": 0, "instructions": [direction]} for scan in scans]
    (folder / name).write_text(json.dumps(routes, indent=1))
    return folder / name


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, "R2R_train.json", ["scanA", "scanB"])
    write(tmp_path, "R2R_val_seen.json", ["scanA"])
    write(tmp_path, "R2R_val_unseen.json", ["scanC", "scanD"], "Wait by the zither.")
    return tmp_path


def test_a_direction_is_cut_into_clauses_that_keep_their_joins():
    assert list(clauses(DIRECTION)) == [
        ("leave the aviary", "first"),
        ("turn left", "comma"),
        ("walk past the harp like a cat", "then"),
        ("go up the stairs", "sentence then"),
        ("stop by the gong", "and"),
    ]


def test_the_unseen_buildings_are_held_out_and_stay_out_of_the_plans(folder):
    tables = load_tables(folder)
    assert (len(tables.fitting), len(tables.held_out)) == (2, 2)
    assert tables.pooled(tables.fitting).coverage() == (15, 0.8)
    assert tables.pooled(tables.held_out).lines == {("stop", "parsed"): 2}
    order = ["start", "path", "direction", "unparsed", "path", "stop", "end"]
    assert tables.plans.follows == {(order[n], order[n + 1]): 3 for n in range(6)}
    assert tables.plans.joins["path", "stop", "and"] == 3
    assert tables.plans.sentences == {("3",): 3, ("2",): 3}


def test_a_lone_file_is_split_by_building_whatever_its_name(tmp_path, caplog):
    tables = load_tables(write(tmp_path, "mine.json", "abcdef"))
    assert (len(tables.fitting), len(tables.held_out)) == (4, 2)
    assert "every third building is held out" in caplog.text


@pytest.mark.parametrize(
    ("damage", "place"),
    [
        (lambda text: text[:60], r"line \d+, column \d+"),
        (lambda text: "", "line 1"),
        (lambda text: "{}", "line 1"),
        (lambda text: text.replace('"scanB"', "7"), "route 2: it needs 'scan'"),
        (lambda text: text.replace("instructions", "words"), "route 1: it needs 'instructions'"),
        (lambda text: text.replace("Leave", "go " * 10**4), "route 1: an instruction has over"),
    ],
)
def test_a_damaged_file_gets_one_message(cli, folder, damage, place):
    file = folder / "R2R_train.json"
    file.write_text(damage(file.read_text()))
    for source in (folder, file):
        status, _, message = cli("corpus", "stats", source)
        assert (status, message.count("\n")) == (2, 1)
        assert re.search(rf"R2R_train\.json, {place}.*Restore the file", message)


def test_saved_tables_hold_no_word_digest_or_building_of_r2r(cli, folder):
    assert cli("corpus", "tables", folder, "--out", folder / "t.json")[0] == 0
    assert not re.search(r"aviary|\bharp|zither|scan[A-D]|#", (folder / "t.json").read_text())


def test_the_builtin_file_holds_our_own_vocabulary_alone():
    stored = json.loads(Path(tables_module.__file__).with_name("r2r-tables.json").read_text())
    types = builtin_grammar().types
    own = {name for kind in types.values() for part in kind.constituents for name in part.variants}
    own |= {*types, "parsed", "unparsed", "full", "under", "short", "medium", "long"}
    own |= {"first", "later", "perform", "undesired", "hesitate", "help"}
    own |= {f"{verb} {n}+" for verb in (*MOVEMENT_VERBS, "other") for n in (1, 4, 7, 10, 13)}
    masked = {*own_words(), "<start>", "<end>", "<other>", "<number>"}
    pairs = [each for each in stored["passages"]["features"] if not each.startswith("<join>")]
    assert {word for pair in pairs for word in pair.split()} <= masked
    assert {word for key in stored["keys"] for word in key.split("|")} <= own
    assert all(re.fullmatch(r"speaker [0-9a-f]{10}", name) for name in stored["speakers"])


def test_the_default_corpus_is_r2r_with_scouts_reactions(grammar):
    r2r, scout = load_tables("r2r", grammar), load_tables("scout", grammar)
    assert load_tables(None, grammar).corpus == "R2R"
    assert r2r.fitting_counts().reactions == scout.fitting_counts().reactions != Counter()
    assert not any(vars(scout.borrowed).values())


def test_a_name_yields_only_to_a_corpus_at_that_path(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r2r").mkdir()
    assert cli("corpus", "stats")[1].startswith("R2R: 72 speakers, 11 of them held out")
    assert len(load_tables("r2r").speakers) == 72
    write(tmp_path / "r2r", "R2R_train.json", "abc")
    assert len(load_tables("r2r").speakers) == 3
    assert cli("corpus", "stats")[1].startswith("R2R: 72 speakers")


def test_annotate_parses_most_unseen_clauses_as_the_builtin_tables_count(r2r, cli, tmp_path):
    file = r2r / "R2R_val_unseen.json"
    routes = json.loads(file.read_text())
    lines = [text for route in routes for d in route["instructions"] for text, _ in clauses(d)]
    (tmp_path / "clauses.txt").write_text("\n".join(lines))
    found = cli("corpus", "annotate", tmp_path / "clauses.txt")[1].splitlines()
    share = sum(json.loads(line)["type"] is not None for line in found) / len(lines)
    builtin = builtin_tables("r2r")
    assert share >= 0.55
    assert builtin.pooled(builtin.held_out).coverage() == (len(read_r2r(file).records), share)
    assert load_tables(file).speakers == {name: builtin.speakers[name] for name in builtin.held_out}
