import json

import pytest
import trains

from jointnlg import acts
from jointnlg.acts.readers import read_data
from jointnlg.acts.slot_errors import keywords


def outputs_file(path, pairs):
    path.write_text("".join(json.dumps({"act": a, "outputs": x}) + "\n" for a, x in pairs))
    return path


@pytest.mark.parametrize(
    ("domain", "handcrafted", "bleu", "err"),
    [("restaurant", 0.4260, 0.5943, 0.60), ("hotel", 0.5406, 0.6745, 1.75)],
)
def test_the_benchmarks_figures_are_reproduced(
    rnnlg, knn_outputs, cli, domain, handcrafted, bleu, err
):
    _, out, _ = cli("acts", "score", rnnlg / domain, knn_outputs / f"knn-{domain}.jsonl", "--json")
    scores = json.loads(out)
    assert scores["bleu"] == pytest.approx(bleu, abs=0.001)
    assert scores["err"] == pytest.approx(err, abs=0.05)
    assert scores["human_polarity"] > 0.9
    ours = acts.train(rnnlg / domain, "handcrafted").evaluate(rnnlg / domain)
    assert ours.bleu == pytest.approx(handcrafted, abs=0.001)


def test_learnt_keywords_include_the_benchmarks_main_ones(rnnlg):
    learnt = keywords(read_data(rnnlg / "hotel", "standard").pairs("train"))
    assert learnt.keys() == {"dogsallowed", "hasinternet", "acceptscreditcards"}
    assert "dogs" in learnt["dogsallowed"]
    assert "internet" in learnt["hasinternet"]


def test_unseen_acts_are_in_one_part_and_made_of_known_features(rnnlg):
    corpus = read_data(rnnlg / "restaurant", "unseen")
    train, valid, test = ({row.act.features for row in rows} for rows in corpus.parts.values())
    assert not (train & valid)
    assert not (train & test)
    assert not (valid & test)
    assert len(test) == len(valid) == len(train | valid | test) // 5
    assert set().union(*valid, *test) <= set().union(*train)
    assert sum(map(len, corpus.parts.values())) == 5192


def test_the_references_score_perfectly_and_flipped_answers_fail_on_polarity_alone(table, tmp_path):
    rows = read_data(table, "standard").parts["test"]
    right = acts.score(table, outputs_file(tmp_path / "a", [(r.written, [r.text]) for r in rows]))
    assert (right.bleu, right.err, right.polarity, right.self_bleu) == (1, 0, 1, None)
    swaps = dict(zip(*trains.DINING.values(), strict=True))
    swaps |= {no: yes for yes, no in swaps.items()}

    def flipped(text):
        return next((text.replace(a, b) for a, b in swaps.items() if a in text), text)

    pairs = [(row.written, [flipped(row.text)] * 2) for row in rows]
    wrong = acts.score(table, outputs_file(tmp_path / "b", pairs))
    assert (wrong.err, wrong.polarity, wrong.human_polarity, wrong.self_bleu) == (0, 0, 1, 1)
    assert wrong.novel > right.novel == 0


def test_only_the_top_five_count_and_rows_may_come_in_any_order(table, tmp_path):
    rows = read_data(table, "standard").parts["test"][::-1]
    pairs = [(row.written, [row.text] * 5 + ["nonsense"]) for row in rows]
    scores = acts.score(table, outputs_file(tmp_path / "a", pairs))
    assert (scores.bleu, scores.outputs_per_row) == (1, 5)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda pairs: pairs[1:], "has 47 rows, and the test split of trains.csv has 48"),
        (lambda pairs: pairs + pairs[:1], "line 49: the test split of trains.csv has no further"),
        (lambda pairs: [("fly(to=x)", ["a"]), *pairs], "line 1: the test split"),
        (lambda pairs: [(pairs[0][0], []), *pairs[1:]], "at least one output"),
        (lambda pairs: [(pairs[0][0], "text"), *pairs[1:]], "line 1: write it as"),
    ],
)
def test_a_file_that_does_not_cover_the_split_is_refused(table, tmp_path, cli, spoil, message):
    pairs = [(row.written, [row.text]) for row in read_data(table, "standard").parts["test"]]
    status, out, err = cli("acts", "score", table, outputs_file(tmp_path / "a", spoil(pairs)))
    assert (status, out) == (2, "")
    assert message in err
