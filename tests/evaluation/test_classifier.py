import json
import random
from collections import Counter

import numpy as np
import pytest

from jointnlg.core.pseudonyms import pseudonym
from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.passages import Passages
from jointnlg.corpora.phrases import CorpusParser
from jointnlg.corpora.r2r import clauses, read_r2r
from jointnlg.corpora.tables import builtin_tables
from jointnlg.evaluation.classifier import _folds, separate
from jointnlg.evaluation.naturalness import naturalness, separate_all
from jointnlg.evaluation.samples import sample_of_lines
from jointnlg.language.grammar import builtin_grammar


def test_the_auc_of_one_binary_feature_is_the_one_worked_by_hand():
    system = [[["a" if n % 10 < 8 else "b"]] for n in range(2000)]
    people = [[(["a" if n % 10 < 3 else "b"], 1) for n in range(200)]] * 10
    found = separate(system, people, 0)
    assert found.auc == pytest.approx(0.5 + (0.8 - 0.3) / 2, abs=0.01)
    assert found.system == [{"feature": "a", "system": 0.8, "human": 0.3}]
    assert found.people == [{"feature": "b", "system": 0.2, "human": 0.7}]
    assert found == separate(system, people, 0) != separate(system, people, 1)


def test_neither_length_nor_the_mark_of_one_speaker_or_dialogue_is_learnt():
    system = [[["a", f"dialogue {n}"]] * 20 for n in range(50)]
    people = [[(["a", f"speaker {n}"] * k, k) for k in range(1, 15)] for n in range(10)]
    assert separate(system, people, 0).auc == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(10))
def test_folds_are_balanced_and_share_no_speaker_or_dialogue(seed):
    rng = np.random.default_rng(seed)
    speakers, lengths, groups = (rng.integers(1, 9, 300) for _ in range(3))
    folds = list(_folds(speakers, lengths, groups, 1000, rng))
    dialogues = np.repeat(np.arange(300), groups)
    assert [lengths[units].sum() for units, _ in folds] == [len(said) for _, said in folds]
    for owners in ([{*speakers[u]} for u, _ in folds], [{*dialogues[c]} for _, c in folds]):
        assert sum(map(len, owners)) == len(set().union(*owners)) > 5


def test_a_passage_keeps_masked_pairs_and_not_the_order_of_its_clauses():
    one, other = (
        Passages.count([("a", text)], True)
        for text in ("Pass the zither. Loud!", "Loud! Pass the tuba.")
    )
    assert one == other == Passages.model_validate(one.model_dump(mode="json"))
    assert Counter(one.bags(pseudonym("a"))[0]) == {
        "<join> sentence": 2,
        "<start> pass": 1,
        "pass the": 1,
        "the <other>": 1,
        "<start> <other>": 1,
        "<other> <end>": 2,
    }
    with pytest.raises(ValueError, match="unknown feature"):
        Passages.model_validate(one.model_dump(mode="json") | {"speakers": {"a": ["0 99"]}})


def test_real_directions_pass_and_spoilt_ones_fail(r2r):
    rng, people = random.Random(0), builtin_tables("r2r").passages
    real = [text for _, text in read_r2r(r2r / "R2R_val_seen.json").directions]
    common = Counter(text for each in real for text, _ in clauses(each)).most_common(25)
    half = [" ".join(rng.sample(t.split(), len(t.split()))) for t in real[::2]] + real[1::2]
    commonest = rng.choices(*zip(*common, strict=True), k=2000)
    passed, *failed = (separate_all(text, people, 0)[0].auc for text in (real, half, commonest))
    assert passed <= 0.6
    assert min(failed) >= passed + 0.15


def test_a_direction_counts_as_its_clauses_do():
    tables, parser = builtin_tables("r2r"), CorpusParser(builtin_grammar())
    said = ["turn left", "walk past the harp", "wait with gusto"]
    whole = sample_of_lines(
        ["Turn left, then walk past the harp. Wait with gusto!"], tables, parser
    )
    assert whole.counts == sample_of_lines(said, tables, parser).counts
    assert whole.counts.coverage() == (3, 2 / 3)


def test_the_fitting_speakers_ratio_is_the_peoples_ratio(grammar):
    tables = builtin_tables("scout")
    said = tables.pooled(tables.fitting)
    found = naturalness(said, tables, grammar)
    assert found.people_ratio == found.ratio < 1


def test_too_little_text_gets_the_kl_figures_and_a_note(cli, tmp_path):
    (tmp_path / "said.txt").write_text("Turn left and stop.\n" * 30)
    result = json.loads(cli("naturalness", tmp_path / "said.txt", "--json")[1])
    assert (result["auc"], result["auc_all"]) == (None, None)
    assert result["ratio"] > result["people_ratio"]
    assert ["needs 500 clauses" in note and "gave 60" in note for note in result["notes"]] == [
        1,
        1,
        0,
    ]


def test_a_users_corpus_gets_both_figures_from_its_saved_tables(cli, tmp_path):
    (tmp_path / "people.txt").write_text("pivot left\n" * 2400)
    (tmp_path / "said.txt").write_text("turn left\n" * 600)
    load_tables(tmp_path / "people.txt").save(tmp_path / "tables.json")
    printed = cli("naturalness", tmp_path / "said.txt", "--corpus", tmp_path / "tables.json")[1]
    assert "auc is 1.00" in printed
    assert "auc_all is 1.00" in printed
    assert "direction: pivot <side>" in printed
